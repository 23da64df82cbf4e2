"""An agent's log, as cards."""

import io
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from diffchunk import limits, progress
from diffchunk.cards.model import Card
from diffchunk.errors import DiffchunkError
from diffchunk.sources.store import regular_file
from diffchunk.text import count
from diffchunk.toolcalls.hosts import Transcript
from diffchunk.toolcalls.model import missing_extra
from diffchunk.toolcalls.recognise import DEFAULT_SERVERS, card_for, server_of

_ZSTD = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class Session:
    cards: list[Card]
    other_calls: int
    passed_over: int

    @property
    def remarks(self) -> list[str]:
        remarks = [f"{count(len(self.cards), 'card')}."]
        if self.other_calls:
            remarks.append(f"No card for {count(self.other_calls, 'call')} of other tools.")
        if self.passed_over:
            remarks.append(f"Passed over {count(self.passed_over, 'torn or unknown record')}.")
        return remarks


def read_log(path: Path, servers: Collection[str] = (), workspace: str | None = None) -> Session:
    """`servers` names filesystem servers, besides those whose replies give them away."""
    _check_size(regular_file(path, "a log").st_size)
    transcript = Transcript()
    known = passed_over = 0
    with path.open("rb") as file:
        for line in filter(bytes.strip, _lines(file)):
            try:
                is_known = transcript.read(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                is_known = False
            known += is_known
            passed_over += not is_known
    if passed_over and not known:
        raise DiffchunkError(
            f"{path} is not a log of DeepSeek Harness, Claude Code or Codex in UTF-8.",
            "Give a session's .jsonl or .jsonl.zstd file. For a diff, use `diffchunk html`.",
        )
    names = {*DEFAULT_SERVERS, *servers, *filter(None, map(server_of, transcript.calls))}
    cards = []
    for done, call in enumerate(transcript.calls):
        progress.report("Making cards", done, len(transcript.calls))
        if workspace:
            call.workspace = workspace
        if card := card_for(call, names):
            cards.append(card)
    return Session(cards, len(transcript.calls) - len(cards), passed_over)


def _check_size(size: int) -> None:
    if size > limits.LOG_BYTES:
        raise DiffchunkError(
            f"The log is larger than the limit of {limits.LOG_BYTES // limits.MB:,} MB.", "Split it by lines."
        )


def _lines(file: io.BufferedReader) -> Iterator[bytes]:
    stream: IO[bytes] = file
    damage: tuple[type[Exception], ...] = ()
    if file.peek(4).startswith(_ZSTD):
        try:
            import zstandard
        except ImportError:
            raise missing_extra("zstandard") from None
        stream = io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
        damage = (zstandard.ZstdError,)
    size = 0
    try:
        for line in iter(partial(stream.readline, limits.LINE_BYTES), b""):
            _check_size(size := size + len(line))
            yield line
    except damage:
        yield b"torn"
