"""A change as a page to review it in: its cards, with the digest, the findings and the rest of each file."""

import base64
import zlib
from collections import defaultdict
from dataclasses import replace
from hashlib import blake2b
from itertools import groupby

from diffchunk import limits, progress
from diffchunk.api.open_diff import OpenDiff
from diffchunk.cards.card import card_html
from diffchunk.cards.diffs import counts_of, facts_of, file_card
from diffchunk.cards.digest_rows import differences_in, edits_in_moves, repeats_html
from diffchunk.cards.links import Links
from diffchunk.cards.markup import escape
from diffchunk.cards.model import Card, Change, Link, State
from diffchunk.cards.page import EAGER_LINES, Item, page
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import Ranges
from diffchunk.digest.model import Edit, Fate, Oddity, Repeat
from diffchunk.digest.reading import Run
from diffchunk.git.files import read_plain
from diffchunk.git.model import WORKING
from diffchunk.records.model import Finding
from diffchunk.text import as_bytes, clip, count, decode

_CONTEXT = 3
_LABELS = {Fate.MOVED: "moved code", Fate.REPEATED: "repeated edits", Fate.LAYOUT: "layout"}


class DiffPage:
    """With `plain`, it holds the diff and the given findings, and nothing that is worked out or read beyond them."""

    def __init__(self, opened: OpenDiff, files: list[Section], findings: list[Finding], *, plain: bool) -> None:
        self._opened, self._files = opened, files
        self._warnings = list(opened.warnings)
        self._runs: dict[Section, list[Run]] = {}
        self._moves: dict[Section, list[Edit]] = {}
        self._repeats: list[Repeat] = []
        self._oddities: list[Oddity] = []
        paths = {file.path for file in files}
        left_out = {section.path for section in opened.diff.sections} - paths - {""}
        self._findings: dict[str, list[Finding]] = defaultdict(list)
        if not plain:
            self._read_digest(is_whole=not left_out)
        for finding in findings:
            if finding.path not in left_out:
                self._findings[finding.path].append(finding)
        self._unchanged = sorted(self._findings.keys() - paths)
        wanted = [file.path for file in files if file.status != "deleted" and not file.binary]
        self._texts = {} if plain else opened.new_texts([*self._unchanged, *wanted], limits.PAGE_FILE_BYTES)
        self._bytes_to_colour, self._bytes_to_keep = limits.PAGE_COLOURED_BYTES, limits.PAGE_CONTEXT_BYTES
        self._differing = 0

    def html(self, summary: str, editor_url: str | None, workspace: str | None) -> str:
        opened, links = self._opened, Links(workspace or self._opened.worktree, editor_url)
        lazy, room = sum(file.lines for file in self._files) > EAGER_LINES, limits.PAGE_LINES
        items = [
            self._item(self._unchanged_card(path), links, number, lazy) for number, path in enumerate(self._unchanged)
        ]
        with opened.diff.open() as reader:
            messages = _messages(opened, reader)
            for file in self._files:
                progress.report("Making cards", len(items), len(self._files))
                card = self._enriched(file_card(opened, reader, file, room), file)
                room = max(0, room - file.lines)
                item = self._item(card, links, len(items), lazy, file)
                items.append(replace(item, message=messages.pop(file.commit, ""), commit=file.commit or ""))
        if self._differing:
            self._warnings.append(
                f"The checkout has another version of {count(self._differing, 'file')}, or none. "
                "Their links open the file at its top, or are left out."
            )
        if self._bytes_to_colour < 0 or self._bytes_to_keep < 0:
            self._warnings.append("The page is large, so its last files have no syntax colours or no more context.")
        return page(
            opened.name,
            facts_of(self._files),
            summary,
            self._warnings,
            items,
            repeats_html(self._repeats, self._oddities),
        )

    def _read_digest(self, is_whole: bool) -> None:
        """A page may be passed on, so nothing comes from a file that it leaves out."""
        view, shown = self._opened.digest, set(self._files)
        self._runs = dict(view.runs())
        indexes = {index for index, file in view.files.items() if file in shown}
        self._oddities = view.whole.oddities if is_whole else []
        for repeat in view.whole.repeats if view.reading.folds_repeats else ():
            if indexes.issuperset(repeat.files):
                self._repeats.append(repeat)
            else:
                self._show_in_full([view.files[index] for index in indexes.intersection(repeat.files)], Fate.REPEATED)
        for file in view.whole.files:
            involved = {file.index, *(edit.old_file for edit in file.edits())}
            if indexes.issuperset(involved):
                self._moves[view.files[file.index]] = edits_in_moves(file)
            else:
                self._show_in_full([view.files[index] for index in indexes & involved], Fate.MOVED)

    def _show_in_full(self, files: list[Section], fate: Fate) -> None:
        """Lines are not folded if what explains them is left out."""
        for file in files:
            runs = self._runs.get(file, [])
            self._runs[file] = [Run(*run[:3], Fate.SHOWN) if run.fate is fate else run for run in runs]

    def _enriched(self, card: Card, file: Section) -> Card:
        change = card.changes[0]
        change.runs, change.moves = self._runs.get(file, []), self._moves.get(file, [])
        self._bytes_to_colour -= file.size if change.is_coloured else 0
        change.is_coloured &= self._bytes_to_colour >= 0
        fates = {run.fate for run in change.runs}
        labels = ["binary"] if file.path in self._texts and self._texts[file.path] is None else []
        if differences_in(change.moves):
            labels.append("changed in a move")
        elif fates and fates <= _LABELS.keys() and not self._opened.skipped.get(file):
            labels.append("only " + " and ".join(label for fate, label in _LABELS.items() if fate in fates))
        card.label = " · ".join(filter(None, [*labels, card.label]))
        self._add_file(change, has_gaps=file.status != "added" and file.lines <= limits.PAGE_LINES and bool(file.rows))
        return card

    def _unchanged_card(self, path: str) -> Card:
        """The lines round the findings in a file that the change does not touch."""
        lines = (self._texts.get(path) or b"").removesuffix(b"\n").split(b"\n") if self._texts.get(path) else []
        near = {
            found.line + step
            for found in self._findings[path]
            if found.line and found.side == "new"
            for step in range(-_CONTEXT, _CONTEXT + 1)
        }
        change = Change(path, "unchanged", numbered=True)
        for _, run in groupby(
            enumerate(sorted(near.intersection(range(1, len(lines) + 1)))), lambda pair: pair[1] - pair[0]
        ):
            numbers = [number for _, number in run]
            rows = [b" " + lines[number - 1] + b"\n" for number in numbers]
            change.hunks.append(Lines(Ranges([numbers[0]] * 2, [len(rows)] * 2), rows, b" " * len(rows), 0))
        self._add_file(change, has_gaps=True)
        return Card("", State.DONE, [change])

    def _add_file(self, change: Change, *, has_gaps: bool) -> None:
        """Its findings, the rest of its text, and whether the checkout has that same text."""
        text, worktree, resolved = self._texts.get(change.path), self._opened.worktree, self._opened.resolved
        change.findings = self._findings.pop(change.path, [])
        if text and has_gaps:
            self._bytes_to_keep -= len(text)
            change.text = text if self._bytes_to_keep >= 0 else None
        if worktree and resolved and resolved.new != WORKING and change.verb != "deleted":
            here = read_plain(worktree / change.path) if text is not None else None
            if not (worktree / change.path).exists():
                change.link = Link.NOTHING
            elif here is not None and here.replace(b"\r\n", b"\n") != text:
                change.link = Link.FILE
            self._differing += change.link is not Link.LINE

    def _item(self, card: Card, links: Links, number: int, lazy: bool, file: Section | None = None) -> Item:
        change, anchor = card.changes[0], f"c{number}"
        content = b"".join([as_bytes(change.path), *(line for hunk in change.hunks for line in hunk.lines)])
        return Item(
            card_html(card, links, counts=counts_of(file) if file else None, anchor=anchor, lazy=lazy),
            anchor,
            [change.path],
            " ".join([*change.sources, category := self._opened.category(file or Section(change.path))]),
            status=change.verb,
            category=category,
            findings=[clip(found.text, 200) for found in change.findings],
            identity=blake2b(
                content if change.hunks else content + str(self._opened.diff.checksum).encode(), digest_size=8
            ).hexdigest(),
            packed_text=base64.b64encode(zlib.compress(change.text, 1)).decode() if change.text else "",
        )


def _messages(opened: OpenDiff, reader: Reader) -> dict[str | None, str]:
    """The header and message of each commit in the diff."""
    notes = (section for section in opened.diff.sections if not section.path and section.commit)
    firsts = {commit: next(group).hunk(0) for commit, group in groupby(notes, key=lambda note: note.commit)}
    texts = {commit: reader.span(hunk.start, min(hunk.end, hunk.start + 20_000)) for commit, hunk in firsts.items()}
    return {commit: escape(decode(text).strip()) for commit, text in texts.items()}
