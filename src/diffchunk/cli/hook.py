"""`diffchunk hook`"""

import os
import sys
from pathlib import Path

import click

from diffchunk.cli import options
from diffchunk.cli.program import FINDINGS, Group
from diffchunk.cli.terminal import complain, say, say_json
from diffchunk.errors import DiffchunkError, as_bug
from diffchunk.git.model import Revisions
from diffchunk.hooks.install import MERGE, PUSH, TYPES, Hooks

_AGENT_STOP = "agent-stop"
_FAST_FORWARD = """\
git runs no such hook for a fast-forward or a rebase. Merge with --no-ff (`git config merge.ff false`),
or look first: `git fetch && diffchunk review HEAD...@{u}`."""


@click.group(cls=Group)
def hook() -> None:
    """Review merges, commits or pushes from git hooks."""


def _hooks(repo: str | None) -> Hooks:
    return Hooks(options.navigator().repository(Revisions(repo or os.curdir)).locate())


def _say_status(hooks: Hooks) -> None:
    say("".join([f"Hooks in {hooks.folder}\n", *(f"  {name}: {state}\n" for name, state in hooks.status().items())]))


@hook.command(examples="diffchunk hook install\ndiffchunk hook install --type pre-push --type pre-commit")
@options.repo
@click.option(
    "--type", "types", type=click.Choice(TYPES), multiple=True, default=[MERGE], help="What to review. Default: merges."
)
@click.option("--shared", is_flag=True, help="Install even in the folder that core.hooksPath names.")
def install(repo: str | None, types: tuple[str, ...], shared: bool) -> None:
    """Install the hooks. One that is there is kept, and still runs."""
    hooks = _hooks(repo)
    hooks.install(types, in_shared=shared)
    _say_status(hooks)
    if MERGE in types:
        say(_FAST_FORWARD)


@hook.command(examples="diffchunk hook uninstall")
@options.repo
@click.option("--type", "types", type=click.Choice(TYPES), multiple=True, default=TYPES, help="Default: all.")
def uninstall(repo: str | None, types: tuple[str, ...]) -> None:
    """Remove the hooks, and put back those that were there."""
    hooks = _hooks(repo)
    hooks.uninstall(types)
    _say_status(hooks)


@hook.command(examples="diffchunk hook status")
@options.repo
def status(repo: str | None) -> None:
    """Say which hooks are installed."""
    _say_status(_hooks(repo))


@hook.command(examples='diffchunk hook run pre-push "$@"\ndiffchunk hook run agent-stop < event.json')
@click.argument("name", type=click.Choice([*TYPES, _AGENT_STOP]))
@click.argument("arguments", nargs=-1)
@click.option("--merges-only", is_flag=True, help="Pass unless the commit concludes a merge.")
@click.option("--given-files", is_flag=True, help="The arguments are the files that the pre-commit framework picked.")
@options.max_tokens
def run(name: str, arguments: tuple[str, ...], merges_only: bool, given_files: bool, max_tokens: int) -> None:
    """Do a hook's work. For a hook that you manage yourself.

    agent-stop reads an agent's Stop event, and does nothing unless diffchunk.agentStop is true.
    """
    if name == _AGENT_STOP:
        _answer_stop()
    else:
        _review_for_git(name, arguments, merges_only, given_files, max_tokens)


def _answer_stop() -> None:
    """A client holds the agent if its hook exits with 2, so a failure is only reported."""
    from diffchunk.hooks.agent_stop import answer_to

    try:
        if answer := answer_to(options.navigator(), sys.stdin.buffer.read()):
            say_json(answer)
    except Exception as error:
        complain(error if isinstance(error, DiffchunkError) else as_bug(error, "above"))


def _review_for_git(
    name: str, arguments: tuple[str, ...], merges_only: bool, given_files: bool, max_tokens: int
) -> None:
    from diffchunk.hooks.stages import HookRun
    from diffchunk.review.report import as_text
    from diffchunk.review.run import read_policy, review

    navigator = options.navigator(max_tokens)
    given = os.fsdecode(sys.stdin.buffer.read()) if name == PUSH else ""
    hook_run = HookRun(name, merges_only, Path.cwd(), os.environ, arguments, given, given_files)
    blocked, to_mend = False, ""
    try:
        for title, source, settings in hook_run.subjects(navigator):
            policy = read_policy(navigator, hook_run.repository)
            result = review(navigator, source, policy, settings, hook_run.incoming(navigator))
            if hook_run.is_by_hand and not result.opened.included:
                say(f"diffchunk reviewed nothing: there is no change in {title}.")
                continue
            heading = f"diffchunk reviews {title}\n"
            ending = f"{hook_run.notice}\n{hook_run.advice(navigator)}\n"
            say(heading + as_text(result, navigator.budget.less(heading + ending)))
            blocked |= bool(result.blocking)
            to_mend = "the review command" if result.reviewer_did_not_start else to_mend
    except DiffchunkError as error:
        raise DiffchunkError(f"diffchunk could not review this. {error}", hook_run.advice(navigator, "that")) from None
    if hook_run.notice:
        say(hook_run.notice)
    if blocked:
        say(hook_run.advice(navigator, to_mend))
        sys.exit(FINDINGS)


COMMANDS = [hook]
