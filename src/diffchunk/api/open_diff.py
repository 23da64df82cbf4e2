"""One diff, as it was when it was opened. It leads to its files, its chunks, its history and its code."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from diffchunk import limits
from diffchunk.analysis.categories import CATEGORIES, category_of, unknown_category_warnings
from diffchunk.analysis.dependencies import Manifest
from diffchunk.analysis.search import DEFAULT_SIDE, Match, Search
from diffchunk.api.environment import Environment
from diffchunk.api.questions.code_analysis import CodeAnalysis
from diffchunk.api.questions.digest_view import DigestView
from diffchunk.api.questions.manifests import manifests_among
from diffchunk.api.questions.searching import search_changes, with_hunk_lines
from diffchunk.api.questions.surroundings import Surroundings
from diffchunk.api.reading.by_file import ByFile
from diffchunk.api.reading.pages import DEFAULT_FORMAT, Pages
from diffchunk.api.reading.scope import EVERYTHING, Scope
from diffchunk.api.reading.warnings import context_warnings, warnings_about
from diffchunk.api.results import ChunkInfo, FileInfo, FileText, Hit, SearchResult
from diffchunk.changes.model import BrokenUses, SymbolReport
from diffchunk.chunking.budget import Budget
from diffchunk.chunking.pack import Layout
from diffchunk.chunking.selection import Skip, counts_as_generated, included_by, patterns_for, served, skip_reasons
from diffchunk.chunking.settings import Settings
from diffchunk.code.facts import Symbol
from diffchunk.diff.model import Section
from diffchunk.diff.tokens import to_tokens
from diffchunk.diff.trim import trim
from diffchunk.errors import DiffchunkError, require_at_least, require_choice
from diffchunk.explain.model import USUAL_ASPECTS, Answer, Aspect
from diffchunk.git.model import BuildFacts, Commit, Resolved
from diffchunk.records.served_lines import Served
from diffchunk.sources.loading import Loaded
from diffchunk.work.progress import holding

if TYPE_CHECKING:
    from diffchunk.api.questions.side_files import SideFiles

FILE_SIDES = ("new", "old")
SEARCH_SCOPES = ("diff", "tree")

_KEPT_SCOPES = 8


class OpenDiff:
    """A diff that `Navigator.open` gave.

    Its methods raise `SourceChanged` if the diff behind it has changed. Opening it again gives the new one.
    """

    def __init__(
        self,
        name: str,
        loaded: Loaded,
        settings: Settings,
        environment: Environment,
        scope: Scope = EVERYTHING,
        code: CodeAnalysis | None = None,
    ) -> None:
        self.name = name
        self.settings = settings
        self.scope = scope
        self.diff = loaded.diff
        self.by_file = ByFile(self.diff, settings, environment)
        self._lock = threading.Lock()  # It guards what is made on first use.
        self._chunked: tuple[dict[Section, Skip], Pages] | None = None
        self._digest: DigestView | None = None
        self._loaded = loaded
        self._environment = environment
        self._facts = loaded.built.facts if loaded.built else BuildFacts()
        self._categories: dict[Section, str] = {}
        self.code = code or CodeAnalysis(loaded, settings.encoding, environment, self.category)
        self._with_notes = self.diff.sections
        if settings.context_lines is not None and not loaded.built:
            with self.diff.open() as reader:
                self._with_notes = [trim(reader, section, settings.context_lines) for section in self.diff.sections]
        self.sections = [section for section in self._with_notes if section.path]
        if self.resolved and self.resolved.conflicted:
            _mark_resolutions(self.sections, set(self.resolved.conflicted))
        self.sections = self.matching(scope.pattern, scope.category)
        self.included = included_by(settings, self.sections)

    @property
    def environment(self) -> Environment:
        """The cache, the workers and the repository that it was opened with."""
        return self._environment

    @property
    def path(self) -> Path:
        """A file that holds the whole diff: the user's, or one in the cache."""
        return (self._loaded.origin or self._loaded.store).path

    @property
    def resolved(self) -> Resolved | None:
        """The ids behind a range, or None for a diff file."""
        return self._loaded.built.resolved if self._loaded.built else None

    @property
    def worktree(self) -> Path | None:
        """The repository's working folder, if there is one."""
        return self._loaded.built.location.worktree if self._loaded.built else None

    @property
    def source_warnings(self) -> list[str]:
        """The warnings about the diff as a whole."""
        if self._loaded.built:
            return self._loaded.built.warnings + unknown_category_warnings(self._facts.categories)
        return [*self._loaded.notes, *context_warnings(self.settings.context_lines), *self.diff.general_warnings]

    @property
    def warnings(self) -> list[str]:
        """The warnings about the diff and about each of its files."""
        return self.source_warnings + self._file_warnings

    def category(self, file: Section) -> str:
        """What kind of file a section is about, such as source, test or migration."""
        if (declared := self._facts.categories.get(file.path, "")) in CATEGORIES:
            return declared
        if file not in self._categories:
            generated = counts_as_generated(file.path, self._facts.generated)
            self._categories[file] = category_of(file.path, generated=generated, binary=file.binary)
        return self._categories[file]

    def stage(self, file: Section) -> str | None:
        """For uncommitted work, whether a file is staged, unstaged, partly staged or untracked."""
        return self._facts.stages.get(file.path)

    def marker_size(self, file: Section) -> int | None:
        """What the file's `conflict-marker-size` attribute says."""
        return self._facts.marker_sizes.get(file.path)

    def binary_size(self, file: Section) -> int:
        """The new size of a binary file in bytes. It is 0 where it is not known, as in a diff file."""
        return 0 if file.status == "deleted" else self._facts.binary_sizes.get(file.path, 0)

    def matching(self, pattern: str, category: str = "") -> list[Section]:
        """The sections of the files that match a pattern and are of a category. An empty one admits all."""
        scope, files = Scope(pattern, category), self.sections
        if scope.pattern:
            patterns = patterns_for(pattern, files)
            files = [file for file in files if patterns.matches(*file.names)]
        return [file for file in files if self.category(file) == category] if category else files

    @property
    def served(self) -> Served:
        """The memory of which changed lines have been served."""
        return self._environment.served

    @property
    def skipped(self) -> dict[Section, Skip]:
        """Why each file that is in no chunk is not."""
        return self._chunks()[0]

    @property
    def pages(self) -> Pages:
        """The chunks."""
        return self._chunks()[1]

    @property
    def chunk_count(self) -> int:
        """How many chunks there are. They are numbered from 1."""
        return len(self.pages)

    @cached_property
    def total_lines(self) -> int:
        """How many lines all chunks have in the raw format."""
        return sum(chunk.lines for chunk in self.pages.layout.chunks)

    @cached_property
    def total_tokens(self) -> int:
        """What all chunks cost in the raw format."""
        return sum(to_tokens(chunk.weight) for chunk in self.pages.layout.chunks)

    @cached_property
    def skip_counts(self) -> dict[str, int]:
        """How many files are in no chunk, for each reason."""
        return dict(Counter(reason.value for reason in self.skipped.values()))

    def files(self, pattern: str = "") -> list[FileInfo]:
        """Every file section in order, skipped ones too."""
        return [self.describe(section) for section in self.matching(pattern)]

    def describe(self, file: Section) -> FileInfo:
        """What is known about one of the `sections`."""
        skip = self.skipped.get(file)
        return FileInfo(
            path=file.path,
            status=file.status,
            additions=file.additions,
            deletions=file.deletions,
            binary=file.binary,
            old_path=file.old_path,
            skipped=skip and skip.value,
            category=self.category(file),
            chunks=self.pages.layout.numbers_of(file),
            commit=file.commit,
            stage=self.stage(file),
        )

    def chunk(self, number: int) -> ChunkInfo:
        """What a chunk holds, without its text."""
        chunk = self.pages.chunk(number)
        files: Counter[str] = Counter()
        for piece in chunk.pieces:
            if piece.section.path:
                files[piece.section.path] += piece.lines
        return ChunkInfo(number, dict(files), chunk.lines, to_tokens(chunk.weight), chunk.part)

    def chunk_text(self, number: int, format: str = DEFAULT_FORMAT) -> str:
        """A chunk's text, with no heading."""
        return self.pages.text(number, format)

    def unread_chunks(self) -> list[int]:
        """The chunks that hold a changed line which no tool has served yet."""
        numbers = range(1, self.chunk_count + 1)
        return [number for number in numbers if not (self.served and self.served.has(self.pages.marks(number)))]

    def file_text(self, name: str, format: str = DEFAULT_FORMAT, context_lines: int | None = None) -> str:
        """One file's whole diff, whether it is skipped or not, and however long."""
        parts = self.by_file.parts(self.by_file.find(name), format, context_lines, Budget.of(0))
        return "".join(parts.text(number, format) for number in range(1, len(parts) + 1))

    def scoped(self, pattern: str = "", category: str = "", *, keep_filters: bool = True) -> "OpenDiff":
        """The same diff with only some of its files, and chunk numbers that count within those.

        Without `keep_filters`, the scope stands in place of the settings' include and exclude patterns.
        """
        scope = Scope(pattern, category)
        if scope == EVERYTHING:
            return self
        settings = (
            self.settings if keep_filters else replace(self.settings, include_patterns=None, exclude_patterns=None)
        )
        return self._narrowed(settings, scope)

    def read_file(self, path: str, side: str = FILE_SIDES[0]) -> FileText:
        """Any file of the new or the old side, changed or not. A renamed file answers to both of its names."""
        tree = self._tree(side)
        for file in self.by_file.sections.get(path, ()):
            if side == "old" and file.old_path:
                path = file.old_path
            elif file.status == ("added" if side == "old" else "deleted") and len(self.by_file.sections[path]) == 1:
                other = "new" if side == "old" else "old"
                raise DiffchunkError(f"This change {file.status} {path}.", f"Read it from the side {other}.")
        if side == "new" and path not in self.by_file.sections:
            path = next((file.path for file in self.diff.sections if file.old_path == path), path)
        return self._environment.ask(tree.read, path)

    def new_texts(self, paths: list[str], most_bytes: int) -> dict[str, bytes | None]:
        """Many files of the new side at once, up to a size each. A binary one is None. A diff file has none."""
        return self._environment.ask(self._tree("new").texts, paths, most_bytes) if self.resolved and paths else {}

    def search(
        self,
        query: str,
        side: str = DEFAULT_SIDE,
        pattern: str = "",
        offset: int = 0,
        most: int = 1000,
        *,
        scope: str = SEARCH_SCOPES[0],
        whole_lines: bool = False,
    ) -> SearchResult:
        """Search the changed lines, those of skipped files too. All hits are counted, and `most` are given.

        With the scope "tree", every file of the new side is searched, or of the old if `side` is "removed".
        Long lines are cut round the hit, unless `whole_lines` is set.
        """
        require_choice("scope", scope, SEARCH_SCOPES)
        require_at_least("offset", offset, 0)
        search, wanted = Search(query, side), range(offset, offset + most)
        if scope == "tree":
            tree = self._tree("old" if side == "removed" else "new")
            return self._environment.ask(tree.search, query, pattern, wanted, whole_lines)
        with self.diff.open() as reader:
            return search_changes(reader, self.matching(pattern), search, wanted, whole_lines, self._hit)

    def symbol_changes(self) -> SymbolReport:
        """The definitions that changed in the included files, and the uses that are in them or that they broke."""
        report = self.code.report()
        if self._is_whole:
            return report
        paths = {name for file in self.included for name in file.names}
        rows = [row for row in report.symbols if row.path in paths or row.old_path in paths]
        names = {name for row in rows for name in (row.name, row.old_name)}
        return replace(report, symbols=rows, broken=self._uses_in_scope(report.broken, names))

    @property
    def digest(self) -> DigestView:
        """What a careful reviewer must read of the included files, and the class of each of their changed lines."""
        digest, broken = self.code.digest(self._only_named)
        if not (self._digest and self._digest.whole is digest):
            included = set(self.included)
            files = {index: file for index, file in enumerate(self.diff.sections) if file in included}
            if not self._is_whole and (broken.sure or broken.possible):
                broken = self.symbol_changes().broken
            self._digest = DigestView(digest, files, broken, self._environment.room)
        return self._digest

    def retry_digest(self) -> None:
        """If a parser failed on the way to the digest, have it made again. Its parts may then be cut elsewhere."""
        self.code.forget_degraded_digests()

    def definitions(self, path: str, name: str, side: str = FILE_SIDES[0]) -> list[Symbol]:
        """The definitions of a name in a file, as in `Cart.total`. The start of the name may be left out."""
        require_choice("side", side, FILE_SIDES)
        return self.code.definitions(side, path, name)

    def explain(self, symbols: Sequence[str], aspects: Iterable[str] = USUAL_ASPECTS) -> list[Answer]:
        """What there is to know about each of some names or places, such as `Cart.total` or `shop/cart.py:41`."""
        self._require_repository()
        if not 0 < len(symbols) <= limits.EXPLAINED_SYMBOLS or max(map(len, symbols)) > limits.SYMBOL_CHARACTERS:
            raise DiffchunkError(
                f"Give 1 to {limits.EXPLAINED_SYMBOLS} symbols, of up to {limits.SYMBOL_CHARACTERS:,} characters each.",
                "Write them like Cart.total, shop/cart.py:total or shop/cart.py:41.",
            )
        wanted = set(aspects)
        for word in wanted:
            require_choice("aspect", word, tuple(Aspect))
        return self.code.explain(list(symbols), [aspect for aspect in Aspect if aspect in wanted])

    @cached_property
    def manifests(self) -> list[Manifest]:
        """Every dependency file that changed, parsed where that can be done."""
        return manifests_among(self.diff, self.sections, self.resolved, self._environment)

    def commits(self, pattern: str = "", query: str = "", changed: str = "") -> list[Commit]:
        """The commits of a range that touch the pattern's files.

        `query` must match the message, and `changed` a line that the commit adds or removes.
        """
        if not self.resolved:
            raise DiffchunkError("Commits can be listed only for a repository.", "Give a repository and a range.")
        from diffchunk.api.questions.commits import find_commits  # It loads libgit2, which a diff file has no use for.

        known = list(self.by_file.sections) if pattern else []
        return self._environment.ask(find_commits, self.resolved, pattern, known, query, changed)

    @cached_property
    def surroundings(self) -> Surroundings:
        """The project's rule files and changelogs, and the environment variables that the change bears on."""
        return self.code.surroundings() if self.resolved else Surroundings()

    def locate(self, hits: list[Hit], context: int = 0, side: str = FILE_SIDES[0]) -> list[Hit]:
        """The hits, each with the definition and `context` lines round it. `side` is where the tree was searched."""
        require_at_least("context", context, 0)
        if context > limits.SEARCH_CONTEXT_LINES:
            raise DiffchunkError(f"context is at most {limits.SEARCH_CONTEXT_LINES}.", "For more, read the file.")
        if not self.resolved:
            return with_hunk_lines(self.diff, self.by_file.sections, hits, context) if context else hits
        old_paths = {file.path: file.old_path for file in self.sections if file.old_path}
        wanted: dict[str, dict[int, tuple[str, Hit]]] = {"old": {}, "new": {}}
        for at, hit in enumerate(hits):
            path = old_paths.get(hit.path, hit.path) if hit.sign == "-" else hit.path
            wanted[{"-": "old", "+": "new"}.get(hit.sign, side)][at] = path, hit
        found = self._environment.ask(self.code.sides().locate, wanted, context) if hits else {}
        return [found[at] for at in range(len(hits))]

    @property
    def _is_whole(self) -> bool:
        return len(self.included) == sum(bool(section.path) for section in self.diff.sections)

    def _admits(self, path: str) -> bool:
        """Whether the scope and the filters would let a file in, changed or not."""
        file, scope = Section(path), self.scope
        in_pattern = not scope.pattern or patterns_for(scope.pattern, [file]).matches(path)
        return in_pattern and scope.category in ("", self.category(file)) and bool(included_by(self.settings, [file]))

    @cached_property
    def _only_named(self) -> frozenset[int]:
        """The indexes of the generated files, which the digest does not show."""
        return frozenset(
            index
            for index, file in enumerate(self.diff.sections)
            if file.path and self.settings.skip_generated and counts_as_generated(file.path, self._facts.generated)
        )

    @cached_property
    def _file_warnings(self) -> list[str]:
        return warnings_about(self.sections)

    def _chunks(self) -> tuple[dict[Section, Skip], Pages]:
        """They are made on first use, since the digest and the symbols need none."""
        with holding(self._lock):
            self._chunked = self._chunked or self._cut_into_chunks()
            return self._chunked

    def _cut_into_chunks(self) -> tuple[dict[Section, Skip], Pages]:
        loaded, settings = self._loaded, self.settings
        same_strings = self.code.same_strings if loaded.built else None
        cutter = settings.cutter(self._environment.room)
        with self.diff.open() as reader:
            included = set(self.included)
            skipped = skip_reasons(reader, self.sections, included, settings, self._facts.generated, same_strings)
            wanted = served(self._with_notes, included.difference(skipped))
            layout = Layout(loaded.cuts.take(cutter, reader, wanted), cutter.room)
        return skipped, Pages(self.diff, layout, "chunk", self.by_file.where_line_starts)

    @cached_property
    def _narrowed(self) -> Callable[[Settings, Scope], "OpenDiff"]:
        """It opens a scope, and keeps the last few. They share what is known of the code."""

        def narrow(settings: Settings, scope: Scope) -> OpenDiff:
            return OpenDiff(self.name, self._loaded, settings, self._environment, scope, self.code)

        return lru_cache(_KEPT_SCOPES)(narrow)

    def _tree(self, side: str) -> "SideFiles":
        require_choice("side", side, FILE_SIDES)
        resolved = self._require_repository()
        from diffchunk.api.questions.side_files import SideFiles  # It loads libgit2, which a diff file has no use for.

        return SideFiles(side, resolved, self.settings.encoding)

    def _require_repository(self) -> Resolved:
        if not self.resolved:
            raise DiffchunkError(
                "A diff file holds only its hunks, so a repository is needed for this.",
                "Give a repository and a range.",
            )
        return self.resolved

    def _uses_in_scope(self, broken: BrokenUses, names: set[str | None]) -> BrokenUses:
        sure, possible = (
            [use for use in uses if use.name in names or self._admits(use.path)]
            for uses in (broken.sure, broken.possible)
        )
        return replace(broken, sure=sure, possible=possible)

    def _hit(self, match: Match, text: str) -> Hit:
        file, skip = match.section, self.skipped.get(match.section)
        chunk = self.pages.layout.number_at(file, match.offset)
        return Hit(file.path, match.line, match.sign, chunk, text, skip and skip.value)


def _mark_resolutions(files: list[Section], conflicted: set[str]) -> None:
    for file in files:
        if not conflicted.isdisjoint(file.names):
            file.remark = "resolves a conflict with the new base"
