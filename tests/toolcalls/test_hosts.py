"""What is particular to each client, mostly on the logs that the real ones wrote."""

import json
import shutil
import zipfile

import pytest
from support.programs import FIXTURES

from diffchunk.toolcalls.hosts.codex_script import read_script
from diffchunk.toolcalls.logs import read_log
from diffchunk.toolcalls.report import log_page, log_record


def log_of(client, root=FIXTURES / "logs"):
    return root / client / json.loads((root / client / "disk.json").read_text())["log"]


@pytest.fixture(scope="module")
def codex():
    return log_record(read_log(log_of("codex")))


@pytest.fixture(scope="module")
def dsh():
    return log_record(read_log(log_of("dsh-standard")))


def of_case(found, case):
    cards = [card for card in found["cards"] if f"case-{case}/" in " ".join([*card["paths"], card["command"]])]
    return [(card["state"], card["additions"], card["failed_later"]) for card in cards]


def session_of(tmp_path, records):
    (tmp_path / "log").write_text("".join(json.dumps(record) + "\n" for record in records))
    return read_log(tmp_path / "log")


@pytest.mark.parametrize(
    ("case", "cards"),
    [
        ("six-times", [("done", 1, True)] * 6),
        ("two-patches", [("done", 2, False), ("failed", 0, False)]),
        ("caught", [("failed", 0, False), ("done", 2, False)]),
        ("together", [("done", 1, False), ("done", 1, True)]),
        ("yields", [("done", 0, False), ("done", 1, True)]),
        ("slow", [("done", 1, True)]),
        ("shell-patch", [("done", 2, False)]),
        ("shell-miss", [("failed", 0, False)]),
        ("helper", [("done", 2, False)]),
    ],
)
def test_each_call_of_a_codex_script_has_one_card(codex, case, cards):
    assert of_case(codex, case) == cards


RESULT = json.dumps({"exit_code": 1, "output": "fatal: Read-only file system"})
STAGE = "tools.exec_command({cmd: 'echo a >> f && git add f'})"


@pytest.mark.parametrize(
    ("code", "printed", "cards"),
    [
        (f"text(await {STAGE})", RESULT, [("done", ["f"], False)]),
        (f"text((await {STAGE}).output)", "fatal: Read-only file system", [("outcome unknown", ["f"], False)]),
        (f"await {STAGE}", "", [("outcome unknown", ["f"], False)]),
        (
            f"for (const n of [1, 2]) text(await {STAGE})",
            f"{RESULT}\n{RESULT}",
            [("outcome unknown", ["f"], False), ("outcome unknown", [], True)],
        ),
        ("await tools.exec_command({cmd: load('next')})", "", [("outcome unknown", [], True)]),
        ("await tools.apply_patch(load('next'))", "", [("outcome unknown", [], True)]),
    ],
)
def test_a_codex_script_that_left_no_item(tmp_path, code, printed, cards):
    call = {"type": "custom_tool_call", "name": "exec", "call_id": "1", "input": code}
    output = {"type": "custom_tool_call_output", "call_id": "1", "output": f"Script completed\nOutput:\n{printed}"}
    found = log_record(session_of(tmp_path, [{"type": "response_item", "payload": part} for part in (call, output)]))
    assert [(card["state"], card["paths"], card["unread_edits"]) for card in found["cards"]] == cards


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        (r"await tools.exec_command({cmd: 'a\n\u00e9\x21\'\ud83d\ude00'})", ["a\né!'😀"]),
        (
            "const name = 'f', cmd = `touch ${name}` + ' g'; tools.exec_command({cmd, /* why */ login: false})",
            ["touch f g"],
        ),
        (r"tools.apply_patch(String.raw`a\n`); tools.apply_patch(['a', 'b'].join('\n'))", [r"a\n", "a\nb"]),
        ("text('tools.exec_command({cmd: 1})') // tools.apply_patch('x')", []),
        ("let cmd = 'a'; cmd += 'b'; tools.exec_command({cmd})", None),
        ("const cmd = 'a'; ['b'].map(cmd => tools.exec_command({cmd}))", None),
        ("const rows = ['a']; rows.push('b'); tools.apply_patch(rows.join(''))", None),
        ("const {exec_command: run} = tools; run({cmd: 'a'})", None),
        ("tools['exec_command']({cmd: 'a'})", None),
        ("const a = b, b = a; tools.apply_patch(a)", None),
        ("tools.exec_command({cmd: 'a', ...more})", None),
        ("tools.exec_command({cmd: 'a'", None),
    ],
)
def test_the_requests_of_a_codex_script(code, texts):
    script = read_script(code)
    assert ([request.text for request in script.requests], script.computes_calls) == (texts or [], texts is None)


def test_background_commands_end_and_subagents_count_once_in_deepseek_harness(dsh):
    assert of_case(dsh, "background") == of_case(dsh, "helper") == of_case(dsh, "fork") == [("done", 1, False)]
    assert of_case(dsh, "background-fails") == [("failed", 0, False)]


def test_the_zip_of_deepseek_harness_gives_the_cards_of_its_folder(dsh, tmp_path):
    log = log_of("dsh-standard")
    with zipfile.ZipFile(tmp_path / "session.zip", "w") as archive:
        for path in log.parents[1].glob("*/session.jsonl"):
            archive.write(path, path.name if path == log else f"subagents/{path.parent.name}/{path.name}")
    assert log_record(read_log(tmp_path / "session.zip")) == dsh


def test_a_log_without_those_of_its_subagents_says_so(tmp_path):
    records = [json.loads(line) for line in log_of("dsh-standard").read_text().splitlines()]
    calls = [record for record in records if '"name": "subagent' in json.dumps(record)]
    ids = [f'"{call["data"]["callId"]}"' for call in calls]
    kept = [records[0], *(record for record in records if any(name in json.dumps(record) for name in ids))]
    assert session_of(tmp_path, kept).missing_logs == 2


def test_claude_codes_background_output_and_a_subagent_that_no_result_names(tmp_path):
    shutil.copytree(FIXTURES / "logs/claude", tmp_path / "claude")
    log = log_of("claude", tmp_path)
    log.write_text("".join(line for line in log.read_text().splitlines(keepends=True) if '"agentId"' not in line))
    session = read_log(log)
    assert of_case(log_record(session), "helper") == [("done", 2, False)]
    assert any('echo late > case-background/new.txt" completed' in card.output for card in session.cards)
    assert "counted from the call" in log_page(session, "log", None)


def test_running_a_script_that_the_agent_wrote_is_warned_of(tmp_path):
    def call(name, **arguments):
        data = {"subCallId": "1", "name": name, "arguments": arguments, "content": []}
        return {"type": "tool/code-dispatch", "data": data}

    records = [
        call("write", file_path="/t/fix.py", content="Path(name).write_text(text)"),
        call("write", file_path="/t/look.py", content="print(1)"),
        call("bash", command="cat /t/fix.py; python3 /t/look.py"),
        call("bash", command="uv run python /t/fix.py"),
        call("pwsh", command="Get-Content a"),
        call("pwsh", command="Set-Content a b"),
    ]
    warned = [card.has_unread_edits for card in session_of(tmp_path, records).cards]
    assert warned == [False, False, False, True, False, True]
