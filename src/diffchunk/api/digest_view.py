"""The digest of the files that one call is about."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from diffchunk.chunking.budget import Budget
from diffchunk.diff.model import Section
from diffchunk.digest.model import Digest, Entry, Fate, Run
from diffchunk.digest.parts import Part
from diffchunk.symbols.model import BrokenUses


@dataclass
class DigestView:
    """`files` has the sections in scope, by their index in the diff."""

    whole: Digest
    files: dict[int, Section]
    broken: BrokenUses
    parts: dict[Budget, list[Part]] = field(default_factory=dict)  # They are kept here once they are cut.

    def entries(self) -> list[Entry]:
        """What there is to read, in order."""
        return self.whole.entries_about(self.files)

    def totals(self) -> Counter[Fate]:
        """How many changed lines are in each class. They add up to those of the diff."""
        return self.whole.totals(self.files)

    def runs(self) -> Iterator[tuple[Section, list[Run]]]:
        """Each file, with the class of each of its changed lines."""
        return ((file, self.whole.runs.get(index, [])) for index, file in self.files.items())
