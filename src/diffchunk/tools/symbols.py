"""The definitions that changed, the API breaks among them, and the uses that were left behind."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Annotated, NamedTuple

from diffchunk.api.open_diff import OpenDiff
from diffchunk.changes.model import NO_PARSER, Change, SymbolChange
from diffchunk.diff.tokens import weigh_text
from diffchunk.errors import require_choice
from diffchunk.text.plain import clip, count, one_line
from diffchunk.tools.arguments import Category, Offset, Pattern
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument
from diffchunk.tools.uses import use_records, use_rows, use_tally

_KINDS = ("all", "public", "breaking")
_SHARE_OF_DIFF = 0.085  # This keeps the list under a tenth of the diff in real tokens.
_SMALL_WEIGHT = 10_000  # A list of about 300 tokens is not worth shortening.


class _Row(NamedTuple):
    heading: str  # It stands above the row, unless the row before has the same.
    text: str


def list_symbol_changes(
    call: DiffCall,
    only: Annotated[str, Argument(choices=_KINDS)] = _KINDS[0],
    offset: Offset = 0,
    pattern: Pattern = "",
    category: Category = "",
) -> str:
    call = call.scoped(pattern, category)
    report = call.opened.symbol_changes()
    chosen = _chosen(report.symbols, only)
    symbol_rows, shortened = _shortest_needed(call.opened, chosen)
    rows = [_Row("", row) for row in use_rows(report.broken)]
    rows += [_Row("", one_line(f"not parsed: {file.path}: {file.reason}")) for file in report.not_parsed]
    rows += symbol_rows
    head = [_tally(chosen, only), use_tally(report.broken), shortened]
    preamble = call.preamble([*report.warnings, *call.opened.source_warnings], ["include_patterns", "exclude_patterns"])
    return call.page(preamble + "\n".join(filter(None, head)), _under_headings(rows[offset:]), len(rows), offset)


def as_json(call: DiffCall, only: str, pattern: str, category: str) -> object:
    opened = call.scoped(pattern, category).opened
    report = opened.symbol_changes()
    return {
        "symbols": [*map(asdict, _chosen(report.symbols, only))],
        **use_records(report.broken),
        "checked": {
            "resolved": report.broken.resolved,
            "by_name": report.broken.by_name,
            "not_checked": report.broken.not_checked,
        },
        "not_parsed": [*map(asdict, report.not_parsed)],
        "warnings": report.warnings + opened.warnings,
    }


def _chosen(changes: list[SymbolChange], only: str) -> list[SymbolChange]:
    require_choice("value of only", only, _KINDS)
    return [row for row in changes if only == "all" or (row.public if only == "public" else row.breaking)]


def _tally(changes: list[SymbolChange], only: str) -> str:
    kinds = Counter(row.change for row in changes if row.name)
    noun = "symbol change" if only == "all" else f"{only} symbol change"
    tally = ", ".join(f"{kinds[kind]:,} {kind}" for kind in Change if kinds[kind])
    text = f"{count(kinds.total(), noun)}: {tally}" if kinds else f"No {noun}"
    if only != "breaking" and (breaking := sum(bool(row.breaking) for row in changes)):
        text += f"; {breaking:,} breaking"
    return text + (". * marks public" if only == "all" and any(row.public for row in changes) else "")


def _shortest_needed(opened: OpenDiff, changes: list[SymbolChange]) -> tuple[list[_Row], str]:
    """The rows, in the fullest form that costs at most a tenth of the diff, and a note on what is left out."""
    most = max(_SMALL_WEIGHT, _SHARE_OF_DIFF * sum(file.weight for file in opened.included))
    tests = {file.path for file in opened.included if opened.category(file) == "test"}
    steps: list[tuple[str, Callable[[list[SymbolChange]], list[SymbolChange]], Callable[[SymbolChange], bool]]] = [
        ("", list, lambda row: False),
        ("new symbols have no signature", _without_signatures, lambda row: False),
        ("members are counted with their type", _without_members, lambda row: False),
        ("tests are counted by file", list, lambda row: row.path in tests),
        ("other symbols that are not public too", list, lambda row: row.path in tests or not row.public),
        ("and so is all that is not breaking", list, lambda row: True),
    ]
    notes = []
    for note, shorten, is_minor in steps:
        changes = shorten(changes)
        notes += [note] if note else []
        rows = list(_rows(changes, is_minor))
        if weigh_text("\n".join(_under_headings(rows))) <= most:
            break
    return rows, f"Shortened: {'; '.join(notes)}. The command's --json has every row." if notes else ""


def _without_signatures(changes: list[SymbolChange]) -> list[SymbolChange]:
    return [replace(row, detail="") if row.change is Change.ADDED and row.name else row for row in changes]


def _without_members(changes: list[SymbolChange]) -> list[SymbolChange]:
    whole = {(row.path, row.change, row.name) for row in changes if row.change in (Change.ADDED, Change.REMOVED)}

    def owner(row: SymbolChange) -> tuple[str, Change, str] | None:
        parts = row.name.split(".")
        keys = ((row.path, row.change, ".".join(parts[:length])) for length in range(1, len(parts)))
        return None if row.breaking else next((key for key in keys if key in whole), None)

    members = Counter(map(owner, changes))
    return [
        replace(row, detail=count(number, "member")) if (number := members[row.path, row.change, row.name]) else row
        for row in changes
        if not owner(row)
    ]


def _rows(changes: list[SymbolChange], is_minor: Callable[[SymbolChange], bool]) -> Iterator[_Row]:
    """A file's minor changes are counted in one row, which stands where the first of them would."""
    kept: list[SymbolChange | str] = []  # A path stands for its counts.
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    without_parser = 0
    for row in changes:
        if row.kind == "file" and row.detail == NO_PARSER:
            without_parser += 1
        elif row.kind != "file" and not row.breaking and is_minor(row):
            kept += [] if row.path in counts else [row.path]
            counts[row.path][row.change if row.name else "other"] += 1
        else:
            kept.append(row)
    for each in kept:
        if isinstance(each, str):
            yield _Row(one_line(each), " " + ", ".join(f"{number} {word}" for word, number in counts[each].items()))
        else:
            yield _Row(one_line(each.path), " " + one_line(_text(each)))
    if without_parser:
        yield _Row("", f"{count(without_parser, 'other file')} changed, with no parser or generated.")


def _text(row: SymbolChange) -> str:
    if row.kind == "other":
        return f"{row.line} other lines"
    words = [f"file {row.change}" if row.kind == "file" else f"{row.line} {row.change}"]
    if row.name:
        signature = row.detail if row.detail.startswith("(") else ""
        kind = "" if row.kind in ("function", "method") else f"{row.kind} "
        words.append(f"{kind}{'*' if row.public else ''}{clip(row.name, 200)}{signature}")
    if row.old_name or row.old_path:
        words.append("from " + " in ".join(filter(None, [row.old_name, row.old_path])))
    text = " ".join(words) + (f": {row.detail}" if row.detail and not row.detail.startswith("(") else "")
    return text + (f"; BREAKING: {row.breaking}" if row.breaking else "")


def _under_headings(rows: list[_Row]) -> Iterator[str]:
    heading = ""
    for row in rows:
        yield row.text if row.heading in ("", heading) else f"{row.heading}\n{row.text}"
        heading = row.heading
