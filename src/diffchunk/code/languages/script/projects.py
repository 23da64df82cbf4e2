"""What tsconfig.json and package.json say about where a module is."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import json5
import yaml
from pathspec import GitIgnoreSpec

from diffchunk.code.codebase import Codebase
from diffchunk.code.resolve import folders_above

_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_BUILT_FOLDER = re.compile(r"^(\./)?(dist|lib|build|out)/((types|esm|cjs)/)?")


@dataclass(frozen=True)
class Options:
    """The compiler's options, with every folder given from the top of the repository."""

    base_url: str | None = None
    paths: dict[str, list[str]] = field(default_factory=dict)
    root_dirs: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()


class Projects:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._options: dict[str, Options] = {}
        self.manifest = cache(self._read_json)
        self.options_for = cache(self._find_options)

    def aliased(self, folder: str, target: str) -> Iterator[tuple[str, bool]]:
        """Where the compiler looks for a name, and whether a rule speaks of just such names."""
        options = self.options_for(folder)
        key, places = best_pattern(options.paths, target)
        yield from ((place, key != "*") for place in places)
        if options.base_url is not None:
            yield posixpath.join(options.base_url, target), False

    def package_round(self, path: str) -> str | None:
        return next((folder for folder in folders_above(path) if folder + "package.json" in self._codebase.files), None)

    def private_imports(self, importer: str, target: str) -> list[str]:
        """Where the `imports` of the importer's package lead."""
        folder = self.package_round(importer)
        listed = _table(self.manifest(f"{folder}package.json").get("imports"))
        return _sources_of(folder or "", best_pattern(listed, target)[1])

    def entries(self, folder: str, subpath: str) -> list[str]:
        """Where a package's subpath may be. A package names its built files, so their source is tried too."""
        manifest = self.manifest(folder + "package.json")
        exports = manifest.get("exports")
        if any(key.startswith(".") for key in _table(exports)):
            entries = best_pattern(_table(exports), "./" + subpath if subpath else ".")[1]
        else:
            entries = [] if subpath else _texts([exports, *map(manifest.get, ("source", "types", "module", "main"))])
        return [*_sources_of(folder, entries), f"{folder}src/{subpath}", folder + (subpath or "index")]

    def offered(self, folder: str) -> list[list[str]]:
        """For each subpath in a package's `exports`, where it may be. There are none if it has a pattern."""
        exports = self.manifest(folder + "package.json").get("exports")
        keys = [key for key in _table(exports) if key.startswith(".")] or (["."] if exports else [])
        return (
            []
            if any("*" in key for key in keys)
            else [self.entries(folder, key[2:]) for key in keys if not key.endswith(".json")]
        )

    def wanted_version(self, importer: str, name: str) -> tuple[str, str] | None:
        """The nearest package that depends on a name, and the version that it asks for."""
        for folder in folders_above(importer):
            for kind in _DEPENDENCIES:
                listed = _table(self.manifest(folder + "package.json").get(kind))
                if wanted := _texts(listed.get(name)) or _texts(listed.get(f"@types/{name}")):
                    return folder, wanted[0]
        return None

    def linked_packages(self, importer: str, name: str) -> list[str]:
        """The folders of the repository's own packages that a name may mean. There are none if a release is pinned."""
        folders = self._packages.get(name, [])
        if own := [folder for folder in folders if folder == self.package_round(importer)]:
            return own
        asker, version = self.wanted_version(importer, name) or (self.package_round(importer) or "", "*")
        kind, _, place = version.partition(":")
        if kind in ("file", "link", "portal"):
            return [
                folder for folder in folders if posixpath.normpath(folder or ".") == posixpath.normpath(asker + place)
            ]
        members = [folder for folder in folders if self._share_a_workspace(asker, folder)]
        if kind == "workspace" or version == "*":
            return members or folders
        return [
            folder for folder in members if _admits(version, str(self.manifest(folder + "package.json").get("version")))
        ]

    def _share_a_workspace(self, asker: str, folder: str) -> bool:
        for root in folders_above(asker + "_"):
            listed = self.manifest(root + "package.json").get("workspaces")
            patterns = _texts(listed or self.manifest(root + "lerna.json").get("packages")) or self._pnpm_packages(root)
            spec = GitIgnoreSpec.from_lines(
                "/" + each.removeprefix("./") for each in patterns if not each.startswith("!")
            )
            if patterns and all(
                own.startswith(root) and (own == root or spec.match_file(own.removeprefix(root)))
                for own in (asker, folder)
            ):
                return True
        return False

    def _pnpm_packages(self, root: str) -> list[str]:
        path = root + "pnpm-workspace.yaml"
        try:
            return (
                _texts(_table(yaml.safe_load(self._codebase.source(path))).get("packages"))
                if path in self._codebase.files
                else []
            )
        except (yaml.YAMLError, RecursionError):
            return []

    def _find_options(self, folder: str) -> Options:
        """A configuration may only list others, of which the one that takes in the folder counts."""
        names = (above + name for above in folders_above(folder + "_") for name in ("tsconfig.json", "jsconfig.json"))
        if not (path := next((name for name in names if name in self._codebase.files), None)):
            return Options()
        for reference in _texts(self.manifest(path).get("references")):
            other = posixpath.normpath(folders_above(path)[0] + reference)
            other += "" if other.endswith(".json") else "/tsconfig.json"
            included = _texts(self.manifest(other).get("include")) or ["."]
            starts = [posixpath.normpath(folders_above(other)[0] + each.partition("*")[0]) + "/" for each in included]
            if (
                any(folder.startswith(start.removeprefix("./")) for start in starts)
                and self._options_in(other) != Options()
            ):
                return self._options_in(other)
        return self._options_in(path)

    def _options_in(self, path: str) -> Options:
        if path in self._options:
            return self._options[path]
        options = self._options[path] = Options()  # This ends a cycle.
        config, folder = self.manifest(path), folders_above(path)[0]
        for parent in _texts(config.get("extends")):
            inherited = self._options_in(self._extended(path, parent))
            options = replace(
                options, **{name: value for name, value in vars(inherited).items() if value or value == ""}
            )
        own = _table(config.get("compilerOptions"))
        base_url = next((folder + written for written in _texts(own.get("baseUrl"))), options.base_url)
        start = folder if base_url is None else base_url
        paths = {
            key: [posixpath.join(start, each) for each in _texts(places)]
            for key, places in _table(own.get("paths")).items()
        }
        root_dirs = tuple(posixpath.normpath(folder + each) for each in _texts(own.get("rootDirs")))
        suffixes = tuple(_texts(own.get("moduleSuffixes")))
        self._options[path] = Options(
            base_url, paths or options.paths, root_dirs or options.root_dirs, suffixes or options.suffixes
        )
        return self._options[path]

    def _extended(self, path: str, name: str) -> str:
        package, subpath = split_package(name)
        folders = [] if name.startswith(".") else self.linked_packages(path, package)
        stem = folders[0] + (subpath or "tsconfig") if folders else folders_above(path)[0] + name
        return posixpath.normpath(stem).removesuffix(".json") + ".json"

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """The folders of the packages, by their name."""
        paths = [
            path
            for path in self._codebase.files
            if ("/" + path).endswith("/package.json") and "node_modules/" not in path
        ]
        self._codebase.prefetch(paths)
        found = defaultdict(list)
        for path in paths:
            for name in _texts(self.manifest(path).get("name")):
                found[name].append(path.removesuffix("package.json"))
        return found

    def _read_json(self, path: str) -> dict[str, Any]:
        """The compiler allows comments and last commas, which npm does not."""
        loads = json.loads if path.endswith("package.json") else json5.loads
        try:
            return (
                _table(loads(self._codebase.source(path).decode("utf-8", "replace")))
                if path in self._codebase.files
                else {}
            )
        except (ValueError, RecursionError):
            return {}


def split_package(target: str) -> tuple[str, str]:
    """`@a/b/c` is the package @a/b and the subpath c."""
    names, length = target.split("/"), 2 if target.startswith("@") else 1
    return "/".join(names[:length]), "/".join(names[length:])


def best_pattern(patterns: dict[str, Any], target: str) -> tuple[str, list[str]]:
    """The key with the longest start that fits, and its places with the star filled in."""
    if target in patterns:
        return target, _texts(patterns[target])
    for key in sorted(patterns, key=lambda key: -key.find("*")):
        start, star, end = key.partition("*")
        if star and target.startswith(start) and target.endswith(end) and len(target) >= len(start + end):
            return key, [
                place.replace("*", target[len(start) : len(target) - len(end)]) for place in _texts(patterns[key])
            ]
    return "", []


def _admits(wanted: str, version: str) -> bool:
    """Whether a range of versions takes in this one, by its leading numbers."""
    asked, own = re.findall(r"\d+", wanted)[:3], re.findall(r"\d+", version)[:3]
    length = {"^": 2 if asked[:1] == ["0"] else 1, "~": 2, ">": 0}.get(wanted[:1], 3)
    return not wanted.startswith("npm:") and asked[:length] == own[: len(asked[:length])]


def _sources_of(folder: str, entries: list[str]) -> list[str]:
    places = ((_BUILT_FOLDER.sub("src/", entry), entry, _BUILT_FOLDER.sub("lib/", entry)) for entry in entries)
    return [folder + place for own in places for place in own]


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _texts(value: object) -> list[str]:
    """The strings in a value, however it nests them."""
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _texts(item)]
    return [value] if isinstance(value, str) else []
