"""The names whose meaning a change may have altered. Only references to these are judged."""

from collections import defaultdict
from collections.abc import Iterator

from diffchunk.changes.comparison import CodeComparison, ParsedChange
from diffchunk.changes.units import Unit
from diffchunk.code.codebase import Definition
from diffchunk.code.facts import TYPES, Symbol
from diffchunk.code.index import Search, folder_of
from diffchunk.code.language import Language, language_for
from diffchunk.code.meanings import Found, Instance, Module
from diffchunk.code.resolve import Names, folders_above
from diffchunk.code.signatures import may_stop_fitting


class Stakes:
    """`searches` are for the whole new tree, and `in_file` for single files."""

    def __init__(self, code: CodeComparison) -> None:
        self.searches: set[Search] = set()
        self.in_file: dict[str, set[str]] = defaultdict(set)
        self.units: dict[tuple[str, str], list[Unit]] = defaultdict(list)  # The old definitions, by group and name.
        self._code = code
        for file in code.files:
            for unit in file.old.units if file.old else ():
                self._add_definition(file.language, unit)
            if file.language.is_resolved:
                self._add_lost_names(file)
                self._add_needs_of_moved_code(file)

    def _add_definition(self, language: Language, old: Unit) -> None:
        assert old.parent
        new, is_resolved = old.twin, language.is_resolved
        if old.parent.parent and not old.parent.twin:
            return  # A use of the type itself is reported.
        if not new and old.is_supplied_anyway:
            return
        is_gone = not new or old.parent.twin is not new.parent or old.local_name != new.local_name
        if new and is_resolved and old.symbol.kind in TYPES and old.lines != new.lines:
            self._add_type(language, old, new)
        if is_gone or (new and _may_fail_calls(language, old.symbol, new.symbol)):
            self.units[language.group, old.symbol.short_name].append(old)
            self.searches.update(self._code.old_index.searches_for(old.definition))
            self.in_file[self._code.new_path(old.file.path)].add(old.symbol.short_name)

    def _add_type(self, language: Language, old: Unit, new: Unit) -> None:
        """A type can change what its constructor takes, or lose members with a base, while its own members stay."""
        before, after = self._code.old_index.names(language), self._code.new_index.names(language)
        olds, news = before.constructors(old.definition), after.constructors(new.definition)
        if news and (
            not olds or any(may_stop_fitting(one.signature, other.signature) for one in olds for other in news)
        ):
            for each in (new.definition, *self._code.new_index.subtypes(new.definition)):
                self.searches.update(self._code.new_index.searches_for(each))
                self.in_file[each.path].update(after.BASE_CALLS)
        if not set(old.symbol.bases) <= set(new.symbol.bases):
            for name in set(_inherited_names(before, old.definition)).difference(language.inherited_methods):
                if not isinstance(after.step(Instance(new.definition), name), Found):
                    home = frozenset([new.symbol.short_name]), frozenset([folder_of(new.file.path)])
                    self.searches.add(Search(language, name, *home))

    def _add_lost_names(self, file: ParsedChange) -> None:
        """What a file no longer imports may still be used in it, and what it no longer has may be imported from it."""
        if not file.old:
            return
        language, old_path, path = file.language, file.old.path, file.new.path if file.new else ""
        before, after = self._code.old_index.names(language), self._code.new_index.names(language)
        if path != old_path:
            holders = frozenset(before.module_word(entry.path) for entry in before.entries_above(old_path))
            word = before.module_word(old_path)
            self.searches.add(Search(language, word, holders - {word}, frozenset([folder_of(old_path)])))
        if not file.new:
            return
        olds, news = file.old.outline, file.new.outline
        if path != old_path:  # Its relative imports may lead elsewhere now.
            self.in_file[path].update(
                word
                for found in news.imports
                for word in (found.name, before.module_word(found.module.strip("./") + ".x"))
            )
        sources = [
            {(names.bound_name(each), each.module, each.name) for each in own.imports}
            for names, own in ((before, olds), (after, news))
        ]
        self.in_file[path].update(name for name, _, _ in sources[0] - sources[1] if name)
        if sources[0] <= sources[1] and olds.exports == news.exports:
            return
        exported = {*(olds.exports or ()), *(each.alias for each in olds.imports if each.passed_on)}
        through_stars = before.stars(old_path).modules.keys() - after.stars(path).modules.keys()
        unlisted = (olds.exports or {}).keys() - (news.exports or {}).keys()
        for name in _offered(before, old_path) - _offered(after, path) | through_stars | unlisted:
            self.in_file[path].add(name)
            is_for_own_use = name not in through_stars and (olds.exports is None or name not in exported)
            self.searches.add(self._search_from(old_path, name)._replace(only_near=is_for_own_use or name == "default"))

    def _search_from(self, old_path: str, name: str) -> Search:
        """Others got a name from its file, or from a package's entry that passed it on."""
        language = language_for(old_path)
        before = self._code.old_index.names(language)
        meaning = before.step(before.module_of(old_path), name)
        entries = [entry.path for entry in before.entries_above(old_path) if before.step(entry, name) == meaning]
        folders = {folder_of(old_path)}
        for entry in (old_path, *entries):
            below = folders_above(entry)[0]
            if Module(entry) in before.entries_above(below + "_"):  # A relative import of an entry need not name it.
                folders.update(folder_of(path) for path in self._code.new.code_files if path.startswith(below))
        return Search(language, name, frozenset(map(before.module_word, [old_path, *entries])), frozenset(folders))

    def _add_needs_of_moved_code(self, file: ParsedChange) -> None:
        """Code that came from another file may use what only that one imports or defines."""
        names = self._code.old_index.names(file.language)
        origins = {unit.twin.file for unit in file.new.root.children if unit.twin} - {file.old} if file.new else set()
        for origin in origins:
            known = {*origin.outline.by_name, *map(names.bound_name, origin.outline.imports)}
            path = file.change.name
            self.in_file[path].update(
                name for name in known if name and "." not in name and self._code.new.has_word(path, name)
            )


def _may_fail_calls(language: Language, old: Symbol, new: Symbol) -> bool:
    has_other_results = language.is_resolved and old.results != new.results
    return old.parameters is not None and (has_other_results or may_stop_fitting(old.signature, new.signature))


def _offered(names: Names, path: str) -> set[str]:
    return set(names.own_names(path)) - {""}


def _inherited_names(names: Names, owner: Definition) -> Iterator[str]:
    for written, base in names.ancestors(owner):
        if names.own_member(owner, embedded := written.rpartition(".")[2]):
            yield embedded  # The base is itself a field.
        if base:
            yield from (member.short_name for member in names.codebase.members(base))
