"""The files whose lines no page shows, since a page may be passed on or be on a shared screen."""

from dataclasses import replace
from functools import cached_property

from diffchunk import limits
from diffchunk.api.checks.levels import PREFIX, Level, level_of, text_of
from diffchunk.api.open_diff import OpenDiff
from diffchunk.diff.model import Section
from diffchunk.disk.patterns import Patterns
from diffchunk.git.config import Setting, read_settings
from diffchunk.records.model import Finding
from diffchunk.slips.model import SECRET_FILES
from diffchunk.slips.secret_files import may_hold_secrets, secrets_among
from diffchunk.text.plain import decode

WITHHELD = "This file holds secrets, so its lines are not shown."


class SecretFiles:
    """The check names only added files. A later round edits or deletes them, so here any file of the kind is judged."""

    def __init__(self, opened: OpenDiff) -> None:
        self._opened = opened
        self._known: dict[str, bool] = {}

    def __contains__(self, path: str) -> bool:
        if path not in self._known:
            sections = self._opened.by_file.sections.get(path, [])
            names = {path, *(name for section in sections for name in section.names)}
            self._known[path] = any(
                self._is_checked(name) and secrets_among(name, self._lines(path, sections)) for name in names
            )
        return self._known[path]

    def without_values(self, finding: Finding) -> Finding:
        """A finding quotes its lines, and still does when the file has lost its secrets or is gone."""
        before = finding.recheck.before if finding.recheck else ()
        quoted = [*finding.anchor.quote, *finding.suggested_for, *before]
        if not (quoted and may_hold_secrets(finding.path)):
            return finding
        if finding.path not in self and not (self._is_checked(finding.path) and secrets_among(finding.path, quoted)):
            return finding
        recheck = finding.recheck and replace(finding.recheck, before=())
        anchor = replace(finding.anchor, quote=())
        return replace(finding, anchor=anchor, recheck=recheck, suggestion=None, suggested_for=())

    def _is_checked(self, path: str) -> bool:
        if not may_hold_secrets(path) or level_of(self._settings, SECRET_FILES) is Level.OFF:
            return False
        unchecked = text_of(self._settings, "unchecked")
        return not (unchecked and Patterns(unchecked, [path]).matches(path))

    def _lines(self, path: str, sections: list[Section]) -> list[str]:
        """All that a card could show: both sides of the hunks, and the whole new file."""
        text = self._opened.new_texts([path], limits.READ_BYTES).get(path) or b""
        with self._opened.diff.open() as reader:
            in_hunks = [
                line[section.parents :]
                for section in sections
                for content in reader.content(section)
                for line in content.lines
            ]
        return [*map(decode, in_hunks + text.split(b"\n"))]

    @cached_property
    def _settings(self) -> dict[str, Setting]:
        repository, workers = self._opened.environment.repository, self._opened.environment.workers
        return read_settings(workers.call(repository.locate) if repository else None, PREFIX)
