"""Which sections go into chunks, and why the others don't."""

from collections.abc import Callable, Container, Mapping
from enum import StrEnum

from diffchunk.chunking.generated import is_generated
from diffchunk.chunking.settings import Settings
from diffchunk.chunking.whitespace import is_whitespace_only, joins_lines, seems_outside_strings
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Kind, Section
from diffchunk.disk.patterns import Patterns


class Skip(StrEnum):
    """Why a file is in no chunk."""

    EXCLUDED = "excluded"
    GENERATED = "generated"
    WHITESPACE = "whitespace"


def patterns_for(text: str, files: list[Section]) -> Patterns:
    return Patterns(text, (name for file in files for name in file.names))


def counts_as_generated(path: str, declared: Mapping[str, bool]) -> bool:
    """`declared` holds what `linguist-generated` or the file itself says, which decides first."""
    verdict = declared.get(path)
    return is_generated(path) if verdict is None else verdict


def included_by(settings: Settings, files: list[Section]) -> list[Section]:
    """The files that the include and exclude patterns leave."""
    include, exclude = (
        patterns_for(text, files) if text and text.strip(", ") else None
        for text in (settings.include_patterns, settings.exclude_patterns)
    )
    files = [file for file in files if include.matches(*file.names)] if include else files
    return [file for file in files if not exclude.matches(*file.names)] if exclude else files


def skip_reasons(
    reader: Reader,
    files: list[Section],
    included: Container[Section],
    settings: Settings,
    declared: Mapping[str, bool],
    same_strings: Callable[[list[str]], set[str]] | None = None,
) -> dict[Section, Skip]:
    """`same_strings` gives those of some paths whose strings are the same on both sides, if whole files can be had."""
    reasons, spaced = {}, []
    for file in files:
        if file not in included:
            reasons[file] = Skip.EXCLUDED
        elif settings.skip_generated and counts_as_generated(file.path, declared):
            reasons[file] = Skip.GENERATED
        elif settings.skip_trivial and is_whitespace_only(reader, file):
            spaced.append(file)
    spaced = [file for file in spaced if not joins_lines(reader, file)]
    proven = same_strings([file.path for file in spaced]) if same_strings and spaced else set()
    for file in spaced:
        if file.path in proven if same_strings else seems_outside_strings(reader, file):
            reasons[file] = Skip.WHITESPACE
    return reasons


def served(sections: list[Section], files: Container[Section]) -> list[Section]:
    """These files, and the notes, except for those that lead only to other files."""
    with_files = {section.commit for section in sections if section.path}
    with_served_files = {section.commit for section in sections if section in files}
    nothing_served = bool(with_files) and not with_served_files

    def is_served(section: Section) -> bool:
        if section.path:
            return section in files
        if section.kind is Kind.NOTICE:
            return True
        return not nothing_served and (section.commit in with_served_files or section.commit not in with_files)

    return list(filter(is_served, sections))
