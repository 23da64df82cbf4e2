"""Files that the digest only names: those that were renamed, deleted or generated, and those with no lines."""

from collections import defaultdict
from collections.abc import Iterator

from diffchunk.diff.facts import file_facts, in_brackets
from diffchunk.digest.model import Fate, FileDigest, Renamed, Topic
from diffchunk.digest.reading import Run
from diffchunk.digest.text.entries import Entry, Row
from diffchunk.text.plain import count, one_line, some

_GENERATED, _DELETED, _ALL_MOVED = "generated", "deleted", "deleted, as all of it moved"
_MOST_NAMES = 8
_MOST_DELETED = 50


def rename_entry(renamed: Renamed, files: dict[int, FileDigest]) -> Entry:
    own = [files[index] for index in renamed.files]
    old, new = renamed.old, renamed.new
    if renamed.words:
        words = " ".join(repr(word) if " " in word else word for word in renamed.words)
        text = f"{old} → {new}, where * is each of: {words}"
    elif len(own) == 1:
        text = _short(own[0].old_path or "", own[0].path)
    else:
        names = some([(file.old_path or "").removeprefix(old) for file in own], _MOST_NAMES)
        text = f"{old or './'} → {new or './'}: {names}"
        text += f"; {count(len(renamed.stayed), 'file')} stayed: {some(renamed.stayed)}" if renamed.stayed else ""
    text += " (copied)" if all(file.status == "copied" for file in own) else ""
    return Entry(Topic.MOVED, "Paths", renamed.files, [Row("", one_line(text))])


def named_entries(files: list[FileDigest], runs: dict[int, list[Run]]) -> Iterator[Entry]:
    """Files that have no entry of their own, by their folders and each with its size."""
    groups: dict[str, dict[str, list[FileDigest]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if what := _what(file, runs[file.index]):
            groups[what][file.path.rpartition("/")[0]].append(file)
    for what, by_folder in groups.items():
        topic = Topic.REMOVED if what in (_DELETED, _ALL_MOVED) else Topic.OTHER
        if len(by_folder) > _MOST_NAMES and topic is Topic.OTHER:
            by_folder = {"": [file for own in by_folder.values() for file in own]}
        for folder, own in by_folder.items():
            start = folder + "/" if folder and len(own) > 1 else ""
            names = [file.path.removeprefix(start) + _facts(file, runs[file.index]) for file in own]
            listed = some(names, _MOST_DELETED if topic is Topic.REMOVED and len(own) < _MOST_DELETED else _MOST_NAMES)
            row = Row("", one_line(f"{what}: {start + ' ' if start else ''}{listed}"))
            yield Entry(topic, "", [file.index for file in own], [row])


def _what(file: FileDigest, runs: list[Run]) -> str:
    if file.is_generated:
        return _GENERATED
    if file.old_path and not file.is_binary:
        return ""
    if file.is_binary:
        return "" if file.old_path else f"binary, {file.status}"
    if file.status == "deleted":
        return _DELETED if not runs or any(run.fate is Fate.REMOVED for run in runs) else _ALL_MOVED
    return "" if runs else f"empty, {file.status}"


def _facts(file: FileDigest, runs: list[Run]) -> str:
    """A generated file has no other entry, so all that its header says stands here."""
    lines = sum(run.last - run.first + 1 for run in runs)
    facts = [count(lines, "line")] if lines else []
    if file.is_generated:
        origin = f" from {file.old_path}" if file.old_path else ""
        facts += file_facts("" if file.status == "modified" else file.status + origin, file.remarks)
    return f" {in_brackets(facts)}" if facts else ""


def _short(old: str, new: str) -> str:
    before, after = old.split("/"), new.split("/")
    if before[-1] == after[-1]:
        return f"{old} → {new.removesuffix(after[-1]) or './'}"
    return f"{old} → {after[-1] if before[:-1] == after[:-1] and len(after) > 1 else new}"
