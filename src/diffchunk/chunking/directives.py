"""The one rule book of whitespace that a tool reads, although a parser passes over it.

The digest asks it before it calls a line layout, and the chunks ask it before they skip a file.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

# A comment that a compiler, a linter, a formatter or a test runner obeys.
_DIRECTIVE = re.compile(
    rb"""(?:\#|//|/\*|\*|--)[ \t!]*(?:
        go:[a-z]+|\+build\b|\+[a-z0-9]+:[a-z]|export[ ]\w+[ \t\r]*$|line[ ]\S+:\d|(?:Unordered[ ]o|O)utput:
        |(?i:no(?:lint|qa|sec|sonar|pmd|semgrep|inspection|cov|doc))|:nocov:|lint:|gosec|codeql\[|lgtm\b
        |(?:type|pylint|pyright|pyre|mypy|ty|ruff|flake8|isort|fmt|yapf|pragma|cython|distutils|doctest)[ ]?:
        |[^\n]{0,40}coding[:=][ ]?[-\w]+|///[ ]script
        |@(?:ts-|jsx|flow|noflow|vite-|vitest-|jest-|formatter:|phpstan-|psalm-|codeCoverage|codingStandards)
        |[@#]__(?:PURE|NO_SIDE_EFFECTS)__|[@#][ ]source(?:Mapping)?URL|<(?:reference|amd-module)\b|webpack[A-Z]
        |(?:es|ts|style|ox|deno-|js|swift|kt)lint\b|(?:prettier|biome|dprint|deno-fmt)-ignore|globals?[ ]\w+[ ]?[,:*]
        |(?:istanbul|c8|v8)[ ]ignore|\$Flow[A-Z]
        |clang-format[ ]o|IWYU[ ]pragma|cppcheck-suppress|LCOV_EXCL|coverity\[|(?i:falls?[ -]?thr(?:ough|u))
        |(?:rubocop|standard|steep|typed|frozen_string_literal|warn_indent|shareable_constant_value)[ ]?:
        |phpcs:|swift-format-|swiftformat:|swift-tools-version|sourcery:|CHECKSTYLE|ReSharper[ ]|spotless:
        |shellcheck[ ]|yamllint[ ]|hadolint[ ]|syntax=|\$NON-NLS
    )""",
    re.MULTILINE | re.VERBOSE,
)
_FIRST_LINE = re.compile(rb"^[ \t]*(?:#!(?!\[)|<\?xml\b)", re.MULTILINE)
_RUBY = re.compile(rb"^[ \t]*(?:=begin\b|=end\b|__END__)|^[ \t\r]*\n(?=[ \t]*&?\.\w)", re.MULTILINE)
_PHP_ANNOTATION = re.compile(
    rb"^[ \t]*(?:/\*)?\*[ \t]*@(?:[A-Z]|test\b|dataProvider|depends|before|after|group)", re.MULTILINE
)
_PHP_OUTPUT = re.compile(rb"\?>.*?(?:<\?|\Z)", re.DOTALL)
_CGO = re.compile(rb'^[ \t]*(?:import[ \t]+)?"C"[ \t\r]*$', re.MULTILINE)
_QUOTING_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)\(((?:.*\\\r?\n)*.*)")
_KNOWN_QUOTING = rb"\w*(?:stringify|STRINGI[FZ]\w+|TO_?STRING)|X?STR|QUOTE"
_C_ENDINGS = ("c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "m", "mm")


def lines_that_tools_read(path: str, lines: Sequence[bytes]) -> set[int]:
    """The indexes of the lines whose place and spacing matter. `lines` is a file or a stretch of one, with no LF."""
    text, ending = b"\n".join(lines) + b"\n", path.rpartition(".")[2].lower()
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    found: set[int] = set()
    for start, end in _spans(ending, text):
        found.update(range(bisect_right(starts, start) - 1, bisect_right(starts, max(start, end - 1))))
    for directive in _DIRECTIVE.finditer(text):
        index = bisect_right(starts, directive.start()) - 1
        found.add(index)
        if len(text[starts[index] : directive.start()].strip()) <= 2:  # By itself it speaks of the next line.
            while (index := index + 1) < len(lines):
                found.add(index)
                if lines[index].strip():
                    break
    return found.intersection(range(len(lines)))


def _spans(ending: str, text: bytes) -> Iterator[tuple[int, int]]:
    """The stretches of the text that must stay as they are."""
    if (first := _FIRST_LINE.search(text, 0, 1000)) and text.count(b"\n", 0, first.start()) < 10:
        yield 0, first.end()
    if ending == "go" and b'"C"' in text and (import_of_c := _CGO.search(text)):
        yield 0, import_of_c.end()
    elif ending in ("php", "phtml"):
        opening, closing = text.find(b"<?"), text.find(b"?>")
        if opening >= 0 and not 0 <= closing < opening:
            yield 0, opening + 1
        yield from (found.span() for pattern in (_PHP_OUTPUT, _PHP_ANNOTATION) for found in pattern.finditer(text))
    elif ending in ("rb", "rake"):
        yield from (found.span() for found in _RUBY.finditer(text))
        if (end := text.find(b"\n__END__")) >= 0:
            yield end + 1, len(text)
    elif ending in (*_C_ENDINGS, "rs"):
        yield from _quoted_arguments(text)


def _quoted_arguments(text: bytes) -> Iterator[tuple[int, int]]:
    """The calls of macros that make a string of their argument, spaces and all."""
    macros = dict(_QUOTING_MACRO.findall(text))
    names = {name for name, body in macros.items() if re.search(rb"(?<!#)#[ \t]*\w", body)}
    for _ in range(3):  # A macro may pass its argument on to another.
        names |= {name for name, body in macros.items() if not names.isdisjoint(re.findall(rb"\w+", body))}
    if not (names or re.search(rb"stringify|STR|QUOTE", text)):
        return
    for call in re.finditer(rb"\b(?:%s)!?[ \t]*\(" % b"|".join([_KNOWN_QUOTING, *sorted(names)]), text):
        depth, end = 0, call.end()
        for bracket in re.finditer(rb"[()]", text[call.end() - 1 : call.end() + 2000]):
            depth, end = depth + (1 if bracket[0] == b"(" else -1), call.end() - 1 + bracket.end()
            if not depth:
                break
        yield call.start(), end
