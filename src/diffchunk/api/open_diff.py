"""One diff, as it was when it was opened. To its files and chunks, this adds searching, history and the code."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from diffchunk import limits
from diffchunk.analysis.dependencies import Manifest
from diffchunk.analysis.search import DEFAULT_SIDE, Match, Search
from diffchunk.api.questions.digest_view import DigestView
from diffchunk.api.questions.manifests import manifests_among
from diffchunk.api.questions.searching import search_changes, with_hunk_lines
from diffchunk.api.questions.surroundings import Surroundings
from diffchunk.api.reading.chunked_diff import ChunkedDiff
from diffchunk.api.reading.scope import EVERYTHING, Scope
from diffchunk.api.results import FileText, Hit, SearchResult
from diffchunk.changes.model import BrokenUses, SymbolReport
from diffchunk.chunking.settings import Settings
from diffchunk.code.facts import Symbol
from diffchunk.errors import DiffchunkError, require_at_least, require_choice
from diffchunk.explain.model import USUAL_ASPECTS, Answer, Aspect
from diffchunk.git.model import Commit, Resolved

if TYPE_CHECKING:
    from diffchunk.api.questions.side_files import SideFiles

FILE_SIDES = ("new", "old")
SEARCH_SCOPES = ("diff", "tree")

_KEPT_SCOPES = 8


class OpenDiff(ChunkedDiff):
    """A diff that `Navigator.open` gave.

    Its methods raise `SourceChanged` if the diff behind it has changed. Opening it again gives the new one.
    """

    _digest: DigestView | None = None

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
