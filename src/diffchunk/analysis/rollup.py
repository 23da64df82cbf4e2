"""Totals by folder and by any other key."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from diffchunk.diff.model import Section

_DOMINANT = 0.5
_DEEPEST = 6


@dataclass(frozen=True)
class Total:
    name: str
    files: int
    additions: int
    deletions: int

    @property
    def changes(self) -> int:
        return self.additions + self.deletions

    @property
    def signed(self) -> str:
        return f"+{self.additions:,} -{self.deletions:,}"


def by_file(sections: Iterable[Section]) -> list[tuple[Section, ...]]:
    """The sections of each file. One that becomes a link, or the reverse, has two: it is deleted and then added."""
    files: list[tuple[Section, ...]] = []
    for section in sections:
        if section.status == "added" and files and _deletes_the_same(files[-1][-1], section):
            files[-1] += (section,)
        else:
            files.append((section,))
    return files


def _deletes_the_same(first: Section, second: Section) -> bool:
    return first.status == "deleted" and (first.path, first.commit) == (second.path, second.commit)


def status_of(file: tuple[Section, ...]) -> str:
    return file[0].status if len(file) == 1 else "modified"


def total(name: str, files: list[Section]) -> Total:
    additions, deletions = sum(file.additions for file in files), sum(file.deletions for file in files)
    return Total(name, len(by_file(files)), additions, deletions)


def totals_by(files: Iterable[Section], key: Callable[[Section], str]) -> list[Total]:
    """The largest first."""
    return _ranked(_grouped(files, key))


def totals_by_folder(files: list[Section]) -> list[Total]:
    """Top-level folders; one that holds most of the change is opened, since it would say nothing."""
    groups = {"": files}
    everything = total("", files)
    for depth in range(1, _DEEPEST):
        top = _ranked(groups)[0]
        if (
            top.name.count("/") != depth - 1
            or top.changes + top.files <= (everything.changes + everything.files) * _DOMINANT
        ):
            break
        groups |= _grouped(groups.pop(top.name), lambda file, depth=depth: _folder(file.path, depth))  # type: ignore[misc]
    return [Total(t.name or "./", t.files, t.additions, t.deletions) for t in _ranked(groups)] if files else []


def _folder(path: str, depth: int) -> str:
    return "".join(name + "/" for name in path.split("/")[:-1][:depth])


def _grouped(files: Iterable[Section], key: Callable[[Section], str]) -> dict[str, list[Section]]:
    groups = defaultdict(list)
    for file in files:
        groups[key(file)].append(file)
    return groups


def _ranked(groups: dict[str, list[Section]]) -> list[Total]:
    return sorted((total(name, files) for name, files in groups.items()), key=lambda t: (-t.changes, -t.files, t.name))
