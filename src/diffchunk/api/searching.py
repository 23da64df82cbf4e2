"""Searching the changed lines of a diff."""

from collections import defaultdict
from collections.abc import Callable

from diffchunk.analysis.excerpts import SHOWN_BYTES, excerpt
from diffchunk.analysis.search import Match, Search
from diffchunk.api.results import Hit, SearchResult
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section
from diffchunk.text import decode


def search_changes(
    reader: Reader,
    files: list[Section],
    search: Search,
    wanted: range,
    whole_lines: bool,
    as_hit: Callable[[Match, str], Hit],
) -> SearchResult:
    """Every hit is counted, and those whose index is in `wanted` are given."""
    matches, total, paths = [], 0, set()
    for match in search.matches(reader, files):
        if total in wanted:
            matches.append(match)
        total += 1
        paths.add(match.section.path)
    texts = [decode(match.text) for match in matches] if whole_lines else _excerpts(matches)
    return SearchResult(list(map(as_hit, matches, texts)), total, len(paths))


def _excerpts(matches: list[Match]) -> list[str]:
    """The other version of a long line is a hit of the other side that looks the same, or else stands nearby."""
    texts = [excerpt(match.text, match.column) for match in matches]
    lookalikes = defaultdict(list)
    for match, text in zip(matches, texts, strict=True):
        lookalikes[text, match.sign].append(match.text)
    for at, match in enumerate(matches):
        if len(match.text) > SHOWN_BYTES:
            others = lookalikes[texts[at], "-" if match.sign == "+" else "+"][:20] or match.counterparts()
            texts[at] = excerpt(match.text, match.column, others)
    return texts
