"""The first layer of an open diff: its source, the files in scope, and what is known about each."""

import threading
from functools import cached_property
from pathlib import Path

from diffchunk.analysis.categories import CATEGORIES, category_of, unknown_category_warnings
from diffchunk.api.environment import Environment
from diffchunk.api.questions.code_analysis import CodeAnalysis
from diffchunk.api.reading.by_file import ByFile
from diffchunk.api.reading.scope import EVERYTHING, Scope
from diffchunk.api.reading.warnings import context_warnings, warnings_about
from diffchunk.chunking.selection import counts_as_generated, included_by, patterns_for
from diffchunk.chunking.settings import Settings
from diffchunk.diff.model import Section
from diffchunk.diff.trim import trim
from diffchunk.git.model import BuildFacts, Resolved
from diffchunk.sources.loading import Loaded


class DiffFiles:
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


def _mark_resolutions(files: list[Section], conflicted: set[str]) -> None:
    for file in files:
        if not conflicted.isdisjoint(file.names):
            file.remark = "resolves a conflict with the new base"
