"""The rules of .gitattributes and .gitignore files, read from any tree."""

import re
from collections.abc import Callable
from functools import cache

from diffchunk.diff.names import unquote
from diffchunk.disk.patterns import gitignore_regex
from diffchunk.text.plain import decode

Value = bool | str | None

_ATTRIBUTE_LINE = re.compile(rb'\s*("(?:[^"\\]|\\.)*"|\S+)(.*)')
_BUILT_IN: dict[str, dict[str, Value]] = {"binary": {"diff": False, "merge": False, "text": False}}


def _matcher(pattern: str) -> Callable[[str], bool]:
    """A test of a path itself, not of its parents. A folder's path ends in a slash."""
    import re2  # These patterns come from tracked files, so they must not be able to backtrack.

    regex = gitignore_regex(pattern)
    if not regex:
        return lambda path: False
    if "(?P<ps_d>/)" in regex:
        regex = regex.replace("(?P<ps_d>/)", "/$")
    elif pattern.rstrip().endswith("/**"):
        regex += "."
    options = re2.Options()
    options.log_errors = False
    try:
        search = re2.compile(regex, options).search
    except re2.error:
        return lambda path: False
    return lambda path: bool(search(path))


def _folders(path: bytes) -> list[bytes]:
    """The folders above a path, outermost first, each ending in a slash but for the top."""
    return [b"", *(path[: slash.end()] for slash in re.finditer(rb"/(?!$)", path))]


def _lines(data: bytes | None) -> list[bytes]:
    lines = (data or b"").removeprefix(b"\xef\xbb\xbf").splitlines()
    return [line for line in lines if line.strip() and not line.startswith(b"#")]


class Attributes:
    """Only rules that set one of `wanted` are kept, so a tree without any costs next to nothing."""

    def __init__(self, read: Callable[[bytes], bytes | None], local: bytes, wanted: set[str]) -> None:
        self._wanted = wanted
        self._macros = dict(_BUILT_IN)
        self._rules_in = cache(lambda folder: self._parse(read(folder + b".gitattributes"), top=not folder))
        self._rules_in(b"")
        self._local = self._parse(local, top=True)
        self._rules_for = cache(self._chain)

    def of(self, path: bytes) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for depth, matches, values in self._rules_for(path[: path.rfind(b"/") + 1]):
            if matches(decode(path[depth:])):
                found |= values
        return found

    def _chain(self, folder: bytes) -> list[tuple[int, Callable[[str], bool], dict[str, Value]]]:
        rules = [(len(above), *rule) for above in _folders(folder + b"x") for rule in self._rules_in(above)]
        return rules + [(0, *rule) for rule in self._local]

    def _parse(self, data: bytes | None, top: bool) -> list[tuple[Callable[[str], bool], dict[str, Value]]]:
        """line = pattern (name | "-" name | "!" name | name "=" value)*"""
        rules = []
        for match in filter(None, map(_ATTRIBUTE_LINE.match, _lines(data))):
            values: dict[str, Value] = {}
            for word in decode(match[2]).split():
                name, has_value, value = word.lstrip("-!").partition("=")
                values |= self._macros.get(word, {})
                values[name] = value if has_value else None if word[0] == "!" else word[0] != "-"
            pattern = unquote(match[1])
            if pattern.startswith("[attr]"):
                if top:
                    self._macros[pattern[6:]] = values
            elif not self._wanted.isdisjoint(values) and not pattern.startswith("!"):
                rules.append((_matcher(pattern), values))
        return rules


class Ignores:
    """libgit2 drops a `!` rule that undoes a rule of another file. This gives git's verdict."""

    def __init__(self, read: Callable[[bytes], bytes | None], outer: list[bytes]) -> None:
        self._lines_in = cache(lambda folder: _lines(read(folder + b".gitignore")))
        self._outer = [line for data in outer for line in _lines(data)]
        self._outer_excepts = any(line.startswith(b"!") for line in self._outer)
        self._matcher = cache(lambda line: _matcher(decode(line)))
        self._excepts = cache(lambda folder: any(line.startswith(b"!") for line in self._lines_in(folder)))

    def has_exceptions(self, path: bytes) -> bool:
        return self._outer_excepts or any(map(self._excepts, _folders(path + b"x")))

    def cover_the_top(self) -> bool:
        """With a rule such as `*`, libgit2 takes the top folder itself for ignored, and misses its files."""
        lines = [*self._outer, *self._lines_in(b"")]
        return any(not line.startswith(b"!") and self._matcher(line)("./") for line in lines)

    def ignores(self, path: bytes) -> bool:
        """For a path whose parents are not ignored."""
        chain = [(b"", self._outer), *((folder, self._lines_in(folder)) for folder in _folders(path))]
        for folder, lines in reversed(chain):
            relative = decode(path[len(folder) :])
            for line in reversed(lines):
                if self._matcher(line)(relative):
                    return not line.startswith(b"!")
        return False
