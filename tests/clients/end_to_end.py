"""Real Claude Code and Codex against mock models: the plugin, and their logs' cards compared with the disk.

    python tests/clients/end_to_end.py WORK_FOLDER [claude] [codex] [codex-direct] [--save-fixtures]

It needs Linux, npm, `unshare` and `ip`. The clients are installed into the folder, unless they are there. Each run has
an empty home, a made-up key and a network namespace of its own, so nothing leaves the machine.
"""

import json
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from clients import cases, mocks
from clients.cases import placed
from clients.runs import Run, without_network
from fixtures.repos.builder import lines
from support.programs import diffchunk

CHECKOUT = Path(__file__).parents[2]
CELL = {"cell_type": "code", "id": "c1", "source": "x = 1", "metadata": {}, "outputs": [], "execution_count": None}
NOTEBOOK = json.dumps({"cells": [CELL], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def check_plugin(run, requests, *command):
    """The project's last commit fills a reply."""
    requests.clear()
    run.repo.commit({})
    run.repo.commit({"big.txt": lines("a rather wordy and quite unremarkable", 2000)})
    run(*command)
    first = json.dumps(next(request for request in requests if "TASK" in json.dumps(request)))
    assert "diffchunk" in first and "review-change" in first, "The first request lacks the skill."
    assert "get_digest" in first, "The first request lacks the tools."
    reply = diffchunk("digest", "HEAD", cwd=run.project).splitlines()[3:-1]
    sent = map(json.dumps, requests)
    assert len(reply) > 400 and any(all(row in text for row in reply) for text in sent), "The reply was cut."
    print(f"{run.home.name}: the plugin is there for the first request, and {len(reply)} rows arrived whole")


def claude_calls(root):
    """The calls of Claude Code's own tools, by case."""
    app, notes, notebook = (f"{root}/DIR/{name}" for name in ("app.py", "notes.txt", "n.ipynb"))

    def after_reading(tool, path, **arguments):
        return [("Read", {"file_path": path}), (tool, {"file_path": path} | arguments)]

    def background(command):
        return [("Bash", {"command": command, "run_in_background": True})]

    return {
        "edit": after_reading("Edit", app, old_string="retries = 3", new_string="retries = 5"),
        "edit-all": after_reading("Edit", notes, old_string="one", new_string="1", replace_all=True),
        "edit-fails": after_reading("Edit", app, old_string="absent", new_string="never"),
        "rewrite": after_reading("Write", notes, content="one\n"),
        "write": [("Write", {"file_path": f"{root}/DIR/new.py", "content": "a\nb\n"})],
        "notebook": [
            ("Read", {"file_path": notebook}),
            ("NotebookEdit", {"notebook_path": notebook, "cell_id": "c1", "new_source": "x = 2"}),
        ],
        "background": background("sleep 0.2; echo late > DIR/new.txt"),
        "background-fails": background("echo late >> DIR/notes.txt && false"),
        "helper": [("Agent", {"description": "Help", "prompt": "HELPER", "subagent_type": "general-purpose"})],
        "stays": [("Bash", {"command": command}) for command in ("cd DIR", "echo x > new.txt", "cd ..")],
    }


def claude(work):
    own = claude_calls(work / "claude/project")
    run = Run(work, "claude", cases.seed(own) | {"case-notebook/n.ipynb": NOTEBOOK})
    edits = [("Bash", {"command": command}) for command in cases.commands()]
    edits += [call for case, calls in own.items() for call in placed(calls, case)]
    edits.append(("Bash", {"command": "sleep 3"}))
    helper = [("Write", {"file_path": str(run.project / "case-helper/helper.py"), "content": "a\nb\n"})]
    tool = "mcp__plugin_diffchunk_diffchunk__get_digest"
    review = [("ToolSearch", {"query": f"select:{tool}"}), (tool, {"rev_range": "HEAD"})]
    address, requests = mocks.anthropic({"EDITS": edits, "HELPER": helper, "TASK": review})
    switches = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
    run.env |= dict.fromkeys(switches, "1") | {"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_BASE_URL": address}
    run.env["CLAUDE_CONFIG_DIR"] = str(run.home / "config")
    options = ("--permission-mode", "acceptEdits", "--allowedTools")
    run("claude", "-p", "EDITS", *options, "Bash", "Edit", "Write", "Read", "Agent", "NotebookEdit")
    [log] = run.home.glob("config/projects/*/*.jsonl")
    run.check_cards([log, *log.parent.glob("*/subagents/*.jsonl")], log.parent, also_warned=["background-fails"])
    run("claude", "plugin", "marketplace", "add", CHECKOUT)
    run("claude", "plugin", "install", "diffchunk@diffchunk")
    check_plugin(run, requests, "claude", "-p", "TASK", *options, "mcp__plugin_diffchunk_diffchunk")


def patch(text):
    return f"*** Begin Patch\n{text}\n*** End Patch\n"


ADD = patch("*** Add File: DIR/new.py\n+one\n+two")
MISS = patch("*** Update File: DIR/app.py\n@@\n-absent\n+never")
PATCHES = {
    "add": ADD,
    "update": patch("*** Update File: DIR/app.py\n@@\n-retries = 3\n+retries = 5\n*** Delete File: DIR/old.tmp"),
    "rename": patch("*** Update File: DIR/old.tmp\n*** Move to: DIR/new.tmp\n@@\n-old\n+new"),
    "miss": MISS,
}
# The sandbox refuses `git add`, and Codex then writes no item for the command.
STAGE = "echo more >> DIR/notes.txt && git add -A"
SCRIPTS = {
    "two-patches": f"await tools.apply_patch({json.dumps(ADD)}); await tools.apply_patch({json.dumps(MISS)});"
    "await tools.exec_command({cmd: 'touch DIR/never'})",
    "caught": f"try {{ await tools.apply_patch(`{MISS}`) }} catch {{}}\nawait tools.apply_patch(`{ADD}`)",
    "six-times": f"text(await tools.exec_command({{cmd: '{STAGE}'}}));" * 6,
    "only-output": f"const cmd = `{STAGE}`; const result = await tools.exec_command({{cmd}}); text(result.output)",
    "says-nothing": "await tools.exec_command({cmd: 'echo x > new.txt && git add -A', workdir: 'DIR'})",
    "together": "const all = await Promise.all([tools.exec_command({cmd: 'echo x > DIR/new.txt'}),"
    f"tools.exec_command({{cmd: '{STAGE}'}})]); all.forEach(text)",
    "computed": "for (const name of ['a', 'b']) text(await tools.exec_command({cmd: `touch DIR/${name}`}))",
    "computed-refused": "for (const name of ['a', 'b'])"
    " text(await tools.exec_command({cmd: `touch DIR/${name} && git add -A`}))",
    "typed": "const shell = await tools.exec_command({cmd: 'sh', tty: true, yield_time_ms: 500});"
    "await tools.write_stdin({session_id: shell.session_id, chars: 'echo x > DIR/new.txt; exit\\n'})",
    "skipped": "if (Date.now() < 0) await tools.exec_command({cmd: 'ls DIR'})",
    "yields": f'// @exec: {{"yield_time_ms": 50}}\nawait tools.exec_command({{cmd: "sleep 0.5; touch DIR/new.txt"}});'
    f"text(await tools.exec_command({{cmd: '{STAGE}'}}))",
}


def script(code):
    return {"type": "custom_tool_call", "name": "exec", "input": code}


def function(name, namespace=None, **arguments):
    call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    return call | ({"namespace": namespace} if namespace else {})


def codex(work, is_direct=False):
    def call(tool, argument):
        if not is_direct:
            return script(f"text(await tools.{tool}({json.dumps(argument)}))")
        is_patch = tool == "apply_patch"
        return {"type": "custom_tool_call", "name": tool, "input": argument} if is_patch else function(tool, **argument)

    own = {case: call("apply_patch", text) for case, text in PATCHES.items()} | {
        "shell-patch": call("exec_command", {"cmd": f"apply_patch <<'EOF'\n{ADD}EOF"}),
        "shell-miss": call("exec_command", {"cmd": f"apply_patch <<'EOF'\n{MISS}EOF"}),
        "workdir": call("exec_command", {"cmd": "echo x > new.txt", "workdir": "DIR"}),
        "slow": call("exec_command", {"cmd": "sleep 0.6; echo x > DIR/new.txt; false", "yield_time_ms": 250}),
    }
    if not is_direct:
        own |= {case: script(code) for case, code in SCRIPTS.items()}
    edits = [call("exec_command", {"cmd": command}) for command in cases.commands()]
    edits += [placed(item, case) for case, item in own.items()]
    if not is_direct:
        edits.append(function("wait", cell_id=str(len(edits))))
        edits.append(function("spawn_agent", "collaboration", task_name="help", message="HELPER"))
        edits.append(function("wait_agent", "collaboration", timeout_ms=30_000))
    edits.append(call("exec_command", {"cmd": "sleep 1"}))
    helper = [call("apply_patch", placed(ADD, "helper"))]
    review = [call("mcp__diffchunk__get_digest", {"rev_range": "HEAD"})]
    address, requests = mocks.openai({"HELPER": helper, "EDITS": edits, "TASK": review})

    run = Run(work, "codex-direct" if is_direct else "codex", cases.seed(own))
    (run.home / "config").mkdir()
    (run.home / "config/config.toml").write_text(
        'model_provider = "mock"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n'
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{address}/v1"\nenv_key = "KEY"\nwire_api = "responses"\n'
    )
    run.env |= {"CODEX_HOME": str(run.home / "config"), "KEY": "made-up"}
    run("codex", "exec", "-s", "workspace-write", *(["-m", "gpt-5.5"] if is_direct else []), "EDITS")
    logs = sorted(run.home.glob("config/sessions/*/*/*/*.jsonl"))
    run.check_cards(logs, logs[0].parent, also_warned=() if is_direct else ["computed-refused", "typed"])
    if not is_direct:
        run("codex", "plugin", "marketplace", "add", CHECKOUT)
        run("codex", "plugin", "add", "diffchunk@diffchunk")
        check_plugin(run, requests, "codex", "exec", "-s", "workspace-write", "TASK")


RUNS = {"claude": claude, "codex": codex, "codex-direct": lambda work: codex(work, is_direct=True)}

if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if "--inside" in sys.argv:
        for name in [name for name in sys.argv[2:] if name in RUNS] or RUNS:
            RUNS[name](folder)
    else:
        if not (folder / "node_modules/@openai").exists():
            packages = ("@anthropic-ai/claude-code", "@openai/codex")
            subprocess.run(["npm", "i", "--silent", "--ignore-scripts", "--prefix", folder, *packages], check=True)
        sys.exit(without_network(__file__, folder))
