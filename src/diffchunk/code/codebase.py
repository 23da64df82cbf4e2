"""The code of one snapshot, read and parsed as it is needed. All facts are cached by blob."""

import codecs
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import msgspec

from diffchunk import limits
from diffchunk.chunking.generated import is_generated
from diffchunk.code.facts import Failure, Outline, Reference, Symbol
from diffchunk.code.language import Language, language_for, language_of
from diffchunk.code.marks import Marks
from diffchunk.code.parsing.messages import Job, Task
from diffchunk.code.parsing.pool import ParserPool
from diffchunk.code.parsing.store import FactStore
from diffchunk.code.parsing.trimming import trimmed
from diffchunk.code.structure import Structure
from diffchunk.code.words import main_word, words_of
from diffchunk.disk.cache import Cache, key_of
from diffchunk.git.engine import MissingObject
from diffchunk.git.patch import is_binary, recoded
from diffchunk.git.snapshot import TooLarge
from diffchunk.work import progress

_KEPT_BYTES = 10 * limits.MB
_FEW_WORDS = 12  # Up to this many, looking for each word is quicker than splitting a file's list of words.
_decode_outline = msgspec.msgpack.Decoder(Outline).decode
_decode_pair = msgspec.msgpack.Decoder(tuple[msgspec.Raw, msgspec.Raw]).decode
_decode_references = msgspec.msgpack.Decoder(dict[str, list[Reference]]).decode


class Definition(NamedTuple):
    """A symbol, and the file that it stands in."""

    path: str
    symbol: Symbol

    @property
    def language(self) -> Language:
        return language_for(self.path)

    def __hash__(self) -> int:
        return hash((self.path, self.symbol.name, self.symbol.line))


class Files(Protocol):
    """The files of one side, such as a `Snapshot`."""

    @property
    def files(self) -> dict[str, str]:
        """An id of each file's content, by its path."""

    def read(self, path: str) -> bytes: ...

    def prefetch(self, paths: Iterable[str]) -> None:
        """Get ready to read many files."""


class Parsers:
    """The processes and the facts that several snapshots share. Use it in a `with` block."""

    def __init__(self, cache: Cache, encoding: str | None = None) -> None:
        self.encoding = encoding
        self.pool = ParserPool()
        self.store = FactStore(cache)
        self.outlines: dict[str, Outline | Failure] = {}
        self.words: dict[str, bytes] = {}  # The distinct words of a file, each with a space on both sides.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.close()
        self.store.close()


class Codebase:
    def __init__(self, snapshot: Files, parsers: Parsers) -> None:
        self.files = snapshot.files
        self.not_parsed: dict[str, Failure] = {}
        self.unreadable: set[str] = set()  # The repository lacks their content.
        self._snapshot, self._parsers = snapshot, parsers
        self._outlines: dict[str, Outline | None] = {}
        self._sources: dict[str, bytes] = {}
        self._kept_bytes = 0
        self._words: dict[str, dict[str, bytes]] = {}  # By group and path.
        self._files_with: dict[tuple[str, str], list[str]] = {}

    @cached_property
    def code_files(self) -> dict[str, Language]:
        """The files that have a parser, and are neither bundles nor build output."""
        return {path: language for path in self.files if (language := language_of(path)) and not is_generated(path)}

    def source(self, path: str) -> bytes:
        if path not in self._sources:
            if self._kept_bytes > _KEPT_BYTES:
                self._sources, self._kept_bytes = {}, 0
            self._sources[path] = self._read(path)
            self._kept_bytes += len(self._sources[path])
        return self._sources[path]

    def prefetch(self, paths: Iterable[str]) -> None:
        self._snapshot.prefetch(paths)

    def outline(self, path: str) -> Outline | None:
        if path not in self._outlines and path in self.files and language_of(path):
            self.load([path])
        return self._outlines.get(path)

    def load(self, paths: Iterable[str], names: Mapping[str, set[str]] | None = None) -> None:
        """Get the outlines of many files at once, which keeps all parser processes busy.

        `names` has those whose `references` will be asked for. A file that must be parsed now is not parsed again then.
        """
        outlines, store = self._parsers.outlines, self._parsers.store
        keys = {p: self._key(p) for p in paths if p not in self._outlines and p in self.files and language_of(p)}
        for key in keys.values():
            if key not in outlines and (packed := store.get(key)):
                outlines[key] = _decode_outline(packed)
        missing = {key: path for path, key in keys.items() if key not in outlines}
        wanted = {path: sorted(names.get(path, ())) if names else [] for path in missing.values()}
        for path, answer in self._ask(Task.OUTLINE, wanted):
            if isinstance(answer, Failure):
                outlines[keys[path]] = answer
                continue
            packed, references = map(bytes, _decode_pair(answer))
            outlines[keys[path]] = _decode_outline(packed)
            store.put(keys[path], packed)
            if wanted[path]:
                store.put(f"references {keys[path]}", references)
        for path, key in keys.items():
            found = outlines[key]
            self._outlines[path] = found if isinstance(found, Outline) else None
            if isinstance(found, Failure):
                self.not_parsed[path] = found

    def references(self, wanted: dict[str, set[str]]) -> dict[str, dict[str, list[Reference]]]:
        """The references to some names in each of some files, by name. Only new names are looked for again."""
        store, found = self._parsers.store, {}
        for path in filter(self.outline, wanted):
            found[path] = _decode_references(store.get(f"references {self._key(path)}") or b"\x80")
        missing = {path: sorted(names) for path, known in found.items() if (names := wanted[path].difference(known))}
        for path, answer in self._ask(Task.REFERENCES, missing):
            if isinstance(answer, bytes):
                found[path] |= _decode_references(answer)
                store.put(f"references {self._key(path)}", msgspec.msgpack.encode(found[path]))
        return {path: {name: known.get(name, []) for name in sorted(wanted[path])} for path, known in found.items()}

    def structures(self, wanted: dict[str, list[int]]) -> dict[str, Structure]:
        """The structure of some files, with the shapes of some lines. A file that fails is left out."""
        store = self._parsers.store
        keys = {path: f"structure {key_of(self._key(path), lines)}" for path, lines in wanted.items()}
        found = {path: packed for path, key in keys.items() if (packed := store.get(key))}
        for path, answer in self._ask(Task.STRUCTURE, {path: wanted[path] for path in wanted if path not in found}):
            if isinstance(answer, bytes):
                store.put(keys[path], answer)
                found[path] = answer
        return {path: msgspec.msgpack.decode(packed, type=Structure) for path, packed in found.items()}

    def marks(self, paths: Iterable[str]) -> dict[str, Marks]:
        """What some files say about their tests and about debugging. A file that fails is in `not_parsed`."""
        answers = list(self._ask(Task.MARKS, dict.fromkeys(paths, ())))
        self.not_parsed |= {path: failure for path, failure in answers if isinstance(failure, Failure)}
        return {path: msgspec.msgpack.decode(data, type=Marks) for path, data in answers if isinstance(data, bytes)}

    def files_with(self, group: str, names: Collection[str]) -> dict[str, list[str]]:
        """For each name, the files of a group of languages whose text has it. No file is parsed for this."""
        new = {main_word(name).encode() for name in names if (group, main_word(name)) not in self._files_with}
        found: dict[bytes, list[str]] = defaultdict(list)
        if len(new) > _FEW_WORDS:
            for path, words in self._words_in(group).items():
                for word in new.intersection(words.split()):
                    found[word].append(path)
        else:
            for word in new:
                spaced = b" %s " % word
                found[word] = [path for path, words in self._words_in(group).items() if spaced in words]
        self._files_with |= {(group, word.decode()): found[word] for word in new}
        return {name: self._files_with[group, main_word(name)] for name in names}

    def has_word(self, path: str, name: str) -> bool:
        return b" %s " % main_word(name).encode() in self._words_in(language_for(path).group).get(path, b"")

    def definitions(self, group: str, short_name: str, near: str = "") -> list[Definition]:
        """Every definition of a name, local ones too. With `near`, only files that have that word are looked at."""
        paths = self.files_with(group, [short_name])[short_name]
        paths = [path for path in paths if self.has_word(path, near)] if near else paths
        self.load(paths)
        outlines = ((path, self.outline(path)) for path in paths)
        return [Definition(path, symbol) for path, found in outlines if found for symbol in found.called(short_name)]

    def members(self, owner: Definition) -> list[Symbol]:
        outline = self.outline(owner.path)
        return outline.members(owner.symbol) if outline else []

    def set_outline(self, path: str, outline: Outline) -> None:
        """Take this in place of what parsing the file would give."""
        self._outlines[path] = outline

    def leave_out(self, paths: Iterable[str], reason: str) -> None:
        """Say nothing about these files, nor about what they may define."""
        for path in self.files.keys() & filter(language_of, paths):
            self._outlines[path], self.not_parsed[path] = None, Failure(reason)

    def _words_in(self, group: str) -> dict[str, bytes]:
        if group not in self._words:
            known, store = self._parsers.words, self._parsers.store
            keys = {path: f"words {self._key(path)}" for path, its in self.code_files.items() if its.group == group}
            known |= {key: words for key in keys.values() if key not in known and (words := store.get(key))}
            missing = [path for path, key in keys.items() if key not in known]
            self.prefetch(missing)
            for done, path in enumerate(missing):
                progress.report("Reading the code", done, len(missing))
                known[keys[path]] = b" %s " % b" ".join(words_of(self.source(path)))
                if path not in self.unreadable:
                    store.put(keys[path], known[keys[path]])
            self._words[group] = {path: known[key] for path, key in keys.items()}
        return self._words[group]

    def _ask(
        self, task: Task, wanted: dict[str, list[str]] | dict[str, list[int]] | dict[str, tuple[()]]
    ) -> Iterator[tuple[str, bytes | Failure]]:
        """Have the parsers work on some files. Those that can't be sent come last."""
        self.prefetch(wanted)
        sent: list[str] = []
        refused: list[tuple[str, Failure]] = []

        def jobs() -> Iterator[Job]:
            for path, details in wanted.items():
                source = self.source(path)
                if failure := self._why_not_parsed(path, source):
                    refused.append((path, failure))
                else:
                    sent.append(path)
                    if task is Task.REFERENCES and (outline := self.outline(path)):
                        source = trimmed(source, outline, [*map(str, details)])
                    yield Job(task, language_for(path).name, source, list(details), limits.PARSE_SECONDS)

        for index, answer in enumerate(self._parsers.pool.run(jobs(), len(wanted)) if wanted else ()):
            if isinstance(answer, Failure):
                self.not_parsed[sent[index]] = answer
            yield sent[index], answer
        yield from refused

    def _why_not_parsed(self, path: str, source: bytes) -> Failure | None:
        if len(source) > limits.PARSE_BYTES:
            return Failure(f"it is larger than {limits.PARSE_BYTES // limits.MB} MB")
        return self.not_parsed.get(path) or (Failure("it is binary") if is_binary(source) else None)

    def _read(self, path: str) -> bytes:
        """A file that is too large to read counts as a long text with no words."""
        try:
            data = self._snapshot.read(path).removeprefix(codecs.BOM_UTF8)
        except TooLarge:
            return b" " * (limits.PARSE_BYTES + 1)
        except MissingObject:
            self.unreadable.add(path)
            if language_of(path):
                self.not_parsed[path] = Failure("the repository lacks its content", may_pass=True)
            return b""
        return recoded(data, self._parsers.encoding) if self._parsers.encoding else data

    def _key(self, path: str) -> str:
        return f"{language_for(path).name} {self.files[path]} {self._parsers.encoding or ''}"
