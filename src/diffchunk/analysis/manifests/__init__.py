"""Which files declare dependencies, and which parser reads each."""

import re

from diffchunk.analysis.manifests import go, javascript, python, rust
from diffchunk.analysis.manifests.package import Parser
from diffchunk.chunking.generated import LOCK_FILES

_PARSERS = javascript.PARSERS | python.PARSERS | rust.PARSERS | go.PARSERS
_REQUIREMENTS = re.compile(r"((^|/|[-_.])(requirements|constraints)([-_.][^/]*)?|(^|/)requirements/.+)\.(txt|in)$")
_OTHER_NAMES = frozenset(
    """
    setup.py setup.cfg pipfile environment.yml environment.yaml pixi.toml gemfile composer.json pom.xml
    build.gradle build.gradle.kts libs.versions.toml build.sbt deps.edn project.clj packages.config
    directory.packages.props paket.dependencies mix.exs rebar.config pubspec.yaml podfile cartfile package.swift
    go.work conanfile.txt conanfile.py vcpkg.json deno.json bower.json module.bazel
    build.zig.zon chart.yaml stack.yaml cpanfile flake.nix .gitmodules metadata
    """.split()  # noqa: SIM905
)
_OTHER_ENDINGS = (".csproj", ".fsproj", ".vbproj", ".gemspec", ".podspec", ".cabal", ".opam", ".rockspec")


def is_manifest(path: str) -> bool:
    path = path.lower()
    name = path.rpartition("/")[2]
    if "node_modules/" in path or (name == "metadata" and not path.endswith(".dist-info/metadata")):
        return False
    return name in _OTHER_NAMES or name.endswith(_OTHER_ENDINGS) or is_lock(path) or bool(parser_for(path))


def is_lock(path: str) -> bool:
    return file_kind(path) in LOCK_FILES


def file_kind(path: str) -> str:
    """The file's name in lower case, with one name for all that are of the same format."""
    if path.lower().endswith((".txt", ".in")) and _REQUIREMENTS.search(path.lower()):
        return "requirements.txt"
    return re.sub(r"^pylock\.[^.]+\.toml$", "pylock.toml", path.rpartition("/")[2].lower())


def parser_for(path: str) -> Parser | None:
    return _PARSERS.get(file_kind(path))
