"""Matching the lines of all files: on several cores, and only for files that no earlier digest has matched."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

import msgspec

from diffchunk.changes.comparison import CodeComparison
from diffchunk.code.parsing.store import FactStore
from diffchunk.digest.compare import compare
from diffchunk.digest.files import File, Side, map_files
from diffchunk.digest.imports import fold_imports
from diffchunk.digest.model import Fate, Kind
from diffchunk.digest.regions import Region, find_regions
from diffchunk.digest.shaping import without_idle
from diffchunk.digest.sites import Change, Site
from diffchunk.digest.syntax import Recent, Syntax
from diffchunk.work import progress


class _Match(NamedTuple):
    """All that `compare` says about a site. Its two sides are those of its region."""

    kind: Kind
    olds: list[int]
    news: list[int]
    position: int
    fate: Fate
    changes: tuple[Change, ...]
    spacing: str
    shift: int
    is_moved: bool
    is_explained: bool
    keeps_skeleton: bool

    @staticmethod
    def of(site: Site) -> "_Match":
        return _Match(*(getattr(site, name) for name in _Match._fields))

    def site_in(self, region: Region) -> Site:
        site = Site(self.kind, region.old, self.olds, region.new, self.news, self.position, self.fate, self.changes)
        site.spacing, site.shift, site.is_moved = self.spacing, self.shift, self.is_moved
        site.is_explained, site.keeps_skeleton = self.is_explained, self.keeps_skeleton
        return site


_decode_matches = msgspec.msgpack.Decoder(list[list[_Match]]).decode


def match_lines(files: list[File], code: CodeComparison | None, store: FactStore, *, may_fork: bool) -> list[Site]:
    """The sites of all files, as far as lines can be matched within a file or a definition."""
    imports = [site for file in files for site in fold_imports(file, code)] if code else []
    taken = {
        (side, number)
        for site in imports
        for side, own in ((site.old, site.olds), (site.new, site.news))
        for number in own
    }
    regions, whole = find_regions(files, taken)
    if code:
        _add_syntax(files, regions, whole, code)
    return [*imports, *without_idle(whole), *_compared(regions, store, may_fork)]


def _add_syntax(files: list[File], regions: list[Region], whole: list[Site], code: CodeComparison) -> None:
    """Parse each side once more, for the trees on those lines that a proof may need."""
    wanted: dict[Side, set[int]] = defaultdict(set)
    for region in regions:
        olds, news = region.lines_to_prove()
        wanted[region.old].update(olds, region.old.changed.intersection(region.olds) if region.old.source else ())
        wanted[region.new].update(news, region.new.changed.intersection(region.news) if region.new.source else ())
    # A line that only came or only went needs a proof only if the same text is found on the other side.
    old_texts, new_texts = (
        {side.line(number).strip() for side in sides if side.source for number in side.changed}
        for sides in ([file.old for file in files], [file.new for file in files])
    )
    for site in whole:
        wanted[site.old].update(number for number in site.olds if site.old.line(number).strip() in new_texts)
        wanted[site.new].update(number for number in site.news if site.new.line(number).strip() in old_texts)
    recent = Recent()
    for codebase, sides in ((code.old, [file.old for file in files]), (code.new, [file.new for file in files])):
        sides = [side for side in sides if side.source and (side.changed or wanted[side] or side.file.blocks)]
        structures = codebase.structures({side.path: sorted(wanted[side]) for side in sides})
        for side in sides:
            if side.source and side.path in structures:
                side.syntax = Syntax(side.source, structures[side.path], recent)


def _compared(regions: list[Region], store: FactStore, may_fork: bool) -> Iterator[Site]:
    by_file: dict[File, list[Region]] = defaultdict(list)
    for region in regions:
        by_file[region.new.file].append(region)
    keys = {file: _key_of(own) for file, own in by_file.items()}
    known = {file: packed for file, key in keys.items() if (packed := store.get(key))}
    missing = [file for file in by_file if file not in known]
    fresh = map_files(lambda file: _matches(by_file[file]), missing, may_fork=may_fork)
    for done, (file, own) in enumerate(by_file.items()):
        progress.report("Matching statements", done, len(by_file))
        if not (packed := known.pop(file, None)):
            store.put(keys[file], packed := next(fresh))
        for region, matches in zip(own, _decode_matches(packed), strict=True):
            yield from (match.site_in(region) for match in matches)


def _matches(regions: list[Region]) -> bytes:
    return msgspec.msgpack.encode([[*map(_Match.of, compare(region))] for region in regions])


def _key_of(regions: list[Region]) -> str:
    """A hash of all that `compare` reads. Raise `FORMAT` in cache.py whenever it makes something else of that."""
    sides = dict.fromkeys(side for region in regions for side in (region.new, region.old))
    numbers = {side: number for number, side in enumerate(sides)}
    facts = [
        [side.facts() for side in sides],
        [
            (numbers[each.old], each.old.file is each.new.file, [*each.olds], [*each.news], each.start, each.anchors)
            for each in regions
        ],
        [each.spans for each in regions],
    ]
    return f"matches {blake2b(msgspec.msgpack.encode(facts), digest_size=20).hexdigest()}"
