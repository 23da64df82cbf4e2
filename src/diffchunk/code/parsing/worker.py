"""A parser process. It gets lists of jobs, and sends one answer for each job."""

import faulthandler
import gc
import os
import re
import sys
import time
from array import array
from contextlib import suppress
from functools import cache
from importlib import import_module

import msgspec
import tree_sitter

from diffchunk.code.facts import Failure, Reference
from diffchunk.code.language import Language, languages
from diffchunk.code.parsing.marks import marks_of
from diffchunk.code.parsing.messages import Job, Task
from diffchunk.code.parsing.outline import outline_of
from diffchunk.code.parsing.references import References
from diffchunk.code.parsing.structure import structure_of
from diffchunk.work.children import Parent

_LEEWAY = 1.05
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


@cache
def _grammar(name: str) -> tree_sitter.Language:
    module, function = name.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


@cache
def _query(language: Language) -> tree_sitter.Query:
    return tree_sitter.Query(_grammar(language.grammar), language.query)


def _tree(language: Language, source: bytes) -> tree_sitter.Node:
    parser = tree_sitter.Parser(_grammar(language.grammar))
    root = parser.parse(source).root_node
    if root.has_error and language.mend:
        mended = parser.parse(re.sub(language.mend[0].encode(), language.mend[1].encode(), source)).root_node
        return root if mended.has_error else mended
    return root


def _without_template(language: Language, source: bytes) -> tuple[bytes, list[int]]:
    """The code alone, with every line where it was, and the start and end offsets of what was blanked."""
    code, edges = bytearray(source.translate(_BLANKS)), [0]
    for found in re.finditer(language.embedded.encode(), source):
        code[found.start(1) : found.end(1)] = found[1]
        edges += found.span(1)
    return bytes(code), [*edges, len(source)]


def answer(job: Job) -> object:
    language = languages()[job.language]
    source, template = _without_template(language, job.source) if language.embedded else (job.source, [])
    root = _tree(language, source)
    if job.task is Task.STRUCTURE:
        return structure_of(language, _grammar(language.grammar), root, source, [*map(int, job.details)])
    if job.task is Task.MARKS:
        return marks_of(language, _grammar(language.grammar), root, source)
    references = language.own("references", References)(language, root, source)
    if job.task is Task.REFERENCES:
        return _references_to(job, references)
    outline = outline_of(language, _query(language), references)
    outline.literals += array("I", template).tobytes()
    outline.is_open |= bool(template)
    try:
        return outline, _references_to(job, references)
    except RecursionError:
        return outline, {}  # They are asked for again, and then fail by themselves.


def _references_to(job: Job, references: References) -> dict[str, list[Reference]]:
    return {name: references.to(name) for name in map(str, job.details)}


def _serve() -> None:
    parent, decoder = Parent(), msgspec.msgpack.Decoder(list[Job])
    gc.disable()  # Collecting as often as usual takes a tenth of the time.
    with open(os.devnull, "w") as nowhere, suppress(KeyboardInterrupt):
        for jobs in map(decoder.decode, parent.messages()):
            watched_until = 0.0
            for job in jobs:
                # This watchdog is a thread in C, so it ends the process even while a grammar holds the GIL.
                # Starting one takes longer than most files do, so it is set a little late and serves for several.
                if time.monotonic() + job.seconds > watched_until:
                    faulthandler.dump_traceback_later(job.seconds * _LEEWAY, file=nowhere, exit=True)
                    watched_until = time.monotonic() + job.seconds * _LEEWAY
                try:
                    result: bytes | Failure = msgspec.msgpack.encode(answer(job))
                except RecursionError:
                    result = Failure("it is nested too deeply")
                except Exception as error:
                    sys.excepthook(type(error), error, error.__traceback__)
                    result = Failure(f"a bug in diffchunk ({type(error).__name__})", may_pass=True)
                parent.send(msgspec.msgpack.encode(result))
                gc.collect(0)  # Only this frees the job's tree, which is large and lies in a cycle of objects.
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
