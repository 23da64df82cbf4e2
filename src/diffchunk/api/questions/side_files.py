"""Reading and searching the files of either side, changed or not. This runs wherever the git work does."""

import difflib
from contextlib import suppress
from dataclasses import dataclass

from diffchunk.analysis.excerpts import excerpt
from diffchunk.analysis.search import Search
from diffchunk.api.results import FileText, Hit, SearchResult
from diffchunk.disk.patterns import Patterns
from diffchunk.errors import DiffchunkError
from diffchunk.git.engine import Engine
from diffchunk.git.model import Resolved
from diffchunk.git.patch import is_binary, recoded
from diffchunk.git.snapshot import Snapshot, TooLarge
from diffchunk.text.plain import clip, decode, some
from diffchunk.work import progress


@dataclass(frozen=True)
class SideFiles:
    """One side of a change."""

    side: str
    resolved: Resolved
    encoding: str | None

    def read(self, engine: Engine, name: str) -> FileText:
        snapshot = Snapshot.of(engine, self.resolved, self.side)
        path = self._find(snapshot, name)
        text = self._text(snapshot.read(path))
        if text is None:
            raise DiffchunkError(f"{path} is a binary file.", "If it is text, such as UTF-16, set `encoding`.")
        lines = decode(text).removeprefix("\ufeff").split("\n")
        return FileText(path, self.resolved.side(self.side)[0], lines if lines[-1] else lines[:-1])

    def texts(self, engine: Engine, paths: list[str], most_bytes: int) -> dict[str, bytes | None]:
        """The files that are there and no larger than `most_bytes`. A binary one is None."""
        snapshot, found = Snapshot.of(engine, self.resolved, self.side), {}
        for done, path in enumerate(path for path in paths if path in snapshot.files):
            progress.report("Reading files", done, len(paths))
            with suppress(TooLarge):
                if (text := self._text(snapshot.read(path))) is None or len(text) <= most_bytes:
                    found[path] = text
        return found

    def search(self, engine: Engine, query: str, pattern: str, wanted: range, whole_lines: bool) -> SearchResult:
        """Every hit is counted, and those whose index is in `wanted` are given."""
        search, snapshot = Search(query), Snapshot.of(engine, self.resolved, self.side)
        paths = list(snapshot.files)
        if pattern:
            paths = list(filter(Patterns(pattern, paths).matches, paths))
        hits, total, files, too_large = [], 0, set(), []
        for done, path in enumerate(paths):
            progress.report("Searching", done, len(paths))
            try:
                text = self._text(snapshot.read(path))
            except TooLarge:
                too_large.append(path)
                continue
            for index, line, column in search.lines_in(text or b""):
                if total in wanted:
                    hits.append(
                        Hit(path, index + 1, "", None, decode(line) if whole_lines else excerpt(line, column), None)
                    )
                total += 1
                files.add(path)
        return SearchResult(hits, total, len(files), too_large)

    def _text(self, data: bytes) -> bytes | None:
        """The content as UTF-8 with LF line endings, or None if it is binary."""
        if self.encoding:
            data = recoded(data, self.encoding)
        return None if is_binary(data) else data.replace(b"\r\n", b"\n")

    def _find(self, snapshot: Snapshot, name: str) -> str:
        root = snapshot.engine.location.root.as_posix()
        path = name.replace("\\", "/").removeprefix(root + "/").removeprefix("./")
        for spelling in (name, path):
            if spelling in snapshot.entries:
                return spelling
        folder = "" if path in ("", ".") else path.rstrip("/") + "/"
        if inside := [other.removeprefix(folder) for other in snapshot.entries if other.startswith(folder)]:
            names = sorted({first + slash for first, slash, _ in (rest.partition("/") for rest in inside)})
            raise DiffchunkError(f"{clip(name, 100)!r} is a folder.", f"It holds {some(names, 30)}.")
        file_name = "/" + path.rpartition("/")[2]
        near = [other for other in snapshot.entries if ("/" + other).endswith(file_name)]
        near = difflib.get_close_matches(path[:300], near, 3, 0) or difflib.get_close_matches(
            path[:300], list(snapshot.entries)[:5000], 3, 0.8
        )
        hint = f"Did you mean {' or '.join(near)}?" if near else "Give a path from the repository's top folder."
        raise DiffchunkError(
            f"The {self.side} side has no file {clip(name, 100)!r}. Ignored files and .git are never served.", hint
        )
