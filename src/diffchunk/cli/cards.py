"""Commands that show changes to people as cards."""

import os
import re
from dataclasses import replace
from pathlib import Path

import click

from diffchunk.cli import options
from diffchunk.cli.options import Job, with_source
from diffchunk.cli.program import Command, Group
from diffchunk.cli.terminal import say, say_json
from diffchunk.errors import DiffchunkError
from diffchunk.git.model import Revisions
from diffchunk.text import as_bytes
from diffchunk.tools.call import DiffCall
from diffchunk.tools.cards import html_page
from diffchunk.tools.catalog import Tools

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
    from diffchunk.review.checks import run_checks
    from diffchunk.review.report import as_findings
    from diffchunk.review.run import read_policy

    folder = workspace or (None if isinstance(job.source, Revisions) else job.repo)

    def save(call: DiffCall) -> None:
        policy = None if plain else read_policy(call.navigator, call.opened.worktree or job.repo or os.curdir)
        findings = as_findings(run_checks(call.opened, policy)) if policy else []
        page = html_page(call, pattern, folder and os.path.abspath(folder), findings, plain=plain)
        _save(page, output, call.opened.path)

    replace(_without(output, job), editor_url=editor_url).answer(job.source, save)


def _without(output: Path, job: Job) -> Tools:
    """A page that was written into the working tree before is not part of the change."""
    settings = job.tools.settings
    if not (settings and isinstance(job.source, Revisions) and output.exists()):
        return job.tools
    top = job.tools.navigator.top_folder(job.source.repo_path)
    if not output.resolve().is_relative_to(top):
        return job.tools
    pattern = "/" + re.sub(r"[^\w./-]", "?", output.resolve().relative_to(top).as_posix())
    excluded = ",".join(filter(None, [settings.exclude_patterns, pattern]))
    return replace(job.tools, settings=replace(settings, exclude_patterns=excluded))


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
