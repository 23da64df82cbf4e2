"""Comparing a region statement by statement. The two sides are matched in order, so no change of order can hide."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from diffchunk.analysis.words import TOKEN, Span
from diffchunk.code.structure import SHORT_STATEMENT
from diffchunk.digest.chance import with_true_brackets, without_lone_matches
from diffchunk.digest.files import Side
from diffchunk.digest.model import Fate, Kind
from diffchunk.digest.nesting import holder_change, is_branch
from diffchunk.digest.proof import same_nesting, same_skeleton, same_tree
from diffchunk.digest.regions import Region
from diffchunk.digest.sites import Site, indentation_change, indentation_of
from diffchunk.digest.words import Tokens, compare_tokens
from diffchunk.git.patch import differences

Lines = list[int]
_Pair = tuple[int, int, list[Site]]  # The indexes of an old and a new statement, and how they differ.

_WORDS = re.compile(rb"\w+")
_COMMON = re.compile(rb"\}?(else|try|finally)[{:]?")  # These stand in so many places that they match by chance.
_TRIVIAL_BYTES = 3  # A line such as `});` is too common to say that two places belong together.
_NEARBY = 12  # How far from its own place a statement's partner is looked for.
_LEAST_LIKENESS = 0.45
_LONGEST_REWRITE = 40


def compare(region: Region) -> list[Site]:
    """The sites of a region, in order. They cover each changed line, and every line of code that moved."""
    return _Comparer(region).sites()


class _Comparer:
    def __init__(self, region: Region) -> None:
        self._region, self._old, self._new = region, region.old, region.new
        self._is_moved = region.anchors is not None
        self._old_base, self._new_base = region.bases
        self._deeper = self._new.level(region.anchors[1]) - self._old.level(region.anchors[0]) if region.anchors else 0

    def sites(self) -> list[Site]:
        olds, news = self._region.olds, self._region.news
        sites: list[Site] = []
        old_done = new_done = 0
        for a, b, c, d in [*self._widened(), (len(olds), len(olds), len(news), len(news))]:
            for old, new in zip(olds[old_done:a], news[new_done:c], strict=True):
                if self._is_moved or old in self._old.changed or new in self._new.changed:
                    sites += self._same_text([old], [new])
            position = news[c - 1] + 1 if c else self._region.start
            block = list(self._block(list(olds[a:b]), list(news[c:d])))
            block = with_true_brackets(block, self._same_text, self._unpaired)
            for site in without_lone_matches(block, self._unpaired):
                site.position = site.news[0] if site.news else position
                position = site.news[-1] + 1 if site.news else position
                if not self._is_untouched(site):
                    sites.append(site)
            sites += self._idle(olds[a:b], news[c:d], position)
            old_done, new_done = b, d
        return sites

    def _is_untouched(self, site: Site) -> bool:
        """Such a site serves only to put the dropped lines after it in their place."""
        is_changed = not (self._old.changed.isdisjoint(site.olds) and self._new.changed.isdisjoint(site.news))
        return site.kind is Kind.SAME and not (self._is_moved or is_changed)

    def _widened(self) -> list[Span]:
        """The spans, grown to whole statements. Those that only a bracket, `else` or the like parts are joined."""
        olds, news = self._region.olds, self._region.news

        def is_inside(old_index: int, new_index: int) -> bool:
            sides = ((self._old, olds, old_index), (self._new, news, new_index))
            return any(0 < at < len(own) and own[at - 1] in side.statement(own[at]) for side, own, at in sides)

        spans: list[Span] = []
        following = [span[0] for span in self._region.spans[1:]]
        for (a, b, c, d), limit in zip(self._region.spans, [*following, len(olds)], strict=False):
            while a > (spans[-1][1] if spans else 0) and is_inside(a, c):
                a, c = a - 1, c - 1
            while b < limit and is_inside(b, d):
                b, d = b + 1, d + 1
            between = olds[spans[-1][1] : a] if spans else ()
            if spans and len(between) <= 3 and all(map(self._is_common, between)):
                a, _, c, _ = spans.pop()
            spans.append((a, b, c, d))
        return spans

    def _is_common(self, old: int) -> bool:
        return self._is_trivial(self._old, [old]) or bool(_COMMON.fullmatch(self._old.squeezed([old])))

    def _idle(self, olds: Sequence[int], news: Sequence[int], position: int) -> list[Site]:
        olds, news = [n for n in olds if self._old.is_idle(n)], [n for n in news if self._new.is_idle(n)]
        return [self._site(Kind.SPACED, olds, news, Fate.LAYOUT, position)] if olds or news else []

    def _block(self, olds: Lines, news: Lines) -> Iterator[Site]:
        olds, news = [n for n in olds if not self._old.is_idle(n)], [n for n in news if not self._new.is_idle(n)]
        if not (olds and news):
            yield from self._unpaired(olds, news)
            return
        before, after = (
            self._statements(self._old, olds, self._new, news),
            self._statements(self._new, news, self._old, olds),
        )
        spans: list[Span] = []
        for a, b, c, d in differences([*map(self._old.squeezed, before)], [*map(self._new.squeezed, after)]):
            is_by_chance = spans and all(self._is_trivial(self._old, each) for each in before[spans[-1][1] : a])
            if is_by_chance and spans[-1][0] < b and spans[-1][2] < d:
                a, _, c, _ = spans.pop()
            spans.append((a, b, c, d))
        old_done = new_done = 0
        for a, b, c, d in [*spans, (len(before), len(before), len(after), len(after))]:
            for old, new in zip(before[old_done:a], after[new_done:c], strict=True):
                yield from self._equal(old, new)
            yield from self._differing(before[a:b], after[c:d])
            old_done, new_done = b, d

    def _statements(self, side: Side, numbers: Lines, other: Side, others: Lines) -> list[Lines]:
        """A long statement is taken line by line. So is a short one that grew into it, or that is left of it,

        and what stands between two blocks of one statement, such as some entries of a table of functions.
        """
        in_long = {
            other.line(number).strip()
            for number in others
            if other.syntax
            and len(other.syntax.statement(number)) > SHORT_STATEMENT
            and not self._is_trivial(other, [number])
        }
        found: list[Lines] = []
        for lines in side.statements(numbers):
            shared = sum(side.line(number).strip() in in_long for number in lines)
            is_between_blocks = side.syntax and side.syntax.resumes(lines[0])
            found += [[number] for number in lines] if is_between_blocks or 3 * shared >= len(lines) else [lines]
        return found

    def _equal(self, olds: Lines, news: Lines) -> list[Site]:
        """One statement, in which nothing but whitespace differs."""
        if len(olds) == len(news) and all(map(self._has_same_text, olds, news)):
            return self._same_text(olds, news)
        if same_tree(self._old, olds, self._new, news, self._deeper):
            return [self._site(Kind.SPACED, olds, news, Fate.LAYOUT)]
        return self._by_lines(olds, news)

    def _same_text(self, olds: Lines, news: Lines) -> list[Site]:
        """Lines that are as they were, but for the indentation of a move and their endings."""
        old, new = self._old, self._new
        if not self._is_moved and old.changed.isdisjoint(olds) and new.changed.isdisjoint(news):
            return [self._site(Kind.SAME, olds, news)]
        is_blank = all(map(old.is_idle, olds)) and all(map(new.is_idle, news))
        is_proven = is_blank or same_tree(old, olds, new, news, self._deeper)
        if self._is_moved or [*map(old.ending, olds)] == [*map(new.ending, news)]:
            is_layout = is_blank and not self._is_moved
            return [
                self._site(Kind.SAME, olds, news, Fate.LAYOUT if is_layout else Fate.MOVED if is_proven else Fate.SHOWN)
            ]
        site = self._site(Kind.SPACED, olds, news, Fate.LAYOUT if is_proven else Fate.SHOWN)
        site.spacing = "" if is_proven else "line ending"
        return [site]

    def _differing(self, before: list[Lines], after: list[Lines]) -> list[Site]:
        olds, news = _flat(before), _flat(after)
        if not (olds and news):
            return self._unpaired(olds, news)
        if self._old.squeezed(olds) == self._new.squeezed(news) and same_tree(
            self._old, olds, self._new, news, self._deeper
        ):
            return [self._site(Kind.SPACED, olds, news, Fate.LAYOUT)]
        if len(before) + len(after) > 2 and (rewrapped := self._rewrapped(olds, news)):
            return [rewrapped]
        return self._paired(before, after, self._edited_statement, self._rest)

    def _paired(
        self,
        before: list[Lines],
        after: list[Lines],
        edited: Callable[[Lines, Lines], list[Site]],
        rest: Callable[[list[Lines], list[Lines]], list[Site]],
    ) -> list[Site]:
        """Pair the most similar first, and keep their order. `edited` gives no site for two that are too unlike."""
        pairs: list[_Pair] = [(-1, -1, []), (len(before), len(after), [])]
        for one, other in self._likely_pairs(before, after):
            at = bisect_left(pairs, one, key=lambda pair: pair[0])
            is_free = pairs[at][0] != one and pairs[at - 1][1] < other < pairs[at][1]
            if is_free and (sites := edited(before[one], after[other])):
                pairs.insert(at, (one, other, sites))
        pairs = [pair for at, pair in enumerate(pairs) if not self._is_split(pairs, at, before, after)]
        paired = len(pairs) - 2
        if 3 * paired < min(len(before), len(after)) and len(before) <= _LONGEST_REWRITE:
            pairs = [pairs[0], pairs[-1]]  # A few light edits would only break up a block that was written anew.
        found: list[Site] = []
        for (old_done, new_done, _), (one, other, sites) in pairwise(pairs):
            found += rest(before[old_done + 1 : one], after[new_done + 1 : other]) + sites
        return found

    def _is_split(self, pairs: list[_Pair], at: int, before: list[Lines], after: list[Lines]) -> bool:
        """Whether the words that a line seems to lose or gain only went to a neighbouring line that has no partner."""
        one, other, sites = pairs[at]
        if len(sites) != 1 or not sites[0].changes:
            return False
        old_words, new_words = (
            {word for change in sites[0].changes for word in _WORDS.findall(change[part])} for part in (1, 2)
        )
        (old_above, new_above, _), (old_below, new_below, _) = pairs[at - 1], pairs[at + 1]
        loose_olds = _flat(before[old_above + 1 : one][-1:] + before[one + 1 : old_below][:1])
        loose_news = _flat(after[new_above + 1 : other][-1:] + after[other + 1 : new_below][:1])
        return any(
            len(words) > 1 and words <= set(_WORDS.findall(side.text(loose)))
            for words, side, loose in ((old_words, self._new, loose_news), (new_words, self._old, loose_olds))
        )

    def _likely_pairs(self, before: list[Lines], after: list[Lines]) -> list[tuple[int, int]]:
        if len(before) == len(after) == 1:
            return [(0, 0)]
        old_words, new_words = (
            [set() if self._is_trivial(side, each) else set(TOKEN.findall(side.text(each))) - {b" "} for each in own]
            for side, own in ((self._old, before), (self._new, after))
        )
        reach = _NEARBY + min(abs(len(after) - len(before)), 4 * _NEARBY)
        scored = []
        for one, words in enumerate(old_words):
            middle = one * len(after) // len(before)
            for other in range(max(0, middle - reach), min(len(after), middle + reach + 1)):
                likeness = 2 * len(words & new_words[other]) / (len(words) + len(new_words[other]) or 1)
                if likeness >= _LEAST_LIKENESS:
                    scored.append((-likeness * min(len(words), 4), abs(other - middle), one, other))
        return [(one, other) for _, _, one, other in sorted(scored)]

    def _rest(self, before: list[Lines], after: list[Lines]) -> list[Site]:
        """Statements with no partner. Those that are the same at either end stay out of the rewritten block."""
        head: list[Site] = []
        tail: list[Site] = []
        while before and after and self._old.squeezed(before[0]) == self._new.squeezed(after[0]):
            head += self._equal(before.pop(0), after.pop(0))
        while before and after and self._old.squeezed(before[-1]) == self._new.squeezed(after[-1]):
            tail = self._equal(before.pop(), after.pop()) + tail
        olds, news = _flat(before), _flat(after)
        return (
            head + (self._by_lines(olds, news) if self._share_a_line(olds, news) else self._unpaired(olds, news)) + tail
        )

    def _edited_statement(self, olds: Lines, news: Lines) -> list[Site]:
        if self._old.squeezed(olds) == self._new.squeezed(news):
            return self._equal(olds, news)
        if len(olds) == len(news) == 1:
            return self._edited_line(olds, news)
        if not self._share_a_line(olds, news) and len(olds) != len(news):
            if site := self._rewrapped(olds, news):
                return [site]
            if min(len(olds), len(news)) == 1:
                return []  # Marks on one of its lines would strike out words that only went to another.
        sites = self._by_lines(olds, news)
        is_alike = self._share_a_line(olds, news) or any(site.kind is Kind.EDITED for site in sites)
        return sites if is_alike else []

    def _by_lines(self, olds: Lines, news: Lines) -> list[Site]:
        sites: list[Site] = []
        before, after = (
            [side.line(n).lstrip(b" \t") for n in own] for side, own in ((self._old, olds), (self._new, news))
        )
        old_done = new_done = 0
        for a, b, c, d in [*differences(before, after), (len(olds), len(olds), len(news), len(news))]:
            for old, new in zip(olds[old_done:a], news[new_done:c], strict=True):
                sites += self._same_text([old], [new]) if self._has_same_text(old, new) else [self._indented(old, new)]
            if a < b and c < d:
                sites += self._paired(
                    [[number] for number in olds[a:b]],
                    [[number] for number in news[c:d]],
                    self._edited_line,
                    lambda before, after: self._unpaired(_flat(before), _flat(after)),
                )
            else:
                sites += self._unpaired(olds[a:b], news[c:d])
            old_done, new_done = b, d
        return sites

    def _indented(self, old: int, new: int) -> Site:
        site = self._site(Kind.SPACED, [old], [new])
        site.spacing = self._nesting(old, new)
        return site

    def _edited_line(self, olds: Lines, news: Lines) -> list[Site]:
        old, new = self._old, self._new
        found = compare_tokens(Tokens.of_line(old.line(olds[0])), Tokens.of_line(new.line(news[0])))
        if not (found.spans or found.spaces):
            return self._by_lines(olds, news)
        if not found.spans and _is_plain_comment(old, olds[0]) and _is_plain_comment(new, news[0]):
            site = self._site(Kind.SPACED, olds, news)
            site.spacing = "only spaces in a comment changed"
            return [site]
        is_recast = new.syntax and is_branch(old.line(olds[0])) != is_branch(new.line(news[0]))
        if is_recast or not found.is_light:
            return []
        site = self._site(Kind.EDITED, olds, news)
        site.keeps_skeleton = bool(found.spans) and same_skeleton(old, olds, new, news, self._deeper)
        is_loose = site.keeps_skeleton and bool(found.spaces) and bool(old.syntax and new.syntax)
        if is_loose and old.syntax and new.syntax:
            found = compare_tokens(Tokens(*old.syntax.tokens(olds)), Tokens(*new.syntax.tokens(news)))
        site.changes = found.changes(with_spaces=not is_loose)
        is_nested_alike = same_nesting(old, olds, new, news, self._deeper)
        if not is_nested_alike or (new.syntax and new.syntax.in_literal(news[0])):
            site.spacing = self._nesting(olds[0], news[0])
        site.is_explained = not site.spacing and bool(found.spans) and (is_nested_alike or not new.source)
        return [site] if len(site.changes) > 1 else []

    def _rewrapped(self, olds: Lines, news: Lines) -> Site | None:
        """A light edit to lines of one statement that are now broken in other places."""
        old, new = self._old.syntax, self._new.syntax
        if not (old and new) or max(len(olds), len(news)) > SHORT_STATEMENT or len(olds) == len(news):
            return None
        for syntax, own in ((old, olds), (new, news)):
            is_plain = not any(syntax.has_comment(n) or syntax.in_literal(n) or syntax.is_read_by_tools(n) for n in own)
            if not is_plain or own[-1] not in syntax.statement(own[0]):
                return None
        if not same_nesting(self._old, olds, self._new, news, self._deeper):
            return None
        found = compare_tokens(Tokens(*old.tokens(olds)), Tokens(*new.tokens(news)))
        if not (found.spans and found.is_light) or sum(d - c + b - a for a, b, c, d in found.spans) > 16:
            return None
        site = self._site(Kind.EDITED, olds, news)
        site.keeps_skeleton = same_skeleton(self._old, olds, self._new, news, self._deeper)
        site.is_explained = site.keeps_skeleton or found.has_harmless_spaces
        site.changes = found.changes(with_spaces=False)
        return site if site.is_explained else None

    def _unpaired(self, olds: Lines, news: Lines) -> list[Site]:
        """The lines are cut where one definition ends and another starts."""
        return [
            *(self._site(Kind.DROPPED, list(run), []) for _, run in groupby(olds, self._old.unit_at)),
            *(self._site(Kind.ADDED, [], list(run)) for _, run in groupby(news, self._new.unit_at)),
        ]

    def _site(self, kind: Kind, olds: Lines, news: Lines, fate: Fate = Fate.SHOWN, position: int = 0) -> Site:
        position, shift = news[0] if news else position, len(self._new_base) - len(self._old_base)
        return Site(kind, self._old, olds, self._new, news, position, fate, shift=shift, is_moved=self._is_moved)

    def _has_same_text(self, old: int, new: int) -> bool:
        before, after = self._old.line(old), self._new.line(new)
        if self._old_base == self._new_base or not before or (self._new.syntax and self._new.syntax.in_literal(new)):
            return before == after
        return self._shifted(indentation_of(before)) == indentation_of(after) and before.lstrip() == after.lstrip()

    def _shifted(self, indentation: bytes) -> bytes | None:
        """What a move makes of an old indentation. A block may end further out than its first line stands."""
        if indentation.startswith(self._old_base):
            return self._new_base + indentation[len(self._old_base) :]
        outward = self._old_base[len(indentation) :]
        if self._old_base.startswith(indentation) and self._new_base.endswith(outward):
            return self._new_base.removesuffix(outward)
        return None

    def _nesting(self, old: int, new: int) -> str:
        change = self._indentation(old, new)
        holder = holder_change(self._old, old, self._new, new) if change and not self._is_moved else ""
        return f"{change}, {holder}" if holder else change

    def _indentation(self, old: int, new: int) -> str:
        was, now = indentation_of(self._old.line(old)), indentation_of(self._new.line(new))
        if self._new.syntax and self._new.syntax.in_literal(new):
            return f"{change}, in a string" if (change := indentation_change(was, now)) else ""
        if (expected := self._shifted(was)) is not None:
            return indentation_change(expected, now)
        return indentation_change(was, now) or "same indent, though the code round it shifted"

    def _share_a_line(self, olds: Lines, news: Lines) -> bool:
        telling = {self._old.line(n).strip() for n in olds if not self._is_trivial(self._old, [n])}
        return any(self._new.line(number).strip() in telling for number in news)

    @staticmethod
    def _is_trivial(side: Side, numbers: Lines) -> bool:
        return len(side.squeezed(numbers)) <= _TRIVIAL_BYTES


def _is_plain_comment(side: Side, number: int) -> bool:
    return bool(side.syntax and side.syntax.is_comment(number) and not side.syntax.is_read_by_tools(number))


def _flat(statements: list[Lines]) -> Lines:
    return [number for statement in statements for number in statement]
