"""Review a change of any size: nothing is lost, and every reply fits. docs/python-api.md is the guide."""

from importlib import import_module
from typing import TYPE_CHECKING

from diffchunk.version import __version__

if TYPE_CHECKING:
    from diffchunk.api.navigator import Navigator, Source
    from diffchunk.api.open_diff import OpenDiff
    from diffchunk.api.results import ChunkInfo, FileInfo, FileText, Hit, SearchResult
    from diffchunk.chunking.settings import Settings
    from diffchunk.diff.tokens import estimate_tokens
    from diffchunk.errors import DiffchunkError, SourceChanged
    from diffchunk.git.model import Revisions
    from diffchunk.records.model import Review
    from diffchunk.sources.loading import DiffFile, DiffStream
    from diffchunk.tools.catalog import Tools

__all__ = [
    "ChunkInfo",
    "DiffFile",
    "DiffStream",
    "DiffchunkError",
    "FileInfo",
    "FileText",
    "Hit",
    "Navigator",
    "OpenDiff",
    "Review",
    "Revisions",
    "SearchResult",
    "Settings",
    "Source",
    "SourceChanged",
    "Tools",
    "__version__",
    "estimate_tokens",
]

# The module that defines each public name.
_EXPORTS = {
    "ChunkInfo": "api.results",
    "DiffFile": "sources.loading",
    "DiffStream": "sources.loading",
    "DiffchunkError": "errors",
    "FileInfo": "api.results",
    "FileText": "api.results",
    "Hit": "api.results",
    "Navigator": "api.navigator",
    "OpenDiff": "api.open_diff",
    "Review": "records.model",
    "Revisions": "git.model",
    "SearchResult": "api.results",
    "Settings": "chunking.settings",
    "Source": "api.navigator",
    "SourceChanged": "errors",
    "Tools": "tools.catalog",
    "estimate_tokens": "diff.tokens",
}


def __getattr__(name: str) -> object:
    """Import a name on first use, since the workers and the hook need few of them and must start fast."""
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
