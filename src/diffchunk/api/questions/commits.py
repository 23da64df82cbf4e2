"""The commits of a range, marked and searched. This runs wherever the git work does."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from diffchunk.analysis.excerpts import excerpt
from diffchunk.analysis.search import Search
from diffchunk.disk.patterns import Patterns
from diffchunk.git.engine import Engine
from diffchunk.git.history import commits_of, list_commits
from diffchunk.git.model import NOTHING, SUBMODULE, ChangedLine, Commit, Resolved
from diffchunk.git.patch import differences, is_binary
from diffchunk.git.patch_ids import deltas_of, same_patches
from diffchunk.git.renames import pair_renames
from diffchunk.text.plain import as_bytes, decode
from diffchunk.work import progress


def find_commits(
    engine: Engine, resolved: Resolved, pattern: str, known_paths: list[str], query: str, changed: str
) -> list[Commit]:
    patterns = Patterns(pattern, known_paths) if pattern else None
    in_message, in_lines = (Search(text) if text else None for text in (query, changed))
    commits = list_commits(engine, resolved.start, resolved.tip, patterns)
    if in_message:
        commits = [commit for commit in commits if any(in_message.lines_in(as_bytes(commit.message)))]
    if in_lines:
        searched = (replace(each, lines=tuple(_matching_lines(engine, each, in_lines, patterns))) for each in commits)
        commits = [commit for commit in searched if commit.lines]
    twins = {}
    if commits and resolved.behind and NOTHING not in (resolved.start, resolved.tip):
        twins = same_patches(engine, commits, list(commits_of(engine, resolved.start, [resolved.tip]).values()))
    branches = _branches(engine)
    return [replace(each, branches=tuple(branches[each.id]), same_as=twins.get(each.id)) for each in commits]


def _branches(engine: Engine) -> dict[str | None, list[str]]:
    """The names of the branches that stand at each commit, the local ones first."""
    found = defaultdict(list)
    for ref in sorted(engine.ref_names()):
        if ref.startswith(("refs/heads/", "refs/remotes/")) and not ref.endswith("/HEAD"):
            found[engine.commit_id(ref)].append(ref.split("/", 2)[2])
    return found


def _matching_lines(engine: Engine, commit: Commit, search: Search, patterns: Patterns | None) -> Iterator[ChangedLine]:
    """A merge has no lines of its own, and a renamed file has only those that were edited."""
    progress.report("Searching commits")
    for delta in pair_renames(engine, deltas_of(engine, commit))[0] if len(commit.parents) < 2 else ():
        path = decode(delta.path)
        if patterns and not patterns.matches(path, decode(delta.old_path or delta.path)):
            continue
        old, new = (
            engine.read(version.id).replace(b"\r\n", b"\n") if version and version.mode != SUBMODULE else b""
            for version in (delta.old, delta.new)
        )
        hits = [[] if is_binary(text) else list(search.lines_in(text)) for text in (old, new)]
        edits = differences(old.split(b"\n"), new.split(b"\n")) if any(hits) else []
        for sign, its_hits, spans in zip("-+", hits, ([e[:2] for e in edits], [e[2:] for e in edits]), strict=True):
            edited = {index for start, end in spans for index in range(start, end)}
            for index, line, column in its_hits:
                if index in edited:
                    yield ChangedLine(path, index + 1, sign, excerpt(line, column))
