"""Prompts for the common jobs."""

from contextlib import suppress
from typing import NamedTuple

from diffchunk.api.navigator import Navigator
from diffchunk.errors import DiffchunkError, require_choice
from diffchunk.git.model import HEAD
from diffchunk.server.project import project_repository

_READ = (
    "Read it with get_digest, from part 1 to the last. Gather your doubts, and settle them in one call of "
    'explain_symbol, which takes several names or path:line places; add show="old,history" where a check was removed. '
    'Use search_diff(scope="tree") for names in strings and templates. If there are many parts, begin with '
    "summarize_diff and start_review, share the parts out, keep findings with add_finding, and verify each one at the "
    "end. Report faults by severity, each with path:line and a fix. Say what was skipped or left unread."
)


class Prompt(NamedTuple):
    description: str
    arguments: tuple[str, ...]
    text: str


_DEFAULTS = {"base": "main", "branch": HEAD, "since": "2 weeks"}

ARGUMENTS = {
    "repo_path": "Absolute path of the repository (default: the project)",
    "base": "The branch to merge into (default: the repository's main branch)",
    "branch": f"The branch with the change (default: {_DEFAULTS['branch']})",
    "since": f"A period, or a date such as 2026-11-01 (default: {_DEFAULTS['since']})",
}

PROMPTS = {
    "review_branch": Prompt(
        "Review what a branch adds to its base.",
        ("repo_path", "base", "branch"),
        'Review the change at repo_path="{repo_path}", rev_range="{base}...{branch}". '
        "list_commits says what it is for. " + _READ,
    ),
    "review_uncommitted": Prompt(
        "Review the work that is not committed yet.",
        ("repo_path",),
        'Review the uncommitted work at repo_path="{repo_path}", rev_range="working". '
        "Look too for files and debugging code that should not be committed. " + _READ,
    ),
    "summarize_period": Prompt(
        "Summarise what happened in a period.",
        ("repo_path", "since"),
        'Summarise what happened at repo_path="{repo_path}", since="{since}". Call summarize_diff and list_commits. '
        'Group the work by theme, and name migrations, dependency changes and list_symbol_changes(only="breaking"). '
        "Read a file only where a commit's subject leaves doubt.",
    ),
    "check_before_merge": Prompt(
        "Check a branch for conflicts, migrations, dependencies and API changes.",
        ("repo_path", "base", "branch"),
        'Check whether {branch} is ready to merge into {base} at repo_path="{repo_path}". '
        'Call find_conflicts(ours="{base}", theirs="{branch}"). Then, with rev_range="{base}...{branch}", call '
        'summarize_diff, list_symbol_changes(only="breaking"), list_dependency_changes, and list_files for the '
        'categories "migration" and "api". '
        "End with a verdict and the steps that must go with the merge.",
    ),
}


def prompt_text(navigator: Navigator, name: str, given: dict[str, str]) -> str:
    require_choice("prompt", name, tuple(PROMPTS))
    prompt = PROMPTS[name]
    values = _DEFAULTS | {argument: value for argument, value in given.items() if value}
    values["repo_path"] = values.get("repo_path") or project_repository(navigator)
    if "base" in prompt.arguments and not given.get("base"):
        with suppress(DiffchunkError):  # The first tool call will say what is wrong with the path.
            values["base"] = navigator.main_branch(values["repo_path"]) or values["base"]
    return prompt.text.format_map(values)
