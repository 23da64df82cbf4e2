"""Commands that are unmistakably destructive."""

import re
from itertools import pairwise

from diffchunk.toolcalls.commands import (
    INTERPRETER,
    SHELLS,
    Command,
    commands_in,
    fetcher_in,
    git_arguments,
    has_option,
)
from diffchunk.toolcalls.syntax import Node, with_gaps

_OPEN_TO_ALL = re.compile(r"0?777|(a|ugo)[+=]rwx")

_WHOLE_TREE = {".", "./", ":/", "*"}


def risks_in(script: Node) -> list[str]:
    found = (risk for command in commands_in(script) for risk in (_risk(command.words), _download_run_by(command)))
    return list(dict.fromkeys(filter(None, found)))


def _download_run_by(command: Command) -> str | None:
    """A download is run from a pipe, as the text in `sh -c "$(curl …)"`, or as the file in `source <(curl …)`."""
    is_interpreter = bool(INTERPRETER.fullmatch(command.program))
    if not is_interpreter and command.program not in (*SHELLS, "eval", "source", "."):
        return None
    fetcher = command.fetcher if command.runs_its_input else None
    for before, word in pairwise(command.statement["Cmd"]["Args"]):
        previous = with_gaps(before).rpartition("/")[2]
        if command.program == "eval" or re.fullmatch(r"-[a-z]*[ce]", previous):
            fetcher = fetcher or fetcher_in(word, "CmdSubst")
        if previous == command.program or previous.startswith("-"):
            fetcher = fetcher or fetcher_in(word, "ProcSubst")
    return fetcher and f"{fetcher} | {command.program if is_interpreter else 'sh'}"


def _risk(words: list[str]) -> str | None:
    if "--help" in words or "--version" in words:
        return None
    match words:
        case ["rm", *rest] if has_option(rest, "rR", "--recursive") and has_option(rest, "f", "--force"):
            return "rm -rf"
        case ["chmod", *rest] if _OPEN_TO_ALL.fullmatch(next((w for w in rest if not w.startswith("-")), "")):
            return "chmod 777"
        case ["dd", *rest] if any(re.match("of=(?!/dev/(null|stdout|stderr)$)", word) for word in rest):
            return "dd of="
        case ["find", *rest] if "-delete" in rest:
            return "find -delete"
        case ["rsync", *rest] if any(word.startswith("--delete") for word in rest):
            return None if has_option(rest, "n", "--dry-run") else "rsync --delete"
        case ["rimraf", _, *_]:
            return "rm -rf"
        case ["shred", _, *_]:
            return "shred"
        case [name, *_] if re.fullmatch(r"mkfs(\.(?!(py|sh|js|pl|rb)$)\w+)?", name):
            return "mkfs"
        case ["git", *rest]:
            return _git_risk(git_arguments(rest))
    return None


def _git_risk(words: list[str]) -> str | None:
    match words:
        case ["reset", *rest] if "--hard" in rest:
            return "git reset --hard"
        case ["checkout" | "switch", *rest] if has_option(rest, "f", "--force") or "--discard-changes" in rest:
            return "git checkout --force"
        case ["stash", "clear"]:
            return "git stash clear"
        case ["branch", *rest] if has_option(rest, "D"):
            return "git branch -D"
        case ["checkout", *rest] if _WHOLE_TREE & {*rest} and not has_option(rest, "p", "--patch"):
            return "git checkout ."
        case ["restore", *rest] if _WHOLE_TREE & {*rest} and not has_option(rest, "p", "--patch"):
            only_the_index = has_option(rest, "S", "--staged") and not has_option(rest, "W", "--worktree")
            return None if only_the_index else "git restore ."
        case ["push", *rest] if has_option(rest, "n", "--dry-run"):
            return None
        case ["push", *rest] if has_option(rest, "f", "--force") or any(re.match(r"\+|--mirror", w) for w in rest):
            return "git push --force"
        case ["push", *rest] if has_option(rest, "d", "--delete") or any(re.match(":.", word) for word in rest):
            return "git push --delete"
        case ["clean", *rest] if has_option(rest, "f", "--force") and not has_option(rest, "n", "--dry-run"):
            return "git clean -f"
    return None
