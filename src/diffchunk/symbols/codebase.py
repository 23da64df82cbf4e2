"""The code of one side of a change, parsed as it is needed."""

import codecs
import marshal
import re
from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, Protocol, Self

from diffchunk import limits, progress
from diffchunk.cache import Cache
from diffchunk.chunking.generated import is_generated
from diffchunk.git.engine import MissingObject
from diffchunk.git.patch import is_binary, recoded
from diffchunk.git.snapshot import TooLarge
from diffchunk.symbols.languages import Language, language_of
from diffchunk.symbols.model import Arguments, Outline, Symbol, Use
from diffchunk.symbols.pool import Answer, Job, ParserPool
from diffchunk.symbols.store import OutlineStore
from diffchunk.symbols.structure import Shape, Structure
from diffchunk.symbols.words import parts_with, words_among

_KEPT_BYTES = 10 * limits.MB


class Definition(NamedTuple):
    """A symbol, and the file that it stands in."""

    path: str
    symbol: Symbol

    @property
    def language(self) -> Language:
        language = language_of(self.path)
        assert language
        return language


class Files(Protocol):
    """The files of one side, such as a `Snapshot`."""

    @property
    def files(self) -> dict[str, str]:
        """An id of each file's content, by its path."""

    def read(self, path: str) -> bytes: ...

    def prefetch(self, paths: Iterable[str]) -> None:
        """Get ready to read many files."""


class Parsers:
    """The processes and the outlines that the sides of a change share. Use it in a `with` block."""

    def __init__(self, cache: Cache, encoding: str | None = None) -> None:
        self.encoding = encoding
        self.pool = ParserPool()
        self.store = OutlineStore(cache)
        self.outlines: dict[str, Outline | str] = {}  # A text says why there is none.

    def recall(self, key: str) -> bool:
        """Whether there is an outline, or a reason for none, without parsing."""
        if key not in self.outlines and (packed := self.store.get(key)):
            self.outlines[key] = Outline.unpacked(marshal.loads(packed))
        return key in self.outlines

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.close()
        self.store.close()


class Codebase:
    def __init__(self, snapshot: Files, parsers: Parsers) -> None:
        self._snapshot = snapshot
        self.files = snapshot.files
        self.not_parsed: dict[str, str] = {}  # The reason, by path.
        self.unreadable: set[str] = set()  # The repository lacks their content.
        self._parsers = parsers
        self._outlines: dict[str, Outline] = {}
        self._sources: dict[str, bytes] = {}
        self._kept_bytes = 0

    @cached_property
    def code_files(self) -> dict[str, Language]:
        """The files that have a parser and were not made by a program."""
        return {path: language for path in self.files if (language := language_of(path)) and not is_generated(path)}

    def outline(self, path: str) -> Outline | None:
        if path in self._outlines:
            return self._outlines[path]
        if path not in self.files or not language_of(path):
            return None
        if (key := self._key(path)) not in self._parsers.outlines:
            load([(self, path)])
        found = self._parsers.outlines[key]
        if isinstance(found, str):
            self.not_parsed[path] = found
            return None
        self._outlines[path] = found
        return found

    def set_outline(self, path: str, outline: Outline) -> None:
        """Take this in place of what parsing the file would give."""
        self.files[path] = f"given {id(outline)}"
        self._parsers.outlines[self._key(path)] = outline

    def leave_out(self, paths: Iterable[str], reason: str) -> None:
        """Say nothing about these files, nor about what they may define."""
        for path in filter(language_of, paths):
            if path in self.files:
                self.files[path] = f"left out {path}"
                self._parsers.outlines[self._key(path)] = self.not_parsed[path] = reason

    def may_bind_unseen(self, path: str, name: str) -> bool:
        """Whether a file seems to give a name a value in a way that its outline lacks, such as by a loop."""
        word = re.escape(name.encode())
        binding = rb"^\s*global\b.*\b%s\b|^(for|with|except)\b.*\b%s\b.*:|\bvar %s\b|\b%s :="
        return not path.endswith(".go") and bool(re.search(binding % ((word,) * 4), self.source(path), re.MULTILINE))

    def uses(self, wanted: dict[str, set[str]], members: Container[str] = ()) -> Iterator[tuple[str, list[Use]]]:
        """Each of some files with the uses of some names in it. They are looked for while the caller goes on.

        Of the names among `members`, the uses that follow no dot may be left out.
        """
        paths = [path for path in wanted if path not in self.not_parsed]
        settled = {path for path in paths if self._parsers.recall(self._key(path)) and not wanted[path]}
        answers = _parse([(self, path, sorted(wanted[path])) for path in paths if path not in settled], members)
        found = (
            (path, [Use(line, steps, arguments and Arguments(*arguments)) for line, steps, arguments in uses])
            for _, path, uses in answers
        )
        return chain(((path, []) for path in sorted(settled)), found)

    def structures(self, wanted: dict[str, list[int]]) -> dict[str, Structure]:
        """The structure of some parsed files, with the shapes of some lines. A file that fails is left out."""
        jobs = (
            Job(language.name, self.source(path), [], None, False, lines)
            for path, lines in wanted.items()
            if (language := language_of(path))
        )
        found = {}
        for path, answer in zip(wanted, self._parsers.pool.run(jobs, len(wanted)), strict=True):
            if isinstance(answer, str):
                self.not_parsed[path] = answer
            else:
                starts, levels, errors, shapes = answer[1]
                found[path] = Structure(starts, levels, errors, {line: Shape(*shape) for line, shape in shapes.items()})
        return found

    def mentions(self, words: Collection[str], paths: Collection[str]) -> Iterator[tuple[str, set[str]]]:
        """Each of the files that holds some of the words, and which."""
        wanted = {word.encode() for word in words}
        self.prefetch(paths if wanted else ())
        for done, path in enumerate(paths if wanted else ()):
            progress.report("Looking for uses", done, len(paths))
            if found := words_among(wanted, self.source(path)):
                yield path, {word.decode() for word in found}

    def prefetch(self, paths: Iterable[str]) -> None:
        self._snapshot.prefetch(paths)

    def source(self, path: str) -> bytes:
        if path not in self._sources:
            if self._kept_bytes > _KEPT_BYTES:
                self._sources, self._kept_bytes = {}, 0
            self._sources[path] = self._read(path)
            self._kept_bytes += len(self._sources[path])
        return self._sources[path]

    def _read(self, path: str) -> bytes:
        """A file that is too large to read counts as a long text with no words."""
        try:
            data = self._snapshot.read(path).removeprefix(codecs.BOM_UTF8)
        except TooLarge:
            return b" " * (limits.PARSE_BYTES + 1)
        except MissingObject:
            self.unreadable.add(path)
            if language_of(path):
                self._parsers.outlines[self._key(path)] = self.not_parsed[path] = "the repository lacks its content"
            return b""
        return recoded(data, self._parsers.encoding) if self._parsers.encoding else data

    def _key(self, path: str) -> str:
        language = language_of(path)
        assert language
        return f"{language.name} {self.files[path]} {self._parsers.encoding or ''}"


def load(files: Iterable[tuple[Codebase, str]]) -> None:
    """Get the outlines of many files at once, which keeps all parser processes busy."""
    for _ in as_loaded([list(files)]):
        pass


def as_loaded(groups: list[list[tuple[Codebase, str]]]) -> Iterator[None]:
    """Like `load`, but it yields for each group, as soon as the files of that group have their outlines."""
    missing: dict[str, tuple[Codebase, str, list[str]]] = {}
    for codebase, path in chain.from_iterable(groups):
        if not codebase._parsers.recall(key := codebase._key(path)):
            missing.setdefault(key, (codebase, path, []))
    answers = _parse(list(missing.values()))
    for group in groups:
        for codebase, path in group:
            while codebase._key(path) not in codebase._parsers.outlines and next(answers, None):
                pass
        yield


def _parse(
    wanted: list[tuple[Codebase, str, list[str]]], members: Container[str] = ()
) -> Iterator[tuple[Codebase, str, list[Any]]]:
    """Parse the files and keep their outlines. Each one that could be parsed is given, with its packed uses."""
    if not wanted:
        return iter(())
    parsers = wanted[0][0]._parsers
    sent: list[tuple[Codebase, str]] = []
    for side in dict.fromkeys(codebase for codebase, _, _ in wanted):
        side.prefetch(path for codebase, path, _ in wanted if codebase is side)

    def jobs() -> Iterator[Job]:
        for codebase, path, names in wanted:
            source, language = codebase.source(path), language_of(path)
            if len(source) > limits.PARSE_BYTES or is_binary(source):
                reason = (
                    "it is binary" if is_binary(source) else f"it is larger than {limits.PARSE_BYTES // limits.MB} MB"
                )
                parsers.outlines[codebase._key(path)] = codebase.not_parsed[path] = reason
            elif language and path not in codebase.unreadable:
                follows = not names and bool(sent) and sent[-1][0] is not codebase
                follows = follows and sent[-1][1].rpartition("/")[2] == path.rpartition("/")[2]
                sent.append((codebase, path))
                known = parsers.outlines.get(codebase._key(path))
                if isinstance(known, Outline):
                    imports = [*map(tuple, known.imports)]
                    yield Job(language.name, parts_with(names, members, source, known), names, imports)
                else:
                    yield Job(language.name, source, names, None, follows)

    def kept(answers: Iterator[Answer]) -> Iterator[tuple[Codebase, str, list[Any]]]:
        for index, answer in enumerate(answers):
            codebase, path = sent[index]
            key = codebase._key(path)
            if isinstance(answer, str):
                codebase.not_parsed[path] = answer
                parsers.outlines.setdefault(key, answer)
                continue
            if key not in parsers.outlines:
                parsers.store.put(key, answer[0])
                parsers.outlines[key] = Outline.unpacked(marshal.loads(answer[0]))
            yield codebase, path, answer[1]

    is_for_uses = any(names for _, _, names in wanted)
    return kept(parsers.pool.run(jobs(), len(wanted), in_background=is_for_uses))
