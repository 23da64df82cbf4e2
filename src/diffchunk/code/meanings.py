"""What an expression can stand for."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from diffchunk.code.codebase import Definition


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
class Many:
    """A list, or another of the language's own collections."""

    of: Meaning


@dataclass(frozen=True)
class Found:
    """The definitions of a name. There are several if it is overloaded."""

    definitions: tuple[Definition, ...]
    through_instance: bool = False


@dataclass(frozen=True)
class Missing:
    """`holder` has no `name`, as far as can be seen."""

    holder: Scope | Importer | Module | Instance | Found
    name: str
    is_open: bool = False  # The holder has names that can't be seen.
    unseen_base: str = ""  # It derives from this type, which is not in the repository.
    may_be_installed: bool = False  # A module of this name may come from outside the repository.
    is_unplaced: bool = False  # Nothing says that it does, so it may be an alias that could not be followed.
    is_required: bool = False  # A manifest asks for it.


Meaning = Opaque | Scope | Importer | Module | Instance | Many | Found | Missing
