"""How a diff is cut into chunks. Each default stands here and nowhere else."""

from dataclasses import dataclass, fields
from typing import Any

from diffchunk.chunking.budget import Budget
from diffchunk.chunking.cut import Cutter
from diffchunk.errors import DiffchunkError, require_at_least

GIT_CONTEXT = 3


@dataclass(frozen=True)
class Settings:
    """How a diff is read and cut into chunks. These are the arguments of `load_diff`."""

    max_chunk_lines: int = 1000
    skip_trivial: bool = True
    skip_generated: bool = True
    include_patterns: str | None = None
    exclude_patterns: str | None = None
    context_lines: int | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        require_at_least("max_chunk_lines", self.max_chunk_lines, 1)
        require_at_least("context_lines", self.context_lines or 0, 0)
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise DiffchunkError(
                f"Unknown encoding {str(self.encoding)[:60]!r}.", "Use a name such as latin-1, cp1252 or shift_jis."
            ) from None

    @property
    def built_context(self) -> int:
        """The context that a repository's diff is built with."""
        return GIT_CONTEXT if self.context_lines is None else self.context_lines

    def changed(self) -> dict[str, Any]:
        """The settings that are not at their default."""
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) not in (f.default, "")}

    def cutter(self, room: Budget) -> Cutter:
        """Chunks are cut for the format that costs most, so their numbers are the same in all."""
        return Cutter.of(room, self.max_chunk_lines, numbered=True, whole_lines=False)
