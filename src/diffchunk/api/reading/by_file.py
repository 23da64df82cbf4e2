"""Reading a diff one file at a time, whether the file is skipped or not."""

import difflib
from collections.abc import Callable, Iterator

from diffchunk.api.environment import Environment
from diffchunk.api.reading.pages import DEFAULT_FORMAT, FORMATS, Pages
from diffchunk.chunking.budget import Budget
from diffchunk.chunking.cut import Cutter
from diffchunk.chunking.pack import Layout
from diffchunk.chunking.settings import Settings
from diffchunk.diff.document import Diff, Lines
from diffchunk.diff.model import Hunk, Section
from diffchunk.diff.trim import trim, trim_by
from diffchunk.disk.patterns import Patterns
from diffchunk.errors import DiffchunkError, SourceChanged, require_at_least, require_choice
from diffchunk.sources.loading import Loader
from diffchunk.text.plain import clip, some
from diffchunk.text.spelling import FOR_AGENTS, Spelling

_NO_LINE_LIMIT = 1 << 60
_KEPT = 8


class ByFile:
    def __init__(self, diff: Diff, settings: Settings, environment: Environment) -> None:
        self._diff = diff
        self._settings = settings
        self._environment = environment
        self._kept: dict[object, Pages] = {}
        self.sections = diff.by_path

    def find(self, name: str, spelling: Spelling = FOR_AGENTS) -> str:
        """The path of the one file that a name or a pattern stands for."""
        if name in self.sections:
            return name
        names = {path: [n for section in found for n in section.names] for path, found in self.sections.items()}
        patterns = Patterns(name, (n for both in names.values() for n in both))
        paths = [path for path, both in names.items() if patterns.matches(*both)]
        if len(paths) == 1:
            return paths[0]
        if paths:
            raise DiffchunkError(f"{clip(name, 100)!r} matches {len(paths)} files: {some(paths)}.", "Name one of them.")
        tail = name.replace("\\", "/")
        near = [path for path in names if tail.endswith("/" + path)]
        near = near or difflib.get_close_matches(name[:300], list(names)[:5000], 3)
        hint = f"Did you mean {' or '.join(near[:3])}?" if near else f"See {spelling.call('list_files')}."
        raise DiffchunkError(f"No file in the diff matches {clip(name, 100)!r}.", hint)

    def parts(self, path: str, format: str, context: int | None, room: Budget | None = None) -> Pages:
        """A file cut to fit replies. Unlike a chunk, it goes on with the rest of a long line."""
        require_choice("format", format, FORMATS)
        require_at_least("context_lines", context or 0, 0)
        settings, repository = self._settings, self._environment.repository
        context = settings.context_lines if context is None else context
        if repository and context is not None and context != settings.built_context:
            diff = self._built(path, context)
            return self._laid_out(diff, diff.sections, format, None, room)
        key = (path, format, None if repository else context, room)
        pages = self._kept.get(key) or self._laid_out(self._diff, self.sections[path], *key[1:])
        # Threads share the kept pages without a lock, so the dictionary is replaced and never changed.
        self._kept = dict([*self._kept.items()][-_KEPT:]) | {key: pages}
        return pages

    def parts_cut_by(self, path: str, format: str, cut: Callable[[Lines], Iterator[Lines]]) -> Pages:
        """A file of a range, with the context that `cut` leaves of all there is."""
        require_choice("format", format, FORMATS)
        diff = self._built(path, _NO_LINE_LIMIT)
        with diff.open() as reader:
            sections = [trim_by(reader, section, cut) for section in diff.sections]
        return self._laid_out(diff, sections, format, None, None)

    def where_line_starts(self, section: Section, hunk: Hunk, spelling: Spelling) -> str:
        layout = self.parts(section.path, DEFAULT_FORMAT, None).layout
        part = 1 if layout.cramped else layout.number_at_offset(hunk.start)
        return f"see {spelling.part_of_file(section.path, part)}"

    def _built(self, path: str, context: int) -> Diff:
        repository = self._environment.repository
        assert repository
        names = frozenset(name for section in self.sections[path] for name in section.names)
        built = self._environment.workers.call(repository.build, context, self._settings.encoding, names)
        environment = self._environment
        diff = Loader(environment.cache, environment.workers, self._settings.cutter(environment.room)).built(built).diff
        if not diff.sections:
            raise SourceChanged
        return diff

    def _laid_out(
        self, diff: Diff, sections: list[Section], format: str, context: int | None, room: Budget | None
    ) -> Pages:
        room = room or self._environment.room
        with diff.open() as reader:
            if context is not None:
                sections = [trim(reader, section, context) for section in sections]
            cutter = Cutter.of(room, _NO_LINE_LIMIT, numbered=format != "raw", whole_lines=True)
            layout = Layout((cutter.cut(reader, section) for section in sections), cutter.room)
        return Pages(diff, layout, "part", lambda *_: "in the next parts")
