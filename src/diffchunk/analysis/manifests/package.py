"""A dependency as every parser gives it."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

LANGUAGE = "language"  # This group holds the least version of a language or a runtime that a project needs.


class Package(NamedTuple):
    name: str
    version: str
    group: str = ""  # It is a word such as dev, or empty for the main list.
    direct: bool = True
    written: str = ""  # The file gives it by these names too, such as that of a property which holds the version.


Parser = Callable[[str], Iterator[Package]]


def plain_name(name: str) -> str:
    """One spelling for all that Python takes as the same name."""
    return re.sub(r"[-_.]+", "-", name).lower()


def locked(version: str, *source: object) -> str:
    """A locked version, and where it comes from if that is not a registry."""
    words = " ".join(str(part) for part in source if part)
    return f"{version} from {words}" if words and words != version else version


def spec_text(value: Any) -> str:
    """A version, or the inline table that stands for one in Cargo and Poetry."""
    if isinstance(value, list):
        return " | ".join(map(spec_text, value))
    if not isinstance(value, dict):
        return str(value)
    rest = [f"{key}={json.dumps(value[key], default=str)}" for key in sorted(value) if key != "version"]
    return " ".join([str(value["version"]), *rest] if "version" in value else rest)
