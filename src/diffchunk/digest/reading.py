"""What one reader asks of a digest, and the class that each changed line then has."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from diffchunk.digest.model import Digest, Edit, Fate, Kind, Line


class Run(NamedTuple):
    """Changed lines in a row that have the same class."""

    sign: str
    first: int
    last: int
    fate: Fate
    source: str = ""  # For added lines that moved: where the first came from, as path:line.


@dataclass(frozen=True)
class Reading:
    folds_repeats: bool = True
    comments: bool = True

    def fate(self, edit: Edit) -> Fate:
        """The class of an edit as a whole. Added and dropped lines may still hold comments that are left out."""
        fate = Fate.SHOWN if edit.fate is Fate.REPEATED and not self.folds_repeats else edit.fate
        if self.comments or fate is not Fate.SHOWN or edit.move:
            return fate
        return Fate.COMMENTS if all(line.is_comment for line in (*edit.old, *edit.new)) else fate

    def leaves_out(self, edit: Edit, line: Line) -> bool:
        """Whether a line of an edit that is shown is left out as a comment."""
        return not self.comments and line.is_comment and edit.kind in (Kind.ADDED, Kind.DROPPED, Kind.REWRITTEN)

    def runs(self, digest: Digest) -> dict[int, list[Run]]:
        """Every changed line, by the index of its file's section."""
        paths = {file.index: file.old_path or file.path for file in digest.files}
        lines: dict[int, list[tuple[bool, int, Fate, str, int]]] = defaultdict(list)
        for file in digest.files:
            for edit in file.edits():
                fate, has_origin = self.fate(edit), edit.is_moved and edit.kind is Kind.SAME
                for is_new, index, own in ((False, edit.old_file, edit.old), (True, file.index, edit.new)):
                    for at, line in enumerate(own):
                        if line.is_changed:
                            its = Fate.COMMENTS if fate is Fate.SHOWN and self.leaves_out(edit, line) else fate
                            origin = (paths[edit.old_file], edit.old[at].number) if is_new and has_origin else ("", 0)
                            lines[index].append((is_new, line.number, its, *origin))
        return {
            file.index: [Run(*run, Fate.GENERATED) for run in file.generated] or _joined(sorted(lines[file.index]))
            for file in digest.files
        }


def _joined(lines: list[tuple[bool, int, Fate, str, int]]) -> list[Run]:
    runs: list[Run] = []
    expected = None
    for is_new, number, fate, path, origin in lines:
        if (is_new, number, fate, path, origin) == expected:
            runs[-1] = Run(runs[-1].sign, runs[-1].first, number, fate, runs[-1].source)
        else:
            runs.append(Run("+" if is_new else "-", number, number, fate, f"{path}:{origin}" if path else ""))
        expected = is_new, number + 1, fate, path, origin and origin + 1
    return runs
