"""The second layer of an open diff: its chunks, which are cut on first use."""

from collections import Counter
from functools import cached_property

from diffchunk.api.reading.diff_files import DiffFiles
from diffchunk.api.reading.pages import DEFAULT_FORMAT, Pages
from diffchunk.api.results import ChunkInfo, FileInfo
from diffchunk.chunking.budget import Budget
from diffchunk.chunking.pack import Layout
from diffchunk.chunking.selection import Skip, served, skip_reasons
from diffchunk.diff.model import Section
from diffchunk.diff.tokens import to_tokens
from diffchunk.records.served_lines import Served
from diffchunk.work.progress import holding


class ChunkedDiff(DiffFiles):
    _chunked: tuple[dict[Section, Skip], Pages] | None = None

    @property
    def served(self) -> Served:
        """The memory of which changed lines have been served."""
        return self._environment.served

    @property
    def skipped(self) -> dict[Section, Skip]:
        """Why each file that is in no chunk is not."""
        return self._chunks()[0]

    @property
    def pages(self) -> Pages:
        """The chunks."""
        return self._chunks()[1]

    @property
    def chunk_count(self) -> int:
        """How many chunks there are. They are numbered from 1."""
        return len(self.pages)

    @cached_property
    def total_lines(self) -> int:
        """How many lines all chunks have in the raw format."""
        return sum(chunk.lines for chunk in self.pages.layout.chunks)

    @cached_property
    def total_tokens(self) -> int:
        """What all chunks cost in the raw format."""
        return sum(to_tokens(chunk.weight) for chunk in self.pages.layout.chunks)

    @cached_property
    def skip_counts(self) -> dict[str, int]:
        """How many files are in no chunk, for each reason."""
        return dict(Counter(reason.value for reason in self.skipped.values()))

    def files(self, pattern: str = "") -> list[FileInfo]:
        """Every file section in order, skipped ones too."""
        return [self.describe(section) for section in self.matching(pattern)]

    def describe(self, file: Section) -> FileInfo:
        """What is known about one of the `sections`."""
        skip = self.skipped.get(file)
        return FileInfo(
            path=file.path,
            status=file.status,
            additions=file.additions,
            deletions=file.deletions,
            binary=file.binary,
            old_path=file.old_path,
            skipped=skip and skip.value,
            category=self.category(file),
            chunks=self.pages.layout.numbers_of(file),
            commit=file.commit,
            stage=self.stage(file),
        )

    def chunk(self, number: int) -> ChunkInfo:
        """What a chunk holds, without its text."""
        chunk = self.pages.chunk(number)
        files: Counter[str] = Counter()
        for piece in chunk.pieces:
            if piece.section.path:
                files[piece.section.path] += piece.lines
        return ChunkInfo(number, dict(files), chunk.lines, to_tokens(chunk.weight), chunk.part)

    def chunk_text(self, number: int, format: str = DEFAULT_FORMAT) -> str:
        """A chunk's text, with no heading."""
        return self.pages.text(number, format)

    def unread_chunks(self) -> list[int]:
        """The chunks that hold a changed line which no tool has served yet."""
        numbers = range(1, self.chunk_count + 1)
        return [number for number in numbers if not (self.served and self.served.has(self.pages.marks(number)))]

    def file_text(self, name: str, format: str = DEFAULT_FORMAT, context_lines: int | None = None) -> str:
        """One file's whole diff, whether it is skipped or not, and however long."""
        parts = self.by_file.parts(self.by_file.find(name), format, context_lines, Budget.of(0))
        return "".join(parts.text(number, format) for number in range(1, len(parts) + 1))

    def _chunks(self) -> tuple[dict[Section, Skip], Pages]:
        """They are made on first use, since the digest and the symbols need none."""
        with holding(self._lock):
            self._chunked = self._chunked or self._cut_into_chunks()
            return self._chunked

    def _cut_into_chunks(self) -> tuple[dict[Section, Skip], Pages]:
        loaded, settings = self._loaded, self.settings
        same_strings = self.code.same_strings if loaded.built else None
        cutter = settings.cutter(self._environment.room)
        with self.diff.open() as reader:
            included = set(self.included)
            skipped = skip_reasons(reader, self.sections, included, settings, self._facts.generated, same_strings)
            wanted = served(self._with_notes, included.difference(skipped))
            layout = Layout(loaded.cuts.take(cutter, reader, wanted), cutter.room)
        return skipped, Pages(self.diff, layout, "chunk", self.by_file.where_line_starts)
