"""A record outlives its commits: an amend or a forced push lets `git gc` remove them."""

from collections.abc import Iterable
from dataclasses import replace

from diffchunk.git.engine import Engine
from diffchunk.git.model import INDEX, NOTHING, Resolved
from diffchunk.git.revisions import head_id


def holds(commits: Iterable[str], engine: Engine) -> tuple[str, bool]:
    """The repository's top folder, and whether it has all of these commits."""
    return str(engine.location.root), all(map(engine.commit_id, commits))


def with_what_is_left(engine: Engine, earlier: Resolved, now: Resolved) -> tuple[Resolved, Resolved]:
    """The two versions of a change. If the earlier one's commits are gone, its copied files lie on today's base."""
    lost = [commit for commit in (earlier.new, earlier.old) if commit != NOTHING and not engine.commit_id(commit)]
    if not lost:
        return earlier, now
    base = head_id(engine) if now.old == INDEX else now.old
    files = engine.files(base) if earlier.new_layer.changes and base != NOTHING else {}
    changes = tuple(change._replace(old=files.get(change.path)) for change in earlier.new_layer.changes)
    warning = f"The commit {lost[0][:10]} of the earlier round is gone. " + (
        "The files that were uncommitted then are compared with the record's copies. "
        "What was committed since in other files is not shown."
        if changes
        else "So this is the whole change, and not only what is new."
    )
    left = Resolved(base, base, new_layer=replace(earlier.new_layer, changes=changes))
    return left, replace(now, warnings=(*now.warnings, warning))
