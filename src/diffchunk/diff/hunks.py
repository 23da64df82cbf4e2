"""Hunks end by their counts, so content can't pass for a header. Wrong counts are mended and reported."""

import re

from diffchunk.diff.headers import at_labels
from diffchunk.diff.model import Hunk, Section
from diffchunk.diff.ranges import MINUS, PLAIN, PLUS, SPACE, Ranges, signs_of, tally
from diffchunk.diff.stretches import LONG_BYTES
from diffchunk.diff.tokens import measure
from diffchunk.diff.window import Window
from diffchunk.text.plain import one_line

_match_run = re.compile(rb"[ +\-\\]*+").match
_match_ranges = PLAIN.match
_HEADER_STARTS = frozenset(b"@d")
_SIGNATURE = re.compile(rb"--\s+")
_LOOKAHEAD = 1000


def read_hunks(window: Window, section: Section) -> None:
    """Take every hunk that follows."""
    while True:
        _read_exact(window, section)
        if window.signs.startswith(b"d", window.at):
            return
        gap = 0
        while gap < _LOOKAHEAD and window.peek(gap) == b"\n":
            gap += 1
        line = window.peek(gap)
        ranges = Ranges.parse(line) if line.startswith(b"@@") else None
        if not ranges or (section.rows and len(ranges.starts) - 1 != section.parents):
            return
        section.parents = len(ranges.starts) - 1
        window.take(gap)
        _CarefulReader(window, section, ranges).read()


def _read_exact(window: Window, section: Section) -> None:
    """The hot loop: take hunks while each is in the window, true to its counts, and followed by a header."""
    if section.parents != 1:
        return
    lines, signs, at, offset = window.lines, window.signs, window.at, window.offset
    last, record, join = len(lines) - 1, section.rows.fromlist, b"".join
    additions = deletions = sizes = 0
    while at < last and (ranges := _match_ranges(lines[at])):
        first = at + 1
        run = _match_run(signs, first)[0]  # type: ignore[index]
        end = first + len(run)
        added, removed, context = run.count(PLUS), run.count(MINUS), run.count(SPACE)
        old_count, new_start, new_count = ranges.groups(b"1")
        if context + removed != int(old_count) or context + added != int(new_count):
            break
        if end > last or signs[end] not in _HEADER_STARTS or not added + removed:
            break
        data = join(lines[at:end])
        weight, size = measure(data) if len(data) < LONG_BYTES else section.measure_long(offset, data)
        record([offset, offset := offset + len(data), end - at, added, removed, weight, size])
        additions, deletions, sizes = additions + added, deletions + removed, sizes + size
        if not section.substantive:
            # A changed line's text that stands nowhere else in the hunk proves a real change.
            text = lines[first + run.find(PLUS if added else MINUS)][1:].strip()
            section.substantive = bool(text) and data.count(text) == 1
        last_start, last_lines, at = new_start, end - at, end
    if sizes:
        section.additions += additions
        section.deletions += deletions
        section.undecodable |= sizes != offset - window.offset
        section.last_line = int(last_start) + last_lines
    window.at, window.offset = at, offset


class _CarefulReader:
    """One hunk of any kind: combined, larger than the window, last of its file, cut off or miscounted."""

    def __init__(self, window: Window, section: Section, ranges: Ranges) -> None:
        self.window, self.section, self.ranges = window, section, ranges
        self.left = list(ranges.counts)
        self.lines = self.added = self.removed = self.weight = self.size = 0

    def read(self) -> None:
        window, section = self.window, self.section
        place, start = window.line_number, window.offset
        stated = window.take(1)
        while self._take_bulk() or self._take_counted() or self._take_surplus():
            pass
        section.additions += self.added
        section.deletions += self.removed
        counts = [stated - left for stated, left in zip(self.ranges.counts, self.left, strict=True)]
        section.last_line = self.ranges.starts[-1] + counts[-1]
        header = b""
        if problem := self._problem():
            section.warning = (
                section.warning or f"{one_line(section.path)}: the hunk at line {place} of the diff {problem}"
            )
        if any(self.left):
            header = Ranges(self.ranges.starts, counts, self.ranges.heading).format()
            start += len(stated)
        if self.lines:
            weight, size = measure(header or stated)
            totals = (self.lines + 1, self.added, self.removed, self.weight + weight, self.size + size)
            section.add(Hunk(start, window.offset, *totals, header))

    def _problem(self) -> str:
        following = self.window.peek()
        if following.startswith("\N{NO-BREAK SPACE}".encode()) and any(self.left):
            return "has no-break spaces in place of spaces, as a web page gives them. Save the diff itself."
        if not following and min(self.left) >= 0 and any(self.left):
            return "is cut off; it is served as far as it goes."
        if not self.added + self.removed:
            return "has no added or removed line. If it was made with --word-diff, make it again without."
        if any(self.left):
            return "does not have the lines that its @@ line counts. Any text after it is served, but not searched."
        return ""

    def _take_bulk(self) -> bool:
        """Marked lines that are sure to be within the counts."""
        window = self.window
        if self.section.parents > 1 or not window.peek():
            return False
        end = _match_run(window.signs, window.at).end()  # type: ignore[union-attr]
        run = window.signs[window.at : end - 2]  # The last two may be the labels of the next file.
        context = run.count(SPACE)
        if (
            end - 2 <= window.at
            or context + run.count(MINUS) > self.left[0]
            or context + run.count(PLUS) > self.left[1]
        ):
            return False
        self._take(len(run))
        return True

    def _take_counted(self) -> bool:
        """Line by line, while the counts have room."""
        taken = False
        while (line := self.window.peek()) and self._is_marked(line):
            counts = tally([line], self.section.parents)
            if any(need > max(0, left) for need, left in zip(counts, self.left, strict=True)):
                break
            if at_labels(self.window) and self.left != [1, 1]:
                break
            self._take(1)
            taken = True
            if self.window.at == len(self.window.lines):
                break
        return taken

    def _take_surplus(self) -> bool:
        """Changed lines past the counts, which would otherwise be lost."""
        window, parents = self.window, self.section.parents
        ahead = changed = 0
        first_blank = None
        while ahead < _LOOKAHEAD and (line := window.peek(ahead)) and self._is_marked(line):
            if at_labels(window, ahead) or line.rstrip() == b"---":
                break
            if _SIGNATURE.fullmatch(line) and not window.peek(ahead + 1).startswith((b" ", b"+", b"-", b"@")):
                break
            ahead += 1
            if line == b"\n" and first_blank is None:
                first_blank = changed
            elif signs_of([line], parents) in (b"+", b"-"):
                changed = ahead
        # What stands after a blank line is prose, unless the diff goes on right behind it.
        goes_on = window.peek(ahead).startswith((b"@@", b"diff ")) or at_labels(window, ahead)
        if first_blank is not None and not goes_on:
            changed = first_blank
        if changed:
            while changed < ahead and window.peek(changed).startswith((b" ", b"\\")):
                changed += 1
            self._take(changed)
        return bool(changed)

    def _is_marked(self, line: bytes) -> bool:
        """Editors strip the marker from an empty line of context, so an empty line counts."""
        return line.startswith(b"\\") or not line[: self.section.parents].rstrip(b"\n").strip(b" +-")

    def _take(self, count: int) -> None:
        window, parents = self.window, self.section.parents
        lines = window.lines[window.at : window.at + count]
        signs = signs_of(lines, parents)
        self.left = [left - used for left, used in zip(self.left, tally(lines, parents, signs), strict=True)]
        start, data = window.offset, window.take(count)
        weight, size = measure(data) if len(data) < LONG_BYTES else self.section.measure_long(start, data)
        self.section.undecodable |= size != len(data)
        self.lines += count
        self.added += signs.count(PLUS)
        self.removed += signs.count(MINUS)
        self.weight += weight
        self.size += size
