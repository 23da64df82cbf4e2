"""Reading the working tree: only regular files, and never through a symbolic link."""

import hashlib
import os
import stat
import time
from pathlib import Path

from diffchunk import limits

_SETTLED_NS = 3_000_000_000  # This is longer than a tick of the coarsest file system clock.
_digests: dict[tuple[object, ...], str] = {}


def on_disk(root: Path, path: bytes) -> Path:
    return root / os.fsdecode(path)


def holds_repository(folder: Path) -> bool:
    return (folder / ".git").is_file() or (folder / ".git/HEAD").is_file()


def read_plain(path: Path) -> bytes | None:
    """A small file's bytes; None if there is no such regular file."""
    try:
        status = path.lstat()
        return path.read_bytes() if stat.S_ISREG(status.st_mode) and status.st_size <= limits.READ_BYTES else None
    except OSError:
        return None


def fingerprint(path: Path) -> str:
    """Changes whenever the file does. Times alone can't show an edit within one tick, so young files are read."""
    try:
        status = path.lstat()
    except OSError:
        return "absent"
    if stat.S_ISLNK(status.st_mode):
        return os.readlink(path)
    signature = (str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if not stat.S_ISREG(status.st_mode):
        return "other"
    if status.st_size > limits.WORKING_FILE_BYTES:
        return repr(signature)
    if digest := _digests.get(signature):
        return digest
    settled = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _SETTLED_NS
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha1").hexdigest()
    if settled:
        if len(_digests) > 200_000:
            _digests.clear()
        _digests[signature] = digest
    return digest


def repository_round(folder: Path) -> Path | None:
    """The nearest folder, from this one upwards, that holds a repository."""
    return next(filter(holds_repository, (folder, *folder.parents)), None)
