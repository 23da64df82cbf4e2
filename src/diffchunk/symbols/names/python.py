"""Python's modules and packages."""

import builtins
import sys
from collections import defaultdict
from functools import cached_property

from diffchunk.symbols.names.base import Names, folders_above, passed_on
from diffchunk.symbols.names.meanings import INSTALLED, UNSEEN, Importer, Meaning, Missing, Module, Opaque, Scope

_SOURCE_FORMS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_COMPILED_FORMS = (".pyx", ".c", ".cpp", ".so", ".pyd", ".py.in")


class PythonNames(Names):
    EMPTY_BASES = frozenset({"object", "ABC", "Generic", "Protocol"})
    CATCH_ALL = ("__getattr__", "__getattribute__")

    def module(self, importer: str, name: str) -> Meaning:
        dots, parts = len(name) - len(name.lstrip(".")), [part for part in name.split(".") if part]
        above = folders_above(importer)
        if dots:
            start = above[min(dots, len(above)) - 1]
            meaning: Meaning = self._at(start.rstrip("/")) or Module(start)
        elif parts[0] in sys.stdlib_module_names:
            return Opaque.OUTSIDE
        elif top := self._top_level(above, parts[0]):
            meaning, parts = top, parts[1:]
        else:
            return Missing(Importer(importer), name, INSTALLED)
        for part in parts:
            folder = _package_folder(meaning)
            if folder is None:
                return Opaque.UNKNOWN
            meaning = self._at(folder + part) or Missing(Importer(importer), name)
            if isinstance(meaning, Missing):
                break
        return meaning

    def entries_above(self, path: str) -> list[Module]:
        entries = (folder + "__init__.py" for folder in folders_above(path))
        return [Module(entry) for entry in entries if entry != path and entry in self.codebase.files]

    def in_scope(self, path: str, name: str) -> Meaning:
        meaning = self._bound(Scope(path), name)
        if isinstance(meaning, Missing) and meaning.holder == Scope(path) and hasattr(builtins, name):
            return Opaque.OUTSIDE
        return meaning

    def in_module(self, module: Module, name: str) -> Meaning:
        meaning = Missing(module, name) if module.path.endswith("/") or not module.path else self._bound(module, name)
        if isinstance(meaning, Missing) and (folder := _package_folder(module)) is not None:
            meaning = self._at(folder + name) or meaning
        return meaning if isinstance(meaning, Missing) and meaning.holder == module else passed_on(meaning)

    def may_inherit(self, base: str, name: str) -> bool:
        built_in = getattr(builtins, base.lower() if base in ("List", "Dict", "Set", "Tuple") else base, None)
        return not isinstance(built_in, type) or hasattr(built_in, name)

    def _bound(self, holder: Scope | Module, name: str) -> Meaning:
        path = holder.path
        if not (outline := self.codebase.outline(path)):
            return Opaque.UNKNOWN
        imports = [found for found in outline.imports if not found.local]
        binding = [found for found in imports if found.alias == name]
        defined = self.defined(path, name)
        if defined:  # A definition takes the place of a plain import above it, and a module may import from itself.
            line = defined.definitions[0].symbol.line
            binding = [found for found in binding if found.guarded or found.line > line]
            binding = [found for found in binding if self.step(Importer(path), found.module) != Module(path)]
        if len({(found.module, found.name) for found in binding}) + bool(defined) > 1:
            return Opaque.UNKNOWN
        if defined:
            return defined
        if binding:
            meaning = self.imported(path, binding[0])
            if isinstance(meaning, Missing) and meaning.doubt == INSTALLED:
                return Opaque.OUTSIDE
            return passed_on(meaning) if binding[0].guarded else meaning
        doubt = UNSEEN if outline.is_open else ""
        for star in (found for found in reversed(imports) if found.name == "*"):
            module = self.imported(path, star)
            if not isinstance(module, Module):
                doubt = UNSEEN
                continue
            other = self.codebase.outline(module.path)
            if other and other.exports is not None and name not in other.exports:
                continue
            meaning = self.step(module, name)
            if not isinstance(meaning, Missing):
                return meaning
            doubt = doubt or meaning.doubt
        return Missing(holder, name, doubt)

    def _top_level(self, above: list[str], name: str) -> Meaning | None:
        """Python's path is not known, so the folders round the importer are tried, and then any that is a root."""
        for root in (*(folder for folder in above if not self._is_package(folder)), "src/", "lib/"):
            if (found := self._at(root + name)) and not (found == Module(f"{root}{name}/") and root):
                return found
        if len(roots := self._package_roots.get(name, [])) > 1:
            return Opaque.UNKNOWN
        return self._at(roots[0] + name) if roots else self._at("src/" + name)

    def _at(self, stem: str) -> Meaning | None:
        files = self.codebase.files
        for form in _SOURCE_FORMS:
            if (path := (stem + form).lstrip("/")) in files:
                return Module(path)
        if any(stem + form in files for form in _COMPILED_FORMS):
            return Opaque.UNKNOWN
        return Module(stem + "/") if stem + "/" in self._folders else None

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and folder + "__init__.py" in self.codebase.files

    @cached_property
    def _folders(self) -> set[str]:
        nearest = {path.rpartition("/")[0] + "/_" for path in self.codebase.files if path.endswith(".py")}
        return {folder for path in nearest for folder in folders_above(path)}

    @cached_property
    def _package_roots(self) -> dict[str, list[str]]:
        """For each top-level package, the folders that hold one of that name."""
        found = defaultdict(list)
        for folder in sorted(filter(self._is_package, self._folders)):
            above = folders_above(folder)
            if not any(map(self._is_package, above)):
                found[folder.removeprefix(above[0]).rstrip("/")].append(above[0])
        return found


def _package_folder(meaning: Meaning) -> str | None:
    if not isinstance(meaning, Module):
        return None
    folder, slash, name = meaning.path.rpartition("/")
    return folder + slash if name in ("", "__init__.py", "__init__.pyi") else None
