"""Slips round a change that is made in many places: a site that lacks a part of it, a typo, or an old name left behind.

A row that is not worth a look costs a reviewer's trust, so each rule asks for much evidence.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from diffchunk.changes.comparison import CodeComparison
from diffchunk.digest.files import File
from diffchunk.digest.model import Fate, Kind, Oddity, Piece, Slip
from diffchunk.digest.repeats import FOLDER, LEAST, Folding, Key
from diffchunk.digest.sites import Site
from diffchunk.digest.tree_search import Hit, TreeSearch, is_for_one_language
from diffchunk.text.plain import clip, decode

_NAME = re.compile(rb"[A-Za-z_]\w*")
# A name of one word, such as `total`, means other things in other places.
_OF_SEVERAL_WORDS = re.compile(rb"[A-Za-z0-9]_[A-Za-z0-9]|[a-z][A-Z]|\w[./-]\w")
_SHORTEST = 7
_MOST_SEARCHED = 2000
_FEW = 5
_PROSE = ("docs", "translation")  # An edit there says nothing about the names in code.


@dataclass
class _Replaced:
    """Text that the change replaces, and what it usually becomes."""

    old: bytes
    new: bytes
    sites: list[Site] = field(default_factory=list)
    is_definition: bool = False  # It is the name of a definition that was renamed, at the first site.

    @property
    def usual(self) -> Piece:
        return Piece("", decode(self.old), decode(self.new))


def find_oddities(files: list[File], folding: Folding, code: CodeComparison | None) -> tuple[list[Oddity], list[str]]:
    """The oddities, and the files that could not be searched. Without `code` there is no tree to search."""
    found = list(_lacking(folding))
    if not code:
        return found, []
    replaced, typos = _replaced(files, folding)[:_MOST_SEARCHED], list(_typos(folding))
    search = TreeSearch(code.new, [each.old for each in replaced] + [word for word, _ in typos])
    paths = "\n".join(code.new.files) if typos else ""
    found += [oddity for word, oddity in typos if len(search.hits[word]) == 1 and decode(word) not in paths]
    added = {file.new.path: file.new.changed for file in files if file.new.changed}
    for each in replaced:
        if not _gained_a_sibling(each, search.hits[each.old], files):
            found += _remaining(each, search.hits[each.old], added)
    return list({(oddity.path, oddity.line): oddity for oddity in reversed(found)}.values())[::-1], search.unread


def _lacking(folding: Folding) -> Iterator[Oddity]:
    """Only a lone site counts: where several lack the same thing, they do so on purpose."""
    times = Counter(folding.lacking.values())
    repeated = {each.key: each for each in folding.repeated}
    for site, (key, missing) in folding.lacking.items():
        is_lone = times[key, missing] == 1 and key in repeated and len(repeated[key].sites) >= _FEW
        is_insertion = not missing.old and not any(not other.old for other in folding.keys[site])
        if is_lone and is_insertion and missing.new.strip(b", ") not in site.new.text(site.news):
            yield _at(Slip.LACKS, site, Piece("", "", decode(missing.new)))


def _typos(folding: Folding) -> Iterator[tuple[bytes, Oddity]]:
    """Edits whose new word is nearly the usual one. Each counts only if that word is nowhere else."""
    usual = {each.key.old: each for each in reversed(folding.repeated)}
    times = Counter(key for found in folding.keys.values() for key in found)
    rare = Counter(key.old for key, number in times.items() if number == 1)
    for site, keys in folding.keys.items():
        for key in keys if site.fate is Fate.SHOWN and not _is_translation(site) else ():
            each = usual.get(key.old)
            if each and key.old and times[key] == 1 and rare[key.old] <= 2 and _is_mistyped(key, each.key):
                yield key.new, _at(Slip.DIFFERS, site, Piece("", decode(key.old), decode(each.key.new)))


def _is_translation(site: Site) -> bool:
    return site.new.file.category == "translation" or is_for_one_language(site.new.path)


def _is_mistyped(key: Key, usual: Key) -> bool:
    is_plain = not key.is_lines and re.fullmatch(rb"[\w./-]{3,80}", key.new) and not re.search(rb"\d", key.new)
    return bool(is_plain) and SequenceMatcher(None, key.new, usual.new[:80]).ratio() >= 0.8


def _replaced(files: list[File], folding: Folding) -> list[_Replaced]:
    """Renamed definitions, and the names and paths that several edits replace."""
    found: dict[bytes, _Replaced] = {}
    for file in files:
        for unit in file.new.source.units if file.new.source and file.category == "source" else ():
            if unit.twin and (old := unit.twin.symbol.short_name) != unit.symbol.short_name:
                site = Site(Kind.EDITED, file.old, [], file.new, [], unit.symbol.line)
                found[old.encode()] = _Replaced(
                    old.encode(), unit.symbol.short_name.encode(), [site], is_definition=True
                )
    by_key: dict[Key, list[Site]] = defaultdict(list)
    for site, keys in folding.keys.items():
        for key in keys if site.new.file.category not in _PROSE else ():
            by_key[key].append(site)
    for key, sites in sorted(by_key.items(), key=lambda item: -len(item[1])):
        is_rename = _NAME.fullmatch(key.old) and _NAME.fullmatch(key.new)
        if is_rename and (len(sites) >= 2 or key.old in found):
            found.setdefault(key.old, _Replaced(key.old, key.new)).sites += sites
    for each in folding.repeated:
        before, after = re.findall(rb"[\w./-]*$", each.before)[0], re.findall(rb"^[\w./-]*", each.after)[0]
        old, new = before + each.key.old + after, before + each.key.new + after
        is_path = re.fullmatch(rb"[\w./-]+", old) and not _NAME.fullmatch(old) and each.key.old and each.key.new
        sites = [site for site in each.sites if site.new.file.category not in _PROSE]
        if is_path and not _is_telling(each.key.old) and len(sites) >= LEAST and FOLDER not in new:
            found.setdefault(old, _Replaced(old, new, sites))
    return [each for old, each in found.items() if _is_telling(old)]


def _is_telling(text: bytes) -> bool:
    return len(text) >= _SHORTEST and bool(_OF_SEVERAL_WORDS.search(text))


def _gained_a_sibling(replaced: _Replaced, hits: list[Hit], files: list[File]) -> bool:
    """Whether a file that keeps the old name got the new one beside it, and replaced it nowhere."""
    keeping = {hit.path for hit in hits}.difference(site.new.path for site in replaced.sites)
    sides = (file.new for file in files if file.new.path in keeping)
    return any(replaced.new in side.line(number) for side in sides for number in side.changed)


def _remaining(replaced: _Replaced, hits: list[Hit], added: dict[str, set[int]]) -> list[Oddity]:
    """Where the old text is still defined, still written in new lines or still common, it was not meant to go."""
    if any(hit.is_definition for hit in hits):
        return []
    hits = [
        hit for hit in hits if not hit.is_comment and (replaced.new not in hit.text or replaced.new in replaced.old)
    ]
    hits = [hit for hit in hits if _can_reach(hit, replaced)]
    if any(hit.line in added.get(hit.path, ()) for hit in hits) or len(hits) > max(_FEW, len(replaced.sites) // 2):
        return []
    if sum(hit.is_code for hit in hits) > len(replaced.sites) // _FEW:
        return []
    files = sorted({site.new.file.index for site in replaced.sites})
    return [Oddity(Slip.REMAINS, hit.path, hit.line, decode(hit.text), replaced.usual, files) for hit in hits]


def _can_reach(hit: Hit, replaced: _Replaced) -> bool:
    """Nothing outside its package can mean a name that Go does not export."""
    if not (replaced.is_definition and replaced.old[:1].islower() and replaced.sites[0].new.path.endswith(".go")):
        return True
    return posixpath.dirname(hit.path) == posixpath.dirname(replaced.sites[0].new.path)


def _at(slip: Slip, site: Site, usual: Piece) -> Oddity:
    text = clip(decode(b" ".join(site.new.text(site.news).split())), 160)
    return Oddity(slip, site.new.path, site.position, text, usual, [site.new.file.index])
