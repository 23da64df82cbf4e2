"""An agent's log, as cards."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from diffchunk.cards.model import Card, State
from diffchunk.errors import DiffchunkError
from diffchunk.text.plain import count
from diffchunk.toolcalls.hosts.base import Host
from diffchunk.toolcalls.hosts.claude import Claude
from diffchunk.toolcalls.hosts.codex import Codex
from diffchunk.toolcalls.hosts.dsh import Dsh
from diffchunk.toolcalls.log_files import Log, logs_in
from diffchunk.toolcalls.model import Call
from diffchunk.toolcalls.recognise import DEFAULT_SERVERS, card_for, is_an_edit, server_of
from diffchunk.toolcalls.writers import runs_one_of, scripts_that_write
from diffchunk.work import progress

# A record that no reader takes is bookkeeping, unless it has the fields of an edit. Some only repeat what was sent.
_HOLDS_AN_EDIT = re.compile(rb'"(unified_diff|old_string|old_str|structuredPatch|file_text)": ?["\[]')
_ECHOES = re.compile(r"(api-request|call-started|assistant/|request/|file-history|progress|attachment|compact).*")


@dataclass
class Session:
    cards: list[Card] = field(default_factory=list)
    other_calls: int = 0
    passed_over: int = 0  # This many records are torn, or of a known type but another shape.
    unreadable: int = 0  # This many edits have no card.
    missing_logs: int = 0  # The logs of this many subagents are missing.

    @property
    def remarks(self) -> list[str]:
        others = [f"No card for {count(self.other_calls, 'call')} of other tools."] if self.other_calls else []
        return [f"{count(len(self.cards), 'card')}.", *others]

    @property
    def warnings(self) -> list[str]:
        """What the cards may lack."""
        unread = sum(card.has_unread_edits for card in self.cards)
        unknown = sum(bool(card.unknown_programs) and not card.has_unread_edits for card in self.cards)
        warnings = [
            (unread, "command", '{} may have changed files that no card shows. Look for "edits not shown".'),
            (unknown, "command", '{} ran a program that may change files. Look for "effects unknown".'),
            (self.unreadable, "edit", "{} in this log could not be read. Its format may have changed."),
            (self.missing_logs, "subagent", "The log of {} is not beside this one, so its edits are missing."),
            (self.passed_over, "torn or malformed record", "Passed over {}, which may have held edits."),
        ]
        return [sentence.format(count(number, noun)) for number, noun, sentence in warnings if number]


def read_log(path: Path, servers: Collection[str] = (), workspace: str | None = None) -> Session:
    """`servers` names filesystem servers, besides those whose replies give them away."""
    session = Session()
    calls = _Reader(session, logs_in(path)).calls()
    if calls is None:
        raise DiffchunkError(
            f"{path} is not a log of DeepSeek Harness, Claude Code or Codex in UTF-8.",
            "Give a session's .jsonl, .jsonl.zstd or .zip file. For a diff, use `diffchunk html`.",
        )
    names = {*DEFAULT_SERVERS, *servers, *filter(None, map(server_of, calls))}
    scripts: set[str] = set()  # The agent wrote these files, and running one changes others.
    for done, call in enumerate(calls):
        progress.report("Making cards", done, len(calls))
        call.workspace = workspace or call.workspace
        if card := card_for(call, names):
            session.cards.append(card)
            scripts.update(scripts_that_write(card))
            card.has_unread_edits |= not call.was_refused and runs_one_of(scripts, card.command)
        elif is_an_edit(call) and call.state in (State.DONE, State.UNKNOWN):
            session.unreadable += 1
        else:
            session.other_calls += 1
    return session


class _Reader:
    """Gathers the calls of a session and of its subagents, and reads each log once."""

    def __init__(self, session: Session, logs: list[Log]) -> None:
        self._session, self._logs = session, logs
        self._read: set[Log] = set()
        self._session_ids: set[str] = set()

    def calls(self) -> list[Call] | None:
        """None if no host has written any of the logs."""
        found = [self._calls_of(log) for log in self._logs if log not in self._read]
        return None if all(calls is None for calls in found) else [call for calls in found for call in calls or ()]

    def _calls_of(self, log: Log) -> list[Call] | None:
        self._read.add(log)
        hosts = self._hosts_after_reading(log)
        return None if hosts is None else [call for host in hosts for call in self._with_subagents(host, log)]

    def _hosts_after_reading(self, log: Log) -> list[Host] | None:
        """The hosts use different record types, so each record is offered to all of them."""
        hosts, is_empty, is_known = [Dsh(), Claude(), Codex()], True, False
        for line in filter(bytes.strip, log.lines()):
            is_empty = False
            try:
                record = json.loads(line)
                if any(host.read(record) for host in hosts):
                    is_known = True
                elif not _ECHOES.fullmatch(record["type"]) and _HOLDS_AN_EDIT.search(line):
                    self._session.unreadable += 1
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
                self._session.passed_over += 1
        return hosts if is_known or is_empty else None

    def _with_subagents(self, host: Host, log: Log) -> list[Call]:
        if isinstance(host.session_id, str):
            if host.session_id in self._session_ids:  # The same log may lie there under another name.
                return []
            self._session_ids.add(host.session_id)
        own_ids = {call.id for call in host.calls if call.id}
        calls, taken = [], 0
        zipped = self._logs if log.unzipped is not None else []
        for place, subagent_log in sorted(host.subagents(log, zipped), key=lambda subagent: subagent.place):
            if subagent_log in self._read:
                continue
            found = self._calls_of(subagent_log) if subagent_log else None
            self._session.missing_logs += found is None
            for call in found or ():
                call.workspace = host.workspace or call.workspace
            # A subagent that was forked may repeat the calls of its parent.
            calls += [*host.calls[taken:place], *(call for call in found or () if call.id not in own_ids)]
            taken = place
        return calls + host.calls[taken:]
