"""Every command that a script may run, also inside `sudo`, `sh -c`, `ssh`, `docker exec` and their like.

Words in a string or a heredoc count only where a shell runs them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from diffchunk.toolcalls.syntax import Node, heredoc_with_gaps, is_call, nodes, parse, pipeline, with_gaps

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash")
INTERPRETER = re.compile(r"python[\d.]*|node|perl|ruby|php|bun|deno")

# Programs that run the rest of their line, and their options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g", "-h", "-p", "--user", "--group"),
    "doas": ("-u",),
    "env": ("-u", "-C"),
    "xargs": ("-n", "-I", "-P", "-d", "-L"),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "npx": ("-p", "--package"),
    "parallel": ("-j", "-n", "-I"),
    "uvx": ("--from", "--with"),
    **dict.fromkeys(("command", "exec", "nohup", "setsid", "stdbuf", "time", "busybox", "bunx"), ()),
}
# Tools that run a program in a project's environment, and their subcommand for that.
_ENVIRONMENTS = {
    **dict.fromkeys(("uv", "poetry", "pipenv", "pipx", "conda", "mamba", "micromamba"), "run"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bundle"), "exec"),
}
_CONTAINER_TOOLS = ("docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc")
_CONTAINER_VALUES = (
    *("-u", "--user", "-w", "--workdir", "-e", "--env", "--env-file", "-c", "--container", "-n", "--namespace"),
    *("-v", "--volume", "--mount", "-p", "--name", "--network", "--platform", "--context", "--kubeconfig", "-H"),
    *("-f", "--file", "--profile"),
)
_SSH_VALUES = tuple(f"-{letter}" for letter in "BbcDEeFIiJLlmOopQRSWw")
_TASK_RUNNERS = ("make", "just", "mvn", "gradle", "gradlew")
_FETCHERS = ("curl", "wget")
_DEEPEST = 4


@dataclass(frozen=True)
class Command:
    words: list[str]  # They are the bare name of the program that really runs, and its arguments. A block has none.
    statement: Node
    given: str | None = None  # This is the text of its input, where the script holds it.
    fetcher: str | None = None  # Its input is the output of this downloader.

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def as_tool(self) -> list[str]:
        """The words, with `python -m ruff` as `ruff`. A block has one empty word."""
        match self.words:
            case [python, "-m", module, *rest] if python.startswith("python"):
                return [module, *rest]
        return self.words or [""]

    @property
    def tasks(self) -> list[str]:
        """What a tool is asked to do: its subcommand, the script of `npm run`, or every target of `make`."""
        name, *arguments = self.as_tool
        if name in _TASK_RUNNERS:
            return [word for word in arguments if not re.match(r"-|\w+=|\d+$", word)]
        words = git_arguments(arguments) if name == "git" else after_options(arguments, ("--prefix", "--filter", "-C"))
        return (after_options(words[1:], ()) if words[:1] == ["run"] else words)[:1]

    @property
    def runs_its_input(self) -> bool:
        arguments = self.words[1:]
        if INTERPRETER.fullmatch(self.program):
            return arguments[:1] in ([], ["-"])
        if self.program in ("source", "."):
            return arguments[:1] == ["/dev/stdin"]
        if self.program not in SHELLS or has_option(arguments, "nc"):
            return False
        return has_option(arguments, "s") or after_options(arguments, ("-o", "-eo", "-euo")) in ([], ["/dev/stdin"])


def commands_in(root: Node, outer: Command | None = None, depth: int = 0) -> Iterator[Command]:
    """`outer` is the command that hands this script to a shell. The script's commands share its input."""
    earlier: dict[int, Node] = {}  # This gives the stage before each stage of a pipeline.
    read: dict[int, Command] = {}
    for statement in nodes(root):
        if "Cmd" not in statement and "Redirs" not in statement:
            continue
        earlier |= {id(stage): before for before, stage in pairwise(pipeline(statement))}
        before = read.get(id(earlier.get(id(statement))))
        command = read[id(statement)] = _command(statement, before, outer)
        for inner in (command, *_run_by_find(command)):
            yield inner
            text, takes_input = script_of(inner)
            if text and depth < _DEEPEST and (script := parse(text)):
                yield from commands_in(script, inner if takes_input else None, depth + 1)


def has_option(arguments: list[str], letters: str, name: str = "") -> bool:
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    return any(
        (name and word.partition("=")[0] == name) or re.fullmatch(rf"-[a-zA-Z]*[{letters}][a-zA-Z]*", word)
        for word in options
    )


def after_options(words: list[str], with_values: tuple[str, ...]) -> list[str]:
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in with_values else 1
    return words[at:]


def git_arguments(arguments: list[str]) -> list[str]:
    """The subcommand of git, and what follows it."""
    return after_options(arguments, ("-C", "-c", "--git-dir", "--work-tree"))


def fetcher_in(word: Node, kind: str) -> str | None:
    """The downloader in `$(curl …)`, whose kind is CmdSubst, or in `<(curl …)`, a ProcSubst."""
    for node in nodes(word):
        if node.get("Type") == kind and node.get("Stmts"):
            words = _words(pipeline(node["Stmts"][0])[0])
            return words[0] if words and words[0] in _FETCHERS else None
    return None


def _command(statement: Node, before: Command | None, outer: Command | None) -> Command:
    given, fetcher = (outer.given, outer.fetcher) if outer else (None, None)
    if before:
        fetcher = before.program if before.program in _FETCHERS else before.fetcher
        given = before.given if before.program in ("cat", "tee") else None
        if before.program in ("echo", "printf"):
            given = " ".join(after_options(before.words[1:], ())).replace("\\n", "\n")
    for redirect in statement.get("Redirs", []):
        if redirect["Op"].startswith("<<"):
            given = heredoc_with_gaps(redirect)
            fetcher = fetcher_in(redirect["Word"], "CmdSubst")
        elif redirect["Op"] == "<":
            given, fetcher = None, fetcher_in(redirect["Word"], "ProcSubst")
    return Command(_words(statement), statement, given, fetcher)


def _run_by_find(command: Command) -> Iterator[Command]:
    for at, word in enumerate(command.words if command.program == "find" else ()):
        if word in ("-exec", "-execdir"):
            words = [*takewhile(lambda word: word not in (";", "+"), command.words[at + 1 :])]
            yield replace(command, words=_unwrapped(words))


def script_of(command: Command) -> tuple[str | None, bool]:
    """The text that a command hands to a shell, and whether that text can read the command's input."""
    match command.words:
        case ["eval", *rest]:
            return " ".join(rest), True
        case ["trap", script, _, *_]:
            return script, False
        case ["git", "submodule", "foreach", *rest]:
            return " ".join(after_options(rest, ())), False
        case ["ssh", *rest]:
            return " ".join(after_options(after_options(rest, _SSH_VALUES)[1:], _SSH_VALUES)) or "sh", True
        case [name, *_] if command.runs_its_input and not INTERPRETER.fullmatch(name):
            return command.given, False
        case [name, *rest] if name in (*SHELLS, "su"):
            return next((script for option, script in pairwise(rest) if re.fullmatch(r"-[a-z]*c", option)), None), True
    return None, False


def _words(statement: Node) -> list[str]:
    command = statement.get("Cmd", {})
    return _unwrapped([with_gaps(word) for word in command["Args"]]) if is_call(command) else []


def _unwrapped(words: list[str]) -> list[str]:
    while words:
        name, *rest = words[0].rpartition("/")[2], *words[1:]
        if name == "command" and rest[:1] in (["-v"], ["-V"]):
            return []
        if name in _WRAPPERS:
            while rest and re.match(r"-|\w+=|[\d.]+[smh]?$", rest[0]):
                del rest[: 2 if rest[0] in _WRAPPERS[name] else 1]
            words = rest
        elif name == "flock":
            words = after_options(rest, ("-w", "-E"))[1:]
        elif rest and _ENVIRONMENTS.get(name) == rest[0]:
            words = after_options(rest[1:], ("--with", "--extra", "--group", "--python", "--project", "-n", "-p"))
        elif name in _CONTAINER_TOOLS and (inside := _in_container(name, rest)):
            words = inside
        else:
            return [name, *rest]
    return []


def _in_container(tool: str, arguments: list[str]) -> list[str]:
    arguments = after_options(arguments, _CONTAINER_VALUES)
    if arguments[:1] in (["compose"], ["container"]):
        arguments = after_options(arguments[1:], _CONTAINER_VALUES)
    if arguments[:1] not in (["exec"], ["run"], ["debug"], ["rsh"]):
        return []
    if tool in ("kubectl", "oc") and "--" in arguments:
        return arguments[arguments.index("--") + 1 :]
    return after_options(after_options(arguments[1:], _CONTAINER_VALUES)[1:], _CONTAINER_VALUES)
