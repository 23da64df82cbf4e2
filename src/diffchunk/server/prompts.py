"""Prompts for the common jobs."""

from typing import NamedTuple

from diffchunk.errors import DiffchunkError, require_choice

_READ = (
    'Then read it all with get_chunk(format="folded"), following "Next unread" until it says none, and use '
    'get_file_diff(format="annotated") where you need more context or a line number. '
    "Report faults by severity, each with path:line and a fix. Say what was skipped or left unread."
)


class Prompt(NamedTuple):
    description: str
    arguments: dict[str, str | None]  # with their defaults; None if required
    text: str


ARGUMENTS = {
    "repo_path": "Absolute path of the repository",
    "base": "The branch to merge into",
    "branch": "The branch with the change",
    "since": 'Such as "2 weeks" or "2026-11-01"',
}

PROMPTS = {
    "review_branch": Prompt(
        "Review what a branch adds to its base.",
        {"repo_path": None, "base": "main", "branch": "HEAD"},
        'Review the change at repo_path="{repo_path}", rev_range="{base}...{branch}". '
        "Start with summarize_diff and list_commits to learn what it is for. " + _READ,
    ),
    "review_uncommitted": Prompt(
        "Review the work that is not committed yet.",
        {"repo_path": None},
        'Review the uncommitted work at repo_path="{repo_path}", rev_range="working". Start with summarize_diff, '
        "and look for files and debugging code that should not be committed. " + _READ,
    ),
    "summarize_period": Prompt(
        "Summarise what happened in a period.",
        {"repo_path": None, "since": "2 weeks"},
        'Summarise what happened at repo_path="{repo_path}", since="{since}". Call summarize_diff and list_commits. '
        "Group the work by theme, and name migrations, dependency changes and anything that breaks callers. "
        "Read a file only where a commit's subject leaves doubt.",
    ),
    "check_before_merge": Prompt(
        "Check a branch for conflicts, migrations, dependencies and API changes.",
        {"repo_path": None, "base": "main", "branch": "HEAD"},
        'Check whether {branch} is ready to merge into {base} at repo_path="{repo_path}". '
        'Call find_conflicts(ours="{base}", theirs="{branch}"). Then, with rev_range="{base}...{branch}", call '
        'summarize_diff, list_dependency_changes, and list_files for the categories "migration" and "api". '
        "End with a verdict and the steps that must go with the merge.",
    ),
}


def prompt_text(name: str, given: dict[str, str]) -> str:
    require_choice("prompt", name, tuple(PROMPTS))
    prompt = PROMPTS[name]
    values = {argument: given.get(argument) or default for argument, default in prompt.arguments.items()}
    if missing := [argument for argument, value in values.items() if value is None]:
        raise DiffchunkError(f"The prompt {name} needs {missing[0]}.", ARGUMENTS[missing[0]] + ".")
    return prompt.text.format_map(values)
