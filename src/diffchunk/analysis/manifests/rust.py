"""The manifests of Cargo."""

import tomllib
from collections.abc import Iterator

from diffchunk.analysis.manifests.package import LANGUAGE, Package, Parser, locked, spec_text


def _cargo_toml(text: str) -> Iterator[Package]:
    data = tomllib.loads(text)
    for package in (data.get("workspace", {}).get("package", {}), data.get("package", {})):
        if "rust-version" in package:
            yield Package("rust-version", spec_text(package["rust-version"]), LANGUAGE)
    for place, table in [("", data), ("workspace", data.get("workspace", {})), *data.get("target", {}).items()]:
        for kind in ("", "dev", "build"):
            for name, value in table.get(f"{kind}-dependencies".lstrip("-"), {}).items():
                yield Package(name, spec_text(value), f"{place} {kind}".strip())
    for patches in data.get("patch", {}).values():
        yield from (Package(name, spec_text(value), "patch") for name, value in patches.items())
    yield from (Package(name, spec_text(value), "replace") for name, value in data.get("replace", {}).items())


def _cargo_lock(text: str) -> Iterator[Package]:
    packages = tomllib.loads(text).get("package", [])
    direct = {tuple(name.split()[:2]) for p in packages if "source" not in p for name in p.get("dependencies", [])}
    for package in (package for package in packages if "source" in package):
        name, version, source = package["name"], package["version"], package["source"]
        is_direct = not direct.isdisjoint([(name,), (name, version)])
        yield Package(
            name, locked(version, "" if source.startswith(("registry+", "sparse+")) else source), direct=is_direct
        )


PARSERS: dict[str, Parser] = {
    "cargo.toml": _cargo_toml,
    "cargo.lock": _cargo_lock,
}
