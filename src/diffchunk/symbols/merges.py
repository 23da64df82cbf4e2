"""Uses that are broken in the result of a merge, though each branch may be sound by itself."""

import re
from collections.abc import Iterable, Sequence

from diffchunk.chunking.generated import is_generated
from diffchunk.git.snapshot import Snapshot
from diffchunk.symbols.broken import broken_uses
from diffchunk.symbols.codebase import Codebase, Parsers
from diffchunk.symbols.comparison import CodeComparison, is_code
from diffchunk.symbols.model import BrokenUses
from diffchunk.symbols.suspects import module_word
from diffchunk.symbols.units import FileChange
from diffchunk.symbols.words import words_of


def broken_in_merge(
    parsers: Parsers, ours: Snapshot, merged: Snapshot, incoming: Sequence[Snapshot], conflicted: Iterable[str] = ()
) -> BrokenUses:
    """What the incoming changes break anywhere, and what our own changes break in the incoming code."""
    before, result = Codebase(ours, parsers), Codebase(merged, parsers)
    result.leave_out(conflicted, "it has a conflict")
    brought = _changes(before, result)
    if not any(map(is_code, brought)):
        return BrokenUses()
    found = broken_uses(CodeComparison(before, result, brought))
    needs = _needs_of_new_lines(before, result, brought) if incoming else {}
    needed = set[str]().union(*needs.values())
    for snapshot in incoming if needed else ():
        theirs = Codebase(snapshot, parsers)
        changes = list(filter(is_code, _changes(theirs, result)))
        languages = {path: theirs.code_files[path] for c in changes if (path := c.old_path or "") in theirs.code_files}
        related = {path for path, _ in theirs.mentions(needed, languages)}
        related |= {path for path, language in languages.items() if module_word(language, path) in needed}
        related |= {path for path, _ in result.mentions(needed, [c.name for c in changes if not c.old_path])}
        chosen = [change for change in changes if (change.old_path or change.name) in related]
        found.add(broken_uses(CodeComparison(theirs, result, chosen), only=needs))
    return found


def _changes(old: Codebase, new: Codebase) -> list[FileChange]:
    """A file counts as renamed only if it is the same. The pairing of definitions follows the others."""
    differing = sorted({path for path, _ in old.files.items() ^ new.files.items()})
    added = {new.files[path]: path for path in differing if path not in old.files}
    changes, renamed = [], set()
    for path in differing:
        if path in old.files:
            now = path if path in new.files else added.pop(old.files[path], None)
            renamed.add(now)
            changes.append(FileChange(path, now))
    changes += [FileChange(None, path) for path in differing if path not in old.files and path not in renamed]
    return [change for change in changes if not is_generated(change.name)]


def _needs_of_new_lines(before: Codebase, result: Codebase, changes: list[FileChange]) -> dict[str, set[str]]:
    """For each file, the names that its new lines use or import. Our side may be far ahead, and only these matter."""
    words: dict[str, set[str]] = {}
    numbers = {}
    for change in changes:
        if change.path in result.code_files:
            known = set(before.source(change.old_path).split(b"\n")) if change.old_path else set()
            lines = {n: line for n, line in enumerate(result.source(change.path).split(b"\n"), 1) if line not in known}
            numbers[change.path] = lines.keys()
            words[change.path] = {word.decode("utf-8", "replace") for word in words_of(b"\n".join(lines.values()))}
    needs = {}
    for path, uses in result.uses(words):
        needs[path] = {step for use in uses if use.line in numbers[path] for step in use.expression}
        outline = result.outline(path)
        for found in outline.imports if outline else ():
            if found.line in numbers[path] or found.alias in needs[path]:
                needs[path].update(re.findall(r"[\w$]+", found.module)[-2:], [found.name])
    return needs
