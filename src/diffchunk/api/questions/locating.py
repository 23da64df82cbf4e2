"""What stands round a line that a search found. This runs wherever the git work does."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from diffchunk.api.results import Hit
from diffchunk.text.plain import clip, decode

if TYPE_CHECKING:
    from diffchunk.code.codebase import Codebase

_LONGEST_LINE = 200


def with_surroundings(codebase: "Codebase", hits: dict[int, tuple[str, Hit]], context: int) -> dict[int, Hit]:
    """Each hit comes with the path that its file has in this codebase."""
    by_path = defaultdict(list)
    for key, (path, hit) in hits.items():
        by_path[path].append((key, hit))
    codebase.load(path for path in by_path if path in codebase.code_files)
    found = {}
    for path, own in by_path.items():
        outline = codebase.outline(path) if path in codebase.code_files else None
        lines = codebase.source(path).removesuffix(b"\n").split(b"\n") if context and path in codebase.files else []
        for key, hit in own:
            symbol = outline.enclosing(hit.line) if outline else None
            before, after = lines[max(0, hit.line - 1 - context) : hit.line - 1], lines[hit.line : hit.line + context]
            within = symbol.name if symbol and symbol.start < symbol.end else ""  # One line speaks for itself.
            found[key] = replace(hit, within=within, before=shown(before), after=shown(after))
    return found


def shown(lines: list[bytes]) -> tuple[str, ...]:
    return tuple(clip(decode(line).strip(), _LONGEST_LINE) for line in lines)
