"""Cards for an open diff: one for each file."""

from collections.abc import Iterator
from itertools import groupby

from diffchunk import limits, progress
from diffchunk.analysis.rollup import total
from diffchunk.api.open_diff import OpenDiff
from diffchunk.cards.card import card_html
from diffchunk.cards.links import Links
from diffchunk.cards.markup import escape
from diffchunk.cards.model import Card, Change, State
from diffchunk.cards.page import EAGER_LINES, Item, page
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section
from diffchunk.text import count, decode

APP_BYTES = 300_000
_APP_LINES = 1500


def diff_page(
    opened: OpenDiff, files: list[Section], summary: str, editor_url: str | None, workspace: str | None = None
) -> str:
    links = Links(workspace or opened.worktree, editor_url)
    lazy = sum(file.lines for file in files) > EAGER_LINES
    items: list[Item] = []
    with opened.diff.open() as reader:
        messages = _messages(opened, reader)
        for file, card, _ in _cards(opened, reader, files, limits.PAGE_LINES):
            progress.report("Making cards", len(items), len(files))
            anchor = f"c{len(items)}"
            html = card_html(
                card, links, counts=None if file.binary else (file.additions, file.deletions), anchor=anchor, lazy=lazy
            )
            items.append(
                Item(
                    messages.pop(file.commit, "") + html,
                    anchor,
                    [file.path],
                    f"{file.old_path or ''} {opened.category(file)}",
                )
            )
    return page(opened.name, _facts(files), summary, opened.warnings, items)


def app_cards(opened: OpenDiff, files: list[Section], editor_url: str | None) -> tuple[str, bool]:
    """Cards of a bounded size, and whether they hold everything."""
    links = Links(opened.worktree, editor_url)
    out = [f'<p class="dc-note">{escape(" · ".join([opened.name[-200:], *_facts(files)]))}</p>']
    size, whole = 1000, True
    with opened.diff.open() as reader:
        for file, card, has_lines in _cards(opened, reader, files, _APP_LINES):
            html = card_html(card, links, counts=None if file.binary else (file.additions, file.deletions))
            if (size := size + len(html.encode("utf-8", "replace"))) > APP_BYTES:
                out.append(
                    f'<p class="dc-note">{count(len(files) - len(out) + 1, "more file")}: too many to show here.</p>'
                )
                return "".join(out), False
            out.append(html)
            whole &= has_lines
    return "".join(out), whole


def _facts(files: list[Section]) -> list[str]:
    sums = total("", files)
    return [count(sums.files, "file"), sums.signed]


def _cards(opened: OpenDiff, reader: Reader, files: list[Section], room: int) -> Iterator[tuple[Section, Card, bool]]:
    """A file whose lines pass the room that is left gets a card that says so."""
    for file in files:
        fits = file.lines <= room
        notes = ["binary file" if file.binary else "", file.remark, file.warning]
        if fits:
            room -= file.lines
        else:
            notes.append(f"Its {file.lines:,} lines are too many to show here. Ask for this file alone.")
        hunks = list(reader.content(file)) if fits else []
        change = Change(
            file.path,
            file.status,
            hunks,
            True,
            [file.old_path] if file.old_path else [],
            "; ".join(filter(None, notes)),
        )
        labels = ["binary" if file.binary else "", opened.skipped.get(file), file.commit and file.commit[:10]]
        yield file, Card(" · ".join(filter(None, labels)), State.DONE, [change]), fits


def _messages(opened: OpenDiff, reader: Reader) -> dict[str | None, str]:
    """The header and message of each commit in the diff."""
    notes = (section for section in opened.diff.sections if not section.path and section.commit)
    firsts = {commit: next(group).hunk(0) for commit, group in groupby(notes, key=lambda note: note.commit)}
    texts = {commit: reader.span(hunk.start, min(hunk.end, hunk.start + 20_000)) for commit, hunk in firsts.items()}
    return {commit: f'<pre class="message">{escape(decode(text).strip())}</pre>' for commit, text in texts.items()}
