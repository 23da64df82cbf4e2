"""Changes that a reviewer can pass over: blank lines, trailing blanks, line endings, idle indentation."""

from collections.abc import Callable, Iterator
from itertools import zip_longest

from diffchunk.diff.document import Reader
from diffchunk.diff.model import Hunk, Section
from diffchunk.diff.ranges import BACKSLASH, MINUS, PLUS

# Only where indentation is known to mean nothing. In any other file it counts as a change.
_FREE_INDENTATION = frozenset(
    """
    c h cc cpp cxx hpp hh m mm cs java kt kts groovy gradle go rs swift dart zig js jsx mjs cjs ts tsx mts cts
    json jsonc css scss less html htm xml xsd svg php pl pm rb lua r sql proto graphql gql tf hcl toml ps1
    """.split()  # noqa: SIM905
)


def is_whitespace_only(reader: Reader, section: Section) -> bool:
    if section.substantive or section.status != "modified" or section.remark or section.warning:
        return False
    if section.parents != 1 or not section.additions + section.deletions:
        return False
    free = section.path.rpartition(".")[2].lower() in _FREE_INDENTATION
    strip = bytes.strip if free else bytes.rstrip
    return all(
        old == new
        for hunk in section.hunks()
        for old, new in zip_longest(
            _side(reader, section, hunk, PLUS, strip), _side(reader, section, hunk, MINUS, strip)
        )
    )


def _side(
    reader: Reader, section: Section, hunk: Hunk, without: int, strip: Callable[[bytes, bytes], bytes]
) -> Iterator[bytes]:
    """One side with its context, so that a line that moved is not taken for one that stayed."""
    for content in reader.lines(section, hunk):
        for sign, line in zip(content.signs, content.lines, strict=True):
            if sign != without and sign != BACKSLASH and (text := strip(line[1:], b" \t\r\n")):
                yield text
