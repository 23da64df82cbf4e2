"""Context that reaches to the ends of the function round each change."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from diffchunk import limits
from diffchunk.code.facts import FUNCTIONS, Symbol
from diffchunk.diff.document import Lines
from diffchunk.diff.ranges import MINUS, PLUS
from diffchunk.diff.trim import narrowed_to, spans
from diffchunk.text.plain import as_bytes

_CONTEXT_IN_LONG_FUNCTION = 15


class FunctionContext:
    """Cuts down a file's diff that has all the context there is."""

    def __init__(self, old: list[Symbol], new: list[Symbol], context: int) -> None:
        self._functions = {MINUS: _by_line(old), PLUS: _by_line(new)}
        self._context = context
        self.too_long: dict[str, None] = {}  # The functions with these names are shown only in part.

    def __call__(self, content: Lines) -> Iterator[Lines]:
        wanted = spans(content.signs, self._context)
        for index, sign in enumerate(content.signs):
            if sign in (MINUS, PLUS):
                numbers = content.old_numbers if sign == MINUS else content.new_numbers
                if function := self._functions[sign].get(numbers[index]):
                    wanted.append(self._span(function, numbers, index))
        for part in narrowed_to(content, _joined(wanted)):
            function = self._functions[PLUS].get(part.first_changed_line())
            yield replace(part, ranges=replace(part.ranges, heading=as_bytes(function.name) if function else b""))

    def _span(self, function: Symbol, numbers: list[int], index: int) -> tuple[int, int]:
        first, last = function.start, function.end
        if last - first >= limits.FUNCTION_LINES:
            self.too_long[function.name] = None
            first = max(first, numbers[index] - _CONTEXT_IN_LONG_FUNCTION)
            last = min(last, numbers[index] + _CONTEXT_IN_LONG_FUNCTION)
        return bisect_left(numbers, first), min(len(numbers) - 1, bisect_left(numbers, last + 1))


def _by_line(symbols: list[Symbol]) -> dict[int, Symbol]:
    """The outermost function round each line that is short enough to show whole, or else the innermost."""
    found: dict[int, Symbol] = {}
    for symbol in symbols:
        outer = found.get(symbol.line)
        if symbol.kind in FUNCTIONS and (not outer or outer.end - outer.start >= limits.FUNCTION_LINES):
            found |= dict.fromkeys(range(symbol.start, symbol.end + 1), symbol)
    return found


def _joined(wanted: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(set(wanted)):
        if joined and start <= joined[-1][1]:
            start, before = joined.pop()
            end = max(end, before)
        joined.append((start, end))
    return joined
