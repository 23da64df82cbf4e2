"""One file's patch in git's format. libgit2 finds the hunks; the header is written here, so no setting changes it."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pygit2 import Patch
from pygit2.enums import DiffOption

from diffchunk import limits
from diffchunk.chunking.generated import says_generated
from diffchunk.errors import DiffchunkError
from diffchunk.git.engine import Engine
from diffchunk.git.headings import with_headings
from diffchunk.git.model import SUBMODULE, Delta, Version

UNREAD = "0" * 40  # This is the id of a working file that is too large to take in.

MOST_CONTEXT = 0xFFFF  # pygit2 keeps only the low 16 bits.

_FLAGS = DiffOption.INDENT_HEURISTIC | DiffOption.FORCE_TEXT
_SPECIAL = re.compile('["\\\\\x00-\x1f\x7f\udc80-\udcff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_RANGES = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_NO_NEWLINE = b"\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class PatchOptions:
    context: int
    encoding: str | None = None
    only: frozenset[str] | None = None  # If it is set, only these paths are compared.
    old_attributes: bool = False


class FilePatch(NamedTuple):
    text: bytes
    binary_size: int = 0  # This is the new size of a file that is shown as binary.
    says_generated: bool = False  # Both sides must say so, or a change could hide itself by adding the words.


def is_binary(data: bytes) -> bool:
    return data.find(b"\0", 0, 8000) >= 0


def recoded(data: bytes, encoding: str) -> bytes:
    """Convert text to UTF-8. Bytes that the encoding does not know pass through, and so does a binary file.

    A repository has UTF-16 in some files and never in all, so one with neither a NUL nor a byte order mark stays.
    """
    is_wide = b"\0" in "a".encode(encoding)
    if (is_binary(data) or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))) != is_wide:
        return data
    try:
        return data.decode(encoding, "strict" if is_wide else "surrogateescape").encode("utf-8", "surrogateescape")
    except UnicodeError as error:
        if is_wide:
            return data
        raise DiffchunkError(
            f"The files can't be read in that encoding: {error}.", "Set another `encoding`, or none."
        ) from None


def hunks_between(old: Any, new: Any, context: int) -> bytes:
    """The hunks between two blobs or byte strings, from the LF before the first. Empty if there are none."""
    data = Patch.create_from(old, new, flag=_FLAGS, context_lines=min(context, MOST_CONTEXT)).data
    return data[data.index(b"\n@@ ") :] if b"\n@@ " in data else b""


def differences(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int, int, int]]:
    """Where two lists of lines or words differ: a start and an end in the old, and in the new. No item has an LF."""
    found = []
    before, after = (b"\n".join([*items, b""]) for items in (old, new))
    for old_start, old_count, new_start, new_count in _RANGES.findall(hunks_between(before, after, 0)):
        removed, added = int(old_count or 1), int(new_count or 1)
        first, second = int(old_start) - bool(removed), int(new_start) - bool(added)
        found.append((first, first + removed, second, second + added))
    return found


def file_patch(engine: Engine, delta: Delta, options: PatchOptions, as_text: bool | None) -> FilePatch:
    """`as_text` is what the `diff` attribute says."""
    old, new = delta.old, delta.new
    if old and new and old.mode >> 12 != new.mode >> 12:  # git shows a change of type as a deletion and an addition.
        added = file_patch(engine, delta._replace(old=None), options, as_text)
        return added._replace(text=file_patch(engine, delta._replace(new=None), options, as_text).text + added.text)
    names = _quoted(b"a/" + (delta.old_path or delta.path)), _quoted(b"b/" + delta.path)
    header = b"diff --git %s %s\n" % names + _fields(delta)
    if old and new and old.id == new.id:
        return FilePatch(header)
    labels = (names[0] if old else b"/dev/null"), (names[1] if new else b"/dev/null")
    unread = new and new.id == UNREAD
    (old_blob, before), (new_blob, after) = _content(engine, old), _content(engine, None if unread else new)
    size = limits.WORKING_FILE_BYTES if unread else len(after)
    if options.encoding:
        old_blob, new_blob = before, after = recoded(before, options.encoding), recoded(after, options.encoding)
    if unread or as_text is False or (not as_text and (is_binary(before) or is_binary(after))):
        return FilePatch(header + b"Binary files %s and %s differ\n" % labels, size)
    if before == after:
        return FilePatch(header)
    if before and after:
        if isinstance(old_blob, bytes) or isinstance(new_blob, bytes):
            old_blob, new_blob = before, after
        hunks = with_headings(hunks_between(old_blob, new_blob, options.context), delta.path, before)
    else:
        hunks = _whole(b"-", before) if before else _whole(b"+", after)
    old_label, new_label = (label + b"\t" if b" " in label else label for label in labels)
    text = b"%s--- %s\n+++ %s%s" % (header, old_label, new_label, hunks)
    return FilePatch(text, says_generated=says_generated(before) and says_generated(after))


def _content(engine: Engine, version: Version | None) -> tuple[Any, bytes]:
    if version and version.mode == SUBMODULE:
        line = f"Subproject commit {version.id}\n".encode()
        return line, line
    return engine.diffable(version.id) if version else (None, b"")


def _whole(sign: bytes, data: bytes) -> bytes:
    ended = data.endswith(b"\n")
    lines = data.count(b"\n") + (0 if ended else 1)
    side = b"1" if lines == 1 else b"1,%d" % lines
    ranges = b"\n@@ -0,0 +%s @@\n" if sign == b"+" else b"\n@@ -%s +0,0 @@\n"
    return ranges % side + sign + data.replace(b"\n", b"\n" + sign, lines - 1) + (b"" if ended else _NO_NEWLINE)


def _fields(delta: Delta) -> bytes:
    old, new = delta.old, delta.new
    fields = b""
    if not (old and new):
        fields += b"new file mode %o\n" % new.mode if new else b"deleted file mode %o\n" % (old.mode if old else 0)
    elif old.mode != new.mode:
        fields += b"old mode %o\nnew mode %o\n" % (old.mode, new.mode)
    if delta.old_path:
        fields += b"similarity index %d%%\n" % delta.similarity
        fields += b"rename from %s\nrename to %s\n" % (_quoted(delta.old_path), _quoted(delta.path))
    if not (old and new) or old.id != new.id:
        fields += b"index %.7s..%.7s" % tuple((version.id if version else UNREAD).encode() for version in (old, new))
        fields += b" %o\n" % old.mode if old and new and old.mode == new.mode else b"\n"
    return fields


def _quoted(path: bytes) -> bytes:
    """As git does with core.quotePath off: UTF-8 stays readable."""
    name = path.decode("utf-8", "surrogateescape")
    escaped = _SPECIAL.sub(lambda match: _ESCAPES.get(match[0]) or f"\\{ord(match[0]) & 0xFF:03o}", name)
    return path if escaped == name else f'"{escaped}"'.encode()
