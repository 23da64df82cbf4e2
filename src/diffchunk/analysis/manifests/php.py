"""The manifests of Composer."""

import json
from collections.abc import Iterator

from diffchunk.analysis.manifests.package import LANGUAGE, Package, Parser, locked

_GROUPS = {"require": "", "require-dev": "dev", "conflict": "conflict", "replace": "replace", "provide": "provide"}


def _composer_json(text: str) -> Iterator[Package]:
    manifest = json.loads(text)
    for key, group in _GROUPS.items():
        for name, version in (manifest.get(key) or {}).items():  # PHP writes an empty table as [].
            yield Package(name, str(version), LANGUAGE if (key, name) == ("require", "php") else group)
    for name, version in ((manifest.get("config") or {}).get("platform") or {}).items():
        yield Package(name, str(version), "platform")


def _composer_lock(text: str) -> Iterator[Package]:
    lock = json.loads(text)
    for key, group in (("packages", ""), ("packages-dev", "dev")):
        for entry in lock.get(key) or []:
            version, source = entry["version"], entry.get("source") or entry.get("dist") or {}
            is_branch = version.startswith("dev-") or version.endswith("-dev")
            origin = (source.get("url"), source.get("reference")) if is_branch else ()
            yield Package(entry["name"], locked(version, *origin), group, direct=False)


PARSERS: dict[str, Parser] = {
    "composer.json": _composer_json,
    "composer.lock": _composer_lock,
}
