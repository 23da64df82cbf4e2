"""Which names a change may have broken, and which files may use them. Only those files are parsed for uses."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from diffchunk.symbols.comparison import CodeComparison, ParsedChange, definition_of
from diffchunk.symbols.languages import Language, language_of
from diffchunk.symbols.model import FUNCTIONS, Import, Outline
from diffchunk.symbols.names import is_resolved
from diffchunk.symbols.names.go import usual_name
from diffchunk.symbols.names.meanings import Found, Instance
from diffchunk.symbols.signatures import may_stop_fitting, signature_of
from diffchunk.symbols.units import SourceFile, Unit
from diffchunk.symbols.words import ends_of, words_of

_MANY_FILES = 60  # A name in more files than this is looked at only in those that also name where it came from.
_ENTRY_STEMS = ("__init__", "index")
_ANY_NAME = b"*"
_face = attrgetter("name", "parameters", "public")
_WORD_END, _CALL, _CALL_OR_ALIAS = map(re.compile, (rb"(?!\w)", rb"\s*[(<!]", rb"\s*\(|\s+as\s"))
_TAKEN = re.compile(rb"\.*(?: as | import \*|((?<=\.)\w+| import (?:\([^)]*|.*)))")  # What follows a module's name.


@dataclass
class Suspect:
    """A name in one group of languages."""

    units: list[Unit] = field(default_factory=list)  # The old definitions that are gone or take other arguments.
    homes: set[str] = field(default_factory=set)  # Words for where they stood: a type's or a module's name.
    paths: set[str] = field(default_factory=set)  # Files to look at in any case.
    is_module: bool = False
    is_gone: bool = False  # Otherwise only a call can be broken.
    was_imported: bool = False
    needs_home: bool = True
    holders: list[str] = field(default_factory=list)  # Every file of the new side that has the word.
    is_complete: bool = True  # All of the holders are parsed.

    def is_member(self, name: str) -> bool:
        """Whether all of the old definitions are methods or fields of that name."""
        return all(unit.symbol.short_name == name and unit.symbol.kind in ("method", "field") for unit in self.units)


@dataclass
class _File:
    """A file that has a suspect's name in it."""

    path: str
    group: str
    source: bytes
    words: set[str]  # Those that it has of the suspects' names and homes.
    _taken: dict[str, set[bytes]] = field(default_factory=dict)

    def takes_from(self, modules: set[str], word: bytes) -> bool:
        """Whether Python code may get a name from one of some modules, or from one that it imports by dots."""
        for module in ("from .", *(modules & self.words)):
            if module not in self._taken:
                self._taken[module] = _taken_after(module.encode(), self.source)
            if not self._taken[module].isdisjoint((word, _ANY_NAME)):
                return True
        return False


class Suspects:
    def __init__(self, code: CodeComparison) -> None:
        self._code = code
        self.by_name: dict[tuple[str, str], Suspect] = defaultdict(Suspect)  # By group and name.
        for language, unit in code.old_units():
            # Most definitions are where they were, with the same name and parameters.
            if not (unit.in_place and unit.twin and _face(unit.symbol) == _face(unit.twin.symbol)):
                self._add_definition(language, unit)
        for file in code.files:
            if is_resolved(file.language):
                self._add_imports(file)
                self._add_needs_of_moved_code(file)
        for change in code.changes:
            if change.old_path and change.old_path != change.path:
                self._add_lost_module(change.old_path, change.name)

    def wanted(self, only: Collection[str] | None) -> dict[str, set[str]]:
        """The names to look for in each file. With `only`, other files serve just to see what they define."""
        codebase = self._code.new
        groups = {group for group, _ in self.by_name}
        paths = [path for path, language in codebase.code_files.items() if language.group in groups]
        words = {word for (_, name), suspect in self.by_name.items() for word in (name, *suspect.homes)}
        words_in = dict(codebase.mentions(words - {""}, paths))
        for path, found in words_in.items():
            group = codebase.code_files[path].group
            for word in found:
                if (group, word) in self.by_name:
                    self.by_name[group, word].holders.append(path)
        candidates: dict[str, list[str]] = defaultdict(list)
        for (_, name), suspect in self.by_name.items():
            chosen = suspect.holders
            if suspect.needs_home or (len(chosen) > _MANY_FILES and (suspect.is_module or is_plain_word(name))):
                folders = {path.rpartition("/")[0] for path in suspect.paths if not suspect.needs_home}
                chosen = [
                    path
                    for path in chosen
                    if path in suspect.paths or suspect.homes & words_in[path] or path.rpartition("/")[0] in folders
                ]
                suspect.is_complete = len(chosen) == len(suspect.holders)
            for path in chosen:
                if only is None or path in only:
                    candidates[path].append(name)
        wanted: dict[str, set[str]] = {}
        for path in filter(candidates.__contains__, paths):  # File by file, since only some are kept in memory.
            file = _File(path, codebase.code_files[path].group, codebase.source(path), words_in[path])
            if names := {name for name in candidates[path] if _may_use(file, name, self.by_name[file.group, name])}:
                wanted[path] = names
        for change in self._code.changes:  # A file's relative imports may break when it moves.
            is_moved = change.old_path not in (None, change.path) and change.name in codebase.code_files
            if is_moved and (only is None or change.name in only):
                wanted.setdefault(change.name, set())
        return wanted

    def members(self) -> set[str]:
        """The names that matter only after a dot."""
        others = {
            name
            for (group, name), s in self.by_name.items()
            if group not in ("python", "script") or s.is_module or s.was_imported or not s.is_member(name)
        }
        return {name for _, name in self.by_name} - others

    def in_code(self, path: str, names: set[str]) -> set[str]:
        """Those of a file's wanted names that may stand outside its imports. A script names a module in a string."""
        if (group := self._code.new.code_files[path].group) != "script":
            return names
        return {name for name in names if (s := self.by_name[group, name]).units or s.was_imported or not s.is_module}

    def _add_definition(self, language: Language, old: Unit) -> None:
        symbol, new = old.symbol, old.twin
        assert old.parent
        if old.parent.parent and not old.parent.twin:
            return  # A use of the type itself is reported.
        stayed = new and old.parent.twin is new.parent and old.local_name == new.local_name
        gone = not new or not stayed or (symbol.public and not new.symbol.public and language.family == "script")
        if not gone and not (new and is_resolved(language) and _takes_other_arguments(language, old, new)):
            return
        if gone and self._is_inherited(language, old):
            return
        home = symbol.owner.rpartition(".")[2] or module_word(language, old.file.path)
        is_special = symbol.short_name in language.constructors or symbol.short_name.startswith("__")
        names = [symbol.short_name, home] if symbol.short_name in language.constructors else [symbol.short_name]
        if old.file.outline.exports and old.file.outline.exports.get("default") == symbol.name:
            self._add_default_export(language, old.file.path)
        for name in names:
            suspect = self.by_name[language.group, name]
            suspect.units.append(old)
            suspect.homes.add(home)
            suspect.paths.add(self._code.new_path(old.file.path))
            suspect.needs_home &= is_special and name != home
            suspect.is_gone |= gone

    def _is_inherited(self, language: Language, old: Unit) -> bool:
        """Whether a member's type still has one of that name, which takes the same arguments."""
        if not (old.parent and old.parent.parent and old.parent.twin and is_resolved(language)):
            return False
        now = self._code.new_names.of(language).step(Instance(definition_of(old.parent.twin)), old.symbol.short_name)
        return isinstance(now, Found) and now.definitions[0].symbol.parameters == old.symbol.parameters

    def _add_lost_module(self, old_path: str, path: str) -> None:
        language = language_of(old_path)
        if language and is_resolved(language):
            suspect = self.by_name[language.group, module_word(language, old_path)]
            suspect.is_module, suspect.needs_home = True, False
            folder, _, name = old_path.rpartition("/")
            if language.folder_is_package or name.partition(".")[0] in _ENTRY_STEMS:
                folder = folder.rpartition("/")[0]
            suspect.homes.add(module_word(language, folder + "/index"))
            suspect.paths.add(path)

    def _add_default_export(self, language: Language, path: str) -> None:
        """Each importer gives it a name of its own, so the module's name is looked for."""
        suspect = self.by_name[language.group, module_word(language, path)]
        suspect.is_module, suspect.needs_home = True, False
        suspect.paths.add(path)

    def _add_imports(self, file: ParsedChange) -> None:
        """A name that a file no longer imports or exports may still be used in it, or be imported from it."""
        if not file.old:
            return
        before, after = file.old.outline, file.new.outline if file.new else None
        if after and before.imports == after.imports and before.exports == after.exports:
            return
        names = _imported_names(file.language, before) - (_imported_names(file.language, after) if after else set())
        if file.language.family == "script":
            names |= set(before.exports or ()) - set((after and after.exports) or ())
        kept_stars = {found.module for found in after.imports if found.name == "*"} if after else set()
        for star in before.imports:
            if after and star.name == "*" and star.module not in kept_stars:
                names.update(self._names_behind(file.old, file.language, star))
        is_entry = file.old.path.rpartition("/")[2].partition(".")[0] in _ENTRY_STEMS
        for name in names if after else ():
            if name == "default":
                self._add_default_export(file.language, file.old.path)
                continue
            suspect = self.by_name[file.language.group, name]
            suspect.paths.add(file.change.name)
            suspect.was_imported = True
            if file.language.family != "go":
                suspect.homes.add(module_word(file.language, file.old.path))
                suspect.needs_home &= not (is_entry and file.language.family == "script")

    def _names_behind(self, file: SourceFile, language: Language, star: Import) -> Iterator[str]:
        module = self._code.old_names.of(language).imported(file.path, star)
        if outline := self._code.old.outline(getattr(module, "path", "")):
            yield from outline.exports or (name for name in outline.by_name if "." not in name)

    def _add_needs_of_moved_code(self, file: ParsedChange) -> None:
        """Code that came from another file may use names that only that file has."""
        if not file.new:
            return
        for unit in file.new.root.children:
            if unit.twin and unit.twin.file is not file.old:
                there, here = unit.twin.file.outline, file.new.outline
                lacking = {*there.by_name, *_imported_names(file.language, there)}
                lacking -= {*here.by_name, *_imported_names(file.language, here)}
                for word in words_of(b"\n".join(unit.lines)) & {name.encode() for name in lacking}:
                    suspect = self.by_name[file.language.group, word.decode()]
                    suspect.paths.add(file.new.path)
                    suspect.was_imported = True


def module_word(language: Language, path: str) -> str:
    """A word that an import of this file must hold."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    if folders and (language.folder_is_package or stem in _ENTRY_STEMS):
        stem = folders[-1]
    return max(re.split(r"[^\w$]", stem), key=len)


def _may_use(file: _File, name: str, suspect: Suspect) -> bool:
    """Whether a file that holds the name is worth parsing for it."""
    if file.group not in ("python", "script") or suspect.is_module:
        return True
    word, is_script = name.encode(), file.group == "script"
    if suspect.was_imported and (is_script or file.path in suspect.paths or file.takes_from(suspect.homes, word)):
        return True
    if not suspect.units:
        return False
    if suspect.is_member(name):
        return _stands_before(b"." + word, _WORD_END if suspect.is_gone else _CALL, file.source)
    return suspect.is_gone or is_script or _stands_before(word, _CALL_OR_ALIAS, file.source)


def _taken_after(module: bytes, source: bytes) -> set[bytes]:
    """The names that follow a module's: after a dot, or in an import."""
    names = set()
    for end in ends_of(module, source):
        if taken := _TAKEN.match(source, end):
            names |= words_of(taken[1]) if taken[1] else {_ANY_NAME}
    return names


def _stands_before(text: bytes, following: re.Pattern[bytes], source: bytes) -> bool:
    return any(following.match(source, end) for end in ends_of(text, source))


def _imported_names(language: Language, outline: Outline) -> set[str]:
    names = (
        usual_name(found) if language.family == "go" else found.alias for found in outline.imports if not found.local
    )
    return {name for name in names if name and name != "_"}


def _takes_other_arguments(language: Language, old: Unit, new: Unit) -> bool:
    before, after = old.symbol, new.symbol
    if before.parameters == after.parameters or not (before.kind in FUNCTIONS and after.kind in FUNCTIONS):
        return False
    return may_stop_fitting(*(signature_of(language, symbol.parameters or "") for symbol in (before, after)))


def is_plain_word(name: str) -> bool:
    """Whether it is one word, such as `save`, and not several, such as `save_all` or `saveAll`."""
    return not re.search(r"[^\W_]_+[^\W_]|[a-z\d][A-Z]", name)
