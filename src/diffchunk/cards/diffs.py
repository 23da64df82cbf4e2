"""Cards for the files of an open diff, and the bounded set of them that an MCP host shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from diffchunk.analysis.rollup import by_file, status_of, total
from diffchunk.api.open_diff import OpenDiff
from diffchunk.cards.card import card_html
from diffchunk.cards.links import Links
from diffchunk.cards.markup import escape
from diffchunk.cards.model import Card, Change, State
from diffchunk.cards.secret_files import WITHHELD, SecretFiles
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.facts import file_facts
from diffchunk.diff.model import Section
from diffchunk.diff.trim import narrowed_to
from diffchunk.records.model import Finding
from diffchunk.render.pieces import line_endings
from diffchunk.text.plain import count

APP_BYTES = 300_000
BULK = ("translation", "generated")  # Few people read these categories line by line.
_APP_LINES = 1500


@dataclass(frozen=True)
class File:
    """What one card shows of a diff. A file that becomes a link, or the reverse, has two sections."""

    sections: tuple[Section, ...]

    @property
    def path(self) -> str:
        return self.sections[-1].path

    @property
    def status(self) -> str:
        return status_of(self.sections)

    @property
    def is_binary(self) -> bool:
        return any(section.binary for section in self.sections)

    @property
    def lines(self) -> int:
        return sum(section.lines for section in self.sections)

    @property
    def size(self) -> int:
        return sum(section.size for section in self.sections)

    @property
    def counts(self) -> tuple[int, int] | None:
        sums = total("", list(self.sections))
        return None if self.is_binary else (sums.additions, sums.deletions)


def sections_on_page(opened: OpenDiff, pattern: str) -> list[Section]:
    """A page may be passed on, so what was excluded is not in it."""
    included = set(opened.included)
    return [file for file in opened.matching(pattern) if file in included]


def files_of(sections: list[Section]) -> list[File]:
    return [File(same) for same in by_file(sections)]


def file_card(opened: OpenDiff, reader: Reader, file: File, most_lines: int, *, is_secret: bool = False) -> Card:
    """Of a file with more lines, only the first are shown, and the card says so."""
    hunks = [] if is_secret else list(_first_lines(reader, file.sections, most_lines))
    last = file.sections[-1]
    notes = ["binary file" if file.is_binary else "", last.warning]
    if is_secret:
        notes.append(WITHHELD)
    elif file.lines > most_lines and last.rows:
        notes.append(f"Only {sum(len(hunk.lines) for hunk in hunks):,} of its {file.lines:,} lines fit here.")
    sources = [last.old_path] if last.old_path else []
    change = Change(file.path, file.status, hunks, True, sources, "; ".join(filter(None, notes)))
    change.is_coloured = opened.category(last) not in BULK
    remarks = [*(section.remark for section in file.sections), line_endings(hunks), opened.skipped.get(last, "")]
    facts = file_facts("", dict.fromkeys(remarks), is_binary=file.is_binary, commit=last.commit)
    return Card(" · ".join(facts), State.DONE, [change])


def facts_of(sections: list[Section]) -> list[str]:
    sums = total("", sections)
    return [count(sums.files, "file"), sums.signed]


def app_cards(
    opened: OpenDiff, sections: list[Section], findings: list[Finding], editor_url: str | None
) -> tuple[str, bool]:
    """Cards of a bounded size, and whether they hold everything."""
    links, files = Links(opened.worktree, editor_url), files_of(sections)
    secrets = SecretFiles(opened)
    findings = [*map(secrets.without_values, findings)]
    out = [f'<p class="dc-note">{escape(" · ".join([opened.name[-200:], *facts_of(sections)]))}</p>']
    bytes_left, lines_left, whole = APP_BYTES - 3000, _APP_LINES, True
    with opened.diff.open() as reader:
        for done, file in enumerate(files):
            # One large file must leave room for those after it.
            is_last = done == len(files) - 1
            most_lines = lines_left if is_last or file.lines <= lines_left else lines_left // 2
            while True:
                card = file_card(opened, reader, file, most_lines, is_secret=file.path in secrets)
                card.changes[0].findings = [finding for finding in findings if finding.path == file.path]
                html = card_html(card, links, counts=file.counts)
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


def _first_lines(reader: Reader, sections: tuple[Section, ...], most: int) -> Iterator[Lines]:
    for hunk in (hunk for section in sections for hunk in reader.content(section)) if most else ():
        if len(hunk.lines) >= most:
            yield from narrowed_to(hunk, [(0, most)])
            return
        most -= len(hunk.lines)
        yield hunk
