"""An agent's log, as cards."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from diffchunk import progress
from diffchunk.cards.model import Card, State
from diffchunk.errors import DiffchunkError
from diffchunk.text import count
from diffchunk.toolcalls.hosts.claude import Claude
from diffchunk.toolcalls.hosts.codex import Codex
from diffchunk.toolcalls.hosts.dsh import Dsh
from diffchunk.toolcalls.log_files import logs_in
from diffchunk.toolcalls.model import Call
from diffchunk.toolcalls.recognise import DEFAULT_SERVERS, card_for, is_an_edit, server_of

# A record that no reader takes is bookkeeping, unless it has the fields of an edit. Some only repeat what was sent.
_HOLDS_AN_EDIT = re.compile(rb'"(unified_diff|old_string|old_str|structuredPatch|file_text)": ?["\[]')
_ECHOES = re.compile(r"(api-request|call-started|assistant/|request/|file-history|progress|attachment|compact).*")
_HELPER_ID = re.compile(r"[\w-]{1,100}")


@dataclass
class Session:
    cards: list[Card] = field(default_factory=list)
    other_calls: int = 0
    passed_over: int = 0  # Records that are torn, or of a known type but another shape.
    unreadable: int = 0  # Edits that have no card.
    missing_logs: int = 0  # Those of subagents.

    @property
    def remarks(self) -> list[str]:
        others = [f"No card for {count(self.other_calls, 'call')} of other tools."] if self.other_calls else []
        return [f"{count(len(self.cards), 'card')}.", *others]

    @property
    def warnings(self) -> list[str]:
        """What the cards may lack."""
        warnings = [
            (self.unreadable, "edit", "{} in this log could not be read. Its format may have changed."),
            (self.missing_logs, "subagent", "The log of {} is not beside this one, so its edits are missing."),
            (self.passed_over, "torn or malformed record", "Passed over {}, which may have held edits."),
        ]
        return [sentence.format(count(number, noun)) for number, noun, sentence in warnings if number]


def read_log(path: Path, servers: Collection[str] = (), workspace: str | None = None) -> Session:
    """`servers` names filesystem servers, besides those whose replies give them away."""
    session = Session()
    calls = _calls_in(path, session, set())
    if calls is None:
        raise DiffchunkError(
            f"{path} is not a log of DeepSeek Harness, Claude Code or Codex in UTF-8.",
            "Give a session's .jsonl, .jsonl.zstd or .zip file. For a diff, use `diffchunk html`.",
        )
    names = {*DEFAULT_SERVERS, *servers, *filter(None, map(server_of, calls))}
    for done, call in enumerate(calls):
        progress.report("Making cards", done, len(calls))
        call.workspace = workspace or call.workspace
        if card := card_for(call, names):
            session.cards.append(card)
        elif is_an_edit(call) and call.state is State.DONE:
            session.unreadable += 1
        else:
            session.other_calls += 1
    return session


def _calls_in(path: Path, session: Session, seen: set[str]) -> list[Call] | None:
    """None if no host has written it."""
    found = [_calls_of(lines, path, session, seen) for lines in logs_in(path)]
    return None if all(calls is None for calls in found) else [call for calls in found for call in calls or ()]


def _calls_of(lines: Iterator[bytes], path: Path, session: Session, seen: set[str]) -> list[Call] | None:
    """The hosts use different record types, so each record is offered to all of them."""
    hosts, is_empty, is_known = (Dsh(), Claude(), Codex()), True, False
    for line in filter(bytes.strip, lines):
        is_empty = False
        try:
            record = json.loads(line)
            if any(host.read(record) for host in hosts):
                is_known = True
            elif not _ECHOES.fullmatch(record["type"]) and _HOLDS_AN_EDIT.search(line):
                session.unreadable += 1
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            session.passed_over += 1
    calls: list[Call] = []
    for host in hosts:
        session.unreadable += host.unreadable
        own = list(host.calls)
        for helper, place in reversed(host.helpers.items()):
            if helper not in seen and _HELPER_ID.fullmatch(helper):
                seen.add(helper)
                log = next((log for log in host.logs_of(helper, path) if log.is_file()), None)
                session.missing_logs += log is None
                own[place:place] = _of_helper(log, host.workspace, session, seen) if log else []
        calls += own
    return calls if is_known or is_empty else None


def _of_helper(log: Path, workspace: str | None, session: Session, seen: set[str]) -> list[Call]:
    calls = _calls_in(log, session, seen) or []
    for call in calls:
        call.workspace = workspace or call.workspace
    return calls
