"""Applying a digest's model to the old side, which must give the new side."""

from collections import defaultdict

from diffchunk.digest.model import Fate, Kind


def squeezed(texts):
    return "".join("".join(texts).split())


def assert_gives_new_side(digest, old_files, new_files):
    """The files are texts by path. What is folded on proof is the same but for whitespace, and all else is exact."""
    old_lines = {file.index: old_files.get(file.old_path or file.path, "").splitlines() for file in digest.files}
    taken = defaultdict(list)
    for file in digest.files:
        for edit in file.edits():
            taken[edit.old_file] += [line.number for line in edit.old]
    repeats = {repeat.number: repeat for repeat in digest.repeats}
    for file in digest.files:
        expected, made = new_files.get(file.path, "").splitlines(), []
        assert len(taken[file.index]) == len(set(taken[file.index])), f"an old line of {file.path} is used twice"
        for edit in file.edits():
            olds = [old_lines[edit.old_file][line.number - 1] for line in edit.old]
            _assert_edit(edit, olds, [expected[line.number - 1] for line in edit.new], repeats)
            made += [line.number for line in edit.new]
        assert len(made) == len(set(made)), f"a new line of {file.path} is made twice"
        rest = (
            [text for number, text in enumerate(lines, 1) if number not in used]
            for lines, used in ((old_lines[file.index], set(taken[file.index])), (expected, set(made)))
        )
        assert next(rest) == next(rest), file.path
        _assert_order_is_kept(file, old_lines[file.index], taken[file.index], expected, made)


def _assert_edit(edit, olds, news, repeats):
    if edit.fate in (Fate.MOVED, Fate.LAYOUT):
        assert squeezed(olds) == squeezed(news)
    elif edit.fate in (Fate.SHOWN, Fate.REPEATED):
        assert [line.text for line in edit.old] == olds and [line.text for line in edit.new] == news
    if edit.kind in (Kind.SAME, Kind.SPACED):
        assert squeezed(olds) == squeezed(news)
    if edit.kind is Kind.EDITED:
        assert squeezed(piece.kept + piece.old for piece in edit.pieces) == squeezed(olds)
        assert squeezed(piece.kept + piece.new for piece in edit.pieces) == squeezed(news)
    if edit.fate is Fate.REPEATED:
        told = [change for number in edit.repeats for change in repeats[number].changes]
        pairs = [(piece.old, piece.new) for piece in edit.pieces[:-1]] or [("".join(olds), "".join(news))]
        words = [pair for pair in pairs if any(map(str.isalnum, "".join(pair)))]
        known = {(squeezed(change.old), squeezed(change.new)) for change in told}
        assert told and all((squeezed(old), squeezed(new)) in known or "‹folder›" in str(told) for old, new in words)


def _assert_order_is_kept(file, old_lines, taken, new_lines, made):
    """Lines that are not told as moved stand in the same order on both sides."""
    olds, news = (
        sorted(set(range(1, len(lines) + 1)) - set(used)) for lines, used in ((old_lines, taken), (new_lines, made))
    )
    pairs = [pair for pair in zip(olds, news, strict=True) if new_lines[pair[1] - 1].strip()]
    for edit in file.edits():
        if edit.kind is Kind.DROPPED and edit.fate is Fate.SHOWN and not (edit.is_moved or edit.removed):
            above = [new for old, new in pairs if old < edit.old[0].number]
            assert max(above, default=0) < edit.position, (
                f"{file.path}: old line {edit.old[0].number} is told too early"
            )
    for edit in file.edits():
        is_in_place = not edit.is_moved and edit.fate in (Fate.LAYOUT, Fate.MOVED, Fate.REPEATED)
        if is_in_place and edit.old and edit.new and new_lines[edit.new[0].number - 1].strip():
            pairs.append((edit.old[0].number, edit.new[0].number))
    assert sorted(pairs) == sorted(pairs, key=lambda pair: pair[1]), file.path
