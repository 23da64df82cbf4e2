"""The plugin's Stop hook in real Claude Code and Codex, against mock models.

    python tests/clients/stop_hook.py WORK_FOLDER

It needs Linux, npm, `unshare` and `ip`. The clients are installed into the folder, unless it has them. Each run has an
empty home, a made-up key and a network namespace of its own, so nothing leaves the machine.
"""

import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from clients import mocks
from clients.runs import Run, without_network
from support.programs import diffchunk

CHECKOUT = Path(__file__).parents[2]
TOLD = "diffchunk checked the uncommitted work"
FILES = {"cart.py": "def total(): ...\n", "use.py": "from cart import total\n"}
SLIPS = "printf 'def amount():\\n    breakpoint()\\n' > cart.py; yes 'debugger;' | head -500 > flood.js"


def check(run, requests, *task):
    """In each run of the task, the model makes the same slips and then stops without mending them."""

    def told():
        requests.clear()
        run(*task)
        assert (run.project / "flood.js").exists(), "The task was not run."
        return [text for text in map(json.dumps, requests) if TOLD in text]

    assert not told(), "It spoke without the opt-in."
    run.repo.git("config", "diffchunk.agentStop", "true")
    run.repo.git("config", "diffchunk.debugLeftovers", "nonsense")
    assert not told(), "Its own failure held the stop."
    run.repo.git("config", "--unset", "diffchunk.debugLeftovers")
    held = told()
    assert len(held) == 1, f"The stop was held {len(held)} times."
    fresh = run.env | {"DIFFCHUNK_CACHE_DIR": str(run.home / "other-cache")}
    answer = diffchunk("hook", "run", "agent-stop", cwd=run.project, env=fresh, input=b"{}")
    rows = json.loads(answer)["reason"].split("\n")
    assert "use.py:1: broken use" in held[0]
    assert all(json.dumps(row)[1:-1] in held[0] for row in rows), held[0][-9000:]
    assert not told(), "The same findings held a second stop."
    print(f"{run.home.name}: one stop was held, and its {len(rows)} rows arrived whole")


def claude(work):
    run = Run(work, "claude-stop", FILES)
    address, requests = mocks.anthropic({"TASK": [("Bash", {"command": SLIPS})]})
    switches = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
    run.env |= dict.fromkeys(switches, "1") | {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": address}
    run.env["CLAUDE_CONFIG_DIR"] = str(run.home / "config")
    run("claude", "plugin", "marketplace", "add", CHECKOUT)
    run("claude", "plugin", "install", "diffchunk@diffchunk")
    check(run, requests, "claude", "-p", "TASK", "--permission-mode", "acceptEdits", "--allowedTools", "Bash")


def codex(work):
    run = Run(work, "codex-stop", FILES)
    script = f"text(await tools.exec_command({json.dumps({'cmd': SLIPS})}))"
    address, requests = mocks.openai({"TASK": [{"type": "custom_tool_call", "name": "exec", "input": script}]})
    config = run.home / "config/config.toml"
    config.parent.mkdir()
    config.write_text(
        'model_provider = "mock"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{address}/v1"\nenv_key = "KEY"\nwire_api = "responses"\n'
    )
    run.env |= {"CODEX_HOME": str(config.parent), "KEY": "made-up"}
    run("codex", "plugin", "marketplace", "add", CHECKOUT)
    run("codex", "plugin", "add", "diffchunk@diffchunk")
    trust_hooks(run)
    check(run, requests, "codex", "exec", "-s", "workspace-write", "TASK")


def trust_hooks(run):
    """Records the answer that a user gives when Codex asks whether to trust the plugin's hook."""
    options = {"cwd": run.project, "env": run.env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["codex", "app-server"], text=True, **options) as server:

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

        ask("initialize", clientInfo={"name": "test", "version": "1"})
        [hook] = ask("hooks/list", cwds=[str(run.project)])["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]}}
        ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}])
        [hook] = ask("hooks/list", cwds=[str(run.project)])["data"][0]["hooks"]
        assert hook["trustStatus"] == "trusted", hook


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if "--inside" in sys.argv:
        claude(folder)
        codex(folder)
    else:
        if not (folder / "node_modules/.bin/codex").exists():
            folder.mkdir(exist_ok=True)
            install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder]
            subprocess.run([*install, "@anthropic-ai/claude-code", "@openai/codex"], check=True)
        sys.exit(without_network(__file__, folder))
