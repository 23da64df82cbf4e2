"""Go's packages: all files of a folder share their names, and go.mod gives the folder its import path."""

import posixpath
import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from diffchunk.code.codebase import Definition
from diffchunk.code.facts import INSTANCE, Arguments, Import
from diffchunk.code.meanings import Found, Importer, Meaning, Missing, Module, Opaque, Scope
from diffchunk.code.resolve import Callee, Names, folders_above
from diffchunk.code.words import main_word
from diffchunk.text.plain import count

_MODULE_LINE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_REPLACED = re.compile(r"^\s*(?:replace\s+)?(\S+)(?:\s+v\S+)?\s*=>\s*(\.\S*)", re.MULTILINE)
_USED = re.compile(r"^\s*(?:use\s+)?(\.\S*)\s*$", re.MULTILINE)
_VERSION = re.compile(r"[./]v\d+$")
_BUILT_IN = frozenset(
    """
    any append bool byte cap clear close comparable complex complex64 complex128 copy delete error float32 float64 imag
    int int8 int16 int32 int64 len make max min new panic print println real recover rune string uint uint8 uint16
    uint32 uint64 uintptr
    """.split()  # noqa: SIM905
)
_PLATFORMS = frozenset(
    """
    aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows zos
    386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm
    """.split()  # noqa: SIM905
)


class GoNames(Names):
    def module(self, importer: str, name: str) -> Meaning:
        """Another module of the repository counts only where `replace` or go.work says so."""
        if not _is_built(importer):
            return Opaque.OUTSIDE
        for prefix, folder in self._visible_modules(importer):
            if (name + "/").startswith(prefix):
                package = folder + (name + "/").removeprefix(prefix)
                if package in self._files_in and self._module_round(package + "_") != folder:
                    return Opaque.OUTSIDE
                is_required = any(
                    (name + "/").startswith(other) and other != prefix and other.startswith(prefix)
                    for other in self._required(folder)
                )
                return (
                    Module(package)
                    if package in self._files_in
                    else Missing(Importer(importer), name, may_be_installed=is_required)
                )
        return Missing(
            Importer(importer), name, may_be_installed=True, is_unplaced=self._module_round(importer) is None
        )

    def module_of(self, path: str) -> Module:
        return Module(folders_above(path)[0])

    def module_word(self, path: str) -> str:
        folder = folders_above(path)[0]
        return main_word(_VERSION.sub("", self._modules.get(folder, folder).rstrip("/")).rpartition("/")[2])

    def bound_name(self, found: Import) -> str:
        """It is what the import's path ends in, unless its package says otherwise."""
        return "" if found.alias == "_" else found.alias or _VERSION.sub("", found.module).rpartition("/")[2]

    def in_scope(self, path: str, name: str) -> Meaning:
        if name == "_":
            return Opaque.OUTSIDE  # It discards a value, and never means a `var _` of the package.
        if not (outline := self.codebase.outline(path)) or not _is_built(path):
            return Opaque.UNKNOWN
        for found in outline.imports:
            if self.bound_name(found) == name:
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
            elif not found.alias and self._may_be_called(path, found, name):
                meaning = replace(meaning, is_open=True)
        return Opaque.OUTSIDE if name in _BUILT_IN else meaning

    def in_module(self, module: Module, name: str) -> Meaning:
        return self._in_package(module, name, None)

    def own_member(self, owner: Definition, name: str) -> Found | None:
        if embedded := [base for base in owner.symbol.bases if base.rpartition(".")[2] == name]:
            holds = (*embedded[0].split("."), INSTANCE)
            return Found((Definition(owner.path, owner.symbol._replace(kind="field", type=embedded[0], holds=holds)),))
        outline = self.codebase.outline(owner.path)
        found = self._in_package(Scope(owner.path), f"{owner.symbol.name}.{name}", outline.package if outline else None)
        return found if isinstance(found, Found) else None

    def choose_inherited(self, candidates: list[Found]) -> Found | None:
        """The shallowest wins, which is not worked out."""
        return candidates[0] if len(candidates) == 1 else None

    def builds(self, path: str, found: Found) -> list[Found]:
        """Go has no overloads, but may define a name once for each build."""
        if self._constraint(path):
            own = [each for each in found.definitions if self._constraint(each.path) == self._constraint(path)]
            return [Found(tuple(own), found.through_instance)] if own else [found]
        return [Found((definition,), found.through_instance) for definition in found.definitions]

    def misfit(self, callee: Callee, call: Arguments) -> str | None:
        given = callee.definition.symbol.results
        if call.results and call.results != given:
            return f"expects {count(call.results, 'result')}, but it now gives {given}"
        return super().misfit(callee, call)

    def lost_build(self, path: str, before: Found, now: Found) -> Definition | None:
        """The other builds make up for it only if one of them was widened, and so was changed."""
        kept = {each.path for each in now.definitions}
        if self._constraint(path) or not kept < {each.path for each in before.definitions}:
            return None
        lost = [each for each in before.definitions if each.path not in kept and each.path in self.codebase.files]
        is_as_before = all(each in before.definitions and self._constraint(each.path) for each in now.definitions)
        return next((each for each in lost if is_as_before and self._constraint(each.path)), None)

    def _may_be_called(self, path: str, found: Import, name: str) -> bool:
        """Whether a package from elsewhere may have this name, since the file uses none of the words in its path."""
        source, is_standard = self._text(path), "." not in found.module.partition("/")[0]
        words = re.findall(r"\w+", self.bound_name(found))
        return not is_standard and f"{name}." in source and not any(f"{word}." in source for word in words)

    def _constraint(self, path: str) -> str:
        """What limits the builds that take a file: its build line, or the platform at the end of its name."""
        if found := re.search(rb"^//(?:go:| \+)build (.*)", self.codebase.source(path)[:5000], re.MULTILINE):
            return found[1].decode("utf-8", "replace").strip()
        _, _, ending = path.rpartition("/")[2].removesuffix(".go").removesuffix("_test").rpartition("_")
        return ending if ending in _PLATFORMS and "_" in path.rpartition("/")[2] else ""

    def _in_package(self, holder: Scope | Module, name: str, package: str | None) -> Meaning:
        """A folder can hold a second package for tests, which is seen only from inside."""
        paths = self._files_in.get(folders_above(holder.path + "_")[0], [])
        for word in name.split("."):
            paths = [path for path in paths if self.codebase.has_word(path, word)]
        self.codebase.load(paths)
        definitions: list[Definition] = []
        is_open = False
        for path in paths:
            outline = self.codebase.outline(path)
            is_open |= not outline or outline.is_open
            is_seen = outline and (outline.package == package if package else not outline.package.endswith("_test"))
            is_ignored = path != holder.path and "ignore" in self._constraint(path)
            if is_seen and not is_ignored and (found := self.defined(path, name)):
                definitions += found.definitions
        own = [each for each in definitions if each.path == holder.path]
        return Found(tuple(own or definitions)) if definitions else Missing(holder, name, is_open)

    def _first_source(self, package: Module) -> bytes:
        return self.codebase.source(min(self._files_in[package.path], key=lambda path: path.endswith("_test.go")))

    def _visible_modules(self, importer: str) -> list[tuple[str, str]]:
        """The import path and the folder of each module that the importer is built with, the longest path first."""
        if (own := self._module_round(importer)) is None:
            return []
        found: dict[str, str] = {}
        for folder in (folder for folder in folders_above(importer) if folder + "go.work" in self.codebase.files):
            used = [_joined(folder, place) for place in _USED.findall(self._text(folder + "go.work"))]
            found |= {self._modules[each]: each for each in used if each in self._modules and own in used}
        found |= {name + "/": _joined(own, place) for name, place in _REPLACED.findall(self._text(own + "go.mod"))}
        return sorted((found | {self._modules[own]: own}).items(), key=lambda module: -len(module[0]))

    def _required(self, module_folder: str) -> list[str]:
        return [name + "/" for name in re.findall(r"(\S+)\s+v\d", self._text(module_folder + "go.mod"))]

    def _module_round(self, path: str) -> str | None:
        return next((folder for folder in folders_above(path) if folder in self._modules), None)

    def _text(self, path: str) -> str:
        return self.codebase.source(path).decode("utf-8", "replace") if path in self.codebase.files else ""

    @cached_property
    def _files_in(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.codebase.code_files:
            if path.endswith(".go") and _is_built(path):
                found[path[: path.rfind("/") + 1]].append(path)
        return dict(found)

    @cached_property
    def _modules(self) -> dict[str, str]:
        """The import path of each module, with a slash at its end, by its folder."""
        lines = {
            path: _MODULE_LINE.search(self._text(path))
            for path in self.codebase.files
            if path.rpartition("/")[2] == "go.mod"
        }
        return {path.removesuffix("go.mod"): line[1] + "/" for path, line in lines.items() if line}


def _is_built(path: str) -> bool:
    return not path.rpartition("/")[2].startswith(("_", "."))


def _joined(folder: str, relative: str) -> str:
    return (posixpath.normpath(folder + relative) + "/").removeprefix("./")
