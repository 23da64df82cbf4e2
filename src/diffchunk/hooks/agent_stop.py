"""The hook that an agent's client runs when the agent is about to stop. It hands back what the agent can still mend."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from diffchunk.api.checks.levels import PREFIX, is_on
from diffchunk.api.navigator import Navigator
from diffchunk.chunking.budget import Budget
from diffchunk.disk.cache import key_of
from diffchunk.errors import DiffchunkError
from diffchunk.git.config import read_settings
from diffchunk.git.model import WORKING, Revisions
from diffchunk.records.model import Finding
from diffchunk.review.policy import policy_from
from diffchunk.review.run import Outcome, review
from diffchunk.review.shortening import rows_that_fit
from diffchunk.text.plain import count, one_line

_BUDGET = Budget.of(1800)  # Both clients pass on a little over 2,000 tokens whole.
_ADVICE = (
    "Mend what is a mistake. If one is meant, or is not from your work, leave it and tell the user. "
    "You will not be stopped for these again."
)


def answer_to(navigator: Navigator, given: bytes) -> dict[str, str] | None:
    """What to tell the client about its Stop event. None lets the agent stop."""
    event = _event_in(given)
    source = Revisions(Path(str(event.get("cwd") or ".")), WORKING)
    try:
        location = navigator.repository(source).locate()
    except DiffchunkError:  # Outside a repository there is nothing to review.
        return None
    settings = read_settings(location, PREFIX)
    if not is_on(settings, "agentStop", default=False):
        return None
    # The user's own reviewer may take minutes and cost money, so it is not run at each stop.
    settings.pop("reviewcommand", None)
    outcome = review(navigator, source, replace(policy_from(settings), reports_possible_uses=False))

    # A finding that was mended is forgotten, so the same slip counts as new if it is made again.
    standing, key = _by_identity(outcome), key_of("told at a stop", location.root)
    told = navigator.cache.recall_as(key, set[str]) or set()
    is_held_already = bool(event.get("stop_hook_active"))
    new = {} if is_held_already else {name: found for name, found in standing.items() if name not in told}
    navigator.cache.remember(key, told.intersection(standing).union(new))
    return {"decision": "block", "reason": _reason(list(new.values()), outcome.warnings)} if new else None


def _event_in(given: bytes) -> dict[str, object]:
    try:
        event = json.loads(given)
    except ValueError:
        event = None
    if not isinstance(event, dict):
        raise DiffchunkError("Standard input holds no Stop event.", "Give a JSON object, as an agent's client does.")
    return event


def _by_identity(outcome: Outcome) -> dict[str, Finding]:
    """A finding stays the same when its line moves, and when git sees that its file was renamed."""
    old_paths = {file.path: file.old_path for file in outcome.opened.included if file.status == "renamed"}
    seen: Counter[tuple[str, ...]] = Counter()
    named = {}
    for finding in outcome.findings:
        # The text of a finding about a whole file can change as the file grows.
        what = (finding.check, old_paths.get(finding.path) or finding.path, finding.text if finding.line else "")
        seen[what] += 1
        named[key_of(what, seen[what])] = finding
    return named


def _reason(findings: list[Finding], warnings: list[str]) -> str:
    head = f"diffchunk checked the uncommitted work, and has {count(len(findings), 'finding')}:"
    notes = [_BUDGET.share(0.1).clip(one_line(" ".join(warnings)))] if warnings else []
    more = "and {:,} more: `diffchunk review --max-tokens 0` lists them all."
    room = _BUDGET.less("\n".join([head, more.format(len(findings)), *notes, _ADVICE]))
    rows = rows_that_fit(findings, lambda finding: one_line(f"- {finding.place}: {finding.text}"), room)
    if len(rows) < len(findings):
        rows.append(more.format(len(findings) - len(rows)))
    return "\n".join([head, *rows, *notes, _ADVICE])
