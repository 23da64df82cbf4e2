"""Both sides of a change as code: the changed files parsed, and their definitions paired."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from diffchunk import progress
from diffchunk.chunking.generated import is_generated
from diffchunk.symbols.codebase import Codebase, Definition, as_loaded
from diffchunk.symbols.languages import Language, language_of
from diffchunk.symbols.model import Import, NotParsed, Outline
from diffchunk.symbols.names import Resolvers
from diffchunk.symbols.names.meanings import Found, Module
from diffchunk.symbols.pairing import pair_by_name, pair_the_rest
from diffchunk.symbols.units import FileChange, KeptLines, SourceFile, Unit


class ParsedChange(NamedTuple):
    """A changed code file. A side is None if the file is not there."""

    change: FileChange
    language: Language
    old: SourceFile | None
    new: SourceFile | None


def is_code(change: FileChange) -> bool:
    return change.category not in ("generated", "binary") and bool(language_of(change.name))


def _is_generated_source(change: FileChange) -> bool:
    """Whether it is code such as a protocol's stubs, which other code uses. Bundles and build output are not."""
    return change.category == "generated" and bool(language_of(change.name)) and not is_generated(change.name)


def _language(change: FileChange) -> Language:
    language = language_of(change.name)
    assert language
    return language


class CodeComparison:
    def __init__(self, old: Codebase, new: Codebase, changes: list[FileChange]) -> None:
        self.old, self.new = old, new
        self.old_names, self.new_names = Resolvers(old), Resolvers(new)
        self.changes = changes
        self.categories = {path: c.category for c in changes for path in (c.old_path, c.path) if path}
        self._kept = KeptLines()
        # Definitions are paired within a group of languages, so one group is paired while the next is parsed.
        by_group: dict[str, list[FileChange]] = defaultdict(list)
        for change in changes:
            if is_code(change) and language_of(change.old_path or change.name):
                by_group[_language(change).group].append(change)
        groups = sorted(by_group.values(), key=len, reverse=True)
        loaded = as_loaded([self._sides(change) for group in groups for change in group])
        parsed: dict[FileChange, ParsedChange] = {}
        for group in groups:
            files = [file for change, _ in zip(group, loaded, strict=False) if (file := self._parsed(change))]
            pair_the_rest([(file.old, file.new) for file in files])
            parsed |= {file.change: file for file in files}
        self.files = [parsed[change] for change in changes if change in parsed]

    def with_generated_source(self) -> "CodeComparison":
        """Generated code gets no rows and takes no part in moves, but a change to it can break its callers."""
        changes = [c._replace(category="source") if _is_generated_source(c) else c for c in self.changes]
        return self if changes == self.changes else CodeComparison(self.old, self.new, changes)

    def _sides(self, change: FileChange) -> list[tuple[Codebase, str]]:
        both = ((self.old, change.old_path), (self.new, change.path))
        return [(side, path) for side, path in both if path and path in side.files]

    def _parsed(self, change: FileChange) -> ParsedChange | None:
        progress.report("Comparing definitions")
        both = ((self.old, change.old_path), (self.new, change.path))
        outlines = {side: side.outline(path) for side, path in both if path}
        if not all(outlines.values()):
            return None
        self._hide_misread(change, outlines)
        before, after = (
            SourceFile(path, side.source, outline, self._kept) if path and (outline := outlines[side]) else None
            for side, path in both
        )
        if before and after:
            pair_by_name(before.root, after.root)
        return ParsedChange(change, _language(change), before, after)

    def _hide_misread(self, change: FileChange, outlines: dict[Codebase, Outline | None]) -> None:
        """After a syntax error the parser may miss a definition, which must not pass for removed or added."""
        if not (change.old_path and change.path):
            return
        paths = {self.old: change.old_path, self.new: change.path}
        for side, other in ((self.old, self.new), (self.new, self.old)):
            seen, unsure = outlines[side], outlines[other]
            if not (seen and unsure and unsure.is_open and seen.by_name.keys() - unsure.by_name.keys()):
                continue
            lines, others = (codebase.source(paths[codebase]).split(b"\n") for codebase in (side, other))
            fewer = Counter(lines) - Counter(others)
            short_names = {symbol.short_name for symbol in unsure.symbols}
            symbols = [
                symbol._replace(local=True)
                if symbol.name not in unsure.by_name
                and lines[symbol.line - 1] not in fewer
                and symbol.short_name not in short_names
                else symbol
                for symbol in seen.symbols
            ]
            outlines[side] = replace(seen, symbols=symbols)

    def not_parsed(self) -> list[NotParsed]:
        return [NotParsed(*item) for item in sorted((self.old.not_parsed | self.new.not_parsed).items())]

    def old_path(self, path: str) -> str:
        """What a file of the new side was called."""
        return self._old_paths.get(path, path)

    def new_path(self, path: str) -> str:
        return self._new_paths.get(path, path)

    def unit(self, side: Codebase, definition: Definition) -> Unit | None:
        """A definition's unit, if it stands in a changed file."""
        file = self._sources[side].get(definition.path)
        return file.by_symbol.get(definition.symbol) if file else None

    def earlier(self, definition: Definition) -> Definition | None:
        """What a definition of the new side was on the old."""
        if definition.path not in self._sources[self.new]:
            return definition
        unit = self.unit(self.new, definition)
        return definition_of(unit.twin) if unit and unit.twin else None

    def trace_import(self, old_path: str, old: Import, path: str, new: Import) -> tuple[bool | None, str, str]:
        """Whether two imports mean the same definition, if that can be told, and the files that they lead to."""
        language = language_of(path)
        assert language
        names = self.old_names.of(language), self.new_names.of(language)
        before, after = names[0].imported(old_path, old), names[1].imported(path, new)
        if isinstance(before, Found) and isinstance(after, Found):
            was, now = before.definitions[0], after.definitions[0]
            earlier = self.earlier(now)
            is_same = bool(earlier and (earlier.path, earlier.symbol.name) == (was.path, was.symbol.name))
            lives_on = names[1].defined(self.new_path(was.path), was.symbol.name)
            if not is_same and lives_on:
                return False, f"{was.path}:{was.symbol.line}", f"{now.path}:{now.symbol.line}"
            is_same = is_same or _text_of(self.old, was) == _text_of(self.new, now)
        else:
            is_same = (
                isinstance(before, Module) and isinstance(after, Module) and self.new_path(before.path) == after.path
            )
        modules = names[0].module(old_path, old.module), names[1].module(path, new.module)
        old_place, place = (module.path if isinstance(module, Module) else "" for module in modules)
        is_same_module = self.new_path(old_place) == place if place else old.module == new.module
        return is_same or (is_same_module and old.name == new.name) or None, old_place, place

    def origin(self, path: str, line: int) -> str | None:
        """The file that the definition round a new line came from."""
        file = self._sources[self.new].get(path)
        for unit in file.root.children if file else ():
            if unit.twin and unit.symbol.start <= line <= unit.symbol.end:
                return unit.twin.file.path
        return None

    def is_passed_on(self, language: Language, unit: Unit) -> bool:
        """Whether a package's entry gives a definition, or the type that holds it, to those who import it."""
        is_old = self._sources[self.old].get(unit.file.path) is unit.file
        names = (self.old_names if is_old else self.new_names).of(language)
        name = unit.symbol.name.partition(".")[0]
        meanings = (names.step(entry, name) for entry in names.entries_above(unit.file.path))
        return any(isinstance(found, Found) and found.definitions[0].path == unit.file.path for found in meanings)

    def old_units(self) -> Iterator[tuple[Language, Unit]]:
        return ((file.language, unit) for file in self.files if file.old for unit in file.old.units)

    @cached_property
    def _sources(self) -> dict[Codebase, dict[str, SourceFile]]:
        return {
            self.old: {file.old.path: file.old for file in self.files if file.old},
            self.new: {file.new.path: file.new for file in self.files if file.new},
        }

    @cached_property
    def _old_paths(self) -> dict[str, str]:
        return {change.path: change.old_path for change in self.changes if change.path and change.old_path}

    @cached_property
    def _new_paths(self) -> dict[str, str]:
        return {old: new for new, old in self._old_paths.items()}


def _text_of(side: Codebase, definition: Definition) -> list[bytes]:
    symbol = definition.symbol
    return side.source(definition.path).split(b"\n")[symbol.line - 1 : symbol.end]


def definition_of(unit: Unit) -> Definition:
    return Definition(unit.file.path, unit.symbol)
