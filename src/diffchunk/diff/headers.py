"""File headers: git's, those of `diff -u`, svn and hg, and the one-line notices that stand for a file."""

import re
from typing import cast

from diffchunk.diff.model import Kind, Section, Status
from diffchunk.diff.names import NO_FILE, label, path_of_line, path_of_pair, unquote
from diffchunk.diff.tokens import measure, weigh
from diffchunk.diff.window import Window
from diffchunk.text.plain import decode

_FIELD = re.compile(
    rb"(index|---|\+\+\+|new file mode|deleted file mode|old mode|new mode|mode|(?:dis)?similarity index"
    rb"|(?:rename|copy) (?:from|to)|remerge|Binary files?|GIT binary) ([^\r\n]*)"
)
_USUAL = re.compile(
    rb"diff --git a/([!-~]+) b/\1\n(?:(?P<modified>index [0-9a-f.]+ 100644\n--- a/\1\n\+\+\+ b/\1\n)"
    rb"|(?P<added>new file mode 100644\nindex [0-9a-f.]+\n--- /dev/null\n\+\+\+ b/\1\n)"
    rb"|(?P<deleted>deleted file mode 100644\nindex [0-9a-f.]+\n--- a/\1\n\+\+\+ /dev/null\n))"
)
_PAYLOAD = re.compile(rb"(literal|delta) (\d+)\r?\n")
_BASE85 = re.compile(rb"[A-Za-z](?:[!-~]{5})+\r?\n?")
_BINARY = re.compile(rb"Binary files (.+ and .+) differ\s*$")
_SUBMODULE = re.compile(rb"Submodule (.+?) ([0-9a-f]{4,}\.\.\.?[0-9a-f]{4,}[^\r\n]*|contains \w+ content)")
_UNMERGED = re.compile(rb"\* Unmerged path ([^\r\n]+)")
_LEAD_IN = (b"Index: ", b"diff ", b"=====", b"RCS file: ", b"retrieving revision ")
_ABSENT = re.compile(rb"\(nonexistent\)|\(revision 0\)|1970-01-01|1969-12-31|Jan [ 0]1 .*1970|Dec 31 .*1969")
_MOST_LINES = 64


def read_header(window: Window) -> Section | None:
    """Take a file header, if the window is at one."""
    line = window.peek()
    if window.signs.startswith((b"di-+@", b"dni-+@", b"ddi-+@"), window.at) and (section := _usual(window)):
        return section
    if line.startswith((b"diff --git ", b"diff --cc ", b"diff --combined ")):
        return _git(window)
    if line.startswith((b"--- ", b"diff ", b"Index: ")):
        return _classic(window)
    if binary := _BINARY.match(line):
        return _take(window, 1, Section(path_of_line(binary[1], b" and "), binary=True))
    if unmerged := _UNMERGED.match(line):
        return _take(window, 1, Section(unquote(unmerged[1]), remark="unmerged"))
    if submodule := _SUBMODULE.match(line):
        return _submodule(window, unquote(submodule[1]), decode(submodule[2]).rstrip(":"))
    return None


def at_labels(window: Window, ahead: int = 0) -> bool:
    """Whether `---`, `+++` and `@@` lines follow each other here."""
    return (
        window.peek(ahead).startswith(b"--- ")
        and window.peek(ahead + 1).startswith(b"+++ ")
        and window.peek(ahead + 2).startswith(b"@@")
    )


def _take(window: Window, lines: int, section: Section) -> Section:
    section.start = window.offset
    data = window.take(lines)
    section.end = window.offset
    section.header_lines = lines + 1 if section.summary else lines
    section.header_weight, section.header_size = measure(data + section.summary)
    section.path = section.path or "."
    return section


def _usual(window: Window) -> Section | None:
    """The commonest headers by far, in one step."""
    lines = window.signs.index(b"@", window.at) - window.at
    data = b"".join(window.lines[window.at : window.at + lines])
    if not (header := _USUAL.fullmatch(data)):
        return None
    start, size = window.offset, len(data)
    window.at += lines
    window.offset += size
    section = Section(header[1].decode(), status=cast(Status, header.lastgroup), start=start, end=start + size)
    section.header_lines, section.header_weight, section.header_size = lines, weigh(data), size
    return section


def _git(window: Window) -> Section:
    """header = "diff --git " name " " name LF field* ["GIT binary patch" LF payload]"""
    _, kind, names = window.peek().rstrip(b"\r\n").split(b" ", 2)
    fields: dict[bytes, bytes] = {}
    lines = 1
    while lines < _MOST_LINES and (field := _FIELD.match(window.peek(lines))):
        key = field[1]
        if key == b"---" and (b"index" not in fields and lines > 1) and not _labels_belong(window, lines, names):
            break
        fields[key] = field[2] if key.endswith((b" from", b" to")) else field[2].rstrip()
        if key != b"GIT binary":
            lines += 1
        if key in (b"+++", b"Binary files", b"Binary file", b"GIT binary"):
            break

    section = Section()
    if b"rename to" in fields or b"copy to" in fields:
        verb = b"rename" if b"rename to" in fields else b"copy"
        section.status = "renamed" if verb == b"rename" else "copied"
        section.path = unquote(fields[verb + b" to"])
        section.old_path = unquote(fields.get(verb + b" from", b"")) or None
    else:
        section.path = path_of_line(names) if kind == b"--git" else unquote(names)
        if b"new file mode" in fields or fields.get(b"---") == b"/dev/null":
            section.status = "added"
        elif b"deleted file mode" in fields or fields.get(b"+++") == b"/dev/null":
            section.status = "deleted"
    section.remark = _mode_remark(fields) or decode(fields.get(b"remerge", b"")[:200])
    section.binary = b"Binary files" in fields or b"Binary file" in fields or b"GIT binary" in fields
    if b"GIT binary" not in fields:
        return _take(window, lines, section)

    old = NO_FILE if section.status == "added" else f"a/{section.old_path or section.path}"
    new = NO_FILE if section.status == "deleted" else f"b/{section.path}"
    section.summary = f"Binary files {old} and {new} differ".replace("\n", "\\n").encode() + b"\n"
    _take(window, lines, section)
    section.remark = ", ".join(filter(None, [section.remark, _skip_payload(window)]))
    return section


def _labels_belong(window: Window, ahead: int, names: bytes) -> bool:
    """After a header with no `index` line, labels may start the next file of a hand-joined diff."""
    return any(
        window.peek(ahead + n)[4:].rstrip(b"\r\n").partition(b"\t")[0].strip(b'"').rpartition(b"/")[2] in names
        for n in (0, 1)
    )


def _mode_remark(fields: dict[bytes, bytes]) -> str:
    if b"new mode" in fields:
        return decode(b"mode %s -> %s" % (fields.get(b"old mode", b"?"), fields[b"new mode"]))
    if b"mode" in fields:
        return decode(b"mode " + fields[b"mode"])
    mode = fields.get(b"new file mode") or fields.get(b"deleted file mode") or fields.get(b"index", b"")[-7:].lstrip()
    if mode == b"100755":
        return "executable" if b"new file mode" in fields else ""
    return "symbolic link" if mode == b"120000" else "submodule" if mode == b"160000" else ""


def _skip_payload(window: Window) -> str:
    """payload = (("literal" | "delta") " " size LF base85-line* LF){1,2}"""
    window.take(1)
    sizes = []
    while start := _PAYLOAD.match(window.peek()):
        sizes.append(f"{start[1].decode()} of {start[2].decode()} bytes")
        window.take(1)
        while _BASE85.fullmatch(window.peek()):
            window.take(1)
        if window.peek().isspace():
            window.take(1)
    return f"payload left out: {sizes[0]}" if sizes else ""


def _classic(window: Window) -> Section | None:
    """header = lead-in* "--- " label LF "+++ " label LF | lead-in+ binary-notice | "Index: " name LF "====" LF"""
    first = window.peek().rstrip(b"\r\n")
    indexed = unquote(first[7:]) if first.startswith(b"Index: ") else ""
    lines = 0 if first.startswith(b"--- ") else 1
    while indexed and lines < 8 and window.peek(lines).startswith(_LEAD_IN[1:]):
        if window.peek(lines).startswith(b"diff --git "):
            return None
        lines += 1
    line, following = window.peek(lines), window.peek(lines + 1)
    if line.startswith(b"--- ") and following.startswith(b"+++ "):
        hunk = window.peek(lines + 2)
        if not (lines or hunk.startswith(b"@@") or not hunk):
            return None
        (old, old_stamp), (new, new_stamp) = label(line), label(following)
        section = Section(indexed if new == indexed else path_of_pair(old, new))
        section.prefixes = tuple(name.removesuffix(section.path) for name in (old, new) if name.endswith(section.path))
        if old == NO_FILE or (_ABSENT.search(old_stamp) and hunk.startswith(b"@@ -0,0 ")):
            section.status = "added"
        elif new == NO_FILE or (_ABSENT.search(new_stamp) and b" +0,0 @@" in hunk):
            section.status = "deleted"
        return _take(window, lines + 2, section)
    if line.startswith(b"Binary file ") and line.rstrip().endswith(b" has changed"):
        return _take(window, lines + 1, Section(unquote(line.rstrip()[12:-12]), binary=True))
    if indexed and lines > 1:
        binary = line.startswith(b"Cannot display: ")
        section = Section(re.sub(r"\s\((added|deleted)\)$", "", indexed), binary=binary)
        if section.path != indexed:
            section.status = "added" if indexed.endswith("(added)") else "deleted"
        return _take(window, lines + 1 if binary else lines, section)
    return None


def _submodule(window: Window, path: str, change: str) -> Section:
    """header = "Submodule " name " " range ":" LF ("  > " | "  < ") subject LF ..."""
    lines = 1
    while lines < _MOST_LINES and window.peek(lines).startswith((b"  > ", b"  < ")):
        lines += 1
    section = Section(path, kind=Kind.SUBMODULE_LOG, remark=f"submodule {change}")
    if change.endswith(("(new submodule)", "(submodule deleted)")):
        section.status = "added" if change.endswith("(new submodule)") else "deleted"
    return _take(window, lines, section)
