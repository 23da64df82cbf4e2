"""The cards of a change, one at a time. The one-file page makes them all, and the live page makes those in view."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import groupby

from diffchunk.api.open_diff import OpenDiff
from diffchunk.cards.card import body_html, framed
from diffchunk.cards.diffs import BULK, File, file_card, files_of, sections_on_page
from diffchunk.cards.folding import POSSIBLE_SLIP, Folding, digest_for_page
from diffchunk.cards.links import Links
from diffchunk.cards.markup import address_of, escape
from diffchunk.cards.model import Card, Link
from diffchunk.cards.page import Item
from diffchunk.cards.secret_files import SecretFiles
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section
from diffchunk.git.files import read_plain
from diffchunk.git.model import WORKING
from diffchunk.records.model import Finding
from diffchunk.render.pieces import line_endings
from diffchunk.text.plain import as_bytes, decode

UNCHANGED = "unchanged"
_OPEN_LINES = 2500  # The first cards start open, until they hold this many lines.

_ORDER = ("source", "migration", "api", "config", "dependency", "ci", "test", "docs", *BULK, "binary")
_MOST_LINES_OPEN = 500  # In a large change, a longer card starts closed.
_HUNK_HEADING = re.compile(rb"\n@@[^\n]*")
_MESSAGE_BYTES = 20_000

Texts = Mapping[str, bytes | None]  # The new text of some files. A binary one has None.


@dataclass(frozen=True)
class Entry:
    """One card of the page."""

    file: File
    address: str
    category: str
    is_changed: bool = True  # An unchanged file has a card for the sake of its findings.
    starts_open: bool = False
    is_secret: bool = False  # The card shows none of its lines.

    @property
    def rank(self) -> tuple[bool, int, bool]:
        """Source comes first, and in each category the deleted files come last."""
        return not self.is_changed, _ORDER.index(self.category), self.file.status == "deleted"

    @property
    def has_gaps(self) -> bool:
        """Whether the file has lines that its hunks leave out, and that can be opened."""
        first, *others = self.file.sections
        return not (others or first.status in ("added", "deleted") or first.binary or self.is_secret)


class DiffCards:
    def __init__(self, opened: OpenDiff, pattern: str, links: Links) -> None:
        sections = sections_on_page(opened, pattern)
        self.opened, self.sections, self._links = opened, sections, links
        self._paths = {section.path for section in sections}
        self._left_out = {section.path for section in opened.diff.sections} - self._paths - {""}
        self._secrets = SecretFiles(opened)
        self.is_small = sum(section.lines for section in sections) <= _OPEN_LINES
        files = files_of(sections)
        # Findings belong to the last section of a path, so that one has the plain address.
        later = Counter(file.path for file in files)
        self._changed = []
        for file in files:
            later[file.path] -= 1
            address = address_of(file.path) + (f"@{later[file.path]}" if later[file.path] else "")
            self._changed.append(self._entry(file, address, is_changed=True))

    def folding(self) -> Folding:
        """This needs the digest, which takes a while for a large change."""
        shown = [section for section in self.sections if section.path not in self._secrets]
        # A possible slip quotes an edit, which may be in any file that was there before.
        hidden = set(self.opened.diff.sections).difference(shown)
        has_all_edits = all(section.status == "added" for section in hidden if section.path)
        return Folding(digest_for_page(self.opened, shown), shown, with_slips=has_all_edits)

    def shown(self, findings: list[Finding]) -> list[Finding]:
        """Of a file that is left out, the page tells only what a check says about it as a whole."""
        return [
            self._secrets.without_values(found)
            for found in findings
            if found.path not in self._left_out or (found.check and not found.line)
        ]

    def unchanged(self, findings: list[Finding]) -> list[Entry]:
        """Cards for the files that have findings and that the change does not touch."""
        paths = sorted({finding.path for finding in findings} - self._paths - self._left_out - {""})
        entries = [self._entry(File((Section(path),)), address_of(path), is_changed=False) for path in paths]
        return [replace(entry, starts_open=True) for entry in entries]

    def entries(self, findings: list[Finding], *, with_unchanged: bool = True) -> list[Entry]:
        """Files with open findings come first, and then source. A diff of several commits keeps its order."""
        urgent = urgent_paths(findings)
        entries = [*(self.unchanged(findings) if with_unchanged else ()), *self._changed]
        if len({section.commit for section in self.sections}) <= 1:
            entries.sort(key=lambda entry: (entry.file.path not in urgent, *entry.rank))
        room = _OPEN_LINES
        for at, entry in enumerate(entries):
            is_routine = entry.category in BULK or not any(section.rows for section in entry.file.sections)
            is_routine |= not self.is_small and entry.file.lines > _MOST_LINES_OPEN
            if entry.file.path in urgent or (not is_routine and entry.file.lines <= room):
                entries[at] = replace(entry, starts_open=True)
                room -= entry.file.lines
        return entries

    def body(self, entry: Entry, text: bytes | None, folding: Folding | None, most_lines: int, colours: bool) -> str:
        """With the file's new `text`, the gaps between the hunks can be opened."""
        with self.opened.diff.open() as reader:
            card = file_card(self.opened, reader, entry.file, most_lines, is_secret=entry.is_secret)
        change = card.changes[0]
        change.is_coloured, change.keeps_long_lines = colours, True
        change.text = text if entry.has_gaps and entry.file.lines <= most_lines else None
        if folding and len(entry.file.sections) == 1:
            change.folds = folding.folds[entry.file.sections[0]]
        return body_html(card, self._links)

    def item(self, reader: Reader, entry: Entry, body: str, texts: Texts | None) -> Item:
        """`texts` is None if the files were not read."""
        file, content = entry.file, self._content(reader, entry.file)
        card = self._head(reader, entry, texts)
        if b"\r\n" in content:
            endings = line_endings([lines for section in file.sections for lines in reader.content(section)])
            card.label = " · ".join(filter(None, [endings, card.label]))
        change = card.changes[0]
        return Item(
            framed(card, self._links, body, file.counts if entry.is_changed else None, entry.address),
            entry.address,
            [file.path],
            " ".join([*change.sources, entry.category]),
            status=change.verb,
            category=entry.category,
            identity=blake2b(as_bytes(file.path) + content, digest_size=8).hexdigest(),
            commit=file.sections[0].commit or "",
            lines=file.lines,
            starts_open=entry.starts_open,
        )

    def labels(self, folding: Folding) -> dict[str, str]:
        """What the digest adds to the heads of cards, by their addresses."""
        last_sections = {entry.address: entry.file.sections[-1] for entry in self._changed}
        labels = {address: folding.label(it) for address, it in last_sections.items() if it not in self.opened.skipped}
        return {address: label for address, label in labels.items() if label}

    def holding(self, text: str) -> list[str]:
        """The addresses of the cards whose hunks hold the text, in any case."""
        with self.opened.diff.open() as reader:
            return [
                entry.address
                for entry in self._changed
                if not entry.is_secret and text.lower() in decode(lines_of(reader, entry.file)).lower()
            ]

    def messages(self, reader: Reader) -> dict[str, str]:
        """The header and message of each commit in the diff, as HTML."""
        notes = (section for section in self.opened.diff.sections if not section.path and section.commit)
        firsts = {commit: next(group).hunk(0) for commit, group in groupby(notes, key=lambda note: note.commit or "")}
        return {
            commit: escape(decode(reader.span(hunk.start, min(hunk.end, hunk.start + _MESSAGE_BYTES))).strip())
            for commit, hunk in firsts.items()
        }

    def link(self, entry: Entry, texts: Texts | None) -> Link:
        """A link leads to a line only if the checkout is known to have the text that the card shows."""
        worktree, resolved, path = self.opened.worktree, self.opened.resolved, entry.file.path
        if not (worktree and resolved) or resolved.new == WORKING or entry.file.status == "deleted":
            return Link.LINE
        if not os.path.exists(os.path.join(worktree, path)):
            return Link.NOTHING
        if texts is None:
            return Link.FILE
        here = read_plain(worktree / path) if texts.get(path) is not None else None
        return Link.FILE if here is not None and here.replace(b"\r\n", b"\n") != texts[path] else Link.LINE

    def _entry(self, file: File, address: str, *, is_changed: bool) -> Entry:
        category = self.opened.category(file.sections[-1])
        return Entry(file, address, category, is_changed, is_secret=file.path in self._secrets)

    def _head(self, reader: Reader, entry: Entry, texts: Texts | None) -> Card:
        """A card with just enough lines to link to the first that changed."""
        card = file_card(self.opened, reader, entry.file, 0)
        change = card.changes[0]
        change.link, change.verb = self.link(entry, texts), change.verb if entry.is_changed else UNCHANGED
        if change.link is Link.LINE and (first := next(reader.content(entry.file.sections[-1]), None)):
            change.hunks = [first]
        if texts and texts.get(entry.file.path, b"") is None and not entry.file.is_binary:
            card.label = " · ".join(filter(None, ["binary", card.label]))
        return card

    def _content(self, reader: Reader, file: File) -> bytes:
        """What a "viewed" tick vouches for. It has no line numbers, and nothing of any other file."""
        if lines := lines_of(reader, file):
            return lines
        header = b"".join(map(reader.header, file.sections))
        content_is_unknown = file.is_binary and b"\nindex " not in header
        return header + (str(self.opened.diff.checksum).encode() if content_is_unknown else b"")


def lines_of(reader: Reader, file: File) -> bytes:
    """The lines of all its hunks, with no `@@` lines. They are read at once, as a release has very many hunks."""
    spans = (
        reader.span(reader.ranges(section.hunk(0))[1], section.hunk(section.hunk_count - 1).end)
        for section in file.sections
        if section.rows
    )
    return _HUNK_HEADING.sub(b"", b"".join(spans))


def urgent_paths(findings: list[Finding]) -> set[str]:
    """The files with an open finding. A possible slip is too unsure to count."""
    return {finding.path for finding in findings if finding.is_open and finding.check != POSSIBLE_SLIP}
