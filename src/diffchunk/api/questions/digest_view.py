"""The digest of the files that one call is about."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from diffchunk.changes.model import BrokenUses
from diffchunk.chunking.budget import DEFAULT_MAX_TOKENS, Budget
from diffchunk.diff.model import Section
from diffchunk.digest.model import Digest, Fate
from diffchunk.digest.reading import Reading, Run
from diffchunk.digest.text.entries import Entry
from diffchunk.digest.text.parts import Part
from diffchunk.digest.text.writer import DigestWriter

_MOST_OF_DIFF = 1.2  # Whole functions may bring a digest up to this many times its diff.
_MOST_FOLDED = 30  # A diff of more replies than this is taken to have a digest of several parts.
_FRAME = "word " * 90  # This stands for the totals and the legend.


@dataclass
class DigestView:
    """`files` has the sections in scope, by their index in the diff. `reply` is the room of one reply."""

    whole: Digest
    files: dict[int, Section]
    broken: BrokenUses
    reply: Budget
    comments: bool = True
    parts: dict[Budget, list[Part]] = field(default_factory=dict)  # They are kept here once they are cut.

    def entries(self) -> list[Entry]:
        """What there is to read, in order."""
        return self._entries

    def totals(self) -> Counter[Fate]:
        """How many changed lines are in each class. They add up to those of the diff."""
        found: Counter[Fate] = Counter()
        for _, runs in self.runs():
            for run in runs:
                found[run.fate] += run.last - run.first + 1
        return found

    def runs(self) -> Iterator[tuple[Section, list[Run]]]:
        """Each file, with the class of each of its changed lines."""
        return ((file, self._runs[index]) for index, file in self.files.items())

    @cached_property
    def without_comments(self) -> "DigestView":
        """The same, with the lines that hold only a comment counted and not shown."""
        return replace(self, comments=False, parts={})

    @cached_property
    def reading(self) -> Reading:
        """A change whose plain diff fits in one reply folds no repeats."""
        return Reading(folds_repeats=self._diff_weight > self._one_reply.weight, comments=self.comments)

    @cached_property
    def _entries(self) -> list[Entry]:
        share = _MOST_OF_DIFF if not self.reading.folds_repeats else 0.5
        room = replace(self._one_reply, weight=min(self._one_reply.weight, int(share * self._diff_weight)))
        writer = DigestWriter(self.whole, self.files, self.reading, self._runs, all_callers=True)
        could_be_one_part = self._diff_weight < _MOST_FOLDED * self._one_reply.weight
        writer.all_callers = could_be_one_part and writer.fits(self._one_reply.less(_FRAME))
        return writer.entries(room.less(_FRAME))

    @cached_property
    def _runs(self) -> dict[int, list[Run]]:
        return self.reading.runs(self.whole)

    @cached_property
    def _diff_weight(self) -> int:
        generated = {file.index for file in self.whole.files if file.is_generated}
        return sum(file.weight for index, file in self.files.items() if index not in generated)

    @property
    def _one_reply(self) -> Budget:
        """Where there is no budget, the usual one says what a small change is."""
        return Budget.of(DEFAULT_MAX_TOKENS).for_content() if self.reply.is_unlimited else self.reply
