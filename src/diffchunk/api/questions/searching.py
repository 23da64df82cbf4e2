"""Searching the changed lines of a diff."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from diffchunk.analysis.excerpts import SHOWN_BYTES, excerpt
from diffchunk.analysis.search import Match, Search
from diffchunk.api.questions.locating import shown
from diffchunk.api.results import Hit, SearchResult
from diffchunk.diff.document import Diff, Reader
from diffchunk.diff.model import Section
from diffchunk.text.plain import decode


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


def with_hunk_lines(diff: Diff, sections: dict[str, list[Section]], hits: list[Hit], context: int) -> list[Hit]:
    """For a diff file: the lines round each hit, on its side and as far as its hunk goes."""
    found = list(hits)
    places = {(hit.path, hit.sign, hit.line): at for at, hit in enumerate(hits)}
    with diff.open() as reader:
        for file in (file for path in {hit.path for hit in hits} for file in sections[path] if file.rows):
            for content, sign in ((content, sign) for content in reader.content(file) for sign in "-+"):
                numbers = content.new_numbers if sign == "+" else content.old_numbers
                own = [index for index, its in enumerate(content.signs) if chr(its) in (sign, " ")]
                texts = [content.lines[index][file.parents :] for index in own]
                for position, index in enumerate(own):
                    at = places.get((file.path, chr(content.signs[index]), numbers[index]))
                    if at is not None:
                        before, after = texts[max(0, position - context) : position], texts[position + 1 :][:context]
                        found[at] = replace(hits[at], before=shown(before), after=shown(after))
    return found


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
