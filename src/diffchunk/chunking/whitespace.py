"""Changes that a reviewer can pass over: blank lines, trailing blanks, line endings, idle indentation."""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest

from diffchunk.chunking.directives import lines_that_tools_read
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.model import Hunk, Section
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS, SPACE

# Only where indentation outside strings is known to mean nothing. In any other file it counts as a change.
_FREE_INDENTATION = frozenset(
    """
    c h cc cpp cxx hpp hh m mm cs java kt kts groovy gradle go rs swift dart zig js jsx mjs cjs ts tsx mts cts
    json jsonc css scss less html htm xml xsd svg php pl pm rb lua r sql proto graphql gql tf hcl toml ps1
    """.split()  # noqa: SIM905
)


# What may open or close text in which whitespace has meaning, or joins two lines.
_OPENS_TEXT = re.compile(
    rb"\\[ \t\r]*$|<<[-~<]?[ \t]*[\"'\\]?[A-Z_a-z]+[\"']?[ \t\r;,)]*(?:$|[>|])"
    rb"|<<[-~<]?[\"']?[A-Z]{2}|\b(?:u8|[uUL])?R\"|\br#+\"|@\"|(?:= ?|\()\[=*\["
    rb"|<pre\b|<textarea\b|CDATA\[|xml:space|(?::|^\s*-) +[|>][-+\d]*[ \t\r]*$|\$\$|@'|%[qQ][({\[]",
    re.MULTILINE,
)
_QUOTES_SPAN_LINES = frozenset(
    {"sh", "bash", "zsh", "sql", "rs", "rb", "php", "pl", "pm", "r", "csv", "ps1", "ex", "exs"}
)
_HAS_LONG_STRINGS = frozenset(
    """
    py go js jsx mjs cjs ts tsx mts cts java kt kts groovy gradle swift dart cs cc cpp cxx rs rb php pl pm lua tf hcl
    """.split()  # noqa: SIM905
)
_LOOKS_LIKE_CODE = re.compile(
    rb"[;{}()\[\]]|\S = |:=|^\s*(?:#|//|/?\*|(?:import|from|return|end|pass|package|else)\b)|^\s*$"
)


def may_hold_text(path: str, data: bytes) -> bool:
    """Whether some lines show any sign of a string, a template or a heredoc that runs over several."""
    ending = path.rpartition(".")[2].lower()
    quotes = [b"`", b'"""', b"'''", *((b'"', b"'") if ending in _QUOTES_SPAN_LINES else ())]
    for quote in (quote for quote in quotes if quote in data):
        if any(line.count(quote) % 2 for line in data.split(b"\n")):
            return True
    return bool(_OPENS_TEXT.search(data))


def seems_outside_strings(reader: Reader, section: Section) -> bool:
    """For a diff file, whose hunks may lie deep inside a string: they must show none, and look like code."""
    needs_code = section.path.rpartition(".")[2].lower() in _HAS_LONG_STRINGS
    for content in reader.content(section):
        lines = [line[1:] for line in content.lines if not line.startswith(b"\\")]
        if may_hold_text(section.path, b"".join([content.ranges.heading, b"\n", *lines])):
            return False
        is_from_the_top = content.ranges.starts[0] <= 1
        if (
            needs_code
            and not is_from_the_top
            and sum(bool(_LOOKS_LIKE_CODE.search(line)) for line in lines) * 3 < len(lines) * 2
        ):
            return False
    return True


def joins_lines(reader: Reader, section: Section) -> bool:
    """Whether a hunk has a backslash at the end of a line, after which any whitespace counts."""
    return any(line.rstrip().endswith(b"\\") for content in reader.content(section) for line in content.lines)


def is_whitespace_only(reader: Reader, section: Section) -> bool:
    if section.substantive or section.status != "modified" or section.remark or section.warning:
        return False
    if section.parents != 1 or not section.additions + section.deletions:
        return False
    free = section.path.rpartition(".")[2].lower() in _FREE_INDENTATION
    strip = bytes.strip if free else bytes.rstrip
    has_same_lines = all(
        old == new
        for hunk in section.hunks()
        for old, new in zip_longest(
            _side(reader, section, hunk, PLUS, strip), _side(reader, section, hunk, MINUS, strip)
        )
    )
    return has_same_lines and all(_hunk_keeps_directives(section.path, content) for content in reader.content(section))


def keeps_directives(path: str, old: list[bytes], new: list[bytes]) -> bool:
    """Whether all lines that a tool reads are as they were."""
    before, after = ([lines[at] for at in sorted(lines_that_tools_read(path, lines))] for lines in (old, new))
    return before == after


def _hunk_keeps_directives(path: str, content: Lines) -> bool:
    old, new = (
        [line[1:].removesuffix(b"\n") for sign, line in zip(content.signs, content.lines, strict=True) if sign in signs]
        for signs in ((MINUS, SPACE), (PLUS, SPACE))
    )
    return keeps_directives(path, old, new)


def _side(
    reader: Reader, section: Section, hunk: Hunk, without: int, strip: Callable[[bytes, bytes], bytes]
) -> Iterator[bytes]:
    """One side with its context, so that a line that moved is not taken for one that stayed."""
    for content in reader.lines(section, hunk):
        for sign, line in zip(content.signs, content.lines, strict=True):
            if sign != without and sign != BACKSLASH and (text := strip(line[1:], b" \t\r\n")):
                yield text
