"""The first look at a diff, in a few hundred words whatever its size."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from heapq import nlargest
from typing import Any

from diffchunk.analysis.rollup import Total, by_file, status_of, total, totals_by, totals_by_folder
from diffchunk.api.open_diff import OpenDiff
from diffchunk.chunking.budget import Budget
from diffchunk.git.model import NOTHING
from diffchunk.text.plain import clip, count, one_line, short_path, some
from diffchunk.tools.arguments import Category, Pattern
from diffchunk.tools.call import DiffCall, settings_notes
from diffchunk.tools.fitting import bracketed
from diffchunk.tools.surroundings import surroundings_lines, surroundings_record

_MOST_TOKENS = 1150  # This keeps it under 1,500 real tokens where the estimate is at its lowest.
_MESSAGE_SHARE = 0.3
_BAR = 20


def summarize_diff(call: DiffCall, pattern: Pattern = "", category: Category = "") -> str:
    call = call.scoped(pattern, category)
    room = call.budget.at_most(_MOST_TOKENS)
    following = _next_calls(call) if call.opened.sections else ""
    text = _fitted(call.opened, call.preamble(), room.less(following), bars=call.navigator.shell)
    if room.fits(text + following):
        return text + following
    following = "\n" + room.share(0.3).clip(f"More: {call.spelling.call('list_files')}") + "\n"
    return room.less(following).clip(text.rstrip()) + following


def summary_for_people(opened: OpenDiff, notices: list[str]) -> str:
    """The summary in a report or on a page, with bars and without hints."""
    room = Budget.of(0).at_most(_MOST_TOKENS)
    preamble = bracketed([*notices, *opened.warnings, *settings_notes(opened)], room.share(0.25))
    return _fitted(opened, preamble, room, bars=True)


def as_json(call: DiffCall, pattern: str, category: str) -> object:
    opened = call.scoped(pattern, category).opened
    return summary_record(opened) | {"warnings": opened.warnings}


def summary_record(opened: OpenDiff) -> dict[str, Any]:
    sums = total("", opened.included)
    return {
        "files": sums.files,
        "additions": sums.additions,
        "deletions": sums.deletions,
        "chunks": opened.chunk_count,
        "tokens": opened.total_tokens,
        "skipped": opened.skip_counts,
        "categories": [asdict(row) for row in totals_by(opened.included, opened.category)],
        "folders": [asdict(row) for row in totals_by_folder(opened.included)],
        "message": opened.resolved.message if opened.resolved else "",
        "since": opened.resolved.since if opened.resolved else "",
        **surroundings_record(opened),
    }


def _fitted(opened: OpenDiff, preamble: str, room: Budget, bars: bool) -> str:
    """The lists get shorter until the text fits, or until there are none."""
    folders, categories = totals_by_folder(opened.included), totals_by(opened.included, opened.category)
    overview = [*_range(opened, room.share(_MESSAGE_SHARE)), *_totals(opened)]
    surroundings = surroundings_record(opened)
    for rows in (10, 6, 3, 1, 0):
        lines = [
            *overview,
            *(surroundings_lines(surroundings, rows) if rows else ()),
            *_details(opened, folders, categories, rows, bars),
        ]
        text = preamble + "".join(line + "\n" for line in lines)
        if room.fits(text):
            break
    return text


def _range(opened: OpenDiff, message_room: Budget) -> Iterator[str]:
    if not (resolved := opened.resolved):
        return
    line = f"{clip(one_line(opened.name), 100)}: {resolved.label('old')} -> {resolved.label('new')}"
    if resolved.tip != NOTHING:
        line += f"; {count(resolved.ahead, 'commit')} ahead, {resolved.behind:,} behind"
    yield line
    if resolved.since:
        yield one_line(resolved.since)
    if resolved.message:
        yield message_room.clip("\n".join(f"> {one_line(text)}" for text in resolved.message.split("\n") if text))


def _totals(opened: OpenDiff) -> Iterator[str]:
    if scope := opened.scope.arguments():
        yield "Only " + " and ".join(f"the {name} {clip(one_line(value), 100)}" for name, value in scope.items())
    if not opened.sections:
        if not scope:  # The call has a notice for a scope that is empty.
            yield "No file has a diff." if opened.chunk_count else "No changes."
        return
    files = opened.included
    everything = total("", files)
    line = f"{count(everything.files, 'file')}, {everything.signed}"
    yield f"{line} ({_tally([status_of(file) for file in by_file(files)])})" if files else line
    if stages := [stage for file in by_file(files) if (stage := opened.stage(file[-1]))]:
        yield f"Not committed: {_tally(stages)}"
    if commits := {file.commit for file in files if file.commit}:
        yield f"From {count(len(commits), 'commit')}; a file counts once for each."
    yield f"Full read: {count(opened.chunk_count, 'chunk')}, about {count(opened.total_tokens, 'token')} as a raw diff"


def _tally(words: list[str]) -> str:
    return ", ".join(f"{number:,} {word}" for word, number in Counter(words).most_common())


def _details(opened: OpenDiff, folders: list[Total], categories: list[Total], rows: int, bars: bool) -> Iterator[str]:
    for reason, number in opened.skip_counts.items():
        names = [short_path(file.path) for file, why in opened.skipped.items() if why == reason]
        yield f"Skipped, {reason}: {number:,}" + (f" ({some(names, min(3, rows))})" if rows else "")
    if not rows or not opened.included:
        return
    yield "By category:"
    yield from _table(categories, None)
    yield "By folder:"
    if rest := folders[rows:]:
        sums = (sum(getattr(row, field) for row in rest) for field in ("files", "additions", "deletions"))
        folders = [*folders[:rows], Total(count(len(rest), "other folder"), *sums)]
    yield from _table(folders, max(row.changes for row in folders) if bars else None)
    if sum(row.files for row in folders) > len(folders):
        yield "Largest files:"
        for file in nlargest(min(rows, 8), opened.included, key=lambda file: file.additions + file.deletions):
            yield f"  {short_path(file.path)} +{file.additions:,} -{file.deletions:,}"


def _table(rows: list[Total], longest: int | None) -> Iterator[str]:
    texts = [f"  {short_path(row.name)} {count(row.files, 'file')} {row.signed}" for row in rows]
    for text, row in zip(texts, rows, strict=True):
        if longest:
            added, removed = (-(-number * _BAR // longest) for number in (row.additions, row.deletions))
            text = f"{text:{max(map(len, texts))}}  {'+' * added}{'-' * removed}".rstrip()
        yield text


def _next_calls(call: DiffCall) -> str:
    spell, opened, resolved = call.spelling.call, call.opened, call.opened.resolved
    scope = opened.scope.arguments()
    categories = set(map(opened.category, opened.included))
    calls = []
    if "migration" in categories:
        calls.append(spell("list_files", **scope | {"category": "migration"}))
    if "dependency" in categories:
        calls.append(spell("list_dependency_changes"))
    if resolved and resolved.ahead > 1:
        calls.append(spell("list_commits"))
    if resolved and resolved.behind and resolved.names:
        calls.append(spell("find_conflicts", ours=resolved.names[0], theirs=resolved.names[1]))
    if "source" in categories and resolved:
        calls.append(spell("list_symbol_changes", only="breaking", **scope))
    if opened.chunk_count > 3:
        calls.append(spell("search_diff"))
    if opened.chunk_count:
        calls.insert(0, f"{spell('get_digest', **scope)} to read it all for less")
    else:
        calls.append(spell("list_files", **scope))
    return f"Next: {'; '.join(calls)}\n"
