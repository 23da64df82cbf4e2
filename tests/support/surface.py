"""Everything that a program can be written against, as a list of short facts.

After a release, write its surface with `python tests/support/surface.py > tests/fixtures/surface.txt`.
"""

import dataclasses
import inspect
import sys
from pathlib import Path

import click

import diffchunk
from diffchunk.cli import main


def _signature(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        how = "by keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"at {place}"
        yield f"python {name} takes {parameter.name} {how}"
        if parameter.default is parameter.empty and parameter.kind < parameter.VAR_KEYWORD:
            yield f"python {name} requires {parameter.name}"


def _members(kind):
    """Those that it inherits from our own classes count too."""
    ours = [base for base in reversed(kind.__mro__) if base.__module__.startswith("diffchunk")]
    return {member: value for base in ours for member, value in vars(base).items()}


def _python():
    for name in diffchunk.__all__:
        yield f"python {name}"
        thing = getattr(diffchunk, name)
        if inspect.isfunction(thing) or dataclasses.is_dataclass(thing) or name == "Navigator":
            yield from _signature(name, thing)
        for member, value in _members(thing).items() if inspect.isclass(thing) else ():
            if not member.startswith("_"):
                yield f"python {name}.{member}"
                if inspect.isfunction(value):
                    yield from _signature(f"{name}.{member}", value)


def _commands(command, name):
    yield name
    for option in command.params:
        if isinstance(option, click.Option):
            for flag in (*option.opts, *option.secondary_opts):
                yield f"{name} {flag}"
                yield from (f"{name} {flag} {choice}" for choice in getattr(option.type, "choices", ()))
                if option.required:
                    yield f"{name} requires {flag}"
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


def _protocol():
    from support.programs import server

    with server() as session:
        for tool in session.ask("list_tools").tools:
            yield f"tool {tool.name}"
            yield from (f"tool {tool.name} requires {name}" for name in tool.input_schema.get("required", ()))
            for name, argument in tool.input_schema["properties"].items():
                yield f"tool {tool.name} takes {name}: {argument['type']} = {argument.get('default')}"
                yield from (f"tool {tool.name} takes {name} {choice}" for choice in argument.get("enum", ()))
        for prompt in session.ask("list_prompts").prompts:
            yield from (f"prompt {prompt.name} takes {argument.name}" for argument in prompt.arguments)
        yield from (f"resource {resource.uri}" for resource in session.ask("list_resources").resources)


def surface():
    return {*_python(), *_commands(main, "diffchunk"), *_protocol()}


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent.parent))
    print("\n".join(sorted(surface())))
