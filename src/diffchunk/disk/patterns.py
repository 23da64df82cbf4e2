"""Path patterns: gitignore syntax in a comma-separated list, where `*` also crosses `/`."""

import re
from collections.abc import Callable, Iterable

from diffchunk import limits
from diffchunk.errors import DiffchunkError
from diffchunk.text.plain import clip

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_ITEM = re.compile(r"(?:\\.|\{(?:[^{}]|\{[^{}]*\})*\}|[^,])+")
_MOST_ALTERNATIVES = 500


def gitignore_regex(pattern: str) -> str | None:
    """None for a pattern that git would take as matching nothing."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        return GitIgnoreSpecPattern.pattern_to_regex(pattern)[0]  # type: ignore[no-any-return]
    except ValueError:
        return None


class Patterns:
    """An item that is exactly one of the `known` paths means that path alone. The last item that matches decides."""

    def __init__(self, text: str, known: Iterable[str]) -> None:
        if len(text) > limits.PATTERN_CHARACTERS:
            raise DiffchunkError(
                f"The pattern has more than {limits.PATTERN_CHARACTERS:,} characters.", "Use wildcards."
            )
        self._known = set(known)
        items = [text] if text in self._known else [item.strip() for item in _ITEM.findall(text)]
        self.exact_paths = items if self._known.issuperset(items) else []  # It is empty if any item is a pattern.
        self._rules = [self._rule(item) for item in reversed(items) if item]
        if not self._rules:
            raise DiffchunkError("The pattern is empty.", "Give a path, or a pattern such as *.py or src/.")
        self._otherwise = not any(verdict for _, verdict in self._rules)

    def matches(self, *names: str) -> bool:
        return next((verdict for test, verdict in self._rules if any(map(test, names))), self._otherwise)

    def _rule(self, item: str) -> tuple[Callable[[str], object], bool]:
        verdict = item in self._known or not item.startswith("!")
        item = item if verdict else item[1:]
        for path in (item, item.replace("\\", "/").removeprefix("./")):
            if path in self._known:
                return path.__eq__, verdict
        return _glob(item), verdict


def _glob(item: str) -> Callable[[str], object]:
    import re2  # Its time is linear, so a row of stars can't make it backtrack.

    globs = _expand(item[1:] if item.startswith("./") else item)
    # Brackets are a set of characters to git and a folder's name to web frameworks. Either will do.
    globs += [glob.replace("[", "\\[") for glob in globs if "[" in glob]
    regexes = filter(None, (gitignore_regex("\\" + glob if glob.startswith(("#", "!")) else glob) for glob in globs))
    regex = "|".join(regexes).replace("[^/]*", ".*").replace("[^/]+", ".+").replace("?P<ps_d>", "?:")
    options = re2.Options()
    options.case_sensitive, options.dot_nl, options.log_errors = False, True, False
    try:
        return re2.compile(regex or "(", options).search  # type: ignore[no-any-return]
    except (re2.error, UnicodeError):
        raise DiffchunkError(
            f"The pattern {clip(item, 80)!r} is not valid.", "Use gitignore syntax, such as *.py, src/ or *.{js,ts}."
        ) from None


def _expand(item: str) -> list[str]:
    done, pending = [], [item]
    while pending:
        glob = pending.pop()
        if braces := _BRACES.search(glob):
            pending += [glob[: braces.start()] + part.strip() + glob[braces.end() :] for part in braces[1].split(",")]
        else:
            done.append(glob)
        if len(done) + len(pending) > _MOST_ALTERNATIVES:
            raise DiffchunkError(f"The pattern has more than {_MOST_ALTERNATIVES} alternatives.", "Use fewer braces.")
    return done
