"""The commits of a range."""

from dataclasses import asdict
from typing import Annotated

from diffchunk.analysis.excerpts import excerpt
from diffchunk.analysis.search import Search
from diffchunk.git.model import Commit
from diffchunk.text.plain import as_bytes, clip, count, one_line, some
from diffchunk.tools.arguments import Offset, Pattern
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument
from diffchunk.tools.fitting import BRIEF_TOKENS, split_text

_MATCHING_LINES = 3


def list_commits(
    call: DiffCall,
    pattern: Pattern = "",
    offset: Offset = 0,
    query: Annotated[str, Argument("RE2, on subject and body.")] = "",
    bodies: Annotated[bool, Argument("Give whole messages.")] = False,
    changed: Annotated[str, Argument("RE2, on lines that a commit adds or removes.")] = "",
) -> str:
    """Without `bodies`, a commit that a query found comes with the lines of its body that match."""
    commits = call.opened.commits(pattern, query, changed)
    first_parents = sum(not commit.merged_by for commit in commits)
    head = call.preamble(call.opened.source_warnings, only=()) + count(len(commits), "commit")
    if first_parents < len(commits):
        head += f": {first_parents:,} on the first-parent line, then those that its merges brought"
    if not (query or bodies or changed):
        return call.page(head, map(_row, commits[offset:]), len(commits), offset, (first_parents, BRIEF_TOKENS))
    search, room = Search(query) if query else None, call.budget.share(0.4)
    rows = []
    for commit in commits:
        if search and not bodies:
            lines = [excerpt(line, column) for _, line, column in search.lines_in(as_bytes(commit.body))]
            lines = lines[:_MATCHING_LINES]
        else:
            lines = [line for line in commit.body.split("\n") if line.strip() and bodies]
        lines += [f"{each.path}:{each.line} {each.sign} {each.text}" for each in commit.lines[:_MATCHING_LINES]]
        if unlisted := commit.lines[_MATCHING_LINES:]:
            lines.append(f"and {count(len(unlisted), 'more line')}")
        text = "\n".join([_row(commit, whole=bodies), *(f"  {one_line(line)}" for line in lines)])
        rows += [piece.rstrip("\n") for piece in split_text(text, room)]
    return call.page_of(head, rows, offset)


def as_json(call: DiffCall, pattern: str, query: str, changed: str) -> object:
    commits = call.opened.commits(pattern, query, changed)
    return {"commits": [asdict(commit) for commit in commits], "warnings": call.opened.source_warnings}


def _row(commit: Commit, whole: bool = False) -> str:
    subject = commit.subject if whole else clip(commit.subject, 160)
    merge = f" (+{count(commit.brought, 'commit')})" if commit.brought else ""
    via = f" (via {commit.merged_by[:8]})" if commit.merged_by else ""
    branches = f" [{some([clip(name, 60) for name in commit.branches], 3)}]" if commit.branches else ""
    same = f" (the other side has this patch as {commit.same_as[:8]})" if commit.same_as else ""
    return one_line(f"{commit.id[:8]} {commit.date} {clip(commit.author, 40)}: {subject}{merge}{via}{branches}{same}")
