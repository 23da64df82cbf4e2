"""Which files declare dependencies, and parsers for the common kinds."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from diffchunk.chunking.generated import LOCK_FILES


class Package(NamedTuple):
    name: str
    version: str
    group: str = ""  # such as dev; empty for the main list
    direct: bool = True


Parser = Callable[[str], Iterator[Package]]

_REQUIREMENTS = re.compile(r"((^|/|[-_.])(requirements|constraints)([-_.][^/]*)?|(^|/)requirements/.+)\.(txt|in)$")
_OTHER_NAMES = frozenset(
    """
    setup.py setup.cfg pipfile environment.yml environment.yaml pixi.toml gemfile composer.json pom.xml
    build.gradle build.gradle.kts libs.versions.toml build.sbt deps.edn project.clj packages.config
    directory.packages.props paket.dependencies mix.exs rebar.config pubspec.yaml podfile cartfile package.swift
    go.work conanfile.txt conanfile.py vcpkg.json deno.json bower.json pnpm-workspace.yaml module.bazel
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
    return path.rpartition("/")[2].lower() in LOCK_FILES


def parser_for(path: str) -> Parser | None:
    path = path.lower()
    if path.endswith((".txt", ".in")):
        return _requirements if _REQUIREMENTS.search(path) else None
    return _PARSERS.get(path.rpartition("/")[2])


def _npm_groups(manifest: dict[str, Any]) -> Iterator[tuple[str, Any, str]]:
    for group in ("", "dev", "peer", "optional"):
        for name, version in (manifest.get(f"{group}Dependencies" if group else "dependencies") or {}).items():
            yield name, version, group


def _package_json(text: str) -> Iterator[Package]:
    manifest = json.loads(text)
    yield from (Package(name, str(version), group) for name, version, group in _npm_groups(manifest))
    for pins in (manifest.get("overrides"), manifest.get("resolutions"), manifest.get("pnpm", {}).get("overrides")):
        yield from (Package(name, str(version), "override") for name, version in (pins or {}).items())


def _package_lock(text: str) -> Iterator[Package]:
    lock = json.loads(text)
    if "packages" not in lock:  # version 1 nests them
        pending = [lock]
        while pending:
            for name, entry in pending.pop().get("dependencies", {}).items():
                yield Package(name, entry["version"], direct=False)
                pending.append(entry)
        return
    own = [entry for place, entry in lock["packages"].items() if "node_modules/" not in place]
    direct = {name for entry in own for name, _, _ in _npm_groups(entry)}
    for place, entry in lock["packages"].items():
        if "node_modules/" in place and not entry.get("link"):
            name = place.rpartition("node_modules/")[2]
            yield Package(name, entry.get("version", "*"), direct=name in direct)


def _yaml(text: str) -> list[Any]:
    """Every scalar stays text, so 1.10 is not 1.1."""
    import yaml

    try:
        return [found for found in yaml.load_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) if found]
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def _split_at(descriptor: str) -> tuple[str, str]:
    """`@scope/name@version`"""
    at = descriptor.index("@", 1)
    return descriptor[:at], descriptor[at + 1 :]


def _yarn_lock(text: str) -> Iterator[Package]:
    """Yarn 2 and later write YAML. Yarn 1: entry = descriptor ("," descriptor)* ":" LF (indent key value LF)*"""
    if re.search("^__metadata:", text, re.MULTILINE):
        for descriptors, entry in _yaml(text)[0].items():
            if descriptors != "__metadata" and "@workspace:" not in entry.get("resolution", ""):
                yield Package(_split_at(descriptors)[0], entry["version"], direct=False)
        return
    name = None
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if not line.startswith(" ") and line.rstrip().endswith(":"):
            name = _split_at(line.lstrip('"'))[0]
        elif not (name and line.startswith("  ")):
            raise ValueError(f"line {number} is neither an entry nor one of its fields")
        elif line.startswith("  version "):
            yield Package(name, line.split()[1].strip('"'), direct=False)


def _pnpm_lock(text: str) -> Iterator[Package]:
    for lock in _yaml(text):
        direct = {
            name for own in (lock.get("importers") or {"": lock}).values() for name, _, _ in _npm_groups(own or {})
        }
        for key, entry in (lock.get("packages") or {}).items():
            key = key.removeprefix("/")
            if entry and "name" in entry:
                name, version = entry["name"], entry.get("version", key)
            elif lock["lockfileVersion"].startswith("5"):
                name, _, version = key.rpartition("/")
                version = version.partition("_")[0]
            else:
                name, version = _split_at(key.partition("(")[0])
            yield Package(name, version, direct=name in direct)


def _python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _requirement(text: str, group: str = "") -> Package:
    from packaging.requirements import Requirement

    parsed = Requirement(text)
    extras = f"[{','.join(sorted(parsed.extras))}]" if parsed.extras else ""
    versions = ",".join(sorted(map(str, parsed.specifier), reverse=True))  # the lower bound first
    marker = f"; {parsed.marker}" if parsed.marker else ""
    return Package(_python_name(parsed.name), f"{extras}{parsed.url or versions or '*'}{marker}", group)


def _requirements(text: str) -> Iterator[Package]:
    """line = (requirement | url | path | option) [options] ["#" comment], continued by a backslash"""
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        line = re.sub(r"(^|\s)#.*|\s--(hash|config-settings|global-option)[= ]\s*\S+", "", line).strip()
        if re.match(r"-|\.|/|[\w+]+://", line):  # another file, an index, an editable or a bare URL
            yield Package(line, "", "line")
        elif line:
            yield _requirement(line)


def _spec(value: Any) -> str:
    """A version, or the inline table that stands for one in Cargo and Poetry."""
    if isinstance(value, list):
        return " | ".join(map(_spec, value))
    if not isinstance(value, dict):
        return str(value)
    rest = [f"{key}={json.dumps(value[key], default=str)}" for key in sorted(value) if key != "version"]
    return " ".join([str(value["version"]), *rest] if "version" in value else rest)


def _pyproject(text: str) -> Iterator[Package]:
    data = tomllib.loads(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    lists = [
        ("", project.get("dependencies", [])),
        ("build", data.get("build-system", {}).get("requires", [])),
        *((f"extra {name}", listed) for name, listed in project.get("optional-dependencies", {}).items()),
        *data.get("dependency-groups", {}).items(),
        *tool.get("pdm", {}).get("dev-dependencies", {}).items(),
        *((f"env {name}", env.get("dependencies", [])) for name, env in tool.get("hatch", {}).get("envs", {}).items()),
        *((kind, tool.get("uv", {}).get(f"{kind}-dependencies", [])) for kind in ("dev", "override", "constraint")),
    ]
    for group, listed in lists:
        yield from (_requirement(item, group) for item in listed if isinstance(item, str) and not item.startswith("-"))
    poetry = tool.get("poetry", {})
    tables = [
        ("", poetry.get("dependencies", {})),
        ("dev", poetry.get("dev-dependencies", {})),
        *((name, group.get("dependencies", {})) for name, group in poetry.get("group", {}).items()),
        ("source", tool.get("uv", {}).get("sources", {})),
    ]
    for group, table in tables:
        yield from (Package(_python_name(name), _spec(value), group) for name, value in table.items())


def _uv_lock(text: str) -> Iterator[Package]:
    packages = tomllib.loads(text).get("package", [])
    own = [package for package in packages if package.get("source", {}).keys() & {"editable", "virtual"}]
    direct = {
        dependency["name"]
        for package in own
        for listed in (
            package.get("dependencies", []),
            *package.get("optional-dependencies", {}).values(),
            *package.get("dev-dependencies", {}).values(),
        )
        for dependency in listed
    }
    return (Package(p["name"], p.get("version", "*"), direct=p["name"] in direct) for p in packages if p not in own)


def _poetry_lock(text: str) -> Iterator[Package]:
    return (
        Package(_python_name(p["name"]), p["version"], direct=False) for p in tomllib.loads(text).get("package", [])
    )


def _cargo_toml(text: str) -> Iterator[Package]:
    data = tomllib.loads(text)
    for place, table in [("", data), ("workspace", data.get("workspace", {})), *data.get("target", {}).items()]:
        for kind in ("", "dev", "build"):
            for name, value in table.get(f"{kind}-dependencies".lstrip("-"), {}).items():
                yield Package(name, _spec(value), f"{place} {kind}".strip())
    for patches in data.get("patch", {}).values():
        yield from (Package(name, _spec(value), "patch") for name, value in patches.items())


def _cargo_lock(text: str) -> Iterator[Package]:
    packages = tomllib.loads(text).get("package", [])
    direct = {name.split()[0] for p in packages if "source" not in p for name in p.get("dependencies", [])}
    return (Package(p["name"], p["version"], direct=p["name"] in direct) for p in packages if "source" in p)


def _go_mod(text: str) -> Iterator[Package]:
    """directive = verb arguments LF | verb "(" LF (arguments LF)* ")" """
    block: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        code, _, comment = line.partition("//")
        words = code.replace('"', "").replace("(", " ( ").split()
        if words[-1:] == ["("] or words == [")"]:
            block = words[:-1]
        elif words and words[-1] != ")":
            verb, *rest = block + words
            if verb == "require" and len(rest) == 2:
                yield Package(rest[0], rest[1], direct=not comment.strip().startswith("indirect"))
            elif verb == "replace" and "=>" in rest:
                yield Package(rest[0], " ".join(rest[rest.index("=>") + 1 :]), "replace")
            elif verb in ("go", "toolchain") and rest:
                yield Package(verb, rest[0], "language")
            elif verb not in ("module", "exclude", "retract", "godebug", "tool", "ignore"):
                raise ValueError(f"line {number} is not a directive")
    if block:
        raise ValueError("a block is not closed")


_PARSERS: dict[str, Parser] = {
    "package.json": _package_json,
    "package-lock.json": _package_lock,
    "npm-shrinkwrap.json": _package_lock,
    "yarn.lock": _yarn_lock,
    "pnpm-lock.yaml": _pnpm_lock,
    "pyproject.toml": _pyproject,
    "uv.lock": _uv_lock,
    "poetry.lock": _poetry_lock,
    "pdm.lock": _poetry_lock,
    "cargo.toml": _cargo_toml,
    "cargo.lock": _cargo_lock,
    "go.mod": _go_mod,
}
