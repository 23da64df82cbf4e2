"""Writing users' text into Markdown so that it stays text: no markup, mention, link or command of a code host."""

import re
from functools import partial
from itertools import groupby

_FENCED = re.compile(r"^(?P<ticks>`{3,}+)[\w+#-]* *\n(?P<code>.*?)\n(?P=ticks) *$", re.MULTILINE | re.DOTALL)
_CODE_SPAN = re.compile(r"(?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)")
_ESCAPE_OR_CODE = re.compile(rf"\\(?P<escaped>.)|{_CODE_SPAN.pattern}", re.DOTALL)
# A host acts on these even after a backslash: mentions, references, addresses, emoji and quick actions.
_LIVE = re.compile(r"[@`]|[#!%&$~^][\w\"]|://|www\.|(?<![a-z0-9])GH-\d|:[\w+-]+:|^/|mailto:|xmpp:", re.IGNORECASE)
_WORD = re.compile(r"(?P<before>\(*+)(?P<word>(?:[^(]|\([^)]*+\)?+)*?)(?P<after>[.,;?)]{0,3})")
_MARKUP = re.compile(r"[\\*\[\]<>&|~$#{}]|(?<![^\W_])_|_(?![^\W_])")
_RULE = re.compile(r"[-=:+ \t]+")  # A line of these is a rule, or makes a heading or a table of the line above.


def as_text(text: str) -> str:
    """Prose stays prose, with its paragraphs, lists and code. A word that a host would act on becomes a code span."""
    blocks, done = [], 0
    for match in _FENCED.finditer(text):
        blocks += [*_paragraphs(text[done : match.start()]), fenced(match["code"])]
        done = match.end()
    return "\n\n".join([*blocks, *_paragraphs(text[done:])])


def sources_of(markdown: str) -> list[str]:
    """Two texts that `as_text` may have made this of. The second lacks the code spans that it would have added."""

    def undo(match: re.Match[str], keeps_spans: bool) -> str:
        is_added = match["code"] and " " not in match["code"] and _LIVE.search(match["code"])
        return match["escaped"] or (match["code"] if is_added and not keeps_spans else match[0])

    return [_ESCAPE_OR_CODE.sub(partial(undo, keeps_spans=keeps), markdown) for keeps in (True, False)]


def code_span(text: str) -> str:
    ticks, gap = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{gap}{text}{gap}{ticks}"


def fenced(text: str, kind: str = "text") -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{kind}\n{text}\n{ticks}" if text else f"{ticks}{kind}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _paragraphs(text: str) -> list[str]:
    """Markdown would drop the indentation of lines, so those that have some go into a fence."""
    blocks = []
    for paragraph in re.split(r"\n[ \t]*\n", text):
        lines = [line for line in paragraph.split("\n") if line.strip()]
        for is_indented, run in groupby(lines, lambda line: line.startswith(("  ", "\t"))):
            together = "\n".join(line if is_indented else _line(line) for line in run)
            blocks.append(fenced(together) if is_indented else together)
    return blocks


def _line(line: str) -> str:
    line = line.strip()
    if _RULE.fullmatch(line):
        return "\\" + line
    pieces: list[tuple[bool, str]] = []  # Each says whether it is code.
    done = 0
    for match in _CODE_SPAN.finditer(line):
        pieces += [*_words(line[done : match.start()]), (True, match["code"].strip() or match["code"])]
        done = match.end()
    pieces += _words(line[done:])
    # Two code spans that touch would run into each other, so they become one.
    runs = groupby((piece for piece in pieces if piece[1]), lambda piece: piece[0])
    joined = ((is_code, "".join(text for _, text in run)) for is_code, run in runs)
    return "".join(code_span(text) if is_code else _MARKUP.sub(r"\\\g<0>", text) for is_code, text in joined)


def _words(prose: str) -> list[tuple[bool, str]]:
    pieces = []
    for word in re.split(r"(\s+)", prose):
        if _LIVE.search(word) and (parts := _WORD.fullmatch(word)):
            pieces += [(False, parts["before"]), (True, parts["word"]), (False, parts["after"])]
        else:
            pieces.append((False, word))
    return pieces
