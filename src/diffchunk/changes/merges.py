"""Uses that are broken in the result of a merge, though each branch may be sound by itself."""

import re
from collections.abc import Iterable, Sequence

from diffchunk.changes.broken_uses import broken_uses
from diffchunk.changes.comparison import CodeComparison
from diffchunk.changes.files import FileChange, changes_between
from diffchunk.changes.model import BrokenUses
from diffchunk.code.codebase import Codebase, Parsers
from diffchunk.code.index import Index
from diffchunk.code.words import words_of
from diffchunk.git.snapshot import Snapshot


def broken_in_merge(
    parsers: Parsers,
    ours: Snapshot,
    merged: Snapshot,
    brought: list[FileChange],
    incoming: Sequence[Snapshot],
    conflicted: Iterable[str] = (),
) -> BrokenUses:
    """What the incoming changes break anywhere, and what our own changes break in the incoming code."""
    if not any(change.is_code for change in brought):
        return BrokenUses()
    before, result = Codebase(ours, parsers), Codebase(merged, parsers)
    result.leave_out(conflicted, "it has a conflict")
    code = CodeComparison(before, result, brought)
    found = broken_uses(code)
    needs = _needs_of_new_lines(code) if incoming else {}
    needed = set[str]().union(*needs.values())
    for snapshot in incoming if needed else ():
        theirs = Codebase(snapshot, parsers)
        index = Index(theirs)
        chosen = [
            each
            for each in changes_between(snapshot, merged)
            if each.is_code and _bears_on(each, index, result, needed)
        ]
        found.add(broken_uses(CodeComparison(theirs, result, chosen), only=needs))
    return found


def _bears_on(change: FileChange, theirs: Index, result: Codebase, needed: set[str]) -> bool:
    side, path = (theirs.codebase, change.old_path) if change.old_path else (result, change.name)
    if not (language := side.code_files.get(path)):
        return False
    words = {word.decode("utf-8", "replace") for word in words_of(side.source(path))}
    return theirs.names(language).module_word(path) in needed or not needed.isdisjoint(words)


def _needs_of_new_lines(code: CodeComparison) -> dict[str, set[str]]:
    """For each file, the names that its new lines use or import. Our side may be far ahead, and only these matter."""
    numbers = code.new_lines
    words = {path: set[str]().union(*lines.values()) for path, lines in numbers.items()}
    needs = {}
    for path, references in code.new_index.references(words).items():
        needs[path] = {step for each in references if each.line in numbers[path] for step in each.expression}
        outline = code.new.outline(path)
        for found in outline.imports if outline else ():
            if found.line in numbers[path] or found.alias in needs[path]:
                needs[path].update(re.findall(r"[\w$]+", found.module)[-2:], [found.name])
    return needs
