"""What the replies that carry the diff itself share: falling back to a format that fits, and naming parts."""

from diffchunk.api.reading.pages import Pages
from diffchunk.chunking.budget import Budget
from diffchunk.text.spelling import Spelling


def first_to_fit(pages: Pages, number: int, format: str, room: Budget, spelling: Spelling) -> tuple[str, list[str]]:
    """The text in the format that was asked for, or else in one that is sure to fit, with a note that says so."""
    text = pages.text(number, format, spelling)
    if format not in ("annotated", "folded") or room.fits(text):
        return text, []
    if format == "annotated":
        return pages.text(number, format, spelling, lean=True), ["Old hunks have no context here, to fit"]
    return pages.text(number, "raw", spelling), ["Not folded, to fit"]


def with_footer(body: str, part: int, total: int, spelling: Spelling) -> str:
    if total == 1:
        return body
    following = f"; next: {spelling.argument('part', part + 1)}" if part < total else ""
    return body.removesuffix("\n") + f"\n[Part {part} of {total}{following}]\n"
