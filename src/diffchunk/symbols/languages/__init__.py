"""The languages that have a parser. Each is data: a table in `languages.toml`, and a query file beside it."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path

_FOLDER = Path(__file__).parent
_NEVER = "(?!)"


@dataclass(frozen=True, eq=False)
class Language:
    """`languages.toml` explains each field."""

    name: str
    endings: list[str]
    grammar: str
    queries: list[str]
    blocks: list[str]
    parameter: str
    family: str = ""
    wrappers: list[str] = field(default_factory=list)
    mend: list[str] = field(default_factory=list)
    public_by_default: bool = True
    public_header: str = _NEVER
    private_header: str = _NEVER
    private_name: str = _NEVER
    private_path: str = _NEVER
    constructors: list[str] = field(default_factory=list)
    arguments_by_name: bool = False
    checks_types: bool = True
    checks_arguments: bool = True
    type_in_header: bool = False
    file_is_module: bool = False
    folder_is_package: bool = False
    indentation_nests: bool = False
    imports_are_hoisted: bool = True
    imports_name_modules: bool = False
    line_ends: str = "free"

    @property
    def group(self) -> str:
        """Languages of one group can use each other's names."""
        return self.family or self.name

    @cached_property
    def query(self) -> str:
        return "".join((_FOLDER / name).read_text("utf-8") for name in self.queries)

    @cached_property
    def parameter_form(self) -> re.Pattern[str]:
        return re.compile(self.parameter, re.DOTALL)


@cache
def languages() -> dict[str, Language]:
    """A table with `like` starts from the fields of that other language."""
    tables = tomllib.loads((_FOLDER / "languages.toml").read_text("utf-8"))
    found = {}
    for name, table in tables.items():
        if like := table.pop("like", None):
            tables[name] = tables[like] | table
        found[name] = Language(name, **tables[name])
    return found


@cache
def _by_ending() -> dict[str, Language]:
    return {ending: language for language in languages().values() for ending in language.endings}


@lru_cache(4096)
def language_of(path: str) -> Language | None:
    _, dot, ending = path.rpartition(".")
    return _by_ending().get(ending.lower()) if dot else None
