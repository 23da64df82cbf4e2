"""Which sections go into chunks, and why the others don't."""

from collections.abc import Mapping

from diffchunk.chunking.generated import is_generated
from diffchunk.chunking.settings import Settings
from diffchunk.chunking.whitespace import is_whitespace_only
from diffchunk.diff.document import Reader
from diffchunk.diff.model import NOTICE, Section
from diffchunk.patterns import Patterns


def patterns_for(text: str, files: list[Section]) -> Patterns:
    return Patterns(text, (name for file in files for name in file.names))


def counts_as_generated(path: str, declared: Mapping[str, bool]) -> bool:
    """`declared` holds what `linguist-generated` says, which decides first."""
    verdict = declared.get(path)
    return is_generated(path) if verdict is None else verdict


def skip_reasons(
    reader: Reader, files: list[Section], settings: Settings, declared: Mapping[str, bool]
) -> dict[Section, str]:
    include, exclude = (
        patterns_for(text, files) if text and text.strip(", ") else None
        for text in (settings.include_patterns, settings.exclude_patterns)
    )
    reasons = {}
    for file in files:
        if (include and not include.matches(*file.names)) or (exclude and exclude.matches(*file.names)):
            reasons[file] = "excluded"
        elif settings.skip_generated and counts_as_generated(file.path, declared):
            reasons[file] = "generated"
        elif settings.skip_trivial and is_whitespace_only(reader, file):
            reasons[file] = "whitespace"
    return reasons


def served(sections: list[Section], skipped: Mapping[Section, str]) -> list[Section]:
    """The files that are not skipped, and the notes, but for those that lead only to skipped files."""
    commits = {section.commit for section in sections if section.path}
    alive = {section.commit for section in sections if section.path and section not in skipped}
    dead = commits - alive if alive or not commits else {section.commit for section in sections}
    return [s for s in sections if (s not in skipped if s.path else s.commit not in dead or s.facts == NOTICE)]
