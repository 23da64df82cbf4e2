"""One row for each definition that changed, and one for what changed in a file outside any."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from diffchunk.changes.api_breaks import ApiBreaks
from diffchunk.changes.comparison import CodeComparison, ParsedChange
from diffchunk.changes.files import FileChange
from diffchunk.changes.model import NO_PARSER, Change, SymbolChange
from diffchunk.changes.signature_breaks import same_text
from diffchunk.changes.units import Unit
from diffchunk.code.facts import STOPGAP, TYPES, VARIABLES, Generics, Signature, Symbol
from diffchunk.code.meanings import Found
from diffchunk.text.plain import clip, count, shared_start

_DETAIL = 100
_NOT_TOLD = frozenset({"const", "let", "var", "function", "property", "alias", "has_default", "specialized", STOPGAP})


def symbol_changes(code: CodeComparison) -> list[SymbolChange]:
    """The rows, in the order of the files. Every changed file has at least one, and generated code has no more."""
    parsed = {file.change: file for file in code.files if file.change.category != "generated"}
    rows: list[SymbolChange] = []
    for change in code.changes:
        found = list(_FileRows(code, parsed[change]).rows()) if change in parsed else []
        rows += found or [_file_row(change, change in parsed)]
    return rows


def _file_row(change: FileChange, is_parsed: bool) -> SymbolChange:
    renamed = change.path and change.old_path and change.path != change.old_path
    kind = Change.ADDED if not change.old_path else Change.REMOVED if not change.path else Change.BODY
    detail = (
        "no definition changed"
        if is_parsed
        else "not parsed"
        if change.is_code and change.category != "generated"
        else NO_PARSER
    )
    return SymbolChange(
        change.name,
        1,
        "",
        "file",
        Change.MOVED if renamed else kind,
        old_path=change.old_path if renamed else None,
        detail=detail,
    )


class _FileRows:
    def __init__(self, code: CodeComparison, file: ParsedChange) -> None:
        self._code, self._file, self._language = code, file, file.language
        self._breaks = ApiBreaks(code, file.language)

    def rows(self) -> Iterator[SymbolChange]:
        old, new = self._file.old, self._file.new
        if old and new and old.path != new.path:
            yield self._moved_file(old.root, new.root)
        yield from self._outside()
        yield from self._lost_exports()
        unchanged: set[Unit] = set()
        for unit in new.units if new else ():
            if not unit.twin:
                yield self._added(unit)
            elif _is_in_place(unit.twin, unit) and (unit.parent in unchanged or unit.twin.lines == unit.lines):
                unchanged.add(unit)
            elif row := self._paired(unit.twin, unit):
                yield row
        for unit in old.units if old else ():
            if not unit.twin and not self._is_lesser_copy(unit):
                yield self._removed(unit)

    def _moved_file(self, old: Unit, new: Unit) -> SymbolChange:
        public = [unit for unit in old.children if self._is_public(unit) and unit.twin]
        lost = [unit for unit in public if self._breaks.why_gone(unit)]
        reason = f"moved with {count(len(lost), 'public name')}, and not re-exported" if lost else None
        return SymbolChange(new.file.path, 1, "", "file", Change.MOVED, bool(public), reason, old.file.path)

    def _outside(self) -> Iterator[SymbolChange]:
        before, after = (side.root.own_lines() if side else iter(()) for side in (self._file.old, self._file.new))
        if (line := _first_difference(before, after)) is not None:
            kind = Change.ADDED if not self._file.old else Change.REMOVED if not self._file.new else Change.BODY
            yield SymbolChange(self._file.change.name, line, "", "other", kind, detail="outside any symbol")

    def _lost_exports(self) -> Iterator[SymbolChange]:
        """Names that the file passed on and no longer has. A definition that is gone has a row of its own."""
        old, new, code = self._file.old, self._file.new, self._code
        if not (old and new and old.may_hold_api) or (old.outline.imports, old.outline.exports) == (
            new.outline.imports,
            new.outline.exports,
        ):
            return
        before, after = code.old_index.surface(self._language), code.new_index.surface(self._language)
        kept = {*after.passed_on(new.path), *after.names.own_names(new.path), *new.outline.by_name}
        for name, line in before.passed_on(old.path).items():
            if name in kept:
                continue
            meaning = before.names.resolve(old.path, (name,))
            if not isinstance(meaning, Found):
                meaning = before.names.step(before.names.module_of(old.path), name)
            unit = code.unit(code.old, meaning.definitions[0]) if isinstance(meaning, Found) else None
            if not unit or (unit.twin and unit.twin.symbol.name == unit.symbol.name):
                yield SymbolChange(new.path, line, name, "export", Change.REMOVED, True, "no longer exported")

    def _added(self, unit: Unit) -> SymbolChange:
        is_in_api = unit.parent and unit.parent.parent and unit.parent.twin and self._is_public(unit.parent.twin)
        reason = self._breaks.why_added(unit) if is_in_api else None
        return self._row(unit, Change.ADDED, reason, clip(_signature(unit.symbol), _DETAIL))

    def _removed(self, unit: Unit) -> SymbolChange:
        assert unit.parent
        with_its_type = unit.parent.parent and not unit.parent.twin
        is_checked = self._is_public(unit) and not with_its_type
        return self._row(unit, Change.REMOVED, self._breaks.why_gone(unit) if is_checked else None)

    def _paired(self, old: Unit, new: Unit) -> SymbolChange | None:
        assert old.parent
        stayed = (
            old.parent.twin is new.parent and old.local_name.rpartition(".")[0] == new.local_name.rpartition(".")[0]
        )
        renamed = old.symbol.short_name != new.symbol.short_name
        detail = self._signature_change(old.symbol, new.symbol)
        edited = _is_edited(old, new)
        was_public, has_moved, reason = self._is_public(old), renamed or not stayed, None
        if was_public:
            reason = self._breaks.why_paired(old, new, has_moved=has_moved, is_public=self._is_public(new))
        if has_moved:
            change = Change.RENAMED if renamed else Change.MOVED
            detail = detail or ("edited" if edited or not _same_members(old, new) else "")
        elif detail or edited or reason:
            change = Change.SIGNATURE if detail or reason else Change.BODY
        elif not new.in_place and new.symbol.end:
            change, detail = (
                Change.MOVED,
                "within its file" if new.parent and not new.parent.parent else "within its type",
            )
        else:
            return None
        row = self._row(new, change, reason, clip(detail, _DETAIL))
        if old.file.path == new.file.path and old.symbol.name == new.symbol.name and row.public >= was_public:
            return row
        return replace(
            row,
            public=row.public or was_public,
            old_path=old.file.path if old.file.path != new.file.path else None,
            old_name=old.symbol.name if old.symbol.name != new.symbol.name else None,
        )

    def _signature_change(self, old: Symbol, new: Symbol) -> str:
        """What differs in the two headers, in a few words."""
        parts = []
        if old.kind != new.kind and not {old.kind, new.kind} <= {*VARIABLES}:
            parts.append(f"was a {old.kind}")
        elif not same_text(old.parameters or "", new.parameters or ""):
            parts += _parameter_changes(old.signature, new.signature) or ["parameters changed"]
        if not same_text(old.type, new.type):
            start = max(0, shared_start(old.type, new.type) - 20)
            was, now = (("…" if start else "") + clip(symbol.type[start:], 40) or "none" for symbol in (old, new))
            parts.append(f"type {was} → {now}")
        if old.bases != new.bases and old.kind in TYPES:
            parts += [f"-base {base}" for base in old.bases if base not in new.bases]
            parts += [f"+base {base}" for base in new.bases if base not in old.bases]
        if old.public != new.public:
            parts.append("now public" if new.public else "no longer public")
        elif old.kind == new.kind and old.owner == new.owner:
            before, after = (_header_words(symbol) for symbol in (old, new))
            parts += [f"-{word}" for word in before if word not in after][:3]
            parts += [f"+{word}" for word in after if word not in before][:3]
        if (old.generics or Generics())[:2] != (new.generics or Generics())[:2]:
            parts.append("generics changed")
        if old.required != new.required:
            parts.append("now required" if new.required else "no longer required")
        return ", ".join(parts)

    def _is_lesser_copy(self, unit: Unit) -> bool:
        """A field is listed where it is declared and where the constructor sets it, and only one need stay."""
        twin = unit.parent and unit.parent.twin
        return bool(not unit.symbol.end and twin and any(c.local_name == unit.local_name for c in twin.children))

    def _is_public(self, unit: Unit) -> bool:
        is_old = self._code.unit(self._code.old, unit.definition) is unit
        index = self._code.old_index if is_old else self._code.new_index
        return unit.file.may_hold_api and index.surface(self._language).offers(unit.definition)

    def _row(self, unit: Unit, change: Change, reason: str | None, detail: str = "") -> SymbolChange:
        symbol = unit.symbol
        public = self._is_public(unit) or bool(reason)
        return SymbolChange(
            unit.file.path, symbol.line, symbol.name, symbol.kind, change, public, reason, detail=detail
        )


def _header_words(symbol: Symbol) -> list[str]:
    decorators = ["@" + decorator.partition("(")[0] for decorator in symbol.decorators]
    return decorators + [word for word in symbol.modifiers if word not in _NOT_TOLD and word not in str(decorators)]


def _signature(symbol: Symbol) -> str:
    if symbol.kind in TYPES and symbol.bases:
        return f"({', '.join(symbol.bases)})"
    return re.sub(r"(?<=\() |,? (?=\)$)", "", symbol.parameters or "")


def _parameter_changes(old: Signature, new: Signature) -> list[str]:
    before, after = ({p.name or p.type: p for p in side} for side in (old, new))
    parts = [f"-{name}" for name in before if name not in after]
    for name, parameter in after.items():
        if name not in before:
            parts.append(f"+{name}" + ("" if parameter.required else "?"))
        elif not same_text(parameter.type, before[name].type):
            parts.append(f"{name}: {clip(parameter.type, 30) or 'no type'}")
        elif parameter.default != before[name].default:
            parts.append(f"{name}={clip(parameter.default, 20)}" if parameter.default else f"{name} has no default")
    return parts


def _is_in_place(old: Unit, new: Unit) -> bool:
    is_alike = (old.symbol.public, old.symbol.generics) == (new.symbol.public, new.symbol.generics)
    return new.in_place and is_alike and not new.has_other_package


def _is_edited(old: Unit, new: Unit) -> bool:
    """Whether their own lines differ in more than the name and the indentation."""
    before, after = (_dedented(unit, old.symbol.short_name) for unit in (old, new))
    return any(one != other for one, other in zip_longest(before, after))


def _dedented(unit: Unit, name: str) -> Iterator[bytes]:
    """Its own lines without the indentation of the first, as if it had this name."""
    symbol = unit.symbol
    first = unit.file.lines[symbol.line - 1]
    indentation = first[: len(first) - len(first.lstrip())]
    renamed = first.replace(symbol.short_name.encode(), name.encode(), 1)
    for number, line in unit.own_lines():
        yield (renamed if number == symbol.line else line).removeprefix(indentation)


def _same_members(old: Unit, new: Unit) -> bool:
    before, after = ([line.strip() for child in unit.children for line in child.lines] for unit in (old, new))
    return before == after


def _first_difference(old: Iterator[tuple[int, bytes]], new: Iterator[tuple[int, bytes]]) -> int | None:
    """The number of the first line that differs: a new one, if there is any."""
    last = 0
    for (old_number, before), (number, after) in zip_longest(old, new, fillvalue=(0, b"")):
        if before != after:
            return number or last or old_number
        last = number
    return None
