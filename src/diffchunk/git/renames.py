"""Rename detection in linear time.

As in git, a pair is a rename if the lines that both files hold make up half of the larger, where a long line counts
as pieces of 64 bytes. Where git and libgit2 try every pair, this tries the few old files that share a sample of
their lines with a new one.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import chain
from zlib import crc32

from diffchunk import limits
from diffchunk.git.engine import Engine
from diffchunk.git.model import FILE, Delta, Version
from diffchunk.git.patch import is_binary
from diffchunk.work import progress

_LEAST_SIMILARITY = 50
_SURE_SIMILARITY = 75
_PIECE = re.compile(rb"[^\n]{0,63}\n|[^\n]{1,64}")
_SAMPLE = 48  # This many lines of each old file are sampled.
_CROWD = 64  # This many old files are remembered for one line.
_TRIED = 6  # This many old files are compared with each new one.


def pair_renames(engine: Engine, deltas: list[Delta]) -> tuple[list[Delta], bool]:
    """The deltas with each rename as one, in git's order, and whether the search was cut short."""
    deltas = sorted(deltas, key=lambda delta: delta.path)
    gone = {delta.path: delta for delta in deltas if not delta.new}
    come = {delta.path: delta for delta in deltas if not delta.old}
    paired: dict[bytes, Delta] = {}

    def pair(similarity: int, old: bytes, new: bytes) -> None:
        if old in gone and new in come:
            paired[new] = Delta(new, gone.pop(old).old, come.pop(new).new, old, similarity)

    for same_name in (True, False):
        identical: dict[object, list[bytes]] = defaultdict(list)
        for path, delta in reversed(gone.items()):
            identical[_identity(delta.old), same_name and _name(path)].append(path)
        for path, delta in list(come.items()):
            if twins := identical.get((_identity(delta.new), same_name and _name(path))):
                pair(100, twins.pop(), path)

    candidates, cut_short = _similar(engine, _regular(gone), _regular(come)) if gone and come else ([], False)
    # git first pairs the files whose name stands once on each side, if they are much alike.
    old_names, new_names = Counter(map(_name, gone)), Counter(map(_name, come))
    for similarity, is_same_name, old, new in candidates:
        if is_same_name and similarity >= _SURE_SIMILARITY and old_names[_name(old)] == new_names[_name(new)] == 1:
            pair(similarity, old, new)
    for similarity, _, old, new in sorted(candidates, key=lambda found: (-found[0], not found[1], found[2:])):
        pair(similarity, old, new)
    # A new file whose candidates all went to others may have had more that were not tried.
    tried = Counter(new for *_, new in candidates)
    cut_short |= bool(gone) and any(tried[path] >= _TRIED for path in come)
    sources = {delta.old_path for delta in paired.values()}
    return [paired.get(delta.path, delta) for delta in deltas if delta.new or delta.path not in sources], cut_short


def _pieces(data: bytes) -> list[bytes]:
    return _PIECE.findall(data if is_binary(data) else data.replace(b"\r\n", b"\n"))


def _name(path: bytes) -> bytes:
    return path.rpartition(b"/")[2]


def _identity(version: Version | None) -> object:
    return version and (version.id, version.mode >> 12)


def _regular(deltas: dict[bytes, Delta]) -> list[tuple[bytes, str]]:
    versions = ((path, delta.old or delta.new) for path, delta in deltas.items())
    return [(path, version.id) for path, version in versions if version and version.mode >> 12 == FILE >> 12]


def _similar(
    engine: Engine, gone: list[tuple[bytes, str]], come: list[tuple[bytes, str]]
) -> tuple[list[tuple[int, bool, bytes, bytes]], bool]:
    """Pairs that are similar enough: similarity, whether the name is the same, old path, new path."""
    left = limits.RENAME_BYTES // 2
    holders: dict[int, list[int]] = defaultdict(list)
    namesakes: dict[bytes, list[int]] = defaultdict(list)
    sizes, sampled = [], []
    for index, (path, blob) in enumerate(gone):
        progress.report("Finding renames", index, len(gone) + len(come))
        if left < 0:
            break
        data = engine.read(blob)
        left -= len(data)
        sample = sorted(set(map(crc32, _pieces(data))))[:_SAMPLE]
        namesakes[_name(path)].append(index)
        sizes.append(len(data))
        sampled.append(len(sample))
        for line in sample:
            if len(crowd := holders[line]) < _CROWD:
                crowd.append(index)
    cut_short = len(sizes) < len(gone)
    left += limits.RENAME_BYTES // 2

    lines_of = lru_cache(64)(lambda index: Counter(_pieces(engine.read(gone[index][1]))))
    found: list[tuple[int, bool, bytes, bytes]] = []
    for done, (path, blob) in enumerate(come):
        progress.report("Finding renames", len(gone) + done, len(gone) + len(come))
        if left < 0:
            return found, True
        data = engine.read(blob)
        left -= len(data)
        lines = _pieces(data)
        crowds = [holders[line] for line in sorted(holders.keys() & map(crc32, lines))]
        # Any old file may hold a line that a full crowd holds, so such a line tells none from another.
        common = sum(len(crowd) == _CROWD for crowd in crowds)
        votes = Counter(chain.from_iterable(crowd for crowd in crowds if len(crowd) < _CROWD))
        for index in chain(namesakes[_name(path)][:_TRIED], *[c[:_TRIED] for c in crowds if len(c) == _CROWD][:1]):
            votes[index] += 0
        likely = [
            index
            for index, shared in votes.items()
            if (shared + common) * 5 >= sampled[index] > 0
            and min(sizes[index], len(data)) * 2 >= max(sizes[index], len(data))
        ]
        counted = Counter(lines) if likely else Counter()
        for index in sorted(likely, key=lambda index: (-votes[index] / sampled[index], index))[:_TRIED]:
            old = lines_of(index)
            shared = sum([len(line) * min(old[line], counted[line]) for line in old.keys() & counted.keys()])
            similarity = min(99, shared * 100 // max(sizes[index], len(data)))
            if similarity >= _LEAST_SIMILARITY:
                found.append((similarity, _name(path) == _name(gone[index][0]), gone[index][0], path))
    return found, cut_short
