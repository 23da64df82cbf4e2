"""The first look at a diff, in a few hundred words whatever its size."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from heapq import nlargest
from typing import Any

from diffchunk.analysis.rollup import Total, total, totals_by, totals_by_folder
from diffchunk.api.open_diff import OpenDiff
from diffchunk.git.model import INDEX, NOTHING, WORKING
from diffchunk.replies.context import Context
from diffchunk.text import clip, count, one_line, some

_MOST_TOKENS = 1150  # so that it is under 1,500 where the estimate is at its lowest
_BAR = 20
_SIDES = {INDEX: "the index", WORKING: "the working tree", NOTHING: "nothing"}


def summary_reply(context: Context, *, bars: bool = False, hints: bool = True) -> str:
    """Lists get shorter until it fits."""
    opened = context.opened
    room = context.budget.at_most(_MOST_TOKENS)
    folders, categories = totals_by_folder(opened.sections), totals_by(opened.sections, opened.category)
    following = _next_calls(context, {category.name for category in categories}) if hints and opened.sections else ""
    overview = list(_overview(context))
    for rows in (10, 6, 3, 1, 0):
        lines = [*overview, *_details(context, folders, categories, rows, bars)]
        text = context.preamble() + "".join(line + "\n" for line in lines)
        if room.fits(text + following):
            return text + following
    following = f"\nMore: {context.spelling.call('list_files')}\n"
    return room.less(following).clip(text.rstrip()) + following


def summary_record(opened: OpenDiff) -> dict[str, Any]:
    sums = total("", opened.sections)
    return {
        "files": sums.files,
        "additions": sums.additions,
        "deletions": sums.deletions,
        "chunks": opened.chunk_count,
        "tokens": opened.total_tokens,
        "skipped": opened.skip_counts,
        "categories": [asdict(row) for row in totals_by(opened.sections, opened.category)],
        "folders": [asdict(row) for row in totals_by_folder(opened.sections)],
    }


def _overview(context: Context) -> Iterator[str]:
    opened = context.opened
    if resolved := opened.resolved:
        old, new = (_SIDES.get(side, side[:10]) for side in (resolved.old, resolved.new))
        distance = f"; {count(resolved.ahead, 'commit')} ahead, {resolved.behind:,} behind" * (resolved.tip != NOTHING)
        yield f"{clip(one_line(opened.name), 100)}: {old} -> {new}{distance}"
    if not opened.sections:
        yield "No file has a diff." if opened.chunk_count else "No changes."
        return
    statuses = Counter(file.status for file in opened.sections).most_common()
    everything = total("", opened.sections)
    yield f"{count(everything.files, 'file')}, {everything.signed} ({', '.join(f'{n:,} {s}' for s, n in statuses)})"
    if commits := {file.commit for file in opened.sections if file.commit}:
        yield f"From {count(len(commits), 'commit')}; a file counts once for each."
    yield f"Full read: {count(opened.chunk_count, 'chunk')}, about {count(opened.total_tokens, 'token')}"


def _details(context: Context, folders: list[Total], categories: list[Total], rows: int, bars: bool) -> Iterator[str]:
    opened = context.opened
    for reason, number in opened.skip_counts.items():
        names = [_short(file.path) for file, why in opened.skipped.items() if why == reason]
        yield f"Skipped, {reason}: {number:,}" + (f" ({some(names, min(3, rows))})" if rows else "")
    if not rows or not opened.sections:
        return
    yield "By category:"
    yield from _table(categories, None)
    yield "By folder:"
    if rest := folders[rows:]:
        sums = (sum(getattr(row, field) for row in rest) for field in ("files", "additions", "deletions"))
        folders = [*folders[:rows], Total(count(len(rest), "other folder"), *sums)]
    yield from _table(folders, max(row.changes for row in folders) if bars else None)
    if len(opened.sections) > len(folders):
        yield "Largest files:"
        for file in nlargest(min(rows, 8), opened.sections, key=lambda file: file.additions + file.deletions):
            yield f"  {_short(file.path)} +{file.additions:,} -{file.deletions:,}"


def _table(rows: list[Total], longest: int | None) -> Iterator[str]:
    texts = [f"  {_short(row.name)} {count(row.files, 'file')} {row.signed}" for row in rows]
    for text, row in zip(texts, rows, strict=True):
        if longest:
            added, removed = (-(-number * _BAR // longest) for number in (row.additions, row.deletions))
            text = f"{text:{max(map(len, texts))}}  {'+' * added}{'-' * removed}".rstrip()
        yield text


def _short(path: str) -> str:
    path = one_line(path)
    return path if len(path) <= 90 else "…" + path[-89:]


def _next_calls(context: Context, categories: set[str]) -> str:
    call, opened = context.spelling.call, context.opened
    calls = [
        call("list_files", category="migration") * ("migration" in categories),
        call("list_dependency_changes") * ("dependency" in categories),
        call("list_commits") * bool(opened.resolved and opened.resolved.ahead > 1),
        call("find_conflicts") * bool(opened.resolved and opened.resolved.behind),
        call("search_diff") * (opened.chunk_count > 3),
        f"{call('get_chunk', format='folded')} from 1 to read it all" if opened.chunk_count else call("list_files"),
    ]
    return f"Next: {'; '.join(filter(None, calls))}\n"
