"""What Maven's and MSBuild's files share: XML, with properties that stand for values."""

import re
from collections.abc import Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_REFERENCE = re.compile(r"\$[{(]([\w.-]+)[})]")
_DEEPEST_REFERENCE = 10
_LONGEST_VALUE = 500


def parse_xml(text: str) -> Element:
    """The root, with no namespace in any tag."""
    if "<!ENTITY" in text:
        raise ValueError("it declares XML entities, which are not expanded")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def text_at(element: Element, path: str = ".") -> str:
    return " ".join((element.findtext(path) or "").split())


def expand(value: str, properties: Mapping[str, str]) -> tuple[str, list[str]]:
    """The value with each `${name}` or `$(name)` filled in, and those names. One from another file stays as it is."""
    used: list[str] = []
    for _ in range(_DEEPEST_REFERENCE):
        names = [name for name in _REFERENCE.findall(value) if name in properties]
        if not names or len(value) > _LONGEST_VALUE:
            break
        used += names
        value = _REFERENCE.sub(lambda reference: properties.get(reference[1], reference[0]), value)
    return value, used
