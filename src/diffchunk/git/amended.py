"""A branch that was built on commits which its base has since amended or rebased."""

import re
from collections import defaultdict
from itertools import islice

from diffchunk.git.engine import Engine, MissingObject
from diffchunk.git.files import read_plain
from diffchunk.git.history import first_parent_line, read_commit
from diffchunk.git.model import Commit
from diffchunk.git.patch_ids import changed_lines, telling_lines

_MOST_COMMITS = 1000  # Of each side, only this many are looked at.
_AUTHOR_LINE = re.compile(rb"^author .*", re.MULTILINE)


def stale_commits(engine: Engine, base: str, tip: str, base_name: str) -> list[Commit]:
    """The first commits of a branch, up to the last of which the base has another version. The oldest comes first."""
    ours = {commit: read_commit(engine, commit) for commit in islice(engine.walk(tip, [base]), _MOST_COMMITS)}
    line = first_parent_line(ours, tip)[::-1]
    lookalikes: dict[object, list[Commit]] = defaultdict(list)
    for commit_id in islice(engine.walk(base, [tip]), _MOST_COMMITS) if len(ours) < _MOST_COMMITS else ():
        for mark in _marks(engine, theirs := read_commit(engine, commit_id)):
            lookalikes[mark].append(theirs)
    reflog = _reflog(engine, base_name)

    def has_other_version(commit: Commit) -> bool:
        others = {other for mark in _marks(engine, commit) for other in lookalikes[mark][-10:]}
        return any(commit.id.encode() in reflog or _are_alike(engine, commit, other) for other in others)

    stale = 0
    while stale < len(line) and has_other_version(line[stale]):
        stale += 1
    return line[:stale]


def _marks(engine: Engine, commit: Commit) -> list[object]:
    """Amending and rebasing keep a commit's subject, or else its author's date. A merge has no other version."""
    head = engine.read(commit.id).partition(b"\n\n")[0]
    return [(commit.author, commit.subject), *_AUTHOR_LINE.findall(head)] if len(commit.parents) < 2 else []


def _are_alike(engine: Engine, one: Commit, other: Commit) -> bool:
    """Whether both add half of the lines that the smaller adds. Where one adds none, its removed lines count."""
    try:
        first, second = (
            {(path, line) for path, lines in changed_lines(engine, commit) for line in lines if line[1:].strip()}
            for commit in (one, other)
        )
    except MissingObject:
        return False
    first, second = telling_lines(first), telling_lines(second)
    return bool(first & second) and 2 * len(first & second) >= min(len(first), len(second))


def _reflog(engine: Engine, name: str) -> bytes:
    """It has the ids of the commits that a branch once stood at."""
    refs = [ref for ref in engine.ref_names() if ref in (f"refs/heads/{name}", f"refs/remotes/{name}")]
    return b"".join(read_plain(engine.location.common_dir / "logs" / ref) or b"" for ref in refs)
