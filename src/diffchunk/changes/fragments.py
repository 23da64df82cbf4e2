"""The code that a diff file shows. Each hunk is parsed by itself, and the outlines of a file's hunks are joined."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b

from diffchunk.code.codebase import Codebase, Parsers
from diffchunk.code.facts import Outline
from diffchunk.code.language import Language, language_of
from diffchunk.diff.document import Lines, Reader
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import MINUS, PLUS, SPACE

_CLOSERS = {b"{": b"}", b"(": b")", b"[": b"]"}
_BRACKET = re.compile(rb"""//.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])?'|([{}()\[\]])""")


@dataclass
class Texts:
    """Files in memory."""

    texts: dict[str, bytes] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, str]:
        return {path: blake2b(text, digest_size=20).hexdigest() for path, text in self.texts.items()}

    def read(self, path: str) -> bytes:
        return self.texts[path]

    def prefetch(self, paths: Iterable[str]) -> None:
        """They are all at hand."""


@dataclass
class Fragment:
    first: int  # The number in the file of its first line, which may be the hunk's heading.
    lines: list[bytes]


def codebases_of(reader: Reader, sections: list[Section], parsers: Parsers) -> tuple[Codebase, Codebase]:
    """The old and the new side. Lines that no hunk shows are blank."""
    return _side(reader, sections, parsers, MINUS), _side(reader, sections, parsers, PLUS)


def _side(reader: Reader, sections: list[Section], parsers: Parsers, sign: int) -> Codebase:
    whole, pieces = Texts(), Texts()
    partial: dict[str, list[tuple[str, Fragment]]] = {}
    for section in sections:
        path = section.path if sign == PLUS else section.old_path or section.path
        language = language_of(path)
        if not language or section.parents != 1 or section.status == ("deleted" if sign == PLUS else "added"):
            continue
        fragments = [fragment_of(content, sign) for content in reader.content(section)]
        lines: list[bytes] = []
        for fragment in fragments:
            lines += [b""] * min(fragment.first - 1 - len(lines), 1 << 20)
            fragment.first = len(lines) + 1
            lines += fragment.lines
        whole.texts[path] = b"\n".join(lines) + b"\n"
        if section.status not in ("added", "deleted"):
            partial[path] = [(f"{len(pieces.texts)}/{index}/{path}", f) for index, f in enumerate(fragments)]
            pieces.texts |= {name: completed(language, fragment.lines) for name, fragment in partial[path]}
    codebase, parsed = Codebase(whole, parsers), Codebase(pieces, parsers)
    parsed.load(pieces.texts)
    for path, named in partial.items():
        codebase.set_outline(path, _joined((fragment, parsed.outline(name)) for name, fragment in named))
    return codebase


def fragment_of(content: Lines, sign: int) -> Fragment:
    numbers = content.new_numbers if sign == PLUS else content.old_numbers
    kept = [index for index, mark in enumerate(content.signs) if mark in (sign, SPACE)]
    lines = [content.lines[index][1:].rstrip(b"\r\n") for index in kept]
    first = max(1, numbers[0])
    heading = content.ranges.heading.strip()
    starts_inside = next((line for line in lines if line.strip()), b"").startswith((b"  ", b"\t"))
    if heading and starts_inside and first > 1:
        first, lines = first - 1, [heading, *lines]
    return Fragment(first, lines)


def completed(language: Language, lines: list[bytes]) -> bytes:
    """A hunk starts and ends anywhere, so brackets are closed to let the parser see the definitions."""
    if language.opens_body_below and len(lines) > 1 and lines[0].endswith(b")") and lines[1][:1].isspace():
        lines = [lines[0] + b" {", *lines[1:]]
    open_brackets: list[bytes] = []

    def balanced(match: re.Match[bytes]) -> bytes:
        if match[1] in _CLOSERS:
            open_brackets.append(_CLOSERS[match[1]])
        elif match[1]:
            if match[1] not in open_brackets:
                return b" "
            del open_brackets[len(open_brackets) - 1 - open_brackets[::-1].index(match[1]) :]
        return match[0]

    return _BRACKET.sub(balanced, b"\n".join(lines)) + b"\n" + b"".join(reversed(open_brackets)) + b"\n"


def _joined(parts: Iterator[tuple[Fragment, Outline | None]]) -> Outline:
    joined = Outline(is_open=True)
    for fragment, outline in parts:
        shift, offset, last = fragment.first - 1, len(joined.symbols), fragment.first + len(fragment.lines) - 1
        for symbol in outline.symbols if outline else ():
            # Without the function round it, a local variable looks like one of the file.
            line = min(symbol.line + shift, last)
            is_indented = fragment.lines[line - fragment.first][:1].isspace()
            is_variable = symbol.kind in ("variable", "constant", "field")
            joined.symbols.append(
                symbol._replace(
                    line=line,
                    start=min(symbol.start + shift, line),
                    end=min(symbol.end + shift, last) if symbol.end else 0,
                    parent=symbol.parent + offset if symbol.parent >= 0 else -1,
                    local=symbol.local or (is_variable and is_indented),
                )
            )
    return joined
