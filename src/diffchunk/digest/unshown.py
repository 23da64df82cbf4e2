"""Files that the digest only names."""

from collections import defaultdict
from collections.abc import Iterator

from diffchunk.diff.document import Diff
from diffchunk.diff.model import Section
from diffchunk.digest.files import File
from diffchunk.digest.model import Entry, Fate, Row, Topic
from diffchunk.text import count, one_line, some

GENERATED = "generated"

_DELETED, _ALL_MOVED = "deleted", "deleted, as all of it moved"
_MOST_NAMES = 8


def what_is_unshown(file: File) -> str:
    section = file.section
    if section.binary:
        return f"binary, {section.status}"
    if section.status == "deleted":
        is_gone = Fate.REMOVED in {file.old.fates[n] for n in file.old.changed if file.old.line(n).strip()}
        return _DELETED if is_gone or not section.deletions else _ALL_MOVED
    return "" if section.additions or section.deletions else f"empty, {section.status}"


def named_entries(diff: Diff, what: str, indexes: list[int]) -> Iterator[Entry]:
    """Files by their folders, each with its size."""
    by_folder: dict[str, list[int]] = defaultdict(list)
    for index in indexes:
        by_folder[diff.sections[index].path.rpartition("/")[0]].append(index)
    topic = Topic.REMOVED if what in (_DELETED, _ALL_MOVED) else Topic.OTHER
    if len(by_folder) > _MOST_NAMES and topic is Topic.OTHER:
        by_folder = {"": indexes}
    for folder, found in by_folder.items():
        start = folder + "/" if folder and len(found) > 1 else ""
        names = [diff.sections[index].path.removeprefix(start) + _facts(diff.sections[index], what) for index in found]
        listed = ", ".join(names) if topic is Topic.REMOVED and len(found) < 50 else some(names, _MOST_NAMES)
        yield Entry(topic, "", found, [Row("", one_line(f"{what}: {start + ' ' if start else ''}{listed}"))])


def _facts(section: Section, what: str) -> str:
    """A generated file has no other entry, so all that its header says stands here."""
    lines = section.additions + section.deletions
    facts = [count(lines, "line")] if lines else []
    if what == GENERATED:
        origin = f" from {section.old_path}" if section.old_path else ""
        facts += filter(None, ["" if section.status == "modified" else section.status + origin, section.remark])
    return f" ({', '.join(facts)})" if facts else ""
