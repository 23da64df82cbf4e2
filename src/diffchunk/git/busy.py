"""Working files that keep changing, such as a log. One of them must not make all the others unreadable."""

import time
from pathlib import Path

_QUIET_SECONDS = 5  # A file that has not been written for this long is read again.
_SOON_SECONDS = 30

_last_change: dict[Path, float] = {}
_busy: set[Path] = set()


def note_changed(paths: list[Path]) -> None:
    """These changed while they were read. Once may be an editor's save, and twice running is a busy file."""
    now = time.monotonic()
    _busy.update(path for path in paths if now - _last_change.get(path, -_SOON_SECONDS) < _SOON_SECONDS)
    _last_change.update(dict.fromkeys(paths, now))


def is_busy(path: Path) -> bool:
    if path not in _busy:
        return False
    if not path.exists() or time.time() - path.lstat().st_mtime > _QUIET_SECONDS:
        _busy.discard(path)
    return path in _busy
