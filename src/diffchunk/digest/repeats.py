"""Edits that are made again and again. Each is told once, with its exceptions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from diffchunk.digest.files import File
from diffchunk.digest.sites import Edit, Kind, Site
from diffchunk.text import common_start

FOLDER = "‹folder›".encode()  # It stands for the name of the folder that a file moved into.

_LEAST = 3
_LEAST_IF_PLAIN = 8  # An edit such as `0` to `1` or `and` to `or` can recur by chance.
_NEARLY_ALWAYS = 0.8
_LONG_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]{5}")
_WORD_AT_START, _WORD_AT_END = re.compile(rb"^\w+"), re.compile(rb"\w+$")
_LEAD = re.compile(rb"\w+\W*$")
_BRACKETS = re.compile(rb"[()]+")
_LAST_COMMA = re.compile(rb",(?=[)\]}])")
_LONGEST_RUN = 12


class Key(NamedTuple):
    old: bytes
    new: bytes
    is_lines: bool = False


@dataclass
class Repeat:
    key: Key
    sites: list[Site] = field(default_factory=list)
    before: bytes = b""  # The text that stands round the edit at every site.
    after: bytes = b""
    leads: tuple[bytes, ...] = ()  # Words that stand before it at many sites, if not at all.
    differing: list[tuple[Site, Edit]] = field(default_factory=list)  # There the old text became something else.
    lacking: list[tuple[Site, Key]] = field(default_factory=list)  # There an edit that goes with this one is missing.


def fold_repeats(sites: list[Site]) -> list[Repeat]:
    """Mark as folded each site whose edits are all repeated ones, and give those edits."""
    keys = {site: found for site in sites if (found := _keys(site))}
    odd = _odd_ones(keys)
    folded = {site: found for site, found in keys.items() if site not in odd}
    while True:  # An edit counts only at the sites that are folded, so unfolding one can unfold others.
        times = Counter(key for found in folded.values() for key in found)
        frequent = {key for key, number in times.items() if number >= _least(key)}
        kept = {site: found for site, found in folded.items() if frequent.issuperset(found)}
        if len(kept) == len(folded):
            break
        folded = kept
    repeats: dict[Key, Repeat] = {}
    for site, found in folded.items():
        site.is_folded = True
        for key in found:
            repeats.setdefault(key, Repeat(key)).sites.append(site)
    for key, repeat in repeats.items():
        if not key.is_lines:
            repeat.before, repeat.after = _common_context([folded[site][key] for site in repeat.sites])
            leads = Counter(lead[0] for site in repeat.sites if (lead := _LEAD.search(folded[site][key].before)))
            repeat.leads = tuple(
                lead for lead, number in leads.most_common(3) if number >= max(_LEAST, len(repeat.sites) / 4)
            )
    _note_differing(repeats.values(), {site: found for site, found in keys.items() if site not in folded}, repeats)
    for site, (key, missing) in odd.items():
        if key in repeats:
            repeats[key].lacking.append((site, missing))
    return sorted(repeats.values(), key=lambda repeat: (not (repeat.differing or repeat.lacking), -len(repeat.sites)))


def _keys(site: Site) -> dict[Key, Edit]:
    if site.kind is Kind.EDITED and site.is_proven and not site.indentation:
        folders = _new_folders(site.new.file)
        is_rewrapped = len(site.olds) != len(site.news)
        if (
            not is_rewrapped
            and any(_BRACKETS.fullmatch(edit.old + edit.new) for edit in site.edits)
            and not any(_LONG_WORD.search(edit.old + edit.new) for edit in site.edits)
        ):
            return {}  # A formatter adds brackets only where it wraps a line. Elsewhere they may change the meaning.
        return {
            key: edit
            for edit in site.edits
            for key in _formatting(edit) or [Key(edit.old, _general(edit.new, folders))]
        }
    is_run = site.kind in (Kind.ADDED, Kind.DROPPED) and 0 < len(site.olds) + len(site.news) <= _LONGEST_RUN
    if is_run and site.new.file.category != "translation":
        old, new = b"\n".join(map(site.old.line, site.olds)), b"\n".join(map(site.new.line, site.news))
        if _LONG_WORD.search(old + new) and len((old + new).strip()) >= 20:
            return {Key(old, _general(new, _new_folders(site.new.file)), is_lines=True): Edit(old, new, b"", b"")}
    return {}


def _formatting(edit: Edit) -> list[Key]:
    """What a formatter does comes in many mixtures, which are taken apart: other quotes, and last commas."""
    old, new = (re.sub(rb"\s", b"", text + edit.after[:2]) for text in (edit.old, edit.new))
    keys = []
    if (old_bare := _LAST_COMMA.sub(b"", old)) != old or _LAST_COMMA.search(new):
        keys.append(Key(b"", b",") if len(new) > len(old) else Key(b",", b""))
    new_bare = _LAST_COMMA.sub(b"", new)
    if old_bare.count(b"'") != new_bare.count(b"'"):
        keys.append(Key(b"'", b'"') if old_bare.count(b"'") > new_bare.count(b"'") else Key(b'"', b"'"))
    is_all = old_bare.replace(b"'", b'"') == new_bare.replace(b"'", b'"') and not re.search(rb"\w", edit.old + edit.new)
    return keys if is_all and edit.old.count(b" ") == edit.new.count(b" ") == 0 else []


def _new_folders(file: File) -> list[bytes]:
    """The folder that a renamed file moved into, if its name was a part of the file's old name."""
    old_path = file.section.old_path or ""
    words = re.split(r"[\W_]", old_path.rpartition("/")[2])
    folders = [name for name in file.section.path.split("/")[:-1] if name not in old_path.split("/")]
    return [name.encode() for name in folders if name in words][:1]


def _general(text: bytes, folders: list[bytes]) -> bytes:
    for name in folders:
        text = re.sub(rb"(?<=[./])%s\b|\b%s(?=[./])" % (re.escape(name), re.escape(name)), FOLDER, text)
    return text


def _least(key: Key) -> int:
    if re.search(rb"[{}%]", key.old + key.new) and not key.is_lines:
        return _LEAST_IF_PLAIN * 4  # A piece of a format string can't be judged apart from its line.
    return _LEAST if _LONG_WORD.search(key.old + b" " + key.new) else _LEAST_IF_PLAIN


def _odd_ones(keys: dict[Site, dict[Key, Edit]]) -> dict[Site, tuple[Key, Key]]:
    """The sites that have an edit without another that nearly always goes with it, such as a new argument."""
    times = Counter(key for found in keys.values() for key in found)
    together: dict[Key, Counter[Key]] = defaultdict(Counter)
    for found in keys.values():
        frequent = [key for key in found if times[key] >= _LEAST]
        for key in frequent if 1 < len(frequent) <= 6 else ():
            together[key].update(other for other in frequent if other != key)
    companions = {
        key: [
            other
            for other, number in others.items()
            if number >= _LEAST
            and number >= min(_NEARLY_ALWAYS * times[key], times[key] - 1)
            and re.search(rb"\w", key.old + key.new)
            and re.search(rb"\w", other.old + other.new)
        ]
        for key, others in together.items()
    }
    return {
        site: (key, other)
        for site, found in keys.items()
        for key in found
        for other in companions.get(key, ())
        if other not in found
    }


def _common_context(edits: list[Edit]) -> tuple[bytes, bytes]:
    """No word is cut in two."""
    before = common_start([edit.before[::-1] for edit in edits])[::-1]
    after = common_start([edit.after for edit in edits])
    if any(edit.before != before for edit in edits) or len(before) >= 40:
        before = _WORD_AT_START.sub(b"", before)
    if any(edit.after != after for edit in edits) or len(after) >= 40:
        after = _WORD_AT_END.sub(b"", after)
    return (before if before.isascii() and before.strip() else b""), (
        after if after.isascii() and after.strip() else b""
    )


def _is_variant(edit: Edit, repeat: Repeat) -> bool:
    """Whether an edit of the same old text seems to be meant as the repeated one."""
    if SequenceMatcher(None, edit.new[:200], repeat.key.new[:200]).ratio() >= 0.6:
        return True
    in_same_place = edit.before.endswith(repeat.before) and edit.after.startswith(repeat.after)
    return in_same_place and bool(edit.new and (repeat.before or repeat.after) and _LONG_WORD.search(edit.old))


def _note_differing(repeats: Iterable[Repeat], unfolded: dict[Site, dict[Key, Edit]], known: dict[Key, Repeat]) -> None:
    by_old: dict[bytes, list[Repeat]] = defaultdict(list)
    for repeat in repeats:
        if re.search(rb"\w\w\w", repeat.key.old) and repeat.key.new:
            by_old[repeat.key.old].append(repeat)
    for site, found in unfolded.items():
        for key, edit in found.items():
            alike = [repeat for repeat in by_old.get(key.old, ()) if key not in known and _is_variant(edit, repeat)]
            if alike:
                max(alike, key=lambda repeat: len(repeat.sites)).differing.append((site, edit))
