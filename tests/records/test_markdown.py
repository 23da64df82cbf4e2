"""Users' text in a host's Markdown, as a CommonMark parser reads it."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from diffchunk.text.markdown import as_text

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HARMLESS = re.compile("(paragraph|bullet_list|ordered_list|list_item)_(open|close)|inline|text|softbreak|code_.*|fence")
PIECES = [
    *"`*_[]()<>!#@&|~$\\/:-=+1. \t",
    *["\n", "\n\n", "```", "\n```\n", "\n```suggestion\n", "word", " word ", "@all", "\n/close", "<img src=x>", "](a)"],
    *["http://a.example", ":smile:", "GH-1", "<!-- a -->", "&lt;", "\n    ", "\n- ", "\n---\n", "~~~"],
]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("The call to `total()` is wrong - always!\n\n- one\n- two_three", None),
        ("It reads items[0] of <T>.", r"It reads items\[0\] of \<T\>."),
        ("Ask @ann (see #12), or GH-12 :smile:", "Ask `@ann` (see `#12`), or `GH-12` `:smile:`"),
        ("Do:\n```suggestion\n/close\n```\n/close", "Do:\n\n```text\n/close\n```\n\n`/close`"),
    ],
)
def test_prose_stays_prose(text, written):
    assert as_text(text) == (written or text)


def test_no_text_becomes_markup_and_no_word_is_lost():
    chance = random.Random(3)
    for _ in range(1500):
        text = "".join(chance.choices(PIECES, k=chance.randrange(1, 14)))
        *blocks, last = PARSER.parse(as_text(text) + "\n\n<!-- marker -->")
        tokens = [token for block in blocks for token in block.children or [block]]
        assert last.content == "<!-- marker -->", text
        assert all(HARMLESS.fullmatch(token.type) for token in tokens), text
        assert all(token.info == "text" for token in tokens if token.type == "fence"), text
        prose = [token.content for token in tokens if token.type == "text"]
        assert not any(re.search(r"@|#\w|://|\bGH-\d|:smile:", each) for each in prose), text
        assert not any(block.content.startswith("/") or "\n/" in block.content for block in blocks if block.children), (
            text
        )
        assert sum(token.content.count("word") for token in tokens) >= text.count("word") - text.count("```word"), text
