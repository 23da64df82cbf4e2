"""The one kind of card, whatever it came from."""

from diffchunk.cards.digest_rows import moves_html
from diffchunk.cards.links import Links
from diffchunk.cards.markup import escape, packed
from diffchunk.cards.model import Card, Change, Link, State
from diffchunk.cards.rows import lines_html
from diffchunk.diff.cleanup import without_colour
from diffchunk.text.plain import as_bytes, clip, count

_OUTPUT_CHARACTERS = 1_000_000
_PATHS_IN_HEAD = 3
_STATE_NOTES = {
    State.FAILED: "This call failed. What it asked for is shown, not a change that was made.",
    State.DRY_RUN: "A dry run: nothing was changed.",
    State.UNKNOWN: "The log does not say how this call ended. What it asked for is shown.",
}
_INTENT = "This shows what the command intends. It was read, not checked against the files."
_DID_MORE = "The command did more than this, which may have changed these or other files."
_UNREAD = "This command may have changed files in a way that can't be read from it. Check the files themselves."
_UNKNOWN = "A log does not say which files these programs change: {}."
_NO_FOLDER = "Its shell keeps its folder between commands, so it is not known what these paths start from."


def card_html(
    card: Card, links: Links, *, counts: tuple[int, int] | None = None, anchor: str = "", lazy: bool = False
) -> str:
    """`counts` are given where the hunks are not all there. A `lazy` body is unpacked when the card is opened."""
    body = body_html(card, links)
    return framed(card, links, packed(body) if lazy else body, counts, anchor)


def framed(card: Card, links: Links, body: str, counts: tuple[int, int] | None, anchor: str) -> str:
    """The card's head round a body. `anchor` is the card's address in a page."""
    links = links.for_card(card)
    additions, deletions = counts or (sum(c.additions for c in card.changes), sum(c.deletions for c in card.changes))
    badges = [f'<span class="dc-badge dc-risk">⚠ {escape(risk)}</span>' for risk in card.risks]
    if card.state is not State.DONE:
        badges.append(f'<span class="dc-badge dc-{card.state.split()[0]}">{card.state}</span>')
    if card.failed_later:
        badges.append('<span class="dc-badge dc-failed">failed after the edit</span>')
    if card.has_unread_edits:
        badges.append('<span class="dc-badge dc-risk">edits not shown</span>')
    elif card.unknown_programs:
        badges.append('<span class="dc-badge">effects unknown</span>')
    elif card.did_more and card.changes:
        badges.append('<span class="dc-badge">did more</span>')
    if findings := sum(len(change.findings) for change in card.changes):
        badges.append(f'<span class="dc-badge dc-risk">{count(findings, "finding")}</span>')
    if card.label:
        badges.append(f'<span class="dc-label">{escape(card.label)}</span>')
    if card.takes_effect and (additions or deletions or counts):
        if any(change.counts_are_unsure for change in card.changes):
            badges.append('<span class="dc-label">counted from the call</span>')
        badges.append(_counts(additions, deletions))
    address = f' data-address="{escape(anchor)}"' if anchor else ""
    return (
        f'<details class="dc-card" data-kind="{card.kind}" data-state="{card.state}"{address}>'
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
    line = change.hunks[0].first_changed_line() if change.numbered and change.hunks and change.link is Link.LINE else 1
    is_there = change.link is not Link.NOTHING and not (happens and change.verb == "deleted")
    sources = ", ".join(
        links.html(path, 1 if change.verb == "copied" or not happens else None) for path in change.sources
    )
    verb = ""
    if happens and change.verb != "modified":
        verb = f' <span class="dc-verb dc-{escape(change.verb)}">{escape(change.verb)}</span>'
    name = links.html(change.path, line if is_there else None)
    return f'<span class="dc-name">{sources and sources + " → "}{name}{verb}</span>'


def body_html(card: Card, links: Links) -> str:
    links = links.for_card(card)
    out = [
        _note(_STATE_NOTES.get(card.state, "") if card.changes else ""),
        _note(_INTENT if card.command and card.changes else ""),
        _note(_UNREAD if card.has_unread_edits else _DID_MORE if card.did_more and card.changes else ""),
        _note(_UNKNOWN.format(", ".join(card.unknown_programs)) if card.unknown_programs else ""),
        _note("" if card.folder_is_known or not card.changes else _NO_FOLDER),
    ]
    for change in card.changes:
        if len(card.changes) > 1:
            counts = _counts(change.additions, change.deletions) if change.hunks and card.takes_effect else ""
            out.append(f'<div class="dc-file">{_name(change, links, card.takes_effect)} {counts}</div>')
        out += [_note(change.note), moves_html(change.folds.moves), lines_html(change)]
    has_lines = any(change.hunks for change in card.changes)
    run = f'<pre class="dc-command">{escape(card.command)}</pre>' if card.command else ""
    if card.output and (card.command or card.state is State.FAILED or not has_lines):
        run += f'<pre class="dc-output">{escape(_plain(card.output))}</pre>'
    if card.command and has_lines:
        run = f'<details class="dc-run"><summary>Command and output</summary>{run}</details>'
    return "".join(out) + run or _note("No lines changed.")


def _note(text: str) -> str:
    return f'<p class="dc-note">{escape(text)}</p>' if text else ""


def _plain(output: str) -> str:
    output = without_colour(as_bytes(output)).decode().replace("\r\n", "\n").rstrip()
    left = len(output) - _OUTPUT_CHARACTERS
    return f"[The first {left:,} characters are left out.]\n{output[left:]}" if left > 0 else output
