"""One diff, as it was when it was opened, cut into chunks."""

import difflib
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from diffchunk.analysis.categories import category_of
from diffchunk.analysis.dependencies import Manifest, compare_manifests
from diffchunk.analysis.manifests import is_manifest
from diffchunk.analysis.search import DEFAULT_SIDE, Search
from diffchunk.api.pages import DEFAULT_FORMAT, FORMATS, Pages
from diffchunk.api.reading import Reading
from diffchunk.api.records import ChunkInfo, FileInfo, Hit, SearchResult
from diffchunk.chunking.budget import Budget
from diffchunk.chunking.pack import Layout
from diffchunk.chunking.selection import counts_as_generated, patterns_for, served, skip_reasons
from diffchunk.chunking.settings import GIT_CONTEXT, Settings
from diffchunk.diff.model import Hunk, Section
from diffchunk.diff.ranges import MINUS, PLUS
from diffchunk.diff.tokens import to_tokens
from diffchunk.diff.trim import trim
from diffchunk.errors import DiffchunkError, SourceChanged, require_at_least, require_choice
from diffchunk.git.model import Commit, Resolved
from diffchunk.git.repository import Repository
from diffchunk.git.workers import Here
from diffchunk.sources.loading import Loaded, load_built
from diffchunk.spelling import Spelling
from diffchunk.text import clip, decode, one_line, some

_NO_LINE_LIMIT = 1 << 60


@dataclass(frozen=True)
class Surroundings:
    """What an open diff needs from whoever opened it."""

    room: Budget  # for the content of one reply
    spelling: Spelling
    runner: Here
    repository: Repository | None
    seen: set[int]


class OpenDiff:
    """Its methods raise `SourceChanged` if the diff behind it has changed; `Navigator.open` gives the new one."""

    def __init__(self, name: str, loaded: Loaded, settings: Settings, surroundings: Surroundings) -> None:
        self.name = name
        self.loaded = loaded
        self.settings = settings
        self.diff = loaded.diff
        self._around = surroundings
        self._declared: dict[str, bool] = loaded.built.entry.facts.get("generated", {}) if loaded.built else {}
        self._untrimmed = self.diff.sections
        self.file_parts = lru_cache(8)(self._file_parts)
        with self.diff.open() as reader:
            sections = self.diff.sections
            if settings.context_lines is not None and not loaded.built:
                sections = [trim(reader, section, settings.context_lines) for section in sections]
            self.sections = [section for section in sections if section.path]
            self.skipped = skip_reasons(reader, self.sections, settings, self._declared)
            wanted = served(sections, self.skipped)
            layout = Layout(
                reader, wanted, surroundings.room, settings.max_chunk_lines, numbered=True, whole_lines=False
            )
        self.pages = Pages(self.diff, layout, "chunk", self._where_line_starts)
        self.reading = Reading(self.diff, layout.chunks, surroundings.seen)

    @property
    def path(self) -> Path:
        """A file that holds the whole diff: the user's, or one in the cache."""
        return (self.loaded.origin or self.loaded.store).path

    @property
    def resolved(self) -> Resolved | None:
        return self.loaded.built.resolved if self.loaded.built else None

    @property
    def worktree(self) -> Path | None:
        return self.loaded.built.location.worktree if self.loaded.built else None

    @property
    def source_warnings(self) -> list[str]:
        """Those about the diff as a whole."""
        if self.loaded.built:
            return self.loaded.built.warnings
        return context_warnings(self.settings.context_lines) + self.diff.general_warnings

    @property
    def warnings(self) -> list[str]:
        return self.source_warnings + self._file_warnings

    @property
    def chunk_count(self) -> int:
        return len(self.pages)

    @cached_property
    def total_lines(self) -> int:
        return sum(chunk.lines for chunk in self.pages.layout.chunks)

    @cached_property
    def total_tokens(self) -> int:
        """What all chunks cost in the raw format."""
        return sum(to_tokens(chunk.weight) for chunk in self.pages.layout.chunks)

    @cached_property
    def skip_counts(self) -> dict[str, int]:
        return dict(Counter(self.skipped.values()))

    def files(self, pattern: str = "") -> list[FileInfo]:
        """Every file section in order, skipped ones too."""
        return [self.describe(section) for section in self.matching(pattern)]

    def describe(self, file: Section) -> FileInfo:
        facts = (file.path, file.status, file.additions, file.deletions, file.binary, file.old_path)
        return FileInfo(
            *facts, self.skipped.get(file), self.category(file), self.pages.layout.numbers_of(file), file.commit
        )

    def category(self, file: Section) -> str:
        if file not in self._categories:
            generated = counts_as_generated(file.path, self._declared)
            self._categories[file] = category_of(file.path, generated=generated, binary=file.binary)
        return self._categories[file]

    def matching(self, pattern: str) -> list[Section]:
        if not pattern:
            return self.sections
        patterns = patterns_for(pattern, self.sections)
        return [file for file in self.sections if patterns.matches(*file.names)]

    def chunk(self, number: int) -> ChunkInfo:
        chunk = self.pages.chunk(number)
        files: Counter[str] = Counter()
        for piece in chunk.pieces:
            if piece.section.path:
                files[piece.section.path] += piece.lines
        return ChunkInfo(number, dict(files), chunk.lines, to_tokens(chunk.weight), chunk.part)

    def chunk_text(self, number: int, format: str = DEFAULT_FORMAT) -> str:
        return self.pages.text(number, format)

    def find_file(self, name: str) -> str:
        """The path of the one file that a name or a pattern stands for."""
        if name in self._by_path:
            return name
        paths = list(dict.fromkeys(file.path for file in self.matching(name or ",")))
        if len(paths) == 1:
            return paths[0]
        if paths:
            raise DiffchunkError(f"{clip(name, 100)!r} matches {len(paths)} files: {some(paths)}.", "Name one of them.")
        tail = name.replace("\\", "/")
        near = [path for path in self._by_path if tail.endswith("/" + path)]
        near = near or difflib.get_close_matches(name[:300], list(self._by_path)[:5000], 3)
        hint = f"Did you mean {' or '.join(near[:3])}?" if near else f"See {self._around.spelling.call('list_files')}."
        raise DiffchunkError(f"No file in the diff matches {clip(name, 100)!r}.", hint)

    def file_text(self, name: str, format: str = DEFAULT_FORMAT, context_lines: int | None = None) -> str:
        """One file's whole diff, whether it is skipped or not, and however long."""
        parts = self.file_parts(self.find_file(name), format, context_lines, Budget.of(0))
        return "".join(parts.text(number, format) for number in range(1, len(parts) + 1))

    def sections_of(self, path: str) -> list[Section]:
        return self._by_path[path]

    def search(
        self, query: str, side: str = DEFAULT_SIDE, pattern: str = "", offset: int = 0, most: int = 1000
    ) -> SearchResult:
        """Skipped files are searched too. All hits are counted, and `most` are given."""
        search, hits, total, files = Search(query, side), [], 0, set()
        with self.diff.open() as reader:
            for total, match in enumerate(search.matches(reader, self.matching(pattern)), 1):
                file = match.section
                files.add(file.path)
                if offset < total <= offset + most:
                    chunk = self.pages.layout.number_at(file, match.offset)
                    hits.append(Hit(file.path, match.line, match.sign, chunk, match.excerpt, self.skipped.get(file)))
        return SearchResult(hits, total, len(files))

    @cached_property
    def manifests(self) -> list[Manifest]:
        """Every dependency file that changed, parsed where that can be done."""
        files = [file for file in self.sections if is_manifest(file.path)]
        if files and self._around.repository and self.resolved:
            names = [(file.old_path or file.path, file.path) for file in files]
            manifests = self._around.runner.call(compare_manifests, self._around.repository, self.resolved, names)
        else:
            manifests = [Manifest(file.path, not_parsed="a diff file holds only part of it") for file in files]
        with self.diff.open() as reader:
            for file, manifest in zip(files, manifests, strict=True):
                for content in reader.content(file) if manifest.not_parsed else ():
                    changed = (
                        (s, line) for s, line in zip(content.signs, content.lines, strict=True) if s in (PLUS, MINUS)
                    )
                    manifest.lines += [
                        chr(s) + clip(decode(line[file.parents : 999]).strip(), 200) for s, line in changed
                    ]
        return manifests

    def commits(self, pattern: str = "") -> list[Commit]:
        repository = self._around.repository
        if not (repository and self.resolved):
            raise DiffchunkError("Commits can be listed only for a repository.", "Give a repository and a range.")
        known = list(self._by_path) if pattern else []
        return self._around.runner.call(repository.commits, self.resolved, pattern, known)

    def _file_parts(self, path: str, format: str, context: int | None, room: Budget | None = None) -> Pages:
        """A file cut to fit replies. Unlike a chunk, it goes on with the rest of a long line."""
        require_choice("format", format, FORMATS)
        require_at_least("context_lines", context or 0, 0)
        diff, sections, repository = self.diff, self._by_path[path], self._around.repository
        wanted = self.settings.context_lines if context is None else context
        if repository and wanted is not None and wanted != context_of(self.settings):
            names = frozenset(name for section in sections for name in section.names)
            built = self._around.runner.call(repository.build, wanted, self.settings.encoding, names)
            diff = load_built(built, repository.cache, None).diff
            if not (sections := diff.sections):
                raise SourceChanged
        with diff.open() as reader:
            if not repository and wanted is not None:
                sections = [trim(reader, section, wanted) for section in sections]
            layout = Layout(
                reader, sections, room or self._around.room, _NO_LINE_LIMIT, numbered=format != "raw", whole_lines=True
            )
        return Pages(diff, layout, "part", lambda *_: "in the next parts")

    def _where_line_starts(self, section: Section, hunk: Hunk) -> str:
        layout = self.file_parts(section.path, DEFAULT_FORMAT, None).layout
        part = 1 if layout.cramped else layout.number_at_offset(hunk.start)
        return f"see {self._around.spelling.call('get_file_diff', part=part)}"

    @cached_property
    def _categories(self) -> dict[Section, str]:
        return {}

    @cached_property
    def _file_warnings(self) -> list[str]:
        return warnings_about(self.sections)

    @cached_property
    def _by_path(self) -> dict[str, list[Section]]:
        by_path = defaultdict(list)
        for section in self._untrimmed:
            if section.path:
                by_path[section.path].append(section)
        return dict(by_path)


def context_of(settings: Settings) -> int:
    return GIT_CONTEXT if settings.context_lines is None else settings.context_lines


def context_warnings(context_lines: int | None) -> list[str]:
    if (context_lines or 0) <= GIT_CONTEXT:
        return []
    return ["A diff file has only the context that it was made with. A repository can give more."]


def warnings_about(sections: list[Section]) -> list[str]:
    warnings = [section.warning for section in sections if section.warning]
    if undecodable := [one_line(section.path) for section in sections if section.undecodable]:
        warnings.append(
            f"Bytes that are not UTF-8 are shown as \\xNN in {some(undecodable, 3)}. "
            "Set the `encoding` option (such as latin-1) to read them."
        )
    return warnings
