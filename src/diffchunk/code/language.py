"""The languages that have a parser. Each is a table in the `language.toml` of a folder under `languages/`."""

import tomllib
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_FOLDERS = Path(__file__).parent / "languages"
_NEVER = "(?!)"


@dataclass(frozen=True, eq=False)
class Language:
    """A table with the key `like` starts from the fields of an earlier one in its file."""

    name: str
    folder: str
    endings: list[str]
    grammar: str  # The function that gives the tree-sitter grammar, as module:function.
    queries: list[str]  # `parsing/outline.py` lists the captures that these files can make.
    blocks: list[str]  # The node types that hold statements or members.
    family: str = ""  # Languages of one family use each other's names.
    wrappers: list[str] = field(default_factory=list)  # Node types that belong to the definition inside them.
    mend: list[str] = field(default_factory=list)  # A pattern and a replacement of its length, for a file with errors.
    embedded: str = ""  # A pattern whose group is the code in a file that is mostly a template.
    indentation_nests: bool = False
    opens_body_below: bool = False  # A function's opening brace often has a line of its own.

    is_resolved: bool = False  # Its imports are followed. Otherwise references are matched by name.
    imports_are_hoisted: bool = True  # An import's place among the statements means nothing.
    imports_name_modules: bool = False  # An import brings in all names of a module.
    needs_import: bool = False  # A name from another package must be imported or qualified.
    own_modules: list[str] = field(default_factory=list)  # An import that starts with one of these stays at home.
    file_is_module: bool = False  # A definition's file is part of its full name.
    folder_is_package: bool = False
    types_are_open: bool = False  # Other files can add members to a type.
    implements_by_shape: bool = False  # A type implements each interface whose methods it has.
    interfaces_are_open: bool = False  # Other files can make a type implement an interface.
    self_is_implied: bool = True  # A type's own members are used by their names alone.
    constructors: list[str] = field(default_factory=list)  # The methods that a call of a class runs; * is its name.
    variables_construct: bool = False  # Declaring a variable runs a constructor, as in `Widget w(1);`.
    common_methods: str = ""  # The methods of the language's own types, with spaces between.
    inherited_methods: list[str] = field(default_factory=list)  # Every object has these.
    built_in_types: str = ""  # The language's own types and namespaces that code can reopen, with spaces between.
    empty_bases: list[str] = field(default_factory=list)  # Types from outside that pass on no ordinary member.

    public_by_default: bool = True  # This holds where neither a modifier nor `private_name` says otherwise.
    public_modifiers: list[str] = field(default_factory=list)
    private_modifiers: list[str] = field(default_factory=list)
    private_name: str = _NEVER  # A pattern for the start of a name.
    private_path: str = _NEVER  # A pattern for the files that outsiders are not meant to import.
    arguments_by_name: bool = False  # Callers can name parameters, so renaming one is a break.
    checks_types: bool = True  # A changed type stops callers from compiling.
    checks_arguments: bool = True  # A call with the wrong number of arguments is an error.
    breaks_if_gained: list[str] = field(default_factory=list)  # Modifiers that a public definition must not gain,
    breaks_if_lost: list[str] = field(default_factory=list)  # and those that it must not lose.

    @property
    def group(self) -> str:
        return self.family or self.name

    @cached_property
    def query(self) -> str:
        return "".join((_FOLDERS / self.folder / name).read_text("utf-8") for name in self.queries)

    @cached_property
    def common_method_names(self) -> frozenset[str]:
        return frozenset([*self.common_methods.split(), *self.inherited_methods])

    def is_constructor(self, name: str) -> bool:
        """Whether a qualified name is that of a constructor."""
        owner, _, short_name = name.rpartition(".")
        return bool(owner) and short_name in [own.replace("*", owner.rpartition(".")[2]) for own in self.constructors]

    def own(self, module: str, default: type[T]) -> type[T]:
        """The language's subclass of a class, if its folder has that module."""
        own = _classes_in(self.folder, module)
        return next((each for each in own if issubclass(each, default)), default)


@cache
def _classes_in(folder: str, module: str) -> list[type]:
    if not (_FOLDERS / folder / f"{module}.py").exists():
        return []
    found = import_module(f"diffchunk.code.languages.{folder}.{module}")
    return [each for each in vars(found).values() if isinstance(each, type) and each.__module__ == found.__name__]


@cache
def languages() -> dict[str, Language]:
    found = {}
    for path in sorted(_FOLDERS.glob("*/language.toml")):
        tables = tomllib.loads(path.read_text("utf-8"))
        for name, table in tables.items():
            if like := table.pop("like", None):
                tables[name] = tables[like] | table
            found[name] = Language(name, path.parent.name, **tables[name])
    return found


@cache
def _by_ending() -> dict[str, Language]:
    return {ending: language for language in languages().values() for ending in language.endings}


@lru_cache(4096)
def language_of(path: str) -> Language | None:
    _, dot, ending = path.rpartition(".")
    return _by_ending().get(ending.lower()) if dot else None


def language_for(path: str) -> Language:
    """The language of a file that is known to have one."""
    language = language_of(path)
    assert language, path
    return language
