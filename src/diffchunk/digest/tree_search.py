"""Looking for some names in the code, templates and configuration of the new side. No other file is read."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import re2

from diffchunk.analysis.categories import category_of
from diffchunk.chunking.generated import is_generated
from diffchunk.code.codebase import Codebase
from diffchunk.code.language import language_of
from diffchunk.git.patch import is_binary
from diffchunk.work import progress

_MOST_HITS = 120
_READS_NAMES = re.compile(
    r"""(?ix)\.(html?|xhtml|jinja2?|j2|tmpl|tpl|gohtml|erb|haml|slim|twig|hbs|mustache|ejs|njk|liquid|pug|vue|svelte
    |astro|cshtml|razor|xaml|jsp|ftl|xml|ya?ml|json[c5]?|toml|ini|cfg|conf|config|properties|env|gradle|cmake|mk|tf|sql
    |graphql|proto|sh|bash|ps1|bat|css|scss|less|service|plist|storyboard|xib|in|example|sample|dist)$
    |(^|/)(makefile|dockerfile[^/]*|procfile|rakefile|justfile|\.env[^/]*)$"""
)
_HISTORY = re.compile(r"(?i)(^|/)(vendor|third[_-]?party|fixtures?|testdata|__snapshots__|changes|changelog[^/]*)/")
_LOCALE_FOLDER = re.compile(r"(^|/)(lang|locales?|i18n|translations)/[a-z]{2}([_-]\w+)?/")
_COMMENT = re.compile(rb"\s*(#|//|/?\*|<!--|\{#|\{\{!|--)")
_JOINED = re.compile(rb"\w\w")


class Hit(NamedTuple):
    """One that is neither code nor a comment stands in a string, a template or configuration."""

    path: str
    line: int
    text: bytes
    is_code: bool
    is_comment: bool
    is_definition: bool


class TreeSearch:
    """`hits` has the first places of each text as a whole word, and `unread` the files that could not be read."""

    def __init__(self, tree: Codebase, texts: list[bytes]) -> None:
        self.hits: dict[bytes, list[Hit]] = defaultdict(list)
        self.unread: list[str] = []
        self._tree = tree
        if texts:
            self._search(list(dict.fromkeys(texts)), list(filter(_is_searched, tree.files)))

    def _search(self, texts: list[bytes], paths: list[str]) -> None:
        options = re2.Options()
        options.encoding, options.literal, options.log_errors = re2.Options.Encoding.LATIN1, True, False
        matcher = re2.Set.SearchSet(options)
        for text in texts:
            matcher.Add(text)
        matcher.Compile()
        self._tree.prefetch(paths)
        offsets: dict[bytes, list[tuple[str, int]]] = defaultdict(list)
        for done, path in enumerate(paths):
            progress.report("Looking for old forms", done, len(paths))
            source = self._tree.source(path)
            for index in () if is_binary(source) else matcher.Match(source) or ():
                if len(found := offsets[texts[index]]) <= _MOST_HITS:
                    found += [(path, offset) for offset in _offsets(texts[index], source)][: _MOST_HITS + 1]
        self.unread = [path for path in paths if path in self._tree.unreadable]
        rare = {path for found in offsets.values() if len(found) <= _MOST_HITS for path, _ in found}
        self._tree.load(sorted(rare))
        for text, found in offsets.items():
            hits = (self._hit(text, path, offset, is_rare=len(found) <= _MOST_HITS) for path, offset in found)
            self.hits[text] = list({(hit.path, hit.line): hit for hit in hits}.values())

    def _hit(self, text: bytes, path: str, offset: int, *, is_rare: bool) -> Hit:
        if not is_rare:
            return Hit(path, offset, b"", is_code=True, is_comment=False, is_definition=False)
        source, outline = self._tree.source(path), self._tree.outline(path)
        start, number = source.rfind(b"\n", 0, offset) + 1, source.count(b"\n", 0, offset) + 1
        line = source[max(start, offset - 60) : offset + len(text) + 60].partition(b"\n")[0].strip()
        if not outline:
            return Hit(path, number, line, False, bool(_COMMENT.match(source, start, offset)), False)
        in_string, in_comment = (_is_within(spans, offset) for spans in (outline.literals, outline.comments))
        is_definition = any(symbol.line == number for symbol in outline.called(text.decode("utf-8", "replace")))
        return Hit(path, number, line, not (in_string or in_comment), in_comment, is_definition)


def is_for_one_language(path: str) -> bool:
    """Whether it lies in a folder of translations, though it may be written as code."""
    return bool(_LOCALE_FOLDER.search(path))


def _is_searched(path: str) -> bool:
    """Docs, migrations and translations speak of the past, or have names of their own."""
    if is_for_one_language(path):
        return False
    if not (language_of(path) or _READS_NAMES.search(path)) or is_generated(path) or _HISTORY.search(path):
        return False
    return category_of(path, generated=False, binary=False) not in ("docs", "translation", "migration")


def _offsets(text: bytes, source: bytes) -> Iterator[int]:
    at = -1
    while (at := source.find(text, at + 1)) >= 0:
        if not any(_JOINED.fullmatch(source, edge - 1, edge + 1) for edge in (at, at + len(text)) if edge):
            yield at


def _is_within(spans: bytes, offset: int) -> bool:
    edges = array("I", spans)
    return any(start <= offset < end for start, end in zip(edges[::2], edges[1::2], strict=True))
