"""The JSON replies: what was loaded, the chunks, and the chunks of some files."""

from typing import Any

from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.records import ChunkInfo
from diffchunk.chunking.budget import Budget
from diffchunk.diff.tokens import heaviest
from diffchunk.replies.context import Context
from diffchunk.replies.fitting import bracketed, compact, require_offset
from diffchunk.text import count, one_line, some


def _totals(opened: OpenDiff) -> dict[str, Any]:
    files = {file.path for file in opened.sections if file not in opened.skipped}
    return {"chunks": opened.chunk_count, "files": len(files), "total_lines": opened.total_lines}


def _file_path(opened: OpenDiff, budget: Budget) -> str:
    return budget.share(0.25).clip(one_line(str(opened.path) if opened.resolved else opened.name))


def loaded(context: Context) -> str:
    opened = context.opened
    reply = _totals(opened) | {"file_path": _file_path(opened, context.budget)}
    reply |= {"files_excluded": opened.skip_counts.get("excluded", 0), "skipped": opened.skip_counts}
    return compact(reply | context.json_notes())


def sessions(diffs: list[OpenDiff], budget: Budget) -> str:
    entries = [
        {"file_path": _file_path(opened, budget)}
        | _totals(opened)
        | ({"rev_range": budget.share(0.1).clip(opened.name)} if opened.resolved else {})
        for opened in diffs
    ]
    reply = {"loaded": bool(diffs), "total_sessions": len(diffs), "sessions": entries}
    while not budget.fits(compact(reply)) and entries:
        entries.pop()
    return compact(reply)


def chunk_list(context: Context, offset: int, unread_only: bool) -> str:
    """An offset is the number of chunks to pass over, read or not, so reading between pages loses none."""
    opened = context.opened
    require_offset(offset, opened.chunk_count)
    entries: list[dict[str, Any]] = []
    reply = {"chunks": entries, "total_token_count": opened.total_tokens, "total_chunks": opened.chunk_count}
    reply |= {"skipped": opened.skip_counts} | context.json_notes()
    numbers: range | list[int] = range(offset + 1, opened.chunk_count + 1)
    if unread_only:
        unread = list(opened.reading.unread())
        reply["unread_chunks"] = len(unread)
        numbers = [number for number in unread if number > offset]
    room = context.budget.less(compact(reply | {"next_offset": heaviest(str(opened.chunk_count))}))
    for number in numbers:
        entry = _entry(opened.chunk(number))
        if not room.fits(compact(entry) + ","):
            if entries:
                reply["next_offset"] = number - 1
                break
            entry = _shortened(entry, room)
        entries.append(entry)
        room = room.less(compact(entry) + ",")
    if not context.budget.fits(compact(reply)):  # the smallest budgets hold an entry or the notes, not both
        reply.pop("settings", None)
        reply |= {"warnings": ["see load_diff"]} if "warnings" in reply else {}
    return compact(reply)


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


def chunks_for_files(context: Context, pattern: str, offset: int) -> list[str]:
    """The numbers, and a second block if there is more to say."""
    opened, spelling = context.opened, context.spelling
    files = opened.matching(pattern or ",")
    numbers = sorted({number for file in files for number in opened.pages.layout.numbers_of(file)})
    require_offset(offset, len(numbers))
    notes = list(context.notices)
    if skipped := [f"{one_line(file.path)} ({opened.skipped[file]})" for file in files if file in opened.skipped]:
        notes.append(f"Skipped, so in no chunk; {spelling.call('get_file_diff')} reads them: {some(skipped)}.")
    text = compact(numbers[offset:])
    if not (room := context.budget.share(0.6)).fits(text):
        text = room.prefix(text).rpartition(",")[0] + "]"
        shown = offset + text.count(",") + 1
        notes.insert(0, f"{len(numbers) - shown} more: {spelling.argument('offset', shown)}")
    return [text, bracketed(notes, context.budget.less(text))] if notes else [text]
