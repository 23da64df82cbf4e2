"""Whether a change of whitespace lies outside all strings, and outside all that a tool reads."""

from array import array

from diffchunk.chunking.whitespace import keeps_directives, may_hold_text
from diffchunk.code.codebase import Codebase


def with_same_strings(old: Codebase, new: Codebase, paths: list[str]) -> list[str]:
    """A file that shows no sign of a string over several lines needs no parser."""
    paths = [path for path in paths if path in old.files and path in new.files]
    paths = [path for path in paths if keeps_directives(path, *(side.source(path).split(b"\n") for side in (old, new)))]
    doubtful = [path for path in paths if any(may_hold_text(path, side.source(path)) for side in (old, new))]
    for side in (old, new):
        side.load(doubtful)
    changed = {path for path in doubtful if (before := _strings(old, path)) is None or before != _strings(new, path)}
    return [path for path in paths if path not in changed]


def _strings(codebase: Codebase, path: str) -> list[bytes] | None:
    if not (outline := codebase.outline(path)):
        return None
    source, offsets = codebase.source(path), iter(array("I", outline.literals))
    return [source[start:end].replace(b"\r\n", b"\n") for start, end in zip(offsets, offsets, strict=True)]
