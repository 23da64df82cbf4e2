"""What governs a line without holding it in the syntax tree: a condition of the preprocessor, or an access label."""

import re

from diffchunk.changes.units import Unit
from diffchunk.digest.files import Side
from diffchunk.text.plain import clip, decode

_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|ifdef|ifndef|elif|elseif|else|endif)\b(.*)")
_WITH_PREPROCESSOR = re.compile(r"\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inl|cs|swift)$")
_LABEL = re.compile(rb"\s*(public|protected|private|module_function)\b(\s+(slots|Q_SLOTS))?\s*:?\s*((#|//).*)?")


def guard_change(old: Side, old_line: int, new: Side, new_line: int, unit: Unit | None) -> str:
    """How the guards of moved code changed, if they did. `unit` is the definition that moved, on the new side."""
    was, now = _conditions(old, old_line), _conditions(new, new_line)
    if unit and unit.twin:
        was, now = was + _access(old, unit.twin), now + _access(new, unit)
    gained, lost = [each for each in now if each not in was], [each for each in was if each not in now]
    return ", ".join([*(f"now under `{each}`" for each in gained), *(f"no longer under `{each}`" for each in lost)])


def is_guard(line: bytes) -> bool:
    return bool(_DIRECTIVE.match(line) or _LABEL.fullmatch(line))


def _conditions(side: Side, number: int) -> list[str]:
    """The branches that are open at a line, from the outside in. A header's include guard is none."""
    if not (side.source and _WITH_PREPROCESSOR.search(side.path)):
        return []
    above = side.text(range(1, number))
    branches: list[str] = []
    for found in _DIRECTIVE.finditer(above):
        word, condition = decode(found[1]), re.split(rb"//|/\*", found[2])[0].strip()
        branch = f"#{word} {clip(decode(condition), 60)}".strip()
        if word.startswith("if"):
            definition = re.compile(rb"\s*#\s*define\s+%s\b" % re.escape(condition))
            branches.append("" if word == "ifndef" and definition.match(above, found.end()) else branch)
        elif word == "endif":
            del branches[-1:]
        elif branches:
            branches[-1] += f" … {branch}"
    return [branch for branch in branches if branch]


def _access(side: Side, unit: Unit) -> list[str]:
    """The nearest label above a member in its own type, unless that makes it public."""
    holder = unit.parent
    if not (holder and holder.parent):
        return []
    for number in range(unit.symbol.start - 1, holder.symbol.line, -1):
        if (label := _LABEL.fullmatch(side.line(number))) and side.unit_at(number) is holder:
            return [] if label[1] == b"public" else [decode(label[1])]
    return []
