"""Findings in the formats that code hosts and other tools take. Nothing here posts anything."""

import json
from collections.abc import Callable

from diffchunk.records.exports import github, gitlab, rdjson, sarif
from diffchunk.records.exports.annotations import as_annotations
from diffchunk.records.exports.markdown import as_markdown
from diffchunk.records.exports.model import Export

__all__ = ["FORMATS", "JSON_FORMATS", "Export", "as_markdown", "exported"]

_AS_TEXT: dict[str, Callable[[Export], str]] = {"markdown": as_markdown, "annotations": as_annotations}
_AS_JSON: dict[str, Callable[[Export], object]] = {
    "github": github.review,
    "gitlab": gitlab.discussions,
    "sarif": sarif.log,
    "rdjson": rdjson.result,
}
JSON_FORMATS = tuple(_AS_JSON)
FORMATS = (*_AS_TEXT, *_AS_JSON)


def exported(export: Export, format: str) -> str:
    return _AS_TEXT[format](export) if format in _AS_TEXT else json.dumps(_AS_JSON[format](export), indent=1) + "\n"
