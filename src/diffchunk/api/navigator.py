"""Opens diffs, keeps a few of them, and opens them again when they change."""

import re
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from diffchunk import limits, progress
from diffchunk.api.environment import Environment
from diffchunk.api.merging import Merge, predict_merge
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.served import Served
from diffchunk.cache import Cache
from diffchunk.chunking.budget import DEFAULT_MAX_TOKENS, Budget
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.git.files import holds_repository
from diffchunk.git.model import HEAD, WORKING, Revisions
from diffchunk.git.repository import Repository
from diffchunk.roots import Roots
from diffchunk.sources.loading import DiffFile, DiffStream, Loaded, load_built, load_file, spool
from diffchunk.workers import InProcess, Workers

Source = DiffFile | DiffStream | Revisions
T = TypeVar("T")

_ATTEMPTS = 3
_SESSIONS = 1000


@dataclass
class _Session:
    """What outlasts a reload, and the closing of a diff to make room for another."""

    settings: Settings = field(default_factory=Settings)
    lock: threading.Lock = field(default_factory=threading.Lock)
    opened: OpenDiff | None = None
    loaded: Loaded | None = None  # What `opened` stands on.
    checksum: int | None = None
    changed: bool = False
    spooled: Path | None = None

    def close(self) -> None:
        self.opened = self.loaded = None


class Navigator:
    """Opens diffs and keeps the last few. It is safe to share between threads.

    `roots` confines it to those folders. With `workers`, git work runs in child processes, so that it
    stalls no other thread. With `shell`, hints name commands in place of tools.
    """

    def __init__(
        self,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        *,
        roots: Iterable[str | Path] = (),
        cache_dir: str | Path | None = None,
        workers: bool = False,
        shell: bool = False,
    ) -> None:
        self.budget = Budget.of(max_tokens)
        self.max_tokens = max_tokens
        self.shell = shell
        self.cache = Cache(Path(cache_dir).expanduser().absolute()) if cache_dir else Cache.default()
        self._roots = Roots(tuple(Roots().admit(root) for root in roots))
        if missing := [root for root in self._roots.folders if not root.is_dir()]:
            raise DiffchunkError(f"The root {missing[0]} is not a folder.", "Check the path.")
        self._workers = Workers() if workers else InProcess()
        self._lock = threading.Lock()
        self._sessions: OrderedDict[object, _Session] = OrderedDict()
        self._served: dict[Path, Served] = defaultdict(Served)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()

    def open(self, source: Source, settings: Settings | None = None) -> OpenDiff:
        """The diff as it is now. Settings stay in force for the source until others are given."""
        return self.use(source, lambda opened, _: opened, settings)

    def use(
        self,
        source: Source,
        action: Callable[[OpenDiff, bool], T],
        settings: Settings | None = None,
        *,
        repeatable: bool = True,
    ) -> T:
        """Run the action on the diff, and again if the diff changes meanwhile and the action is `repeatable`.

        The action's second argument is true if the diff has changed since the last action that succeeded.
        """
        session = self._session(source)
        for attempt in range(1, _ATTEMPTS + 1):
            started = False
            try:
                with progress.holding(session.lock):
                    opened, changed = self._refresh(session, source, settings or session.settings), session.changed
                started = True
                result = action(opened, changed)
            except SourceChanged:
                if attempt == _ATTEMPTS or (started and not repeatable):
                    raise
            else:
                if changed:
                    session.changed = False
                return result
        raise AssertionError

    def loaded(self) -> list[OpenDiff]:
        """The diffs that are open, the last used first."""
        with self._lock:
            return [session.opened for session in reversed(self._sessions.values()) if session.opened]

    def conflicts(self, repo_path: str | Path, ours: str = HEAD, theirs: str = "", *, check_uses: bool = True) -> Merge:
        """Merge in memory. Without `theirs`, the upstream branch of `ours` is merged.

        With `check_uses`, the result is searched for broken uses.
        """
        question = partial(predict_merge, ours, theirs, self.cache, check_uses)
        return self._workers.call(self.repository(Revisions(repo_path)).ask, question)

    def main_branch(self, repo_path: str | Path) -> str | None:
        """The branch that others are merged into, such as main or origin/master."""
        return self._workers.call(self.repository(Revisions(repo_path)).main_branch)

    def top_folder(self, repo_path: str | Path) -> Path:
        """The top folder of the repository that holds a folder."""
        return self._workers.call(self.repository(Revisions(repo_path)).locate).root

    def repository(self, source: Revisions) -> Repository:
        """The repository of a source, confined to the roots."""
        return Repository(replace(source, repo_path=self._roots.admit(source.repo_path)), self.cache, self._roots)

    def _session(self, source: Source) -> _Session:
        key: object = source
        if isinstance(source, DiffFile):
            key = self._roots.admit(source.path)
        elif isinstance(source, Revisions):
            # Every folder of a repository, and both spellings of the default range, name the same diff.
            folder = self._roots.admit(source.repo_path)
            root = next(filter(holds_repository, (folder, *folder.parents)), folder)
            key = replace(
                source, repo_path=root, rev_range=source.rev_range.strip() or ("" if source.since else WORKING)
            )
        with self._lock:
            session = self._sessions.setdefault(key, _Session())
            self._sessions.move_to_end(key)
            if len(self._sessions) > _SESSIONS:
                self._sessions.popitem(last=False)
        return session

    def _refresh(self, session: _Session, source: Source, settings: Settings) -> OpenDiff:
        kept, before = session.opened, session.loaded
        if before and not (before.is_current() and settings.encoding == session.settings.encoding):
            before = kept = None
            session.close()  # This comes first, so that two large indexes are not held at once.
        repository = None
        if isinstance(source, Revisions):
            repository = self.repository(source)
            built = self._workers.call(repository.build, settings.built_context, settings.encoding)
            place, name, loaded = built.location.root, _range_name(source), load_built(built, self.cache, before)
        else:
            if isinstance(source, DiffStream):
                session.spooled = session.spooled or spool(source.stream, self.cache)
                place, name = session.spooled, "standard input"
            else:
                place, name = self._roots.admit(source.path), str(source.path)
            loaded = before or load_file(place, settings.encoding, self.cache)
        if kept and loaded == before and settings == session.settings:
            return kept
        environment = Environment(self.budget.for_content(), self._workers, repository, self._served[place], self.cache)
        return self._keep(session, OpenDiff(name, loaded, settings, environment), loaded)

    def _keep(self, session: _Session, opened: OpenDiff, loaded: Loaded) -> OpenDiff:
        if session.checksum not in (None, loaded.diff.checksum) and opened.settings == session.settings:
            session.changed = True
        session.opened, session.loaded = opened, loaded
        session.settings, session.checksum = opened.settings, loaded.diff.checksum
        with self._lock:
            others = [other for other in self._sessions.values() if other.opened and other is not session]
            for other in others[: max(0, len(others) + 1 - limits.OPEN_DIFFS)]:
                other.close()
        return opened


def _range_name(source: Revisions) -> str:
    if source.since:
        return f"{source.rev_range or 'HEAD'} since {source.since}"
    return re.sub(r"\b([0-9a-f]{10})[0-9a-f]{30,54}\b", r"\1", source.rev_range) or WORKING
