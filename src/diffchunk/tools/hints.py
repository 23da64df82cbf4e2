"""Hints for a shell: whole commands that can be run as they are printed."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, replace

from diffchunk.api.navigator import Source
from diffchunk.chunking.budget import DEFAULT_MAX_TOKENS
from diffchunk.chunking.settings import Settings
from diffchunk.git.model import Revisions
from diffchunk.records.model import Review
from diffchunk.sources.loading import DiffFile, DiffStream
from diffchunk.text.spelling import Spelling
from diffchunk.tools.declaration import Needs, Tool


@dataclass(frozen=True)
class ShellSpelling(Spelling):
    """A command remembers nothing, so each hint repeats the source and the settings."""

    tools: Mapping[str, Tool]
    source: Source | None
    settings: Settings
    max_tokens: int

    def argument(self, name: str, value: object) -> str:
        return _joined(_option(name, value))

    def call(self, tool: str, **arguments: object) -> str:
        declared = self.tools[tool]
        assert declared.command
        words = ["diffchunk", *declared.command.name.split()]
        for word in declared.command.words:
            if word.parameters[0] in arguments:
                words.append(str(arguments.pop(word.parameters[0])))
            elif word.is_required(declared):
                words.append(word.metavar)
        if declared.needs is Needs.DIFF:
            words += self._source_words()
        if declared.needs is not Needs.NOTHING and isinstance(self.source, Revisions):
            words += [] if str(self.source.repo_path) == os.curdir else ["-C", str(self.source.repo_path)]
        if self.max_tokens != DEFAULT_MAX_TOKENS:
            arguments["max_tokens"] = self.max_tokens
        words += [word for name, value in arguments.items() for word in _option(name, value)]
        return f"`{_joined(words)}`"

    def without_source(self) -> "ShellSpelling":
        return replace(self, source=None, settings=Settings())

    def part_of_file(self, path: str, part: int) -> str:
        return self.call("get_file_diff", file_path=path, part=part)

    def _source_words(self) -> list[str]:
        words = []
        source = self.source
        if isinstance(source, Review):
            words += ["--review", source.id]
        elif isinstance(source, DiffFile | DiffStream | Revisions):
            name = source.rev_range if isinstance(source, Revisions) else str(getattr(source, "path", "-"))
            words += ([name] if name else []) + (["--since", source.since] if source.since else [])
        return words + [word for name, value in self.settings.changed().items() for word in _option(name, value)]


def _option(name: str, value: object) -> list[str]:
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return [f"--{flag}" if value else f"--no-{flag}"]
    return [f"--{flag}", str(value)]


def _joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
