"""NuGet's packages: in project files, in the files that projects share, and in lock files."""

import json
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from diffchunk.analysis.manifests.package import LANGUAGE, Package, Parser
from diffchunk.analysis.manifests.xml_files import expand, parse_xml, text_at

_FRAMEWORKS = ("TargetFramework", "TargetFrameworks", "TargetFrameworkVersion")
_ITEMS = ("PackageReference", "PackageVersion", "GlobalPackageReference")


def _project(text: str) -> Iterator[Package]:
    project = parse_xml(text)
    if project.tag != "Project":
        raise ValueError("its root is not <Project>")
    settings = [(group, setting) for group in project.iter("PropertyGroup") for setting in group]
    properties = _plain_properties(settings)
    for group, setting in settings:
        if setting.tag in _FRAMEWORKS:
            version, used = expand(text_at(setting), properties)
            written = " ".join([setting.tag, *used])
            yield Package("TargetFramework", version + _condition(group, setting), LANGUAGE, written=written)
    for group in project.iter("ItemGroup"):
        for item in group:
            if item.tag in _ITEMS and (name := item.get("Include") or item.get("Update")):
                version, used = expand(_field(item, "VersionOverride") or _field(item, "Version") or "*", properties)
                is_tool = item.tag == "GlobalPackageReference" or _field(item, "PrivateAssets").lower() == "all"
                version += _condition(group, item)
                yield Package(name, version, "build" if is_tool else "", written=" ".join(used))


def _plain_properties(settings: list[tuple[Element, Element]]) -> dict[str, str]:
    """Those that have one value. Which of several holds is known only in a build."""
    values: dict[str, set[str]] = {}
    for _, setting in settings:
        values.setdefault(setting.tag, set()).add(text_at(setting))
    return {name: min(own) for name, own in values.items() if len(own) == 1 and f"$({name})" not in min(own)}


def _field(item: Element, name: str) -> str:
    return item.get(name) or text_at(item, name)


def _condition(*elements: Element) -> str:
    return "".join(f" if {condition.strip()}" for element in elements if (condition := element.get("Condition")))


def _packages_lock(text: str) -> Iterator[Package]:
    for packages in json.loads(text).get("dependencies", {}).values():
        for name, entry in packages.items():
            if entry["type"] != "Project":
                yield Package(name, entry["resolved"], direct=entry["type"] == "Direct")


PARSERS: dict[str, Parser] = {
    **dict.fromkeys(
        ("*.csproj", "*.fsproj", "*.vbproj", "directory.packages.props", "directory.build.props"), _project
    ),
    "packages.lock.json": _packages_lock,
}
