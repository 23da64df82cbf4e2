"""The cards in a real `dsh web`, driven by a mock model on loopback.

    python tests/dsh/end_to_end.py WORK_FOLDER

It needs Linux, Node 24, pnpm, Chromium, `unshare` and `ip`. DSH and the filesystem MCP server are installed into
the folder; the run itself has a network namespace of its own, so nothing leaves the machine.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect

sys.path.insert(0, str(Path(__file__).parent.parent))
from support.browser import browser
from support.programs import diffchunk

PORT = 3080
TITLE = "Tune the retries"
REPLACE = """python3 - <<'EOF'
p = 'src/app.py'
s = open(p).read()
open(p, 'w').write(s.replace('timeout = 10', 'timeout = 30'))
EOF"""


def script(project):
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
    ]


def mock_model(calls):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            step = sum(message["role"] == "tool" for message in request["messages"])
            delta, reason = {"content": "Done." if request.get("tools") else TITLE}, "stop"
            if request.get("tools") and step < len(calls):
                function = {"name": calls[step][0], "arguments": json.dumps(calls[step][1])}
                delta = {"tool_calls": [{"index": 0, "id": f"c{step}", "type": "function", "function": function}]}
                reason = "tool_calls"
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for choice in ({"delta": {"role": "assistant"} | delta}, {"delta": {}, "finish_reason": reason}):
                self.wfile.write(f"data: {json.dumps({'choices': [{'index': 0} | choice]})}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def api(method, **payload):
    body = json.dumps({"type": "client-request", "rpcId": method, "method": method, "payload": payload}).encode()
    request = urllib.request.Request(
        f"http://127.0.0.1:{PORT}/api/{method}", body, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=30) as reply:
        return json.load(reply)["result"]["value"]


def start_dsh(work):
    command = ["dsh", "--profile", "web", "--patch", work / "overlay.yml", "--host", "127.0.0.1", "--port", str(PORT)]
    process = subprocess.Popen([*command, "--no-open"], cwd=work / "project")
    for _ in range(120):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", PORT)) == 0:
                time.sleep(3)  # its plugins load after it listens
                return process
        time.sleep(0.5)
    process.kill()
    sys.exit("dsh did not start")


def open_chat(launched):
    page = launched.new_page(viewport={"width": 1280, "height": 1100}, locale="en-US")
    page.goto(f"http://127.0.0.1:{PORT}")
    page.add_locator_handler(page.get_by_role("button", name="Continue"), lambda button: button.click())
    page.get_by_text(TITLE).first.click()
    return page


def check_cards(launched, work):
    page = open_chat(launched)
    cards = page.locator(".dc-card:not([data-kind=plain]) > summary")
    wanted = [
        "src/app.py added write +3 -0",
        "src/app.py edit +1 -1",
        "src/app.py bash edit +1 -1",
        "src/app.py edit file +1 -1",
        "src/app.py dry run edit file",
        "src/app.py → src/main.py moved move file",
        "build deleted ⚠ rm -rf bash edit",
        "ls absent failed bash",
    ]
    expect(cards).to_have_text(wanted, timeout=30_000)
    for at in (1, 2, 3):
        cards.nth(at).locator(".dc-counts").click()
    expect(page.locator(".dc-add:visible code")).to_have_text(["retries = 5", "timeout = 30", "html = '<img src=x>'"])
    page.screenshot(path=work / "dsh.png")
    page.route("**/api/host.openPath", lambda route: route.abort())
    with page.expect_request("**/api/host.openPath") as opened:
        cards.nth(5).locator("a").last.click()
    assert opened.value.post_data_json["payload"]["path"] == f"{work}/project/src/main.py"


def run(work):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    project = work / "project"
    os.environ |= {"DEEPSEEK_API_KEY": "none", "DEEPSEEK_BASE_URL": mock_model(script(project))}
    config = {"serverName": "files", "transport": "stdio", "command": shutil.which("mcp-server-filesystem")}
    row = {"id": "files", "name": "@deepseek-ai/dsh-mcp-client", "config": config | {"args": [str(project)]}}
    (work / "overlay.yml").write_text(json.dumps([{"insert": [row]}]))

    def with_dsh(check):
        process = start_dsh(work)
        try:
            with browser() as launched:
                check(launched)
        finally:
            process.terminate()
            process.wait()

    def live(launched):
        workspace = api("workspace.create", path=str(project))["workspace"]["workspaceId"]
        session = api("session.create", workspaceId=workspace)["sessionId"]
        api("session.prompt", sessionId=session, mode="queue", content=[{"type": "text", "text": TITLE}])
        check_cards(launched, work)

    diffchunk("dsh", "install", "--filesystem-server", "files")
    with_dsh(live)
    log = max(work.glob("home/sessions/*/*/session.jsonl.zstd"), key=lambda path: path.stat().st_size)
    recorded = json.loads(diffchunk("cards", log, "--json"))
    assert (len(recorded["cards"]), recorded["passed_over"]) == (8, 0), recorded

    diffchunk("dsh", "install", "--filesystem-server", "files", "--keep-built-in-views")
    patch = work / "home/dsh-diffchunk/web/cordis.patch.yml"
    patch.write_text(patch.read_text().replace(sys.executable, "/gone/python"))
    with_dsh(lambda launched: expect(open_chat(launched).locator(".dc-card[data-kind=plain]")).to_have_count(6))

    diffchunk("dsh", "uninstall")
    assert "diffchunk" not in subprocess.check_output(["dsh", "--profile", "web", "--dump-config"], text=True)
    print(f"Passed. The screenshot is {work / 'dsh.png'}")


def prepare(work):
    for name in ("home", "project"):
        shutil.rmtree(work / name, ignore_errors=True)
    (work / "project/src").mkdir(parents=True)
    shutil.copyfile(Path(__file__).with_name("dsh-package.json"), work / "package.json")
    subprocess.run(
        ["pnpm", "install", "--silent", "--ignore-scripts", "--config.node-linker=hoisted"], cwd=work, check=True
    )
    os.environ["PATH"] = f"{work}/node_modules/.bin:{os.environ['PATH']}"
    os.environ |= {"DSH_HOME": str(work / "home"), "DSH_TELEMETRY_DISABLED": "1"}


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if sys.argv[2:] == ["--inside"]:
        run(folder)
    else:
        prepare(folder)
        sys.exit(subprocess.call(["unshare", "--map-root-user", "--net", sys.executable, __file__, folder, "--inside"]))
