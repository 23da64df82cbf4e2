"""The files that differ between two commits, from the bytes of their trees.

libgit2's own tree diff opens the index, obeys settings and enters folders that are the same. Going through every
entry of a large folder in Python is slow too, so only the stretch between the bytes that two trees share is read.
"""

import re
from collections.abc import Iterator
from functools import cache

from diffchunk.git.engine import Engine
from diffchunk.git.model import EMPTY_TREES, EXECUTABLE, FILE, FOLDER, NOTHING, Delta, Version
from diffchunk.text import shared_start

_Entries = dict[tuple[bytes, bool], Version]  # By name, and whether it is a folder.


def changes_between(engine: Engine, old: str, new: str) -> Iterator[Delta]:
    trees = [
        None if commit == NOTHING else engine.read(commit)[5:].partition(b"\n")[0].decode() for commit in (old, new)
    ]
    id_bytes = max(len(tree or "") for tree in trees) // 2
    pending = [(b"", trees[0], trees[1])]
    while pending:
        folder, old_id, new_id = pending.pop()
        old_tree, new_tree = (
            engine.read(tree) if tree and tree not in EMPTY_TREES else b"" for tree in (old_id, new_id)
        )
        before, after = _differing(old_tree, new_tree, id_bytes)
        for name, is_folder in before.keys() | after.keys():
            was, now = before.get((name, is_folder)), after.get((name, is_folder))
            if was != now and is_folder:
                pending.append((folder + name + b"/", was.id if was else None, now.id if now else None))
            elif was != now:
                yield Delta(folder + name, was, now)


def _differing(old: bytes, new: bytes, id_bytes: int) -> tuple[_Entries, _Entries]:
    """The entries of both trees from the first that differs to the last. entry = mode " " name NUL id"""
    entry, whole_entries = _patterns(id_bytes)
    found = whole_entries.match(old, 0, shared_start(old, new))
    start = found.end() if found else 0
    tail = shared_start(old[start:][::-1], new[start:][::-1])
    sides: tuple[_Entries, _Entries] = ({}, {})
    left = [len(old) - start, len(new) - start]
    while left[0] != left[1] or left[0] > tail:
        side = 0 if left[0] >= left[1] else 1
        data = (old, new)[side]
        if not (match := entry.match(data, len(data) - left[side])):
            raise OSError("a tree is malformed")
        mode = int(match[1], 8)
        if mode >> 12 == FILE >> 12:  # Old versions of git stored other permissions too.
            mode = EXECUTABLE if mode & 0o100 else FILE
        sides[side][match[2], mode == FOLDER] = Version(mode, match[3].hex())
        left[side] = len(data) - match.end()
    return sides


@cache
def _patterns(id_bytes: int) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    one = re.compile(rb"([0-7]+) ([^\0]+)\0(.{%d})" % id_bytes, re.DOTALL)
    return one, re.compile(rb"(?:[^\0]++\0.{%d})*+" % id_bytes, re.DOTALL)
