"""One diff, as it was when it was opened, cut into chunks."""

from collections import Counter
from functools import cached_property
from pathlib import Path

from diffchunk.analysis.categories import category_of
from diffchunk.analysis.dependencies import Manifest, changed_lines, compare_manifests
from diffchunk.analysis.manifests import is_manifest
from diffchunk.analysis.search import DEFAULT_SIDE, Search
from diffchunk.api.by_file import ByFile
from diffchunk.api.pages import DEFAULT_FORMAT, Pages
from diffchunk.api.reading import Reading
from diffchunk.api.records import ChunkInfo, FileInfo, Hit, SearchResult
from diffchunk.api.surroundings import Surroundings
from diffchunk.api.warnings import context_warnings, warnings_about
from diffchunk.chunking.budget import Budget
from diffchunk.chunking.pack import Layout
from diffchunk.chunking.selection import counts_as_generated, patterns_for, served, skip_reasons
from diffchunk.chunking.settings import Settings
from diffchunk.diff.model import Section
from diffchunk.diff.tokens import to_tokens
from diffchunk.diff.trim import trim
from diffchunk.errors import DiffchunkError
from diffchunk.git.model import Commit, Resolved
from diffchunk.sources.loading import Loaded


class OpenDiff:
    """Its methods raise `SourceChanged` if the diff behind it has changed; `Navigator.open` gives the new one."""

    def __init__(self, name: str, loaded: Loaded, settings: Settings, surroundings: Surroundings) -> None:
        self.name = name
        self.loaded = loaded
        self.settings = settings
        self.diff = loaded.diff
        self._around = surroundings
        self._declared: dict[str, bool] = loaded.built.entry.facts.get("generated", {}) if loaded.built else {}
        self._categories: dict[Section, str] = {}
        self.by_file = ByFile(self.diff, settings, surroundings)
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
        self.pages = Pages(self.diff, layout, "chunk", self.by_file.where_line_starts)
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

    def file_text(self, name: str, format: str = DEFAULT_FORMAT, context_lines: int | None = None) -> str:
        """One file's whole diff, whether it is skipped or not, and however long."""
        parts = self.by_file.parts(self.by_file.find(name), format, context_lines, Budget.of(0))
        return "".join(parts.text(number, format) for number in range(1, len(parts) + 1))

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
                if manifest.not_parsed:
                    manifest.lines = [*changed_lines(reader, file)]
        return manifests

    def commits(self, pattern: str = "") -> list[Commit]:
        repository = self._around.repository
        if not (repository and self.resolved):
            raise DiffchunkError("Commits can be listed only for a repository.", "Give a repository and a range.")
        known = list(self.by_file.sections) if pattern else []
        return self._around.runner.call(repository.commits, self.resolved, pattern, known)

    @cached_property
    def _file_warnings(self) -> list[str]:
        return warnings_about(self.sections)
