"""Comparing old lines with new ones, token by token."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from diffchunk.analysis.words import Span, token_differences
from diffchunk.digest.files import Block, Side
from diffchunk.digest.lexing import BREAK, Tokens, indentation_of
from diffchunk.digest.model import Fate
from diffchunk.digest.proof import same_nesting, same_skeleton, same_tree
from diffchunk.digest.sites import Edit, Kind, Site, indentation_change
from diffchunk.git.patch import differences

_WORD = re.compile(rb"[\w\x80-\xff]")
_BEFORE = re.compile(rb"\S{0,40}\s?$")
_AFTER = re.compile(rb"\s?\S{0,40}")
_QUOTES = (b'"', b"'", b"<")
_MOST_TOKENS = 200_000
_NEARBY = 12  # How far from its own place a line's partner is looked for.
_LEAST_LIKENESS = 0.5
_REWRAPPED_EDIT_BYTES = 60


@dataclass
class Comparer:
    """Compares stretches of two files. Code that moved is expected to change from one base indentation to the other."""

    old: Side
    new: Side
    is_moved: bool = False
    old_base: bytes = b""
    new_base: bytes = b""
    deeper: int = 0

    def lines(self, olds: list[int], news: list[int], following: int) -> list[Site]:
        """Compare any lines. Those that are the same count as moved."""
        before, after = self._dedented(self.old, olds, self.old_base), self._dedented(self.new, news, self.new_base)
        blocks, old_done, new_done = [], 0, 0
        unproven: list[Site] = []
        spans = differences(before, after) if before != after else []
        for old_start, old_end, new_start, new_end in [*spans, (len(olds), 0, len(news), 0)]:
            unproven += self._same(olds[old_done:old_start], news[new_done:new_start])
            position = news[new_end] if new_end < len(news) else following
            blocks.append(Block(olds[old_start:old_end], news[new_start:new_end], position))
            old_done, new_done = old_end, new_end
        return self.blocks(blocks[:-1]) + unproven

    def blocks(self, blocks: list[Block]) -> list[Site]:
        sites = []
        for group in self._neighbours(blocks):
            found = self._rewrapped(group) if len(group) > 1 else None
            sites += found if found is not None else [site for block in group for site in self._block(block)]
        kept = []
        for site in sites:
            lines = self.old, site.olds, self.new, site.news, self.deeper
            if site.kind is not Kind.EDITED:
                kept.append(site)
            elif site.edits or site.indentation:
                site.is_proven = same_skeleton(*lines) or (
                    self._is_exact(site) and (not self.new.syntax or same_nesting(*lines))
                )
                kept.append(site)
            elif same_tree(*lines):
                self.old.settle(site.olds, Fate.LAYOUT)
                self.new.settle(site.news, Fate.LAYOUT)
            else:
                kept += self._unpaired(site.olds, site.news, site.position)
        for block in blocks:
            for side, numbers in ((self.old, block.olds), (self.new, block.news)):
                side.settle((n for n in numbers if side.is_idle(n)), Fate.LAYOUT)
        return kept

    def _is_exact(self, site: Site) -> bool:
        """Whether the edits are all that differs, spaces included."""
        old = self.old.line(site.olds[0])
        return len(site.olds) == len(site.news) == 1 and all(piece.strip() in old for piece in site.pieces)

    def _same(self, olds: list[int], news: list[int]) -> list[Site]:
        sites = []
        for old, new in zip(olds, news, strict=True):
            is_blank = self.old.is_idle(old) and self.new.is_idle(new)
            if is_blank or same_tree(self.old, [old], self.new, [new], self.deeper):
                self.old.settle([old], Fate.MOVED)
                self.new.settle([new], Fate.MOVED)
                if self.is_moved:
                    self.new.origins[new] = self.old, old
            elif self.is_moved or old in self.old.changed or new in self.new.changed:
                sites += self._unpaired([old], [new], new)
        return sites

    def _dedented(self, side: Side, numbers: list[int], base: bytes) -> list[bytes]:
        lines = [*map(side.line, numbers)]
        if self.old_base == self.new_base:
            return lines
        return [
            line[len(base) :]
            if (line.startswith(base) or not line) and not side.lexer.in_literal(number)
            else b"\0" + line
            for number, line in zip(numbers, lines, strict=True)
        ]

    def _neighbours(self, blocks: list[Block]) -> Iterator[list[Block]]:
        """Blocks that only a bracket or a blank line keeps apart, which a line diff may have matched by chance."""
        group: list[Block] = []
        for block in blocks:
            if group:
                between = range(group[-1].following, block.news[0] if block.news else block.following)
                if not self.new.source or len(between) > 2 or any(len(self.new.line(n).strip()) > 3 for n in between):
                    yield group
                    group = []
            group.append(block)
        if group:
            yield group

    def _rewrapped(self, group: list[Block]) -> list[Site] | None:
        """The sites of several blocks taken as one, if that leaves no line without a partner."""
        olds, news = [n for block in group for n in block.olds], [n for block in group for n in block.news]
        if not (olds and news):
            return None
        sizes = [
            len(b"".join(b"".join(map(side.line, found)).split()))
            for side, found in ((self.old, olds), (self.new, news))
        ]
        if abs(sizes[0] - sizes[1]) > 4 + max(sizes) // 10:
            return None
        wide_olds, wide_news = list(range(olds[0], olds[-1] + 1)), list(range(news[0], news[-1] + 1))
        if (wide_olds[0] < group[0].olds[0] if group[0].olds else True) or not all(
            block.news and block.olds for block in (group[0], group[-1])
        ):
            return None
        between = [
            [side.line(n).strip() for n in sorted(set(wide).difference(own))]
            for side, wide, own in ((self.old, wide_olds, olds), (self.new, wide_news, news))
        ]
        if between[0] != between[1] or len(between[0]) > 2 * len(group):
            return None
        sites = self._block(Block(wide_olds, wide_news, group[-1].following))
        return sites if all(site.kind is Kind.EDITED for site in sites) else None

    def _block(self, block: Block) -> list[Site]:
        olds, news = (
            [number for number in numbers if not side.is_idle(number)]
            for side, numbers in ((self.old, block.olds), (self.new, block.news))
        )
        if not (olds and news):
            return self._unpaired(olds, news, block.following)
        before, after = _tokens(self.old, olds), _tokens(self.new, news)
        if len(before.texts) + len(after.texts) > _MOST_TOKENS and len(olds) + len(news) > 2:
            return self._line_by_line(olds, news, block.following)
        sites: list[Site] = []
        loose_olds: list[int] = []
        loose_news: list[int] = []
        for extent, spans, own_olds, own_news in _stretches(
            before, after, token_differences(before.texts, after.texts)
        ):
            if site := self._edited(before, after, extent, spans, own_olds, own_news):
                sites += self._line_by_line(loose_olds, loose_news, own_news[0])
                sites.append(site)
                loose_olds, loose_news = [], []
            else:
                loose_olds += own_olds
                loose_news += own_news
        return sites + self._line_by_line(loose_olds, loose_news, block.following)

    def _line_by_line(self, olds: list[int], news: list[int], following: int) -> list[Site]:
        """Pair the most similar lines first, and keep their order."""
        if not (olds and news):
            return self._unpaired(olds, news, following)
        before, after = [_tokens(self.old, [n]) for n in olds], [_tokens(self.new, [n]) for n in news]
        old_words, new_words = ([set(tokens.texts) - {BREAK, b" "} for tokens in side] for side in (before, after))
        scored = []
        for one, words in enumerate(old_words):
            middle = one * len(news) // len(olds)
            reach = _NEARBY + min(abs(len(news) - len(olds)), 4 * _NEARBY)
            for other in range(max(0, middle - reach), min(len(news), middle + reach + 1)):
                likeness = 2 * len(words & new_words[other]) / (len(words) + len(new_words[other]) or 1)
                if likeness >= _LEAST_LIKENESS or len(olds) == len(news) == 1:
                    scored.append((-likeness * min(len(words), 4), one, other))
        pairs: list[tuple[int, int, Site | None]] = [(-1, -1, None), (len(olds), len(news), None)]
        for _, one, other in sorted(scored):
            at = bisect_left(pairs, one, key=lambda pair: pair[0])
            if pairs[at][0] != one and pairs[at - 1][1] < other < pairs[at][1]:
                old, new = before[one], after[other]
                extent = (0, len(old.texts), 0, len(new.texts))
                spans = token_differences(old.texts, new.texts)
                if site := self._edited(old, new, extent, spans, [olds[one]], [news[other]]):
                    pairs.insert(at, (one, other, site))
        sites = []
        for (old_done, new_done, _), (one, other, site) in pairwise(pairs):
            position = news[other] if site else following
            sites += self._unpaired(olds[old_done + 1 : one], news[new_done + 1 : other], position)
            sites += [site] if site else []
        return sites

    def _unpaired(self, olds: list[int], news: list[int], following: int) -> list[Site]:
        position = news[0] if news else following
        sites = [Site(Kind.DROPPED, self.old, olds, self.new, [], position, is_moved=self.is_moved)] if olds else []
        return sites + (
            [Site(Kind.ADDED, self.old, [], self.new, news, position, is_moved=self.is_moved)] if news else []
        )

    def _edited(
        self, before: Tokens, after: Tokens, extent: Span, spans: list[Span], olds: list[int], news: list[int]
    ) -> Site | None:
        """The site, if the lines are alike enough for their differences to be told by words."""
        if not (olds and news) or not _is_edit(before, after, extent, spans, len(olds) + len(news) > 2):
            return None
        edits, pieces, done = [], [], extent[2]
        for old_start, old_end, new_start, new_end in _joined(before, after, _slid(before, after, extent, spans)):
            old, new = before.spelled(old_start, old_end), after.spelled(new_start, new_end)
            gap = after.gaps[new_start] if new else before.gaps[old_start]
            if not new and new_start < extent[3] and not before.gaps[old_end]:
                after.gaps[new_start] = b""  # That space stood before what was taken out.
            pieces.append(_with_gap(after, done, new_start, done > extent[2]) + (gap if new_start > extent[2] else b""))
            edits.append((old, new))
            done = new_end
        pieces.append(_with_gap(after, done, extent[3], bool(edits)))
        with_context = tuple(
            Edit(old, new, _end_of(pieces[at]), _start_of(pieces[at + 1])) for at, (old, new) in enumerate(edits)
        )
        site = Site(Kind.EDITED, self.old, olds, self.new, news, news[0], with_context, tuple(pieces) if edits else ())
        site.indentation, site.is_moved = self._indentation(olds[0], news[0]), self.is_moved
        return site

    def _indentation(self, old: int, new: int) -> str:
        if not (self.old.lexer.indentation_counts(old) or self.new.lexer.indentation_counts(new)):
            return ""
        was, now = indentation_of(self.old.line(old)), indentation_of(self.new.line(new))
        if was.startswith(self.old_base) and not self.new.lexer.in_literal(new):
            was = self.new_base + was[len(self.old_base) :]
        elif not self.new.lexer.in_literal(new) and self.old.line(old).strip():
            return indentation_change(was, now) or "same indent, though the code round it shifted"
        return indentation_change(was, now)


def _tokens(side: Side, numbers: list[int]) -> Tokens:
    tokens = Tokens()
    for number in numbers:
        side.lexer.add(tokens, number, side.line(number))
    return tokens


def _stretches(
    before: Tokens, after: Tokens, spans: list[Span]
) -> Iterator[tuple[Span, list[Span], list[int], list[int]]]:
    """Cut at each place where both sides start a line. Each stretch comes with its differences and its lines."""
    old_starts, new_starts = list(before.starts), list(after.starts)
    cuts, old_done, new_done = [], 0, 0
    for count, (old_start, old_end, _, new_end) in enumerate([*spans, (len(before.texts), 0, len(after.texts), 0)]):
        for at in old_starts[bisect_left(old_starts, old_done) : bisect_left(old_starts, old_start + 1)]:
            if at - old_done + new_done in after.starts:
                cuts.append((at, at - old_done + new_done, count))
        old_done, new_done = old_end, new_end
    cuts.append((len(before.texts), len(after.texts), len(spans)))
    for (old_start, new_start, first), (old_end, new_end, last) in pairwise(cuts):
        olds = old_starts[bisect_left(old_starts, old_start) : bisect_left(old_starts, old_end)]
        news = new_starts[bisect_left(new_starts, new_start) : bisect_left(new_starts, new_end)]
        extent = (old_start, old_end, new_start, new_end)
        yield extent, spans[first:last], [before.starts[at] for at in olds], [after.starts[at] for at in news]


def _is_edit(before: Tokens, after: Tokens, extent: Span, spans: list[Span], is_rewrapped: bool) -> bool:
    old, new = before.texts[extent[0] : extent[1]], after.texts[extent[2] : extent[3]]
    changed = [token for a, b, c, d in spans for token in (*before.texts[a:b], *after.texts[c:d])]
    if BREAK in changed or BREAK in old[1:] or BREAK in new[1:]:
        return False
    size = len(old) + len(new) - old.count(b" ") - new.count(b" ") - 2 * old.count(BREAK)
    kept = size - len(changed) + changed.count(b" ")
    if is_rewrapped:
        words = sum(len(token) for token in changed if _WORD.match(token))
        return not words or (words <= _REWRAPPED_EDIT_BYTES and kept >= 0.6 * size)
    return kept >= 0.45 * size or size <= 2


def _slid(before: Tokens, after: Tokens, extent: Span, spans: list[Span]) -> list[Span]:
    """An insertion can often be told in several places. `{+"a", +}"b"` reads better than `"{+a", "+}b"`."""
    slid: list[Span] = []
    for span in spans:
        tokens, start, end = (after, *span[2:]) if span[0] == span[1] else (before, *span[:2])
        room = span[0] - (slid[-1][1] + 1 if slid else extent[0] + 1) if span[0] == span[1] or span[2] == span[3] else 0
        shift = 0
        while (
            shift < min(room, 3)
            and tokens.texts[start - shift - 1] == tokens.texts[end - shift - 1]
            and tokens.texts[start - shift - 1] in _QUOTES
        ):
            shift += 1
        slid.append((span[0] - shift, span[1] - shift, span[2] - shift, span[3] - shift))
    return slid


def _joined(before: Tokens, after: Tokens, spans: list[Span]) -> list[Span]:
    """Edits of words that only a sign or a space keeps apart read better as one."""

    def has_word(span: Span) -> bool:
        return any(map(_WORD.match, (*before.texts[span[0] : span[1]], *after.texts[span[2] : span[3]])))

    joined: list[Span] = []
    for span in spans:
        between = after.texts[joined[-1][3] : span[2]] if joined else []
        if len(between) == 1 and between[0] in (b".", b" ", b"/", b"-") and has_word(span) and has_word(joined[-1]):
            joined[-1] = (joined[-1][0], span[1], joined[-1][2], span[3])
        else:
            joined.append(span)
    return joined


def _with_gap(tokens: Tokens, start: int, end: int, with_gap: bool) -> bytes:
    return (tokens.gaps[start] if with_gap and start < end else b"") + tokens.spelled(start, end)


def _end_of(text: bytes) -> bytes:
    found = _BEFORE.search(text[-41:])
    return found[0] if found else b""


def _start_of(text: bytes) -> bytes:
    found = _AFTER.match(text)
    return found[0] if found else b""
