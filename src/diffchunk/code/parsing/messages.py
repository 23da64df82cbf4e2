"""What the pool asks of its parser processes. Lists of jobs and their answers travel as MessagePack."""

from enum import IntEnum
from typing import NamedTuple


class Task(IntEnum):
    OUTLINE = 0  # The details are names. The answer is a pair: the outline, and the references to those names.
    REFERENCES = 1  # The details are names.
    STRUCTURE = 2  # The details are the lines whose shapes are wanted.
    MARKS = 3


class Job(NamedTuple):
    """The answer is the packed result, or a `Failure`."""

    task: Task
    language: str
    source: bytes
    details: list[str | int]
    seconds: float
