"""Modules in JavaScript and TypeScript: relative paths, the aliases of tsconfig.json, and a workspace's packages."""

import json
import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from diffchunk.symbols.codebase import Codebase
from diffchunk.symbols.languages import language_of
from diffchunk.symbols.names.base import Names, folders_above, passed_on
from diffchunk.symbols.names.meanings import INSTALLED, UNSEEN, Importer, Meaning, Missing, Module, Opaque, Scope

_ENDINGS = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".json", ".vue", ".svelte")
_BUILT_ENDING = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILT_FOLDER = re.compile(r"^(\./)?(dist|lib|build|out)/((types|esm|cjs)/)?")
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.DOTALL)

# Code can stop importing one of these and get the runtime's or the test runner's own.
_GLOBALS = frozenset(
    """
    AbortController AbortSignal Blob Buffer Crypto CryptoKey Error Event EventTarget File FormData Headers JSX Map
    MessageChannel Promise ReadableStream React Request RequestInit RequestInfo Response ResponseInit Set Symbol
    TextDecoder TextEncoder TransformStream URL URLSearchParams WebSocket Worker WritableStream afterAll afterEach
    atob beforeAll beforeEach btoa clearInterval clearTimeout console crypto describe document expect fetch it jest
    performance process setImmediate setInterval setTimeout structuredClone test vi window global require module
    exports __dirname __filename Awaited Omit Partial Pick Record Required NoInfer BodyInit HeadersInit
    """.split()  # noqa: SIM905
)


class ScriptNames(Names):
    CATCH_ALL = ()

    def __init__(self, codebase: Codebase) -> None:
        super().__init__(codebase)
        self._options: dict[str, tuple[str | None, dict[str, list[str]]]] = {}

    def module(self, importer: str, name: str) -> Meaning:
        target = name.partition("?")[0]
        folder = folders_above(importer)[0]
        if target.startswith("."):
            return self._at(folder + target) or Missing(Importer(importer), name)
        aliased = list(self._aliases(folder, target))
        in_workspace = list(self._in_workspace(target))
        for stem in (*aliased, *in_workspace):
            if found := self._at(stem):
                return found
        if in_workspace:
            return Opaque.UNKNOWN
        return Missing(Importer(importer), name, "" if target.startswith(("@/", "~/", "#")) else INSTALLED)

    def entries_above(self, path: str) -> list[Module]:
        entries = (self._at(folder + "index") for folder in folders_above(path))
        return [entry for entry in entries if isinstance(entry, Module) and entry.path != path]

    def in_scope(self, path: str, name: str) -> Meaning:
        if not (outline := self.codebase.outline(path)):
            return Opaque.UNKNOWN
        if defined := self.defined(path, name):
            return defined
        for found in outline.imports:
            if found.alias == name and not (found.local or found.passed_on):
                meaning = self.imported(path, found)
                if isinstance(meaning, Missing) and meaning.doubt == INSTALLED:
                    return Opaque.OUTSIDE
                return passed_on(meaning) if found.guarded else meaning
        if name in _GLOBALS:
            return Opaque.OUTSIDE
        is_script = not (outline.imports or outline.exports)  # It shares its names with the page's other scripts.
        return Missing(Scope(path), name, UNSEEN if outline.is_open or is_script else "")

    def in_module(self, module: Module, name: str) -> Meaning:
        if not (outline := self.codebase.outline(module.path)):
            return Opaque.UNKNOWN
        exports = outline.exports or {}
        if name in exports:
            return passed_on(self.step(Scope(module.path), exports[name]))
        doubt = UNSEEN if outline.is_open else ""
        passed = [found for found in outline.imports if found.passed_on]
        if named := [found for found in passed if found.alias == name]:
            return passed_on(self.imported(module.path, named[0]))
        for star in (found for found in passed if found.name == "*" and name != "default"):
            other = self.imported(module.path, star)
            meaning = self.step(other, name) if isinstance(other, Module) else Missing(module, name, UNSEEN)
            if not isinstance(meaning, Missing):
                return meaning
            doubt = doubt or meaning.doubt
        return Missing(module, name, doubt)

    def _at(self, stem: str) -> Meaning | None:
        """An import may leave out the ending, or give that of the compiled file."""
        stem = posixpath.normpath(stem)
        index = "index" if stem == "." else stem + "/index"
        starts = (stem, _BUILT_ENDING.sub("", stem), index)
        for path in (stem, *(start + ending for start in starts for ending in _ENDINGS)):
            if path in self.codebase.files:
                return Module(path) if language_of(path) else Opaque.UNKNOWN
        return Opaque.UNKNOWN if stem + "/package.json" in self.codebase.files else None

    def _aliases(self, folder: str, target: str) -> Iterator[str]:
        configs = (above + name for above in folders_above(folder + "_") for name in ("tsconfig.json", "jsconfig.json"))
        for config in (path for path in configs if path in self.codebase.files):
            base, paths = self._compiler_options(config)
            for pattern, places in sorted(paths.items(), key=lambda item: -len(item[0].partition("*")[0])):
                start, star, end = pattern.partition("*")
                if target == pattern or (star and target.startswith(start) and target.endswith(end)):
                    yield from (place.replace("*", target[len(start) :].removesuffix(end)) for place in places)
            if base is not None:
                yield posixpath.join(base, target)

    def _compiler_options(self, path: str) -> tuple[str | None, dict[str, list[str]]]:
        """A configuration's `baseUrl` and `paths`, from the repository's top folder."""
        if path in self._options:
            return self._options[path]
        base, paths = self._options[path] = None, {}
        config, folder = self._json(path), folders_above(path)[0]
        for parent in _texts(config.get("extends")):
            base, paths = self._compiler_options(posixpath.normpath(folder + parent).removesuffix(".json") + ".json")
        options = _table(config.get("compilerOptions"))
        for written in _texts(options.get("baseUrl")):
            base = folder + written
        if own := _table(options.get("paths")):
            start = folder if base is None else base
            paths = {key: [posixpath.join(start, place) for place in _texts(places)] for key, places in own.items()}
        self._options[path] = base, paths
        return base, paths

    def _in_workspace(self, target: str) -> Iterator[str]:
        """A package names its built files, so the source that they are built from is tried too."""
        parts = target.split("/")
        length = 2 if target.startswith("@") else 1
        if (folder := self._packages.get("/".join(parts[:length]))) is None:
            return
        manifest, rest = self._json(folder + "package.json"), "/".join(parts[length:])
        exports = manifest.get("exports")
        if any(key.startswith(".") for key in _table(exports)):
            entries = _texts(_table(exports).get("./" + rest if rest else "."))
        else:
            entries = [] if rest else _texts([exports, *map(manifest.get, ("source", "types", "module", "main"))])
        for entry in entries:
            yield from (folder + _BUILT_FOLDER.sub("src/", entry), folder + entry)
        yield from (f"{folder}src/{rest}", folder + (rest or "index"))

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The folder of each package, by its name."""
        manifests = [path for path in self.codebase.files if ("/" + path).endswith("/package.json")]
        return {
            name: path.removesuffix("package.json")
            for path in sorted(manifests, key=len, reverse=True)
            if "node_modules/" not in path
            for name in _texts(self._json(path).get("name"))
        }

    def _json(self, path: str) -> dict[str, Any]:
        if path not in self.codebase.files:
            return {}
        text = self.codebase.source(path).decode("utf-8", "replace")
        for _ in range(2):  # A comment can stand between a last comma and its bracket.
            text = _NOT_JSON.sub(lambda match: match[1] or "", text)
        try:
            return _table(json.loads(text))
        except (ValueError, RecursionError):
            return {}


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: object) -> list[str]:
    """The strings in a value, however it nests them."""
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _texts(item)]
    return [value] if isinstance(value, str) else []
