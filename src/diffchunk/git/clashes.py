"""The clashing lines of a file that was merged with conflict markers."""

import re

from diffchunk.git.model import Clash
from diffchunk.text.plain import decode

_MARKER = re.compile(r"(<{7,}|={7,}|>{7,})(?: .*)?\r?")


def clashes_in(merged: bytes) -> list[Clash]:
    found: list[Clash] = []
    side: list[str] | None = None
    width = 0
    for number, line in enumerate(decode(merged).split("\n"), 1):
        marker = match[1] if (match := _MARKER.fullmatch(line)) else ""
        if side is None:
            if marker.startswith("<"):
                found.append(Clash(number, [], []))
                side, width = found[-1].ours, len(marker)
        elif marker == "=" * width and side is found[-1].ours:
            side = found[-1].theirs
        elif marker == ">" * width:
            side = None
        else:
            side.append(line.removesuffix("\r"))
    return found
