"""The patches of Codex: what one asks for, and what Codex reports once it is applied."""

import re

from diffchunk.cards.model import Change
from diffchunk.text.plain import as_bytes
from diffchunk.toolcalls.hosts.base import Record
from diffchunk.toolcalls.model import hunks_of, replacement, written

_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?", re.MULTILINE)
_VERBS = {"Add": "added", "Update": "modified", "Delete": "deleted"}


def asked_for(patch: str) -> list[Change]:
    """What a patch in Codex's own format asks for."""
    _, *pieces = _PATCHED_FILE.split(patch)
    changes = []
    for verb, path, moved_to, body in zip(*(pieces[at::4] for at in range(4)), strict=True):
        blocks = [
            [line for line in block.split("\n")[1:] if line[:1] in ("+", "-", " ")] for block in body.split("\n@@")
        ]
        sides = [["".join(line[1:] + "\n" for line in block if line[0] != other) for other in "+-"] for block in blocks]
        hunks = [hunk for old, new in sides for hunk in replacement(old, new)]
        if moved_to:
            changes.append(Change(moved_to.strip(), "moved", hunks, sources=[path.strip()]))
        else:
            changes.append(Change(path.strip(), _VERBS[verb], hunks))
    return changes


def reported_change(path: str, change: Record) -> Change:
    """One file of the `changes` in an item or an event."""
    if change["type"] == "add":
        return written(path, change["content"], "added")
    if change["type"] == "delete":
        return Change(path, "deleted", replacement(change.get("content", ""), ""), numbered=True)
    text = change["unified_diff"]
    hunks = hunks_of(as_bytes(text[text.index("@@ -") :].partition("\n\nMoved to: ")[0])) if "@@ -" in text else []
    moved = change.get("move_path")
    return Change(str(moved or path), "moved" if moved else "modified", hunks, True, [path] if moved else [])
