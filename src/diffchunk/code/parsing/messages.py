"""The messages between the pool and its parser processes: a length, and a value in MessagePack."""

from enum import IntEnum
from typing import IO, NamedTuple, TypeVar

import msgspec

T = TypeVar("T")

_LENGTH_BYTES = 8


class Task(IntEnum):
    OUTLINE = 0
    REFERENCES = 1  # The details are names.
    STRUCTURE = 2  # The details are the lines whose shapes are wanted.


class Job(NamedTuple):
    """The answer is the packed result, or a `Failure`."""

    task: Task
    language: str
    source: bytes
    details: list[str | int]
    seconds: float


def send(stream: IO[bytes], value: object) -> None:
    data = msgspec.msgpack.encode(value)
    stream.write(len(data).to_bytes(_LENGTH_BYTES) + data)
    stream.flush()


def receive(stream: IO[bytes], decoder: "msgspec.msgpack.Decoder[T]") -> T | None:
    """The next value, or None if the other end is gone."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    data = stream.read(length)
    return decoder.decode(data) if length and len(data) == length else None
