"""The built-in checks. They look at added lines only, skipped files included."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from diffchunk.analysis.manifests import is_lock
from diffchunk.analysis.search import Match, Search
from diffchunk.api.checks.findings import files_to_check
from diffchunk.api.checks.levels import Level
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.reviewing.anchors import lines_of
from diffchunk.diff.model import Section
from diffchunk.errors import DiffchunkError
from diffchunk.records.checks import CONFLICT_MARKERS, LARGE_FILES, MIGRATION_EDITS, PRIVATE_KEYS
from diffchunk.records.model import Anchor, Finding
from diffchunk.review.policy import Policy
from diffchunk.text.plain import as_bytes

# `=======` is left alone: by itself it is as likely to underline a heading.
_MARKER = r"^(<{7,}|>{7}|\|{7}) \S"
_KEY_START = r"-{4,5} ?BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)? ?-{4,5}|Private-Lines: \d"
_KEY_HEADER = re.compile(_KEY_START.encode())
_KEY_END = re.compile(rb"-{4,5} ?END [A-Z0-9 ]*PRIVATE KEY|Private-MAC: ")
_ANY_ARMOUR = re.compile(rb"-{4,5} ?(BEGIN|END) |(Private|Public)-(Lines|MAC): ")
_KEY_BODY = re.compile(rb"[A-Za-z0-9+/]{40}")
_BODY_LINE = r"^[\s\"'+]*[A-Za-z0-9+/]{40,80}={0,2}(\\n)?[\s\"'+,\\]*$"
_KEY_LINES = 6  # A few headers, such as Proc-Type, may come before the body.
_LONGEST_KEY = 120  # No key has more lines than this.


def run_checks(opened: OpenDiff, policy: Policy) -> list[Finding]:
    files = files_to_check(opened, policy.unchecked)
    checks = {
        CONFLICT_MARKERS: _conflict_markers(opened, files),
        PRIVATE_KEYS: _private_keys(opened, files),
        LARGE_FILES: _large_files(opened, files, policy.large_file_bytes),
        MIGRATION_EDITS: _migration_edits(opened, files),
    }
    return [
        Finding(Anchor(file.path, line), message, policy.levels[check].severity, check=check)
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
    by_size: dict[int | None, list[Section]] = defaultdict(list)
    for file in files:
        by_size[opened.marker_size(file)].append(file)
    queries = (
        (rf"^(<{{{size}}}|>{{{size}}}|\|{{{size}}}) \S" if size else _MARKER, found) for size, found in by_size.items()
    )
    for match in (match for query, found in queries for match in _added(opened, found, query)):
        if match.text.startswith(b"<") or inside is not match.section:
            yield match.section, match.line, "leftover conflict marker"
        inside = None if match.text.startswith(b">") else match.section


def _private_keys(opened: OpenDiff, files: list[Section]) -> _Found:
    """Code that only names the first line of a key has no base64 behind it."""
    found = set()
    for match in _added(opened, files, _KEY_START):
        following = match.content.lines[match.index + 1 : match.index + _KEY_LINES]
        after = b"".join([_KEY_HEADER.split(match.text, 1)[-1][:1000], *(line[:200] for line in following)])
        if _KEY_BODY.search(after.partition(b"-----END")[0]):
            found.add(match.section)
            yield match.section, match.line, "private key"
    # A key that takes the place of another has no new first line.
    edited = [file for file in files if file.status != "added" and file not in found]
    for file, matches in groupby(_added(opened, edited, _BODY_LINE), lambda match: match.section):
        try:
            lines = lines_of(opened, file.path, "new")[1]
        except DiffchunkError:  # It is too large to read whole.
            continue
        armour = [number for number, line in lines.items() if _ANY_ARMOUR.search(as_bytes(line[:200]))]
        if line := next((match.line for match in matches if _is_in_key(lines, armour, match.line)), None):
            yield file, line, "private key"


def _is_in_key(lines: dict[int, str], armour: list[int], number: int) -> bool:
    """`armour` has the numbers of the lines that begin or end any block, such as a certificate."""
    at = bisect_left(armour, number)
    neighbours = ((armour[max(0, at - 1) : at], _KEY_HEADER), (armour[at : at + 1], _KEY_END))
    return any(
        abs(other - number) < _LONGEST_KEY and pattern.search(as_bytes(lines[other]))
        for others, pattern in neighbours
        for other in others
    )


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
