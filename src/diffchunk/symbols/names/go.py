"""Go's packages: all files of a folder share their names, and go.mod gives the folder its import path."""

import re
from collections import defaultdict
from functools import cached_property

from diffchunk.symbols.codebase import Definition, load
from diffchunk.symbols.model import Import
from diffchunk.symbols.names.base import Names, folders_above
from diffchunk.symbols.names.meanings import INSTALLED, UNSEEN, Found, Importer, Meaning, Missing, Module, Opaque, Scope

_MODULE_LINE = re.compile(rb'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_VERSION = re.compile(r"[./]v\d+$")
_BUILT_IN = frozenset({"any", "clear", "comparable", "max", "min", "error", "len", "cap", "copy", "new", "close"})


def usual_name(found: Import) -> str:
    """What an import is called in its file, unless its package says otherwise."""
    return found.alias or _VERSION.sub("", found.module).rpartition("/")[2]


def is_in_every_build(path: str, source: bytes) -> bool:
    """Whether a file surely has no build constraint. A name such as `open_linux.go` can be one too."""
    stem = path.rpartition("/")[2].removesuffix(".go").removesuffix("_test")
    return "_" not in stem and b"//go:build" not in source and b"// +build" not in source


class GoNames(Names):
    CATCH_ALL = ()

    def module(self, importer: str, name: str) -> Meaning:
        for prefix, folder in self._modules:
            if (name + "/").startswith(prefix):
                package = folder + (name + "/").removeprefix(prefix)
                return Module(package) if package in self._files_in else Missing(Importer(importer), name)
        return Missing(Importer(importer), name, INSTALLED)

    def module_of(self, path: str) -> Module:
        return Module(folders_above(path)[0])

    def in_scope(self, path: str, name: str) -> Meaning:
        if not (outline := self.codebase.outline(path)):
            return Opaque.UNKNOWN
        for found in outline.imports:
            if usual_name(found) == name:
                package = self.imported(path, found)
                return package if isinstance(package, Module) else Opaque.OUTSIDE
        meaning = self._in_package(Scope(path), name, outline.package)
        if not isinstance(meaning, Missing):
            return meaning
        for found in outline.imports:
            package = self.imported(path, found)
            if found.name == "*":
                if not isinstance(inside := self.step(package, name), Missing):
                    return inside
            elif not found.alias and isinstance(package, Module):
                if re.search(rb"\bpackage %s\b" % re.escape(name.encode()), self._first_source(package)):
                    return package
            elif not found.alias and name in found.module.replace("-", ""):
                return Opaque.OUTSIDE
        return Opaque.OUTSIDE if name in _BUILT_IN else meaning

    def in_module(self, module: Module, name: str) -> Meaning:
        return self._in_package(module, name, None)

    def own_member(self, owner: Definition, name: str) -> Found | None:
        if embedded := [base for base in owner.symbol.bases if base.rpartition(".")[2] == name]:
            return Found((Definition(owner.path, owner.symbol._replace(kind="field", type=embedded[0])),))
        outline = self.codebase.outline(owner.path)
        found = self._in_package(Scope(owner.path), f"{owner.symbol.name}.{name}", outline.package if outline else None)
        return found if isinstance(found, Found) else None

    def _in_package(self, holder: Scope | Module, name: str, package: str | None) -> Meaning:
        """A folder can hold a second package for tests, which is seen only from inside."""
        word = name.rpartition(".")[2].encode()
        paths = self._files_in.get(folders_above(holder.path + "_")[0], [])
        paths = [path for path in paths if word in self.codebase.source(path)]
        load((self.codebase, path) for path in paths)
        definitions: list[Definition] = []
        doubt = ""
        for path in paths:
            outline = self.codebase.outline(path)
            if not outline or outline.is_open:
                doubt = UNSEEN
            is_seen = outline and (outline.package == package if package else not outline.package.endswith("_test"))
            if is_seen and (found := self.defined(path, name)):
                definitions += found.definitions
        return Found(tuple(definitions)) if definitions else Missing(holder, name, doubt)

    def _first_source(self, package: Module) -> bytes:
        return self.codebase.source(min(self._files_in[package.path], key=lambda path: path.endswith("_test.go")))

    @cached_property
    def _files_in(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.codebase.files:
            if path.endswith(".go"):
                found[path[: path.rfind("/") + 1]].append(path)
        return dict(found)

    @cached_property
    def _modules(self) -> list[tuple[str, str]]:
        """The import path and the folder of each module, the longest path first."""
        found = []
        for path in self.codebase.files:
            if ("/" + path).endswith("/go.mod") and (line := _MODULE_LINE.search(self.codebase.source(path))):
                found.append((line[1].decode("utf-8", "replace") + "/", path.removesuffix("go.mod")))
        return sorted(found, key=lambda module: -len(module[0]))
