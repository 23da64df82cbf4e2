"""Putting the hooks in place, and taking them out. A hook that was there is kept, and comes back."""

import os
from collections.abc import Iterable
from pathlib import Path

from diffchunk.errors import DiffchunkError
from diffchunk.git.config import read_settings
from diffchunk.git.files import read_plain
from diffchunk.git.model import Location
from diffchunk.review.shim import KEPT, MARK, MERGES_ONLY, command_line, shim

MERGE, COMMIT, PUSH = TYPES = ("pre-merge-commit", "pre-commit", "pre-push")


def _files_for(types: set[str]) -> dict[str, bool]:
    """The hooks that these types need, and whether each acts on merges only.

    A conflicted merge skips pre-merge-commit and is concluded by a commit.
    """
    needed = {hook: False for hook in TYPES if hook in types}
    return {COMMIT: True} | needed if MERGE in types else needed


class Hooks:
    def __init__(self, location: Location) -> None:
        own = location.common_dir / "hooks"
        moved = read_settings(location, "core.hooks").get("path")
        self.folder = Path(os.path.realpath(location.root / os.path.expanduser(moved.value) if moved else own))
        self.shared = self.folder != own

    def installed(self) -> set[str]:
        scripts = {hook: self._ours(hook) for hook in TYPES}
        return {hook for hook, script in scripts.items() if script and MERGES_ONLY not in script}

    def status(self) -> dict[str, str]:
        def describe(hook: str) -> str:
            if not (script := self._ours(hook)):
                by_hand = b"diffchunk hook run" in (read_plain(self.folder / hook) or b"")
                return "called by another hook" if by_hand else "not installed"
            facts = [
                "installed" + ", for merges only" * (MERGES_ONLY in script),
                f"runs {hook}{KEPT} first" * os.path.lexists(self.folder / (hook + KEPT)),
                "not executable, so git passes it over: install it again"
                * (not os.access(self.folder / hook, os.X_OK)),
                "made by another copy of diffchunk" * (script != shim(hook, MERGES_ONLY in script)),
            ]
            return "; ".join(filter(None, facts))

        return {hook: describe(hook) for hook in TYPES}

    def install(self, types: Iterable[str], *, in_shared: bool = False) -> None:
        if self.shared and not in_shared:
            lines = "".join(f"\n  {hook}: {command_line(hook, only)}" for hook, only in _files_for(set(types)).items())
            raise DiffchunkError(
                f"Nothing was installed: git runs hooks from {self.folder} (core.hooksPath, or a link), "
                "which others may share.",
                f"Add these lines to the hooks there, or let diffchunk change that folder with --shared.{lines}",
            )
        self._arrange(_files_for(self.installed() | set(types)))

    def uninstall(self, types: Iterable[str]) -> None:
        self._arrange(_files_for(self.installed() - set(types)))

    def _arrange(self, wanted: dict[str, bool]) -> None:
        for hook in wanted:
            if not self._ours(hook) and all(os.path.lexists(self.folder / name) for name in (hook, hook + KEPT)):
                raise DiffchunkError(
                    f"Another program has replaced {self.folder / hook}, and an older hook is kept as {hook}{KEPT}.",
                    "Remove or merge one of the two, then install again.",
                )
        try:
            for hook in TYPES:
                self._put(hook, shim(hook, wanted[hook])) if hook in wanted else self._take(hook)
        except OSError as error:
            raise DiffchunkError(
                f"{self.folder} can't be changed: {error.strerror}.", "Check its permissions."
            ) from None

    def _put(self, hook: str, script: str) -> None:
        path, ours = self.folder / hook, self._ours(hook)
        if ours == script and os.access(path, os.X_OK):
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{hook}.diffchunk-draft")
        draft.write_bytes(os.fsencode(script))
        draft.chmod(0o755)
        if not ours and os.path.lexists(path):
            path.rename(self.folder / (hook + KEPT))
        draft.replace(path)

    def _take(self, hook: str) -> None:
        path, kept = self.folder / hook, self.folder / (hook + KEPT)
        if self._ours(hook):
            kept.replace(path) if os.path.lexists(kept) else path.unlink()

    def _ours(self, hook: str) -> str:
        script = os.fsdecode(read_plain(self.folder / hook) or b"")
        return script if MARK.partition(",")[0] + "," in script[:100] else ""
