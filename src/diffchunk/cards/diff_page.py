"""A change as one file to review it in. What the file has room for goes to findings first, and then to source."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import blake2b

from diffchunk import limits
from diffchunk.cards.colours import bytes_to_colour
from diffchunk.cards.diff_cards import DiffCards, Entry, Texts, lines_of
from diffchunk.cards.diffs import BULK, File, facts_of
from diffchunk.cards.digest_rows import repeats_html
from diffchunk.cards.line_html import file_lines_html
from diffchunk.cards.markup import packed
from diffchunk.cards.model import Link
from diffchunk.cards.page import EAGER_LINES, Mode, page, summary_html
from diffchunk.cards.threads import threads_of
from diffchunk.diff.document import Reader
from diffchunk.records.model import Finding
from diffchunk.text.plain import as_bytes, count
from diffchunk.work import progress

_FILES_AT_ONCE = 200


class _Allowance:
    """Some bytes to spend, and how many files had to go without."""

    def __init__(self, size: int) -> None:
        self._left = size
        self.refused = 0

    def grants(self, size: int) -> bool:
        if size > self._left:
            self.refused += 1
            return False
        self._left -= size
        return True


def diff_page(cards: DiffCards, findings: list[Finding], summary: str, *, plain: bool, is_later_round: bool) -> str:
    """With `plain`, it holds the diff and the given findings, and nothing that is worked out or read beyond them."""
    opened, folding = cards.opened, None if plain else cards.folding()
    findings = cards.shown([*findings, *(folding.slips if folding else ())])
    entries = cards.entries(findings)
    is_lazy, room = sum(entry.file.lines for entry in entries) > EAGER_LINES, limits.PAGE_LINES
    colours, context_colours = _Allowance(limits.PAGE_COLOURED_BYTES), _Allowance(limits.PAGE_COLOURED_BYTES)
    context = _Allowance(limits.PAGE_CONTEXT_BYTES)
    items, versions, differing = [], {}, 0
    with_findings = {finding.path for finding in findings}
    with opened.diff.open() as reader:
        messages = cards.messages(reader)
        for done, (entry, texts) in enumerate(_with_texts(cards, entries, plain)):
            progress.report("Making cards", done, len(entries))
            file, is_bulk = entry.file, entry.category in BULK
            text = texts.get(file.path) if entry.has_gaps else None
            needs_no_room = file.path in with_findings and not entry.is_changed
            if text and ((is_bulk and is_lazy and file.path not in with_findings) or file.lines > room):
                text = None
            if text and not (needs_no_room or context.grants(len(text))):
                text = None
            is_coloured = not is_bulk and colours.grants(bytes_to_colour(file.path, lines_of(reader, file)))
            body = cards.body(entry, text, folding, room, is_coloured)
            room = max(0, room - file.lines)
            item = cards.item(reader, entry, packed(body) if is_lazy else body, texts)
            if text:
                is_coloured = not is_bulk and context_colours.grants(bytes_to_colour(file.path, text))
                item = replace(
                    item, context=packed("\n".join(file_lines_html(file.path, text, is_coloured=is_coloured)))
                )
            items.append(replace(item, message=messages.pop(item.commit, "")))
            versions[entry.address] = _version(reader, file, texts.get(file.path))
            differing += cards.link(entry, texts) is not Link.LINE
    return page(
        opened.name,
        facts_of(cards.sections),
        "",
        [*opened.warnings, *_warnings(differing, colours, context_colours, context)],
        items,
        (repeats_html(folding.repeats) if folding else "") + summary_html(summary),
        Mode.FILE,
        {
            "threads": threads_of(findings, old_side_is_earlier=is_later_round),
            "labels": cards.labels(folding) if folding else {},
            "versions": versions,
            # It keeps one repository's remarks from another's, and does not tell where the repository is.
            "origin": blake2b(as_bytes(str(opened.worktree)), digest_size=6).hexdigest(),
            "oldSide": "earlier version" if is_later_round else "old side",
        },
    )


def _version(reader: Reader, file: File, text: bytes | None) -> str:
    """A remark in the browser keeps its line only while this stays the same. It covers the lines and their numbers."""
    version = blake2b(text or b"", digest_size=8)
    for section in file.sections:
        if section.rows:
            version.update(reader.span(section.hunk(0).start, section.hunk(section.hunk_count - 1).end))
    return version.hexdigest()


def _with_texts(cards: DiffCards, entries: list[Entry], plain: bool) -> Iterator[tuple[Entry, Texts]]:
    """The files are read a few at a time, so that a large release is never all in memory."""
    for start in range(0, len(entries), _FILES_AT_ONCE):
        some = entries[start : start + _FILES_AT_ONCE]
        wanted = [entry.file.path for entry in some if entry.file.status != "deleted" and not entry.file.is_binary]
        texts = {} if plain else cards.opened.new_texts(wanted, limits.PAGE_FILE_BYTES)
        yield from ((entry, texts) for entry in some)


def _warnings(differing: int, colours: _Allowance, context_colours: _Allowance, context: _Allowance) -> Iterator[str]:
    if differing:
        yield (
            f"The checkout has another version of {count(differing, 'file')}, or none. "
            "Their links open the file at its top, or are left out."
        )
    lacks = [
        f"{what} for {count(allowance.refused, 'file')}"
        for allowance, what in ((colours, "colours"), (context, "more context"), (context_colours, "coloured context"))
        if allowance.refused
    ]
    if lacks:
        yield f"The page is large, so it leaves out {' and '.join(lacks)}. `diffchunk open` has them for every file."
