"""From the model to entries, in the order that helps a reader who stops early."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from diffchunk.chunking.budget import Budget
from diffchunk.diff.facts import file_facts, in_brackets
from diffchunk.digest.model import TITLES, Digest, Fate, FileDigest, Kind, Repeat, Topic
from diffchunk.digest.reading import Reading, Run
from diffchunk.digest.text.callers import with_callers
from diffchunk.digest.text.entries import Entry, Row
from diffchunk.digest.text.imports import ImportWriter
from diffchunk.digest.text.named import named_entries, rename_entry
from diffchunk.digest.text.places import FileWriter
from diffchunk.digest.text.repeats import oddity_entry, repeat_entry
from diffchunk.text.plain import one_line

_ORDER = {topic: at for at, topic in enumerate(TITLES)}


@dataclass
class DigestWriter:
    """`scope` has the indexes of the files to write. Code that moved out of them is followed to its new place."""

    digest: Digest
    scope: Container[int]
    reading: Reading
    runs: dict[int, list[Run]]
    all_callers: bool = False  # Otherwise only a changed signature has its callers named.

    def entries(self, room: Budget | None = None) -> list[Entry]:
        """With `room`, short functions come whole as far as the entries then fit in it."""
        entries = self._entries(())
        if room and not (left := room.less(_text(entries))).overdrawn:
            entries = self._entries(self._functions_that_fit(left))
        return entries

    def fits(self, room: Budget) -> bool:
        return room.fits(_text(self._entries(())))

    @cached_property
    def _repeats(self) -> dict[int, Repeat]:
        return {repeat.number: repeat for repeat in self.digest.repeats}

    @cached_property
    def _files(self) -> list[FileDigest]:
        return [file for file in self.digest.files if any(index in self.scope for index in _told_of(file))]

    def _entries(self, whole: Container[int]) -> list[Entry]:
        digest, in_scope = self.digest, [file for file in self.digest.files if file.index in self.scope]
        imports = ImportWriter(in_scope)
        by_file = {file.index: entry for file in self._files if (entry := self._file_entry(file, imports, whole))}
        # A slip is easiest to miss in code that moved, so those files come first among the edits.
        first = {file.index for file in self._files if file.topic is Topic.EDITS and _has_edited_move(file)}
        without_heading = [file for file in in_scope if file.index not in by_file]
        files = {file.index: file for file in digest.files}
        others = [
            *map(oddity_entry, digest.oddities),
            *(map(repeat_entry, digest.repeats) if self.reading.folds_repeats else ()),
            *(rename_entry(renamed, files) for renamed in digest.renamed),
        ]
        entries = [
            *(
                [Entry(Topic.MESSAGES, "", [], [Row("", f"> {line}") for line in digest.messages])]
                if digest.messages
                else []
            ),
            *sorted(by_file.values(), key=lambda entry: entry.files[0] not in first),
            *(entry for entry in others if any(index in self.scope for index in entry.files)),
            *imports.entries(without_heading),
            *named_entries(without_heading, self.runs),
        ]
        return sorted(entries, key=lambda entry: _ORDER[entry.topic])

    def _file_entry(self, file: FileDigest, imports: ImportWriter, whole: Container[int]) -> Entry | None:
        rows = [Row("", f"> {line}") for line in file.header] + FileWriter(
            file, self.reading, self._repeats, whole
        ).rows()
        rows = with_callers(rows, file, only_signatures=not self.all_callers)
        is_whole = file.status in ("added", "deleted")
        is_only_named = file.status == "deleted" and all(
            edit.fate is not Fate.SHOWN and not edit.removed for edit in file.edits()
        )
        if file.is_generated or is_only_named or not (rows or (file.remarks and not is_whole)):
            return None
        if file.index in self.scope and (summary := imports.summary(file)):
            rows.insert(0, Row("", f"imports: {summary}"))
        status = {"added": "new", "modified": ""}.get(file.status, file.status)
        facts = in_brackets(file_facts(status, file.remarks, is_binary=file.is_binary, commit=file.commit))
        heading = " ".join(filter(None, [one_line(file.path), facts]))
        return Entry(file.topic, heading, _told_of(file), rows or [Row("", "no other change")])

    def _functions_that_fit(self, room: Budget) -> set[int]:
        """The ids of the places, those of source and the cheapest first."""
        chosen = set()
        for _, _, extra, place in sorted(self._extra_texts()):
            if not (left := room.less(extra)).overdrawn:
                room = left
                chosen.add(place)
        return chosen

    def _extra_texts(self) -> Iterator[tuple[bool, int, str, int]]:
        for file in self._files:
            for place in (place for place in file.places if place.whole and not place.is_rewritten):
                short, long = (
                    [text for text, _ in FileWriter(file, self.reading, self._repeats, whole).texts_alone(place)]
                    for whole in ((), {id(place)})
                )
                printed = {"".join(text.split()) for text in short}
                extra = "".join(f"{text}\n" for text in long if "".join(text.split()) not in printed)
                # The rows that were there already are indented further once the function's first line stands above.
                yield file.category != "source", len(extra), extra + " \t" * len(short), id(place)


def _told_of(file: FileDigest) -> list[int]:
    return list(dict.fromkeys([file.index, *(edit.old_file for edit in file.edits())]))


def _has_edited_move(file: FileDigest) -> bool:
    return any(edit.is_moved and edit.fate is Fate.SHOWN and edit.kind is not Kind.ARRIVED for edit in file.edits())


def _text(entries: list[Entry]) -> str:
    """About what the entries come to, with their headings."""
    lines = [f"# {TITLES[topic]}" for topic in {entry.topic for entry in entries}]
    for entry in entries:
        lines += [f"## {entry.heading}", *(f"@ {place}" for place in {row.place for row in entry.rows} if place)]
        lines += [row.text for row in entry.rows]
    return "\n".join(lines)
