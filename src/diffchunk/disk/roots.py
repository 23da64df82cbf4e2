"""The folders that a server is confined to."""

import os
from dataclasses import dataclass
from pathlib import Path

from diffchunk.errors import DiffchunkError
from diffchunk.text.plain import clip


@dataclass(frozen=True)
class Roots:
    """No folders means no confinement."""

    folders: tuple[Path, ...] = ()

    def admit(self, path: str | os.PathLike[str], what: str = "") -> Path:
        """The path with `~` expanded and links resolved, if it lies inside."""
        try:
            real = Path(os.path.realpath(os.path.expanduser(path)))
        except ValueError:
            raise DiffchunkError("The path holds a character that no file name can.", "Check the path.") from None
        if self.folders and not any(map(real.is_relative_to, self.folders)):
            raise DiffchunkError(
                f"{what or clip(str(path), 300)} is outside the folders that this server may read.",
                f"Use a path in {', '.join(map(str, self.folders))}, or start the server with another --root.",
            )
        return real

    def admits(self, path: str) -> bool:
        return not self.folders or any(map(Path(os.path.realpath(path)).is_relative_to, self.folders))
