"""Renamed paths, told by their patterns. A rename that fits none stands by itself."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from diffchunk.digest.files import File
from diffchunk.digest.model import Renamed
from diffchunk.text.plain import shared_start

_LEAST = 3
_MANY = 8  # Where more files than this left a folder, the few that stayed are worth a word.


def group_renames(files: list[File], tree: Collection[str]) -> Iterator[Renamed]:
    """`tree` has the paths of the new side, if they are known."""
    by_word: dict[tuple[str, str], list[tuple[File, str]]] = defaultdict(list)
    for file in files:
        for word, pattern in _word_patterns(file.old.path, file.new.path):
            by_word[pattern].append((file, word))
    told: set[File] = set()
    for (old, new), found in sorted(by_word.items(), key=lambda item: -len(item[1])):
        if len(found := [(file, word) for file, word in found if file not in told]) >= _LEAST:
            told.update(file for file, _ in found)
            yield Renamed([file.index for file, _ in found], old, new, [word for _, word in found])
    by_folder: dict[tuple[str, str], list[File]] = defaultdict(list)
    for file in files:
        if file not in told:
            by_folder[_folders(file.old.path, file.new.path)].append(file)
    for (old, new), moved in by_folder.items():
        stayed = [path.removeprefix(old) for path in tree if path.startswith(old)] if len(moved) > _MANY else []
        yield Renamed(
            [file.index for file in moved], old, new, stayed=stayed if old and len(stayed) <= len(moved) // 4 else []
        )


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
