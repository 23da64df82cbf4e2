"""Commands that answer one question."""

import os
import sys
from dataclasses import asdict

import click

from diffchunk.analysis.categories import CATEGORIES
from diffchunk.analysis.dependencies import as_records
from diffchunk.analysis.search import DEFAULT_SIDE, SIDES
from diffchunk.cli import options
from diffchunk.cli.options import Job, with_source
from diffchunk.cli.program import FINDINGS, Command
from diffchunk.cli.terminal import say, say_json
from diffchunk.git.model import HEAD
from diffchunk.replies.questions import conflicts_reply
from diffchunk.replies.summary import summary_record


@click.command(
    cls=Command, examples='diffchunk summary\ndiffchunk summary main...HEAD\ndiffchunk summary --since "2 weeks"'
)
@with_source
@options.as_json
def summary(job: Job, as_json: bool) -> None:
    """Give an overview of a change."""
    if as_json:
        opened = job.open()
        say_json(summary_record(opened) | {"warnings": opened.warnings})
    else:
        say(job.tools.summarize_diff(job.source))


@click.command(cls=Command, examples="diffchunk files v1..v2 --category migration\ndiffchunk files change.diff --json")
@with_source
@options.pattern
@click.option("--category", type=click.Choice(CATEGORIES))
@options.offset
@options.as_json
def files(job: Job, pattern: str, category: str | None, offset: int, as_json: bool) -> None:
    """List the changed files, skipped ones too."""
    if as_json:
        opened = job.open()
        found = [file for file in opened.files(pattern) if category in (None, file.category)]
        say_json(
            {"files": [asdict(file) | {"chunks": list(file.chunks)} for file in found], "warnings": opened.warnings}
        )
    else:
        say(job.tools.list_files(job.source, pattern, category or "", offset))


@click.command(
    cls=Command,
    examples="diffchunk search 'TODO|FIXME' --side added\ndiffchunk search '^export ' v1..v2 --side removed -p '*.ts'",
)
@click.argument("query")
@with_source
@click.option("--side", type=click.Choice(list(SIDES)), default=DEFAULT_SIDE, show_default=True)
@options.pattern
@options.offset
@options.as_json
def search(job: Job, query: str, side: str, pattern: str, offset: int, as_json: bool) -> None:
    """Search changed lines with a regular expression."""
    if as_json:
        opened = job.open()
        say_json(asdict(opened.search(query, side, pattern, offset, sys.maxsize)) | {"warnings": opened.warnings})
    else:
        say(job.tools.search_diff(job.source, query, side, pattern, offset))


@click.command(cls=Command, examples="diffchunk deps main...HEAD")
@with_source
@options.offset
@options.as_json
def deps(job: Job, offset: int, as_json: bool) -> None:
    """List added, removed and changed packages."""
    if as_json:
        opened = job.open()
        say_json(as_records(opened.manifests) | {"warnings": opened.warnings})
    else:
        say(job.tools.list_dependency_changes(job.source, offset))


@click.command(cls=Command, examples='diffchunk commits --since "2 weeks"\ndiffchunk commits v1..v2 -p src/')
@with_source
@options.pattern
@options.offset
@options.as_json
def commits(job: Job, pattern: str, offset: int, as_json: bool) -> None:
    """List the commits of a range or a period."""
    if as_json:
        opened = job.open()
        say_json({"commits": [asdict(commit) for commit in opened.commits(pattern)], "warnings": opened.warnings})
    else:
        say(job.tools.list_commits(job.source, pattern, offset))


@click.command(
    cls=Command,
    examples="diffchunk conflicts\ndiffchunk conflicts origin/main\ndiffchunk conflicts main feature --json",
)
@click.argument("branches", nargs=-1, metavar="[[OURS] THEIRS]")
@options.repo
@options.offset
@options.max_tokens
@options.as_json
def conflicts(branches: tuple[str, ...], repo: str | None, offset: int, max_tokens: int, as_json: bool) -> None:
    """Say whether a merge would conflict.

    OURS is HEAD and THEIRS its upstream branch, unless they are given. Nothing is written to the repository.
    """
    if len(branches) > 2:
        raise click.UsageError("Give at most two branches.")
    ours, theirs = {0: (HEAD, ""), 1: (HEAD, *branches)}.get(len(branches), branches)
    navigator = options.navigator(max_tokens)
    merge = navigator.conflicts(repo or os.curdir, ours, theirs)
    if as_json:
        say_json(
            {"conflicts": [{"path": c.path, "kind": c.kind} for c in merge.conflicts]}
            | ({"warnings": merge.warnings} if merge.warnings else {})
        )
    else:
        say(conflicts_reply(merge, navigator.budget, navigator.spelling, [], offset))
    sys.exit(FINDINGS if merge.conflicts else 0)


COMMANDS = [summary, files, search, deps, commits, conflicts]
