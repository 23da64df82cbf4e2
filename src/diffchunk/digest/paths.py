"""Renamed paths, told by their patterns. A rename that fits none stands by itself."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from diffchunk.digest.files import File
from diffchunk.digest.model import Entry, Row, Topic
from diffchunk.text import count, one_line, shared_start, some

_LEAST = 3
_MOST_NAMES = 8


def rename_entries(files: list[File], tree: Collection[str]) -> Iterator[Entry]:
    """`tree` has the paths of the new side, if they are known."""
    by_word: dict[tuple[str, str], list[tuple[File, str]]] = defaultdict(list)
    for file in files:
        for word, pattern in _word_patterns(file.old.path, file.new.path):
            by_word[pattern].append((file, word))
    told: set[File] = set()
    for (old, new), found in sorted(by_word.items(), key=lambda item: -len(item[1])):
        if len(found := [(file, word) for file, word in found if file not in told]) >= _LEAST:
            told.update(file for file, _ in found)
            words = " ".join(repr(word) if " " in word else word for _, word in found)
            yield _entry([file for file, _ in found], f"{old} → {new}, where * is each of: {words}")
    by_folder: dict[tuple[str, str], list[File]] = defaultdict(list)
    for file in files:
        if file not in told:
            by_folder[_folders(file.old.path, file.new.path)].append(file)
    for (old, new), moved in by_folder.items():
        if len(moved) == 1:
            yield _entry(moved, _short(moved[0].old.path, moved[0].new.path))
            continue
        names = some([file.old.path.removeprefix(old) for file in moved], _MOST_NAMES)
        text = f"{old or './'} → {new or './'}: {names}"
        stayed = [path.removeprefix(old) for path in tree if path.startswith(old)] if len(moved) > _MOST_NAMES else []
        if old and 0 < len(stayed) <= len(moved) // 4:
            text += f"; {count(len(stayed), 'file')} stayed: {some(stayed)}"
        yield _entry(moved, text)


def _entry(files: list[File], text: str) -> Entry:
    text += " (copied)" if all(file.section.status == "copied" for file in files) else ""
    return Entry(Topic.MOVED, "Paths", [file.index for file in files], [Row("", one_line(text))])


def _word_patterns(old: str, new: str) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each word of the old file name that the new path has too, and both paths with a star in its place."""
    for word in dict.fromkeys(re.findall(r"[^\W_]{2,}", old.rpartition("/")[2].rpartition(".")[0])):
        star = re.compile(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])")
        if (
            star.search(new)
            and "*" not in old + new
            and _folders(old, new) != _folders(star.sub("*", old), star.sub("*", new))
        ):
            yield word, (star.sub("*", old), star.sub("*", new))


def _folders(old: str, new: str) -> tuple[str, str]:
    """What is left of two paths without the parts that they end in alike."""
    before, after = old.split("/"), new.split("/")
    if not (same := shared_start(before[::-1], after[::-1])):
        return old, new
    return "".join(part + "/" for part in before[:-same]), "".join(part + "/" for part in after[:-same])


def _short(old: str, new: str) -> str:
    before, after = old.split("/"), new.split("/")
    if before[-1] == after[-1]:
        return f"{old} → {new.removesuffix(after[-1]) or './'}"
    return f"{old} → {after[-1] if before[:-1] == after[:-1] and len(after) > 1 else new}"
