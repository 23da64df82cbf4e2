"""The lines of findings: whether they exist, where they lie in the hunks, and where they are in a later version."""

from dataclasses import replace

from diffchunk.api.open_diff import OpenDiff
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS
from diffchunk.errors import DiffchunkError
from diffchunk.records.model import MERGED, Finding, Position
from diffchunk.text import as_bytes, count, decode

_TELLING_CHARACTERS = 20  # A shorter line is not followed to another place in its file.


def lines_of(opened: OpenDiff, path: str, side: str) -> tuple[str, dict[int, str]]:
    """A file's path in the diff, and its lines by number. For a diff file, those are the lines of its hunks."""
    if opened.resolved:
        file = opened.read_file(path, side)
        renamed = (found.path for found in opened.diff.sections if side == "old" and found.old_path == file.path)
        return next(renamed, file.path), dict(enumerate(file.lines, 1))
    path, lines = opened.by_file.find(path), {}
    with opened.diff.open() as reader:
        section = opened.by_file.sections[path][-1]
        for content in reader.content(section):
            numbers, other = (content.old_numbers, PLUS) if side == "old" else (content.new_numbers, MINUS)
            for number, sign, line in zip(numbers, content.signs, content.lines, strict=False):
                if sign not in (other, BACKSLASH):
                    lines[number] = decode(line[section.parents :]).rstrip("\r\n")
    return path, lines


def checked(opened: OpenDiff, finding: Finding) -> Finding:
    """The finding with its line's text. It is an error if its file or lines are not there."""
    path, lines = lines_of(opened, finding.path, finding.side)
    for number in (finding.line, finding.end_line or finding.line):
        if number not in lines:
            hint = (
                f"It has {count(len(lines), 'line')}." if opened.resolved else "A diff file has only its hunks' lines."
            )
            raise DiffchunkError(f"{path} has no line {number} on the {finding.side} side.", hint)
    return replace(finding, path=path, line_text=lines[finding.line or 0][:1000])


def placed(whole: OpenDiff, finding: Finding) -> Finding:
    """The finding with its place in the hunks of the whole change, if one hunk holds all of its lines."""
    finding = replace(finding, first=None, last=None)
    sections = whole.by_file.sections.get(finding.path, [])
    if len(sections) != 1 or sections[0].parents != 1 or not finding.line or finding.side == MERGED:
        return finding
    other = PLUS if finding.side == "old" else MINUS
    wanted = (finding.line, finding.end_line or finding.line)
    with whole.diff.open() as reader:
        for hunk in sections[0].hunks():
            found = {}
            for content in reader.lines(sections[0], hunk):
                for sign, old, new in zip(content.signs, content.old_numbers, content.new_numbers, strict=False):
                    if sign not in (other, BACKSLASH) and (number := old if other == PLUS else new) in wanted:
                        found[number] = Position(chr(sign), old, new)
            # GitHub takes an unchanged line only on its new side.
            if found.keys() == set(wanted) and (finding.side == "new" or all(p.sign == "-" for p in found.values())):
                return replace(finding, old_path=sections[0].old_path, first=found[wanted[0]], last=found[wanted[1]])
    return finding


def carried(finding: Finding, earlier: OpenDiff, now: OpenDiff, renames: dict[str, str]) -> Finding:
    """A finding of an earlier version at its new lines, or else marked as outdated. Both diffs are whole changes."""
    outdated = replace(finding, outdated=True, first=None, last=None)
    if finding.outdated or not finding.line:
        return outdated
    try:
        before = lines_of(earlier, finding.path, finding.side)[1]
        path, after = lines_of(now, renames.get(finding.path, finding.path), finding.side)
    except DiffchunkError:
        return outdated
    moves = _line_moves(before, after)
    first, last = finding.line, finding.end_line or finding.line
    if first not in moves or before.get(first, "")[:1000] != finding.line_text:
        return outdated
    if any(moves.get(number) != moves[first] + number - first for number in range(first, last + 1)):
        return outdated
    found = placed(now, replace(finding, path=path, line=moves[first], end_line=finding.end_line and moves[last]))
    return outdated if finding.side == "old" and finding.first and not found.first else found  # It is removed no more.


def _line_moves(before: dict[int, str], after: dict[int, str]) -> dict[int, int]:
    """The new number of each line that is unchanged."""
    from diffchunk.git.patch import differences

    olds, news = list(before), list(after)
    spans = differences([*map(as_bytes, before.values())], [*map(as_bytes, after.values())])
    moves: dict[int, int] = {}
    old_done = new_done = 0
    for old_start, old_end, new_start, new_end in [*spans, (len(olds), 0, len(news), 0)]:
        moves.update(zip(olds[old_done:old_start], news[new_done:new_start], strict=True))
        old_done, new_done = old_end, new_end
    added: dict[str, list[int]] = {}
    for number in sorted(after.keys() - moves.values()):
        added.setdefault(after[number], []).append(number)
    for number in sorted(before.keys() - moves.keys()):
        if len(before[number].strip()) >= _TELLING_CHARACTERS and len(places := added.get(before[number], [])) == 1:
            moves[number] = places[0]
    return moves
