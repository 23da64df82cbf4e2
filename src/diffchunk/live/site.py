"""The reviews that one server shows, and the way from a round to the next."""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from diffchunk.api.navigator import Navigator
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.live.records import start_next_round
from diffchunk.live.round import WHOLE, Extras, LiveRound
from diffchunk.text.plain import clip

A = TypeVar("A")
T = TypeVar("T")

_KEPT_ROUNDS = 4
_SECONDS_TO_BE_HEARD = 1.0


class Site:
    """It shows only the records that it is given, and their later rounds."""

    def __init__(self, navigator: Navigator, extras: Extras) -> None:
        self.reviews = Reviews(navigator)
        self._navigator, self._extras = navigator, extras
        self._patterns: dict[str, str] = {}  # Each record that is shown has the pattern of its files here.
        self._rounds: dict[str, LiveRound] = {}
        self._lock = threading.RLock()

    def show(self, review: str, pattern: str = "") -> None:
        """The work for its page begins at once."""
        with self._lock:
            if self._patterns.get(review) != pattern:
                self._rounds.pop(review, None)
                self._rounds.pop(review + WHOLE, None)
            self._patterns[review] = pattern
            self._round(review)

    def use(self, review: str, action: Callable[[LiveRound, A], T], arguments: A) -> T:
        try:
            return action(self._round(review), arguments)
        except SourceChanged:  # The cache was cleared under the page. A record's diff can always be made again.
            self._rounds.pop(review, None)
            return action(self._round(review), arguments)

    def send(self, review: str) -> dict[str, object]:
        """It waits a moment, so that the person learns whether an agent was listening."""
        store = self._navigator.store
        latest = store.latest(review)
        store.send(latest)
        end = time.monotonic() + _SECONDS_TO_BE_HEARD
        sent, heard = store.sent_and_heard(latest)
        while heard < sent and time.monotonic() < end:
            time.sleep(0.05)
            _, heard = store.sent_and_heard(latest)
        open_findings = sum(finding.is_open for finding in self.reviews.get(latest).findings)
        return {"open": open_findings, "isHeard": heard >= sent, "review": latest}

    def next_round(self, review: str) -> str:
        """This is the newest round if the agent has started one, or else a new one."""
        with self._lock:
            latest = self._navigator.store.latest(review)
            following = latest if latest != review else start_next_round(self._navigator, review)
            self.show(following, self._patterns[review])
            return following

    def _round(self, name: str) -> LiveRound:
        with self._lock:
            if (pattern := self._patterns.get(name.removesuffix(WHOLE))) is None:
                raise DiffchunkError(
                    f"This server does not show the review {clip(name, 40)!r}.", "Run `diffchunk open --review ID`."
                )
            round = self._rounds.pop(name, None) or LiveRound(self._navigator, name, pattern, self._extras)
            self._rounds[name] = round
            if len(self._rounds) > _KEPT_ROUNDS:
                del self._rounds[next(iter(self._rounds))]
            return round
