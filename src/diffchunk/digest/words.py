"""Telling a light edit by its words."""

import re
from typing import NamedTuple

from diffchunk.analysis.words import TOKEN, Span, token_differences
from diffchunk.digest.sites import Change
from diffchunk.digest.syntax import BREAK

_WORD = re.compile(rb"[\w\x80-\xff]")
_QUOTES = (b'"', b"'", b"<")
_JOINING = (b".", b" ", b"/", b"-")
_LEAST_KEPT = 0.5
_MOST_SCATTERED = 0.65  # Scattered marks may cover this share of a line's text.
_MOST_MARKS = 2  # A long line may have one more for each `_TOKENS_A_MARK`.
_TOKENS_A_MARK = 40
_BRACKETS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"))


class Tokens(NamedTuple):
    """`gaps` has the whitespace before each token."""

    texts: list[bytes]
    gaps: list[bytes]

    @staticmethod
    def of_line(line: bytes) -> "Tokens":
        """Whitespace at the end of the line is a token, so that a change to it can be told."""
        tokens, gap = Tokens([], []), b""
        for token in TOKEN.findall(line.lstrip(b" \t")):
            if token[0] in b" \t":
                gap = token
            else:
                tokens.texts.append(token)
                tokens.gaps.append(gap)
                gap = b""
        return Tokens([*tokens.texts, gap], [*tokens.gaps, b""]) if gap else tokens

    def spelled(self, start: int, end: int) -> bytes:
        """Some tokens, each with the gap before it."""
        return b"".join(map(b"".join, zip(self.gaps[start:end], self.texts[start:end], strict=True)))

    def gap(self, index: int) -> bytes:
        return self.gaps[index] if index < len(self.gaps) else b""


class Comparison(NamedTuple):
    """`spans` has the tokens that differ, and `spaces` the places between equal tokens where only the gap does."""

    old: Tokens
    new: Tokens
    spans: list[Span]
    spaces: list[Span]

    @property
    def is_light(self) -> bool:
        """Whether marks would read better than the old text and then the new."""
        olds, news = (
            [tokens.texts[span[at] : span[at + 1]] for span in self.spans]
            for tokens, at in ((self.old, 0), (self.new, 2))
        )
        dropped, added = [token for run in olds for token in run], [token for run in news for token in run]
        if BREAK in dropped or BREAK in added or _nesting(dropped) != _nesting(added):
            return False
        kept = _words(self.old.texts) - _words(dropped)
        marks = {(*old, b"", *new) for old, new in zip(olds, news, strict=True) if _words(old) or _words(new)}
        is_one_way = not (dropped and added)
        if len(marks) > _MOST_MARKS + is_one_way + len(self.new.texts) // _TOKENS_A_MARK:
            return False
        if (
            not is_one_way
            and marks
            and any(_nesting(old) != _nesting(new) for old, new in zip(olds, news, strict=True))
        ):
            return False
        if len(marks) <= 1 and len(self.spans) <= 2 and max(_words(dropped), _words(added)) <= 1:
            return len(self.old.texts) > len(dropped) or len(self.new.texts) == 1
        if not (_words(dropped) and _words(added)):  # Nothing has to be read twice.
            return kept > 0 or not marks
        changed_bytes, all_bytes = (len(b"".join(own)) for own in (dropped + added, self.old.texts + self.new.texts))
        if len(self.spans) > 2 and changed_bytes > _MOST_SCATTERED * all_bytes:
            return False
        size = len(self.old.texts) + len(self.new.texts)
        return kept > 0 and size - len(dropped) - len(added) >= _LEAST_KEPT * size

    @property
    def has_harmless_spaces(self) -> bool:
        """Whether gaps differ only just inside brackets and after commas, where no language reads them."""
        texts = self.new.texts
        return all(texts[at - 1] in b"([{," or texts[at] in b")]}" for _, _, at, _ in self.spaces)

    def changes(self, *, with_spaces: bool) -> tuple[Change, ...]:
        """Without spaces, the new line's gaps stand wherever the two differ."""
        old, new = self.old, self.new
        changes, done, lead = [], 0, None
        for a, b, c, d in sorted([*self.spans, *self.spaces]) if with_spaces else self.spans:
            before, after = old.spelled(a, b) + old.gap(b), new.spelled(c, d) + new.gap(d)
            kept = _from(new, done, c, lead)
            if not with_spaces and a < b and c < d:
                before = new.gap(c) + old.spelled(a, b)[len(old.gap(a)) :] + new.gap(d)
            start = old.gap(a) if before.startswith(new.gap(c)) and old.gap(a) == new.gap(c) else b""
            start = new.gap(c) if not with_spaces and a < b and c < d else start
            before, after = before[len(start) :], after[len(start) :]
            lead = new.gap(d) if new.gap(d) and before.endswith(new.gap(d)) and after.endswith(new.gap(d)) else b""
            changes.append(Change(kept + start, before[: len(before) - len(lead)], after[: len(after) - len(lead)]))
            done = d
        changes.append(Change(_from(new, done, len(new.texts), lead)))
        return tuple(Change(*(text.replace(BREAK, b" ") for text in change)) for change in changes)


def compare_tokens(old: Tokens, new: Tokens) -> Comparison:
    spans = _joined(old, new, _slid(old, new, token_differences(old.texts, new.texts)))
    spaces, old_done, new_done = [], 0, 0
    for a, b, _, d in [*spans, (len(old.texts), 0, 0, 0)]:
        shift = new_done - old_done
        if old.gaps[old_done + 1 : a] != new.gaps[new_done + 1 : a + shift]:
            differing = (at for at in range(old_done + 1, a) if old.gaps[at] != new.gaps[at + shift])
            spaces += [(at, at, at + shift, at + shift) for at in differing]
        old_done, new_done = b, d
    return Comparison(old, new, spans, spaces)


def _from(tokens: Tokens, start: int, end: int, lead: bytes | None) -> bytes:
    """Tokens that stayed. `lead` stands in place of the gap before the first."""
    text = tokens.spelled(start, end)
    return text if lead is None else lead + text[len(tokens.gap(start)) :]


def _words(tokens: list[bytes]) -> int:
    return sum(1 for token in tokens if _WORD.match(token))


def _nesting(tokens: list[bytes]) -> list[int]:
    return [tokens.count(opening) - tokens.count(closing) for opening, closing in _BRACKETS]


def _slid(old: Tokens, new: Tokens, spans: list[Span]) -> list[Span]:
    """An insertion can often be told in several places. `{+"a", +}"b"` reads better than `"{+a", "+}b"`,

    and `f(){+, 2)+}` better than `f({+), 2+})`.
    """
    slid: list[Span] = []
    for span in spans:
        texts, start, end = (new.texts, *span[2:]) if span[0] == span[1] else (old.texts, *span[:2])
        room = span[0] - (slid[-1][1] + 1 if slid else 0) if span[0] == span[1] or span[2] == span[3] else 0
        shift = 0
        while shift < min(room, 3) and texts[start - shift - 1] == texts[end - shift - 1] in _QUOTES:
            shift += 1
        is_pure = span[0] == span[1] or span[2] == span[3]
        following = spans[len(slid) + 1][0] if len(slid) + 1 < len(spans) else len(old.texts) + 1
        while (
            is_pure
            and shift <= 0
            and span[1] - shift + 1 < following
            and texts[start - shift] == texts[end - shift] in b")]"
        ):
            shift -= 1
        slid.append((span[0] - shift, span[1] - shift, span[2] - shift, span[3] - shift))
    return slid


def _joined(old: Tokens, new: Tokens, spans: list[Span]) -> list[Span]:
    """Edits of words that only a sign or a space keeps apart read better as one. So do the ends of a string."""

    def has_word(span: Span) -> bool:
        return bool(_words(old.texts[span[0] : span[1]]) or _words(new.texts[span[2] : span[3]]))

    def cuts_string(span: Span) -> bool:
        tokens = old.texts[span[0] : span[1]] + new.texts[span[2] : span[3]]
        return sum(token in (b'"', b"'", b"`") for token in tokens) % 2 == 1

    joined: list[Span] = []
    for span in spans:
        between = new.texts[joined[-1][3] : span[2]] if joined else []
        is_one_phrase = len(between) == 1 and between[0] in _JOINING and has_word(span) and has_word(joined[-1])
        if is_one_phrase or (
            len(between) == 1 and cuts_string(joined[-1]) and cuts_string(span) and has_word(joined[-1])
        ):
            joined[-1] = (joined[-1][0], span[1], joined[-1][2], span[3])
        else:
            joined.append(span)
    return joined
