"""Cards for the files of an open diff, and the bounded set of them that an MCP host shows."""

from collections.abc import Iterator
from pathlib import Path

from diffchunk.analysis.rollup import total
from diffchunk.api.open_diff import OpenDiff
from diffchunk.cards.card import card_html
from diffchunk.cards.links import Links
from diffchunk.cards.markup import escape
from diffchunk.cards.model import Card, Change, State
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.model import Section
from diffchunk.diff.trim import narrowed_to
from diffchunk.records.model import Finding
from diffchunk.render.pieces import line_endings
from diffchunk.text import count

APP_BYTES = 300_000
_APP_LINES = 1500


def file_card(opened: OpenDiff, reader: Reader, file: Section, most_lines: int) -> Card:
    """Of a file with more lines, only the first are shown, and the card says so."""
    hunks = list(_first_lines(reader, file, most_lines))
    notes = ["binary file" if file.binary else "", file.warning]
    if file.lines > most_lines:
        notes.append(f"Only {sum(len(hunk.lines) for hunk in hunks):,} of its {file.lines:,} lines fit here.")
    sources = [file.old_path] if file.old_path else []
    change = Change(file.path, file.status, hunks, True, sources, "; ".join(filter(None, notes)))
    change.is_coloured = opened.category(file) not in ("generated", "translation")
    labels = ["binary" if file.binary else "", file.remark, line_endings(hunks), opened.skipped.get(file)]
    return Card(" · ".join(filter(None, [*labels, file.commit and file.commit[:10]])), State.DONE, [change])


def counts_of(file: Section) -> tuple[int, int] | None:
    return None if file.binary else (file.additions, file.deletions)


def facts_of(files: list[Section]) -> list[str]:
    sums = total("", files)
    return [count(sums.files, "file"), sums.signed]


def app_cards(
    opened: OpenDiff, files: list[Section], findings: list[Finding], editor_url: str | None
) -> tuple[str, bool]:
    """Cards of a bounded size, and whether they hold everything."""
    links = Links(opened.worktree, editor_url)
    out = [f'<p class="dc-note">{escape(" · ".join([opened.name[-200:], *facts_of(files)]))}</p>']
    bytes_left, lines_left, whole = APP_BYTES - 3000, _APP_LINES, True
    with opened.diff.open() as reader:
        for done, file in enumerate(files):
            # One large file must leave room for those after it.
            is_last = done == len(files) - 1
            most_lines = lines_left if is_last or file.lines <= lines_left else lines_left // 2
            while True:
                card = file_card(opened, reader, file, most_lines)
                card.changes[0].findings = [finding for finding in findings if finding.path == file.path]
                html = card_html(card, links, counts=counts_of(file))
                size = len(html.encode("utf-8", "replace"))
                if not most_lines or size <= (bytes_left if is_last else bytes_left * 0.8):
                    break
                most_lines = min(most_lines, file.lines) // 2
            if size > bytes_left:
                out.append(f'<p class="dc-note">{count(len(files) - done, "more file")}: too many to show here.</p>')
                return "".join(out), False
            out.append(html)
            bytes_left, lines_left = bytes_left - size, lines_left - min(most_lines, file.lines)
            whole &= file.lines <= most_lines
    return "".join(out), whole


def page_note(path: Path) -> str:
    """Tells the person where all of it is."""
    name = escape(str(path))
    button = f'<button class="dc-copy" data-path="{name}">copy path</button>'
    return f'<p class="dc-note">Not all of it fits here. The full page is {name} {button}</p>'


def _first_lines(reader: Reader, file: Section, most: int) -> Iterator[Lines]:
    for hunk in reader.content(file) if most else ():
        if len(hunk.lines) >= most:
            yield from narrowed_to(hunk, [(0, most)])
            return
        most -= len(hunk.lines)
        yield hunk
