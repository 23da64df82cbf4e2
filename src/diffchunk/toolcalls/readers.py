"""Commands that are known to leave a project's files alone. Every other program is named on its card.

No list of the programs that write can be whole, so a command needs a reason to go unmarked.
"""

import re
from itertools import takewhile

from diffchunk.toolcalls.commands import Command, commands_in, has_option, script_of
from diffchunk.toolcalls.syntax import Node
from diffchunk.toolcalls.writers import is_a_writer

_BUILT_INS = (
    *("", ":", "[", "test", "true", "false", "echo", "printf", "read", "cd", "pushd", "popd", "pwd", "set", "unset"),
    *("shopt", "shift", "exit", "return", "break", "continue", "wait", "jobs", "kill", "type", "umask", "ulimit"),
)
# `is_a_writer` knows the options with which some of these write.
_READERS = (
    *("cat", "head", "tail", "less", "nl", "wc", "grep", "egrep", "fgrep", "rg", "ag", "ls", "tree", "find", "stat"),
    *("file", "du", "df", "diff", "cmp", "comm", "cut", "tr", "sort", "uniq", "paste", "column", "fold", "rev", "tac"),
    *("od", "hexdump", "strings", "base64", "md5sum", "shasum", "sha256sum", "sed", "gsed", "jq", "yq", "curl", "tar"),
    *("basename", "dirname", "realpath", "readlink", "which", "whoami", "id", "hostname", "uname", "date", "printenv"),
    *("sleep", "seq", "expr", "yes", "ps", "pgrep", "pkill", "lsof", "nproc", "free", "uptime"),
    *("zcat", "gzip", "gunzip", "unzip"),
    *("mkdir", "rmdir", "chmod", "chown", "mktemp"),  # They change no file's content.
)
# Tests and checks write caches and reports, which are not edits.
_CHECKERS = (
    *("pytest", "unittest", "py_compile", "mypy", "pyright", "flake8", "pylint"),
    *("eslint", "jest", "vitest", "mocha", "rspec", "phpunit", "shellcheck", "prettier", "gofmt"),
)
_READING_SUBCOMMANDS = {
    "git": (
        *("status", "diff", "log", "show", "blame", "grep", "shortlog", "describe", "reflog", "cat-file", "ls-files"),
        *("ls-tree", "ls-remote", "rev-parse", "rev-list", "merge-base", "check-ignore", "diff-tree", "for-each-ref"),
        *("add", "commit", "push", "fetch", "branch", "tag", "remote", "config", "init"),  # They write only in `.git`.
        *("checkout", "switch", "restore", "reset", "stash", "rm", "apply", "clean"),  # See `is_a_writer`.
    ),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("test", "ls", "list", "view", "why", "outdated")),
    **dict.fromkeys(("pip", "pip3"), ("list", "show", "freeze", "check")),
    **dict.fromkeys(("make", "just", "mvn", "gradle", "gradlew", "dotnet", "mix", "swift", "deno"), ("test",)),
    "cargo": ("test", "check", "clippy", "tree"),
    "go": ("test", "vet", "list", "doc", "env", "version"),
    "ruff": ("check",),
    "docker": ("ps", "images", "logs", "inspect"),
    "kubectl": ("get", "describe", "logs"),
}
_NAMES_AN_OUTPUT = re.compile(r"--(out|output|in-pl\w*|junit-?xml|html|dump-header|cookie-jar)(=.*)?")
_SHORT_OUTPUT_OPTIONS = {"curl": "cD", **dict.fromkeys(("ruff", "eslint", "go", "tree", "base64"), "o")}

# Inline code is harmless if it loads only these modules, and calls only these functions.
_PLAIN_MODULES = (
    *("sys", "os", "re", "json", "ast", "math", "time", "datetime", "collections", "itertools", "functools", "csv"),
    *("pathlib", "glob", "textwrap", "string", "hashlib", "base64", "pprint", "platform", "tomllib", "yaml"),
    *("fs", "path", "util"),
)
_PLAIN_CALLS = (
    *("print", "pprint", "log", "len", "str", "repr", "int", "float", "list", "dict", "set", "sorted", "sum", "min"),
    *("max", "any", "all", "range", "enumerate", "zip", "type", "exit", "Counter", "Path", "require", "if", "for"),
    *("open", "read", "readlines", "read_text", "readFileSync", "load", "loads", "safe_load", "dumps", "parse"),
    *("stringify", "glob", "rglob", "walk", "listdir", "readdirSync", "exists", "existsSync", "get", "keys", "values"),
    *("items", "entries", "append", "map", "filter", "forEach", "slice", "split", "splitlines", "strip", "join"),
    *("lower", "upper", "startswith", "endswith", "includes", "count", "find", "index", "search", "match", "findall"),
)
_CALL = re.compile(r"(\w+)\(")
_LOADS = re.compile(
    r"""\brequire *\( *["']?(?:node:)?([^"')]*)|\bfrom +["']?(?:node:)?([\w./@-]+)["']?(?: +import [\w, ]*)?"""
    r"|\bimport +((?:[\w.]+, *)*[\w.]+)"
)
_OPENS_IN_A_MODE = re.compile(
    r"""\.open\((?!\))|\bopen\((?:[^(),]|\([^()]*\))*,(?!\s*(["']r[bt]?["']|encoding|errors|newline))"""
)


def unknown_programs(script: Node) -> list[str]:
    """The programs of a script that are known neither to write nor to leave files alone."""
    unknown = (command for command in commands_in(script) if not (is_a_writer(command) or _only_reads(command)))
    return list(dict.fromkeys(command.program for command in unknown))


def _only_reads(command: Command) -> bool:
    name, *arguments = command.as_tool
    if script_of(command)[0] is not None:  # The commands of the inner script are judged by themselves.
        return True
    if arguments == ["--version"] or name in _BUILT_INS:
        return True
    if any(map(_NAMES_AN_OUTPUT.fullmatch, arguments)):
        return False
    if name in _SHORT_OUTPUT_OPTIONS and has_option(arguments, _SHORT_OUTPUT_OPTIONS[name]):
        return False
    match name, *arguments:
        case ["source" | ".", file, *_]:
            return file.endswith("activate")
        case ["sh" | "bash", "-n", *_] | ["node", "--check", *_]:
            return True
        case ["git", "config", *_]:
            return not has_option(arguments, "f", "--file")
        case ["awk" | "gawk", *_]:
            return not any(re.search(r"\bsystem\b|\bprintf?\b[^;}]*[>|]|^-f", word) for word in arguments)
        case ["tsc", *_]:
            return "--noEmit" in arguments
    if name in _READING_SUBCOMMANDS:
        return bool(command.tasks) and all(task in _READING_SUBCOMMANDS[name] for task in command.tasks)
    if name.startswith(("python", "node")):
        return _is_plain_inline_code(command)
    return name in (*_READERS, *_CHECKERS)


def _is_plain_inline_code(command: Command) -> bool:
    arguments = command.words[1:]
    options = [*takewhile(lambda word: word.startswith("-"), arguments)]
    is_inline = command.given is not None if command.runs_its_input else has_option(options, "cep")
    code = "\n".join([*arguments, command.given or ""])
    modules = {name.strip() for found in _LOADS.findall(code) for name in "".join(found).split(",")}
    return (
        is_inline
        and all(module.partition(".")[0] in _PLAIN_MODULES or module.endswith(".json") for module in modules)
        and all(name in _PLAIN_CALLS for name in _CALL.findall(code))
        and not _OPENS_IN_A_MODE.search(code)
    )
