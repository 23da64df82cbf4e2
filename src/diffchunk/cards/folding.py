"""What a page takes from the digest: folds, repeated edits and possible slips."""

from collections import defaultdict

from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.questions.digest_view import DigestView
from diffchunk.cards.diffs import BULK
from diffchunk.cards.digest_rows import differences_in, edits_in_moves
from diffchunk.cards.model import Folds
from diffchunk.chunking.budget import Budget
from diffchunk.diff.model import Section
from diffchunk.digest.model import Fate, FileDigest, Oddity, Repeat, Slip
from diffchunk.digest.reading import Run
from diffchunk.records.model import NOTE, Anchor, Finding

POSSIBLE_SLIP = "possibleSlip"

_FOLDED_TRANSLATION_LINES = 20_000
_LABELS = {Fate.MOVED: "moved code", Fate.REPEATED: "repeated edits", Fate.LAYOUT: "layout"}


class Folding:
    """A page may be passed on, so nothing comes from a file that it leaves out."""

    def __init__(self, view: DigestView, shown: list[Section], *, with_slips: bool) -> None:
        self._files = view.files
        self.folds: dict[Section, Folds] = defaultdict(Folds, {file: Folds(runs) for file, runs in view.runs()})
        self.repeats: list[Repeat] = []
        self.slips = [_as_finding(oddity) for oddity in view.whole.oddities] if with_slips else []
        sections = set(shown)
        indexes = {index for index, file in view.files.items() if file in sections}
        for repeat in view.whole.repeats if view.reading.folds_repeats else ():
            if indexes.issuperset(repeat.files):
                self.repeats.append(repeat)
            else:
                self._show_in_full(indexes.intersection(repeat.files), Fate.REPEATED)
        for file in view.whole.files:
            involved = {file.index, *(edit.old_file for edit in file.edits())}
            if indexes.issuperset(involved):
                self._explain(file)
            else:
                self._show_in_full(indexes & involved, Fate.MOVED)
                if any(edit.repeats for edit in file.edits()):
                    self._show_in_full(indexes & involved, Fate.REPEATED)

    def label(self, file: Section) -> str:
        """What the head of the file's card says about its folds."""
        folds = self.folds[file]
        fates = {run.fate for run in folds.runs}
        if differences_in(folds.moves):
            return "changed in a move"
        if fates and fates <= _LABELS.keys():
            return "only " + " and ".join(label for fate, label in _LABELS.items() if fate in fates)
        return ""

    def _explain(self, file: FileDigest) -> None:
        here = self.folds[self._files[file.index]]
        here.moves = edits_in_moves(file)
        for edit in file.edits():
            origin = self._files[edit.old_file]
            there = self.folds[origin]
            if edit.repeats:
                there.repeats |= {("-", line.number): edit.repeats for line in edit.old}
                here.repeats |= {("+", line.number): edit.repeats for line in edit.new}
            for old, new in zip(edit.old, edit.new, strict=False) if edit.is_moved else ():
                there.other_ends["-", old.number] = file.path, new.number
                here.other_ends["+", new.number] = origin.path, old.number

    def _show_in_full(self, indexes: set[int], fate: Fate) -> None:
        """Lines are not folded if what explains them is left out."""
        for index in indexes:
            folds = self.folds[self._files[index]]
            folds.runs = [Run(*run[:3], Fate.SHOWN) if run.fate is fate else run for run in folds.runs]


def digest_for_page(opened: OpenDiff, shown: list[Section]) -> DigestView:
    """Many translations would be most of the digest's time and memory, so their cards are left unfolded."""
    bulk = {
        index: file for index, file in enumerate(opened.diff.sections) if file.path and opened.category(file) in BULK
    }
    if sum(file.lines for file in bulk.values() if opened.category(file) == "translation") <= _FOLDED_TRANSLATION_LINES:
        return opened.digest
    digest, broken = opened.code.digest(frozenset(bulk))
    wanted = set(shown)
    files = {index: file for index, file in enumerate(opened.diff.sections) if file in wanted}
    return DigestView(digest, files, broken, Budget.of(0))


def _as_finding(oddity: Oddity) -> Finding:
    old, new = oddity.usual.old.strip(), oddity.usual.new.strip()
    reason = {
        Slip.LACKS: f"the other places with this edit also got `{new}`",
        Slip.DIFFERS: f"elsewhere `{old}` became `{new}`, and here it became something else",
        Slip.REMAINS: f"elsewhere `{old}` became `{new}`, but not here",
    }[oddity.slip]
    return Finding(Anchor(oddity.path, oddity.line), f"possible slip: {reason}", NOTE, check=POSSIBLE_SLIP)
