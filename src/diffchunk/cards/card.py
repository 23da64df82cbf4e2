"""The one kind of card, whatever it came from."""

from dataclasses import replace

from diffchunk.cards.links import Links
from diffchunk.cards.markup import escape
from diffchunk.cards.model import Card, Change, State
from diffchunk.cards.rows import hunk_html
from diffchunk.diff.cleanup import without_colour
from diffchunk.text import as_bytes, clip

_OUTPUT_LINES, _OUTPUT_CHARACTERS = 40, 4000
_PATHS_IN_HEAD = 3
_STATE_NOTES = {
    State.FAILED: "This call failed. What it asked for is shown, not a change that was made.",
    State.DRY_RUN: "A dry run: nothing was changed.",
}
_INTENT = "This shows what the command intends. It was read, not checked against the files."


def card_html(
    card: Card, links: Links, *, counts: tuple[int, int] | None = None, anchor: str = "", lazy: bool = False
) -> str:
    """`counts` are given where the hunks are not all there. A `lazy` body is parsed when the card is opened."""
    links = replace(links, folder=card.folder)
    additions, deletions = counts or (sum(c.additions for c in card.changes), sum(c.deletions for c in card.changes))
    badges = [f'<span class="dc-badge dc-risk">⚠ {escape(risk)}</span>' for risk in card.risks]
    if card.state is not State.DONE:
        badges.append(f'<span class="dc-badge dc-{card.state.split()[0]}">{card.state}</span>')
    if card.label:
        badges.append(f'<span class="dc-label">{escape(card.label)}</span>')
    if card.takes_effect and (additions or deletions or counts):
        badges.append(_counts(additions, deletions))
    body = _body(card, links)
    # All text in the body is escaped, so nothing in it can end the script element.
    body = f'<script type="text/html">{body}</script>' if lazy else body
    return (
        f'<details class="dc-card" data-kind="{card.kind}" data-state="{card.state}"{anchor and f" id={anchor}"}>'
        f'<summary><span class="dc-title">{_title(card, links)}</span> {" ".join(badges)}</summary>'
        f'<div class="dc-body">{body}</div></details>'
    )


def _counts(additions: int, deletions: int) -> str:
    both = f'<span class="dc-plus">+{additions}</span> <span class="dc-minus">-{deletions}</span>'
    return f'<span class="dc-counts">{both}</span>'


def _title(card: Card, links: Links) -> str:
    if not card.changes:
        first, _, rest = card.command.strip().partition("\n")
        return f'<code class="dc-command">{escape(clip(first, 200) + (" …" if rest else ""))}</code>'
    names = [_name(change, links, card.takes_effect) for change in card.changes[:_PATHS_IN_HEAD]]
    if more := len(card.changes) - len(names):
        names.append(f'<span class="dc-verb">and {more} more</span>')
    return " ".join(names)


def _name(change: Change, links: Links, happens: bool) -> str:
    line = change.hunks[0].first_changed_line() if change.numbered and change.hunks else 1
    sources = ", ".join(map(links.html, change.sources))
    verb = ""
    if happens and change.verb != "modified":
        verb = f' <span class="dc-verb dc-{escape(change.verb)}">{escape(change.verb)}</span>'
    return f'<span class="dc-name">{sources and sources + " → "}{links.html(change.path, line)}{verb}</span>'


def _body(card: Card, links: Links) -> str:
    out = [
        _note(_STATE_NOTES.get(card.state, "") if card.changes else ""),
        _note(_INTENT if card.command and card.changes else ""),
    ]
    for change in card.changes:
        if len(card.changes) > 1:
            counts = _counts(change.additions, change.deletions) if change.hunks and card.takes_effect else ""
            out.append(f'<div class="dc-file">{_name(change, links, card.takes_effect)} {counts}</div>')
        out.append(_note(change.note))
        if change.hunks:
            rows = "".join(hunk_html(hunk, change.numbered, not at) for at, hunk in enumerate(change.hunks))
            out.append(f'<div class="dc-lines">{rows}</div>')
    has_lines = any(change.hunks for change in card.changes)
    run = f'<pre class="dc-command">{escape(card.command)}</pre>' if card.command else ""
    if card.output and (card.command or card.state is State.FAILED or not has_lines):
        run += f'<pre class="dc-output">{escape(_end_of(card.output))}</pre>'
    if card.command and has_lines:
        run = f'<details class="dc-run"><summary>Command and output</summary>{run}</details>'
    return "".join(out) + run or _note("No lines changed.")


def _note(text: str) -> str:
    return f'<p class="dc-note">{escape(text)}</p>' if text else ""


def _end_of(output: str) -> str:
    output = without_colour(as_bytes(output)).decode().replace("\r\n", "\n").rstrip()
    end = "\n".join(output[-_OUTPUT_CHARACTERS:].split("\n")[-_OUTPUT_LINES:])
    return end if end == output else "…\n" + end
