"""The index of one snapshot: who refers to a definition, and what it refers to.

A list of each file's words says which files may matter, so only those are parsed.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from diffchunk.code.by_name import Match, NameMatcher, is_file_local, why_it_misfits
from diffchunk.code.codebase import Codebase, Definition
from diffchunk.code.facts import CALL, FUNCTIONS, MEMBERS, TYPES, Expression, Import, Outline, Reference, Role
from diffchunk.code.language import Language, language_for
from diffchunk.code.meanings import Found, Meaning, Opaque
from diffchunk.code.resolve import Names
from diffchunk.code.surface import Surface
from diffchunk.code.words import main_word, name_parts

_MANY_FILES = 100  # A name of one word that more files have is looked for only near its home.


class Search(NamedTuple):
    """A name to look for. A file is near its home if it has one of the words `near`, or lies in one of the folders."""

    language: Language
    name: str
    near: frozenset[str] = frozenset()
    folders: frozenset[str] = frozenset()
    only_near: bool = False  # No other file can mean it.
    only_in: str = ""  # No file but this one can.


class Referral(NamedTuple):
    """A reference, and a definition that it means. It is not sure if only the name says so."""

    path: str
    reference: Reference
    definition: Definition
    is_sure: bool


class Index:
    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self.matcher = NameMatcher(codebase, self.names)
        self.narrowed: set[str] = set()  # These names were too common to be looked for in all files.
        self._names: dict[str, Names] = {}
        self._surfaces: dict[str, Surface] = {}
        self._heirs: dict[Definition, list[Definition]] = defaultdict(list)  # The types that have one as a base.
        self._read_for_heirs: set[str] = set()

    def names(self, language: Language) -> Names:
        if language.group not in self._names:
            self._names[language.group] = language.own("names", Names)(self.codebase, language)
        return self._names[language.group]

    def surface(self, language: Language) -> Surface:
        if language.folder not in self._surfaces:
            self._surfaces[language.folder] = language.own("surface", Surface)(self.names(language))
        return self._surfaces[language.folder]

    def meaning(self, path: str, expression: Expression) -> Meaning:
        language = language_for(path)
        return self.names(language).resolve(path, expression) if language.is_resolved else Opaque.UNKNOWN

    def references_to(self, definition: Definition, *, everywhere: bool = False) -> list[Referral]:
        """Who refers to a definition. A call of a class refers to its constructor too."""
        names, found = self.names(definition.language), []
        is_settable = definition.symbol.kind == "field" or "property" in definition.symbol.modifiers
        for path, references in self.references(self.candidates(self.searches_for(definition), everywhere)).items():
            for reference in references:
                is_write = reference.role is Role.SETS and not (is_settable and len(reference.expression) > 1)
                if is_write or reference.role is Role.LISTS:
                    continue
                meaning = self.meaning(path, reference.expression)
                if isinstance(meaning, Found):
                    run = [callee.definition for callee in names.callees(meaning)] if reference.arguments else []
                    if definition in meaning.definitions or definition in run:
                        found.append(Referral(path, reference, definition, True))
                elif (meaning is Opaque.UNKNOWN and self._may_mean(path, reference, definition)) or (
                    meaning is Opaque.OUTSIDE and self.is_handed_back(path, reference, definition)
                ):
                    found.append(Referral(path, reference, definition, False))
        return found

    def references_from(self, definition: Definition) -> list[Referral]:
        """What a definition refers to inside the repository. Of several namesakes, only the likeliest are given."""
        path, symbol = definition
        lines = self.codebase.source(path).split(b"\n")[symbol.start - 1 : symbol.last]
        words = set(re.findall(r"[\w$]+[?!]?|\w+", b"\n".join(lines).decode("utf-8", "replace")))
        words |= {word.rstrip("?!").lstrip("$") for word in words}
        found = []
        for reference in self.references({path: words}).get(path, ()):
            if reference.role is Role.SETS or not symbol.start <= reference.line <= symbol.last:
                continue
            meaning = self.meaning(path, reference.expression)
            if isinstance(meaning, Found):
                found.append(Referral(path, reference, meaning.definitions[0], True))
            elif meaning is Opaque.UNKNOWN and reference.arguments:
                found += [Referral(path, reference, each, False) for each in self._likeliest(path, reference)]
            elif meaning is Opaque.OUTSIDE and reference.arguments and CALL in reference.expression:
                likely = (
                    each for each in self._likeliest(path, reference) if self.is_handed_back(path, reference, each)
                )
                found += [Referral(path, reference, each, False) for each in likely]
        return found

    def subtypes(self, owner: Definition) -> list[Definition]:
        """The types that derive from one, at any depth."""
        names, found, generation = self.names(owner.language), {owner: None}, [owner]
        while generation:
            files = self.codebase.files_with(names.group, [base.symbol.short_name for base in generation])
            self._note_heirs(names, {path for paths in files.values() for path in paths})
            generation = [*{heir: None for base in generation for heir in self._heirs[base] if heir not in found}]
            found |= dict.fromkeys(generation)
        return list(found)[1:]

    def searches_for(self, definition: Definition) -> Iterator[Search]:
        """The names under which a definition may be used."""
        (path, symbol), language = definition, definition.language
        if is_file_local(definition) and not symbol.owner:
            yield Search(language, symbol.short_name, only_in=path)
            return
        names, outline = self.names(language), self.codebase.outline(path)
        owner = symbol.owner.rpartition(".")[2]
        modules = [path, *(entry.path for entry in names.entries_above(path))]
        near = frozenset([owner] if symbol.kind in MEMBERS else [owner, *map(names.module_word, modules)]) - {""}
        search = Search(language, symbol.short_name, near, frozenset([folder_of(path)]))
        if language.is_constructor(symbol.name) and (made := names.owner_of(definition)):
            yield search._replace(only_near=True)
            for each in (made, *self.subtypes(made)):
                yield from self.searches_for(each)
            return
        yield search._replace(only_near=symbol.short_name.startswith("__"))
        for exported, own_name in (outline.exports or {}).items() if outline and not owner else ():
            if own_name == symbol.name != exported:
                yield search._replace(name=exported, only_near=True)

    def candidates(self, searches: Iterable[Search], everywhere: bool = False) -> dict[str, set[str]]:
        """The names to look for in each file. A name that a file passes on under another is followed."""
        wanted: dict[str, set[str]] = defaultdict(set)
        pending, seen = set(searches), set[Search]()
        while pending := pending - seen:
            seen |= pending
            for group in {search.language.group for search in pending}:
                own = [search for search in pending if search.language.group == group and not search.only_in]
                self.codebase.files_with(group, {word for search in own for word in (search.name, *search.near)})
            found = {search: self._files_for(search, everywhere) for search in pending}
            hits = [(path, search) for search, paths in found.items() for path in paths]
            for path, search in hits:
                wanted[path].add(search.name)
            self.codebase.load(sorted({path for path, _ in hits}), wanted)
            pending = {each for path, search in hits for each in self._renamed_exports(path, search)}
        return wanted

    def references(self, wanted: dict[str, set[str]]) -> dict[str, list[Reference]]:
        """The imports of some names and modules in each file, and the uses of those names or of their aliases."""
        self.codebase.load(wanted)
        imports = {path: self._imports_of(path, names) for path, names in wanted.items()}
        in_code = {
            path: wanted[path] | {each.alias for each in own if each.name in wanted[path] and each.alias}
            for path, own in imports.items()
        }
        found = {}
        for path, by_name in sorted(self.codebase.references(in_code).items()):
            roles = (Role.GUARDED if each.guarded else Role.IMPORT for each in imports[path])
            own = [
                Reference(each.line, each.expression, role=role)
                for each, role in zip(imports[path], roles, strict=True)
            ]
            found[path] = [*own, *(reference for references in by_name.values() for reference in references)]
        return found

    def is_handed_back(self, path: str, reference: Reference, member: Definition, home: Outline | None = None) -> bool:
        """A library may return a value of the repository's, as `project = get_object_or_404(Project)` does."""
        return CALL in reference.expression and self.matcher.match(path, reference, member, home) is Match.LIKELY

    def _note_heirs(self, names: Names, paths: set[str]) -> None:
        unread = sorted(paths - self._read_for_heirs)
        self._read_for_heirs |= paths
        self.codebase.load(unread)
        for path in unread:
            outline = self.codebase.outline(path)
            types = (each for each in (outline.symbols if outline else ()) if each.bases and each.kind in TYPES)
            for heir in (Definition(path, each) for each in types):
                for _, meaning in names.bases_of(heir):
                    for base in meaning.definitions if isinstance(meaning, Found) else ():
                        self._heirs[base].append(heir)

    def _may_mean(self, path: str, reference: Reference, definition: Definition) -> bool:
        """A call with the wrong arguments counts if all else speaks for it, and no overload takes them."""
        if self.matcher.match(path, reference, definition):
            return True
        home = self.codebase.outline(definition.path)
        overloads = home.by_name.get(definition.symbol.name, []) if home else []
        is_likely = self.matcher.match_without_arguments(path, reference, definition) is Match.LIKELY
        return is_likely and all(why_it_misfits(reference, Definition(definition.path, each)) for each in overloads)

    def _files_for(self, search: Search, everywhere: bool) -> list[str]:
        if search.only_in:
            return [search.only_in] if search.only_in in self.codebase.code_files else []
        files = self.codebase.files_with(search.language.group, [search.name, *search.near])
        near = {path for word in search.near for path in files[word]}
        if search.name == "default":  # An import need not spell that name.
            return sorted(near)
        paths = files[search.name]
        is_common = len(paths) > _MANY_FILES and len(name_parts(search.name)) < 2 and not everywhere
        if not (search.only_near or is_common):
            return paths
        chosen = [path for path in paths if path in near or folder_of(path) in search.folders]
        if not search.only_near and len(chosen) < len(paths):
            self.narrowed.add(search.name)
        return chosen

    def _renamed_exports(self, path: str, search: Search) -> Iterator[Search]:
        outline, names = self.codebase.outline(path), self.names(search.language)
        for found in outline.imports if outline and search.language.is_resolved else ():
            is_passed_on = found.passed_on or (outline and not outline.exports and not found.local)
            if found.name == search.name != found.alias and found.alias and is_passed_on:
                near = frozenset([names.module_word(path)])
                yield Search(search.language, found.alias, near, frozenset([folder_of(path)]), not found.passed_on)

    def _imports_of(self, path: str, names: Collection[str]) -> list[Import]:
        outline = self.codebase.outline(path)
        return [
            found
            for found in (outline.imports if outline else ())
            if found.name in names or any(word in names for word in re.split(r"\W", found.module))
        ]

    def _likeliest(self, path: str, reference: Reference) -> list[Definition]:
        language, name = language_for(path), reference.expression[-1]
        if (
            name in language.common_method_names
            and reference.expression[0] != reference.receiver
            and len(reference.expression) < 3
        ):
            return []
        namesakes = self.codebase.definitions(language.group, name) if main_word(name) else []
        callable_ones = (each for each in namesakes if each.symbol.kind in (*FUNCTIONS, *TYPES, "macro"))
        possible = (each for each in callable_ones if self._may_mean(path, reference, each))
        matches = {each: self.matcher.match_without_arguments(path, reference, each) for each in possible}
        best = max(matches.values(), default=Match.NONE)
        chosen = [each for each, match in matches.items() if match is best]
        return chosen if best and len({each.symbol.name for each in chosen}) <= 2 else []


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]
