"""An object store that reads from the repository and writes to memory.

libgit2 writes blobs when it merges or takes in a working file, and touches objects that are there already.
"""

from pygit2 import Odb, OdbBackend, Oid, Repository


class Overlay(OdbBackend):
    def __init__(self, repo: Repository) -> None:
        super().__init__()
        self._real = repo.odb
        self._written: dict[Oid, tuple[int, bytes]] = {}
        odb = Odb()
        odb.add_backend(self, 1)
        repo.set_odb(odb)

    def release(self) -> None:
        """pygit2 never frees a backend, so let go of what it holds."""
        self._written.clear()
        self._real = Odb()

    def read_cb(self, oid: Oid) -> tuple[int, bytes]:
        kind, data = self._written.get(oid) or self._real.read(oid)
        return int(kind), data

    def read_prefix_cb(self, whole: str) -> tuple[int, bytes, Oid]:
        oid = self.exists_prefix_cb(whole)
        return *self.read_cb(oid), oid

    def read_header_cb(self, oid: Oid) -> tuple[int, int]:
        kind, data = self.read_cb(oid)
        return kind, len(data)

    def exists_cb(self, oid: Oid) -> bool:
        return oid in self._written or oid in self._real

    def exists_prefix_cb(self, whole: str) -> Oid:
        """Names are resolved before the overlay is put on, so only whole ids come here."""
        return Oid(hex=whole)

    def refresh_cb(self) -> None:
        """The real store refreshes itself."""

    def write_cb(self, oid: Oid, data: bytes, kind: int) -> None:
        self._written[oid] = (kind, data)
