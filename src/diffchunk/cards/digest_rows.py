"""The digest for people: moved code against where it came from, and repeated edits with their places."""

from collections.abc import Iterator

from diffchunk.cards.markup import escape, place_link
from diffchunk.digest.model import Edit, Fate, FileDigest, Kind, Line, Move, Piece, Repeat
from diffchunk.digest.text.notation import shortened, span
from diffchunk.text.plain import clip, count

_QUOTED = 80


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


def repeats_html(repeats: list[Repeat]) -> str:
    if not repeats:
        return ""
    places = sum(len(repeat.places) for repeat in repeats)
    title = f"{count(len(repeats), 'repeated edit')}, folded at {count(places, 'place')}"
    return f'<details class="panel" id="repeats"><summary>{title}</summary>{"".join(map(_repeat, repeats))}</details>'


def _rows(edit: Edit) -> Iterator[str]:
    if edit.move:
        yield f'<div class="dc-gap"><span>{_told(edit.move)}</span></div>'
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
    origin = place_link(move.old.path, move.old.first, is_old=True)
    return f"{escape((move.name or 'Lines') + was)} {lines} moved from {origin}{escape(nesting)}"


def _row(kind: str, line: Line, code: str, remark: str = "") -> str:
    return (
        f'<div class="{kind}"><i>{line.number}</i><code>{code}{f" ({escape(remark)})" if remark else ""}</code></div>'
    )


def _repeat(repeat: Repeat) -> str:
    paths = {place.path for place in repeat.places}
    spread = f"{count(len(repeat.places), 'place')} in {count(len(paths), 'file')}"
    summary = f"Edit {repeat.number}, at {spread}: {' and '.join(map(_in_words, repeat.changes))}"
    example = "".join(_rows(repeat.example))
    links = " ".join(place_link(place.path, place.first) for place in repeat.places)
    return (
        f'<details class="repeat" data-address=":repeat{repeat.number}"><summary>{summary}</summary>'
        f'<p>For example:</p><div class="dc-lines">{example}</div><p class="places">{links}</p></details>'
    )


def _in_words(change: Piece) -> str:
    old, new = (escape(clip(" ".join(text.split()), _QUOTED)) for text in (change.old, change.new))
    if old and new:
        return f"replaces <del>{old}</del> with <ins>{new}</ins>"
    if not (old or new):
        return "changes whitespace"
    return f"adds <ins>{new}</ins>" if new else f"removes <del>{old}</del>"


def _marked(pieces: list[Piece]) -> str:
    return "".join(
        escape(piece.kept)
        + (f"<del>{escape(piece.old)}</del>" if piece.old else "")
        + (f"<ins>{escape(piece.new)}</ins>" if piece.new else "")
        for piece in shortened(pieces)
    )
