"""Listing the changed files, reading one file's changes, and reading any file whole."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, get_args

from diffchunk import limits
from diffchunk.analysis.rollup import total
from diffchunk.api.open_diff import FILE_SIDES, OpenDiff
from diffchunk.api.questions.function_context import FunctionContext
from diffchunk.api.reading.pages import DEFAULT_FORMAT, Pages, require_in_range
from diffchunk.api.reading.warnings import context_warnings, warnings_about
from diffchunk.api.results import FileInfo, FileText
from diffchunk.diff.model import Kind, Section, Status
from diffchunk.errors import DiffchunkError, require_choice
from diffchunk.git.model import Stage
from diffchunk.records import store
from diffchunk.text.plain import clip, count, one_line, some
from diffchunk.tools.arguments import Category, Format, Offset, Part, Pattern
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument
from diffchunk.tools.fitting import bracketed, split_text
from diffchunk.tools.parts import first_to_fit, with_footer

_STATUSES = (*get_args(Status), Stage.STAGED.value, Stage.UNSTAGED.value, Stage.UNTRACKED.value)
_ORDERS = ("path", "size")
_LINE_RANGE = re.compile(r"L?(\d{1,12})(?:\s*([-–:,]|\.\.)\s*L?(\d{1,12})?)?")

_FilePath = Annotated[str, Argument("From the top folder.")]


def list_files(
    call: DiffCall,
    pattern: Pattern = "",
    category: Category = "",
    offset: Offset = 0,
    status: Annotated[str, Argument(choices=_STATUSES)] = "",
    sort: Annotated[str, Argument(choices=_ORDERS)] = _ORDERS[0],
) -> str:
    files = _chosen(call.opened, pattern, category, status, sort)
    sums = total("", files)
    head = f"{call.preamble()}{count(sums.files, 'file')}, {sums.signed}"
    return call.page(head, (file_row(call.opened.describe(file)) for file in files[offset:]), len(files), offset)


def list_as_json(call: DiffCall, pattern: str, category: str, status: str, sort: str) -> object:
    files = map(call.opened.describe, _chosen(call.opened, pattern, category, status, sort))
    return {"files": [asdict(file) | {"chunks": list(file.chunks)} for file in files], "warnings": call.opened.warnings}


def _chosen(opened: OpenDiff, pattern: str, category: str, status: str, sort: str) -> list[Section]:
    require_choice("sort", sort, _ORDERS)
    files = opened.matching(pattern, category)
    if status:
        require_choice("status", status, _STATUSES)
        wanted = {status, Stage.PARTLY_STAGED} if status in (Stage.STAGED, Stage.UNSTAGED) else {status}
        files = [file for file in files if file.status in wanted or opened.stage(file) in wanted]
    return sorted(files, key=lambda file: -file.additions - file.deletions) if sort == "size" else files


def file_row(file: FileInfo) -> str:
    words = [one_line(file.path), file.status]
    if file.old_path:
        words.append(f"from {one_line(file.old_path)}")
    if not file.binary:
        words.append(f"+{file.additions} -{file.deletions}")
    elif file.category != "binary":
        words.append("binary")
    facts = [" ".join([*words, file.category])]
    if file.skipped:
        facts.append(f"skipped: {file.skipped}")
    elif len(file.chunks) == 1:
        facts.append(f"chunk {file.chunks[0]}")
    else:
        facts.append(f"chunks {file.chunks[0]}-{file.chunks[-1]}")
    if file.commit:
        facts.append(f"commit {file.commit[:10]}")
    if file.stage:
        facts.append(file.stage)
    return ", ".join(facts)


def get_file_diff(
    call: DiffCall,
    file_path: _FilePath,
    format: Format = DEFAULT_FORMAT,
    context_lines: Annotated[int | None, Argument("Unchanged lines round each change.", in_commands=False)] = None,
    part: Part = 1,
    function_context: Annotated[
        bool, Argument("Whole functions as context.", flags=("-W", "--function-context"))
    ] = False,
) -> str:
    opened, budget, spelling = call.opened, call.budget, call.spelling
    path = opened.by_file.find(file_path, spelling)
    pages, warnings = _with_functions(call, path, format, context_lines) if function_context else (None, [])
    pages = pages or opened.by_file.parts(path, format, context_lines)
    warnings += warnings_about(opened.by_file.sections[path]) + opened.source_warnings
    if not opened.resolved:
        warnings += context_warnings(context_lines)
    notes: list[str] = []
    if pages.layout.cramped:
        parts = split_text(opened.file_text(path, format, context_lines), budget.for_content())
        notes += ["The budget is too small for whole functions"] if function_context else []
        require_in_range("part", part, last := len(parts))
        body = parts[part - 1]
        served = range(1, len(pages) + 1) if part == last else range(0)
    else:
        last, served = len(pages), range(part, part + 1)
        body, fallback_notes = first_to_fit(pages, part, format, budget.for_body(), spelling)
        notes += fallback_notes
        if pages.chunk(part).pieces[0].section.kind is Kind.REST_OF_LINE:
            notes.append("This is more of the line that was cut")
    for number in served:
        call.note_served(pages, number, format)
    notes[:0] = call.notes(warnings, only=["encoding", "context_lines"] if context_lines is None else ["encoding"])
    body = with_footer(body, part, last, spelling)
    return bracketed(list(dict.fromkeys(notes)), budget.less(body)) + body


def _with_functions(call: DiffCall, path: str, format: str, context: int | None) -> tuple[Pages | None, list[str]]:
    """The parts of a file with whole functions as context, if they can be had, and what to say about them."""
    opened = call.opened
    file = opened.by_file.sections[path][0]
    if not opened.resolved:
        return None, ["A diff file has only the context that it was made with. A repository can give whole functions."]
    if file.status in ("added", "deleted") or not file.rows:
        return None, []
    try:
        old, new = opened.code.symbols("old", file.old_path or path), opened.code.symbols("new", path)
    except DiffchunkError as error:
        return None, [f"{error.cause} So it has the usual context."]
    cut = FunctionContext(old, new, opened.settings.built_context if context is None else context)
    pages = opened.by_file.parts_cut_by(path, format, cut)
    if not (names := list(cut.too_long)):
        return pages, []
    whole = call.spelling.call("read_file", file_path=path, symbol=names[0])
    return pages, [f"Over {limits.FUNCTION_LINES} lines, so not whole: {some(names, 3)}. See {whole}"]


def read_file(
    call: DiffCall,
    file_path: _FilePath,
    side: Annotated[str, Argument(choices=FILE_SIDES)] = FILE_SIDES[0],
    lines: Annotated[str, Argument("Such as 108-150.")] = "",
    offset: Offset = 0,
    symbol: Annotated[str, Argument("Such as Cart.total.")] = "",
) -> str:
    """A line that is longer than a reply goes on in further rows, each with the line's number and an ellipsis."""
    file = call.opened.read_file(file_path, side)
    numbers = _wanted_lines(call, file, side, lines, symbol)
    room = call.budget.share(0.4)
    rows = []
    for number in numbers:
        line = file.lines[number - 1]
        first, *rest = [line] if room.surely_fits(line) else split_text(line, room)
        rows.append(f"{number} {first}")
        rows += [f"{number}…{piece}" for piece in rest]
    if call.review:
        _note_read(
            call,
            file.path,
            is_whole=len(numbers) == len(file.lines) and call.budget.share(0.9).fits("\n".join(rows)) and not offset,
        )
    head = call.preamble([], only=["encoding"])
    assert call.opened.resolved
    head += f"{one_line(file.path)} in {call.opened.resolved.label(side)}, {count(len(file.lines), 'line')}"
    return call.page_of(head, rows, offset)


def _note_read(call: DiffCall, path: str, is_whole: bool) -> None:
    """Reading a file shows its changes only if all of it was added or deleted."""
    assert call.review
    statuses = [file.status for file in call.opened.by_file.sections.get(path, ())]
    with call.counting() as reviews:
        reviews.note(call.review, store.READ, [path])
        if is_whole and statuses in (["added"], ["deleted"]):
            reviews.note(call.review, store.FILE, [path])


def read_as_json(call: DiffCall, file_path: str, side: str, lines: str, symbol: str) -> object:
    file = call.opened.read_file(file_path, side)
    rows = [
        {"line": number, "text": file.lines[number - 1]} for number in _wanted_lines(call, file, side, lines, symbol)
    ]
    return {"path": file.path, "revision": file.revision, "total_lines": len(file.lines), "lines": rows}


def _wanted_lines(call: DiffCall, file: FileText, side: str, lines: str, symbol: str) -> Sequence[int]:
    if not symbol.strip():
        return _line_numbers(file, lines)
    if lines.strip():
        raise DiffchunkError("Both lines and symbol are given.", "Give one of them.")
    found = call.opened.definitions(file.path, symbol, side)
    return sorted({number for one in found for number in range(one.start, max(one.line, one.end) + 1)})


def _line_numbers(file: FileText, lines: str) -> range:
    """lines = number | number "-" [number]"""
    if not lines.strip():
        return range(1, len(file.lines) + 1)
    if not (match := _LINE_RANGE.fullmatch(lines.strip())):
        raise DiffchunkError(f"Can't read {clip(lines, 40)!r} as lines.", "Write them like 108-150, 108- or 108.")
    first = int(match[1])
    last = int(match[3] or max(first, len(file.lines))) if match[2] else first
    if last < first:
        raise DiffchunkError(f"The lines {lines} end before they start.", "Write them like 108-150.")
    if first > len(file.lines) or not last:
        raise DiffchunkError(f"{file.path} has no line {first}.", f"It has {count(len(file.lines), 'line')}.")
    return range(max(1, first), min(last, len(file.lines)) + 1)
