"""What one file says about its tests and about debugging: the facts behind the checks for slips."""

import tomllib
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from diffchunk.code.language import Language

_NEVER = "(?!)"


class Kind(StrEnum):
    SKIPPED = "skipped"
    FOCUSED = "focused"
    DEBUG = "debug"


class Mark(NamedTuple):
    """A place that switches tests off, or that is there only for debugging."""

    kind: Kind
    line: int
    text: str  # How it is spelled, without its arguments, as in `it.only`.
    owner: str  # The qualified name of the test, group or function that it belongs to. It is empty for the file.


class Test(NamedTuple):
    name: str  # It is qualified by the groups round it.
    line: int
    asserts: bool  # It holds an assertion of a known framework.
    may_assert: bool  # It holds one, or calls something that looks like one or that holds one.
    calls: list[str]  # The last word of each thing that it calls.


@dataclass
class Marks:
    marks: list[Mark] = field(default_factory=list)
    tests: list[Test] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)  # The qualified names of all tests, groups and functions.


@dataclass(frozen=True)
class Rules:
    """The `slips.toml` in a language's folder."""

    words: str  # An RE2 pattern that the line of every mark matches. A file that adds no such line is not parsed.
    assertion_words: str  # The same, for a line of an assertion.
    assertion: str  # A pattern for what an assertion calls.
    conditions: list[str]  # The node types whose content may not be run.
    query: str  # `parsing/marks.py` lists the captures that it can make.
    test_name: str = _NEVER  # A pattern for the start of a name that makes a function a test.
    tests_in_source: bool = False  # Tests stand in the same files as the code that they test.
    # What may stand open above a hunk of a diff file, where git's heading doesn't tell. `_` is an unknown name.
    frames: list[str] = field(default_factory=list)
    block_end: str = ""  # The word that closes a block, where no bracket does.


@cache
def rules_of(language: Language) -> Rules:
    path = files("diffchunk.code.languages") / language.folder / "slips.toml"
    return Rules(**tomllib.loads(path.read_text("utf-8")))
