"""The manifests of npm, Yarn, pnpm and Bun."""

import json
import re
from collections.abc import Iterator
from typing import Any

from diffchunk.analysis.manifests.package import LANGUAGE, Package, Parser, locked


def _npm_groups(manifest: dict[str, Any]) -> Iterator[tuple[str, Any, str]]:
    for group in ("", "dev", "peer", "optional"):
        for name, version in (manifest.get(f"{group}Dependencies" if group else "dependencies") or {}).items():
            yield name, version, group


def _package_json(text: str) -> Iterator[Package]:
    manifest = json.loads(text)
    yield from (Package(name, str(version), group) for name, version, group in _npm_groups(manifest))
    if isinstance(engines := manifest.get("engines"), dict):
        yield from (Package(name, str(version), LANGUAGE, written="engines") for name, version in engines.items())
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
    if "packages" not in lock:  # Version 1 nests the packages.
        pending = [lock]
        while pending:
            for name, entry in pending.pop().get("dependencies", {}).items():
                yield Package(
                    name, locked(entry["version"], _unless_registry(entry.get("resolved") or "")), direct=False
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
            yield Package(name, locked(version, _unless_registry(entry.get("resolved") or "")), direct=is_direct)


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
                yield Package(name, locked(entry["version"], "" if is_plain else resolution), direct=False)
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
        version = locked(found["alias"] + found["version"], _unless_registry(found.get("resolved", "")))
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
            yield Package(name, locked(version, *source), direct=(name, version) in direct)


PARSERS: dict[str, Parser] = {
    "package.json": _package_json,
    "package-lock.json": _package_lock,
    "npm-shrinkwrap.json": _package_lock,
    "yarn.lock": _yarn_lock,
    "pnpm-lock.yaml": _pnpm_lock,
    "pnpm-workspace.yaml": _pnpm_workspace,
    "bun.lock": _bun_lock,
}
