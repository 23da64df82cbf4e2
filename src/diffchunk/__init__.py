"""Review a change of any size: nothing is lost, and every reply fits. docs/python-api.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING

from diffchunk.version import __version__

if TYPE_CHECKING:
    from diffchunk.api.navigator import Navigator, Source
    from diffchunk.api.open_diff import OpenDiff
    from diffchunk.api.records import ChunkInfo, FileInfo, Hit, SearchResult
    from diffchunk.chunking.settings import Settings
    from diffchunk.diff.tokens import estimate_tokens
    from diffchunk.errors import DiffchunkError, SourceChanged
    from diffchunk.git.model import Revisions
    from diffchunk.replies.tools import Tools
    from diffchunk.sources.loading import DiffFile, DiffStream

__all__ = [
    "ChunkInfo",
    "DiffFile",
    "DiffStream",
    "DiffchunkError",
    "FileInfo",
    "Hit",
    "Navigator",
    "OpenDiff",
    "Revisions",
    "SearchResult",
    "Settings",
    "Source",
    "SourceChanged",
    "Tools",
    "__version__",
    "estimate_tokens",
]

_HOMES = ("errors", "api.records", "diff.tokens", "api.navigator", "replies.tools")


def __getattr__(name: str) -> object:
    """Names are imported on first use, since the git worker and the hook need few of them and must start fast."""
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"{__name__}.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
