"""Python's modules and packages."""

import builtins
import collections
import io
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import Import, Outline
from diffchunk.code.languages.python.dataclasses import made_constructor
from diffchunk.code.meanings import Found, Importer, Meaning, Missing, Module, Opaque, Scope
from diffchunk.code.resolve import Callee, Names, folders_above, passed_on

_SOURCE_FORMS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_COMPILED_FORMS = (".pyx", ".c", ".cpp", ".so", ".pyd", ".py.in")
_REQUIREMENTS = ("requirements.txt", "pyproject.toml")
_MAKES_MEMBERS = re.compile(rb"metaclass=(?!(abc\.)?ABCMeta)|setattr\((self|cls), \w|self\.__dict__\.update\(")
_IN_EVERY_MODULE = frozenset({*dir(builtins), "__file__", "__path__"})
_STANDARD_TYPES = {
    prefix + name: value
    for module in (builtins, collections, io)
    for name, value in vars(module).items()
    for prefix in ("", f"{module.__name__}.")
    if isinstance(value, type)
}


class PythonNames(Names):
    GIVE_ELEMENTS = frozenset({"pop", "popleft"})

    def module(self, importer: str, name: str) -> Meaning:
        dots, parts = len(name) - len(name.lstrip(".")), [part for part in name.split(".") if part]
        above = folders_above(importer)
        if dots:
            start = above[min(dots, len(above)) - 1]
            meaning: Meaning = self._at(start.rstrip("/")) or Module(start)
        elif parts[0] in sys.stdlib_module_names:
            return Opaque.OUTSIDE
        elif top := self._top_level(above, parts[0]):
            if isinstance(top, Module) and self._is_pinned(above, parts[0], top):
                return Opaque.OUTSIDE
            meaning, parts = top, parts[1:]
        else:
            return Missing(Importer(importer), name, may_be_installed=True)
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

    def module_word(self, path: str) -> str:
        return super().module_word(re.sub(r"/__init__\.pyi?$", "", path))

    def own_names(self, path: str) -> Iterable[str]:
        outline = self.codebase.outline(path)
        names = [*outline.by_name, *(found.alias for found in outline.imports if not found.local)] if outline else []
        return [name for name in names if name and "." not in name]

    def star_imports(self, path: str) -> list[Import]:
        outline = self.codebase.outline(path)
        return [found for found in reversed(outline.imports) if found.name == "*"] if outline else []

    def names_for_star(self, path: str) -> frozenset[str] | None:
        outline = self.codebase.outline(path)
        return frozenset(outline.exports) if outline and outline.exports is not None else None

    def constructors(self, owner: Definition) -> list[Callee]:
        if isinstance(self.step(Found((owner,)), "__new__"), Found):
            return []
        for each in (owner, *(base for _, base in self.ancestors(owner))):
            if not each or self.own_member(each, "__init__"):
                break
            if "dataclass" in each.symbol.modifiers:
                signature = made_constructor(self, each)
                return [] if signature is None else [Callee(each, signature)]
        return super().constructors(owner)

    def choose_inherited(self, candidates: list[Found]) -> Found | None:
        """The first base wins, unless a later one overrides what it only inherits."""
        owners = [self.owner_of(each.definitions[0]) for each in candidates]
        for candidate, owner in zip(candidates, owners, strict=True):
            if not any(owner and other and self.derives(other, owner) for other in owners):
                return candidate
        return None

    def in_scope(self, path: str, name: str) -> Meaning:
        meaning = self._bound(Scope(path), name)
        if isinstance(meaning, Missing) and meaning.holder == Scope(path) and name in _IN_EVERY_MODULE:
            return Opaque.OUTSIDE
        return meaning

    def in_module(self, module: Module, name: str) -> Meaning:
        meaning = Missing(module, name) if module.path.endswith("/") or not module.path else self._bound(module, name)
        if isinstance(meaning, Missing) and (folder := _package_folder(module)) is not None:
            meaning = self._at(folder + name) or meaning
        return meaning if isinstance(meaning, Missing) and meaning.holder == module else passed_on(meaning)

    def answers_to_any_name(self, owner: Definition) -> bool:
        has_hook = any(self.own_member(owner, name) for name in ("__getattr__", "__getattribute__"))
        return has_hook or bool(_MAKES_MEMBERS.search(self.source_of(owner)))

    def only_describes(self, definition: Definition) -> bool:
        is_stub = definition.path.endswith(".pyi")
        return not is_stub and any(each.rpartition(".")[2] == "overload" for each in definition.symbol.decorators)

    def may_inherit(self, base: str, name: str) -> bool:
        built_in = getattr(builtins, base.lower() if base in ("List", "Dict", "Set", "Tuple") else base, None)
        return not isinstance(built_in, type) or hasattr(built_in, name)

    def surely_inherits(self, base: str, name: str) -> bool:
        return base in _STANDARD_TYPES and hasattr(_STANDARD_TYPES[base], name)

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
        if binding and binding[0].name and self.step(Importer(path), binding[0].module) == Module(path):
            return self._at(f"{_package_folder(Module(path))}{binding[0].name}") or Opaque.UNKNOWN
        if binding:
            meaning = self.imported(path, binding[0])
            if isinstance(meaning, Missing) and meaning.may_be_installed:
                return Opaque.OUTSIDE
            return passed_on(meaning) if binding[0].guarded else meaning
        stars = self.stars(path)
        if name in stars.modules and stars.modules[name].path != path:
            return passed_on(self.step(stars.modules[name], name))
        has_hook = isinstance(holder, Module) and self._has_hook(path, outline)  # The file's own code can't use it.
        is_listed, source = name in (outline.exports or ()), self.codebase.source(path) if has_hook else b""
        if len(re.findall(rb"[\"']%s[\"']" % re.escape(name).encode(), source)) > is_listed:
            return Opaque.UNKNOWN  # The hook knows it by name, as it does a deprecated or a lazy one.
        return Missing(holder, name, is_open=outline.is_open or stars.is_open or has_hook)

    def _has_hook(self, path: str, outline: Outline) -> bool:
        """Whether a module has a `__getattr__`, or puts an object that has one in its own place."""
        if "__getattr__" in outline.by_name:
            return True
        if not outline.called("__getattr__"):
            return False
        own_name = re.escape(self.module_word(path)).encode()
        return bool(re.search(rb"sys\.modules\[[\"'][\w.]*\b%s[\"']\] *= " % own_name, self.codebase.source(path)))

    def _is_pinned(self, above: list[str], name: str, found: Module) -> bool:
        """Whether the importer belongs to a project of its own, which asks for one release of the package."""
        pin = re.compile(rb"(?im)(^|[\"'])%s *==" % name.replace("_", "[-_]").encode())
        manifests = (folder + each for folder in above if not found.path.startswith(folder) for each in _REQUIREMENTS)
        return any(path in self.codebase.files and pin.search(self.codebase.source(path)) for path in manifests)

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
