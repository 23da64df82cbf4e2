"""What an expression can stand for."""

from dataclasses import dataclass
from enum import Enum, auto

from diffchunk.symbols.codebase import Definition


class Opaque(Enum):
    UNKNOWN = auto()  # It may be anything.
    OUTSIDE = auto()  # It comes from the language or from another project.


@dataclass(frozen=True)
class Scope:
    """The names that the code of a file sees."""

    path: str


@dataclass(frozen=True)
class Importer:
    """The modules that a file can import."""

    path: str


@dataclass(frozen=True)
class Module:
    """A file, or a folder with a slash at its end."""

    path: str


@dataclass(frozen=True)
class Instance:
    of: Definition
    inherited_only: bool = False


@dataclass(frozen=True)
class Found:
    """The definitions of a name. There are several if it is overloaded."""

    definitions: tuple[Definition, ...]
    through_instance: bool = False


@dataclass(frozen=True)
class Missing:
    """`holder` has no `name`. With a `doubt`, it may have one that can't be seen."""

    holder: Scope | Importer | Module | Instance | Found
    name: str
    doubt: str = ""


Meaning = Opaque | Scope | Importer | Module | Instance | Found | Missing

UNSEEN = "it is defined in a way that can't be seen"
INSTALLED = "it is now installed from elsewhere"
