"""Slips as findings: disabled tests, debugging code and files of secrets."""

from collections.abc import Mapping

from diffchunk.api.checks.findings import files_to_check
from diffchunk.api.checks.levels import PREFIX, Level, level_of, text_of
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.questions.range_code import RangeCode
from diffchunk.diff.document import Diff
from diffchunk.diff.model import Section
from diffchunk.diff.ranges import MINUS, PLUS
from diffchunk.disk.cache import Cache
from diffchunk.git.config import read_settings
from diffchunk.git.engine import Engine
from diffchunk.records.model import Anchor, Finding
from diffchunk.slips.model import CHECKS, DEBUG_LEFTOVERS, DISABLED_TESTS, Slips
from diffchunk.slips.secret_files import secret_files
from diffchunk.slips.suspects import Suspect, suspects_among
from diffchunk.text.plain import one_line, some

_NOT_WRITTEN_HERE = ("generated", "dependency")


def slips_in(opened: OpenDiff) -> list[Finding]:
    """The slips in the included files, at the levels that the git settings give them."""
    return slips_and_warnings(opened)[0]


def slips_and_warnings(opened: OpenDiff) -> tuple[list[Finding], list[str]]:
    """`slips_in`, with warnings about the files that could not be checked."""
    repository = opened.environment.repository
    location = opened.environment.workers.call(repository.locate) if repository else None
    settings = read_settings(location, PREFIX)
    return check_slips(opened, {check: level_of(settings, check) for check in CHECKS}, text_of(settings, "unchecked"))


def check_slips(opened: OpenDiff, levels: Mapping[str, Level], unchecked: str) -> tuple[list[Finding], list[str]]:
    """The findings, and warnings about the files that could not be checked. `unchecked` holds patterns."""
    files = files_to_check(opened, unchecked)
    with opened.diff.open() as reader:
        found = list(secret_files(reader, files))
    is_code_checked = {levels[DISABLED_TESTS], levels[DEBUG_LEFTOVERS]} != {Level.OFF}
    in_code = _in_code(opened, files) if is_code_checked else Slips()
    findings = [
        Finding(Anchor(slip.path, slip.line), slip.text, levels[slip.check].severity, check=slip.check)
        for slip in [*found, *sorted(in_code.found, key=lambda slip: (slip.path, slip.line))]
        if levels[slip.check] is not Level.OFF
    ]
    unread = [one_line(f"{path} ({reason})") for path, reason in in_code.not_parsed.items()]
    return findings, [f"Not checked for disabled tests or debugging code: {some(unread, 3)}."] if unread else []


def _in_code(opened: OpenDiff, files: list[Section]) -> Slips:
    with opened.diff.open() as reader:
        suspects = suspects_among(reader, [file for file in files if opened.category(file) not in _NOT_WRITTEN_HERE])
    if not any(each.added or each.lost_assertion for each in suspects):
        return Slips()
    environment = opened.environment
    key = opened.code.key("slips", [each.file.start for each in suspects])
    if known := environment.cache.recall_as(key, Slips):
        return known
    if opened.resolved:
        slips = environment.ask(_in_sides, opened.code.sides(), suspects)
    else:
        slips = environment.workers.call(_in_hunks, opened.diff, environment.cache, suspects)
    if not slips.may_pass:
        environment.cache.remember(key, slips)
    return slips


def _in_sides(engine: Engine, sides: RangeCode, suspects: list[Suspect]) -> Slips:
    """This runs wherever the git work does, and only there is the parsing loaded."""
    from diffchunk.code.codebase import Codebase, Parsers
    from diffchunk.git.snapshot import Snapshot
    from diffchunk.slips.in_code import slips_in_code

    paths = [name for each in suspects for name in each.file.names]
    with Parsers(sides.cache, sides.encoding) as parsers:
        old, new = (Codebase(Snapshot.of(engine, sides.resolved, side, paths), parsers) for side in ("old", "new"))
        return slips_in_code(old, new, suspects)


def _in_hunks(diff: Diff, cache: Cache, suspects: list[Suspect]) -> Slips:
    """A series of patches can change a file several times, so each section is checked by itself."""
    from diffchunk.code.codebase import Parsers
    from diffchunk.slips.in_code import slips_in_code
    from diffchunk.slips.in_hunks import Hunks

    slips = Slips()
    with Parsers(cache) as parsers, diff.open() as reader:
        for suspect in (each for each in suspects if each.added):
            old, new = (Hunks(reader, suspect.file, sign, parsers) for sign in (MINUS, PLUS))
            own = slips_in_code(old, new, [suspect])
            slips.found += own.found
            slips.not_parsed |= own.not_parsed
            slips.may_pass |= own.may_pass
    return slips
