"""The files that differ between two commits, from the bytes of their trees.

libgit2's own tree diff opens the index, obeys settings and enters folders that are the same. Going through every
entry of a large folder in Python is slow too, so the entries are compared as sets of bytes.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from diffchunk.git.engine import Engine
from diffchunk.git.model import EMPTY_TREES, EXECUTABLE, FILE, FOLDER, NOTHING, Delta, Version
from diffchunk.text.plain import shared_start

_Entries = dict[tuple[bytes, bool], Version]  # The key is a name, and whether it is that of a folder.


def changes_between(engine: Engine, old: str, new: str) -> Iterator[Delta]:
    trees = [_top_tree(engine, commit) for commit in (old, new)]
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


def file_finder(engine: Engine) -> Callable[[str, bytes], Version | None]:
    """Gives a file's version, by commit and path. It reads only the trees on that path, and each of them once."""

    @cache
    def in_tree(tree: str, path: bytes) -> Version | None:
        name, _, rest = path.partition(b"/")
        id_pattern = b".{%d}" % (len(tree) // 2)
        pattern = rb"(?:[^\0]++\0%s)*?([0-7]+) %s\0(%s)" % (id_pattern, re.escape(name), id_pattern)
        entry = None if tree in EMPTY_TREES else re.match(pattern, engine.read(tree), re.DOTALL)
        if not entry or (int(entry[1], 8) == FOLDER) != bool(rest):
            return None
        return in_tree(entry[2].hex(), rest) if rest else _version(entry[1], entry[2])

    @cache
    def in_commit(commit: str, path: bytes) -> Version | None:
        return in_tree(tree, path) if (tree := _top_tree(engine, commit)) else None

    return in_commit


def _top_tree(engine: Engine, commit: str) -> str | None:
    return None if commit == NOTHING else engine.read(commit)[5:].partition(b"\n")[0].decode()


def _differing(old: bytes, new: bytes, id_bytes: int) -> tuple[_Entries, _Entries]:
    """The entries that only one of the two trees has. entry = mode " " name NUL id"""
    entry, whole_entries = _patterns(id_bytes)
    found = whole_entries.match(old, 0, shared_start(old, new))
    start = found.end() if found else 0
    before, after = set(entry.findall(old, start)), set(entry.findall(new, start))
    if (start + sum(map(len, before)), start + sum(map(len, after))) != (len(old), len(new)):
        raise OSError("a tree is malformed")
    return _parsed(before - after, id_bytes), _parsed(after - before, id_bytes)


def _parsed(entries: set[bytes], id_bytes: int) -> _Entries:
    found = {}
    for entry in entries:
        digits, _, name = entry[: -id_bytes - 1].partition(b" ")
        version = _version(digits, entry[-id_bytes:])
        found[name, version.mode == FOLDER] = version
    return found


def _version(digits: bytes, object_id: bytes) -> Version:
    mode = int(digits, 8)
    if mode >> 12 == FILE >> 12:  # Old versions of git stored other permissions too.
        mode = EXECUTABLE if mode & 0o100 else FILE
    return Version(mode, object_id.hex())


@cache
def _patterns(id_bytes: int) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    entry = rb"[0-7]++ [^\0]++\0.{%d}" % id_bytes
    return re.compile(entry, re.DOTALL), re.compile(rb"(?>%s)*+" % entry, re.DOTALL)
