"""The marks that a diff file shows. Each hunk is parsed by itself."""

from collections.abc import Iterable, Iterator

from diffchunk.changes.fragments import Texts, completed, fragment_of
from diffchunk.code.codebase import Codebase, Parsers
from diffchunk.code.language import language_for
from diffchunk.code.marks import Kind, Mark, Marks, rules_of
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import PLUS

_OPEN_BLOCKS = 8


class Hunks:
    """One side of a file's hunks. It answers for that file as a `Codebase` does."""

    def __init__(self, reader: Reader, file: Section, sign: int, parsers: Parsers) -> None:
        self.files = file.names
        readings = [each for hunk in reader.content(file) for each in _readings(file.path, hunk, sign)]
        named = {f"{index}/{file.path}": reading for index, reading in enumerate(readings) if file.parents == 1}
        parsed = Codebase(Texts({name: text for name, (_, text) in named.items()}), parsers)
        found: dict[tuple[Kind, int], Mark] = {}
        owners: list[str] = []
        for name, marks in parsed.marks(named).items():
            owners += map(_without_unknown_names, marks.owners)
            for mark in marks.marks:
                line = named[name][0] + mark.line - 1
                found.setdefault((mark.kind, line), mark._replace(line=line, owner=_without_unknown_names(mark.owner)))
        self._marks = Marks(list(found.values()), owners=[*filter(None, owners)])
        failures = list(parsed.not_parsed.values())
        self.not_parsed = {file.path: failures[0]} if failures else {}

    def marks(self, paths: Iterable[str]) -> dict[str, Marks]:
        return dict.fromkeys(paths, self._marks)


def _readings(path: str, hunk: Lines, sign: int) -> Iterator[tuple[int, bytes]]:
    """A hunk can start anywhere, so it is read in each frame. A reading is its first line's number, and its text."""
    language, fragment = language_for(path), fragment_of(hunk, sign)
    rules = rules_of(language)
    # The parser passes over the ends that close nothing.
    yield fragment.first, completed(language, [*fragment.lines, *[rules.block_end.encode()] * _OPEN_BLOCKS])
    start = (hunk.new_numbers if sign == PLUS else hunk.old_numbers)[0]
    for frame in rules.frames if start > 1 else ():
        yield start - 1, completed(language, [frame.encode(), *fragment.lines[start - fragment.first :]])


def _without_unknown_names(owner: str) -> str:
    return " > ".join(name for name in owner.split(" > ") if name != "_")
