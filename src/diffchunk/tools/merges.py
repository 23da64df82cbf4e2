"""Predicting a merge."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from diffchunk.api.questions.merging import Merge
from diffchunk.git.model import HEAD, Clash, Conflict
from diffchunk.text.plain import clip, count, one_line
from diffchunk.tools.arguments import Offset
from diffchunk.tools.call import Call
from diffchunk.tools.declaration import Argument, Printed
from diffchunk.tools.fitting import bracketed
from diffchunk.tools.uses import use_records, use_rows, use_tally

_BRIEF_TOKENS = 260  # Once the paths are given, the first page takes clashing lines only up to this size.
_CLASH_LINES = 4


def find_conflicts(
    call: Call,
    repo_path: str | Path,
    ours: Annotated[str, Argument()] = HEAD,
    theirs: Annotated[str, Argument("Default: the upstream branch.")] = "",
    offset: Offset = 0,
) -> str:
    return _reply(call, call.navigator.conflicts(repo_path, ours or HEAD, theirs), offset)


def as_text(call: Call, repo_path: str, ours: str, theirs: str, offset: int) -> Printed:
    merge = call.navigator.conflicts(repo_path, ours, theirs)
    return Printed(_reply(call, merge, offset), findings=bool(merge.conflicts or merge.broken.sure))


def as_json(call: Call, repo_path: str, ours: str, theirs: str) -> Printed:
    merge = call.navigator.conflicts(repo_path, ours, theirs)
    record: dict[str, Any] = {"conflicts": [*map(conflict_record, merge.conflicts)]}
    record |= use_records(merge.broken)
    if merge.broken.not_parsed:
        record["not_parsed"] = [*map(asdict, merge.broken.not_parsed)]
    if merge.warnings:
        record["warnings"] = merge.warnings
    return Printed(record, findings=bool(merge.conflicts or merge.broken.sure))


def conflict_row(conflict: Conflict) -> str:
    return f"{one_line(conflict.path)}: {conflict.kind}"


def conflict_record(conflict: Conflict) -> dict[str, str]:
    return {"path": conflict.path, "kind": conflict.kind}


def _reply(call: Call, merge: Merge, offset: int) -> str:
    verdict = "No conflict in the text" if merge.broken.sure else "Clean: no conflicts"
    verdict = count(len(merge.conflicts), "conflict") if merge.conflicts else verdict
    head = bracketed(call.notices + merge.warnings, call.budget.share(0.25))
    head += f"{verdict} merging {merge.theirs} into {merge.ours}; {merge.ahead:,} ahead, {merge.behind:,} behind"
    rows = [*map(conflict_row, merge.conflicts)]
    if tally := use_tally(merge.broken):
        head += f"\nIn the merged code: {tally}"
    rows += use_rows(merge.broken)
    conflicted = {conflict.path for conflict in merge.conflicts}
    rows += [
        one_line(f"not parsed: {file.path}: {file.reason}")
        for file in merge.broken.not_parsed
        if file.path not in conflicted
    ]
    essential = len(rows)
    rows += [_clash_rows(conflict.path, clash) for conflict in merge.conflicts for clash in conflict.clashes]
    return call.page_of(head, rows, offset, (essential, _BRIEF_TOKENS))


def _clash_rows(path: str, clash: Clash) -> str:
    rows = [f"{one_line(path)}:{clash.line}"]
    for name, lines in (("ours", clash.ours), ("theirs", clash.theirs)):
        rows += [f"  {name}: {clip(line.strip(), 120)}" for line in lines[:_CLASH_LINES]] or [f"  {name}: (nothing)"]
        if len(lines) > _CLASH_LINES:
            rows.append(f"  {name}: ({len(lines) - _CLASH_LINES} more)")
    return "\n".join(rows)
