"""The commands that stand for tools. Each is made from its tool's declaration."""

import inspect
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from diffchunk.cli import options
from diffchunk.cli.options import Job, with_source
from diffchunk.cli.program import FINDINGS, Command
from diffchunk.cli.terminal import DIFF, LISTING, say, say_json
from diffchunk.git.model import Revisions
from diffchunk.tools import declaration
from diffchunk.tools.call import Call
from diffchunk.tools.catalog import TOOLS, Tools
from diffchunk.tools.declaration import Needs, Parameter, Positional, Printed, Tool


def add_tool_commands(main: click.Group) -> None:
    for tool in TOOLS.values():
        if not tool.command:
            continue
        for full_name in (tool.command.name, *tool.command.other_names):
            *group_name, name = full_name.split()
            group = main.commands[group_name[0]] if group_name else main
            assert isinstance(group, click.Group)
            group.add_command(_ToolCommand(tool, tool.command).build(name))


class _ToolCommand:
    def __init__(self, tool: Tool, command: declaration.Command) -> None:
        self._tool = tool
        self._command = command
        self._required = [word for word in command.words if word.is_required(tool)]
        self._optional = command.words[len(self._required) :]

    def build(self, name: str) -> click.Command:
        in_words = {parameter for word in self._command.words for parameter in word.parameters}
        flags = [p for p in self._tool.parameters.values() if p.name not in in_words and p.argument.in_commands]
        decorators = [self._word(word) for word in self._required]
        if self._optional:
            metavar = "[" * len(self._optional) + "] ".join(word.metavar for word in self._optional) + "]"
            decorators.append(click.argument("optional_words", nargs=-1, metavar=metavar))
        if self._tool.needs is Needs.REPOSITORY:
            decorators.append(options.repo)
        decorators.append(with_source if self._tool.needs is Needs.DIFF else options.max_tokens)
        decorators += map(_option, [*flags, *self._command.options])
        if self._command.json:
            decorators.append(options.as_json)

        def run(job: Job | None = None, **given: Any) -> None:
            self._run(job, **given)

        function: options.Function = run
        for decorator in reversed(decorators):
            function = decorator(function)
        return click.command(name, cls=Command, help=self._tool.description, examples=self._command.examples)(function)

    def _word(self, word: Positional) -> Callable[[options.Function], options.Function]:
        kind = str if word.parse else self._tool.parameters[word.parameters[0]].kind
        return click.argument(word.parameters[0], type=kind, metavar=word.metavar)

    def _run(self, job: Job | None, as_json: bool = False, **given: Any) -> None:
        tool, command = self._tool, self._command
        function = (command.json if as_json else command.text) or tool.reply
        values = self._values(given)

        def reply(call: Call) -> object:
            wanted = inspect.signature(function).parameters
            return function(call, **{name: value for name, value in values.items() if name in wanted})

        if job:
            result = job.tools.answer(job.source, reply, writes=tool.writes)
        else:
            values["repo_path"] = given.get("repo") or os.curdir
            result = reply(Tools(options.navigator(given["max_tokens"])).call(Revisions(values["repo_path"])))
        printed = result if isinstance(result, Printed) else Printed(result)
        if as_json:
            say_json(printed.content)
        else:
            say(str(printed.content), DIFF if command.prints_diff else LISTING)
        click.echo(printed.remarks, nl=False, err=True)
        if printed.findings:
            sys.exit(FINDINGS)

    def _values(self, given: dict[str, Any]) -> dict[str, Any]:
        """A value for each of the tool's parameters."""
        values = {
            name: parameter.default if given.get(name) is None else given[name]
            for name, parameter in (self._tool.parameters | {p.name: p for p in self._command.options}).items()
        }
        for word in self._required:
            if word.parse:
                values.update(zip(word.parameters, word.parse(given[word.parameters[0]]), strict=True))
        texts = given.get("optional_words", ())
        if len(texts) > len(self._optional):
            raise click.UsageError(f"Got unexpected extra argument ({texts[len(self._optional)]})")
        for word, text in zip(reversed(self._optional), reversed(texts), strict=False):
            values[word.parameters[0]] = text
        return values


def _option(parameter: Parameter) -> Callable[[options.Function], options.Function]:
    argument = parameter.argument
    option = partial(click.option, *parameter.flags, parameter.name, help=argument.description)
    if parameter.kind is bool:
        return option(is_flag=True, default=parameter.default)
    kind = click.Choice(argument.choices) if argument.choices else parameter.kind
    return option(type=kind, default=parameter.default or None, show_default=bool(parameter.default))
