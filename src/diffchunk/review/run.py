"""One review, from the source to the verdict."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from diffchunk.analysis.dependencies import Manifest
from diffchunk.api.checks.findings import findings_of, with_recorded
from diffchunk.api.checks.levels import PREFIX, Level
from diffchunk.api.checks.slips import check_slips
from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.questions.merging import Merge
from diffchunk.api.results import FileInfo
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.changes.model import BrokenUse
from diffchunk.chunking.settings import Settings
from diffchunk.disk.patterns import Patterns
from diffchunk.errors import DiffchunkError
from diffchunk.git import requests
from diffchunk.git.config import read_settings
from diffchunk.git.model import NOTHING, Conflict, Revisions
from diffchunk.records.checks import (
    BROKEN_USES,
    MERGE_CONFLICTS,
    PRIVATE_KEYS,
)
from diffchunk.records.model import Anchor, Finding, Review
from diffchunk.review.checks import run_checks
from diffchunk.review.policy import Policy, policy_from
from diffchunk.review.remarks import split_output
from diffchunk.review.reviewer import NOT_STARTED, Verdict, portions_of, run_reviewer
from diffchunk.slips.model import SECRET_FILES
from diffchunk.text.plain import one_line, some
from diffchunk.text.spelling import Spelling
from diffchunk.tools.catalog import Tools


@dataclass
class Outcome:
    opened: OpenDiff
    spelling: Spelling  # It names the commands that give more.
    findings: list[Finding]
    manifests: list[Manifest]
    migrations: list[FileInfo]
    conflicts: list[Conflict] | None = None  # It is None unless a merge was predicted.
    verdicts: list[Verdict] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def split(self, verdict: Verdict) -> tuple[list[Finding], str]:
        """The findings in a verdict's output, and the rest of it."""
        others = {finding.path for finding in self.findings if finding.check == BROKEN_USES}
        return split_output(verdict.output, self.opened.by_file.sections.keys() | others)

    @property
    def secret_files(self) -> list[str]:
        return [finding.path for finding in self.findings if finding.check == SECRET_FILES]

    @property
    def reviewer_did_not_start(self) -> bool:
        return any(verdict.failure == NOT_STARTED for verdict in self.verdicts)

    @property
    def blocking(self) -> int:
        failures = [verdict for verdict in self.verdicts if verdict.failure]
        return sum(finding.blocks for finding in self.findings) + len(failures)


def read_policy(navigator: Navigator, folder: str | Path) -> Policy:
    """The git settings in force in a folder, inside a repository or not."""
    try:
        location = navigator.repository(Revisions(folder)).locate()
    except DiffchunkError:
        location = None
    return policy_from(read_settings(location, PREFIX))


def policy_for(navigator: Navigator, source: Source, folder: str | None) -> Policy:
    """A range or a record has the settings of its own repository. A diff file has those of `folder`, or of this one."""
    source = navigator.spelled_out(source)
    return read_policy(navigator, source.repo_path if isinstance(source, Revisions) else folder or os.curdir)


def distrusted(source: Source) -> Source:
    """The source with the attributes of its old side, so that a change can't hide its own files."""
    return replace(source, old_attributes=True) if isinstance(source, Revisions | Review) else source


def review(
    navigator: Navigator,
    source: Source,
    policy: Policy,
    settings: Settings | None = None,
    incoming: tuple[str, ...] = (),
) -> Outcome:
    """`incoming` names the commits whose merge the source is, if it is one that is not committed yet."""
    opened = navigator.use(distrusted(source), lambda opened, _: opened, settings)
    migrations = [opened.describe(file) for file in opened.sections if opened.category(file) == "migration"]
    # A later round of a record shows only what is new, but its verdict is on the whole change.
    checked = opened
    if isinstance(source, Review) and navigator.pin_of(source.id, source.repo_path).is_narrowed:
        checked = navigator.open(navigator.spelled_out(distrusted(source), whole=True), opened.settings)
    slips, warnings = check_slips(checked, policy.levels, policy.unchecked)
    findings, spelling = run_checks(checked, policy) + slips, Tools(navigator, settings).spelling(source)
    result = Outcome(opened, spelling, findings, opened.manifests, migrations, warnings=warnings)
    merge = _predicted_merge(navigator, navigator.spelled_out(source), policy, result)
    if merge and (level := policy.levels[MERGE_CONFLICTS]) is not Level.OFF:
        result.conflicts = merge.conflicts
        result.findings += [
            Finding(Anchor(conflict.path), f"will conflict ({conflict.kind})", level.severity, check=MERGE_CONFLICTS)
            for conflict in merge.conflicts
        ]
    if policy.levels[BROKEN_USES] is not Level.OFF:
        _check_uses(result, checked, policy, merge, incoming)
    if isinstance(source, Review) and (latest := navigator.store.latest(source.id)) != source.id:
        result.warnings.append(f"There is a later round: {latest}.")
    reviews = Reviews(navigator)
    recorded = reviews.get(source.id).findings if isinstance(source, Review) else reviews.carried(source)
    found, result.findings = result.findings, with_recorded(checked, result.findings, recorded)
    if policy.command:
        result.findings = with_recorded(checked, found + _ask_reviewer(navigator, result, policy), recorded)
    result.findings.sort(key=lambda finding: not finding.blocks)
    return result


def _ask_reviewer(navigator: Navigator, result: Outcome, policy: Policy) -> list[Finding]:
    """The findings of the user's own reviewer. Its verdicts go into the result."""
    if any(found.check == PRIVATE_KEYS and found.blocks for found in result.findings):
        result.warnings.append("The reviewer was not run, so that it is not sent a private key.")
        return []
    opened = result.opened
    if result.secret_files:
        opened = opened.scoped(",".join(f"!{pattern_for(path)}" for path in result.secret_files))
        result.warnings.append("The reviewer was not sent the files of secrets.")
    result.verdicts = run_reviewer(opened, portions_of(opened, policy, navigator.budget), policy, navigator.cache)
    return list(dict.fromkeys(found for verdict in result.verdicts for found in result.split(verdict)[0]))


def pattern_for(path: str) -> str:
    """A pattern for one changed file. `?` stands for each character that would mean something in a list of patterns."""
    return re.sub(r"[,{}\\]|^\s|\s$", "?", path)


def _predicted_merge(navigator: Navigator, source: Source, policy: Policy, result: Outcome) -> Merge | None:
    """The merge that a range of the form A...B, or a pull request, stands for."""
    resolved, levels = result.opened.resolved, {policy.levels[MERGE_CONFLICTS], policy.levels[BROKEN_USES]}
    if not (isinstance(source, Revisions) and resolved) or levels == {Level.OFF}:
        return None
    if not ("..." in source.rev_range or requests.parse(source.rev_range)):
        return None
    if NOTHING in (resolved.start, resolved.tip):
        return None
    check_uses = policy.levels[BROKEN_USES] is not Level.OFF and bool(resolved.behind)
    try:
        merge = navigator.conflicts(source.repo_path, resolved.start, resolved.tip, check_uses=check_uses)
    except DiffchunkError as error:
        if Level.BLOCK in levels:
            raise
        result.warnings.append(f"Conflicts were not predicted. {error}")
        return None
    result.warnings += merge.warnings
    return merge


def _check_uses(
    result: Outcome, checked: OpenDiff, policy: Policy, merge: Merge | None, incoming: tuple[str, ...]
) -> None:
    broken, severity = checked.code.broken(incoming), policy.levels[BROKEN_USES].severity
    reported = broken if policy.reports_possible_uses else replace(broken, possible=[])
    findings = findings_of(reported, severity)
    if merge:
        sure = _not_among(merge.broken.sure, reported.sure)
        possible = _not_among(merge.broken.possible, reported.possible)
        findings += findings_of(replace(merge.broken, sure=sure, possible=possible), severity, after_merge=True)
        broken.add(merge.broken)
    unchecked = Patterns(policy.unchecked, [finding.path for finding in findings]) if policy.unchecked else None
    result.findings += [finding for finding in findings if not (unchecked and unchecked.matches(finding.path))]
    if broken.not_parsed:
        files = [f"{one_line(file.path)} ({file.reason})" for file in broken.not_parsed]
        result.warnings.append(f"Not checked for broken uses: {some(files, 3)}.")


def _not_among(uses: list[BrokenUse], known: list[BrokenUse]) -> list[BrokenUse]:
    """A merge moves lines, so a use is known by its file and its reason."""
    seen = {(use.path, use.reason) for use in known}
    return [use for use in uses if (use.path, use.reason) not in seen]
