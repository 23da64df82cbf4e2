"""Writing imports: which names changed source, once, and what each file gained or lost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from diffchunk.digest.model import Fate, FileDigest, ImportChange, Topic, Trace
from diffchunk.digest.text.entries import Entry, Row
from diffchunk.text.plain import count, one_line, some

_MANY_FILES = 3
_MOST_NAMED = 6


class ImportWriter:
    def __init__(self, files: list[FileDigest]) -> None:
        self._files = files
        self._times = Counter(_route(change) for file in files for change in file.imports if change.trace)

    def summary(self, file: FileDigest) -> str:
        """What is to be said of one file's imports, apart from what is told once for all."""
        own = [change for change in file.imports if not self._is_told_once(change)]
        parts = [
            *_listed("+ ", ((change.module, change.name) for change in own if not change.old_module)),
            *_listed("- ", ((change.old_module, change.name) for change in own if not change.module)),
            *(_resourced(change) for change in own if change.trace),
        ]
        return one_line("; ".join(parts))

    def entries(self, without_heading: list[FileDigest]) -> Iterator[Entry]:
        """The names that changed source, and then the files in which nothing else is shown."""
        moved: dict[tuple[str, str], list[tuple[FileDigest, ImportChange]]] = defaultdict(list)
        for file in self._files:
            for change in filter(self._is_told_once, file.imports):
                _, old, new = _route(change)
                moved[new, "" if change.trace is Trace.SAME else old].append((file, change))
        for (new, untraced), found in sorted(moved.items()):
            files = sorted({file.index for file, _ in found})
            names = ", ".join(sorted({change.name or "the module" for _, change in found}))
            origins = sorted({change.old_place or change.old_module for _, change in found})
            route = f"not traced, was from {untraced}" if untraced else f"same definitions, was from {some(origins, 2)}"
            text = f"now from {new} in {count(len(files), 'file')} ({route}): {names}"
            yield Entry(Topic.IMPORTS, "", files, [Row("", one_line(text))])
        alike: dict[str, list[FileDigest]] = defaultdict(list)
        for file in without_heading:
            if summary := self.summary(file):
                alike[summary].append(file)
            elif not file.imports and any(edit.fate is Fate.IMPORTS for edit in file.edits()):
                alike["the same names, in another order or form"].append(file)
        for summary, files_alike in alike.items():
            paths = one_line(some([file.path for file in files_alike], _MOST_NAMED))
            yield Entry(Topic.IMPORTS, "", [file.index for file in files_alike], [Row("", f"{paths}: {summary}")])

    def _is_told_once(self, change: ImportChange) -> bool:
        if change.name != change.old_name:
            return False
        return change.trace is Trace.SAME or (
            change.trace is Trace.UNKNOWN and self._times[_route(change)] >= _MANY_FILES
        )


def _route(change: ImportChange) -> tuple[str, str, str]:
    return change.name, _source(change.old_module, change.old_place), _source(change.module, change.place)


def _source(module: str, place: str) -> str:
    """A relative path differs from file to file, so the file that it leads to stands for it."""
    return place if module.startswith(".") and place else module


def _listed(sign: str, names: Iterable[tuple[str, str]]) -> Iterator[str]:
    by_module: dict[str, list[str]] = defaultdict(list)
    for module, name in names:
        by_module[module if name else ""].append(name or module)
    for module, own in by_module.items():
        yield f"{sign}{', '.join(own)}{f' from {module}' if module else ''}"


def _resourced(change: ImportChange) -> str:
    now, was = (
        f"{name} from {module}" if name else module
        for name, module in ((change.name, change.module), (change.old_name, change.old_module))
    )
    if change.trace is Trace.OTHER:
        return f"{now} is ANOTHER DEFINITION ({change.place}), was {was} ({change.old_place})"
    return f"{now}, was {was if change.name != change.old_name else f'from {change.old_module}'}"
