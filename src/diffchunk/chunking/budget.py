"""How large a reply may be."""

import sys
from dataclasses import dataclass

from diffchunk.diff.tokens import HEAVIEST_CHARACTER, UNIT, weigh_text
from diffchunk.errors import DiffchunkError

DEFAULT_MAX_TOKENS = 8000
LEAST_MAX_TOKENS = 200
RULE = "=" * 50 + "\n"  # It stands under a chunk's heading.

_CHARACTERS_PER_TOKEN = 4
_SAFE_SHARE = 0.9  # The estimate is seldom further under the real count than this, for a whole reply.
_MOST_LINES = 1990  # One client cuts a reply at 2,000.
_CONTENT_SHARE, _BODY_SHARE = 0.96, 0.98
_HEADING = f"=== Chunk 0000 of 0000 ===\nFiles: \nLines: 0000\nNext unread: chunk 0000\n{RULE}[00 warnings]\n"
_LINE_START = weigh_text("\n")
_NO_LIMIT = sys.maxsize >> 8


@dataclass(frozen=True, slots=True)
class Budget:
    """Room for text, in token weight, in characters and in lines."""

    weight: int
    size: int
    lines: int = _MOST_LINES

    @staticmethod
    def of(max_tokens: int) -> "Budget":
        if max_tokens == 0:
            return Budget(_NO_LIMIT, _NO_LIMIT, _NO_LIMIT)
        if max_tokens < LEAST_MAX_TOKENS:
            raise DiffchunkError(
                f"A budget of {max_tokens} tokens has no room for a reply.",
                f"Use {LEAST_MAX_TOKENS} or more, or 0 for no limit.",
            )
        return Budget(int(max_tokens * UNIT * _SAFE_SHARE), max_tokens * _CHARACTERS_PER_TOKEN)

    @property
    def is_unlimited(self) -> bool:
        return self.weight > _NO_LIMIT // 2

    @property
    def overdrawn(self) -> bool:
        return self.weight < 0 or self.size < 0 or self.lines < 0

    def less(self, text: str) -> "Budget":
        return Budget(self.weight - weigh_text(text), self.size - len(text), self.lines - text.count("\n"))

    def less_lines(self, text: str) -> "Budget":
        """For a text that is known to start a line, which weighs a little less."""
        weight = weigh_text("\n" + text) - _LINE_START
        return Budget(self.weight - weight, self.size - len(text), self.lines - text.count("\n"))

    def share(self, part: float) -> "Budget":
        return Budget(int(self.weight * part), int(self.size * part), int(self.lines * part))

    def for_content(self) -> "Budget":
        """What is left for the lines of a chunk, after its heading and a share for warnings."""
        return self.share(_CONTENT_SHARE).less(_HEADING)

    def for_body(self) -> "Budget":
        """The most that the lines may take in a reply, by eating into the share for warnings."""
        return self.share(_BODY_SHARE).less(_HEADING)

    def at_most(self, tokens: int) -> "Budget":
        return Budget(min(self.weight, tokens * UNIT), self.size, self.lines)

    def fits(self, text: str) -> bool:
        return len(text) <= self.size and weigh_text(text) <= self.weight and text.count("\n") <= self.lines

    def surely_fits(self, text: str) -> bool:
        """A quick test that passes short texts without weighing them."""
        return len(text) <= min(self.size, self.lines) and len(text) * HEAVIEST_CHARACTER <= self.weight

    def prefix(self, text: str) -> str:
        """About the longest start of the text that fits."""
        text = text[: max(0, self.size)]
        if text.count("\n") > self.lines:
            text = "\n".join(text.split("\n")[: max(1, self.lines)])
        while text and (weight := weigh_text(text)) > self.weight:
            text = text[: min(len(text) - 1, max(0, len(text) * self.weight // weight))]
        return text

    def clip(self, text: str) -> str:
        return text if self.fits(text) else self.less("…").prefix(text) + "…"
