"""One review, from the source to the verdict."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from diffchunk.analysis.dependencies import Manifest
from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.open_diff import OpenDiff
from diffchunk.api.results import FileInfo
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError
from diffchunk.git.config import read_settings
from diffchunk.git.model import NOTHING, Conflict, Revisions
from diffchunk.review.checks import Finding, run_checks
from diffchunk.review.policy import PREFIX, Level, Policy, policy_from
from diffchunk.review.reviewer import Verdict, run_reviewer
from diffchunk.spelling import Spelling
from diffchunk.tools.catalog import Tools


@dataclass
class Review:
    opened: OpenDiff
    spelling: Spelling  # It names the commands that give more.
    findings: list[Finding]
    manifests: list[Manifest]
    migrations: list[FileInfo]
    conflicts: list[Conflict] | None = None  # None unless the range is A...B
    verdicts: list[Verdict] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def blocking(self) -> int:
        return sum(finding.level is Level.BLOCK for finding in self.findings) + sum(
            bool(v.failure) for v in self.verdicts
        )


def read_policy(navigator: Navigator, folder: str | Path) -> Policy:
    """The git settings in force in a folder, inside a repository or not."""
    try:
        location = navigator.repository(Revisions(folder)).locate()
    except DiffchunkError:
        location = None
    return policy_from(read_settings(location, PREFIX))


def review(navigator: Navigator, source: Source, policy: Policy, settings: Settings | None = None) -> Review:
    opened = navigator.open(replace(source, old_attributes=True) if isinstance(source, Revisions) else source, settings)
    migrations = [opened.describe(file) for file in opened.sections if opened.category(file) == "migration"]
    result = Review(
        opened, Tools(navigator, settings).spelling(source), run_checks(opened, policy), opened.manifests, migrations
    )
    resolved, level = opened.resolved, policy.levels["mergeConflicts"]
    if isinstance(source, Revisions) and "..." in source.rev_range and resolved and level is not Level.OFF:
        try:
            if NOTHING not in (resolved.start, resolved.tip):
                merge = navigator.conflicts(source.repo_path, resolved.start, resolved.tip)
                result.conflicts = merge.conflicts
                result.warnings += merge.warnings
        except DiffchunkError as error:
            if level is Level.BLOCK:
                raise
            result.warnings.append(f"Conflicts were not predicted. {error}")
    for conflict in result.conflicts or ():
        result.findings.append(
            Finding("mergeConflicts", level, conflict.path, None, f"will conflict ({conflict.kind})")
        )
    if policy.command and any(found.check == "privateKeys" and found.level is Level.BLOCK for found in result.findings):
        result.warnings.append("The reviewer was not run, so that it is not sent a private key.")
    elif policy.command:
        result.verdicts = run_reviewer(opened, policy, opened.worktree)
    result.findings.sort(key=lambda finding: finding.level is not Level.BLOCK)
    return result
