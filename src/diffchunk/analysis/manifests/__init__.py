"""Which files declare dependencies, and which parser reads each."""

import re

from diffchunk.analysis.manifests import dotnet, go, java, javascript, php, python, ruby, rust
from diffchunk.analysis.manifests.package import Parser
from diffchunk.chunking.generated import LOCK_FILES

_PARSERS = {
    kind: parser
    for ecosystem in (dotnet, go, java, javascript, php, python, ruby, rust)
    for kind, parser in ecosystem.PARSERS.items()
}
_REQUIREMENTS = re.compile(r"((^|/|[-_.])(requirements|constraints)([-_.][^/]*)?|(^|/)requirements/.+)\.(txt|in)$")
_OTHER_NAMES = frozenset(
    """
    setup.py setup.cfg pipfile environment.yml environment.yaml pixi.toml
    build.gradle build.gradle.kts build.sbt deps.edn project.clj packages.config
    paket.dependencies mix.exs rebar.config pubspec.yaml podfile cartfile package.swift
    go.work conanfile.txt conanfile.py vcpkg.json deno.json bower.json module.bazel
    build.zig.zon chart.yaml stack.yaml cpanfile flake.nix .gitmodules metadata
    """.split()  # noqa: SIM905
)
_OTHER_ENDINGS = (".podspec", ".cabal", ".opam", ".rockspec")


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
    name = path.rpartition("/")[2].lower()
    if name.endswith((".csproj", ".fsproj", ".vbproj", ".gemspec")):
        return "*." + name.rpartition(".")[2]
    if name.endswith(".versions.toml"):
        return "libs.versions.toml"
    if name.endswith(".gemfile"):
        return "gemfile"
    return re.sub(r"^pylock\.[^.]+\.toml$", "pylock.toml", name)


def parser_for(path: str) -> Parser | None:
    return _PARSERS.get(file_kind(path))
