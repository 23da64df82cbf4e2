"""One row for each definition that changed, and one for what changed in a file outside any."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from diffchunk.symbols import breaking
from diffchunk.symbols.comparison import CodeComparison, ParsedChange, is_code
from diffchunk.symbols.model import TYPES, VARIABLES, Change, Symbol, SymbolChange
from diffchunk.symbols.signatures import Parameter, same_text, signature_of
from diffchunk.symbols.units import FileChange, Unit
from diffchunk.text import clip, count, shared_start

_NEVER_PUBLIC = ("test", "docs", "migration", "config", "ci")
_TEST_TOOLS = re.compile(r"(src/)?(?!src/)\w+/test/(?!test|conftest)\w+(?<!test)\.py")  # Such as django/test/client.py.
_DETAIL = 100


def symbol_changes(code: CodeComparison) -> list[SymbolChange]:
    """The rows, in the order of the files. Every changed file has at least one."""
    parsed = {file.change: file for file in code.files}
    rows: list[SymbolChange] = []
    for change in code.changes:
        found = list(_FileRows(code, parsed[change]).rows()) if change in parsed else []
        rows += found or [_file_row(change, change in parsed)]
    return rows


def _file_row(change: FileChange, is_parsed: bool) -> SymbolChange:
    renamed = change.path and change.old_path and change.path != change.old_path
    kind = Change.ADDED if not change.old_path else Change.REMOVED if not change.path else Change.BODY
    detail = "no definition changed" if is_parsed else "not parsed" if is_code(change) else "no parser"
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
        self._categories = code.categories

    def rows(self) -> Iterator[SymbolChange]:
        old, new = self._file.old, self._file.new
        if old and new and old.path != new.path:
            yield self._moved_file(old.root, new.root)
        yield from self._outside()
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
        lost = [unit for unit in public if breaking.why_gone(self._code, self._language, unit)]
        reason = f"moved with {count(len(lost), 'public name')}, and not re-exported" if lost else None
        return SymbolChange(new.file.path, 1, "", "file", Change.MOVED, bool(public), reason, old.file.path)

    def _outside(self) -> Iterator[SymbolChange]:
        before, after = (side.root.own_lines() if side else iter(()) for side in (self._file.old, self._file.new))
        if (line := _first_difference(before, after)) is not None:
            kind = Change.ADDED if not self._file.old else Change.REMOVED if not self._file.new else Change.BODY
            yield SymbolChange(self._file.change.name, line, "", "other", kind, detail="outside any symbol")

    def _added(self, unit: Unit) -> SymbolChange:
        reason = (
            breaking.why_added(self._code, self._language, unit)
            if unit.parent and self._is_public(unit.parent)
            else None
        )
        return self._row(unit, Change.ADDED, reason, clip(_signature(unit.symbol), _DETAIL))

    def _removed(self, unit: Unit) -> SymbolChange:
        assert unit.parent
        with_its_type = unit.parent.parent and not unit.parent.twin
        is_checked = self._is_public(unit) and not with_its_type
        return self._row(
            unit, Change.REMOVED, breaking.why_gone(self._code, self._language, unit) if is_checked else None
        )

    def _paired(self, old: Unit, new: Unit) -> SymbolChange | None:
        assert old.parent
        stayed = (
            old.parent.twin is new.parent and old.local_name.rpartition(".")[0] == new.local_name.rpartition(".")[0]
        )
        renamed = old.symbol.short_name != new.symbol.short_name
        detail = self._signature_change(old.symbol, new.symbol)
        edited = _is_edited(old, new)
        if renamed or not stayed:
            change = Change.RENAMED if renamed else Change.MOVED
            detail = detail or ("edited" if edited or not _same_members(old, new) else "")
        elif detail or edited:
            change = Change.SIGNATURE if detail else Change.BODY
        elif not new.in_place and new.symbol.end:
            change, detail = (
                Change.MOVED,
                "within its file" if new.parent and not new.parent.parent else "within its type",
            )
        else:
            return None
        reason = None
        if was_public := self._is_public(old):
            code, language = self._code, self._language
            reason = breaking.why_gone(code, language, old) if renamed or not stayed else None
            reason = reason or (None if renamed else breaking.why_changed(language, old.symbol, new.symbol))
            if not reason and old.symbol.bases != new.symbol.bases:
                reason = breaking.why_bases_changed(code, language, old, new)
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
            before, after = (signature_of(self._language, s.parameters or "").parameters for s in (old, new))
            parts += _parameter_changes(before, after) or ["parameters changed"]
        if not same_text(old.type, new.type):
            start = max(0, shared_start(old.type, new.type) - 20)
            was, now = (("…" if start else "") + clip(symbol.type[start:], 40) or "none" for symbol in (old, new))
            parts.append(f"type {was} → {now}")
        if old.bases != new.bases:
            parts += [f"-base {base}" for base in old.bases if base not in new.bases]
            parts += [f"+base {base}" for base in new.bases if base not in old.bases]
        if old.public != new.public:
            parts.append("now public" if new.public else "no longer public")
        elif old.header == new.header:
            pass
        elif old.kind == new.kind and old.owner == new.owner and "," not in old.header[-1:] + new.header[-1:]:
            before_words, after_words = (
                re.findall(r"@?[\w.]+|\*", re.sub(r"\(.*?\)", "", s.header)) for s in (old, new)
            )
            parts += [f"-{word}" for word in before_words if word not in after_words][:3]
            parts += [f"+{word}" for word in after_words if word not in before_words][:3]
        if old.required != new.required:
            parts.append("now required" if new.required else "no longer required")
        return ", ".join(parts)

    def _is_lesser_copy(self, unit: Unit) -> bool:
        """A field is listed where it is declared and where the constructor sets it, and only one need stay."""
        twin = unit.parent and unit.parent.twin
        return bool(not unit.symbol.end and twin and any(c.local_name == unit.local_name for c in twin.children))

    def _is_public(self, unit: Unit) -> bool:
        path = unit.file.path
        if not unit.symbol.public or (self._categories.get(path) in _NEVER_PUBLIC and not _TEST_TOOLS.fullmatch(path)):
            return False
        if not re.search(self._language.private_path, path):
            return True
        return self._code.is_passed_on(self._language, unit)

    def _row(self, unit: Unit, change: Change, reason: str | None, detail: str = "") -> SymbolChange:
        symbol = unit.symbol
        public = self._is_public(unit) or bool(reason)
        return SymbolChange(
            unit.file.path, symbol.line, symbol.name, symbol.kind, change, public, reason, detail=detail
        )


def _signature(symbol: Symbol) -> str:
    if symbol.kind in TYPES and symbol.bases:
        return f"({', '.join(symbol.bases)})"
    return re.sub(r"(?<=\() |,? (?=\)$)", "", symbol.parameters or "")


def _parameter_changes(old: tuple[Parameter, ...], new: tuple[Parameter, ...]) -> list[str]:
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
    return new.in_place and old.symbol.public == new.symbol.public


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
