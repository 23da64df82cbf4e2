"""What became of the commits of an earlier version of a branch."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from diffchunk.git.engine import Engine
from diffchunk.git.history import commits_of, first_parent_line, read_commit
from diffchunk.git.model import NOTHING, Commit, Delta, Resolved
from diffchunk.git.patch_ids import SignedLines, deltas_of, lines_of, patch_id, telling_lines
from diffchunk.work import progress

_MOST_COMMITS = 300  # Past this many, commits are compared by their messages alone.
_MOST_BASE_COMMITS = 1000  # Past this many, only the sum of the base's changes is searched.


@dataclass(frozen=True)
class Landed:
    """The first commits of a branch, which the new base took in by a squash or a rebase."""

    commits: int
    start: str  # This is the parent of the first.
    end: str
    unsure: list[Delta]  # These are their changes to the files that the base has never had in just that version.


@dataclass(frozen=True)
class Tally:
    same: int
    amended: int
    new: int
    dropped: int
    landed: Landed | None

    def __str__(self) -> str:
        text = f"commits {self.same} the same, {self.amended} amended, {self.new} new, {self.dropped} dropped"
        return text + (f", {self.landed.commits} now in the base" if self.landed else "")


def compare_commits(engine: Engine, earlier: Resolved, now: Resolved) -> Tally:
    """A commit is the same if its message and changed lines are, and amended if its subject or those lines are."""
    had, has = _commits(engine, earlier, now.old), _commits(engine, now)
    before = [commit for commit in had.values() if commit.id not in has and len(commit.parents) < 2]
    after = [commit for commit in has.values() if commit.id not in had and len(commit.parents) < 2]
    is_few = len(before) + len(after) <= _MOST_COMMITS
    patches = {c.id: patch_id(engine, c) if is_few else c.message for c in (*before, *after) if before and after}
    found = Counter(same=sum(len(commit.parents) < 2 for commit in had.values() if commit.id in has))
    likenesses: list[tuple[str, Callable[[Commit], object]]] = [
        ("same", lambda commit: (patches[commit.id], commit.message)),
        ("amended", lambda commit: patches[commit.id]),
        ("amended", lambda commit: commit.subject),
    ]
    for word, key in likenesses:
        if before and after:
            shared = Counter(map(key, before)) & Counter(map(key, after))
            found[word] += shared.total()
            before, after = (_without(side, key, shared.copy()) for side in (before, after))
    gone = []
    for commit in reversed(first_parent_line(had, earlier.tip)) if is_few else ():
        if commit not in before or not commit.parents:
            break
        gone.append(commit)
    landed = _landed(engine, gone, now.old) if gone and now.old not in (NOTHING, earlier.old) else None
    return Tally(found["same"], found["amended"], len(after), len(before) - (landed.commits if landed else 0), landed)


def _commits(engine: Engine, sides: Resolved, *bases: str) -> dict[str, Commit]:
    return commits_of(engine, sides.tip, list({sides.old, sides.start, *bases} - {NOTHING}))


def _without(commits: list[Commit], key: Callable[[Commit], object], taken: Counter[Any]) -> list[Commit]:
    left = []
    for commit in commits:
        taken[key(commit)] -= 1
        if taken[key(commit)] < 0:
            left.append(commit)
    return left


def _landed(engine: Engine, gone: list[Commit], base: str) -> Landed | None:
    """The longest start of `gone` whose work the base has done too.

    A squash keeps only the lines that no later commit of that start replaced, so only those are looked for.
    """
    start = gone[0].parents[0]
    changes = [deltas_of(engine, commit) for commit in gone]
    base_changes = _changes_of_base(engine, start, base, {delta.path for deltas in changes for delta in deltas})
    in_base = _lines(engine, base_changes)
    own = [_lines(engine, deltas) for deltas in changes] if in_base else []
    if not any(lines & in_base for lines in own):
        return None
    for length in range(len(gone), 0, -1):
        progress.report("Comparing commits")
        end = gone[length - 1].id
        together = engine.between(start, end)
        lasting = _lines(engine, together)
        if lasting & in_base and all(_is_mostly_in(lines & lasting, in_base) for lines in own[:length]):
            versions = {(delta.path, delta.new) for delta in base_changes}
            return Landed(length, start, end, [each for each in together if (each.path, each.new) not in versions])
    return None


def _changes_of_base(engine: Engine, start: str, base: str, paths: set[bytes]) -> set[Delta]:
    """What the base has done to some files: in sum, and commit by commit, since it may have changed them again."""
    deltas = list(engine.between(start, base))
    commits = list(engine.walk(base, [start]))
    for commit in commits if len(commits) <= _MOST_BASE_COMMITS else ():
        progress.report("Comparing commits")
        deltas += deltas_of(engine, read_commit(engine, commit))
    return {delta for delta in deltas if delta.path in paths}


def _lines(engine: Engine, deltas: Iterable[Delta]) -> SignedLines:
    """Where a change has no lines, as in a binary file, the file's new version stands for them."""
    found: SignedLines = set()
    for delta in deltas:
        lines = [line for _, lines in lines_of(engine, [delta]) for line in lines if line[1:].strip()]
        found.update((delta.path, line) for line in lines or [f"+{delta.new}".encode()])
    return found


def _is_mostly_in(lines: SignedLines, others: SignedLines) -> bool:
    telling = telling_lines(lines)
    return 2 * len(telling & others) >= len(telling)
