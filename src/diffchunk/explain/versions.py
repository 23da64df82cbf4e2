"""Both sides of a change, compared only where a question leads."""

from functools import cache, lru_cache

from diffchunk.analysis.categories import category_of
from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.files import FileChange
from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.index import Index
from diffchunk.git.patch import differences

_KEPT_FILES = 100  # Lines take four times the memory of their text.


class Versions:
    def __init__(self, old: Index, new: Index, changes: list[FileChange]) -> None:
        self.old_index, self.new_index = old, new
        self.old, self.new = old.codebase, new.codebase
        self.changes = {
            self.old: {change.old_path: change for change in changes if change.old_path},
            self.new: {change.path: change for change in changes if change.path},
        }
        self.lines = lru_cache(_KEPT_FILES)(self._lines)
        self._edits = cache(self._find_edits)
        self._compared = cache(lambda changes: CodeComparison(self.old, self.new, list(changes)))

    def is_changed(self, side: Codebase, path: str, first: int, last: int) -> bool:
        """Whether one of these lines is on this side only, or the other side has more lines between them."""
        return any(start < last and end >= first for start, end in self._spans(side, path))

    def changed_lines(self, side: Codebase, path: str) -> set[int]:
        return {index + 1 for start, end in self._spans(side, path) for index in range(start, end)}

    def touches(self, definition: Definition) -> bool:
        """Whether the change touches a definition of the new side."""
        path, symbol = definition
        return self.is_changed(self.new, path, symbol.start, symbol.last)

    def new_place(self, path: str, line: int) -> tuple[str, int] | None:
        """Where a line of the old side now is, if the change leaves it as it was."""
        if not (change := self.changes[self.old].get(path)):
            return path, line
        shift = 0
        for old_start, old_end, _, new_end in self._edits(change):
            if old_start < line <= old_end:
                return None
            if old_end < line:
                shift = new_end - old_end
        return (change.path, line + shift) if change.path else None

    def twin(self, side: Codebase, definition: Definition) -> Definition | None:
        """What a definition is on the other side. Moves are followed into the changed files that have its name."""
        path, symbol = definition
        other = self.old if side is self.new else self.new
        if path not in self.changes[side]:
            return definition
        word = symbol.short_name
        related = {
            change
            for codebase in (side, other)
            for its_path, change in self.changes[codebase].items()
            if change.is_code and (its_path == path or codebase.has_word(its_path, word))
        }
        if unit := self._compared(tuple(sorted(related, key=lambda change: change.name))).unit(side, definition):
            return unit.twin.definition if unit.twin else None
        change = self.changes[side][path]
        other_path = change.old_path if other is self.old else change.path
        outline = other.outline(other_path) if other_path else None
        namesakes = [each for each in outline.called(word) if each.name == symbol.name] if outline else []
        return Definition(other_path, namesakes[0]) if other_path and namesakes else None

    def is_test(self, path: str) -> bool:
        change = self.changes[self.new].get(path)
        return (change.category if change else category_of(path, generated=False, binary=False)) == "test"

    def _spans(self, side: Codebase, path: str) -> list[tuple[int, int]]:
        change = self.changes[side].get(path)
        return [edit[2:] if side is self.new else edit[:2] for edit in (self._edits(change) if change else ())]

    def _find_edits(self, change: FileChange) -> list[tuple[int, int, int, int]]:
        old = self.lines(self.old, change.old_path) if change.old_path in self.old.files else []
        return differences(old, self.lines(self.new, change.path) if change.path in self.new.files else [])

    def _lines(self, side: Codebase, path: str) -> list[bytes]:
        return side.source(path).replace(b"\r\n", b"\n").split(b"\n")
