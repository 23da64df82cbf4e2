"""What each hook reviews, and what it says when it blocks."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from diffchunk import limits
from diffchunk.api.navigator import Navigator
from diffchunk.chunking.settings import Settings
from diffchunk.errors import DiffchunkError
from diffchunk.git.files import holds_repository, read_plain
from diffchunk.git.model import EMPTY_TREES, HEAD, INDEX, WORKING, Revisions
from diffchunk.hooks.install import MERGE, PUSH
from diffchunk.review.run import pattern_for
from diffchunk.text.plain import count, decode

_MERGE_ADVICE = """\
The merge is not committed, and nothing is lost: its result is in your working tree.
  Go on:   {}, then `git commit`
  Abort:   git merge --abort
  Bypass:  git commit --no-verify"""
_COMMIT_ADVICE = """\
Nothing was committed, and your changes are as you left them.
  Go on:   {}, then commit again
  Bypass:  git commit --no-verify"""
_PUSH_ADVICE = """\
Nothing was pushed.
  Go on:   {}, then push again
  Bypass:  git push --no-verify"""

_BY_HAND_ADVICE = "Nothing was changed. To go on, {}, and run the hook again."
_NO_FILES_NOTICE = """\
pre-commit named no files, so the hook can't tell `--all-files` or `--files` from a plain run. In its configuration,
use `entry: diffchunk hook run pre-commit --given-files --`, and remove `pass_filenames: false`."""


class Subject(NamedTuple):
    """One thing to review."""

    title: str
    source: Revisions
    settings: Settings | None = None


@dataclass(frozen=True)
class HookRun:
    """One run of a hook. `env`, `arguments` and `given` are what git handed to it."""

    hook: str
    merges_only: bool
    folder: Path
    env: Mapping[str, str]
    arguments: tuple[str, ...]
    given: str
    is_given_files: bool = False  # The pre-commit framework is set to name the files that it picked.

    @property
    def repository(self) -> Path:
        """With `git --git-dir`, nothing in the working folder leads to it."""
        return self.folder if holds_repository(self.folder) else self.folder / self.env.get("GIT_DIR", "")

    @property
    def is_by_hand(self) -> bool:
        """Whether a person or CI started it. git names an index for a commit, and a remote for a push."""
        if "PRE_COMMIT" not in self.env and not self.is_given_files:
            return False
        if self.hook == PUSH:
            return not (self.arguments or "PRE_COMMIT_REMOTE_BRANCH" in self.env)
        return "PRE_COMMIT_FROM_REF" in self.env or not self._index

    @property
    def _index(self) -> str | None:
        """`commit -a` has an index of its own."""
        index = self.env.get("GIT_INDEX_FILE")
        return index and str(self.folder / index)

    @property
    def _range(self) -> str | None:
        start, tip = self.env.get("PRE_COMMIT_FROM_REF"), self.env.get("PRE_COMMIT_TO_REF")
        return start and tip and f"{start}...{tip}"

    @property
    def _knows_files(self) -> bool:
        return self.is_given_files or bool(self.arguments)

    @property
    def notice(self) -> str:
        """What this run can't see."""
        if self.hook != PUSH and self.is_by_hand and not (self._range or self._knows_files):
            return _NO_FILES_NOTICE
        if self.hook != PUSH or self.given.strip() or "PRE_COMMIT_REMOTE_BRANCH" not in self.env:
            return ""
        return (
            f"The pre-commit framework passes on one ref of a push, so only {self.env['PRE_COMMIT_REMOTE_BRANCH']} was "
            "reviewed. `diffchunk hook install --type pre-push` reviews them all."
        )

    def advice(self, navigator: Navigator, to_mend: str = "") -> str:
        """`to_mend` stands in place of the files, where the fault is not in them."""
        if self.is_by_hand:
            text, step = _BY_HAND_ADVICE, "fix the files"
        elif self.hook == PUSH:
            text, step = _PUSH_ADVICE, "fix the commits"
        else:
            text, step = _MERGE_ADVICE if self._merging(navigator) else _COMMIT_ADVICE, "fix the files, `git add` them"
        return text.format(f"mend {to_mend}" if to_mend else step)

    def subjects(self, navigator: Navigator) -> Iterator[Subject]:
        if self.is_by_hand:
            yield self._asked_for(navigator)
        elif self.hook == PUSH:
            yield from self._pushed(navigator)
        elif (merging := self._merging(navigator) or self._has(navigator, "SQUASH_MSG")) or not self.merges_only:
            # The index holds the result, so against HEAD it is what comes in.
            incoming = ", ".join(value for name, value in self.env.items() if name.startswith("GITHEAD_"))
            title = f"the merge of {incoming}" if incoming else "the merge" if merging else "the commit"
            yield Subject(title, Revisions(self.repository, INDEX, index_file=self._index))

    def incoming(self, navigator: Navigator) -> tuple[str, ...]:
        """The commits that are being merged. git names them in the environment, and later in its folder."""
        git_dir = navigator.repository(Revisions(self.repository)).locate().git_dir
        merged = (read_plain(git_dir / "MERGE_HEAD") or b"").split()
        merged += re.findall(rb"\ncommit (\w+)", read_plain(git_dir / "SQUASH_MSG") or b"")[:1]
        named = [name.removeprefix("GITHEAD_") for name in self.env if name.startswith("GITHEAD_")]
        return () if self.hook == PUSH else tuple(named or map(decode, merged))

    def _merging(self, navigator: Navigator) -> bool:
        # The pre-commit framework runs the same command for a merge, before git has written MERGE_HEAD.
        is_named = any(name.startswith("GITHEAD_") for name in self.env)
        return self.hook == MERGE or is_named or self._has(navigator, "MERGE_HEAD")

    def _has(self, navigator: Navigator, name: str) -> bool:
        return (navigator.repository(Revisions(self.repository)).locate().git_dir / name).exists()

    def _asked_for(self, navigator: Navigator) -> Subject:
        """The framework names a range in the environment. Of `--all-files` and `--files` it gives only the files."""
        if self._range:
            return Subject(self._range, Revisions(self.repository, self._range))
        if self.hook == PUSH:
            raise DiffchunkError("Nothing is being pushed.", "Name a range with --from-ref and --to-ref.")
        if self._is_plain_run(navigator):
            return Subject("what is staged", Revisions(self.repository, INDEX))
        everything = Revisions(self.repository, f"{EMPTY_TREES[0]}..{WORKING}")
        patterns = ",".join(map(pattern_for, self.arguments))
        if not patterns or len(patterns) > limits.PATTERN_CHARACTERS:
            return Subject("all files, as if they were new", everything)
        title = f"{count(len(self.arguments), 'file')}, as if all lines were new"
        return Subject(title, everything, Settings(include_patterns=patterns))

    def _is_plain_run(self, navigator: Navigator) -> bool:
        """A plain `pre-commit run` names only staged files, and puts unstaged edits aside while the hooks run."""
        staged = navigator.open(Revisions(self.repository, INDEX)).by_file.sections.keys()
        if not self.arguments:
            return self.is_given_files or bool(staged)
        if not staged >= set(self.arguments):
            return False
        return navigator.open(Revisions(self.repository, "unstaged")).by_file.sections.keys().isdisjoint(self.arguments)

    def _pushed(self, navigator: Navigator) -> Iterator[Subject]:
        """line = local-ref local-id remote-ref remote-id. The pre-commit framework passes them in the environment."""
        env = self.env
        remote = self.arguments[0] if self.arguments else env.get("PRE_COMMIT_REMOTE_NAME", "")
        updates = [words[-3:] for line in self.given.splitlines() if len(words := line.split()) >= 4]
        if not updates and "PRE_COMMIT_REMOTE_BRANCH" in env:
            local = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or HEAD
            updates = [[local, env["PRE_COMMIT_REMOTE_BRANCH"], env.get("PRE_COMMIT_FROM_REF", "0" * 40)]]
        repository = navigator.repository(Revisions(self.repository))
        ranges = {repository.pushed(remote, local_id, remote_id): ref for local_id, ref, remote_id in updates}
        for pushed, ref in ranges.items():
            if pushed:
                yield Subject(f"the push to {ref}", Revisions(self.repository, pushed))
