"""What each hook reviews, and what it says when it blocks."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from diffchunk.api.navigator import Navigator
from diffchunk.git.files import holds_repository, read_plain
from diffchunk.git.model import HEAD, INDEX, Revisions
from diffchunk.hooks.install import MERGE, PUSH
from diffchunk.text import decode

_MERGE_ADVICE = """\
The merge is not committed, and nothing is lost: its result is in your working tree.
  Go on:   fix the files, `git add` them, then `git commit`
  Abort:   git merge --abort
  Bypass:  git commit --no-verify"""
_COMMIT_ADVICE = """\
Nothing was committed, and your changes are as you left them.
  Go on:   fix the files, `git add` them, then commit again
  Bypass:  git commit --no-verify"""
_PUSH_ADVICE = """\
Nothing was pushed.
  Go on:   fix the commits, then push again
  Bypass:  git push --no-verify"""


@dataclass(frozen=True)
class HookRun:
    """One run of a hook. `env`, `arguments` and `given` are what git handed to it."""

    hook: str
    merges_only: bool
    folder: Path
    env: Mapping[str, str]
    arguments: tuple[str, ...]
    given: str

    @property
    def repository(self) -> Path:
        """With `git --git-dir`, nothing in the working folder leads to it."""
        return self.folder if holds_repository(self.folder) else self.folder / self.env.get("GIT_DIR", "")

    @property
    def notice(self) -> str:
        """What this run can't see."""
        if self.hook != PUSH or self.given.strip() or "PRE_COMMIT_REMOTE_BRANCH" not in self.env:
            return ""
        return (
            f"The pre-commit framework passes on one ref of a push, so only {self.env['PRE_COMMIT_REMOTE_BRANCH']} was "
            "reviewed. `diffchunk hook install --type pre-push` reviews them all."
        )

    def advice(self, navigator: Navigator, to_mend: str = "") -> str:
        """`to_mend` stands in place of the files, where the fault is not in them."""
        text = _PUSH_ADVICE if self.hook == PUSH else _MERGE_ADVICE if self._merging(navigator) else _COMMIT_ADVICE
        return re.sub(r"fix the (files, `git add` them|commits)", f"mend {to_mend}", text) if to_mend else text

    def sources(self, navigator: Navigator) -> Iterator[tuple[str, Revisions]]:
        """A title and a change for each thing to review."""
        if self.hook == PUSH:
            yield from self._pushed(navigator)
        elif (merging := self._merging(navigator) or self._has(navigator, "SQUASH_MSG")) or not self.merges_only:
            # The index holds the result, so against HEAD it is what comes in. `commit -a` has an index of its own.
            index = self.env.get("GIT_INDEX_FILE")
            incoming = ", ".join(value for name, value in self.env.items() if name.startswith("GITHEAD_"))
            title = f"the merge of {incoming}" if incoming else "the merge" if merging else "the commit"
            yield title, Revisions(self.repository, INDEX, index_file=index and str(self.folder / index))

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

    def _pushed(self, navigator: Navigator) -> Iterator[tuple[str, Revisions]]:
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
                yield f"the push to {ref}", Revisions(self.repository, pushed)
