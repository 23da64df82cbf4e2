"""A parser process. Grammars can crash or stall on odd files, so nothing is parsed anywhere else.

It reads a list of jobs from standard input and writes one answer for each, all in `marshal`'s format behind their
length. A job has the fields of `pool.Job`, and then a limit in seconds.
"""

import faulthandler
import gc
import marshal
import os
import re
import sys
import time
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import tree_sitter

from diffchunk.symbols.languages import Language, languages
from diffchunk.symbols.messages import receive, send
from diffchunk.symbols.model import Import, Outline, Use
from diffchunk.symbols.outline import outline_of
from diffchunk.symbols.reuse import Misread, Parsed, blanked, kept_from, with_kept_spans
from diffchunk.symbols.structure_reader import structure_of
from diffchunk.symbols.syntax import syntax_for
from diffchunk.symbols.syntax.base import is_field, names_in

_LEEWAY = 1.05


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    module, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


@cache
def _tools(language: Language) -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    grammar = _grammar(language)
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, language.query)


def _uses(
    language: Language, root: tree_sitter.Node, source: bytes, names: list[str], imports: list[Import]
) -> list[Use]:
    if syntax := syntax_for(language):
        return syntax(root, source).uses(names, imports)
    nodes = list(names_in(root, source, names))
    declared = {node.text for node in nodes if _is_declared(node)}
    return [
        Use(node.start_point[0] + 1, ((node.text or b"").decode(),), None)
        for node in nodes
        if node.text not in declared
    ]


def _is_declared(name: tree_sitter.Node) -> bool:
    """A name that a file declares, as a variable or a parameter say, is taken to mean that all through the file."""
    holder = name.parent.type if name.parent else ""
    declares = any(word in holder for word in ("decl", "param", "pattern", "assignment"))
    return declares and (is_field(name, "name", "declarator", "pattern", "left") or holder.endswith("parameters"))


def _tree(language: Language, source: bytes) -> tree_sitter.Node:
    parser, _ = _tools(language)
    root = parser.parse(source).root_node
    if root.has_error and language.mend:
        mended = parser.parse(re.sub(language.mend[0].encode(), language.mend[1].encode(), source)).root_node
        return root if mended.has_error else mended
    return root


def parsed_whole(language: Language, source: bytes) -> tuple[tree_sitter.Node, Parsed]:
    root = _tree(language, source)
    return root, outline_of(language, _tools(language)[1], root, source)


def parsed_like(language: Language, source: bytes, earlier: Parsed) -> Outline | None:
    """The outline, with the help of another version's. None if the file must be parsed whole."""
    kept = kept_from(earlier, source)
    root = _tree(language, blanked(language, source, kept))
    if kept and root.has_error:
        return None
    try:
        outline = outline_of(language, _tools(language)[1], root, source, kept).outline
        outline.literals = with_kept_spans(outline.literals, earlier.outline.literals, kept)
        outline.comments = with_kept_spans(outline.comments, earlier.outline.comments, kept)
    except Misread:
        return None
    return outline


class _Jobs:
    """Does one job after the other."""

    def __init__(self) -> None:
        self._last: tuple[Language, Parsed] | None = None  # What the job before made, if the file had no error.

    def answer(
        self,
        name: str,
        source: bytes,
        names: list[str],
        known: list[Any] | None,
        follows: bool,
        lines: list[int] | None,
    ) -> tuple[bytes, list[Any]]:
        language, last, self._last = languages()[name], self._last, None
        if lines is not None:
            *by_line, shapes = structure_of(language, _grammar(language), _tree(language, source), source, lines)
            return b"", [*by_line, {line: tuple(shape) for line, shape in shapes.items()}]
        if follows and last and last[0] is language and (outline := parsed_like(language, source, last[1])):
            return marshal.dumps(outline.packed()), []
        if known is None:
            root, parsed = parsed_whole(language, source)
            packed, imports = marshal.dumps(parsed.outline.packed()), parsed.outline.imports
            self._last = None if root.has_error else (language, parsed)
        else:
            root, packed, imports = _tree(language, source), b"", [*map(Import._make, known)]
        uses = _uses(language, root, source, names, imports) if names else []
        return packed, [(line, expression, arguments and tuple(arguments)) for line, expression, arguments in uses]


def _serve() -> None:
    parser = _Jobs()
    gc.disable()  # Outlines have no cycles, and collecting takes a tenth of the time.
    with open(os.devnull, "w") as nowhere, suppress(KeyboardInterrupt, BrokenPipeError):
        while (jobs := receive(sys.stdin.buffer)) is not None:
            watched_until = 0.0
            for *job, seconds in jobs:
                # This watchdog is a thread in C, so it ends the process even while a grammar holds the GIL.
                # Starting one takes longer than most files do, so it is set a little late and serves for several.
                if time.monotonic() + seconds > watched_until:
                    faulthandler.dump_traceback_later(seconds * _LEEWAY, file=nowhere, exit=True)
                    watched_until = time.monotonic() + seconds * _LEEWAY
                try:
                    answer: object = parser.answer(*job)
                except RecursionError:
                    answer = "it is nested too deeply"
                except Exception as error:
                    sys.excepthook(type(error), error, error.__traceback__)
                    answer = f"a bug in diffchunk ({type(error).__name__})"
                send(sys.stdout.buffer, answer)
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
