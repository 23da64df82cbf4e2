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


def _npm_groups(manifest: dict[str, Any]) -> Iterator[tuple[str, Any, str]]:
    for group in ("", "dev", "peer", "optional"):
        for name, version in (manifest.get(f"{group}Dependencies" if group else "dependencies") or {}).items():
            yield name, version, group


def _package_json(text: str) -> Iterator[Package]:
    manifest = json.loads(text)
    yield from (Package(name, str(version), group) for name, version, group in _npm_groups(manifest))
    workspaces = manifest.get("workspaces")
    yield from _catalogs(manifest)
    yield from _catalogs(workspaces if isinstance(workspaces, dict) else {})
    for pins in (manifest.get("overrides"), manifest.get("resolutions"), manifest.get("pnpm", {}).get("overrides")):
        yield from (Package(name, str(version), "override") for name, version in (pins or {}).items())


def _catalogs(holder: dict[str, Any]) -> Iterator[Package]:
    """The versions that the packages of a Bun or pnpm workspace share."""
    for name, catalog in {"": holder.get("catalog"), **(holder.get("catalogs") or {})}.items():
        for package, version in (catalog or {}).items():
            yield Package(package, str(version), f"catalog {name}".strip())


def _pnpm_workspace(text: str) -> Iterator[Package]:
    for workspace in _yaml(text):
        yield from _catalogs(workspace)
        yield from (Package(name, str(pin), "override") for name, pin in (workspace.get("overrides") or {}).items())


def _from(version: str, *source: object) -> str:
    """A locked version, and where it comes from if that is not a registry."""
    words = " ".join(str(part) for part in source if part)
    return f"{version} from {words}" if words and words != version else version


def _unless_registry(address: str) -> str:
    """A registry's archive has the version in its address. Another registry shows among the other changed lines."""
    return "" if re.match(r"https?://.*/-/.*\.tgz(#.*)?$", address) else address


def _bun_lock(text: str) -> Iterator[Package]:
    lock = json.loads(re.sub(r'("(?:\\.|[^"\\])*")|,(?=\s*[}\]])', lambda match: match[1] or "", text))
    direct = {name for own in lock.get("workspaces", {}).values() for name, _, _ in _npm_groups(own)}
    for place, entry in lock.get("packages", {}).items():
        name, version = _split_at(entry[0])
        if not version.startswith("workspace:"):
            is_alias = place != name and not place.endswith("/" + name)
            yield Package(
                place if is_alias else name, f"npm:{entry[0]}" if is_alias else version, direct=place in direct
            )


def _package_lock(text: str) -> Iterator[Package]:
    lock = json.loads(text)
    if "packages" not in lock:  # version 1 nests them
        pending = [lock]
        while pending:
            for name, entry in pending.pop().get("dependencies", {}).items():
                yield Package(
                    name, _from(entry["version"], _unless_registry(entry.get("resolved") or "")), direct=False
                )
                pending.append(entry)
        return
    own = [entry for place, entry in lock["packages"].items() if "node_modules/" not in place]
    direct = {name for entry in own for name, _, _ in _npm_groups(entry)}
    for place, entry in lock["packages"].items():
        if "node_modules/" in place and not entry.get("link"):
            name = place.rpartition("node_modules/")[2]
            version = entry.get("version", "*")
            version = version if entry.get("name", name) == name else f"npm:{entry['name']}@{version}"
            is_direct = name in direct and place.count("node_modules/") == 1
            yield Package(name, _from(version, _unless_registry(entry.get("resolved") or "")), direct=is_direct)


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
                name, resolution = _split_at(descriptors)[0], entry.get("resolution", "")
                is_plain = resolution == f"{name}@npm:{entry['version']}"
                yield Package(name, _from(entry["version"], "" if is_plain else resolution), direct=False)
        return
    entries: list[dict[str, str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        if not line.startswith(" ") and line.rstrip().endswith(":"):
            name, wanted = _split_at(line.lstrip('"'))
            alias = re.match(r"npm:(@?[^@]+@)", wanted)
            entries.append({"name": name, "alias": alias[0] if alias else ""})
        elif not (entries and line.startswith("  ")):
            raise ValueError(f"line {number} is neither an entry nor one of its fields")
        elif line.startswith(("  version ", "  resolved ")):
            entries[-1][line.split()[0]] = line.split()[1].strip('"')
    for found in entries:
        version = _from(found["alias"] + found["version"], _unless_registry(found.get("resolved", "")))
        yield Package(found["name"], version, direct=False)


def _pnpm_lock(text: str) -> Iterator[Package]:
    for lock in _yaml(text):
        direct = {
            (name, re.split(r"[(_]", used["version"] if isinstance(used, dict) else used)[0])
            for own in (lock.get("importers") or {"": lock}).values()
            for name, used, _ in _npm_groups(own or {})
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
            resolution = (entry or {}).get("resolution") or {}
            source = _unless_registry(resolution.get("tarball", "")), resolution.get("repo"), resolution.get("commit")
            yield Package(name, _from(version, *source), direct=(name, version) in direct)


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
        *(
            (f"env {name}", env.get(key, []))
            for name, env in tool.get("hatch", {}).get("envs", {}).items()
            for key in ("dependencies", "extra-dependencies")
        ),
        *((kind, tool.get("uv", {}).get(f"{kind}-dependencies", [])) for kind in ("dev", "override", "constraint")),
    ]
    for group, listed in lists:
        for item in listed:
            if isinstance(item, dict):
                yield Package(f"group {item['include-group']}", "included", group)
            elif item.startswith("-") or "{root:" in item:  # PDM's editables, and Hatch's local paths.
                yield Package(item, "", group)
            else:
                yield _requirement(item, group)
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
        (dependency["name"], dependency.get("version"))
        for package in own
        for listed in (
            package.get("dependencies", []),
            *package.get("optional-dependencies", {}).values(),
            *package.get("dev-dependencies", {}).values(),
        )
        for dependency in listed
    }
    for package in (package for package in packages if package not in own):
        name, version = package["name"], package.get("version", "*")
        source = [value for kind, value in package.get("source", {}).items() if kind != "registry"]
        yield Package(name, _from(version, *source), direct=not direct.isdisjoint([(name, None), (name, version)]))


def _poetry_lock(text: str) -> Iterator[Package]:
    """Poetry has a table for the source, and PDM has its fields in the entry."""
    for package in tomllib.loads(text).get("package", []):
        fields = package.get("source", package)
        source = map(fields.get, ("url", "git", "path", "resolved_reference", "revision"))
        yield Package(_python_name(package["name"]), _from(package["version"], *source), direct=False)


def _pylock(text: str) -> Iterator[Package]:
    for package in tomllib.loads(text).get("packages", []):
        fields = package.get("vcs") or package.get("directory") or package.get("archive") or {}
        source = map(fields.get, ("url", "path", "commit-id"))
        yield Package(_python_name(package["name"]), _from(package.get("version", "*"), *source), direct=False)


def _cargo_toml(text: str) -> Iterator[Package]:
    data = tomllib.loads(text)
    for place, table in [("", data), ("workspace", data.get("workspace", {})), *data.get("target", {}).items()]:
        for kind in ("", "dev", "build"):
            for name, value in table.get(f"{kind}-dependencies".lstrip("-"), {}).items():
                yield Package(name, _spec(value), f"{place} {kind}".strip())
    for patches in data.get("patch", {}).values():
        yield from (Package(name, _spec(value), "patch") for name, value in patches.items())
    yield from (Package(name, _spec(value), "replace") for name, value in data.get("replace", {}).items())


def _cargo_lock(text: str) -> Iterator[Package]:
    packages = tomllib.loads(text).get("package", [])
    direct = {tuple(name.split()[:2]) for p in packages if "source" not in p for name in p.get("dependencies", [])}
    for package in (package for package in packages if "source" in package):
        name, version, source = package["name"], package["version"], package["source"]
        is_direct = not direct.isdisjoint([(name,), (name, version)])
        yield Package(
            name, _from(version, "" if source.startswith(("registry+", "sparse+")) else source), direct=is_direct
        )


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
                yield Package(rest[0], " ".join(rest[1:]).removeprefix("=> "), "replace")
            elif verb in ("exclude", "tool") and rest:
                yield Package(rest[0], " ".join(rest[1:]), verb)
            elif verb in ("go", "toolchain") and rest:
                yield Package(verb, rest[0], "language")
            elif verb not in ("module", "retract", "godebug", "ignore"):
                raise ValueError(f"line {number} is not a directive")
    if block:
        raise ValueError("a block is not closed")


_PARSERS: dict[str, Parser] = {
    "package.json": _package_json,
    "package-lock.json": _package_lock,
    "npm-shrinkwrap.json": _package_lock,
    "yarn.lock": _yarn_lock,
    "pnpm-lock.yaml": _pnpm_lock,
    "pnpm-workspace.yaml": _pnpm_workspace,
    "bun.lock": _bun_lock,
    "pylock.toml": _pylock,
    "pyproject.toml": _pyproject,
    "uv.lock": _uv_lock,
    "poetry.lock": _poetry_lock,
    "pdm.lock": _poetry_lock,
    "cargo.toml": _cargo_toml,
    "cargo.lock": _cargo_lock,
    "go.mod": _go_mod,
    "requirements.txt": _requirements,
}
