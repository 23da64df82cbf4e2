"""Writing the places of one file."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from diffchunk.digest.model import Edit, Fate, FileDigest, Kind, Line, Move, Place, Repeat
from diffchunk.digest.reading import Reading
from diffchunk.digest.text.entries import Role, Row
from diffchunk.digest.text.notation import can_be_marked, marked, sides, span
from diffchunk.digest.text.outline import cut_at_blocks, missing_parents
from diffchunk.digest.text.repeats import in_brief
from diffchunk.text.plain import clip, count, one_line

_FEW_LINES = 4  # More lines than this that differ only in whitespace are told as a range.
_LONG_CONTEXT = 200
_UNINDENTED = (
    ".html",
    ".htm",
    ".xml",
    ".svg",
    ".css",
    ".json",
)  # Their indentation is left out, but for changes to it.
_PROSE = ("docs", "translation")
_MARKER_WORDS = {Fate.LAYOUT: "only whitespace changed", Fate.COMMENTS: "comment"}


class _Draft(NamedTuple):
    """A row whose indentation is still to be settled. One that holds no line of code has none."""

    position: int
    label: str
    text: str
    indentation: str | None = None
    role: Role = Role.NONE


@dataclass
class FileWriter:
    """`whole` has the ids of the places that are to come with all of their lines."""

    file: FileDigest
    reading: Reading
    repeats: dict[int, Repeat]
    whole: Container[int] = ()
    _named: dict[str, int] = field(default_factory=dict)
    _printed: set[int] = field(default_factory=set)

    def rows(self) -> list[Row]:
        self._printed = {line.number for edit in self.file.edits() if self._is_shown(edit) for line in edit.new}
        rows: list[Row] = []
        for place in self.file.places:
            name = one_line(place.name)
            if place.is_new:
                name = f"new in {name}" if name else "new" if rows or self.file.status != "added" else ""
            rows += [Row(name, text, role) for text, role in self._texts(place)]
        return rows

    def texts_alone(self, place: Place) -> Iterator[tuple[str, Role]]:
        """The rows of one place, as if the file had no other."""
        self._printed = {line.number for edit in place.edits if self._is_shown(edit) for line in edit.new}
        return self._texts(place)

    def _texts(self, place: Place) -> Iterator[tuple[str, Role]]:
        if not any(self._is_shown(edit) or edit.fate is Fate.REMOVED for edit in place.edits):
            return
        drafts = self._rewritten(place) if place.is_rewritten else self._edits(place)
        margin = min((len(draft.indentation) for draft in drafts if draft.indentation is not None), default=0)
        is_flat = self.file.path.endswith(_UNINDENTED)
        for draft in _following_on(drafts) if self.file.category in _PROSE else drafts:
            indentation = "" if is_flat or draft.indentation is None else draft.indentation[margin:]
            yield f"{draft.label} {indentation}{draft.text}".removeprefix(" "), draft.role

    def _is_shown(self, edit: Edit) -> bool:
        return self.reading.fate(edit) is Fate.SHOWN

    def _edits(self, place: Place) -> list[_Draft]:
        shown = [edit for edit in place.edits if self._is_shown(edit)]
        wanted = place.whole if place.lost_branch or id(place) in self.whole else []
        context = {line.number: line for lines in (wanted, *(edit.context for edit in shown)) for line in lines}
        context |= missing_parents(place.parents, context.values(), list(self._with_rows(place)))
        drafts: list[_Draft] = []
        # A folded edit whose line is needed anyway costs no more when it is given as the edit.
        for is_written, group in groupby(place.edits, lambda edit: self._is_written(edit, context)):
            for edit in group if is_written else ():
                drafts += self._edit(edit, place, is_whole=bool(wanted))
                self._printed.update(line.number for line in edit.new)
            drafts += () if is_written else self._markers(list(group), place, context)
        for number, line in context.items():
            if number not in self._printed and line.text.strip() and not self._is_left_out(line):
                drafts.append(_code(number, f"={number}", clip(line.text, _LONG_CONTEXT)))
                self._printed.add(number)
        return sorted(drafts, key=lambda draft: draft.position)

    def _with_rows(self, place: Place) -> Iterator[Edit]:
        """The edits whose lines are printed. A repeated edit of one line that stands alone is among them."""
        for (fate, _), group in groupby(place.edits, lambda edit: (self.reading.fate(edit), edit.repeats)):
            run = list(group)
            if fate is Fate.SHOWN or (fate is Fate.REPEATED and len(run) == len(run[0].new) == 1):
                yield from run

    def _is_written(self, edit: Edit, context: Container[int]) -> bool:
        is_needed = edit.fate is Fate.REPEATED and any(line.number in context for line in edit.new)
        return is_needed or self._is_shown(edit) or edit.fate is Fate.REMOVED

    def _is_left_out(self, line: Line) -> bool:
        return line.is_comment and not self.reading.comments

    def _rewritten(self, place: Place) -> list[_Draft]:
        """A function's new text, and then what it lost."""
        edits = [edit for edit in place.edits if edit.fate is Fate.SHOWN]
        new = {line.number: line for edit in edits if edit.kind not in (Kind.SAME, Kind.SPACED) for line in edit.new}
        drafts = [draft for edit in edits if edit.move and edit.move.name for draft in self._move(edit, edit.move)]
        drafts.append(_Draft(0, "", "(rewritten) now:"))
        for number, line in sorted(({line.number: line for line in place.whole} | new).items()):
            if line.text.strip() and not self._is_left_out(line):
                drafts.append(_code(number, f"{'+' if number in new else '='}{number}", line.text))
                self._printed.add(number)
        drafts.append(_Draft(0, "", "it lost:"))
        for edit in (edit for edit in edits if edit.kind not in (Kind.SAME, Kind.SPACED)):
            drafts += [
                _code(0, f"-{line.number}", line.text, edit.shift) for line in edit.old if not self._is_left_out(line)
            ]
        return drafts

    def _edit(self, edit: Edit, place: Place, *, is_whole: bool) -> list[_Draft]:
        if edit.move:
            return self._move(edit, edit.move)
        if edit.fate is Fate.REMOVED:
            return [_removed(edit, is_counted=self.file.category not in _PROSE)]
        if edit.kind is Kind.EDITED:
            drafts = self._edited(edit)
        elif edit.kind is Kind.SPACED:
            drafts = _spaced(edit, place, is_whole)
        elif edit.kind is Kind.SAME:
            drafts = [_code(line.number, f"={line.number}", line.text) for line in edit.new if line.text.strip()]
        else:
            drafts = [
                *self._lines(edit, "-", edit.old, place),
                *self._lines(edit, "" if place.is_new and not edit.is_moved else "+", edit.new, place),
            ]
        role = Role.MOVED_EDIT if edit.kind is Kind.EDITED else Role.MOVED_LINE
        return [draft._replace(role=role) for draft in drafts] if edit.is_moved else drafts

    def _edited(self, edit: Edit) -> list[_Draft]:
        olds, news = (span(lines[0].number, lines[-1].number) for lines in (edit.old, edit.new))
        indentation, note = _indentation(edit.new[0].text), f"  ({edit.spacing})" if edit.spacing else ""
        if can_be_marked(edit.pieces):
            return [_Draft(edit.position, f"~{news}", marked(edit.pieces) + note, indentation)]
        old, new = sides(edit.pieces)
        return [
            _Draft(edit.position, f"-{olds}", old, indentation),
            _Draft(edit.position, f"+{news}", new + note, indentation),
        ]

    def _lines(self, edit: Edit, sign: str, lines: list[Line], place: Place) -> Iterator[_Draft]:
        """In docs and translations, a line that follows on has only its sign."""
        is_prose, last = self.file.category in _PROSE, -1
        has_text = any(line.text.strip() for line in (*edit.old, *edit.new))
        for is_left_out, group in groupby(lines, lambda line: self.reading.leaves_out(edit, line)):
            run = list(group)
            position = edit.position if sign == "-" else run[0].number
            if is_left_out and (place.is_new or 0 < place.body_start < position) and _indentation(run[0].text):
                yield _Draft(position, "", f"({sign}{span(run[0].number, run[-1].number)}: comment)")
            for line in () if is_left_out else run:
                if line.text or not has_text or not (is_prose or place.is_new or edit.removed):
                    number = "" if is_prose and sign and line.number == last + 1 and line.number % 5 else line.number
                    shift = edit.shift if sign == "-" else 0
                    yield _code(edit.position if sign == "-" else line.number, f"{sign}{number}", line.text, shift)
                    last = line.number

    def _markers(self, edits: list[Edit], place: Place, context: Container[int]) -> Iterator[_Draft]:
        """Each run of edits that are folded for the same reason has one marker, at its place."""
        edits = [
            edit
            for edit in edits
            if not (edit.new and all(line.number in context for line in edit.new) and edit.fate is Fate.LAYOUT)
        ]
        for (fate, numbers), group in groupby(edits, lambda edit: (self.reading.fate(edit), edit.repeats)):
            run = list(group)
            is_in_code = (
                self.file.category not in _PROSE if fate is Fate.REPEATED else 0 < place.body_start <= run[0].position
            )
            lines = span(run[0].position, run[-1].new[-1].number if run[-1].new else run[-1].position)
            if not is_in_code:
                continue
            if fate is not Fate.REPEATED:
                yield _Draft(run[0].position, "", f"({lines}: {_MARKER_WORDS[fate]})")
            elif len(drafts := [draft for edit in run for draft in self._edit(edit, place, is_whole=False)]) == 1:
                yield drafts[0]  # A marker would cost as much as the line itself.
            else:
                what = "; ".join(in_brief(self.repeats[number]) for number in numbers)
                yield _Draft(run[0].position, "", f"({lines}: {what}{f', {len(run)} times' if len(run) > 1 else ''})")

    def _move(self, edit: Edit, move: Move) -> list[_Draft]:
        olds, news = span(move.old.first, move.old.last), span(move.new.first, move.new.last)
        if edit.kind is Kind.REORDERED and move.passed:
            way = "up" if move.passed[0] > move.new.first else "down"
            what = f"parts of {news}" if move.is_partial else news
            return [_Draft(edit.position, "", f"({what} moved {way} from old {olds}, past {span(*move.passed)})")]
        if edit.kind is Kind.LEFT:
            target = f"{self._name_of(move.new.file, move.new.path)}:" if move.new.file != self.file.index else ""
            return [_Draft(edit.position, f"-{olds}", f"(moved to {target}{news}) {clip(move.opening, 40)}")]
        origin = f"old line {move.old.first}"
        if move.old.file != self.file.index:
            origin = f"{self._name_of(move.old.file, move.old.path)}:{move.old.first}"
        origin, role = f"moved from {origin}{f', {move.nesting}' if move.nesting else ''}", Role.MOVE
        role = Role.CHANGED_MOVE if move.nesting else role
        if move.name:
            was = f" (was {one_line(move.old_name)})" if move.old_name != move.name else ""
            return [_Draft(0, "@", f"{one_line(move.name)}{was} {news} {origin}", role=role)]
        is_printed = move.new.first in self._printed or any(line.number == move.new.first for line in edit.context)
        opening = "" if is_printed else f" {clip(move.opening, 60).removesuffix('…')}…"
        return [_Draft(edit.position, news, f"({origin}){opening}", role=role)]

    def _name_of(self, index: int, path: str) -> str:
        """Another file is named in full once, unless a third has the same file name."""
        is_namesake = path.rpartition("/")[2] == self.file.path.rpartition("/")[2]
        name = "/".join(path.split("/")[-2 if is_namesake else -1 :])
        is_known = self._named.get(name) == index
        self._named[name] = index
        return one_line(name if is_known else path)


def _following_on(drafts: list[_Draft]) -> Iterator[_Draft]:
    """A new or edited line right after another has only its sign, as inside one edit. Each fifth keeps its number."""
    last = None
    for draft in drafts:
        sign, number = draft.label[:1], draft.position
        is_one_new_line = sign in ("+", "~") and draft.label[1:] in ("", str(number))
        yield draft._replace(label=sign) if is_one_new_line and last == number - 1 and number % 5 else draft
        last = number if is_one_new_line else None


def _removed(edit: Edit, *, is_counted: bool) -> _Draft:
    """Prose has many such rows, so there the range alone says how many lines went."""
    first, last = edit.old[0].number, edit.old[-1].number
    name = one_line(edit.removed) or (count(last - first + 1, "line") if is_counted else "")
    what = f"{name} removed".lstrip()
    if edit.is_scattered and not edit.removed:
        what = f"{count(len(edit.old), 'line')} removed, besides those told elsewhere"
    return _Draft(edit.position, f"-{span(first, last)}", f"({what})")


def _spaced(edit: Edit, place: Place, is_whole: bool) -> list[_Draft]:
    """Long stretches are told by their ends, and the lines between them in full."""
    drafts: list[_Draft] = []
    stretches = cut_at_blocks(edit.new, place.parents)
    for is_long, group in groupby(stretches, lambda lines: len(lines) > _FEW_LINES and not is_whole):
        if is_long:
            drafts += [_range(lines, edit.spacing) for lines in group]
            continue
        first, *rest = (_code(line.number, f"={line.number}", line.text) for lines in group for line in lines)
        note = f"{edit.spacing}, {len(rest) + 1} lines" if rest else edit.spacing
        drafts += [first._replace(text=f"{first.text}  ({note})"), *rest]
    return drafts


def _range(lines: list[Line], note: str) -> _Draft:
    first, last = lines[0], lines[-1]
    ends = " … ".join(clip(line.text.strip(), 60) for line in (first, last))
    return _Draft(first.number, f"={span(first.number, last.number)}", f"{ends}  ({note})", _indentation(first.text))


def _code(position: int, label: str, text: str, shift: int = 0) -> _Draft:
    """An old line of moved code is shifted as that code was."""
    if not text.strip():
        return _Draft(position, label, f"(blank, {count(len(text), 'space')})" if text else "(blank)")
    own = _indentation(text)
    return _Draft(position, label, text[len(own) :], (own[:1] or " ") * shift + own if shift > 0 else own[-shift:])


def _indentation(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
