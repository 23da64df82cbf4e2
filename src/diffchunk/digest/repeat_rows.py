"""Writing a repeated edit: the edit, an example, where it is, and its exceptions."""

from collections import defaultdict
from collections.abc import Iterator

from diffchunk.digest.leftovers import Leftover, is_common
from diffchunk.digest.model import Entry, Fate, Role, Row, Topic
from diffchunk.digest.notation import DIFFERS, OLD_FORM, marked
from diffchunk.digest.repeats import FOLDER, Key, Repeat
from diffchunk.digest.rows import is_ambiguous, marked_text
from diffchunk.digest.sites import Site
from diffchunk.text import clip, common_start, count, decode, one_line, some

_EXAMPLES = 20  # The shortest of these many sites is shown.
_MOST_FILES = 4
_MOST_LINES = 8
_MOST_EXCEPTIONS = 5


def repeat_entries(repeats: list[Repeat], leftovers: dict[Key, list[Leftover]]) -> list[Entry]:
    """Edits that are always made together share an entry."""
    together: dict[tuple[Site, ...], list[Repeat]] = defaultdict(list)
    for repeat in repeats:
        together[tuple(repeat.sites)].append(repeat)
    entries = []
    for sites, group in together.items():
        for site in sites:
            site.old.settle(site.olds, Fate.REPEATED)
            site.new.settle(site.news, Fate.REPEATED)
        texts = _edit_rows(group)
        texts += ["(‹folder›: the one each file moved into)"] if "‹folder›" in texts[0] else []
        is_marked = not (group[0].key.is_lines or any(map(is_ambiguous, sites[:_EXAMPLES])))
        rows = [Row("", text, Role.REPEATED_EDIT if is_marked else Role.NONE) for text in texts]
        exceptions = dict.fromkeys(
            text for repeat in group for text in _exceptions(repeat, leftovers.get(repeat.key, []))
        )
        files = sorted({side.file.index for site in sites for side in (site.old, site.new)})
        heading = f"{len(sites):,}× in {_where(group[0].sites)}"
        rows += [Row("", text, Role.EXCEPTION) for text in exceptions]
        entries.append(Entry(Topic.REPEATS, heading, files, rows))
    return entries


def _edit_rows(group: list[Repeat]) -> list[str]:
    key, sites = group[0].key, group[0].sites
    if key.is_lines:
        return [f"{'+' if key.new else '-'} {line}" for line in decode(key.new or key.old).split("\n")]
    edits = [(decode(one.before) + marked(one.key.old, one.key.new) + decode(one.after)).strip(" ") for one in group]
    example = min(sites[:_EXAMPLES], key=lambda site: (len(site.edits), len(marked_text(site))))
    is_whole = len(example.edits) == len(group) and not any(FOLDER in one.key.new for one in group)
    if is_whole or len(group) > 1:
        return [f"as in: {marked_text(example)}"] if is_whole else [f"edit: {' … '.join(edits)}"]
    return [f"edit: {edits[0]}", *([f"as in: {marked_text(example)}"] if len(edits[0]) < 30 else [])]


def _where(sites: list[Site]) -> str:
    lines: dict[str, list[str]] = defaultdict(list)
    for site in sites:
        lines[one_line(site.new.path)].append(str(site.position))
    folder = common_start(list(lines)).rpartition("/")[0] + "/" if len(lines) > 1 else "/"
    folder = "" if folder == "/" else folder
    places = [
        f"{path.removeprefix(folder)}:{some(numbers, _MOST_LINES).replace(', ', ',')}"
        for path, numbers in lines.items()
    ]
    if len(lines) == 1:
        return places[0]
    if len(lines) <= _MOST_FILES:
        return f"{folder} {'; '.join(places)}".lstrip()
    return f"{count(len(lines), 'file')}{f' under {folder}' if folder else ''}: such as {places[0].split(',')[0]}"


def _exceptions(repeat: Repeat, leftovers: list[Leftover]) -> Iterator[str]:
    differing = [f"{DIFFERS}: {_at(site)} {clip(marked(edit.old, edit.new), 200)}" for site, edit in repeat.differing]
    lacking = [f"{DIFFERS}: {_at(site)} lacks the usual {marked(key.old, key.new)}" for site, key in repeat.lacking]
    yield from (odd := lacking + differing)[:_MOST_EXCEPTIONS]
    if len(odd) > _MOST_EXCEPTIONS:
        yield f"and {len(odd) - _MOST_EXCEPTIONS} more that differ, shown with their files"
    if is_common(repeat, leftovers):
        if len(leftovers) <= len(repeat.sites):
            path, line, _ = leftovers[0]
            yield f"{OLD_FORM}: {one_line(path)}:{line} and {len(leftovers) - 1} more"
        return
    for path, line, text in leftovers[:_MOST_EXCEPTIONS]:
        yield f"{OLD_FORM}: {one_line(path)}:{line} {decode(text)}"
    if rest := [f"{one_line(path)}:{line}" for path, line, _ in leftovers[_MOST_EXCEPTIONS:]]:
        yield f"{OLD_FORM}: {some(rest, 10)}"


def _at(site: Site) -> str:
    return f"{one_line(site.new.path)}:{site.position}"
