"""The part of a diff that one call is about."""

from dataclasses import dataclass

from diffchunk.analysis.categories import CATEGORIES
from diffchunk.errors import require_choice


@dataclass(frozen=True)
class Scope:
    """The files that match the pattern and are of the category. An empty field admits every file."""

    pattern: str = ""
    category: str = ""

    def __post_init__(self) -> None:
        if self.category:
            require_choice("category", self.category, CATEGORIES)

    def arguments(self) -> dict[str, str]:
        """The arguments that give a call this scope."""
        return {name: value for name, value in vars(self).items() if value}


EVERYTHING = Scope()
