"""Commands that show changes to people as cards."""

import os
from dataclasses import replace
from pathlib import Path

import click

from diffchunk.cli import options
from diffchunk.cli.options import Job, with_source
from diffchunk.cli.program import Command, Group
from diffchunk.cli.terminal import say, say_json
from diffchunk.errors import DiffchunkError
from diffchunk.git.model import Revisions
from diffchunk.text.plain import as_bytes
from diffchunk.tools.cards import html_page

_workspace = click.option("--workspace", type=click.Path(file_okay=False), help="The folder whose files get links.")
_servers = click.option(
    "--filesystem-server",
    "servers",
    multiple=True,
    metavar="NAME",
    help="What the filesystem MCP server is called, if not `filesystem`. Repeatable.",
)


def _save(page: bytes, output: Path, source: Path) -> None:
    if str(output) == "-":
        raise DiffchunkError("A page can't go to standard output.", "Give -o a file's name.")
    if output.exists() and output.samefile(source):
        raise DiffchunkError(f"{output} is the input.", "Give -o another name.")
    output.write_bytes(page)
    say(f"Wrote {output}")


@click.command(
    cls=Command,
    examples="diffchunk html main...HEAD -o review.html\ndiffchunk html change.diff --workspace . -o review.html",
)
@with_source
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), required=True)
@options.pattern
@options.editor_url
@_workspace
@click.option("--plain", is_flag=True, help="The diff alone: no digest or checks, and no lines beyond its hunks.")
def html(job: Job, output: Path, pattern: str, editor_url: str | None, workspace: str | None, plain: bool) -> None:
    """Write a change as one page to review it in."""
    from diffchunk.review.page import page_of, without_page
    from diffchunk.review.run import policy_for, review

    tools, source = replace(without_page(job.tools, job.source, output), editor_url=editor_url), job.source
    folder = workspace or (None if isinstance(source, Revisions) else job.repo)
    folder = folder and os.path.abspath(folder)
    if plain:
        page, path = tools.answer(source, lambda call: (html_page(call, pattern, folder, plain=True), call.opened.path))
    else:
        policy = replace(policy_for(tools.navigator, source, job.repo), command="")
        outcome = review(tools.navigator, source, policy, tools.settings)
        page = page_of(tools, source, outcome, outcome.warnings, pattern, folder, with_closed=True)
        path = outcome.opened.path
    _save(page, output, path)


@click.command(
    cls=Command,
    examples="diffchunk cards session.jsonl -o edits.html\ndiffchunk cards session.jsonl.zstd --json",
)
@click.argument("log", type=click.Path(path_type=Path, readable=False))
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path))
@options.as_json
@options.editor_url
@_workspace
@_servers
def cards(
    log: Path,
    output: Path | None,
    as_json: bool,
    editor_url: str | None,
    workspace: str | None,
    servers: tuple[str, ...],
) -> None:
    """Show the file changes in an agent's log as cards.

    LOG is from DeepSeek Harness (plain, zstd or zip), Claude Code or Codex.
    """
    from diffchunk.toolcalls.logs import read_log
    from diffchunk.toolcalls.report import log_page, log_record

    if bool(output) == as_json:
        raise click.UsageError("Give either -o FILE for a page, or --json.")
    session = read_log(log, servers, workspace and os.path.abspath(workspace))
    if as_json:
        say_json(log_record(session))
    elif output:
        _save(as_bytes(log_page(session, log.name, editor_url)), output, log)
        say("\n".join([" ".join(session.remarks), *(f"Warning: {warning}" for warning in session.warnings)]))


@click.group(cls=Group)
def dsh() -> None:
    """Show cards live in DeepSeek Harness's web chat."""


_profile = click.option("--profile", default="web", show_default=True)


@dsh.command(examples="diffchunk dsh install\ndiffchunk dsh install --filesystem-server files --keep-built-in-views")
@_profile
@_servers
@click.option("--keep-built-in-views", is_flag=True, help="Leave the views of edit and write as they are.")
def install(profile: str, servers: tuple[str, ...], keep_built_in_views: bool) -> None:
    """Add the plugin to a profile, or change its settings."""
    from diffchunk.dsh import installer

    say(f"Installed {installer.install(profile, servers, keep_built_in_views)}\nRestart dsh to see the cards.")


@dsh.command(examples="diffchunk dsh uninstall")
@_profile
def uninstall(profile: str) -> None:
    """Remove the plugin from a profile."""
    from diffchunk.dsh import installer

    say("Removed the plugin." if installer.uninstall(profile) else "The plugin is not installed.")


COMMANDS = [html, cards, dsh]
