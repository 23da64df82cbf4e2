"""Windows Python under Wine: the command line, the server with its workers, symbols, the digest, records and `open`.

    python tests/platforms/wine.py WORK_FOLDER

It needs Linux, Debian's `wine`, `wine64` and `gcc-mingw-w64-x86-64-win32`, micromamba, uv, `unshare` and `ip`.
Wine runs in a prefix and a network namespace of its own. There is no Windows git, so the repository is made outside.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

sys.path.insert(0, str(Path(__file__).parent.parent))
from anyio.from_thread import start_blocking_portal
from fixtures.repos.builder import Repo, lines
from mcp import Client, StdioServerParameters
from support.programs import FIXTURES, Session, diffchunk

WINE = "/usr/lib/wine/wine64"
REVIEWER = "python -c \"import sys; sys.exit('DO NOT MERGE' in sys.stdin.read())\""
# Wheels that are built with Rust or Go need this function, which Wine 8 lacks.
RANDOM_DLL = "bcryptprimitives.dll"
RANDOM_BYTES = """
unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *out, unsigned long long size) { return SystemFunction036(out, size); }
"""


def install(work):
    python = work / "python"
    if not python.exists():
        run("micromamba", "create", "-yq", "-p", python, "--platform", "win-64", "-c", "conda-forge", "python=3.12")
    (python / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # It crashes Wine 8, and `platform` does without it.
    shutil.rmtree(work / "dist", ignore_errors=True)
    run("uv", "build", "-q", "--wheel", "-o", work / "dist", Path(__file__).parents[2])
    [wheel] = work.glob("dist/*.whl")
    target = ("--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.12", "--only-binary", ":all:")
    place = ("--target", python / "Lib/site-packages", "--reinstall-package", "diffchunk")
    run("uv", "pip", "install", "-q", *target, *place, f"{wheel}[cards]")
    (work / "random.c").write_text(RANDOM_BYTES)
    run("x86_64-w64-mingw32-gcc", "-shared", "-o", work / RANDOM_DLL, work / "random.c", "-ladvapi32")


def run(*command):
    subprocess.run(command, check=True)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def project(work):
    shutil.rmtree(work / "é project", ignore_errors=True)
    repo = Repo.create(work / "é project")
    repo.git("config", "user.name", "Dev")
    repo.git("config", "user.email", "dev@example.com")
    many = {f"pkg/m{n}.py": f"def f{n}(a):\n" + lines(f"    step = {n}  #", 60) for n in range(300)}
    repo.commit({"lib.py": "def fetch():\n    return 1\n", "user.py": "from lib import fetch\nfetch()\n", **many})
    edited = {path: text.replace("(a)", "(a, b=1)") for path, text in many.items()}
    repo.commit({"lib.py": "def load():\n    return 1\n", "说明.md": "DO NOT MERGE →\n", **edited})
    repo.write({"pkg/new.py": "x = 1\r\n"})
    return repo


def ask(url, body=None):
    """A request as the live page makes it."""
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, {"Origin": f"http://{urlsplit(url).netloc}"}), timeout=60) as response:
        return response.read().decode()


def check(work):
    repo, python = project(work), work / "python"
    for name in ("cache", "data"):
        shutil.rmtree(work / name, ignore_errors=True)
    env = {
        "PATH": os.defpath,
        "HOME": str(work),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(work / "prefix"),
        "WINEDEBUG": "-all",
        "WINEPATH": f"{windows_path(python)};{windows_path(python / 'Library/bin')}",
        "DIFFCHUNK_CACHE_DIR": windows_path(work / "cache"),
        "DIFFCHUNK_DATA_DIR": windows_path(work / "data"),
    }
    program = [str(python / "python.exe"), "-m", "diffchunk"]

    def on_windows(*arguments, status=0):
        options = {"cwd": repo.path, "env": env, "input": b"", "capture_output": True}
        done = subprocess.run([WINE, *program, *arguments], **options)
        assert done.returncode == status, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout.decode().replace("\r\n", "\n")

    subprocess.run([WINE, "wineboot"], env=env, check=True, capture_output=True)
    shutil.copy(work / RANDOM_DLL, work / "prefix/drive_c/windows/system32")
    same = [("files", "HEAD", "--pattern", "*.py"), ("chunk", "1", "HEAD"), ("symbols", "HEAD"), ("digest", "HEAD")]
    for command in [*same, ("files",), ("search", "fetch", "HEAD", "--scope", "tree")]:
        found, wanted = on_windows(*command), diffchunk(*command, cwd=repo.path)
        assert found.replace('"', "'") == wanted.replace("\r\n", "\n").replace('"', "'"), found
        print("The same as on Linux:", *command)
    assert "user.py" in on_windows("review", "HEAD", "--review-command", REVIEWER, status=1)
    assert "Passed" in on_windows("review", "--review-command", REVIEWER)
    on_windows("html", "HEAD", "-o", windows_path(work / "page.html"))
    assert 'href="vscode://file/Z:/' in (work / "page.html").read_text()
    log = min((FIXTURES / "logs/codex").glob("*.jsonl"))
    cards = json.loads(on_windows("cards", windows_path(log), "--json"))["cards"]
    expected = json.loads(diffchunk("cards", log, "--json"))["cards"]
    assert cards and [card["kind"] for card in cards] == [card["kind"] for card in expected]
    assert "installed" in on_windows("hook", "install")
    print("Passed: review, html, cards, hook install")

    parameters = StdioServerParameters(command=WINE, args=[*program, "serve"], env=env, cwd=repo.path)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(parameters)) as client:
        session = Session(portal, client)
        shutil.rmtree(work / "cache")
        assert "user.py:1" in session.call("list_symbol_changes", rev_range="HEAD")
        review = re.search(r"rv-\w+", session.call("start_review", rev_range="HEAD"))[0]
        assert "说明.md" in session.call("get_digest", review=review)
        assert "def load" in session.call("add_finding", review=review, file_path="lib.py", line=1, text="Renamed →")
    assert "Renamed →" in on_windows("record", "show", review, "--format", "sarif").replace("\\u2192", "→")
    print("Passed: the server, its workers and a record")

    command = [WINE, *program, "open", "--wait", "--no-browser", "--json"]
    with subprocess.Popen(command, cwd=repo.path, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as page:
        try:
            started = json.loads(page.stdout.readline())
            assert "pkg/new.py" in ask(started["url"]) and "x" in ask(started["url"] + "card?address=pkg/new.py")
            ask(started["url"] + "add", {"path": "pkg/new.py", "first": 1, "text": "Why 1 →"})
            ask(started["url"] + "send", {})
            assert "pkg/new.py:1 by person: Why 1 →" in page.communicate(timeout=60)[0].decode()
        finally:
            page.kill()
    repo.write({"pkg/new.py": "x = 2\r\n"})
    assert "before: x = 1\n  now: x = 2" in on_windows("record", "start", "--since", started["review"])
    print("Passed: open, and the next round")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    if "--inside" in sys.argv:
        run("ip", "link", "set", "lo", "up")
        check(folder)
    else:
        folder.mkdir(exist_ok=True)
        install(folder)
        inside = ["unshare", "--map-root-user", "--net", sys.executable, __file__, folder, "--inside"]
        done = subprocess.run(inside, stderr=subprocess.PIPE, text=True)  # Python on Wine takes only a pipe here.
        sys.exit(done.stderr if done.returncode else 0)
