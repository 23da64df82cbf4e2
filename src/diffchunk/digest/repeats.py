"""Edits that are made again and again. A statement is folded only if repeated edits explain all of its change."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from diffchunk.digest.files import File, Side
from diffchunk.digest.model import Fate, Kind
from diffchunk.digest.sites import Site, indentation_of
from diffchunk.text.plain import common_start

FOLDER = "‹folder›".encode()  # It stands for the name of the folder that a file moved into.
LEAST = 3

_LEAST_IF_PLAIN = 8  # An edit such as `0` to `1` or `and` to `or` can recur by chance.
_NEARLY_ALWAYS = 0.8
_LONGEST_RUN = 12
_FOLLOWERS = ("test", "docs", "translation")  # An edit in these files is no reason to fold one in any other.
_LONG_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]{5}")
_WORD_AT_START, _WORD_AT_END = re.compile(rb"^\w+"), re.compile(rb"\w+$")
_BEFORE, _AFTER = re.compile(rb"\S{0,40}\s?$"), re.compile(rb"\s?\S{0,40}")
_BLOCK_KEYWORD = re.compile(
    rb"[}\s]*(if|else|elif|elsif|elseif|for|foreach|while|try|catch|except|finally|case|when|with|unless)\b"
)
_LAST_COMMA = re.compile(rb",(?=[)\]}])")


class Key(NamedTuple):
    """What makes two edits the same. `setting` is the sign before an insertion, or the block round whole lines."""

    old: bytes
    new: bytes
    setting: bytes = b""
    is_lines: bool = False


class Surroundings(NamedTuple):
    before: bytes
    after: bytes


@dataclass
class Repeated:
    """One edit, and the sites where it is folded."""

    key: Key
    sites: list[Site] = field(default_factory=list)
    before: bytes = b""  # The text that stands round the edit at every site.
    after: bytes = b""


@dataclass
class Folding:
    repeated: list[Repeated]
    keys: dict[Site, dict[Key, Surroundings]]  # The edits of each site that might have been folded.
    lacking: dict[
        Site, tuple[Key, Key]
    ]  # A site has the first edit without the second, which nearly always goes with it.


def fold_repeats(sites: list[Site]) -> Folding:
    """Give the class `repeated` to each site that such edits explain."""
    shown = [site for site in sites if site.fate is Fate.SHOWN and (site.olds or site.news)]
    two_way = _places_that_drop_and_add(shown)
    keys = {site: found for site in shown if (found := _keys(site, two_way))}
    lacking = _lacking(keys)
    statements = {site: _statements_of(site) for site in shown}
    folded = {site: found for site, found in keys.items() if site not in lacking}
    while True:  # An edit counts only at the sites that are folded, so unfolding one can unfold others.
        everywhere = Counter(key for found in folded.values() for key in found)
        in_source = Counter(key for site, found in folded.items() if not _follows(site) for key in found)
        in_view = {statement for site in shown if site not in folded for statement in statements[site]}
        kept = {
            site: found
            for site, found in folded.items()
            if all((everywhere if _follows(site) else in_source)[key] >= _least(key) for key in found)
            and in_view.isdisjoint(statements[site])
        }
        if len(kept) == len(folded):
            break
        folded = kept
    repeated: dict[Key, Repeated] = {}
    for site, found in sorted(folded.items(), key=lambda item: _follows(item[0])):
        site.fate = Fate.REPEATED
        for key in found:
            repeated.setdefault(key, Repeated(key)).sites.append(site)
    for key, each in repeated.items():
        each.before, each.after = _common_surroundings([folded[site][key] for site in each.sites])
    return Folding(sorted(repeated.values(), key=lambda each: -len(each.sites)), keys, lacking)


def _follows(site: Site) -> bool:
    return site.new.file.category in _FOLLOWERS


def _statements_of(site: Site) -> list[tuple[Side, int]]:
    sides = ((site.old, site.olds), (site.new, site.news))
    ends = ((side, number) for side, own in sides if side.syntax for number in {*own[:1], *own[-1:]})
    return [(side, side.statement(number).start) for side, number in ends]


def _places_that_drop_and_add(sites: list[Site]) -> set[object]:
    """There a line may have changed its place as well as its words."""
    dropping, adding = (
        {(site.new, site.home()) for site in sites if site.kind is kind and not site.is_whole_code and site.new.source}
        for kind in (Kind.DROPPED, Kind.ADDED)
    )
    return set(dropping & adding)


def _keys(site: Site, two_way: set[object]) -> dict[Key, Surroundings]:
    if site.must_show or site.is_whole_code:
        return {}
    if site.kind is Kind.EDITED:
        return _word_keys(site) if site.is_explained else {}
    if site.kind not in (Kind.ADDED, Kind.DROPPED, Kind.REWRITTEN) or site.new.file.category == "translation":
        return {}
    if len(site.olds) + len(site.news) > _LONGEST_RUN or (
        site.kind is not Kind.REWRITTEN and (site.new, site.home()) in two_way
    ):
        return {}
    side, first = (site.new, site.news[0]) if site.news else (site.old, site.olds[0])
    base = setting = indentation_of(side.line(first))
    if side.syntax and not side.syntax.in_literal(first):
        keyword = _BLOCK_KEYWORD.match(side.line(side.syntax.holder(first)))
        setting = keyword[1] if keyword else b""
    old, new = (
        b"\n".join(own.line(n).removeprefix(base) for n in lines)
        for own, lines in ((site.old, site.olds), (site.new, site.news))
    )
    if site.shift or not _LONG_WORD.search(old + new) or len((old + new).strip()) < 20:
        return {}
    return {Key(old, _general(new, _new_folder(site.new.file)), setting, is_lines=True): Surroundings(b"", b"")}


def _word_keys(site: Site) -> dict[Key, Surroundings]:
    changes, folder = site.changes, _new_folder(site.new.file)
    if not site.keeps_skeleton and not any(re.search(rb"\w", change.old + change.new) for change in changes):
        return {}  # Brackets and commas alone are a formatter's work only where the tree says so.
    keys: dict[Key, Surroundings] = {}
    for (kept, old, new), following in pairwise(changes):
        around = Surroundings(_last(_BEFORE, kept[-41:]), _last(_AFTER, following.kept[:41]))
        if site.keeps_skeleton and old.strip() and new.strip():
            old, new = old.strip(), new.strip()
        setting = b"" if old and new else re.sub(rb"\w", b"a", kept.rstrip()[-1:])
        formatting = _formatting(old, new, around.after) if site.keeps_skeleton else []
        keys |= dict.fromkeys(formatting or [Key(old, _general(new, folder), setting)], around)
    return keys


def _last(pattern: re.Pattern[bytes], text: bytes) -> bytes:
    found = pattern.search(text)
    return found[0] if found else b""


def _formatting(old: bytes, new: bytes, after: bytes) -> list[Key]:
    """What a formatter does comes in many mixtures, which are taken apart: other quotes, and last commas."""
    if re.search(rb"\w| ", old + new):
        return []
    old, new = (text + after.lstrip()[:1] for text in (old, new))
    old_bare, new_bare = _LAST_COMMA.sub(b"", old), _LAST_COMMA.sub(b"", new)
    keys = []
    if old_bare != old or new_bare != new:
        keys.append(Key(b"", b",") if len(new) > len(old) else Key(b",", b""))
    if old_bare.count(b"'") != new_bare.count(b"'"):
        keys.append(Key(b"'", b'"') if old_bare.count(b"'") > new_bare.count(b"'") else Key(b'"', b"'"))
    return keys if old_bare.replace(b"'", b'"') == new_bare.replace(b"'", b'"') else []


def _new_folder(file: File) -> bytes:
    """The folder that a renamed file moved into, if its name was a part of the file's old name."""
    if not (old_path := file.section.old_path):
        return b""
    words = re.split(r"[\W_]", old_path.rpartition("/")[2])
    folders = [name for name in file.section.path.split("/")[:-1] if name not in old_path.split("/")]
    return next((name.encode() for name in folders if name in words), b"")


def _general(text: bytes, folder: bytes) -> bytes:
    name = re.escape(folder)
    return re.sub(rb"(?<=[./])%s\b|\b%s(?=[./])" % (name, name), FOLDER, text) if folder else text


def _least(key: Key) -> int:
    if re.search(rb"[{}%]", key.old + key.new) and not key.is_lines:
        return _LEAST_IF_PLAIN * 4  # A piece of a format string can't be judged apart from its line.
    return LEAST if _LONG_WORD.search(key.old + b" " + key.new) else _LEAST_IF_PLAIN


def _lacking(keys: dict[Site, dict[Key, Surroundings]]) -> dict[Site, tuple[Key, Key]]:
    """The sites that have an edit without another that nearly always goes with it, such as a new argument."""
    times = Counter(key for found in keys.values() for key in found)
    together: dict[Key, Counter[Key]] = defaultdict(Counter)
    for found in keys.values():
        frequent = [key for key in found if times[key] >= LEAST and re.search(rb"\w", key.old + key.new)]
        for key in frequent if 1 < len(frequent) <= 6 else ():
            together[key].update(other for other in frequent if other != key)
    companions = {
        key: [other for other, n in others.items() if n >= max(LEAST, min(_NEARLY_ALWAYS * times[key], times[key] - 1))]
        for key, others in together.items()
    }
    return {
        site: (key, other)
        for site, found in keys.items()
        for key in found
        for other in companions.get(key, ())
        if other not in found
    }


def _common_surroundings(found: list[Surroundings]) -> tuple[bytes, bytes]:
    """No word is cut in two."""
    before = common_start([each.before[::-1] for each in found])[::-1]
    after = common_start([each.after for each in found])
    if any(each.before != before for each in found) or len(before) >= 40:
        before = _WORD_AT_START.sub(b"", before)
    if any(each.after != after for each in found) or len(after) >= 40:
        after = _WORD_AT_END.sub(b"", after)
    before, after = (text if text.isascii() and text.strip() else b"" for text in (before, after))
    return before, after
