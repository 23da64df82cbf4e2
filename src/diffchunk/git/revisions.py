"""From what a user writes for a range to ids."""

import difflib
import math
import re
from bisect import bisect_left
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import islice
from typing import TypeVar

from diffchunk.errors import DiffchunkError
from diffchunk.git import requests
from diffchunk.git.engine import Engine
from diffchunk.git.files import read_plain
from diffchunk.git.history import read_commit
from diffchunk.git.model import EMPTY_TREES, HEAD, INDEX, NOTHING, WORKING, Commit, Resolved
from diffchunk.text.plain import clip, count, some

T = TypeVar("T")

_RANGE = re.compile(r"((?:[^{]|\{[^}]*\})*?)(\.\.\.?)(.*)")
_AGO = re.compile(
    r"(?:(?:the )?(?:last|past) )?(\d{1,6}|[a-z]+?)?[ .]*(second|minute|hour|day|week|month|year)s?(?:[ .]ago)?"
)
_NUMBERS = {None: 1, "a": 1, "an": 1} | {
    word: value
    for value, word in enumerate(("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 1)
}
_MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_DEEPEN = "Fetch more history with `git fetch --unshallow`."
_remembered: dict[tuple[object, ...], object] = {}


def resolve(engine: Engine, rev_range: str, since: str) -> Resolved:
    """range = [side | "unstaged"] | [rev] (".." | "...") [rev | side] | rev ["^!"] | request

    side = "working" | "staged"
    """
    spec = rev_range.strip()
    if request := requests.named(engine, spec):
        spec = f"{request.base_ref}...{request.head_ref}"
    if since.strip():
        return _since(engine, spec, since.strip())
    if spec in ("", WORKING, INDEX):
        return Resolved(head_id(engine), spec or WORKING, untracked=spec != INDEX)
    if spec == "unstaged":
        return Resolved(INDEX, WORKING)
    if parts := _RANGE.fullmatch(spec[:1000]):
        return _range(engine, parts[1].strip() or HEAD, parts[2], parts[3].strip() or HEAD)
    commit = commit_id(engine, spec.removesuffix("^!"))
    parent = _first_parent(engine, commit)
    ahead, behind = divergence(engine, commit, parent)
    message = read_commit(engine, commit).message
    return Resolved(parent, commit, parent, commit, ahead, behind, warnings=_lone_branch(engine, spec), message=message)


def main_branch(engine: Engine) -> str | None:
    """The branch that others are merged into: the remote's default, or else the first of the usual names."""
    target = engine.symbolic_target("refs/remotes/origin/HEAD") or ""
    for name in (target.removeprefix("refs/remotes/origin/"), engine.config("init.defaultBranch"), *_MAIN_BRANCHES):
        if name and engine.commit_id(f"refs/heads/{name}"):
            return name
        if name and engine.commit_id(f"refs/remotes/origin/{name}"):
            return f"origin/{name}"
    return None


def _lone_branch(engine: Engine, name: str) -> tuple[str, ...]:
    """People who name a branch mostly mean its work, and not its last commit."""
    if name == HEAD or not re.fullmatch(r"[^~^:@]+", name):
        return ()
    if not any(engine.commit_id(f"refs/{kind}/{name}") for kind in ("heads", "remotes")):
        return ()
    warning = f"{name} is a branch, and this is only its last commit. For what HEAD adds to it, use {name}...HEAD"
    main = main_branch(engine)
    if main and main.removeprefix("origin/") != name.removeprefix("origin/"):
        warning += f"; for all that it adds to {main}, use {main}...{name}"
    return (warning + ".",)


def commit_id(engine: Engine, name: str) -> str:
    spelled = re.sub(r"@\{(u|upstream)\}", "@{upstream}", name, flags=re.IGNORECASE)
    if name.isprintable() and (found := engine.commit_id(spelled)):
        return found
    if "@{upstream}" in spelled:
        raise DiffchunkError(
            f"{spelled.partition('@{')[0] or 'The current branch'} has no upstream branch.",
            "Name the other branch (such as origin/main), or set one with `git branch --set-upstream-to`.",
        )
    if name == HEAD:
        raise DiffchunkError("The repository has no commit yet.", "Leave the range empty to see the working tree.")
    names = [re.sub("^refs/(heads|tags|remotes)/", "", ref) for ref in engine.ref_names()]
    stem = re.sub(r"[~^][~^\d]*$", "", name[:1000])
    if stem != name and engine.commit_id(stem):
        hint = _DEEPEN if _shallow(engine) else f"The history of {stem} does not go back that far."
    elif name.isdecimal() and len(name) < 7:
        hint = f"For a pull request, run `diffchunk pr {name}`, and then use '#{name}'."
    elif near := [n for n in names if n.endswith(f"/{stem}")] or difflib.get_close_matches(stem[:200], names, 3):
        hint = f"Did you mean {' or '.join(near[:3])}?"
    else:
        hint = "Use a commit, a branch, a tag, A..B, A...B, working, staged or unstaged."
        hint += f" Known here: {', '.join(names[:5])}." if names else ""
    raise DiffchunkError(f"Unknown revision {clip(name, 100)!r}.", hint)


def merge_base(engine: Engine, one: str, other: str, names: str) -> str:
    base = _remember(engine, engine.merge_base, one, other)
    if not base:
        raise DiffchunkError(
            f"{names} have no common ancestor{' in this shallow clone' if _shallow(engine) else ''}.",
            _DEEPEN if _shallow(engine) else "Their histories are unrelated. A..B compares them directly.",
        )
    return base


def divergence(engine: Engine, tip: str, start: str) -> tuple[int, int]:
    """How many commits only `tip` has, and how many only `start`."""
    if NOTHING not in (tip, start):
        return _remember(engine, engine.ahead_behind, tip, start)

    def all_commits(tip: str, _: str) -> int:
        return sum(1 for _ in engine.walk(tip, []))

    ahead = 0 if tip == NOTHING else _remember(engine, all_commits, tip, start)
    return ahead, 0


def _range(engine: Engine, left: str, dots: str, right: str) -> Resolved:
    start = NOTHING if len(left) > 6 and any(tree.startswith(left) for tree in EMPTY_TREES) else commit_id(engine, left)
    uncommitted = right in (WORKING, INDEX)
    tip = head_id(engine) if uncommitted else commit_id(engine, right)
    related = dots == "..." and NOTHING not in (start, tip)
    old = merge_base(engine, start, tip, f"{left} and {'HEAD' if uncommitted else right}") if related else start
    ahead, behind = divergence(engine, tip, start)
    warnings = []
    if behind and dots == "..":
        warnings.append(
            f"{left} has {count(behind, 'commit')} that {right} lacks, shown here as if undone. "
            + _better_range(engine, left, right, start, tip)
        )
    if ahead and behind and related:
        warnings += _amended_base(engine, left, right, start, tip)
    return Resolved(
        old,
        right if uncommitted else tip,
        start,
        tip,
        ahead,
        behind,
        untracked=right == WORKING,
        warnings=tuple(warnings),
        message=read_commit(engine, tip).message if ahead == 1 and not uncommitted else "",
        names=(left, HEAD if uncommitted else right),
    )


def _amended_base(engine: Engine, left: str, right: str, start: str, tip: str) -> list[str]:
    def stale(start: str, tip: str) -> list[Commit]:
        from diffchunk.git.amended import stale_commits  # It loads libgit2, which the server leaves to its workers.

        return stale_commits(engine, start, tip, left)

    if not (commits := _remember(engine, stale, start, tip)):
        return []
    subjects = some([repr(clip(commit.subject, 50)) for commit in commits], 2)
    rest = (
        f"For the rest alone, use {commits[-1].id[:10]}..{right}."
        if commits[-1].id != tip or right in (WORKING, INDEX)
        else ""
    )
    return [
        f"This range includes {count(len(commits), 'commit')} of which {left} has another version, "
        f"amended or rebased: {subjects}. {rest}".strip()
    ]


def _better_range(engine: Engine, left: str, right: str, start: str, tip: str) -> str:
    """After a rebase, the left side is an earlier version of the right, and their merge base is far back."""

    def is_earlier_version(start: str, tip: str) -> bool:
        theirs, ours = (
            {read_commit(engine, commit).subject for commit in islice(engine.walk(one, [other]), 100)}
            for one, other in ((start, tip), (tip, start))
        )
        return len(theirs & ours) * 2 >= len(theirs)

    if not _remember(engine, is_earlier_version, start, tip):
        return f"For what {right} did, use {left}...{right}."
    base = main_branch(engine) or "BASE"
    return f"It looks like an earlier version: for what changed, use {base}...{right} with since {left}."


def _since(engine: Engine, spec: str, since: str) -> Resolved:
    if ".." in spec or spec == "unstaged":
        raise DiffchunkError(
            "A period goes with one revision, not a range.", "Give a branch, or for an earlier head, a range A...B."
        )
    if not _is_time(since) and since.isprintable() and engine.commit_id(since):
        raise DiffchunkError(
            f"{clip(since, 60)} is a revision, and the changes since one need a range with its base.",
            f"Give one such as {main_branch(engine) or 'main'}...{spec or HEAD}.",
        )
    moment = parse_time(since, datetime.now().astimezone()).timestamp()
    uncommitted = spec in (WORKING, INDEX)
    tip = commit_id(engine, HEAD if uncommitted or not spec else spec)
    old = _last_before(engine, tip, moment)
    warnings = [f"The history starts after {since!r}, so all of it is shown."] if old == NOTHING else []
    if old == tip:
        warnings.append(f"No commit since {since!r}: the last is from {read_commit(engine, tip).date}.")
    new = spec if uncommitted else tip
    return Resolved(old, new, old, tip, *divergence(engine, tip, old), spec == WORKING, tuple(warnings))


def _last_before(engine: Engine, tip: str, moment: float) -> str:
    """The last first-parent commit that is not later than the moment. The line is read once, as far as needed."""

    def line_from(tip: str, _: str) -> list[tuple[str, float]]:
        """Each commit, with the earliest time of it and those after it."""
        return [(tip, read_commit(engine, tip).time)]

    line = _remember(engine, line_from, tip, NOTHING)
    while line[-1][1] > moment:
        last, earliest = line[-1]
        parent = _first_parent(engine, last)
        line.append((parent, -math.inf if parent == NOTHING else min(earliest, read_commit(engine, parent).time)))
    return line[bisect_left(line, -moment, key=lambda commit: -commit[1])][0]


def _is_time(text: str) -> bool:
    try:
        return bool(parse_time(text, datetime.now().astimezone()))
    except DiffchunkError:
        return False


def parse_time(text: str, now: datetime) -> datetime:
    """time = ISO date or time | "today" | "yesterday" | [number] unit ["ago"]. A bare date starts at local midnight."""
    words = text.lower()
    try:
        if words in ("today", "yesterday"):
            midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
            return midnight - timedelta(days=1) if words == "yesterday" else midnight
        if not (ago := _AGO.fullmatch(words)):
            return datetime.fromisoformat(text).astimezone()
        number = _NUMBERS.get(ago[1]) or int(ago[1])
        if ago[2] not in ("month", "year"):
            return now - timedelta(**{f"{ago[2]}s": number})
        year, month = divmod(now.year * 12 + now.month - 1 - number * (12 if ago[2] == "year" else 1), 12)
        return now.replace(year=year, month=month + 1, day=1) + timedelta(days=now.day - 1)
    except (ValueError, OverflowError, OSError):
        raise DiffchunkError(
            f"Can't read {clip(text, 60)!r} as a time.", 'Write it like "2 weeks", "3 days ago" or "2026-11-01".'
        ) from None


def head_id(engine: Engine) -> str:
    return engine.commit_id(HEAD) or NOTHING


def _shallow(engine: Engine) -> bytes:
    return read_plain(engine.location.common_dir / "shallow") or b""


def _first_parent(engine: Engine, commit: str) -> str:
    parents = read_commit(engine, commit).parents
    if parents and commit.encode() in _shallow(engine) and not engine.commit_id(parents[0]):
        raise DiffchunkError(f"This shallow clone lacks the history before {commit[:10]}.", _DEEPEN)
    return parents[0] if parents else NOTHING


def _remember(engine: Engine, question: Callable[[str, str], T], one: str, other: str) -> T:
    """Every call resolves its range again, and what two commits share changes only when a clone is deepened."""
    key = (engine.location.common_dir, hash(_shallow(engine)), question.__qualname__, one, other)
    if len(_remembered) > 1000:
        _remembered.clear()
    if key not in _remembered:
        _remembered[key] = question(one, other)
    return _remembered[key]  # type: ignore[return-value]
