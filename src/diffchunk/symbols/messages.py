"""The messages between the pool and its parser processes: a length, and a value in `marshal`'s format."""

import marshal
from typing import IO, Any

_LENGTH_BYTES = 8


def send(stream: IO[bytes], value: Any) -> None:
    data = marshal.dumps(value)
    stream.write(len(data).to_bytes(_LENGTH_BYTES) + data)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next value, or None if the other end is gone."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    data = stream.read(length)
    return marshal.loads(data) if length and len(data) == length else None
