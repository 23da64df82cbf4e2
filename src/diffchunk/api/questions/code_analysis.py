"""What an open diff knows about its code. It is worked out on first use, once for all scopes, and then cached."""

import difflib
import threading
from collections.abc import Callable

import msgspec

from diffchunk.api.environment import Environment
from diffchunk.api.questions.range_code import RangeCode
from diffchunk.api.questions.surroundings import Surroundings, find_surroundings
from diffchunk.changes.files import FileChange
from diffchunk.changes.model import BrokenUses, SymbolReport
from diffchunk.code.facts import Symbol
from diffchunk.code.language import language_of
from diffchunk.diff.model import Section
from diffchunk.digest.model import Digest
from diffchunk.disk.cache import key_of
from diffchunk.errors import DiffchunkError
from diffchunk.explain.model import Answer, Aspect
from diffchunk.sources.loading import Loaded
from diffchunk.text.plain import clip, some
from diffchunk.version import __version__
from diffchunk.work.progress import holding


class CodeAnalysis:
    def __init__(
        self, loaded: Loaded, encoding: str | None, environment: Environment, category: Callable[[Section], str]
    ) -> None:
        self._loaded, self._encoding, self._environment, self._category = loaded, encoding, environment, category
        self._report: SymbolReport | None = None
        self._digests: dict[frozenset[int], tuple[Digest, BrokenUses]] = {}
        self._retried_gaps: list[set[str]] = []
        self._lock = threading.Lock()

    def report(self) -> SymbolReport:
        with holding(self._lock):
            self._report = self._report or self._recalled_or_made()
            return self._report

    def digest(self, generated: frozenset[int]) -> tuple[Digest, BrokenUses]:
        """`generated` has the indexes of the sections that are only to be named."""
        if made := self._digests.get(generated):
            return made
        with holding(self._lock):
            if generated not in self._digests:
                self._digests[generated] = self._recalled_or_made_digest(generated)
            return self._digests[generated]

    def forget_degraded_digests(self) -> None:
        """The same gaps get one more try, so that a file which always fails doesn't cost a digest each time."""
        for generated, made in list(self._digests.items()):
            if (gaps := _passing_gaps(*made)) and gaps not in self._retried_gaps:
                with holding(self._lock):
                    self._retried_gaps.append(gaps)
                    self._digests.pop(generated, None)

    def broken(self, incoming: tuple[str, ...]) -> BrokenUses:
        names = (name for section in self._loaded.diff.sections for name in section.names)
        if not (self._loaded.built and any(map(language_of, names))):
            return BrokenUses()
        return self._environment.ask(self.sides().broken, list(self.changes().values()), incoming)

    def explain(self, asked: list[str], aspects: list[Aspect]) -> list[Answer]:
        cache, keys = self._environment.cache, {name: self.key("explain", name, aspects) for name in asked}
        known = {name: answer for name, key in keys.items() if (answer := cache.recall_as(key, Answer))}
        if missing := [name for name in asked if name not in known]:
            answers = self._environment.ask(self.sides().explain, list(self.changes().values()), missing, aspects)
            for name, answer in zip(missing, answers, strict=True):
                known[name] = answer
                if answer.explanation and not answer.explanation.is_partial:
                    cache.remember(keys[name], answer)
        return [known[name] for name in asked]

    def surroundings(self) -> Surroundings:
        cache, key = self._environment.cache, self.key("surroundings")
        if not (found := cache.recall_as(key, Surroundings)):
            found = self._environment.ask(find_surroundings, self.sides().resolved, list(self.changes().values()))
            cache.remember(key, found)
        return found

    def symbols(self, side: str, path: str) -> list[Symbol]:
        """The definitions in one file of a range."""
        found = self._environment.ask(self.sides().symbols, side, path)
        if isinstance(found, str):
            raise DiffchunkError(f"The definitions in {path} are not known: {found}.", "Read it by lines.")
        return found

    def definitions(self, side: str, path: str, name: str) -> list[Symbol]:
        symbols = self.symbols(side, path)
        wanted = name.strip().removesuffix("()").replace("::", ".")
        found = [symbol for symbol in symbols if symbol.name == wanted]
        found = found or [symbol for symbol in symbols if symbol.name.endswith("." + wanted)]
        if len(names := list(dict.fromkeys(symbol.name for symbol in found))) > 1:
            raise DiffchunkError(f"{path} has several definitions of {wanted}: {some(names, 10)}.", "Name one of them.")
        if not found:
            known = [symbol.name for symbol in symbols if not symbol.local]
            near = difflib.get_close_matches(wanted[:200], known[:5000], 3)
            hint = f"Did you mean {' or '.join(near)}?" if near else f"It defines {some(known, 20) or 'nothing'}."
            raise DiffchunkError(f"{path} does not define {clip(name, 100)!r} on the {side} side.", hint)
        return found

    def same_strings(self, paths: list[str]) -> set[str]:
        """Those of some modified files in which no whitespace changed inside a string."""
        cache, key = self._environment.cache, self.key("strings", paths)
        if (found := cache.recall(key)) is None:
            cache.remember(key, found := self._environment.ask(self.sides().same_strings, paths))
        return set(found)

    def changes(self) -> dict[int, FileChange]:
        """The changed files, by the index of their sections."""
        return {
            index: FileChange(
                None if file.status in ("added", "copied") else file.old_path or file.path,
                None if file.status == "deleted" else file.path,
                self._category(file),
            )
            for index, file in enumerate(self._loaded.diff.sections)
            if file.path
        }

    def key(self, *purpose: object) -> str:
        """A key for the cache that changes with either side. A range's unchanged files count too."""
        built, diff = self._loaded.built, self._loaded.diff
        source = built.entry.key if built else (str(self._loaded.store.path), self._loaded.store.signature)
        return key_of(*purpose, __version__, source, diff.checksum, self._encoding)

    def sides(self) -> RangeCode:
        assert self._loaded.built
        return RangeCode(self._loaded.built.resolved, self._environment.cache, self._encoding)

    def _recalled_or_made(self) -> SymbolReport:
        cache, key = self._environment.cache, self.key("symbols")
        if known := cache.recall_as(key, SymbolReport):
            return known
        if self._loaded.built:
            report = self._environment.ask(self.sides().report, list(self.changes().values()))
        else:
            from diffchunk.changes.partial import report_of_hunks

            report = report_of_hunks(self._loaded.diff, cache, self.changes())
        if not any(file.may_pass for file in report.not_parsed):
            cache.remember(key, report)
        return report

    def _recalled_or_made_digest(self, generated: frozenset[int]) -> tuple[Digest, BrokenUses]:
        cache, key = self._environment.cache, self.key("digest", sorted(generated))
        if known := cache.recall_as(key, tuple[Digest, BrokenUses]):
            return known
        arguments = self._loaded.diff, self.changes(), set(generated)
        if self._loaded.built:
            packed, broken = self._environment.ask(self.sides().digest, *arguments)
        else:
            from diffchunk.digest.build import packed_digest

            packed, broken = self._environment.workers.call(packed_digest, *arguments, cache), BrokenUses()
        digest = msgspec.msgpack.decode(packed, type=Digest)
        if not _passing_gaps(digest, broken):
            cache.remember(key, (msgspec.Raw(packed), broken))
        return digest, broken


def _passing_gaps(digest: Digest, broken: BrokenUses) -> set[str]:
    """The files that a digest lacks for a reason which may pass."""
    return {*digest.unread, *(file.path for file in broken.not_parsed if file.may_pass)}
