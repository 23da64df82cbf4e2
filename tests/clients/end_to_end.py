"""Real Claude Code and Codex against mock models: the plugin, and the cards of their logs.

    python tests/clients/end_to_end.py WORK_FOLDER [--save-fixtures]

It needs Linux, npm, `unshare` and `ip`. The clients are installed into the folder. Each run has an empty home, a
made-up key and a network namespace of its own, so nothing leaves the machine.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from clients import mocks
from fixtures.repos.builder import Repo, lines
from support.programs import BIN, FIXTURES, diffchunk

CHECKOUT = Path(__file__).parents[2]
NOTEBOOK = {
    "cells": [
        {"cell_type": "code", "id": "c1", "source": "x = 1", "metadata": {}, "outputs": [], "execution_count": None}
    ],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 5,
}
COMMANDS = [
    "cd src && cat > run.sh <<'EOF'\necho hi\nEOF\nchmod +x run.sh",
    "echo 'x = 1' > src/flag.py && grep -q absent src/flag.py",
    "ls absent",
]
PATCHES = [
    "*** Add File: src/new.py\n+one\n+two",
    "*** Update File: src/app.py\n@@\n-retries = 3\n+retries = 5",
    "*** Update File: src/app.py\n@@\n-absent\n+never",
    "*** Update File: src/new.py\n*** Move to: src/moved.py\n@@\n-one\n+uno",
]


class Run:
    """One client in a new home, on a new project whose last commit fills a reply."""

    def __init__(self, work, name):
        self.home = work / name
        shutil.rmtree(self.home, ignore_errors=True)
        self.project = self.home / "project"
        repo = Repo.create(self.project)
        repo.git("config", "user.name", "Dev")
        repo.git("config", "user.email", "dev@example.com")
        repo.commit({"src/app.py": "retries = 3\n", "n.ipynb": json.dumps(NOTEBOOK)})
        repo.commit({"big.txt": lines("a rather wordy and quite unremarkable", 2000)})
        programs = [work / "node_modules/.bin", *work.glob("node_modules/@anthropic-ai/claude-code-linux-*"), BIN]
        path = [*map(str, programs[1:]), str(programs[0]), os.path.dirname(shutil.which("node")), os.defpath]
        self.env = {"HOME": str(self.home), "PATH": os.pathsep.join(path), "SHELL": "/bin/bash"}

    def __call__(self, *command):
        options = {"cwd": self.project, "env": self.env, "stdin": subprocess.DEVNULL, "timeout": 180}
        done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr

    def check_plugin(self, requests):
        first = json.dumps(next(request for request in requests if "TASK" in json.dumps(request)))
        assert "diffchunk" in first and "review-change" in first, "The first request lacks the skill."
        assert "get_digest" in first, "The first request lacks the tools."
        reply = diffchunk("digest", "HEAD", cwd=self.project).splitlines()[3:-1]
        sent = max(map(json.dumps, requests), key=len)
        assert len(reply) > 400 and all(row in sent for row in reply), "The reply did not arrive whole."
        print(f"{self.home.name}: the plugin is there for the first request, and {len(reply)} rows arrived whole")

    def check_cards(self, log, others):
        found = json.loads(diffchunk("cards", log, "--json"))
        assert not found["warnings"], found
        fixture = FIXTURES / "cards" / self.home.name
        if "--save-fixtures" in sys.argv:
            shutil.rmtree(fixture, ignore_errors=True)
            for path in (log, *others):
                self.save(path, fixture / path.relative_to(log.parent))
            (fixture / "expected.json").write_text(json.dumps({"log": log.name} | found, indent=1) + "\n")
        expected = json.loads((fixture / "expected.json").read_text())
        assert all(found[key] == expected[key] for key in ("cards", "passed_over", "unreadable")), found
        print(f"{self.home.name}: {len(found['cards'])} cards, as in the fixture")

    def save(self, log, target):
        """Keeps the calls and their results, and of any other record only its type."""
        target.parent.mkdir(parents=True, exist_ok=True)
        kept = []
        text = re.sub(r"/tmp/claude-\d+/[^/]+", "/home/dev/tasks", log.read_text().replace(str(self.home), "/home/dev"))
        for line in text.splitlines():
            record = json.loads(line)
            is_call = re.search(r"tool_use|toolUseId|tool-use-id|call_id|FileChange|CommandExecution|SubAgent", line)
            if not is_call or len(line) > 8000 or record["type"].startswith("api-"):
                payload = {
                    key: value for key, value in record.get("payload", {}).items() if key in ("type", "cwd", "id")
                }
                record = {"type": record["type"]} | ({"payload": payload} if payload else {})
            kept.append(json.dumps(record))
        target.write_text("\n".join(kept) + "\n")


def claude(work):
    run = Run(work, "claude")
    app, notebook = str(run.project / "src/app.py"), str(run.project / "n.ipynb")
    edits = [
        ("Read", {"file_path": app}),
        ("Edit", {"file_path": app, "old_string": "retries = 3", "new_string": "retries = 5"}),
        ("Read", {"file_path": notebook}),
        ("NotebookEdit", {"notebook_path": notebook, "cell_id": "c1", "new_source": "x = 2"}),
        ("Bash", {"command": "sleep 0.2; echo late", "run_in_background": True}),
        ("Agent", {"description": "Help", "prompt": "HELPER", "subagent_type": "general-purpose"}),
        *(("Bash", {"command": command.replace("src/", f"{run.project}/src/")}) for command in COMMANDS),
        ("Bash", {"command": "sleep 3"}),
    ]
    helper = [("Write", {"file_path": str(run.project / "src/helper.py"), "content": "a\nb\n"})]
    tool = "mcp__plugin_diffchunk_diffchunk__get_digest"
    review = [("ToolSearch", {"query": f"select:{tool}"}), (tool, {"rev_range": "HEAD"})]
    address, requests = mocks.anthropic({"EDITS": edits, "HELPER": helper, "TASK": review})
    switches = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
    run.env |= dict.fromkeys(switches, "1") | {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": address}
    run.env["CLAUDE_CONFIG_DIR"] = str(run.home / "config")
    options = ("--permission-mode", "acceptEdits", "--allowedTools")
    run("claude", "-p", "EDITS", *options, "Bash", "Edit", "Write", "Read", "Agent", "NotebookEdit")
    [log] = run.home.glob("config/projects/*/*.jsonl")
    run.check_cards(log, log.parent.glob("*/subagents/*.jsonl"))
    run("claude", "plugin", "marketplace", "add", CHECKOUT)
    run("claude", "plugin", "install", "diffchunk@diffchunk")
    run("claude", "-p", "TASK", *options, "mcp__plugin_diffchunk_diffchunk")
    run.check_plugin(requests)


def codex(work, is_direct):
    run = Run(work, "codex-direct" if is_direct else "codex")
    patches = [f"*** Begin Patch\n{patch}\n*** End Patch\n" for patch in PATCHES]
    through_shell = "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: src/moved.py\n*** End Patch\nEOF"

    def script(code):
        return {"type": "custom_tool_call", "name": "exec", "input": f"text(await tools.{code})"}

    def patch(text):
        direct = {"type": "custom_tool_call", "name": "apply_patch", "input": text}
        return direct if is_direct else script(f"apply_patch({json.dumps(text)})")

    def command(text):
        direct = {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": text})}
        return direct if is_direct else script(f"exec_command({json.dumps({'cmd': text})})")

    review = script(f"mcp__diffchunk__get_digest({json.dumps({'rev_range': 'HEAD'})})")
    address, requests = mocks.openai(
        {"EDITS": [*map(patch, patches), *map(command, [through_shell, *COMMANDS])], "TASK": [review]}
    )
    (run.home / "config").mkdir()
    (run.home / "config/config.toml").write_text(
        'model_provider = "mock"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{address}/v1"\nenv_key = "KEY"\nwire_api = "responses"\n'
    )
    run.env |= {"CODEX_HOME": str(run.home / "config"), "KEY": "made-up"}
    run("codex", "exec", "-s", "workspace-write", *(["-m", "gpt-5.5"] if is_direct else []), "EDITS")
    [log] = run.home.glob("config/sessions/*/*/*/*.jsonl")
    run.check_cards(log, [])
    if not is_direct:
        run("codex", "plugin", "marketplace", "add", CHECKOUT)
        run("codex", "plugin", "add", "diffchunk@diffchunk")
        run("codex", "exec", "-s", "workspace-write", "TASK")
        run.check_plugin(requests)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if "--inside" in sys.argv:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        claude(folder)
        codex(folder, is_direct=True)
        codex(folder, is_direct=False)
    else:
        folder.mkdir(exist_ok=True)
        packages = ("@anthropic-ai/claude-code", "@openai/codex")
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, *packages], check=True)
        inside = [sys.executable, __file__, folder, "--inside", *sys.argv[2:]]
        sys.exit(subprocess.call(["unshare", "--map-root-user", "--net", *inside]))
