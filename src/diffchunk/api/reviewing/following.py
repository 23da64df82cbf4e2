"""Following a finding into the next round. It keeps its state, and is to be rechecked if its code has changed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from enum import Enum, auto

from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reviewing.anchors import lines_of, placed, quoted
from diffchunk.code.facts import Symbol
from diffchunk.errors import DiffchunkError
from diffchunk.records.model import Anchor, Finding, Recheck
from diffchunk.text.plain import as_bytes

Lines = dict[int, str]

_TELLING_CHARACTERS = 20  # A shorter line is not followed to another place in its file.
_ALIKE = 0.6  # From this likeness on, a line counts as an edit of another.
_MOST_CANDIDATES = 500  # No more lines than this are compared with a changed one.
_MOST_FILES = 50  # No more files than this are searched for a definition that has left its own.


class _Fate(Enum):
    SAME = auto()
    CHANGED = auto()
    DELETED = auto()


@dataclass(frozen=True)
class Follower:
    """`earlier` and `now` are the whole change in two rounds. `earlier` is None if it can no longer be opened."""

    earlier: OpenDiff | None
    now: OpenDiff
    renames: Mapping[str, str]
    _read: dict[tuple[OpenDiff, str, str], Lines] = field(default_factory=dict)

    def carried(self, finding: Finding) -> Finding:
        """The finding as the new round has it."""
        anchor = finding.anchor
        if not anchor.path:
            return finding
        path = self.renames.get(anchor.path, anchor.path)
        if not anchor.line:
            found, fate = self._file(anchor, path)
        elif anchor.side == "old":
            found, fate = self._old_lines(anchor, path), _Fate.SAME
        else:
            found, fate = self._new_lines(anchor, path)
        if not found:
            lost = replace(finding, anchor=replace(anchor, path=path)).without_place()
            return replace(lost, recheck=finding.recheck) if anchor.earlier else lost
        recheck = finding.recheck if fate is _Fate.SAME else finding.recheck or Recheck(anchor.quote)
        if recheck and fate is _Fate.DELETED:
            recheck = replace(recheck, deleted=True)
        return replace(finding, anchor=placed(self.now, found), recheck=recheck)

    def _file(self, anchor: Anchor, path: str) -> tuple[Anchor | None, _Fate]:
        after = self._lines(self.now, path, "new")
        if not after and path not in self.now.by_file.sections:
            return None, _Fate.DELETED
        if self.earlier is None:
            is_same = False
        elif after:
            is_same = after == self._lines(self.earlier, anchor.path, "new")
        else:
            is_same = _section_text(self.now, path) == _section_text(self.earlier, anchor.path)
        return Anchor(path), _Fate.SAME if is_same else _Fate.CHANGED

    def _old_lines(self, anchor: Anchor, path: str) -> Anchor | None:
        """Removed lines are followed only to the very same lines, and only while the change still removes them."""
        if anchor.earlier or not (found := self._unchanged(anchor, path)):
            return None
        now = placed(self.now, found)
        was_removed, is_removed = (bool(one.first and one.first.sign == "-") for one in (anchor, now))
        return found if was_removed == is_removed else None

    def _new_lines(self, anchor: Anchor, path: str) -> tuple[Anchor | None, _Fate]:
        """Its lines, and what has become of them. A finding stays with its definition, wherever that goes."""
        same = self._unchanged(anchor, path)
        old = self._definition_round(anchor)
        if old and (homes := self._same_definitions(old, path)):
            return self._in_definition(anchor, old, homes, same)
        if same := same or self._in_another_file(anchor, path):
            return same, _Fate.CHANGED if old else _Fate.SAME  # In another definition they may mean something else.
        after = self._lines(self.now, path, "new")
        only_alike = bool(old) or anchor.outdated or not self.earlier
        if numbers := _edited(anchor, self._before(anchor), after, only_alike=only_alike):
            return _at(anchor, path, numbers, after), _Fate.CHANGED
        return None, _Fate.DELETED

    def _in_definition(
        self, anchor: Anchor, old: Symbol, homes: list[tuple[str, Symbol]], same: Anchor | None
    ) -> tuple[Anchor, _Fate]:
        """`homes` are the definitions that have the old one's name. `same` is where the very same lines are now."""
        if same and any(path == same.path and new.start <= same.numbers[0] <= new.last for path, new in homes):
            return same, _Fate.SAME
        before = _within(self._before(anchor), old)
        bodies = {(path, new.line): _within(self._lines(self.now, path, "new"), new) for path, new in homes}
        path, head = max(bodies, key=lambda home: len({*bodies[home].values()} & {*before.values()}))
        body = bodies[path, head]
        if numbers := _edited(anchor, before, body):
            found = _at(anchor, path, numbers, body)
            return found, _Fate.SAME if found.quote == anchor.quote else _Fate.CHANGED
        return (same, _Fate.CHANGED) if same else (_at(anchor, path, range(head, head + 1), body), _Fate.DELETED)

    def _in_another_file(self, anchor: Anchor, path: str) -> Anchor | None:
        """The very same lines in just one other file, which did not have them."""
        first = anchor.quote[0] if anchor.quote else ""
        if not self.earlier or len(first.strip()) < _TELLING_CHARACTERS:
            return None
        found = [
            same
            for other in self._files_adding(first.strip(), path)
            if first not in self._lines(self.earlier, other, "new").values()
            and (same := self._unchanged(replace(anchor, outdated=True), other))
        ]
        return found[0] if len(found) == 1 else None

    def _files_adding(self, text: str, but: str) -> list[str]:
        hits = self.now.search(re.escape(text), "added").hits
        return sorted({hit.path for hit in hits} - {but})[:_MOST_FILES]

    def _unchanged(self, anchor: Anchor, path: str) -> Anchor | None:
        """The anchor at its new numbers, if all of its lines are as they were and still stand together."""
        before, after = self._before(anchor), self._lines(self.now, path, anchor.side)
        if self.earlier and not anchor.outdated:
            in_order = _line_moves(before, after)
        else:
            in_order = {} if anchor.outdated else {n: n for n in before if before[n] == after.get(n)}
        moves = _telling_moves(before, after, in_order)
        if (start := moves.get(anchor.numbers[0])) is None:
            return None
        numbers = range(start, start + len(anchor.numbers))
        pairs = zip(anchor.numbers, numbers, strict=True)
        if all(before.get(old) == after.get(new) for old, new in pairs):
            return _at(anchor, path, numbers, after)
        return None

    def _before(self, anchor: Anchor) -> Lines:
        """The file in the earlier round. Where that is not known, the anchor's own quote stands for it."""
        if self.earlier and not anchor.outdated:
            return self._lines(self.earlier, anchor.path, anchor.side)
        return dict(zip(anchor.numbers, anchor.quote, strict=False))

    def _definition_round(self, anchor: Anchor) -> Symbol | None:
        """The innermost definition that held all of the anchor's lines."""
        if not self.earlier or anchor.outdated:
            return None
        first, last = anchor.numbers[0], anchor.numbers[-1]
        holding = [s for s in _definitions(self.earlier, anchor.path) if s.start <= first and last <= s.last]
        return min(holding, key=lambda symbol: symbol.last - symbol.start, default=None)

    def _same_definitions(self, old: Symbol, path: str) -> list[tuple[str, Symbol]]:
        """The definitions with its name: those in its own file, or else in the files that have gained one."""
        assert self.earlier
        return [(path, symbol) for symbol in _named(self.now, path, old.name)] or [
            (other, symbol)
            for other in self._files_adding(old.short_name, path)
            for symbol in _named(self.now, other, old.name)
            if not _named(self.earlier, other, old.name)
        ]

    def _lines(self, opened: OpenDiff, path: str, side: str) -> Lines:
        """A file that is not there, or is not text, has no lines."""
        if (key := (opened, path, side)) not in self._read:
            try:
                self._read[key] = lines_of(opened, path, side)[1]
            except DiffchunkError:
                self._read[key] = {}
        return self._read[key]


def in_the_base(anchor: Anchor, shown: OpenDiff, whole: OpenDiff) -> Anchor:
    """Take a line from the old side of a later round to the old side of the whole change, if that removes it too."""
    found = on_other_old_side(anchor, shown, whole)
    return placed(whole, found) if found else replace(anchor, earlier=True)


def on_other_old_side(anchor: Anchor, own: OpenDiff, other: OpenDiff) -> Anchor | None:
    """The very same lines on the old side of another diff, if it has them together."""
    try:
        path, lines = lines_of(other, anchor.path, "old")
        moves = _line_moves(lines_of(own, anchor.path, "old")[1], lines)
    except DiffchunkError:
        return None
    numbers = [moves.get(number, 0) for number in anchor.numbers]
    together = range(numbers[0], numbers[0] + len(numbers))
    return _at(anchor, path, together, lines) if numbers[0] and numbers == list(together) else None


def _at(anchor: Anchor, path: str, numbers: range, lines: Lines) -> Anchor:
    return quoted(Anchor(path, numbers[0], numbers[-1] if len(numbers) > 1 else None, anchor.side), lines)


def _definitions(opened: OpenDiff, path: str) -> list[Symbol]:
    try:
        return [symbol for symbol in opened.code.symbols("new", path) if not symbol.local] if opened.resolved else []
    except DiffchunkError:
        return []


def _named(opened: OpenDiff, path: str, name: str) -> list[Symbol]:
    return [symbol for symbol in _definitions(opened, path) if symbol.name == name]


def _within(lines: Lines, symbol: Symbol) -> Lines:
    return {number: lines[number] for number in range(symbol.start, symbol.last + 1) if number in lines}


def _section_text(opened: OpenDiff, path: str) -> str:
    return opened.file_text(path) if path in opened.by_file.sections else ""


def _edited(anchor: Anchor, before: Lines, after: Lines, *, only_alike: bool = False) -> range | None:
    """The lines that have taken the place of the anchor's. With `only_alike`, they must resemble them."""
    moves = {} if len(before) <= len(anchor.numbers) and only_alike else _line_moves(before, after)
    wanted = anchor.numbers
    kept = [moves[number] for number in wanted if number in moves]
    above = max((moves[number] for number in moves if number < wanted[0]), default=0)
    below = min((moves[number] for number in moves if number > wanted[-1]), default=max(after, default=0) + 1)
    new = sorted(after.keys() - moves.values())
    between = [number for number in new if above < number < below]
    ends = [_likest(before.get(number, ""), between or new, after) for number in {wanted[0], wanted[-1]} - moves.keys()]
    found = kept + [number for number in ends if number]
    if not found and not only_alike:
        found = between[: len(wanted)]
    if not found:
        return None
    if max(found) - min(found) > 2 * len(wanted) + 20:  # The lines were scattered, so the span shrinks to its start.
        return range(found[0], found[0] + 1)
    return range(min(found), max(found) + 1)


def _likest(text: str, numbers: list[int], lines: Lines) -> int | None:
    """The line that is most like the text, if any is like it."""
    if len(numbers) > _MOST_CANDIDATES or not text.strip():
        return None
    likeness = {n: SequenceMatcher(None, text.strip()[:300], lines[n].strip()[:300], False).ratio() for n in numbers}
    return max((number for number in numbers if likeness[number] >= _ALIKE), key=likeness.__getitem__, default=None)


def _line_moves(before: Lines, after: Lines) -> dict[int, int]:
    """The new number of each line that is unchanged."""
    from diffchunk.git.patch import differences

    olds, news = list(before), list(after)
    spans = differences([*map(as_bytes, before.values())], [*map(as_bytes, after.values())])
    moves: dict[int, int] = {}
    old_done = new_done = 0
    for old_start, old_end, new_start, new_end in [*spans, (len(olds), 0, len(news), 0)]:
        moves.update(zip(olds[old_done:old_start], news[new_done:new_start], strict=True))
        old_done, new_done = old_end, new_end
    return moves


def _telling_moves(before: Lines, after: Lines, known: dict[int, int]) -> dict[int, int]:
    """The known moves, and those of long lines that now stand in just one other place."""
    added: dict[str, list[int]] = {}
    for number in sorted(after.keys() - known.values()):
        added.setdefault(after[number], []).append(number)
    moves = dict(known)
    for number in before.keys() - known.keys():
        if len(before[number].strip()) >= _TELLING_CHARACTERS and len(places := added.get(before[number], [])) == 1:
            moves[number] = places[0]
    return moves
