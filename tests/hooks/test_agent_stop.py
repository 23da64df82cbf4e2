import json
import os
import subprocess
from pathlib import Path

import pytest
from support.programs import BIN, diffchunk

from diffchunk import estimate_tokens
from diffchunk.hooks.agent_stop import answer_to

HOOKS = json.loads((Path(__file__).parents[2] / "plugin/hooks/hooks.json").read_text())


@pytest.fixture
def stop(repo, navigator):
    """Gives what the agent is told, or None if it may stop."""
    repo.commit({"cart.py": "def total(): ...\n", "use.py": "from cart import total\n"})
    repo.git("config", "diffchunk.agentStop", "true")

    def told(**event):
        answer = answer_to(navigator, json.dumps({"cwd": str(repo.path)} | event).encode())
        assert answer is None or answer["decision"] == "block"
        return answer and answer["reason"]

    return told


def test_each_finding_holds_one_stop(repo, stop):
    assert stop() is None
    repo.write({"cart.py": "def amount():\n    breakpoint()\n"})
    reason = stop()
    assert "cart.py:2: debugging code" in reason and "use.py:1: broken use" in reason
    repo.write({"cart.py": "\n\ndef amount():\n    breakpoint()\n", "a.js": "debugger;\n"})
    assert stop(stop_hook_active=True) is None
    reason = stop()
    assert "1 finding:\n- a.js:1" in reason
    assert stop(session_id="another") is None


def test_a_slip_that_is_mended_and_made_again_is_new(repo, stop):
    repo.write({"a.txt": "<" * 7 + " HEAD\n"})
    assert stop()
    repo.write({"a.txt": "fine\n"})
    assert stop(stop_hook_active=True) is None
    repo.write({"a.txt": "<" * 7 + " HEAD\n"})
    assert stop()


def test_a_renamed_file_holds_no_second_stop(repo, stop):
    steps = "".join(f"step({number});\n" for number in range(20))
    repo.commit({"a.js": steps})
    repo.write({"a.js": steps + "debugger;\n"})
    assert stop()
    repo.git("mv", "a.js", "b.js")
    assert stop() is None


def test_guesses_and_the_users_reviewer_hold_nothing(repo, stop):
    repo.commit({"a.rb": "class Cart\n  def grand_total; end\nend\n", "b.rb": "cart.grand_total\n"})
    repo.write({"a.rb": "class Cart\nend\n"})
    assert "possibly broken" in diffchunk("review", cwd=repo.path)
    repo.git("config", "diffchunk.reviewCommand", "echo a.rb:1: blocker: no")
    assert stop() is None


def test_a_flood_fits_and_hides_no_other_check(repo, stop):
    repo.write({"a.js": "debugger;\n" * 3000, "cart.py": "\n", "z.test.js": f"it.only('{'語' * 9000}', () => {{}});\n"})
    reason = stop()
    assert estimate_tokens(reason) < 1800
    assert all(part in reason for part in ("3,002 findings", "broken use", "focused test", " more: "))


def test_its_own_failure_holds_nothing(repo, stop):
    repo.write({"a.txt": "<" * 7 + " HEAD\n"})
    run = ("hook", "run", "agent-stop")
    assert diffchunk(*run, cwd=repo.path, input=b"\xff[") == ""
    assert diffchunk(*run, cwd=repo.path, input=b'{"cwd": "/absent"}') == ""
    no_cache = os.environ | {"DIFFCHUNK_CACHE_DIR": str(repo.path / "cart.py")}
    assert diffchunk(*run, cwd=repo.path, input=b"{}", env=no_cache) == ""


def test_the_plugins_command_starts_nothing_without_the_opt_in(repo, stop, tmp_path):
    def run(folder):
        command = HOOKS["hooks"]["Stop"][0]["hooks"][0]["command"]
        options = {"cwd": repo.path, "env": os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}, "input": b"{}"}
        return subprocess.run(command, shell=True, capture_output=True, check=True, **options).stdout

    (tmp_path / "diffchunk").write_text("#!/bin/sh\necho started; exit 2\n")
    (tmp_path / "diffchunk").chmod(0o755)
    repo.write({"a.txt": "<" * 7 + " HEAD\n"})
    assert json.loads(run(BIN))["decision"] == "block"
    assert run(tmp_path) == b"started\n"
    repo.git("config", "--unset", "diffchunk.agentStop")
    repo.write({"b.txt": "<" * 7 + " HEAD\n"})
    assert run(tmp_path) == b"" and stop() is None
