"""Commands whose purpose is to change files. Where their edits can't be read, their cards warn of that."""

import posixpath
import re
from collections.abc import Collection, Iterator

from diffchunk.cards.model import Card
from diffchunk.diff.ranges import PLUS
from diffchunk.text.plain import decode
from diffchunk.toolcalls.commands import INTERPRETER, SHELLS, Command, commands_in, git_arguments, has_option
from diffchunk.toolcalls.syntax import parse, with_gaps

_FILE_PROGRAMS = (
    *("rm", "mv", "cp", "touch", "tee", "ln", "unlink", "truncate", "install", "rsync", "scp", "shred", "rename"),
    *("patch", "apply_patch", "applypatch", "ed", "ex", "vi", "vim", "nvim", "sponge", "sd", "split", "wget"),
    *("zip", "dos2unix", "unix2dos", "black", "isort", "rustfmt", "csplit", "rimraf"),
)
_GIT_COMMANDS = (
    *("apply", "am", "checkout", "switch", "restore", "stash", "merge", "rebase", "pull", "cherry-pick", "revert"),
    *("mv", "rm", "clone"),
)
_PROJECT_TOOLS = (
    *("npm", "pnpm", "yarn", "bun", "deno", "cargo", "go", "uv", "poetry", "ruff", "bundle", "composer", "dotnet"),
    *("terraform", "dart", "mix", "make", "just"),
)
_WRITING_TASKS = re.compile(
    r"(.*[:_-])?(fmt|format|fix)|init|new|create|add|remove|uninstall|update|upgrade|lock|gen|generate|clean"
)
_ONLY_LOOKS = ("--check", "--dry-run", "--diff", "--help", "--version")
_REWRITES = re.compile(
    r"--(write|fix(-only)?|add-noqa|in-?place|autocorrect|update-?[sS]napshots?|snapshot-update|out(put-)?file)(=.*)?"
)
_WRITING_CODE = re.compile(
    r"""(\bopen(Sync)?\b[^\n]{0,200}?[,=] *|\.open\()["'](([wax]|r[bt]?\+)[bt+]*["']|>)"""
    r"|\b(write_text|write_bytes|(write|append|copy)(Text)?File|createWriteStream|file_put_contents|inplace|to_csv"
    r"|(File|IO|Bun)\.write|FileUtils|shutil\.(copy|move|rmtree)|os\.(remove|replace|truncate|system)"
    r"|(rm|cp|unlink|rename)Sync|subprocess|child_process|unlink)"
    r"|\b(rename|touch|save|truncate(Sync)?|symlink(_to|Sync)?|extractall|rm|cp|rmtree|copyfile|system)\(|(?<!\.)\bremove\("
    r"|\.replace\(([\w.]+|[\"'][^\"',]*[\"'])\)"  # With one argument, this moves a file.
)
_WRITING_SHELL = re.compile(
    r"\b(rm|mv|cp|tee|touch|patch|(sed|perl) +-\w*i\w*|git +apply) |[^-=<>&]>>? *(?!/dev/)[\w$\"'./]"
)
_WRITING_POWERSHELL = re.compile(
    r"\b((Set|Add|Clear)-Content|Out-File|(New|Remove|Move|Copy|Rename)-Item|WriteAll\w+|del|ren|move|copy)\b",
    re.IGNORECASE,
)


def redirects_to_a_file(command: Command) -> bool:
    for redirect in command.statement.get("Redirs", []):
        target = with_gaps(redirect["Word"])
        is_descriptor = redirect["Op"] == ">&" and re.fullmatch(r"\d+|-", target)
        if ">" in redirect["Op"] and not is_descriptor and not target.startswith("/dev/"):
            return True
    return False


def program_may_write(command: Command) -> bool:
    return is_a_writer(command) and not any(word in _ONLY_LOOKS for word in command.words)


def is_a_writer(command: Command) -> bool:
    """Whether changing files is the purpose of the command. A build or a test run is not counted."""
    name, *arguments = command.as_tool
    if name in _PROJECT_TOOLS and any(map(_WRITING_TASKS.fullmatch, command.tasks)):
        return True
    if name in _FILE_PROGRAMS or any(map(_REWRITES.fullmatch, arguments)):
        return True
    if name in ("sed", "gsed", "perl", "ruby", "yq", "clang-format", "yapf", "autopep8", "awk", "gawk") and any(
        re.match(r"-[0-9a-zE]*i", word) for word in arguments
    ):
        return True
    if INTERPRETER.fullmatch(name):
        return bool(_WRITING_CODE.search("\n".join([*arguments, command.given or ""])))
    match name.lower().removesuffix(".exe"):
        case "git":
            return _git_may_write(git_arguments(arguments)) or any(word.startswith("--output") for word in arguments)
        case "sort" | "curl" | "iconv" | "pandoc" | "shuf":
            return has_option(arguments, "oO", "--output") and "/dev/null" not in arguments
        case "gofmt" | "goimports" | "prettier" | "shfmt":
            return has_option(arguments, "w")
        case "jest" | "vitest":
            return has_option(arguments, "u", "--update")
        case "gzip" | "gunzip" | "unzip":
            return not has_option(arguments, "clpt", "--stdout")
        case "tar":
            # The first word is a group of options, even without a dash.
            options = [*(f"-{word}" for word in arguments[:1]), *arguments]
            return has_option(options, "xcru", "--extract") or "--create" in arguments
        case "awk" | "gawk":
            return any(re.search(r'\bprintf?\b[^;}]*>>? *"(?!/dev/)', word) for word in arguments)
        case "sed" | "gsed":
            return any(re.search(r"(^|[;/{\d$])\s*g?w +(?!/dev/)\S+$", word) for word in arguments)
        case "uniq":
            return sum(not re.match(r"-|\d+$", word) for word in arguments) > 1
        case "find":
            return bool({"-delete", "-fprint"} & {*arguments})
        case "dd":
            return any(re.match("of=(?!/dev/)", word) for word in arguments)
        case "pwsh" | "powershell" | "cmd":
            return text_may_write(" ".join(arguments))
    return False


def _git_may_write(words: list[str]) -> bool:
    match words:
        case ["stash", "list" | "show" | "drop" | "clear" | "create", *_] | [
            "checkout" | "switch",
            "-b" | "-B" | "-c" | "-C" | "--orphan",
            _,
        ]:
            return False
        case ["reset", *rest]:
            return bool({"--hard", "--keep", "--merge"} & {*rest})
        case ["clean", *rest]:
            return not has_option(rest, "n")
        case ["restore" | "rm" | "apply", *rest] if {"-S", "--staged", "--cached", "--stat"} & {*rest}:
            return bool({"-W", "--worktree", "--apply"} & {*rest})
    return bool(words) and words[0] in _GIT_COMMANDS


def text_may_write(script: str) -> bool:
    """A rough test, for text that is not parsed: PowerShell, or what is typed into a running program."""
    return any(pattern.search(script) for pattern in (_WRITING_POWERSHELL, _WRITING_SHELL, _WRITING_CODE))


def scripts_that_write(card: Card) -> Iterator[str]:
    """The names of the files to which this card adds code that changes files."""
    for change in card.changes if card.takes_effect else ():
        added = decode(b"".join(line[1:] for hunk in change.hunks for line in hunk.lines if line[0] == PLUS))
        is_shell = change.path.endswith((".sh", ".bash")) or re.match(r"#!.*sh\b", added)
        if (_WRITING_SHELL if is_shell else _WRITING_CODE).search(added):
            yield posixpath.basename(change.path)


def runs_one_of(names: Collection[str], command_line: str) -> bool:
    script = parse(command_line) if any(name in command_line for name in names) else None
    for command in commands_in(script) if script else ():
        is_runner = command.program in (*SHELLS, "source", ".") or INTERPRETER.fullmatch(command.program)
        files = command.words[1:] if is_runner and "-m" not in command.words else command.words[:1]
        if any(posixpath.basename(file) in names for file in files):
            return True
    return False
