"""Comparing lines word by word, for the digest and for the cards."""

import re

from diffchunk.text.plain import shared_start

Span = tuple[int, int, int, int]  # It has a start and an end among the old tokens, and among the new.

# Chinese, Japanese and Korean have no spaces to go by, so each of their characters is a token.
TOKEN = re.compile(
    rb"[\w$\x80-\xe2\xf0-\xff]+|[ \t]+|[\xe3-\xef][\x80-\xbf]{0,2}"
    rb"|\+\+|--|&&|\|\||[<>=!]==?|=>|->|::|<<|>>|\*\*|//|/\*|\*/|[-+*/%|&^:]=|.",
    re.DOTALL,
)


def token_differences(old: list[bytes], new: list[bytes]) -> list[Span]:
    """Most edits are one stretch between a shared start and a shared end, which needs no diff."""
    start = shared_start(old, new)
    tail = shared_start(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    if start in (old_end, new_end) or old_end == new_end == start + 1:
        return [(start, old_end, start, new_end)] if old != new else []
    from diffchunk.git.patch import differences  # It loads libgit2.

    found = differences(old[start:old_end], new[start:new_end])
    return [(start + a, start + b, start + c, start + d) for a, b, c, d in found]
