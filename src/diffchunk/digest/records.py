"""The digest as plain values, for `--json`."""

from typing import Any

from diffchunk.digest.model import Edit, FileDigest, Line, Move, Oddity, Piece, Repeat, Span
from diffchunk.digest.reading import Reading


def place_records(file: FileDigest, reading: Reading) -> list[dict[str, Any]]:
    return [{"name": place.name, "edits": [_edit(edit, reading) for edit in place.edits]} for place in file.places]


def import_records(file: FileDigest) -> list[dict[str, Any]]:
    return [
        {
            "name": change.name,
            "old_module": change.old_module or None,
            "module": change.module or None,
            "trace": change.trace,
        }
        for change in file.imports
    ]


def repeat_record(repeat: Repeat) -> dict[str, Any]:
    return {"id": f"R{repeat.number}", "changes": _pieces(repeat.changes), "places": [*map(_span, repeat.places)]}


def oddity_record(oddity: Oddity) -> dict[str, Any]:
    usual = {"old": oddity.usual.old, "new": oddity.usual.new}
    return {"kind": oddity.slip, "path": oddity.path, "line": oddity.line, "text": oddity.text, "usual": usual}


def _edit(edit: Edit, reading: Reading) -> dict[str, Any]:
    fields = {
        "old": _lines(edit.old),
        "new": _lines(edit.new),
        "pieces": _pieces(edit.pieces),
        "spacing": edit.spacing,
        "repeats": [f"R{number}" for number in edit.repeats if reading.folds_repeats],
        "move": edit.move and _move(edit.move),
    }
    return {"kind": edit.kind, "class": reading.fate(edit), "line": edit.position} | {
        name: value for name, value in fields.items() if value
    }


def _lines(lines: list[Line]) -> list[dict[str, Any]]:
    return [{"line": line.number} | ({"text": line.text} if line.text else {}) for line in lines]


def _pieces(pieces: list[Piece]) -> list[dict[str, str]]:
    return [{"kept": piece.kept, "old": piece.old, "new": piece.new} for piece in pieces]


def _move(move: Move) -> dict[str, Any]:
    return {"from": _span(move.old), "to": _span(move.new), "name": move.name or None, "passed": move.passed}


def _span(span: Span) -> dict[str, Any]:
    return {"path": span.path, "first": span.first, "last": span.last}


def caller_records(file: FileDigest) -> list[dict[str, Any]]:
    return [
        {
            "name": callers.name,
            "total": callers.total,
            "first": [
                {"path": each.path, "line": each.line, "in": each.within, "sure": each.is_sure}
                for each in callers.first
            ],
        }
        for callers in file.callers
    ]
