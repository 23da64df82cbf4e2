"""The ignore rules and attributes that are in force in a working tree, those from outside it included."""

import os
from codecs import BOM_UTF8
from pathlib import Path

from diffchunk.git.engine import Engine
from diffchunk.git.files import on_disk, read_plain
from diffchunk.git.rules import Attributes, Ignores


def personal_rules(engine: Engine, setting: str, default_name: str) -> bytes:
    default = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", default_name)
    path = engine.location.root / os.path.expanduser(engine.config(setting) or default)
    return read_plain(Path(os.path.realpath(path))) or b""


def local_rules(engine: Engine, name: str) -> bytes:
    return read_plain(Path(os.path.realpath(engine.location.common_dir / "info" / name))) or b""


def checkout_ignores(engine: Engine) -> Ignores:
    outer = [personal_rules(engine, "core.excludesFile", "ignore"), local_rules(engine, "exclude")]
    return Ignores(lambda path: read_plain(on_disk(engine.location.root, path)), outer)


def checkout_attributes(engine: Engine, wanted: set[str]) -> Attributes:
    def read(path: bytes) -> bytes:
        outer = personal_rules(engine, "core.attributesFile", "attributes") if path == b".gitattributes" else b""
        return outer + b"\n" + (read_plain(on_disk(engine.location.root, path)) or b"").removeprefix(BOM_UTF8)

    return Attributes(read, local_rules(engine, "attributes"), wanted)
