"""A real `dsh web` against a mock model: the live cards, and the cards of its logs compared with the disk.

    python tests/dsh/end_to_end.py WORK_FOLDER [live] [standard] [minimal] [code] [--save-fixtures]

It needs Linux, Node 24, pnpm, Chromium, `unshare` and `ip`. DSH and the filesystem MCP server are installed into
the folder. Each run has an empty home, a made-up key and a network namespace of its own, so nothing leaves the machine.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from playwright.sync_api import expect

sys.path.insert(0, str(Path(__file__).parent.parent))
from clients import cases, mocks
from clients.cases import placed
from clients.runs import Run, without_network
from support.browser import browser
from support.programs import diffchunk

PORT = 3080
TITLE = "Tune the retries"
REPLACE = """python3 - <<'EOF'
p = 'src/app.py'
s = open(p).read()
open(p, 'w').write(s.replace('timeout = 10', 'timeout = 30'))
EOF"""


def live_calls(project):
    app = f"{project}/src/app.py"
    return [
        ("write", {"file_path": "src/app.py", "content": "retries = 3\ntimeout = 10\nhtml = '<b>'\n"}),
        ("edit", {"file_path": "src/app.py", "old_string": "retries = 3", "new_string": "retries = 5"}),
        ("bash", {"command": REPLACE, "description": "replace"}),
        ("mcp__files__edit_file", {"path": app, "edits": [{"oldText": "<b>", "newText": "<img src=x>"}]}),
        ("mcp__files__edit_file", {"path": app, "edits": [{"oldText": "5", "newText": "9"}], "dryRun": True}),
        ("mcp__files__move_file", {"source": app, "destination": f"{project}/src/main.py"}),
        ("bash", {"command": "rm -rf build", "description": "clean"}),
        ("bash", {"command": "ls absent", "description": "fail"}),
        ("bash", {"command": "sleep 1; touch late.txt", "description": "late", "run_in_background": True}),
        ("bash", {"command": "sleep 1; ls absent", "description": "late failure", "run_in_background": True}),
        ("bash", {"command": "rm -f src/*.pyc", "description": "glob"}),
    ]


def api(method, **payload):
    body = json.dumps({"type": "client-request", "rpcId": method, "method": method, "payload": payload}).encode()
    request = urllib.request.Request(
        f"http://127.0.0.1:{PORT}/api/{method}", body, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=30) as reply:
        return json.load(reply)["result"]["value"]


def new_run(work, name, files, scripts):
    run = Run(work, name, files)
    address, _ = mocks.deepseek(scripts, TITLE)
    run.env |= {"DSH_HOME": str(run.home / "dsh"), "DSH_TELEMETRY_DISABLED": "1"}
    run.env |= {"DEEPSEEK_API_KEY": "made-up", "DEEPSEEK_BASE_URL": address}
    run.env["PATH"] += os.pathsep + os.path.dirname(shutil.which("pnpm"))
    return run


@contextmanager
def serving(run, *options):
    command = ["dsh", "--profile", "web", *options, "--host", "127.0.0.1", "--port", str(PORT), "--no-open"]
    process = subprocess.Popen(command, cwd=run.project, env=run.env)
    try:
        wait_until(is_listening)
        time.sleep(3)  # Its plugins load after it listens.
        yield
    finally:
        process.terminate()
        process.wait()


def is_listening():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


def wait_until(condition):
    deadline = time.monotonic() + 400
    while not condition():
        assert time.monotonic() < deadline, "DSH took too long."
        time.sleep(0.5)


def new_session(run):
    workspace = api("workspace.create", path=str(run.project))["workspace"]["workspaceId"]
    return api("session.create", workspaceId=workspace)["sessionId"]


def prompt(session, text):
    api("session.prompt", sessionId=session, mode="queue", content=[{"type": "text", "text": text}])
    time.sleep(2)
    wait_until(lambda: not any(item["running"] for item in api("session.list")["items"]))


def open_chat(launched):
    page = launched.new_page(viewport={"width": 1280, "height": 1100}, locale="en-US")
    page.goto(f"http://127.0.0.1:{PORT}")
    page.add_locator_handler(page.get_by_role("button", name="Continue"), lambda button: button.click())
    page.get_by_text(TITLE).first.click()
    return page


def check_live_cards(launched, run):
    page = open_chat(launched)
    cards = page.locator(".dc-card:not([data-kind=plain]) > summary")
    wanted = [
        "src/app.py added write +3 -0",
        "src/app.py edit +1 -1",
        "src/app.py bash edit counted from the call +1 -1",
        "src/app.py edit file +1 -1",
        "src/app.py dry run edit file",
        "src/app.py → src/main.py moved move file",
        "build deleted ⚠ rm -rf bash edit",
        "ls absent failed bash",
        "late.txt touched did more bash edit",
        "sleep 1; ls absent failed bash",
        "rm -f src/*.pyc edits not shown bash",
    ]
    expect(cards).to_have_text(wanted, timeout=30_000)
    for at in (1, 2, 3):
        cards.nth(at).locator(".dc-counts").click()
    expect(page.locator(".dc-add:visible code")).to_have_text(["retries = 5", "timeout = 30", "html = '<img src=x>'"])
    page.screenshot(path=run.home / "dsh.png")
    page.route("**/api/host.openPath", lambda route: route.abort())
    with page.expect_request("**/api/host.openPath") as opened:
        cards.nth(5).locator("a").last.click()
    assert opened.value.post_data_json["payload"]["path"] == f"{run.project}/src/main.py"


def live(work):
    run = new_run(work, "dsh-live", {"src/keep": ""}, {TITLE: live_calls(work / "dsh-live/project")})
    config = {"serverName": "files", "transport": "stdio", "command": "mcp-server-filesystem"}
    row = {"id": "files", "name": "@deepseek-ai/dsh-mcp-client", "config": config | {"args": [str(run.project)]}}
    overlay = run.home / "overlay.yml"
    overlay.write_text(json.dumps([{"insert": [row]}]))

    run("diffchunk", "dsh", "install", "--filesystem-server", "files")
    with serving(run, "--patch", overlay), browser() as launched:
        prompt(new_session(run), TITLE)
        check_live_cards(launched, run)

    run("diffchunk", "dsh", "install", "--filesystem-server", "files", "--keep-built-in-views")
    patch = run.home / "dsh/dsh-diffchunk/web/cordis.patch.yml"
    settings = json.loads(patch.read_text())
    settings[0]["insert"][0]["config"]["python"] = "/gone/python"
    patch.write_text(json.dumps(settings))
    with serving(run, "--patch", overlay), browser() as launched:
        expect(open_chat(launched).locator(".dc-card[data-kind=plain]")).to_have_count(9, timeout=30_000)

    run("diffchunk", "dsh", "uninstall")
    assert "diffchunk" not in run("dsh", "--profile", "web", "--dump-config")
    assert not [*(run.home / "dsh").rglob("dsh-diffchunk")], "The plugin left something behind."
    print(f"dsh-live: the cards are as expected. The screenshot is {run.home / 'dsh.png'}")


def bash(command, **others):
    return "bash", {"command": command, "description": "Run"} | others


def after_reading(tool, name, **arguments):
    return [("read", {"file_path": f"DIR/{name}"}), (tool, {"file_path": f"DIR/{name}"} | arguments)]


def editor(command, name, **arguments):
    return [("str_replace_editor", {"command": command, "path": f"ROOT/DIR/{name}"} | arguments)]


FILE_TOOLS = {
    "edit": after_reading("edit", "app.py", old_string="retries = 3", new_string="retries = 5"),
    "edit-all": after_reading("edit", "notes.txt", old_string="one", new_string="1", replace_all=True),
    "edit-fails": after_reading("edit", "app.py", old_string="absent", new_string="never"),
    "rewrite": after_reading("write", "notes.txt", content="one\n"),
    "write": [("write", {"file_path": "DIR/new.py", "content": "a\nb\n"})],
    "workdir": [bash("echo x > new.txt", workdir="DIR")],
    "background": [bash("sleep 0.2; echo late > DIR/new.txt", run_in_background=True), bash("sleep 1")],
    "background-fails": [
        bash("sleep 0.5; echo late > DIR/absent/new.txt", run_in_background=True),
        ("job_output", {"job_id": "bash-2", "wait": True}),
    ],
}
# The calls of each preset's own tools, by case.
OWN_CALLS = {
    "standard": FILE_TOOLS | {"helper": [("subagent", {"description": "Help", "prompt": "HELPER"})]},
    "code": FILE_TOOLS,
    "minimal": {
        "stays": [bash("cd DIR"), bash("echo x > notes.txt"), bash("cd ..")],
        "create": editor("create", "new.py", file_text="a\nb\n"),
        "replace": editor("str_replace", "app.py", old_str="retries = 3", new_str="retries = 5"),
        "insert": editor("insert", "app.py", insert_line=1, new_str="limit = 1"),
    },
}


def logged(work, preset):
    own, name = OWN_CALLS[preset], f"dsh-{preset}"
    edits = [*map(bash, cases.commands()), *(call for case, calls in own.items() for call in placed(calls, case))]
    edits = json.loads(json.dumps(edits).replace("ROOT", str(work / name / "project")))
    if preset == "code":
        programs = (f"return await tools.{tool}({json.dumps(arguments)})" for tool, arguments in edits)
        edits = [("run_code", {"code": program, "description": "Run"}) for program in programs]
        program = f"(await import('node:fs')).writeFileSync('{work / name}/project/case-no-tool/new.txt', 'x')"
        edits.append(("run_code", {"code": program, "description": "Run"}))
    scripts = {
        "EDITS": edits,
        "HELPER": [bash("echo a >> case-helper/notes.txt")],
        "BRANCH": [("subagent_fork", {"description": "Fork", "prompt": "FORKED", "run_in_background": False})],
        "FORKED": [bash("echo a >> case-fork/notes.txt")],
        "SHRINK": [bash("printf '%9000s' x"), ("compact", {})],
    }
    run = new_run(work, name, cases.seed([*own, "fork", "no-tool"]), scripts)
    download = run.home / "session.zip"
    with serving(run):
        session = new_session(run)
        api("agentPreset.select", sessionId=session, agentPreset=preset)
        for word in ("EDITS", "BRANCH", "SHRINK") if preset == "standard" else ("EDITS",):
            prompt(session, word)
        export = f"http://127.0.0.1:{PORT}/api/session.export?sessionId={session}&includeDescendants=true"
        urllib.request.urlretrieve(export, download)
    logs = sorted(run.home.glob("dsh/sessions/*/*/session.jsonl.zstd"), key=lambda log: log.parent.name != session)
    found = run.check_cards(logs, logs[0].parents[1], also_warned=["no-tool"] if preset == "code" else [])
    assert json.loads(diffchunk("cards", download, "--json")) == found, "The zip gives other cards than the folder."


RUNS = {"live": live} | {preset: partial(logged, preset=preset) for preset in OWN_CALLS}

if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if "--inside" in sys.argv:
        for run_name in [name for name in sys.argv[2:] if name in RUNS] or RUNS:
            RUNS[run_name](folder)
    else:
        folder.mkdir(exist_ok=True)
        shutil.copyfile(Path(__file__).with_name("dsh-package.json"), folder / "package.json")
        install = ["pnpm", "install", "--silent", "--ignore-scripts", "--config.node-linker=hoisted"]
        subprocess.run(install, cwd=folder, check=True)
        sys.exit(without_network(__file__, folder))
