"""Commands that are unmistakably destructive. Words in a string or a heredoc count only where a shell runs them."""

import re
from itertools import pairwise, takewhile

from diffchunk.toolcalls.syntax import Node, heredoc, leading_text, nodes, parse, pipeline

# Programs that run the rest of their line, and their options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-h", "-p", "--user", "--group"),
    "doas": ("-u",),
    "env": ("-u", "-C"),
    "xargs": ("-n", "-I", "-P", "-d", "-L"),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "command": (),
    "exec": (),
    "nohup": (),
}
_OPEN_TO_ALL = re.compile(r"0?777|(a|ugo)[+=]rwx")
_INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby|php")
_SSH_VALUES = re.compile(r"-[BbcDEeFIiJLlmOopQRSWw]")
_DOCKER_VALUES = (
    "-u",
    "--user",
    "-w",
    "--workdir",
    "-e",
    "--env",
    "--env-file",
    "-c",
    "-n",
    "--container",
    "--namespace",
)
_DEEPEST = 3
_FETCHERS = ("curl", "wget")
SHELLS = ("sh", "bash", "zsh", "dash", "ksh")


def risks_in(script: Node, depth: int = 0) -> list[str]:
    found = []
    for node in nodes(script):
        if node.get("Type") == "CallExpr":
            words = _words(node)
            found += [_risk(words), *_in_text(_script_in(words), depth)]
            if words and words[0] in SHELLS and (fetcher := _fetcher(node["Args"])):
                found.append(f"{fetcher} | sh")
        elif "Cmd" in node:
            stages = [_words(stage.get("Cmd", {})) or [""] for stage in pipeline(node)]
            fetched = next((at for at, words in enumerate(stages) if words[0] in _FETCHERS), len(stages))
            runners = (
                "sh" if words[0] in SHELLS else words[0] for words in stages[fetched + 1 :] if _runs_input(words)
            )
            found += [f"{stages[fetched][0]} | {runner}" for runner in runners]
            if stages[0][0] in ("ssh", *SHELLS) and (_runs_input(stages[0]) or _script_in(stages[0]) in ("", *SHELLS)):
                for redirect in node.get("Redirs", []):
                    found += _in_text(heredoc(redirect) if redirect["Op"].startswith("<<") else None, depth)
    return list(dict.fromkeys(filter(None, found)))


def _in_text(command: str | None, depth: int) -> list[str]:
    script = parse(command) if command and depth < _DEEPEST else None
    return risks_in(script, depth + 1) if script else []


def _script_in(words: list[str]) -> str | None:
    """The text that this command hands to a shell."""
    match words:
        case ["eval", *rest]:
            return " ".join(rest)
        case ["ssh", *rest]:
            while rest and rest[0].startswith("-"):
                del rest[: 2 if _SSH_VALUES.fullmatch(rest[0]) else 1]
            return " ".join(rest[1:])
        case [name, *rest] if name in (*SHELLS, "su"):
            return next((script for option, script in pairwise(rest) if re.fullmatch(r"-[a-z]*c", option)), None)
    return None


def _fetcher(arguments: list[Node]) -> str | None:
    """The downloader in `sh -c "$(curl …)"` or `sh <(curl …)`."""
    for before, word in pairwise(arguments):
        for node in nodes(word):
            is_script = node.get("Type") == ("CmdSubst" if leading_text(before).endswith("c") else "ProcSubst")
            if is_script and node.get("Stmts") and (words := _words(node["Stmts"][0].get("Cmd", {}))):
                return words[0] if words[0] in _FETCHERS else None
    return None


def _runs_input(words: list[str]) -> bool:
    if _INTERPRETER.fullmatch(words[0]):
        return words[1:2] in ([], ["-"])
    return (
        words[0] in SHELLS
        and not _has(words[1:], "n")
        and (_has(words[1:], "s") or all(word.startswith("-") for word in words[1:]))
    )


def _words(call: Node) -> list[str]:
    """The command that is really run, by its bare name, and its arguments."""
    return _unwrapped([leading_text(word) for word in call.get("Args", [])])


def _unwrapped(words: list[str]) -> list[str]:
    while words and (wrapper := words[0].rpartition("/")[2]) in _WRAPPERS:
        words.pop(0)
        while words and re.match(r"-|\w+=|[\d.]+[smh]?$", words[0]):
            if wrapper == "command" and words[0] in ("-v", "-V"):
                return []
            del words[: 1 + (words[0] in _WRAPPERS[wrapper])]
    match words:
        case ["docker" | "podman" | "kubectl" | "docker-compose", "exec", *rest] | ["docker", "compose", "exec", *rest]:
            while rest and rest[0].startswith("-"):
                del rest[: 2 if rest[0] in _DOCKER_VALUES else 1]
            return _unwrapped(rest[rest.index("--") + 1 :] if words[0] == "kubectl" and "--" in rest else rest[1:])
    return [words[0].rpartition("/")[2], *words[1:]] if words else []


def _has(arguments: list[str], letters: str, name: str = "") -> bool:
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    return any(word == name or re.fullmatch(rf"-[a-zA-Z]*[{letters}][a-zA-Z]*", word) for word in options)


def _risk(words: list[str]) -> str | None:
    if "--help" in words or "--version" in words:
        return None
    match words:
        case ["rm", *rest] if _has(rest, "rR", "--recursive") and _has(rest, "f", "--force"):
            return "rm -rf"
        case ["chmod", *rest] if _OPEN_TO_ALL.fullmatch(next((w for w in rest if not w.startswith("-")), "")):
            return "chmod 777"
        case ["dd", *rest] if any(re.match("of=(?!/dev/(null|stdout|stderr)$)", word) for word in rest):
            return "dd of="
        case ["find", *rest] if "-delete" in rest:
            return "find -delete"
        case ["find", *rest] if starts := [at for at, word in enumerate(rest) if word in ("-exec", "-execdir")]:
            return next(
                filter(None, (_risk([*takewhile(lambda w: w not in (";", "+"), rest[at + 1 :])]) for at in starts)),
                None,
            )
        case ["shred", _, *_]:
            return "shred"
        case [name, *_] if re.fullmatch(r"mkfs(\.(?!(py|sh|js|pl|rb)$)\w+)?", name):
            return "mkfs"
        case ["git", *rest]:
            while rest and rest[0].startswith("-"):
                del rest[: 1 + (rest[0] in ("-C", "-c", "--git-dir", "--work-tree"))]
            return _git_risk(rest)
    return None


def _git_risk(words: list[str]) -> str | None:
    match words:
        case ["reset", *rest] if "--hard" in rest:
            return "git reset --hard"
        case ["checkout", *rest] if {".", "./"} & {*rest} and not _has(rest, "p", "--patch"):
            return "git checkout ."
        case ["restore", *rest] if {".", "./", ":/"} & {*rest} and not _has(rest, "p", "--patch"):
            only_the_index = _has(rest, "S", "--staged") and not _has(rest, "W", "--worktree")
            return None if only_the_index else "git restore ."
        case ["push", *rest] if _has(rest, "f", "--force") or any(word.startswith("+") for word in rest):
            return None if _has(rest, "n", "--dry-run") else "git push --force"
        case ["clean", *rest] if _has(rest, "f", "--force") and not _has(rest, "n", "--dry-run"):
            return "git clean -f"
    return None
