"""File names as diff programs write them: quoted, with spaces, behind any prefix or none."""

import re
from os.path import commonprefix

from diffchunk.text.plain import decode

NO_FILE = "/dev/null"

_QUOTED = re.compile(rb'"((?:[^"\\]|\\.)*)"')
_ESCAPE = re.compile(rb"\\([0-3][0-7]{2}|.)")
_ESCAPED = {b"a": b"\a", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
# What follows a name where an editor has turned the tab into spaces.
_STAMP = re.compile(
    rb"(?<! ) +(?=\d{4}-\d\d-\d\d \d\d:|\w{3} \w{3} [ \d]\d \d\d:|\((?:revision \d+|working copy|nonexistent)\))"
)
_TAB_AND_STAMP = re.compile(rb"\t(?=\d{4}[-/]\d\d[-/]\d\d|\w{3} \w{3} [ \d]\d|\d+ \w{3} \d{4}|\(|$)")
_URL_PREFIX = re.compile(r"^(?:src|dst)://")
_LETTER_PREFIX = re.compile(r"[abciow12]/")
_BOUNDARY = re.compile(r"[/\\:]")


def unquote(name: bytes) -> str:
    """name = plain | '"' (character | backslash (letter | 3 octal digits))* '"'"""
    if quoted := _QUOTED.fullmatch(name):
        name = _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else _ESCAPED.get(m[1], m[1]), quoted[1])
    return decode(name)


def label(line: bytes) -> tuple[str, bytes]:
    """label = ("--- " | "+++ ") name [tab stamp]"""
    text = line[4:].rstrip(b"\r\n")
    name, tab, stamp = text.partition(b"\t")
    if b"\t" in stamp and (gap := _TAB_AND_STAMP.search(text)):  # The name has a tab of its own.
        name, stamp = text[: gap.start()], text[gap.end() :]
    if not tab and (gap := _STAMP.search(text)):
        name, stamp = text[: gap.start()], text[gap.end() :]
    return unquote(name if tab else name.rstrip(b" ")), stamp


def path_of_pair(old: str, new: str) -> str:
    """The path that two names for one file stand for, without their prefixes."""
    if _URL_PREFIX.match(old) or _URL_PREFIX.match(new):
        return _URL_PREFIX.sub("", old if new == NO_FILE else new)
    if NO_FILE in (old, new):
        name = old if new == NO_FILE else new
        return name[2:] if name.startswith(("a/", "b/")) else name
    if old == new:
        return new
    if old[:1] != new[:1] and _LETTER_PREFIX.match(old) and _LETTER_PREFIX.match(new):
        return new[2:]
    shorter, longer = sorted((old, new), key=len)
    if longer.endswith("/" + shorter):
        return shorter
    tail = _shared_tail(old, new)
    boundary = _BOUNDARY.search(tail)
    return (boundary and tail[boundary.end() :]) or new


def path_of_line(names: bytes, separator: bytes = b" ") -> str:
    """The path in `OLD NEW`. Names may hold the separator, so take the split whose halves end most alike."""
    middle = len(names) // 2
    if names[:2] == b"a/" and names[middle : middle + 3] == b" b/" and names[2:middle] == names[middle + 3 :]:
        return decode(names[2:middle])
    # A space that belongs to the name would end the first half too.
    if names.endswith(b" ") and b"  " not in names.rstrip(b" "):
        return path_of_line(names.rstrip(b" "), separator)
    pairs = [
        (unquote(names[: gap.start()]), unquote(names[gap.end() :])) for gap in re.finditer(separator, names[:4096])
    ]
    if not pairs:
        return unquote(names)
    return path_of_pair(*max(pairs, key=lambda pair: len(_shared_tail(*pair))))


def _shared_tail(old: str, new: str) -> str:
    return commonprefix([old[::-1], new[::-1]])[::-1]  # noqa: RUF071 - by character, as a prefix may end anywhere
