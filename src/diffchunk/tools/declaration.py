"""What a tool's declaration holds. The server, the command line and the hints read all they know from here."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from functools import cached_property
from typing import Annotated, Any, get_args, get_origin

from diffchunk.chunking.settings import Settings


class Needs(Enum):
    """What a tool works on. Each front has its own way to name that."""

    DIFF = auto()
    REPOSITORY = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Argument:
    """Describes one parameter of a tool's function, as in `Annotated[int, Argument("From 1.")]`."""

    description: str = ""
    choices: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()  # The default is the parameter's name, as in --max-read-tokens.
    in_commands: bool = True
    takes_list: bool = False  # A client may give a list, which is joined with commas.
    required: bool = False  # It must be given, and has a default only because an earlier parameter has one.


@dataclass(frozen=True)
class SettingsArguments:
    """Marks the parameter that holds the settings to open the diff with. Clients give each field by itself."""

    fields: dict[str, Argument]


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    default: object
    argument: Argument

    @property
    def required(self) -> bool:
        return self.argument.required or self.default is inspect.Parameter.empty

    @property
    def flags(self) -> tuple[str, ...]:
        return self.argument.flags or ("--" + self.name.replace("_", "-"),)


@dataclass(frozen=True)
class Positional:
    """One word of a command, and the parameter that it gives. A word with a `parse` function gives several."""

    metavar: str
    parameters: tuple[str, ...]
    parse: Callable[[str], tuple[object, ...]] | None = None

    def is_required(self, tool: "Tool") -> bool:
        """A word that is parsed has a way to say "none", so it is always given."""
        return bool(self.parse) or tool.parameters[self.parameters[0]].required


@dataclass(frozen=True)
class Printed:
    """What a command prints, where text alone does not say it all."""

    content: object
    findings: bool = False  # The exit status is then 1.
    remarks: str = ""  # They go to standard error.


@dataclass(frozen=True)
class Command:
    """A tool as a command. `text` and `json` are functions like the tool's own, with those parameters they need."""

    name: str  # It is one word, or a group and a word.
    examples: str
    words: tuple[Positional, ...] = ()  # Those that are optional are filled from the right.
    text: Callable[..., object] | None = None  # It is given where people need another text than agents do.
    json: Callable[..., object] | None = None
    prints_diff: bool = False
    options: tuple[Parameter, ...] = ()  # The tool lacks these, and `text` or `json` takes them.
    other_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Tool:
    """`reply` gives the tool its name and, by its annotated parameters, its arguments."""

    reply: Callable[..., Any]
    needs: Needs
    description: str
    command: Command | None = None
    writes: bool = False  # Such a tool is never run twice for one call, and is not marked read-only.
    lenient: bool = False  # An unknown argument is passed over with a notice, as diffchunk 0.2.0 did.
    offers_review: bool = False  # Its schema has `review`. Every tool that works on a diff accepts it.
    has_view: bool = False  # A host with MCP Apps shows its cards, and it then gets `as_app`.
    name: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.reply.__name__)

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The arguments that come after the source."""
        found = {}
        for declared in inspect.signature(self.reply).parameters.values():
            kind, note = _annotation(declared)
            if isinstance(note, Argument):
                found[declared.name] = Parameter(declared.name, _plain(kind), declared.default, note)
            elif isinstance(note, SettingsArguments):
                for setting in fields(Settings):
                    argument = note.fields.get(setting.name, Argument())
                    found[setting.name] = Parameter(setting.name, _plain(setting.type), setting.default, argument)
        return found

    @cached_property
    def settings_parameter(self) -> str | None:
        """The name of the parameter that is marked with `SettingsArguments`."""
        parameters = inspect.signature(self.reply).parameters.values()
        return next((p.name for p in parameters if isinstance(_annotation(p)[1], SettingsArguments)), None)


def _annotation(parameter: inspect.Parameter) -> tuple[Any, object]:
    if get_origin(parameter.annotation) is not Annotated:
        return parameter.annotation, None
    kind, note = get_args(parameter.annotation)
    return kind, note


def _plain(kind: Any) -> type:
    """Take `int` out of `int | None`."""
    plain: type = (get_args(kind) or [kind])[0]
    return plain
