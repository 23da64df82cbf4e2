"""The digest for people: moved code against where it came from, and repeated edits with their exceptions on top."""

from collections.abc import Iterator

from diffchunk.cards.markup import escape
from diffchunk.digest.model import Edit, Fate, FileDigest, Kind, Line, Move, Oddity, Piece, Repeat, Slip
from diffchunk.digest.text.notation import shortened, span
from diffchunk.digest.text.repeats import where
from diffchunk.text import count


def edits_in_moves(file: FileDigest) -> list[Edit]:
    """Where code came from, and all that differs in it. The page folds none of that."""
    return [edit for edit in file.edits() if edit.is_moved and edit.fate in (Fate.SHOWN, Fate.REPEATED)]


def differences_in(moves: list[Edit]) -> int:
    return sum(bool(edit.move.nesting or edit.move.passed) if edit.move else 1 for edit in moves)


def moves_html(moves: list[Edit]) -> str:
    if not moves:
        return ""
    differences = differences_in(moves)
    verdict, is_open = (count(differences, "difference"), " open") if differences else ("unchanged", "")
    return (
        f'<details class="dc-moves"{is_open}>'
        f"<summary>Code that moved here, against where it came from: {verdict}</summary>"
        f'<div class="dc-lines">{"".join(row for edit in moves for row in _rows(edit))}</div></details>'
    )


def repeats_html(repeats: list[Repeat], oddities: list[Oddity]) -> str:
    """The exceptions stand outside what is collapsed."""
    if not (repeats or oddities):
        return ""
    titles = [
        count(len(found), noun) for found, noun in ((repeats, "repeated edit"), (oddities, "possible slip")) if found
    ]
    is_open = " open" if 0 < len(oddities) <= 5 else ""
    body = "".join([*map(_oddity, oddities), *map(_repeat, repeats)])
    return f'<details class="panel" id="repeats"{is_open}><summary>{", ".join(titles)}</summary>{body}</details>'


def _rows(edit: Edit) -> Iterator[str]:
    if edit.move:
        yield f'<div class="dc-gap">{escape(_told(edit.move))}</div>'
    elif edit.kind is Kind.EDITED:
        yield _row("dc-same", edit.new[0], _marked(edit.pieces), edit.spacing)
    elif edit.kind in (Kind.SAME, Kind.SPACED):
        yield from (
            _row("dc-same", line, escape(line.text), edit.spacing or "not proven the same") for line in edit.new
        )
    else:
        yield from (_row("dc-del", line, escape(line.text)) for line in edit.old)
        yield from (_row("dc-add", line, escape(line.text)) for line in edit.new)


def _told(move: Move) -> str:
    lines = span(move.new.first, move.new.last)
    if move.passed:
        return f"{'Parts of ' if move.is_partial else ''}{lines} changed places with {span(*move.passed)}"
    was = f" (was {move.old_name})" if move.old_name != move.name else ""
    nesting = f", {move.nesting}" if move.nesting else ""
    return f"{move.name or 'Lines'}{was} {lines} moved from {move.old.path}:{move.old.first}{nesting}"


def _row(kind: str, line: Line, code: str, remark: str = "") -> str:
    return (
        f'<div class="{kind}"><i>{line.number}</i><code>{code}{f" ({escape(remark)})" if remark else ""}</code></div>'
    )


def _repeat(repeat: Repeat) -> str:
    pieces = repeat.example.pieces if repeat.is_example_enough else repeat.changes
    summary = f"<summary>{len(repeat.places):,}× <code>{_marked(pieces)}</code></summary>"
    return f'<div class="repeat"><details>{summary}<p>In {escape(where(repeat.places))}</p></details></div>'


def _oddity(oddity: Oddity) -> str:
    lead = {Slip.LACKS: "Lacks the usual", Slip.DIFFERS: "Differs from the usual", Slip.REMAINS: "Remains, in spite of"}
    return (
        f'<p class="repeat exception" data-file="{escape(oddity.path)}" data-line="R{oddity.line}">'
        f"{lead[oddity.slip]} <code>{_marked([oddity.usual])}</code>: "
        f"<code>{escape(oddity.path)}:{oddity.line} {escape(oddity.text)}</code></p>"
    )


def _marked(pieces: list[Piece]) -> str:
    return "".join(
        escape(piece.kept)
        + (f"<del>{escape(piece.old)}</del>" if piece.old else "")
        + (f"<ins>{escape(piece.new)}</ins>" if piece.new else "")
        for piece in shortened(pieces)
    )
