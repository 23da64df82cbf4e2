"""Changed lines that were shown before: the same edit made again, or a block that moved."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from diffchunk.diff.document import Lines
from diffchunk.diff.ranges import PLUS
from diffchunk.diff.tokens import UNIT, weigh

_EDIT = re.compile(rb"-*\++|-+")
_RUN = re.compile(rb"\++|-+")
_SEED = 3  # This many lines must agree before a block is followed.
_REFERENCE = 22 * UNIT  # A reference costs this, without its path.


class Place(NamedTuple):
    path: str  # In a diff of several commits, it names the commit too.
    sign: str
    line: int
    chunk: int


class Fold(NamedTuple):
    """Lines `start` to `end` of a hunk need not be shown: they stand at `source`."""

    start: int
    end: int
    source: Place
    whole_edit: bool


class Repeats:
    """Only lines that are shown are remembered, so a reference never leads to another reference."""

    def __init__(self) -> None:
        self._edits: dict[bytes, Place] = {}
        self._seeds: dict[bytes, int] = {}
        self._shown: list[bytes | None] = []  # The lines have no signs, and None parts one run from the next.
        self._run_starts: list[int] = []
        self._run_places: list[Place] = []

    def folds(self, content: Lines, path: str, chunk: int) -> Iterator[Fold]:
        old, new = content.old_numbers, content.new_numbers

        def place(at: int) -> Place:
            return Place(path, "+", new[at], chunk) if content.signs[at] == PLUS else Place(path, "-", old[at], chunk)

        for edit in _EDIT.finditer(content.signs):
            start, end = edit.span()
            text = b"".join(content.lines[start:end])
            if (source := self._edits.get(text)) and _pays(text, source, path):
                yield Fold(start, end, source, True)
                continue
            folded = False
            for run in _RUN.finditer(content.signs, start, end):
                texts = [line[1:] for line in content.lines[run.start() : run.end()]]
                done = 0
                for at, length, source in self._blocks(texts, path):
                    self._remember(texts[done:at], place(run.start() + done))
                    yield Fold(run.start() + at, run.start() + at + length, source, False)
                    done, folded = at + length, True
                if done < len(texts):
                    self._remember(texts[done:], place(run.start() + done))
            if not folded:
                self._edits.setdefault(text, place(start))

    def _blocks(self, texts: list[bytes], path: str) -> Iterator[tuple[int, int, Place]]:
        at, shown = 0, self._shown
        while at + _SEED <= len(texts):
            length = 1
            if (found := self._seeds.get(b"".join(texts[at : at + _SEED]))) is not None:
                end = _SEED
                while at + end < len(texts) and texts[at + end] == shown[found + end]:
                    end += 1
                run = bisect_right(self._run_starts, found) - 1
                first = self._run_places[run]
                source = first._replace(line=first.line + found - self._run_starts[run])
                if _pays(b"".join(texts[at : at + end]), source, path):
                    length = end
                    yield at, length, source
            at += length

    def _remember(self, texts: list[bytes], place: Place) -> None:
        if len(texts) >= _SEED:
            start = len(self._shown)
            self._run_starts.append(start)
            self._run_places.append(place)
            self._shown += [*texts, None]
            for at in range(len(texts) - _SEED + 1):
                self._seeds.setdefault(b"".join(texts[at : at + _SEED]), start + at)


def _pays(text: bytes, source: Place, path: str) -> bool:
    name = b"" if source.path == path else source.path.encode()
    return len(text) > len(name) + 50 and weigh(text) > _REFERENCE + weigh(name)
