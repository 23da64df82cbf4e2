"""Reading a finding back from the thread that another record posted it as, so that raising it again adds nothing.

Markdown does not keep all of a text, so a reading counts only if it has the fingerprint that the marker gives.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from diffchunk.errors import DiffchunkError
from diffchunk.hosts.model import Thread
from diffchunk.records.exports import markers
from diffchunk.records.model import Anchor, Finding
from diffchunk.text.markdown import sources_of

_MOST_PARAGRAPHS = 100
_PLACE = re.compile(r"`(?P<path>[^`]+?)(?::(?P<line>\d{1,9})(?:-(?P<end>\d{1,9}))?)?(?P<old> \(old side\))?`$")


def recovered(thread: Thread, quoted: Callable[[Anchor], Anchor]) -> tuple[Finding, str] | None:
    """The finding, and the rest of its comment, such as a suggestion. `quoted` reads an anchor's lines."""
    heading, *paragraphs = thread.notes[0].text.split("\n\n")
    try:
        anchor = thread.anchor if thread.path else _named_in(heading)
        with_lines = Finding(quoted(anchor), "")
    except DiffchunkError:
        return None
    facts = thread.facts
    for end in range(1, min(len(paragraphs), _MOST_PARAGRAPHS) + 1):
        for text in sources_of("\n\n".join(paragraphs[:end])):
            if markers.about(replace(with_lines, text=text)) in facts:
                return Finding(anchor, text), "\n\n".join(paragraphs[end:]).strip()
    return None


def _named_in(heading: str) -> Anchor:
    """A thread that has no place on the host names its place at the end of its first line."""
    if not (place := _PLACE.search(heading)):
        return Anchor()
    line, end_line = (int(number) if number else None for number in (place["line"], place["end"]))
    return Anchor(place["path"], line, end_line, "old" if place["old"] else "new")
