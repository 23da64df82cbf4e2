import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from support.oracle import added_file, edit
from support.programs import BIN, FIXTURES, diffchunk

from diffchunk import __version__
from diffchunk.cli import main

PLAIN = FIXTURES / "cases/plain.diff"
HOSTILE = '--- /dev/null\n+++ "b/\\033]0;name\\007.py"\n@@ -0,0 +1 @@\n+\x1b[2J\x9b1m\rtext \u202e\n'


def on_terminal(*arguments, **env):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [BIN / "diffchunk", *map(str, arguments)],
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"} | env,
    ):
        os.close(theirs)
        output = b""
        with suppress(OSError):
            while data := os.read(ours, 65536):
                output += data
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


def test_reading_commands():
    assert "   1    40 lines" in diffchunk("list", PLAIN)
    assert json.loads(diffchunk("list", PLAIN, "--json"))["total_chunks"] == 1
    assert diffchunk("chunk", 1, "-", "--no-heading", input=PLAIN.read_bytes()) == PLAIN.read_text()
    assert "   3 +retries = 5" in diffchunk("file", "src/app.py", PLAIN, "-f", "compact", "-U0")
    assert diffchunk("find", "*.py", PLAIN, "--json") == "[1]\n"
    first = json.loads(diffchunk("files", PLAIN, "--json", "--exclude", "gone.txt"))["files"][0]
    fixed = {"path": "gone.txt", "status": "deleted", "additions": 0, "deletions": 1, "binary": False, "old_path": None}
    assert first.items() >= (fixed | {"skipped": "excluded"}).items()


def test_questions_in_a_repository(repo):
    repo.diverge({"a": "1\n"}, {"a": "2\n"}, {"a": "3\n", "go.mod": "require x v1\n"})

    def ask(*arguments, status=0):
        diffchunk(*arguments, cwd=repo.path, status=status)
        return json.loads(diffchunk(*arguments, "--json", cwd=repo.path, status=status))

    assert ask("summary", "main...side")["additions"] == 2
    assert ask("search", "3", "side", "--side", "added")["total"] == 1
    assert ask("deps", "side")["dependencies"][0]["new"] == "v1"
    assert [commit["subject"] for commit in ask("commits", "--since", "1 day")["commits"]] == ["Ours", "Base"]
    assert ask("conflicts", "main", "side", status=1)["conflicts"] == [{"path": "a", "kind": "content"}]
    assert ask("conflicts", "HEAD~") == {"conflicts": [], "broken": [], "possible": []}
    assert ask("files") == {"files": [], "warnings": []}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["list", "absent.diff"], "File not found"),
        (["list", "notes.txt"], "File not found"),
        (["list", "."], "is a folder"),
        (["list", "main..x"], "not inside a git repository"),
        (["chunk", "7", PLAIN], "from 1 to 1"),
        (["list", PLAIN, "--max-tokens", "5"], "200 or more"),
        (["html", PLAIN, "-o", "no/such/folder.html"], "No such file"),
        (["serve", "--root", "absent"], "not a folder"),
    ],
)
def test_errors(tmp_path, arguments, message):
    assert message in diffchunk(*arguments, status=2, cwd=tmp_path)


def test_hints_name_commands(saved):
    source = saved(added_file("a", ["word " * 20] * 200))
    assert "next: --part 2]" in diffchunk("file", "a", source.path, "--max-tokens", 500)


@pytest.mark.parametrize(
    "command",
    [["chunk", 1], ["files"], ["files", "--json"], ["search", "text"], ["summary"], ["review"], ["file", "x"]],
)
def test_control_characters_never_reach_a_terminal(saved, command):
    output = on_terminal(*command, saved(HOSTILE).path, NO_COLOR="1")
    output = output.rpartition(f"\r{'':60}\r")[2]  # On a busy machine, a progress bar comes first and is wiped.
    assert output and not set(output) & set("\x1b\x07\x9b\r\u202e")


def test_colour_only_on_a_terminal(saved):
    assert "\x1b[32m+retries = 5\x1b[0m" in on_terminal("chunk", 1, PLAIN)
    assert "\x1b[32m++++" in on_terminal("summary", PLAIN)
    assert "\x1b" not in diffchunk("summary", PLAIN) + on_terminal("summary", PLAIN, NO_COLOR="1")
    assert "+\x1b[2J" in diffchunk("chunk", 1, saved(HOSTILE).path)  # exact, for a file or a pipe


def test_progress_bar_for_long_work(saved):
    arguments = ("review", saved(edit("a", "+x")).path, "--review-command", "sleep 0.7")
    assert "\rReviewing [########################] 100%" in on_terminal(*arguments)


def test_quiet_end_on_a_closed_pipe(saved):
    command = [BIN / "diffchunk", "file", "a", saved(added_file("a", ["x"] * 200_000)).path, "--max-tokens=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_help_version_and_completion():
    assert all("Examples:" in command.epilog for command in main.commands.values() if not hasattr(command, "commands"))
    assert (
        diffchunk("--version")
        == subprocess.check_output([BIN / "diffchunk-mcp", "--version"], text=True)
        == f"diffchunk {__version__}\n"
    )
    assert "_diffchunk_completion" in diffchunk("completion", "bash")
    asked = {"_DIFFCHUNK_COMPLETE": "bash_complete", "COMP_WORDS": "diffchunk chunk --format f", "COMP_CWORD": "3"}
    assert diffchunk(env=os.environ | asked).strip() == "plain,folded"


def test_a_review_imports_neither_mcp_nor_the_cards():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "diffchunk", "review", PLAIN], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "Passed" in run.stdout and not imported & {"mcp", "pydantic", "diffchunk.cards"}
