"""The lines of a log, however it is packed: plain, in zstd frames, or in a zip."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from diffchunk import limits
from diffchunk.errors import DiffchunkError
from diffchunk.sources.store import regular_file
from diffchunk.toolcalls.model import missing_extra

TORN = b"torn"  # This line stands for what could not be unpacked.

_ZSTD, _ZIP = b"\x28\xb5\x2f\xfd", b"PK\x03\x04"
_PACKED_BLOCK = 4096  # A small block bounds what one step can unpack to.


@dataclass(frozen=True, repr=False)
class Log:
    path: Path
    unzipped: bytes | None = None  # This is the log itself, if the file at `path` is a zip that holds it.

    def lines(self) -> Iterator[bytes]:
        if self.unzipped is not None:
            yield from _lines(io.BufferedReader(io.BytesIO(self.unzipped)))
            return
        with self.path.open("rb") as file:
            yield from _lines(file)


def logs_in(path: Path) -> list[Log]:
    """A zip has the session's log first, and then those of its subagents."""
    _check_size(regular_file(path, "a log").st_size)
    with path.open("rb") as file:
        if not file.peek(4).startswith(_ZIP):
            return [Log(path)]
        try:
            with zipfile.ZipFile(file) as archive:
                members = [m for m in archive.infolist() if m.filename.endswith((".jsonl", ".jsonl.zstd"))]
                _check_size(sum(member.file_size for member in members))
                members.sort(key=lambda member: member.filename.count("/"))
                return [Log(path, archive.read(member)) for member in members]
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise DiffchunkError(f"{path} is a zip that can't be read: {error}.", "Download it again.") from None


def _check_size(size: int) -> None:
    if size > limits.LOG_BYTES:
        raise DiffchunkError(
            f"The log is larger than the limit of {limits.LOG_BYTES // limits.MB:,} MB.", "Split it by lines."
        )


def _lines(file: "io.BufferedReader") -> Iterator[bytes]:
    return _unpacked(file) if file.peek(4).startswith(_ZSTD) else iter(partial(file.readline, limits.LINE_BYTES), b"")


def _unpacked(file: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, since a reader of the whole stream takes a frame that is cut off for its end."""
    try:
        import zstandard
    except ImportError:
        raise missing_extra("zstandard") from None
    frame, unused, size = None, b"", 0
    unfinished: list[bytes] = []
    while block := unused or file.read(_PACKED_BLOCK):
        frame = frame or zstandard.ZstdDecompressor().decompressobj()
        try:
            data = frame.decompress(block)
        except zstandard.ZstdError:
            break
        _check_size(size := size + len(data))
        unused, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
        *ended, rest = data.split(b"\n")
        for line in ended:
            yield b"".join([*unfinished, line])
            unfinished = []
        unfinished.append(rest)
    yield TORN if frame else b"".join(unfinished)
