"""The replies that carry the diff itself: a chunk, and a file."""

from diffchunk.api.pages import Pages, require_in_range
from diffchunk.api.warnings import context_warnings, warnings_about
from diffchunk.chunking.budget import RULE, Budget
from diffchunk.diff.tokens import heaviest
from diffchunk.replies.context import Context
from diffchunk.replies.fitting import bracketed, split_text
from diffchunk.text import one_line


def chunk_reply(context: Context, number: int, include_context: bool, format: str, part: int) -> str:
    opened, budget = context.opened, context.budget
    chunk = opened.chunk(number)
    sections = [piece.section for piece in opened.pages.chunk(number).pieces]
    warnings = warnings_about(sections) + opened.source_warnings
    notes = context.notes(warnings) if include_context else context.notices + warnings

    def heading(files: str, is_served: bool) -> str:
        if is_served:
            opened.reading.mark(number)
        if not include_context:
            return ""
        following = next(opened.reading.unread(after=number), None)
        if context.spelling.shell and number == opened.chunk_count:  # a command knows nothing of earlier ones
            following = None
        return (
            f"=== Chunk {number} of {opened.chunk_count} ===\nFiles: {files}\nLines: {chunk.lines}\n"
            f"Next unread: {f'chunk {following}' if following else 'none'}\n"
        )

    rule = RULE * include_context
    files = ", ".join(map(one_line, chunk.files))
    room = budget.for_body().less(files)
    body, said = _first_to_fit(opened.pages, number, format, room)
    if room.fits(body):
        require_in_range("part", part, 1)
        head = heading(files, is_served=True)
        return head + bracketed(notes + said, budget.less(head + rule + body)) + rule + body
    # Only a header that takes most of a very small budget leads here.
    footer = heaviest(_footer(context, 9999, 99999))
    parts = split_text(opened.pages.text(number, format), budget.for_content().less(footer).share(0.8))
    require_in_range("part", part, len(parts))
    head = heading(budget.for_content().share(0.15).clip(files), is_served=part == len(parts))
    body = parts[part - 1] + _footer(context, part, len(parts), parts[part - 1])
    return head + bracketed(notes, budget.less(head + rule + body)) + rule + body


def file_reply(context: Context, name: str, format: str, context_lines: int | None, part: int) -> str:
    opened, budget = context.opened, context.budget
    path = opened.by_file.find(name)
    pages = opened.by_file.parts(path, format, context_lines)
    warnings = warnings_about(opened.by_file.sections[path]) + opened.source_warnings
    warnings += [] if opened.resolved else context_warnings(context_lines)
    notes = context.notes(warnings, only=["encoding", "context_lines"] if context_lines is None else ["encoding"])
    said: list[str] = []
    if pages.layout.cramped:
        parts = split_text(opened.file_text(path, format, context_lines), budget.for_content())
        require_in_range("part", part, total := len(parts))
        body = parts[part - 1]
    else:
        total = len(pages)
        body, said = _first_to_fit(pages, part, format, budget.for_body())
        if (first := pages.chunk(part).pieces[0].section).path and not first.parents:
            said = ["This is more of the line that was cut"]
    body += _footer(context, part, total, body)
    return bracketed(list(dict.fromkeys(notes + said)), budget.less(body)) + body


def _first_to_fit(pages: Pages, number: int, format: str, room: Budget) -> tuple[str, list[str]]:
    """The format that was asked for or else one that was packed for, with a note that says so."""
    text = pages.text(number, format)
    if room.fits(text) or format not in ("annotated", "folded"):
        return text, []
    if format == "annotated":
        return pages.text(number, format, lean=True), ["Old hunks have no context here, to fit"]
    return pages.text(number, "raw"), ["Not folded, to fit"]


def _footer(context: Context, part: int, total: int, body: str = "") -> str:
    if total == 1:
        return ""
    following = f"; next: {context.spelling.argument('part', part + 1)}" if part < total else ""
    return "\n" * (not body.endswith("\n")) + f"[Part {part} of {total}{following}]\n"
