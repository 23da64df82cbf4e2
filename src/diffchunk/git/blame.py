"""The commits that last touched some lines of a file. libgit2's blame can't be cancelled, and reads the whole file."""

import heapq
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from diffchunk.git.engine import Engine, MissingObject
from diffchunk.git.history import read_commit
from diffchunk.git.model import NOTHING, SUBMODULE, Commit
from diffchunk.git.patch import differences
from diffchunk.git.renames import pair_renames
from diffchunk.git.trees import changes_between, file_finder
from diffchunk.work import progress

# Each pair has a line's number in some version of the file, and the number that was asked for.
_Tracked = set[tuple[int, int]]


class Blamed(NamedTuple):
    commit: Commit
    lines: list[int]
    is_boundary: bool  # The repository lacks what came before.


def blame(engine: Engine, start: str, path: bytes, content: bytes, numbers: list[int]) -> list[Blamed]:
    """The newest commit comes first. `numbers` count in `content`, and a line that `start` lacks is left out."""
    return _Walk(engine).run(start, path, content, numbers) if start != NOTHING else []


class _Walk:
    """Each commit hands the lines that it did not touch on to its parents, and is blamed for the rest."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._file_in = file_finder(engine)
        self._commit = cache(lambda commit_id: read_commit(engine, commit_id))
        self._tracked: dict[tuple[str, bytes, str], _Tracked] = {}  # The key is a commit, a path and a blob.
        self._queue: list[tuple[int, str, bytes, str]] = []

    def run(self, start: str, path: bytes, content: bytes, numbers: list[int]) -> list[Blamed]:
        if version := self._file_in(start, path):
            asked = {(number, number) for number in numbers}
            self._hand_to(start, path, version.id, _traced(self._engine.read(version.id), content, asked))
        blamed: dict[str, set[int]] = defaultdict(set)
        boundaries = set()
        while self._queue:
            progress.report("Reading the history")
            _, commit_id, path, blob = heapq.heappop(self._queue)
            lines = self._tracked.pop((commit_id, path, blob))
            try:
                lines = self._left_by_parents(self._commit(commit_id), path, blob, lines)
            except MissingObject:
                boundaries.add(commit_id)
            if lines:
                blamed[commit_id].update(asked for _, asked in lines)
        return [Blamed(self._commit(each), sorted(lines), each in boundaries) for each, lines in blamed.items()]

    def _left_by_parents(self, commit: Commit, path: bytes, blob: str, lines: _Tracked) -> _Tracked:
        earlier = [(parent, *found) for parent in commit.parents if (found := self._in_parent(parent, commit, path))]
        for parent, old_path, old_blob in sorted(earlier, key=lambda each: each[2] != blob):
            if lines:
                read = self._engine.read
                kept = lines if old_blob == blob else _traced(read(old_blob), read(blob), lines)
                self._hand_to(parent, old_path, old_blob, kept)
                passed = {asked for _, asked in kept}
                lines = {line for line in lines if line[1] not in passed}
        return lines

    def _in_parent(self, parent: str, commit: Commit, path: bytes) -> tuple[bytes, str] | None:
        """The file's path and blob in a parent, across a rename."""
        if (version := self._file_in(parent, path)) and version.mode != SUBMODULE:
            return path, version.id
        deltas = [
            each for each in changes_between(self._engine, parent, commit.id) if not each.new or each.path == path
        ]
        renames = (each for each in pair_renames(self._engine, deltas)[0] if each.path == path)
        return next(((each.old_path, each.old.id) for each in renames if each.old_path and each.old), None)

    def _hand_to(self, commit_id: str, path: bytes, blob: str, lines: _Tracked) -> None:
        if not lines:
            return
        if (commit_id, path, blob) not in self._tracked:
            heapq.heappush(self._queue, (-self._commit(commit_id).time, commit_id, path, blob))
        self._tracked[commit_id, path, blob] = self._tracked.get((commit_id, path, blob), set()) | lines


def _traced(old: bytes, new: bytes, lines: _Tracked) -> _Tracked:
    """Those of the new text's lines that the old text has too, with their numbers there."""
    edits, kept = differences(old.split(b"\n"), new.split(b"\n")), set()
    for number, asked in lines:
        if not any(start < number <= end for _, _, start, end in edits):
            shift = next((old_end - end for _, old_end, _, end in reversed(edits) if end < number), 0)
            kept.add((number + shift, asked))
    return kept
