"""The plugin's Stop hook in real Claude Code and Codex, against mock models.

    python tests/clients/stop_hook.py WORK_FOLDER

It needs Linux, npm, `unshare` and `ip`. The clients are installed into the folder, unless it has them. Each run has an
empty home, a made-up key and a network namespace of its own, so nothing leaves the machine.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from clients import mocks
from fixtures.repos.builder import Repo
from support.programs import BIN, diffchunk

CHECKOUT = Path(__file__).parents[2]
TOLD = "diffchunk checked the uncommitted work"
SLIPS = "printf 'def amount():\\n    breakpoint()\\n' > cart.py; yes 'debugger;' | head -500 > flood.js"


class Client:
    """One client in a new home, on a new project."""

    def __init__(self, work, name):
        self.home = work / f"{name}-stop"
        shutil.rmtree(self.home, ignore_errors=True)
        self.repo = Repo.create(self.home / "project")
        self.repo.git("config", "user.name", "Dev")
        self.repo.git("config", "user.email", "dev@example.com")
        self.repo.commit({"cart.py": "def total(): ...\n", "use.py": "from cart import total\n"})
        programs = [*work.glob("node_modules/@anthropic-ai/claude-code-linux-*"), BIN, work / "node_modules/.bin"]
        path = [*map(str, programs), os.path.dirname(shutil.which("node")), os.defpath]
        self.env = {"HOME": str(self.home), "PATH": os.pathsep.join(path), "SHELL": "/bin/bash"}
        self.env["PYTHONPATH"] = str(CHECKOUT / "src")

    def run(self, *command):
        options = {"cwd": self.repo.path, "env": self.env, "stdin": subprocess.DEVNULL, "timeout": 180}
        done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr

    def check(self, requests, *task):
        """In each run of the task, the model makes the same slips and then stops without mending them."""

        def told():
            requests.clear()
            self.run(*task)
            assert (self.repo.path / "flood.js").exists(), "The task was not run."
            return [text for text in map(json.dumps, requests) if TOLD in text]

        assert not told(), "It spoke without the opt-in."
        self.repo.git("config", "diffchunk.agentStop", "true")
        self.repo.git("config", "diffchunk.debugLeftovers", "nonsense")
        assert not told(), "Its own failure held the stop."
        self.repo.git("config", "--unset", "diffchunk.debugLeftovers")
        held = told()
        assert len(held) == 1, f"The stop was held {len(held)} times."
        fresh = self.env | {"DIFFCHUNK_CACHE_DIR": str(self.home / "other-cache")}
        answer = diffchunk("hook", "run", "agent-stop", cwd=self.repo.path, env=fresh, input=b"{}")
        rows = json.loads(answer)["reason"].split("\n")
        assert "use.py:1: broken use" in held[0] and all(json.dumps(row)[1:-1] in held[0] for row in rows), held[0][
            -9000:
        ]
        assert not told(), "The same findings held a second stop."
        print(f"{self.home.name}: one stop was held, and its {len(rows)} rows arrived whole")


def claude(work):
    client = Client(work, "claude")
    address, requests = mocks.anthropic({"TASK": [("Bash", {"command": SLIPS})]})
    switches = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
    client.env |= dict.fromkeys(switches, "1") | {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": address}
    client.env["CLAUDE_CONFIG_DIR"] = str(client.home / "config")
    client.run("claude", "plugin", "marketplace", "add", CHECKOUT)
    client.run("claude", "plugin", "install", "diffchunk@diffchunk")
    client.check(requests, "claude", "-p", "TASK", "--permission-mode", "acceptEdits", "--allowedTools", "Bash")


def codex(work):
    client = Client(work, "codex")
    script = f"text(await tools.exec_command({json.dumps({'cmd': SLIPS})}))"
    address, requests = mocks.openai({"TASK": [{"type": "custom_tool_call", "name": "exec", "input": script}]})
    config = client.home / "config/config.toml"
    config.parent.mkdir()
    config.write_text(
        'model_provider = "mock"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{address}/v1"\nenv_key = "KEY"\nwire_api = "responses"\n'
    )
    client.env |= {"CODEX_HOME": str(config.parent), "KEY": "made-up"}
    client.run("codex", "plugin", "marketplace", "add", CHECKOUT)
    client.run("codex", "plugin", "add", "diffchunk@diffchunk")
    trust_hooks(client, config)
    client.check(requests, "codex", "exec", "-s", "workspace-write", "TASK")


def trust_hooks(client, config):
    """Records the answer that a user gives when Codex asks whether to trust the plugin's hook."""
    options = {"cwd": client.repo.path, "env": client.env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["codex", "app-server"], text=True, **options) as server:

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == method)["result"]

        ask("initialize", clientInfo={"name": "test", "version": "1"})
        [hook] = ask("hooks/list", cwds=[str(client.repo.path)])["data"][0]["hooks"]
    with config.open("a") as file:
        file.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if "--inside" in sys.argv:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        claude(folder)
        codex(folder)
    else:
        if not (folder / "node_modules/.bin/codex").exists():
            folder.mkdir(exist_ok=True)
            install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder]
            subprocess.run([*install, "@anthropic-ai/claude-code", "@openai/codex"], check=True)
        sys.exit(subprocess.call(["unshare", "--map-root-user", "--net", sys.executable, __file__, folder, "--inside"]))
