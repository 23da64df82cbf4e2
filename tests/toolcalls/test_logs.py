import io
import json
import subprocess
import sys
import zipfile

import pytest
import zstandard
from clients import cases
from support.programs import FIXTURES, diffchunk

from diffchunk.toolcalls.logs import read_log
from diffchunk.toolcalls.report import log_record

LOG = (FIXTURES / "cards/dsh-log.jsonl").read_bytes()
DSH = [
    ("diff", ["a.txt"], 3, 0, "done"),
    ("diff", ["a.txt"], 1, 1, "done"),
    ("diff", ["a.txt"], 1, 0, "done"),
    ("diff", ["b.txt"], 1, 0, "done"),
    ("terminal", [], 0, 0, "failed"),
    ("diff", ["a.txt"], 2, 1, "done"),
    ("info", ["a.txt"], 0, 0, "dry run"),
    ("info", ["a.txt"], 0, 0, "failed"),
    ("diff", ["c.txt"], 1, 0, "done"),
    ("info", ["d"], 0, 0, "done"),
    ("info", ["c.txt", "d/c.txt"], 0, 0, "done"),
]


@pytest.fixture
def read(saved):
    def read(log, *options):
        data = log if isinstance(log, bytes) else "".join(json.dumps(record) + "\n" for record in log)
        result = json.loads(diffchunk("cards", saved(data, "log").path, "--json", *options))
        rows = [(c["kind"], c["paths"], c["additions"], c["deletions"], c["state"]) for c in result["cards"]]
        return rows, result["passed_over"]

    return read


def frames(data):
    return b"".join(map(zstandard.compress, data.splitlines(keepends=True)))


@pytest.mark.parametrize(
    ("log", "passed_over"),
    [
        (LOG, 0),
        (b"\xef\xbb\xbf" + LOG.replace(b"\n", b"\r\n\r\n"), 0),
        (LOG.replace(b"mcp__filesystem__", b"mcp__my__files__"), 0),
        (frames(LOG), 0),
        (frames(LOG) + b"garbage", 1),
        (LOG + b'{"type":"new/kind"}\n[1]\n{"type":"tool/call","data":7}\n{"type":"tool/ca', 3),
    ],
    ids=["plain", "windows", "server name", "zstd", "torn zstd", "torn"],
)
def test_deepseek_harness(read, log, passed_over):
    assert read(log) == (DSH, passed_over)


def test_a_running_call_and_another_servers_tool_of_the_same_name(read):
    arguments = json.dumps({"path": "/w/a", "edits": [{"oldText": "k\na", "newText": "k\nb"}]})
    log = [{"type": "tool/call", "data": {"callId": "1", "name": "mcp__remote__edit_file", "arguments": arguments}}]
    assert read(log) == ([], 0)
    assert read(log, "--filesystem-server", "remote", "--workspace", "/w") == ([("diff", ["a"], 1, 1, "running")], 0)


def test_claude_code(read):
    def call(name, arguments, result=None, cwd="/w", **block):
        use = {"type": "tool_use", "id": name, "name": name, "input": arguments}
        yield {"type": "assistant", "cwd": cwd, "message": {"content": [use]}}
        answer = {"type": "tool_result", "tool_use_id": name, "content": "ok", **block}
        yield {"type": "user", "cwd": cwd, "message": {"content": [answer]}, "toolUseResult": result}

    edit = {"file_path": "/w/a", "old_string": "x", "new_string": "y"}
    patch = [{"oldStart": 9, "oldLines": 3, "newStart": 9, "newLines": 3, "lines": ["-x", "+y", " k", "-x", "+y"]}]
    log = [
        {"type": "user", "message": {"content": "Hello"}},
        *call("Edit", edit | {"replace_all": True}, {"filePath": "/w/a", "structuredPatch": patch}),
        *call("Edit", edit, "Error: rejected", is_error=True),
        *call("MultiEdit", {"file_path": "/w/a", "edits": [edit, edit]}),
        *call(
            "Write",
            {"file_path": "/else/b", "content": "1\n2"},
            {"type": "create", "filePath": "/else/b", "content": "1\n2"},
        ),
        *call("Read", {"file_path": "/w/a"}),
        *call("Bash", {"command": "touch c"}, cwd="/w/sub"),
    ]
    rows = [("diff", ["a"], 2, 2, "done"), ("info", ["a"], 0, 0, "failed"), ("diff", ["a"], 2, 2, "done")]
    assert read(log) == ([*rows, ("diff", ["/else/b"], 2, 0, "done"), ("info", ["sub/c"], 0, 0, "done")], 0)


def test_codex(read):
    def shell(command, status):
        arguments = json.dumps({"cmd": command, "workdir": "/w/sub"})
        yield {
            "type": "response_item",
            "payload": {"type": "function_call", "name": "exec_command", "call_id": "1", "arguments": arguments},
        }
        output = f"Wall time: 0 seconds\nProcess exited with code {status}\nOutput:\nProcess exited with code 7"
        yield {"type": "response_item", "payload": {"type": "function_call_output", "call_id": "1", "output": output}}

    changes = {
        "/w/new": {"type": "add", "content": "1\n"},
        "/w/old": {"type": "update", "unified_diff": "@@ -1,2 +1 @@\n-a\n-b\n+c\n", "move_path": "/w/moved"},
        "/w/gone": {"type": "delete", "content": "1\n"},
    }
    patches = [
        {"type": "event_msg", "payload": {"type": "patch_apply_end", "success": ok, "changes": changes}}
        for ok in (True, False)
    ]
    log = [
        {"type": "session_meta", "payload": {"cwd": "/w"}},
        *patches,
        *shell("echo x > f", 0),
        *shell("echo x > f", 1),
    ]
    paths = ["new", "old", "moved", "gone"]
    rows = [("diff", paths, 2, 3, "done"), ("info", paths, 0, 0, "failed")]
    assert read(log) == ([*rows, ("diff", ["sub/f"], 1, 0, "done"), ("terminal", [], 0, 0, "failed")], 0)


def test_codex_argument_lists_and_long_commands(read):
    def call(name, arguments, output):
        start = {"type": "function_call", "name": name, "call_id": "1", "arguments": json.dumps(arguments)}
        end = {"type": "function_call_output", "call_id": "1", "output": output}
        return [{"type": "response_item", "payload": payload} for payload in (start, end)]

    fine = json.dumps({"output": "", "metadata": {"exit_code": 0}})
    log = [
        *call("shell", {"command": ["python3", "-c", "assert 2 > 1"]}, fine),
        *call("shell", {"command": ["/bin/bash", "-lc", "touch a"]}, fine),
        *call("shell", {"command": ["rm", "a b"]}, fine),
        *call("exec_command", {"cmd": "make > log"}, "Process running with session ID 5\nOutput:\n"),
        *call("write_stdin", {"session_id": 5}, "Process exited with code 2\nOutput:\n"),
    ]
    rows = [("terminal", [], "done"), ("info", ["a"], "done"), ("info", ["a b"], "done"), ("info", ["log"], "done")]
    assert [(kind, paths, state) for kind, paths, _, _, state in read(log)[0]] == rows


@pytest.mark.parametrize("client", ["claude", "codex", "codex-direct", "dsh-standard", "dsh-minimal", "dsh-code"])
def test_the_cards_of_a_real_clients_log_account_for_what_changed_on_disk(client):
    folder = FIXTURES / "logs" / client
    truth = json.loads((folder / "disk.json").read_text())
    found = log_record(read_log(folder / truth["log"]))
    assert cases.faults(found, truth["disk"], truth["also_warned"]) == []
    unread, unknown = found["warnings"]
    assert unread.startswith(f"{len(cases.WARNED) + len(truth['also_warned'])} commands may have changed files")
    assert unknown.endswith('Look for "effects unknown".')
    named = {program for card in found["cards"] for program in card["unknown_programs"]}
    assert {"run.sh", "absent-tool"} <= named <= {"run.sh", "absent-tool", "python3", "sh"}


def test_the_zip_download_of_deepseek_harness(read):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("session.jsonl", LOG)
    assert read(packed.getvalue()) == (DSH, 0)


def test_a_cut_zstd_log_says_so(read):
    assert read(frames(LOG)[:-9])[1] == 1


def test_an_edit_that_cannot_be_read_is_a_warning(saved):
    log = saved(LOG + b'{"type": "edit/v2", "data": {"old_string": "a", "new_string": "b"}}\n')
    found = json.loads(diffchunk("cards", log.path, "--json"))
    assert "1 edit in this log could not be read" in found["warnings"][0]


def test_the_log_of_another_client_is_an_error(saved):
    log = saved('{"type": "gemini", "toolCalls": [{"name": "replace"}]}\n{"type": "user", "content": "Hi"}\n')
    assert "Claude Code" in diffchunk("cards", log.path, "--json", status=2)


def test_what_is_no_log():
    assert "diffchunk html" in diffchunk("cards", FIXTURES / "cases/plain.diff", "--json", status=2)


@pytest.mark.parametrize(
    ("package", "log"), [("zstandard", frames(LOG)), ("shfmt-py", LOG)], ids=["zstandard", "shfmt"]
)
def test_without_the_extra(saved, package, log):
    script = (
        "import sys, importlib.metadata as m; sys.modules['zstandard'] = None; m.files = lambda _: None\n"
        "from diffchunk.cli import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "cards", saved(log).path, "--json"], capture_output=True, text=True
    )
    assert done.returncode == 2 and package in done.stderr and ".[cards]" in done.stderr


def test_a_codex_patch_that_is_known_only_from_its_call(read):
    patch = (
        "*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: b\n"
        "*** Update File: c\n*** Move to: d\n@@\n-x\n+y\n*** End Patch"
    )
    call = {"type": "custom_tool_call", "name": "apply_patch", "call_id": "1", "input": patch}
    result = {"type": "custom_tool_call_output", "call_id": "1", "output": "Success."}
    [(_, paths, *_)] = read([{"type": "response_item", "payload": payload} for payload in (call, result)])[0]
    assert paths == ["a", "b", "c", "d"]
