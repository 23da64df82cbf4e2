"""The commits of a range."""

import re
from collections.abc import Container
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

from diffchunk.disk.patterns import Patterns
from diffchunk.git.engine import Engine
from diffchunk.git.model import NOTHING, Commit
from diffchunk.git.trees import changes_between, file_finder
from diffchunk.text.plain import decode
from diffchunk.work import progress

_PARENT = re.compile(rb"^parent (\w+)", re.MULTILINE)
_AUTHOR = re.compile(rb"^author (.*?) ?<", re.MULTILINE)
_COMMITTED = re.compile(rb"^committer .*> (\d{1,11}) ([+-])(\d\d)(\d\d)", re.MULTILINE)


def read_commit(engine: Engine, commit_id: str) -> Commit:
    """The date is the committer's, in the committer's time zone: when the change came in, which `since` goes by."""
    head, _, message = engine.read(commit_id).partition(b"\n\n")
    author, committed = _AUTHOR.search(head), _COMMITTED.search(head)
    seconds, sign, hours, minutes = committed.groups() if committed else (b"0", b"+", b"0", b"0")
    zone = timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
    subject, _, body = decode(message).replace("\r\n", "\n").strip().partition("\n\n")
    return Commit(
        commit_id,
        tuple(parent.decode() for parent in _PARENT.findall(head)),
        int(seconds),
        f"{datetime.fromtimestamp(int(seconds), UTC) + zone:%Y-%m-%d}",
        decode(author[1]) if author else "",
        " ".join(subject.split()),
        body=body.strip("\n"),
    )


def first_parent(engine: Engine, commit: Commit, present: Container[str] = ()) -> str:
    """What a commit's changes are measured against. In a shallow clone, the oldest commit adds everything.

    The commits in `present` are known to be in the repository, which saves looking them up.
    """
    return next((parent for parent in commit.parents[:1] if parent in present or engine.commit_id(parent)), NOTHING)


def first_parent_line(commits: dict[str, Commit], tip: str) -> list[Commit]:
    """Those of the commits that lead to the tip by first parents, newest first."""
    line = []
    while tip in commits:
        line.append(commits[tip])
        tip = next(iter(commits[tip].parents), NOTHING)
    return line


def commits_of(engine: Engine, tip: str, without: list[str]) -> dict[str, Commit]:
    commits: dict[str, Commit] = {}
    for commit_id in engine.walk(tip, without):
        progress.report("Reading commits", len(commits))
        commits[commit_id] = read_commit(engine, commit_id)
    return commits


def list_commits(engine: Engine, start: str, tip: str, patterns: Patterns | None) -> list[Commit]:
    """The first-parent line, newest first, and then the commits that its merges brought."""
    if tip == NOTHING:
        return []
    commits = commits_of(engine, tip, [] if start == NOTHING else [start])
    line = {commit.id: commit for commit in first_parent_line(commits, tip)}
    merged_by: dict[str, str] = {}
    for merge in reversed(list(line.values())):
        before, pending = len(merged_by), list(merge.parents[1:])
        while pending:
            if (at := pending.pop()) in commits and at not in line and at not in merged_by:
                merged_by[at] = merge.id
                pending += commits[at].parents
        line[merge.id] = replace(merge, brought=len(merged_by) - before)
    ordered = [
        *line.values(),
        *(replace(c, merged_by=merged_by.get(c.id)) for c in commits.values() if c.id not in line),
    ]
    if not patterns:
        return ordered
    matches, file_in = cache(lambda path: patterns.matches(decode(path))), file_finder(engine)
    paths = [path.encode() for path in patterns.exact_paths]

    def touches(commit: Commit) -> bool:
        progress.report("Reading commits")
        parent = first_parent(engine, commit, commits)
        if paths and all(b"\\" not in path for path in paths):  # A backslash may spell a byte that is not UTF-8.
            return any(file_in(parent, path) != file_in(commit.id, path) for path in paths)
        return any(matches(delta.path) for delta in changes_between(engine, parent, commit.id))

    return list(filter(touches, ordered))
