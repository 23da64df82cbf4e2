"""The manifests of pip, uv, Poetry, PDM and Hatch."""

import re
import tomllib
from collections.abc import Iterator

from diffchunk.analysis.manifests.package import LANGUAGE, Package, Parser, locked, plain_name, spec_text


def _requirement(text: str, group: str = "") -> Package:
    from packaging.requirements import Requirement

    parsed = Requirement(text)
    extras = f"[{','.join(sorted(parsed.extras))}]" if parsed.extras else ""
    versions = ",".join(sorted(map(str, parsed.specifier), reverse=True))  # The lower bound comes first.
    marker = f"; {parsed.marker}" if parsed.marker else ""
    return Package(plain_name(parsed.name), f"{extras}{parsed.url or versions or '*'}{marker}", group)


def _requirements(text: str) -> Iterator[Package]:
    """line = (requirement | url | path | option) [options] ["#" comment], continued by a backslash"""
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        line = re.sub(r"(^|\s)#.*|\s--(hash|config-settings|global-option)[= ]\s*\S+", "", line).strip()
        if re.match(r"-|\.|/|[\w+]+://", line):  # It names another file, an index, an editable or a bare URL.
            yield Package(line, "", "line")
        elif line:
            yield _requirement(line)


def _pyproject(text: str) -> Iterator[Package]:
    data = tomllib.loads(text)
    project, tool = data.get("project", {}), data.get("tool", {})
    if "requires-python" in project:
        yield Package("requires-python", str(project["requires-python"]), LANGUAGE)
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
            elif item.startswith("-") or "{root:" in item:  # These are PDM's editables and Hatch's local paths.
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
        for name, value in table.items():
            yield Package(plain_name(name), spec_text(value), LANGUAGE if name == "python" else group)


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
        yield Package(name, locked(version, *source), direct=not direct.isdisjoint([(name, None), (name, version)]))


def _poetry_lock(text: str) -> Iterator[Package]:
    """Poetry has a table for the source, and PDM has its fields in the entry."""
    for package in tomllib.loads(text).get("package", []):
        fields = package.get("source", package)
        source = map(fields.get, ("url", "git", "path", "resolved_reference", "revision"))
        yield Package(plain_name(package["name"]), locked(package["version"], *source), direct=False)


def _pylock(text: str) -> Iterator[Package]:
    for package in tomllib.loads(text).get("packages", []):
        fields = package.get("vcs") or package.get("directory") or package.get("archive") or {}
        source = map(fields.get, ("url", "path", "commit-id"))
        yield Package(plain_name(package["name"]), locked(package.get("version", "*"), *source), direct=False)


PARSERS: dict[str, Parser] = {
    "pylock.toml": _pylock,
    "pyproject.toml": _pyproject,
    "uv.lock": _uv_lock,
    "poetry.lock": _poetry_lock,
    "pdm.lock": _poetry_lock,
    "requirements.txt": _requirements,
}
