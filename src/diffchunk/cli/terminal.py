"""All output goes through here: colour for a terminal only, and no control characters from a diff."""

import json
import os
import re
import sys
import time
from typing import Any, ClassVar, Self, TextIO

import click

from diffchunk.errors import DiffchunkError
from diffchunk.text.plain import visible

Palette = list[tuple[str, dict[str, Any]]]

_RED, _GREEN, _YELLOW, _CYAN = ({"fg": colour} for colour in ("red", "green", "yellow", "cyan"))
_BOLD, _DIM = {"bold": True}, {"dim": True}

DIFF: Palette = [
    (r"^(?:diff --git |--- (?=[a\"/])|\+\+\+ (?=[b\"/])|## |=== Chunk ).*", _BOLD),
    (r"^(?:@@|__(?:new|old) hunk__).*", _CYAN),
    (r"^(?: *\d+ )?\+.*", _GREEN),
    (r"^(?: {4})?-.*", _RED),
    (r"^\[.*\]$", _YELLOW),
]
LISTING: Palette = [
    (r"^\[.*\]$|^  warn\b", _YELLOW),
    (r"^  block\b|^Blocked.*|^removed\b|(?<=^Reviewer, ).*blocks.*", _RED | _BOLD),
    (r"^Passed.*|^Clean\b|^added\b", _GREEN | _BOLD),
    (r"(?<= )\+[\d,]+(?= -\d)|(?<=\d )\+(?= [#(])|(?<=  )\++(?=-*$)", _GREEN),
    (r"(?<=\d )-[\d,]+\b|(?<=\d )-(?= [#(])|(?<=[ +])-+$", _RED),
    (r"^\w[\w ]*:$", _BOLD),
    (r"^Next: .*", _DIM),
]


def _coloured(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(text: str, palette: Palette = LISTING) -> None:
    """A diff that goes to a file or a pipe stays exact, so that it can be applied."""
    if sys.stdout.isatty() or palette is not DIFF:
        text = visible(text)
    if _coloured(sys.stdout):
        pattern = re.compile("|".join(f"({regex})" for regex, _ in palette), re.MULTILINE)
        text = pattern.sub(lambda match: click.style(match[0], **palette[(match.lastindex or 1) - 1][1]), text)
    _write(text if text.endswith("\n") else text + "\n")


def say_json(value: object) -> None:
    _write(json.dumps(value, separators=(",", ":"), ensure_ascii=sys.stdout.isatty()) + "\n")


def _write(text: str) -> None:
    ProgressBar.clear()
    try:
        click.echo(text if sys.stdout.isatty() else text.encode("utf-8", "backslashreplace"), nl=False, color=True)
    except BrokenPipeError:  # The reader has seen enough. The exit status still tells the verdict.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(error: DiffchunkError) -> None:
    label = click.style("error:", fg="red", bold=True) if _coloured(sys.stderr) else "error:"
    click.echo(f"{label} {visible(error.cause)}\n{visible(error.hint)}".rstrip(), err=True)


class ProgressBar:
    """On standard error, if that is a terminal, once the work has taken long enough to notice."""

    _DELAY, _INTERVAL, _WIDTH = 0.5, 0.1, 24
    _drawn: ClassVar[bool] = False

    def __enter__(self) -> Self:
        self._due = time.monotonic() + self._DELAY if sys.stderr.isatty() else float("inf")
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def update(self, step: str, done: int, total: int) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + self._INTERVAL
            bar = f" [{'#' * (self._WIDTH * done // total):-<{self._WIDTH}}] {done / total:.0%}" if total else "..."
            click.echo(f"\r{step + bar:60}", nl=False, err=True)
            ProgressBar._drawn = True

    @staticmethod
    def clear() -> None:
        if ProgressBar._drawn:
            click.echo(f"\r{'':60}\r", nl=False, err=True)
            ProgressBar._drawn = False
