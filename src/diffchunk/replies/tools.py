"""The tools, as methods. The server and the command line both call these."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from diffchunk.analysis.search import DEFAULT_SIDE
from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.pages import DEFAULT_FORMAT
from diffchunk.chunking.settings import Settings
from diffchunk.git.model import HEAD
from diffchunk.replies import listings, questions, texts
from diffchunk.replies.context import Context
from diffchunk.replies.fitting import CHANGED
from diffchunk.replies.showing import Shown, shown
from diffchunk.replies.summary import summary_reply

T = TypeVar("T")


@dataclass(frozen=True)
class Tools:
    """Every reply fits the navigator's budget.

    `settings` apply to every call, in place of those from `load_diff`. `notices` join the warnings of each reply.
    """

    navigator: Navigator
    settings: Settings | None = None
    editor_url: str | None = None
    notices: tuple[str, ...] = ()

    def load_diff(self, source: Source, settings: Settings | None = None) -> str:
        return self.answer(source, listings.loaded, settings or Settings())

    def list_chunks(self, source: Source, offset: int = 0, unread_only: bool = False) -> str:
        return self.answer(source, lambda context: listings.chunk_list(context, offset, unread_only))

    def get_chunk(
        self,
        source: Source,
        chunk_number: int,
        include_context: bool = True,
        format: str = DEFAULT_FORMAT,
        part: int = 1,
    ) -> str:
        return self.answer(
            source, lambda context: texts.chunk_reply(context, chunk_number, include_context, format, part)
        )

    def find_chunks_for_files(self, source: Source, pattern: str, offset: int = 0) -> list[str]:
        return self.answer(source, lambda context: listings.chunks_for_files(context, pattern, offset))

    def get_file_diff(
        self,
        source: Source,
        file_path: str,
        format: str = DEFAULT_FORMAT,
        context_lines: int | None = None,
        part: int = 1,
    ) -> str:
        return self.answer(source, lambda context: texts.file_reply(context, file_path, format, context_lines, part))

    def summarize_diff(self, source: Source) -> str:
        return self.answer(source, lambda context: summary_reply(context, bars=context.spelling.shell))

    def list_files(self, source: Source, pattern: str = "", category: str = "", offset: int = 0) -> str:
        return self.answer(source, lambda context: questions.files_reply(context, pattern, category, offset))

    def search_diff(
        self, source: Source, query: str, side: str = DEFAULT_SIDE, pattern: str = "", offset: int = 0
    ) -> str:
        return self.answer(source, lambda context: questions.search_reply(context, query, side, pattern, offset))

    def list_dependency_changes(self, source: Source, offset: int = 0) -> str:
        return self.answer(source, lambda context: questions.dependencies_reply(context, offset))

    def list_commits(self, source: Source, pattern: str = "", offset: int = 0) -> str:
        return self.answer(source, lambda context: questions.commits_reply(context, pattern, offset))

    def find_conflicts(self, repo_path: str | Path, ours: str = HEAD, theirs: str = "", offset: int = 0) -> str:
        navigator = self.navigator
        merge = navigator.conflicts(repo_path, ours or HEAD, theirs)
        return questions.conflicts_reply(merge, navigator.budget, navigator.spelling, list(self.notices), offset)

    def show_diff(self, source: Source, pattern: str = "", *, as_app: bool = False) -> Shown:
        return self.answer(
            source, lambda context: shown(context, pattern, self.navigator.cache, self.editor_url, as_app)
        )

    def current(self) -> str:
        """The `diffchunk://current` resource."""
        return listings.sessions(self.navigator.loaded(), self.navigator.budget)

    def answer(self, source: Source, reply: Callable[[Context], T], settings: Settings | None = None) -> T:
        navigator = self.navigator
        return navigator.use(
            source,
            lambda opened, changed: reply(
                Context(opened, navigator.budget, navigator.spelling, [*[CHANGED] * changed, *self.notices])
            ),
            settings or self.settings,
        )
