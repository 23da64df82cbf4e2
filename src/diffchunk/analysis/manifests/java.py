"""Maven's project files, and Gradle's version catalogues."""

import tomllib
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from diffchunk.analysis.manifests.package import LANGUAGE, Package, Parser, spec_text
from diffchunk.analysis.manifests.xml_files import expand, parse_xml, text_at

_PLACES = {
    "parent": "parent",
    "dependencies/dependency": "",
    "dependencyManagement/dependencies/dependency": "managed",
    "build//plugin": "plugin",
    "build//plugin/dependencies/dependency": "plugin",
    "build//annotationProcessorPaths/*": "build",
    "build/extensions/extension": "build",
    "reporting/plugins/plugin": "plugin",
}
_JAVA_PROPERTIES = ("maven.compiler.release", "maven.compiler.source", "maven.compiler.target", "java.version")
_JAVA_SETTINGS = ("release", "source", "target")
_PLATFORM_VERSIONS = ("java", "jdk", "jvmtarget", "minsdk", "androidminsdk", "minsdkversion")


def _pom(text: str) -> Iterator[Package]:
    project = parse_xml(text)
    if project.tag != "project":
        raise ValueError("its root is not <project>")
    profiles = [(f"profile {text_at(profile, 'id')}", profile) for profile in project.iterfind("profiles/profile")]
    for label, part in [("", project), *profiles]:
        own = _properties(part)
        properties = _properties(project) | own
        packages = [*_java_releases(part, properties), *_artifacts(part, properties)]
        used = {name for package in packages for name in package.written.split()}
        # Such a property may set the version of a dependency in a module's own file.
        packages += [
            Package(name, expand(value, properties)[0], "property", written=value)
            for name, value in own.items()
            if name.lower().endswith(".version") and name not in used
        ]
        yield from (package._replace(group=f"{package.group} {label}".strip()) for package in packages)


def _properties(part: Element) -> dict[str, str]:
    return {element.tag: text_at(element) for element in part.iterfind("properties/*")}


def _java_releases(part: Element, properties: dict[str, str]) -> Iterator[Package]:
    values = {name: text_at(part, f"properties/{name}") for name in _JAVA_PROPERTIES}
    for plugin in part.iterfind("build//plugin"):
        if text_at(plugin, "artifactId") == "maven-compiler-plugin":
            for setting in _JAVA_SETTINGS:
                name = f"maven.compiler.{setting}"
                values[name] = text_at(plugin, f"configuration/{setting}") or values[name]
    for name, value in values.items():
        if value:
            version, used = expand(value, properties)
            yield Package(name, version, LANGUAGE, written=" ".join([name, *used]))


def _artifacts(part: Element, properties: dict[str, str]) -> Iterator[Package]:
    for path, place in _PLACES.items():
        for entry in part.iterfind(path):
            name = ":".join(filter(None, [text_at(entry, "groupId"), text_at(entry, "artifactId")]))
            details = [
                f"{key}={text_at(entry, key)}" for key in ("classifier", "type", "optional") if text_at(entry, key)
            ]
            details += sorted(
                f"without {text_at(left_out, 'groupId')}:{text_at(left_out, 'artifactId')}"
                for left_out in entry.iterfind("exclusions/exclusion")
            )
            version, used = expand(" ".join([text_at(entry, "version") or "*", *details]), properties)
            scope = text_at(entry, "scope")
            group = place if scope in ("", "compile") else f"{place} {scope}".strip()
            yield Package(expand(name, properties)[0], version, group, written=" ".join(used))


def _version_catalog(text: str) -> Iterator[Package]:
    catalog = tomllib.loads(text)
    versions = catalog.get("versions", {})
    used = set()
    for table, group in (("libraries", ""), ("plugins", "plugin")):
        for alias, entry in catalog.get(table, {}).items():
            name, version = _catalog_entry(entry, is_plugin=bool(group))
            reference = version.get("ref", "") if isinstance(version, dict) else ""
            used.add(reference)
            yield Package(name, spec_text(versions.get(reference, version)), group, written=f"{alias} {reference}")
    for name, version in versions.items():
        if name not in used:  # The build's scripts read it.
            is_platform = "".join(filter(str.isalpha, name.lower())) in _PLATFORM_VERSIONS
            yield Package(name, spec_text(version), LANGUAGE if is_platform else "version")


def _catalog_entry(entry: Any, is_plugin: bool) -> tuple[str, Any]:
    """entry = "group:name:version" | "id:version" | {module | group, name | id, version}"""
    if isinstance(entry, str):
        parts, in_name = entry.split(":"), 1 if is_plugin else 2
        return ":".join(parts[:in_name]), ":".join(parts[in_name:]) or "*"
    return entry.get("id") or entry.get("module") or f"{entry['group']}:{entry['name']}", entry.get("version", "*")


PARSERS: dict[str, Parser] = {
    "pom.xml": _pom,
    "libs.versions.toml": _version_catalog,
}
