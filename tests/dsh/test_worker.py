"""The plugin's own worker code in Node, asking the real Python worker."""

import json
import os
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest
from support.programs import FIXTURES, diffchunk

from diffchunk.dsh.worker import answer

BLOCKS = [
    json.loads(line) | {"servers": ["filesystem"]}
    for line in (FIXTURES / "cards/dsh-blocks.jsonl").read_text().splitlines()
]
WORKER = [sys.executable, "-m", "diffchunk.dsh.worker"]


def in_node(script, **values):
    if not shutil.which("node"):
        pytest.skip("needs node")
    module = (files("diffchunk.dsh") / "plugin/worker.js").as_uri()
    source = f"import {{ Worker }} from '{module}'; const given = {json.dumps(values)};"
    source += f"{script}; console.log(JSON.stringify(answers))"
    return json.loads(subprocess.check_output(["node", "--input-type=module"], input=source, text=True, timeout=60))


def test_captured_blocks_all_at_once():
    running = {"toolName": "edit", "block": {"argsRaw": BLOCKS[1]["block"]["call"]["argsRaw"]}, "servers": []}
    script = "const w = new Worker(given.command);"
    script += "const answers = await Promise.all(given.blocks.map((b) => w.ask(b))); w.stop()"
    *answers, broken, last = in_node(script, command=WORKER, blocks=[*BLOCKS, {"block": 1}, running])
    states = ["done"] * 4 + ["failed", "done", "dry run", "failed"] + ["done"] * 3
    assert all(f'data-state="{state}"' in answer["html"] for state, answer in zip(states, answers, strict=True))
    assert 'data-path="/home/dev/project/d/c.txt"' in answers[-1]["html"]
    assert "error" in broken and 'data-state="running"' in last["html"] and "TWO" in last["html"]


@pytest.mark.parametrize(("first_run", "error"), [("exit 1", "down"), ("exec sleep 60", "timed out")])
def test_a_worker_that_dies_or_stalls_is_started_again(tmp_path, first_run, error):
    command = ["sh", "-c", f'if mkdir "{tmp_path}/once" 2>/dev/null; then {first_run}; fi; exec "$@"', "sh", *WORKER]
    script = (
        "const w = new Worker(given.command, {timeoutMs: 500, pauseMs: 0}); const answers = [await w.ask(given.block)];"
        "w.timeoutMs = 30000; answers.push(await w.ask(given.block)); w.stop()"
    )
    first, second = in_node(script, command=command, block=BLOCKS[0])
    assert error in first["error"] and "a.txt" in second["html"]


def test_a_missing_python():
    script = "const answers = [await new Worker(['/gone/python']).ask({})]"
    assert in_node(script) == [{"error": "the worker is down"}]


def test_install_says_what_is_missing(tmp_path):
    env = os.environ | {"PATH": str(tmp_path), "DSH_HOME": str(tmp_path)}
    assert "no `dsh`" in diffchunk("dsh", "install", env=env, status=2)
    assert "not installed" in diffchunk("dsh", "uninstall", env=env)


@pytest.mark.parametrize(
    ("job", "state"),
    [
        ({}, "outcome unknown"),  # An earlier release's plugin sends no job.
        ({"job": {"status": "running"}}, "running"),
        ({"job": {"status": "completed", "detail": "exit code: 0"}}, "done"),
        ({"job": {"status": "completed", "detail": "exit code: 2"}}, "failed"),
        ({"job": {"status": "killed", "detail": "signal: SIGTERM"}}, "failed"),
    ],
)
def test_a_background_command_follows_its_job(job, state):
    call = {"argsRaw": json.dumps({"command": "make", "run_in_background": True})}
    block = {"kind": "tool-result", "call": call, "content": [{"text": "started background job bash-1"}]}
    request = {"id": 1, "toolName": "bash", "block": block, "servers": []} | job
    assert f'data-state="{state}"' in answer(json.dumps(request).encode())["html"]


def test_uninstall_removes_a_link_that_an_earlier_release_left(tmp_path):
    link = tmp_path / "profiles/web/node_modules/dsh-diffchunk"
    link.parent.mkdir(parents=True)
    link.symlink_to(tmp_path / "dsh-diffchunk/web")
    assert "Removed" in diffchunk("dsh", "uninstall", env=os.environ | {"DSH_HOME": str(tmp_path)})
    assert not link.is_symlink()
