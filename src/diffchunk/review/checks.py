"""The built-in checks. They look at added lines only, skipped files included."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from diffchunk.analysis.manifests import is_lock
from diffchunk.analysis.search import Match, Search
from diffchunk.api.open_diff import OpenDiff
from diffchunk.diff.model import Section
from diffchunk.review.policy import Level, Policy

# `=======` is left alone: by itself it is as likely to underline a heading.
_MARKER = r"^(<{7,}|>{7}|\|{7}) \S"
_KEY_START = r"-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)? ?-{4,5}"
_KEY_HEADER = re.compile(_KEY_START.encode())
_KEY_BODY = re.compile(rb"[A-Za-z0-9+/]{40}")
_KEY_LINES = 6  # a few headers, such as Proc-Type, may come before the body


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    path: str
    line: int | None
    message: str
    is_note: bool = False

    @property
    def severity(self) -> str:
        return "blocker" if self.level is Level.BLOCK else "note" if self.is_note else "warning"


def run_checks(opened: OpenDiff, policy: Policy) -> list[Finding]:
    unchecked = set(opened.matching(policy.unchecked)) if policy.unchecked else set()
    files = [file for file in opened.included if file not in unchecked]
    checks = {
        "conflictMarkers": _conflict_markers(opened, files),
        "privateKeys": _private_keys(opened, files),
        "largeFiles": _large_files(opened, files, policy.large_file_bytes),
        "migrationEdits": _migration_edits(opened, files),
    }
    return [
        Finding(check, policy.levels[check], file.path, line, message)
        for check, found in checks.items()
        if policy.levels[check] is not Level.OFF
        for file, line, message in found
    ]


_Found = Iterator[tuple[Section, int | None, str]]


def _added(opened: OpenDiff, files: list[Section], query: str) -> Iterator[Match]:
    with opened.diff.open() as reader:
        yield from Search(query, "added").matches(reader, files)


def _conflict_markers(opened: OpenDiff, files: list[Section]) -> _Found:
    """One finding for each conflict, and one for each stray marker."""
    inside = None
    for match in _added(opened, files, _MARKER):
        if match.text.startswith(b"<") or inside is not match.section:
            yield match.section, match.line, "leftover conflict marker"
        inside = None if match.text.startswith(b">") else match.section


def _private_keys(opened: OpenDiff, files: list[Section]) -> _Found:
    """Code that only names the first line of a key has no base64 behind it."""
    for match in _added(opened, files, _KEY_START):
        following = match.content.lines[match.index + 1 : match.index + _KEY_LINES]
        after = b"".join([_KEY_HEADER.split(match.text, 1)[-1][:1000], *(line[:200] for line in following)])
        if _KEY_BODY.search(after.partition(b"-----END")[0]):
            yield match.section, match.line, "private key"


def _large_files(opened: OpenDiff, files: list[Section], most: int) -> _Found:
    with opened.diff.open() as reader:
        for file in files:
            size = opened.binary_size(file)
            if file.size > most and file.additions and not is_lock(file.path):
                signed = (
                    pair for content in reader.content(file) for pair in zip(content.signs, content.lines, strict=True)
                )
                size = sum(len(line) - file.parents for sign, line in signed if chr(sign) == "+")
            if size > most:
                amount = f"{size / (1 << 20):.1f} MB" if size >= 1 << 20 else f"{size:,} bytes"
                yield file, None, f"very large file: {amount} added"


def _migration_edits(opened: OpenDiff, files: list[Section]) -> _Found:
    with opened.diff.open() as reader:
        for file in files:
            edited = file.status in ("deleted", "renamed") or (file.status == "modified" and file.rows)
            if edited and opened.category(file) == "migration":
                first = next(reader.content(file), None) if file.status != "deleted" else None
                line = first.first_changed_line() if first else None
                yield file, line, f"existing migration {file.status}: it may have run already"
