"""Where the old form of a repeated edit remains in the new tree. A site that was missed is in no hunk."""

import re
from collections import defaultdict
from typing import NamedTuple

import re2

from diffchunk import progress
from diffchunk.analysis.categories import category_of
from diffchunk.chunking.generated import is_generated
from diffchunk.digest.repeats import FOLDER, Key, Repeat
from diffchunk.git.patch import is_binary
from diffchunk.symbols.codebase import Codebase

_TELLING = re.compile(rb"[A-Za-z_]\w{2}")
_WORD_BYTE = re.compile(rb"\w")
_MOST_REPEATS = 2000
_KEPT_PLACES = 200
_FEW = 5


class Leftover(NamedTuple):
    path: str
    line: int
    text: bytes


def find_leftovers(repeats: list[Repeat], tree: Codebase) -> dict[Key, list[Leftover]]:
    """For each repeat, the first places. Where the old form is common, those that look like the sites are taken."""
    searched = [repeat for repeat in repeats if _is_searchable(repeat)][:_MOST_REPEATS]
    found: dict[Key, list[Leftover]] = defaultdict(list, {repeat.key: [] for repeat in searched})
    if not searched:
        return found
    options = re2.Options()
    options.encoding, options.literal, options.log_errors = re2.Options.Encoding.LATIN1, True, False
    forms = re2.Set.SearchSet(options)
    for repeat in searched:
        forms.Add(_old_form(repeat))
    forms.Compile()
    alike: dict[Key, list[Leftover]] = defaultdict(list)
    for done, path in enumerate(tree.files):
        progress.report("Looking for old forms", done, len(tree.files))
        if is_generated(path) or category_of(path, generated=False, binary=False) in ("translation", "migration"):
            continue
        source = tree.source(path)
        for index in () if is_binary(source) else forms.Match(source) or ():
            repeat = searched[index]
            found[repeat.key] += _places(repeat, b"", path, source, _KEPT_PLACES - len(found[repeat.key]))
            for lead in () if repeat.before else repeat.leads:
                alike[repeat.key] += _places(repeat, lead, path, source, _KEPT_PLACES - len(alike[repeat.key]))
    for repeat in searched:
        if is_common(repeat, found[repeat.key]) and alike[repeat.key]:
            found[repeat.key] = alike[repeat.key]
    return found


def is_common(repeat: Repeat, leftovers: list[Leftover]) -> bool:
    """Whether the old form remains too often for that to be a slip."""
    return len(leftovers) > max(_FEW, min(len(repeat.sites) // 2, _KEPT_PLACES - 1))


def _is_searchable(repeat: Repeat) -> bool:
    key = repeat.key
    in_translations = all(site.new.file.category == "translation" for site in repeat.sites)
    is_told_apart = key.old or (repeat.before.strip() and FOLDER not in key.new)
    return bool(is_told_apart and b"\n" not in key.old and _TELLING.search(_old_form(repeat)) and not in_translations)


def _old_form(repeat: Repeat) -> bytes:
    if repeat.key.is_lines:
        return repeat.key.old.strip()
    after = repeat.after if repeat.key.old or not repeat.before.endswith(b" ") else repeat.after.lstrip()
    return (repeat.before + repeat.key.old + after).strip()


def _places(repeat: Repeat, lead: bytes, path: str, source: bytes, most: int) -> list[Leftover]:
    old, new = lead + _old_form(repeat), (lead + repeat.before + repeat.key.new).strip()
    places: list[Leftover] = []
    line, counted, at = 1, 0, source.find(old)
    while at >= 0 and len(places) < most:
        end = at + len(old)
        is_cut = any(len(_WORD_BYTE.findall(source[edge - 1 : edge + 1])) == 2 for edge in (at, end) if edge)
        round_it = source[max(0, at - len(new)) : end + len(new)]
        if (
            not is_cut
            and not (old in new and new in round_it)
            and not (not repeat.key.old and source.startswith(new, at))
        ):
            line, counted = line + source.count(b"\n", counted, at), at
            start = max(source.rfind(b"\n", 0, at) + 1, at - 60)
            if not places or places[-1].line != line:
                places.append(Leftover(path, line, source[start : end + 60].partition(b"\n")[0].strip()))
        at = source.find(old, end)
    return places
