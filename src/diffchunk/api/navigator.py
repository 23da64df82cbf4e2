"""Opens diffs, keeps a few of them, and opens them again when they change."""

import os
import re
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from diffchunk import limits
from diffchunk.api.environment import Environment, import_work
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.questions.merging import Merge, predict_merge
from diffchunk.chunking.budget import DEFAULT_MAX_TOKENS, Budget
from diffchunk.chunking.settings import Settings
from diffchunk.disk.cache import Cache
from diffchunk.disk.roots import Roots
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.git.files import repository_round
from diffchunk.git.lost_commits import holds
from diffchunk.git.model import HEAD, WORKING, Revisions
from diffchunk.git.repository import Repository
from diffchunk.records.model import Pin, Review, is_record_id
from diffchunk.records.pins import WHOLE_DIFF, RecordCopy, as_copy, pinned_source
from diffchunk.records.served_lines import Served
from diffchunk.sources.loading import DiffFile, DiffStream, Loaded, Loader, spool
from diffchunk.work import progress
from diffchunk.work.workers import InProcess, Workers

if TYPE_CHECKING:
    from diffchunk.records.store import Store

Source = DiffFile | DiffStream | Revisions | Review | RecordCopy
T = TypeVar("T")

_ATTEMPTS = 3
_SESSIONS = 1000
_LONG_ID = re.compile(r"\b([0-9a-f]{10})[0-9a-f]{30,54}\b")


@dataclass
class _Session:
    """What outlasts a reload, and the closing of a diff to make room for another."""

    settings: Settings = field(default_factory=Settings)
    lock: threading.Lock = field(default_factory=threading.Lock)
    opened: OpenDiff | None = None
    loaded: Loaded | None = None  # `opened` stands on this.
    checksum: int | None = None
    changed: bool = False
    spooled: Path | None = None

    def close(self) -> None:
        self.opened = self.loaded = None


class Navigator:
    """Opens diffs and keeps the last few. It is safe to share between threads.

    `roots` confines it to those folders. With `workers`, git work runs in child processes, so that it
    stalls no other thread. With `shell`, hints name commands in place of tools. Review records are kept in `data_dir`.
    """

    def __init__(
        self,
        max_tokens: int = DEFAULT_MAX_TOKENS,
        *,
        roots: Iterable[str | Path] = (),
        cache_dir: str | Path | None = None,
        workers: bool = False,
        shell: bool = False,
        data_dir: str | Path | None = None,
    ) -> None:
        self.budget = Budget.of(max_tokens)
        self.max_tokens = max_tokens
        self.shell = shell
        self.cache = Cache(Path(cache_dir).expanduser().absolute()) if cache_dir else Cache.default()
        self._roots = Roots(tuple(Roots().admit(root) for root in roots))
        if missing := [root for root in self._roots.folders if not root.is_dir()]:
            raise DiffchunkError(f"The root {missing[0]} is not a folder.", "Check the path.")
        self._workers = Workers(self.cache.remove_drafts) if workers else InProcess()
        self._data_dir = data_dir
        self._lock = threading.Lock()
        self._sessions: OrderedDict[object, _Session] = OrderedDict()
        self._served: dict[Path, Served] = defaultdict(Served)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()

    @cached_property
    def store(self) -> "Store":
        """Where the review records are kept."""
        from diffchunk.records.store import Store, default_folder

        return Store(Path(self._data_dir).expanduser() if self._data_dir else default_folder(), self._roots)

    def open(self, source: Source, settings: Settings | None = None) -> OpenDiff:
        """The diff as it is now. Settings stay in force for the source until others are given."""

        def with_chunks(opened: OpenDiff, _: bool) -> OpenDiff:
            opened.pages  # noqa: B018 - so that they can be counted even after the diff has changed
            return opened

        return self.use(source, with_chunks, settings)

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
        if isinstance(source, Review):
            settings = Settings(**self.store.pin(source.id).settings | (settings.changed() if settings else {}))
        source = self.spelled_out(source)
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
                    progress.stop_if_abandoned()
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

    def warm_up(self, folder: Path) -> None:
        """Get a worker ready in the background: for ranges too, if the folder is in a repository."""
        in_repository = bool(repository_round(folder))
        threading.Thread(target=self._workers.call, args=[import_work, in_repository], daemon=True).start()

    def main_branch(self, repo_path: str | Path) -> str | None:
        """The branch that others are merged into, such as main or origin/master."""
        return self._workers.call(self.repository(Revisions(repo_path)).main_branch)

    def top_folder(self, repo_path: str | Path) -> Path:
        """The top folder of the repository that holds a folder."""
        return self._workers.call(self.repository(Revisions(repo_path)).locate).root

    def spelled_out(self, source: Source, *, whole: bool = False) -> Source:
        """The range or the file behind a source that names a record. `whole` is as in `pinned_source`."""
        if not isinstance(source, Review):
            return self.with_record(source)
        pinned = pinned_source(self.pin_of(source.id, source.repo_path), source.id, whole=whole)
        return replace(pinned, old_attributes=source.old_attributes) if isinstance(pinned, Revisions) else pinned

    def whole_change(self, source: Source, opened: OpenDiff) -> OpenDiff:
        """All of the change that `opened` shows of a source, with the usual context, as a code host has it."""
        whole = self.spelled_out(source, whole=True)
        if isinstance(whole, DiffFile | DiffStream):
            whole = DiffFile(opened.path) if whole.since else whole
        elif isinstance(whole, Revisions) and opened.resolved and opened.resolved.since:
            whole = replace(whole, since="", earlier=None)
        return self.open(whole, Settings(encoding=opened.settings.encoding))

    def with_record(self, source: Source) -> Source:
        """If `since` names a record: the source with the earlier change, and with the record's range if it has none."""
        if not isinstance(source, Revisions) or source.earlier or source.pinned or not is_record_id(source.since):
            return source
        pin = self.store.pin(review := source.since.strip())
        if pin.whole and source.rev_range.strip():
            return replace(source, earlier=pin.whole)
        if pin.whole:
            place = self._place_of(review, pin, source.repo_path)[0]
            if place != self.store.pin(review).place and not pin.names_its_branch:
                raise DiffchunkError(
                    f"The worktree {pin.place} of the record {review} is gone.",
                    "Give the range, such as main...BRANCH.",
                )
            return replace(source, repo_path=place, rev_range=pin.rev_range, earlier=pin.whole)
        if source.rev_range.strip() or not Path(pin.place).is_file():
            raise DiffchunkError(f"The record {review} is of a diff, not of a range.", "Give the diff as it is now.")
        return DiffFile(pin.place, review)

    def pin(self, source: Revisions) -> Pin:
        """The sides of a range as they are now, in a form that later changes to the repository don't touch."""
        shown, whole = self._workers.call(self.repository(source).pin)
        location = self._workers.call(self.repository(source).locate)
        place, git_dir = str(location.root), str(location.common_dir)
        return Pin(place, source.rev_range, source.since, shown=shown, whole=whole, git_dir=git_dir)

    def pin_of(self, review: str, repo_path: str | Path = "") -> Pin:
        """A record's pin, at the place where its commits are now. If they are gone, it leads to the record's copy."""
        pin = self.store.pin(review)
        if not pin.whole:
            return pin
        try:
            place, has_commits = self._place_of(review, pin, repo_path)
        except DiffchunkError:
            if not pin.has_copy:
                raise
            place, has_commits = pin.place, False
        return replace(pin, place=place) if has_commits or not pin.has_copy else as_copy(pin)

    def repository(self, source: Revisions) -> Repository:
        """The repository of a source, confined to the roots."""
        return Repository(replace(source, repo_path=self._roots.admit(source.repo_path)), self.cache, self._roots)

    def _place_of(self, review: str, pin: Pin, repo_path: str | Path) -> tuple[str, bool]:
        """The repository of a record, and whether it has the record's commits. Its folder may be gone or moved."""

        def look_in(folder: str | Path) -> tuple[str, bool]:
            return self._workers.call(self.repository(Revisions(folder)).ask, partial(holds, pin.commits))

        for own in filter(os.path.isdir, (pin.place, pin.git_dir)):
            with suppress(DiffchunkError):
                return look_in(own)
        with suppress(DiffchunkError):
            place, has_commits = look_in(repo_path or os.curdir)
            if has_commits:
                with suppress(DiffchunkError):  # A locked store is told of the move another time.
                    self.store.move(review, place)
                return place, True
        raise DiffchunkError(
            f"The record {review} was started in {pin.place}, and no repository is there now.",
            "Read it from the repository's new place, or name that with repo_path or -C.",
        )

    def _session(self, source: Source) -> _Session:
        key: object = source
        if isinstance(source, DiffFile):
            key = (self._roots.admit(source.path), source.since)
        elif isinstance(source, Revisions):
            # Every folder of a repository, and both spellings of the default range, name the same diff.
            folder = self._roots.admit(source.repo_path)
            root = repository_round(folder) or folder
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
        room = self.budget.for_content()
        loader = Loader(self.cache, self._workers, settings.cutter(room))
        repository = None
        if isinstance(source, Revisions):
            repository = self.repository(source)
            built = self._workers.call(repository.build, settings.built_context, settings.encoding)
            place, loaded = built.location.root, loader.built(built, before)
        elif isinstance(source, RecordCopy):
            place = Path(source.review)
            loaded = before or replace(self._load_copy(loader, source.review, source.name), notes=source.notes)
        else:
            assert not isinstance(source, Review)
            place = self._file_of(source, session)
            loaded = before or self._load_file(loader, place, source.since, settings.encoding)
        if kept and loaded == before and settings == session.settings:
            return kept
        environment = Environment(room, self._workers, repository, self._served[place], self.cache)
        return self._keep(session, OpenDiff(_name_of(source), loaded, settings, environment), loaded)

    def _file_of(self, source: DiffFile | DiffStream, session: _Session) -> Path:
        """A stream can be read only once, so its session keeps a copy."""
        if isinstance(source, DiffFile):
            return self._roots.admit(source.path)
        session.spooled = session.spooled or spool(source.stream, self.cache)
        return session.spooled

    def _load_file(self, loader: Loader, path: Path, since: str, encoding: str | None) -> Loaded:
        loaded = loader.file(path, encoding)
        return loader.interdiff(self._earlier_diff(loader, since), loaded) if since else loaded

    def _earlier_diff(self, loader: Loader, review: str) -> Loaded:
        if not is_record_id(review) or self.store.pin(review).whole:
            raise DiffchunkError(
                "For a diff file, `since` names a review record of an earlier diff file.",
                "Leave it out, or use a range.",
            )
        return self._load_copy(loader, review, WHOLE_DIFF)

    def _load_copy(self, loader: Loader, review: str, name: str) -> Loaded:
        return loader.copy(f"{review} {name}", lambda: self.store.copy(review, name))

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


def _name_of(source: DiffFile | DiffStream | Revisions | RecordCopy) -> str:
    """What replies call a source."""
    if isinstance(source, RecordCopy):
        return f"the diff of {source.review}"
    if isinstance(source, Revisions):
        if source.since:
            default = WORKING if is_record_id(source.since) else HEAD  # A period ends at the last commit.
            return f"{source.rev_range or default} since {source.since}"
        return _LONG_ID.sub(r"\1", source.rev_range) or WORKING
    name = str(source.path) if isinstance(source, DiffFile) else "standard input"
    return f"{name} since {source.since}" if source.since else name
