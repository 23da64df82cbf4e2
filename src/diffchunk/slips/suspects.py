"""Which files of a diff are worth parsing. Only those whose changed lines hold a telling word are."""

from dataclasses import dataclass
from functools import cache

from diffchunk.analysis.search import Search
from diffchunk.analysis.testing_paths import is_test
from diffchunk.code.language import language_of
from diffchunk.code.marks import rules_of
from diffchunk.diff.document import Reader
from diffchunk.diff.model import Section

_search = cache(Search)


@dataclass(frozen=True)
class Suspect:
    """A changed file, with the numbers of its lines that hold a telling word."""

    file: Section
    added: set[int]
    removed: set[int]
    lost_assertion: bool  # A removed line may be an assertion of a test.


def suspects_among(reader: Reader, files: list[Section]) -> list[Suspect]:
    suspects = (_suspect(reader, file) for file in files)
    return [each for each in suspects if each and (each.added or each.removed or each.lost_assertion)]


def _suspect(reader: Reader, file: Section) -> Suspect | None:
    if not (language := language_of(file.path)):
        return None
    rules = rules_of(language)
    lines: dict[str, set[int]] = {"+": set(), "-": set()}
    for match in _search(rules.words).matches(reader, [file]):
        lines[match.sign].add(match.line)
    has_tests = file.deletions and file.status != "deleted" and (rules.tests_in_source or is_test(file.path))
    lost_assertion = has_tests and any(_search(rules.assertion_words, "removed").matches(reader, [file]))
    return Suspect(file, lines["+"], lines["-"], bool(lost_assertion))
