"""Copies the plugin into DSH's home with its settings, and has `dsh plugin` add it to a profile."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection
from importlib.resources import files
from pathlib import Path

from diffchunk.cards.markup import asset
from diffchunk.errors import DiffchunkError
from diffchunk.git import git_command
from diffchunk.text.plain import clip, decode
from diffchunk.toolcalls.recognise import DEFAULT_SERVERS, SERVER_TOOLS
from diffchunk.toolcalls.syntax import parse

PACKAGE = "dsh-diffchunk"


def install(profile: str, servers: Collection[str], keep_built_in_views: bool) -> Path:
    parse("true")  # If the `cards` extra is missing, this says so now and not in the chat.
    program, folder = _program(), _folder(profile)
    folder.mkdir(parents=True, exist_ok=True)
    for source in (files("diffchunk.dsh") / "plugin").iterdir():
        (folder / source.name).write_bytes(source.read_bytes())
    (folder / "card.css").write_text(asset("card.css"), "utf-8")
    config = {
        "python": sys.executable,
        "filesystemServers": list(servers or DEFAULT_SERVERS),
        "filesystemTools": list(SERVER_TOOLS),
        "keepBuiltInViews": keep_built_in_views,
    }
    patch = [{"insert": [{"id": "diffchunk", "name": PACKAGE, "config": config}]}]
    (folder / "cordis.patch.yml").write_text(json.dumps(patch, indent=2), "utf-8")  # JSON is valid YAML.
    _plugin(program, profile, "add", str(folder))
    return folder


def uninstall(profile: str) -> bool:
    folder = _folder(profile)
    home = folder.parent.parent
    link = home / "profiles" / profile / "node_modules" / PACKAGE
    if not folder.exists() and not os.path.lexists(link):
        return False
    manifest = home / "profiles" / profile / "package.json"
    if manifest.exists() and PACKAGE.encode() in manifest.read_bytes():
        _plugin(_program(), profile, "remove", PACKAGE)
    if folder.exists():
        shutil.rmtree(folder)
        if not any(folder.parent.iterdir()):
            folder.parent.rmdir()
    if os.path.lexists(link) and not link.exists():  # pnpm leaves its link to the folder behind.
        link.unlink()
    return True


def _folder(profile: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]*", profile):
        raise DiffchunkError(f"{clip(profile, 60)!r} is not the name of a profile.", "Use one such as web.")
    return Path(os.environ.get("DSH_HOME") or "~/.dsh").expanduser().absolute() / PACKAGE / profile


def _program() -> str:
    if not (found := git_command.program("dsh")):
        raise DiffchunkError("There is no `dsh` on the PATH.", "Install DeepSeek Harness and pnpm, then try again.")
    return found


def _plugin(program: str, profile: str, *arguments: str) -> None:
    command = [program, "plugin", "--profile", profile, *arguments]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if run.returncode:
        raise DiffchunkError(f"`dsh plugin {arguments[0]}` failed:", decode(run.stdout[-1500:]).strip())
