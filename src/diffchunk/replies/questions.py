"""The replies that answer one question, one item a line."""

from collections import Counter

from diffchunk.analysis.categories import CATEGORIES
from diffchunk.analysis.dependencies import DependencyChange, Manifest, in_order
from diffchunk.analysis.manifests import is_lock
from diffchunk.analysis.rollup import total
from diffchunk.api.records import ChunkInfo, FileInfo, Hit
from diffchunk.chunking.budget import Budget
from diffchunk.errors import require_choice
from diffchunk.git.model import Clash, Commit, Merge
from diffchunk.replies.context import Context
from diffchunk.replies.fitting import bracketed, page, page_of
from diffchunk.spelling import Spelling
from diffchunk.text import clip, count, one_line, some

# Once the answer itself is given, a first page takes supporting rows only up to this many tokens.
_BRIEF_TOKENS = 1200
_BRIEF_CONFLICT_TOKENS = 260
_CLASH_LINES = 4
_LEAST_HIT_SIZE = 12


def files_reply(context: Context, pattern: str, category: str, offset: int) -> str:
    opened = context.opened
    files = opened.matching(pattern)
    if category:
        require_choice("category", category, CATEGORIES)
        files = [file for file in files if opened.category(file) == category]
    sums = total("", files)
    head = f"{context.preamble()}{count(sums.files, 'file')}, {sums.signed}"
    rows = (file_row(opened.describe(file)) for file in files[offset:])
    return page(context.budget, context.spelling, head, rows, len(files), offset)


def file_row(file: FileInfo) -> str:
    origin = f" from {one_line(file.old_path)}" if file.old_path else ""
    size = (
        ""
        if file.binary and file.category == "binary"
        else " binary"
        if file.binary
        else f" +{file.additions} -{file.deletions}"
    )
    if file.skipped:
        place = f"skipped: {file.skipped}"
    else:
        place = f"chunk {file.chunks[0]}" if len(file.chunks) == 1 else f"chunks {file.chunks[0]}-{file.chunks[-1]}"
    commit = f", commit {file.commit[:10]}" if file.commit else ""
    return f"{one_line(file.path)} {file.status}{origin}{size} {file.category}, {place}{commit}"


def chunks_reply(context: Context, offset: int) -> str:
    """`list_chunks`, for people."""
    opened = context.opened
    skipped = "".join(f"; {number:,} skipped ({reason})" for reason, number in opened.skip_counts.items())
    head = context.preamble() + f"{count(opened.chunk_count, 'chunk')}, about {opened.total_tokens:,} tokens{skipped}"
    rows = (_chunk_row(opened.chunk(number + 1)) for number in range(offset, opened.chunk_count))
    return page(context.budget, context.spelling, head, rows, opened.chunk_count, offset)


def _chunk_row(chunk: ChunkInfo) -> str:
    names = some([*map(one_line, chunk.files)], 2) or "text between files"
    part = f" (part {chunk.part})" if chunk.part else ""
    return f"{chunk.number:4} {chunk.lines:5} lines {chunk.tokens:5} tokens  {names}{part}"


def search_reply(context: Context, query: str, side: str, pattern: str, offset: int) -> str:
    found = context.opened.search(query, side, pattern, offset, context.budget.size // _LEAST_HIT_SIZE)
    head = f"{context.preamble()}{count(found.total, 'hit')} in {count(found.files, 'file')}"
    head += " (path:line sign #chunk text)" * bool(found.total)
    return page(context.budget, context.spelling, head, map(_hit_row, found.hits), found.total, offset)


def _hit_row(hit: Hit) -> str:
    place = f"(skipped: {hit.skipped})" if hit.skipped else f"#{hit.chunk}"
    return f"{one_line(hit.path)}:{hit.line} {hit.sign} {place} {hit.text}"


def dependencies_reply(context: Context, offset: int) -> str:
    manifests = context.opened.manifests
    changes = in_order(manifests)
    declared = [change for change in changes if change.direct and not change.locked]
    new = [change for change in declared if change.kind == "added"]
    unparsed = [manifest for manifest in manifests if manifest.not_parsed]
    quiet = [manifest for manifest in manifests if not manifest.changes and not manifest.not_parsed]
    rows = [
        *map(dependency_row, new),
        *(manifest_row(manifest) for manifest in manifests if manifest.not_parsed or is_lock(manifest.path)),
    ]
    rows += map(dependency_row, declared[len(new) :])
    rows += _line_rows([manifest for manifest in unparsed if not is_lock(manifest.path)])
    rows += [manifest_row(manifest) for manifest in quiet if not is_lock(manifest.path)]
    rows += map(dependency_row, changes[len(declared) :])
    rows += _line_rows([manifest for manifest in unparsed if is_lock(manifest.path)])
    head = f"{count(len(manifests), 'dependency file')} changed" if manifests else "No dependency file changed."
    head += f"; declared: {_tally(declared)}" if len(manifests) > len(unparsed) else ""
    head += f"; {len(unparsed)} not parsed, so changed lines are shown" if unparsed else ""
    return page_of(context.budget, context.spelling, context.preamble() + head, rows, offset, (0, _BRIEF_TOKENS))


def _tally(changes: list[DependencyChange]) -> str:
    return (
        ", ".join(f"{n} {kind}" for kind, n in Counter(change.kind for change in changes).items())
        or "no package changed"
    )


def manifest_row(manifest: Manifest) -> str:
    if manifest.not_parsed:
        lines = count(len(manifest.lines), "changed line")
        return f"{one_line(manifest.path)}: not parsed ({manifest.not_parsed}), {lines}"
    return f"{one_line(manifest.path)}: {_tally(manifest.changes)}"


def dependency_row(change: DependencyChange) -> str:
    versions = " → ".join(version for version in (change.old, change.new) if version)
    place = ", ".join(
        filter(None, [change.manifest, change.group, "" if change.direct or change.locked else "indirect"])
    )
    return clip(one_line(" ".join(filter(None, [change.kind, change.name, versions, f"({place})"]))), 400)


def _line_rows(manifests: list[Manifest]) -> list[str]:
    return [f"{one_line(manifest.path)}: {line}" for manifest in manifests for line in manifest.lines if line[1:]]


def commits_reply(context: Context, pattern: str, offset: int) -> str:
    commits = context.opened.commits(pattern)
    line = sum(not commit.merged_by for commit in commits)
    head = context.preamble() + count(len(commits), "commit")
    head += f": {line:,} on the first-parent line, then those that its merges brought" if line < len(commits) else ""
    rows = map(_commit_row, commits[offset:])
    return page(context.budget, context.spelling, head, rows, len(commits), offset, brief=(line, _BRIEF_TOKENS))


def _commit_row(commit: Commit) -> str:
    merge = f" (+{count(commit.brought, 'commit')})" if commit.brought else ""
    via = f" (via {commit.merged_by[:8]})" if commit.merged_by else ""
    return one_line(f"{commit.id[:8]} {commit.date} {clip(commit.author, 40)}: {clip(commit.subject, 160)}{merge}{via}")


def conflicts_reply(merge: Merge, budget: Budget, spelling: Spelling, notices: list[str], offset: int) -> str:
    verdict = count(len(merge.conflicts), "conflict") if merge.conflicts else "Clean: no conflicts"
    head = bracketed(notices + merge.warnings, budget.share(0.25))
    head += f"{verdict} merging {merge.theirs} into {merge.ours}; {merge.ahead:,} ahead, {merge.behind:,} behind"
    rows = [f"{one_line(conflict.path)}: {conflict.kind}" for conflict in merge.conflicts]
    rows += [_clash_rows(conflict.path, clash) for conflict in merge.conflicts for clash in conflict.clashes]
    return page_of(budget, spelling, head, rows, offset, (len(merge.conflicts), _BRIEF_CONFLICT_TOKENS))


def _clash_rows(path: str, clash: Clash) -> str:
    rows = [f"{one_line(path)}:{clash.line}"]
    for name, lines in (("ours", clash.ours), ("theirs", clash.theirs)):
        rows += [f"  {name}: {clip(line.strip(), 120)}" for line in lines[:_CLASH_LINES]] or [f"  {name}: (nothing)"]
        rows += [f"  {name}: ({len(lines) - _CLASH_LINES} more)"] * (len(lines) > _CLASH_LINES)
    return "\n".join(rows)
