"""Both sides of a change as code: the changed files parsed, and their definitions paired."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from diffchunk.changes.files import FileChange, may_hold_api
from diffchunk.changes.model import NotParsed
from diffchunk.changes.pairing import pair_by_name, pair_the_rest
from diffchunk.changes.units import KeptLines, SourceFile, Unit
from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.facts import Import, Outline, Reference
from diffchunk.code.index import Index
from diffchunk.code.language import Language, language_for
from diffchunk.code.meanings import Found, Module
from diffchunk.code.words import word_spans, words_of
from diffchunk.text.plain import decode
from diffchunk.work import progress


class ParsedChange(NamedTuple):
    """A changed code file. A side is None if the file is not there."""

    change: FileChange
    language: Language
    old: SourceFile | None
    new: SourceFile | None


class CodeComparison:
    def __init__(self, old: Codebase, new: Codebase, changes: list[FileChange]) -> None:
        self.old, self.new, self.changes = old, new, changes
        self.old_index, self.new_index = Index(old), Index(new)
        self._kept = KeptLines()
        self.is_misread = cache(self._is_misread)
        in_code = [change for change in changes if change.is_code]
        old.load(change.old_path for change in in_code if change.old_path)
        new.load(change.path for change in in_code if change.path)
        self.files = [file for change in in_code if (file := self._parsed(change))]
        # Nothing moves between languages that can't use each other's names, or into and out of generated code.
        groups = defaultdict(list)
        for file in self.files:
            groups[file.language.group, file.change.category == "generated"].append((file.old, file.new))
        for group in groups.values():
            pair_the_rest(group)

    def _parsed(self, change: FileChange) -> ParsedChange | None:
        progress.report("Comparing definitions")
        both = ((self.old, change.old_path), (self.new, change.path))
        outlines = {side: side.outline(path) for side, path in both if path}
        if not all(outlines.values()):
            return None
        self._hide_misread(change, outlines)
        before, after = (
            SourceFile(path, side.source, outline, self._kept, may_hold_api(path, change.category))
            if path and (outline := outlines[side])
            else None
            for side, path in both
        )
        if before and after:
            pair_by_name(before.root, after.root)
        return ParsedChange(change, language_for(change.name), before, after)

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

    def _is_misread(self, old: Unit) -> bool:
        """Whether a file that the parser stumbles over still seems to declare a definition that is gone."""
        path, header = self.new_path(old.file.path), re.findall(r"\w+", old.symbol.header)
        if old.definition.language.is_resolved or not (header and (outline := self.new.outline(path))):
            return False
        # A macro before a name can mislead the parser without a syntax error.
        between = r"[\w *&<>]{1,80}" if outline.is_open else r" [A-Z_]{4,} "
        lead, source = re.compile(rf"\b{header[-1]}\b{between}\Z".encode()), self.new.source(path)
        starts = (start for start, _ in word_spans(old.symbol.short_name.encode(), source))
        return any(lead.search(source, max(0, start - 200), start) for start in starts)

    def not_parsed(self) -> list[NotParsed]:
        return [
            NotParsed(path, *failure) for path, failure in sorted((self.old.not_parsed | self.new.not_parsed).items())
        ]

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
        return self._twin(self.new, definition)

    def later(self, definition: Definition) -> Definition | None:
        """What a definition of the old side is on the new."""
        return self._twin(self.old, definition)

    def _twin(self, side: Codebase, definition: Definition) -> Definition | None:
        if definition.path not in self._sources[side]:
            return definition
        unit = self.unit(side, definition)
        return unit.twin.definition if unit and unit.twin else None

    def is_tolerated(self, path: str, old: Definition, new: Definition) -> bool:
        """Whether a file's calls of a function work as before, though they don't fit its new parameters."""
        before, after = self.old_index.names(new.language), self.new_index.names(new.language)
        return after.tolerates(language_for(path), before, old, new)

    def trace_import(self, old_path: str, old: Import, path: str, new: Import) -> tuple[bool | None, str, str]:
        """Whether two imports mean the same definition, if that can be told, and the files that they lead to."""
        names = self.old_index.names(language_for(path)), self.new_index.names(language_for(path))
        before, after = names[0].imported(old_path, old), names[1].imported(path, new)
        if isinstance(before, Found) and isinstance(after, Found):
            was, now = before.definitions[0], after.definitions[0]
            earlier = self.earlier(now)
            is_same = bool(earlier and (earlier.path, earlier.symbol.name) == (was.path, was.symbol.name))
            lives_on = names[1].defined(self.new_path(was.path), was.symbol.name)
            if not is_same and lives_on:
                return False, f"{was.path}:{was.symbol.line}", f"{now.path}:{now.symbol.line}"
            is_same = is_same or names[0].source_of(was) == names[1].source_of(now)
        else:
            is_same = (
                isinstance(before, Module) and isinstance(after, Module) and self.new_path(before.path) == after.path
            )
        modules = names[0].module(old_path, old.module), names[1].module(path, new.module)
        old_place, place = (module.path if isinstance(module, Module) else "" for module in modules)
        is_same_module = self.new_path(old_place) == place if place else old.module == new.module
        return is_same or (is_same_module and old.name == new.name) or None, old_place, place

    def is_kept(self, path: str, reference: Reference) -> bool:
        """Whether the lines of a reference stood in the old file too, whatever their layout."""
        if not (file := self._sources[self.new].get(path)):
            return True
        words = b" ".join(file.lines[reference.line - 1 : max(reference.line, reference.last_line)]).split()
        old = self._sources[self.old].get(self.old_path(path))
        return bool(old and b"".join(words) in old.without_whitespace)

    def is_mentioned(self, words: set[str], apart_from: Definition) -> bool:
        """Whether a new line has one of the words, though it neither belongs to the definition nor names it."""
        symbol = apart_from.symbol
        return any(
            not (path == apart_from.path and symbol.start <= number <= symbol.end) and symbol.short_name not in own
            for path, lines in self.new_lines.items()
            for number, own in lines.items()
            if not words.isdisjoint(own)
        )

    @cached_property
    def new_lines(self) -> dict[str, dict[int, set[str]]]:
        """The words on each line that its file did not have before, by path and number."""
        found = {}
        for _, _, old, new in self.files:
            if new:
                known = set(old.lines) if old else set()
                lines = ((number, line) for number, line in enumerate(new.lines, 1) if line not in known)
                found[new.path] = {number: set(map(decode, words_of(line))) for number, line in lines}
        return found

    @cached_property
    def newly_passed_on(self) -> set[str]:
        """The names that a file passes on from a module that it did not take them from before."""
        found: set[str] = set()
        for _, _, old, new in self.files:
            known = {(each.module, each.alias) for each in old.outline.imports} if old else set()
            imports = new.outline.imports if new else ()
            found.update(each.alias for each in imports if each.passed_on and (each.module, each.alias) not in known)
        return found

    def origin(self, path: str, line: int) -> str | None:
        """The file that the definition round a new line came from."""
        file = self._sources[self.new].get(path)
        for unit in file.root.children if file else ():
            if unit.twin and unit.symbol.start <= line <= unit.symbol.end:
                return unit.twin.file.path
        return None

    def fate(self, old: Unit) -> str | None:
        """What became of a definition that is not found where it was, in a few words."""
        name, new = old.symbol.name, old.twin
        if not new:
            return f"{name} was removed"
        place = f" in {new.file.path}" if new.file.path != self.new_path(old.file.path) else ""
        if new.symbol.short_name != old.symbol.short_name or (new.symbol.name != name and not new.in_place):
            return f"{name} is now {new.symbol.name}{place}"
        if old.symbol.public and not new.symbol.public:
            return f"{name} is no longer exported"
        return f"{name} is now{place}" if place and not old.symbol.owner else None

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
