"""The digest for people: moved code against where it came from, and repeated edits with their exceptions on top."""

from diffchunk.cards.markup import escape
from diffchunk.digest.model import Entry, Role, Row
from diffchunk.digest.notation import DIFFERS, place_of_exception, remarked
from diffchunk.text import count

_CLASSES = {"+": "dc-add", "-": "dc-del", "=": "dc-same"}


def differences_in(moves: list[Row]) -> int:
    return sum(row.role is not Role.MOVE and row.text[0] != "=" for row in moves)


def moves_html(rows: list[Row]) -> str:
    if not rows:
        return ""
    lines = []
    for row in rows:
        if row.role in (Role.MOVE, Role.CHANGED_MOVE):
            remark = ": nested otherwise, or with repeated edits" if row.role is Role.CHANGED_MOVE else ""
            lines.append(f'<div class="dc-gap">{escape(row.text.removeprefix("@ "))}{remark}</div>')
            continue
        numbers, _, text = row.text.partition(" ")
        code = _marked(text) if row.role is Role.MOVED_EDIT else escape(text)
        kind = _CLASSES.get(numbers[0], "dc-same")
        lines.append(f'<div class="{kind}"><i>{escape(numbers.lstrip("+-="))}</i><code>{code}</code></div>')
    differences = differences_in(rows)
    verdict, is_open = (count(differences, "difference"), " open") if differences else ("unchanged", "")
    return (
        f'<details class="dc-moves"{is_open}>'
        f"<summary>Code that moved here, against where it came from: {verdict}</summary>"
        f'<div class="dc-lines">{"".join(lines)}</div></details>'
    )


def repeats_html(entries: list[Entry]) -> str:
    """The exceptions stand outside what is collapsed."""
    if not entries:
        return ""
    odd = [entry for entry in entries if any(row.role is Role.EXCEPTION for row in entry.rows)]
    plain = "".join(_repeat(entry) for entry in entries if not any(row.role is Role.EXCEPTION for row in entry.rows))
    title = count(len(entries), "repeated edit") + (f", {len(odd)} with exceptions" if odd else "")
    is_open = " open" if 0 < len(odd) <= 3 else ""
    body = "".join(map(_repeat, odd)) + plain
    return f'<details class="panel" id="repeats"{is_open}><summary>{title}</summary>{body}</details>'


def _repeat(entry: Entry) -> str:
    exceptions = "".join(_exception(row.text) for row in entry.rows if row.role is Role.EXCEPTION)
    first, *rest = (
        _marked(row.text) if row.role is Role.REPEATED_EDIT else escape(row.text)
        for row in entry.rows
        if row.role is not Role.EXCEPTION
    )
    body = "".join(f"<p><code>{text}</code></p>" for text in rest) + f"<p>{escape(entry.heading)}</p>"
    times = escape(entry.heading.partition(" ")[0])
    summary = f"<summary>{times} <code>{first}</code></summary>"
    return f'<div class="repeat">{exceptions}<details>{summary}{body}</details></div>'


def _exception(text: str) -> str:
    place = place_of_exception(text)
    target = f' data-file="{escape(place[0])}" data-line="R{place[1]}"' if place else ""
    code = _marked(text) if text.startswith(DIFFERS) else escape(text)
    return f'<p class="exception"{target}><code>{code}</code></p>'


def _marked(text: str) -> str:
    return remarked(escape(text), "<del>{}</del>".format, "<ins>{}</ins>".format)
