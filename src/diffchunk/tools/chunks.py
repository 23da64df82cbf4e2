"""Listing, finding and reading chunks."""

from typing import Annotated, Any

from diffchunk.api.reading.pages import DEFAULT_FORMAT, require_in_range
from diffchunk.api.reading.warnings import warnings_about
from diffchunk.api.results import ChunkInfo
from diffchunk.chunking.budget import RULE, Budget
from diffchunk.text.plain import count, one_line, some
from diffchunk.tools.arguments import Category, Format, Offset, Part, Pattern
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument, Printed
from diffchunk.tools.fitting import bracketed, compact, require_offset, split_text
from diffchunk.tools.parts import first_to_fit, with_footer

_UnreadOnly = Annotated[bool, Argument("Leave out what this server has served to anyone.", in_commands=False)]
_Heading = Annotated[bool, Argument("Put a heading on top.", flags=("--heading/--no-heading",))]


def list_chunks(
    call: DiffCall, offset: Offset = 0, unread_only: _UnreadOnly = False, pattern: Pattern = "", category: Category = ""
) -> str:
    """An offset is the number of chunks to pass over, read or not, so reading between pages loses none."""
    return compact(_listing(call.scoped(pattern, category), offset, unread_only))


def _listing(call: DiffCall, offset: int, unread_only: bool) -> dict[str, Any]:
    opened = call.opened
    require_offset(offset, opened.chunk_count)
    entries: list[dict[str, Any]] = []
    reply = {"chunks": entries, "total_token_count": opened.total_tokens, "total_chunks": opened.chunk_count}
    reply |= {"skipped": opened.skip_counts} | call.json_notes()
    numbers: range | list[int] = range(offset + 1, opened.chunk_count + 1)
    if unread_only:
        unread = opened.unread_chunks()
        reply["unread_chunks"] = len(unread)
        numbers = [number for number in unread if number > offset]
    room = call.budget.less(compact(reply | {"next_offset": str(opened.chunk_count)}))
    for number in numbers:
        entry = _entry(opened.chunk(number))
        if (left := room.less(compact(entry) + ",")).overdrawn:
            if entries:
                reply["next_offset"] = number - 1
                break
            entry = _shortened(entry, room)
            left = room.less(compact(entry) + ",")
        entries.append(entry)
        room = left
    if not call.budget.fits(compact(reply)):  # The smallest budgets hold an entry or the notes, but not both.
        reply.pop("settings", None)
        if "warnings" in reply:
            reply["warnings"] = ["see load_diff"]
    return reply


def list_as_json(call: DiffCall, offset: int, pattern: str, category: str) -> object:
    return _listing(call.scoped(pattern, category), offset, unread_only=False)


def list_as_text(call: DiffCall, offset: int, pattern: str, category: str) -> str:
    call = call.scoped(pattern, category)
    opened = call.opened
    skipped = "".join(f"; {number:,} skipped ({reason})" for reason, number in opened.skip_counts.items())
    head = call.preamble() + f"{count(opened.chunk_count, 'chunk')}, about {opened.total_tokens:,} tokens{skipped}"
    rows = (_row(opened.chunk(number + 1)) for number in range(offset, opened.chunk_count))
    return call.page(head, rows, opened.chunk_count, offset)


def _row(chunk: ChunkInfo) -> str:
    names = some([*map(one_line, chunk.files)], 2) or "text between files"
    part = f" (part {chunk.part})" if chunk.part else ""
    return f"{chunk.number:4} {chunk.lines:5} lines {chunk.tokens:5} tokens  {names}{part}"


def _entry(chunk: ChunkInfo) -> dict[str, Any]:
    paths = list(chunk.files)
    split = chunk.part if paths else None
    what = f"part {split}" if split else count(len(paths), "file") if paths else "text between files"
    return {
        "chunk": chunk.number,
        "files": paths,
        "file_details": [{"path": path, "lines": lines} for path, lines in chunk.files.items()],
        "lines": chunk.lines,
        "token_count": chunk.tokens,
        "summary": f"{what}, {count(chunk.lines, 'line')}",
        "parent_file": paths[0] if split else None,
        "sub_chunk_index": split,
    }


def _shortened(entry: dict[str, Any], room: Budget) -> dict[str, Any]:
    """An entry that would not fit by itself loses names. The chunk still has them."""
    entry |= {"summary": "names left out", "parent_file": None}
    for key in ("file_details", "files"):
        while entry[key] and not room.fits(compact(entry)):
            entry[key] = entry[key][: len(entry[key]) // 2]
    return entry


def get_chunk(
    call: DiffCall,
    chunk_number: Annotated[int, Argument("From 1.")],
    include_context: _Heading = True,
    format: Format = DEFAULT_FORMAT,
    part: Part = 1,
    pattern: Pattern = "",
    category: Category = "",
) -> str:
    call = call.scoped(pattern, category)
    opened, budget, spelling = call.opened, call.budget, call.spelling
    chunk = opened.chunk(chunk_number)
    sections = [piece.section for piece in opened.pages.chunk(chunk_number).pieces]
    warnings = warnings_about(sections) + opened.source_warnings

    files = ", ".join(map(one_line, chunk.files))
    room = budget.for_body().less(files)
    body, fallback_notes = first_to_fit(opened.pages, chunk_number, format, room, spelling)
    if room.fits(body):
        parts = [body]
    else:  # Only a header that takes most of a very small budget leads here.
        footer = with_footer("", 9999, 99999, spelling)
        text = opened.pages.text(chunk_number, format, spelling)
        parts = split_text(text, budget.for_content().less(footer).share(0.8))
        files, fallback_notes = budget.for_content().share(0.15).clip(files), []
    require_in_range("part", part, len(parts))
    if part == len(parts):
        call.note_served(opened.pages, chunk_number, format)
    notes = (call.notes(warnings) if include_context else call.notices + warnings) + fallback_notes
    body = with_footer(parts[part - 1], part, len(parts), spelling)
    head, rule = (_heading(chunk, opened.chunk_count, files), RULE) if include_context else ("", "")
    return head + bracketed(notes, budget.less(head + rule + body)) + rule + body


def _heading(chunk: ChunkInfo, last: int, files: str) -> str:
    """The next chunk is always the next in order, since the server can't tell one reader from another."""
    following = f"chunk {chunk.number + 1}" if chunk.number < last else "none"
    return f"=== Chunk {chunk.number} of {last} ===\nFiles: {files}\nLines: {chunk.lines}\nNext unread: {following}\n"


def find_chunks_for_files(call: DiffCall, pattern: Pattern, offset: Offset = 0) -> list[str]:
    """The reply is the numbers, and a second block if there is more to say."""
    numbers, remarks = _found(call, pattern, offset)
    return [compact(numbers), remarks] if remarks else [compact(numbers)]


def _found(call: DiffCall, pattern: str, offset: int) -> tuple[list[int], str]:
    """As many of the numbers as fit, and what more there is to say."""
    opened, spelling = call.opened, call.spelling
    files = opened.matching(pattern or ",")  # An empty pattern is an error here, and does not mean every file.
    numbers = sorted({number for file in files for number in opened.pages.layout.numbers_of(file)})
    require_offset(offset, len(numbers))
    notes = list(call.notices)
    if skipped := [f"{one_line(file.path)} ({opened.skipped[file]})" for file in files if file in opened.skipped]:
        notes.append(f"Skipped, so in no chunk; {spelling.call('get_file_diff')} reads them: {some(skipped)}.")
    shown, room = numbers[offset:], call.budget.share(0.6)
    if not room.fits(compact(shown)):
        shown = shown[: room.prefix(compact(shown)).count(",")]  # A number that a comma follows is whole.
        end = offset + len(shown)
        notes.insert(0, f"{len(numbers) - end} more: {spelling.argument('offset', end)}")
    return shown, bracketed(notes, call.budget.less(compact(shown)))


def find_as_json(call: DiffCall, pattern: str, offset: int) -> Printed:
    numbers, remarks = _found(call, pattern, offset)
    return Printed(numbers, remarks=remarks)


def find_as_text(call: DiffCall, pattern: str, offset: int) -> Printed:
    numbers, remarks = _found(call, pattern, offset)
    return Printed(" ".join(map(str, numbers)) or "No chunk holds such a file.", remarks=remarks)
