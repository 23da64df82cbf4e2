"""Two sides of a repository: a key that changes whenever their diff would, and the diff."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from diffchunk import limits
from diffchunk.disk.cache import key_of
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.git import busy
from diffchunk.git.checkout import checkout_attributes, local_rules
from diffchunk.git.engine import Dirty, Engine
from diffchunk.git.files import fingerprint, on_disk, read_plain
from diffchunk.git.layers import with_layers
from diffchunk.git.model import INDEX, WORKING, BuildFacts, Delta, Resolved, Stage, Version
from diffchunk.git.patch import UNREAD, PatchOptions, file_patch
from diffchunk.git.renames import pair_renames
from diffchunk.git.revisions import head_id
from diffchunk.git.rules import Attributes, Value
from diffchunk.text.plain import decode, some
from diffchunk.work import progress
from diffchunk.work.forking import map_in_order

_FILES_PER_PROCESS = 200
_ATTRIBUTES = {"diff", "linguist-generated", "conflict-marker-size", "diffchunk-category"}
_CONVERSIONS = {"text", "eol", "crlf", "ident", "filter", "working-tree-encoding"}


class Comparison:
    def __init__(self, engine: Engine, resolved: Resolved) -> None:
        self._engine = engine
        self._resolved = resolved
        engine.lend({**resolved.old_layer.blobs, **resolved.new_layer.blobs})
        self._local_attributes = local_rules(engine, "attributes")
        self._base = head_id(engine) if resolved.old == INDEX else resolved.old
        self._staged: list[Delta] = []
        self._dirty = Dirty()
        self._unstaged: set[bytes] = set()  # It is filled by `deltas`.
        self.warnings: list[str] = []
        if resolved.new in (INDEX, WORKING):
            self._look_at_uncommitted()
        self._prints = self._fingerprints()

    def key(self, options: PatchOptions) -> str:
        sides: list[object] = [self._resolved.old, self._resolved.new, self._local_attributes, sorted(_ATTRIBUTES)]
        sides += [self._resolved.old_layer.changes, self._resolved.new_layer.changes]
        if self._resolved.new in (INDEX, WORKING):
            attributes = checkout_attributes(self._engine, _CONVERSIONS)
            rules = [attributes.of(delta.path) for delta in self._dirty.deltas], self._engine.all_settings()
            sides += [self._engine.location, rules, self._staged, self._dirty.deltas, self._prints]
            sides += [head_id(self._engine), sorted(self._dirty.untracked)]
        return key_of(sides, self._engine.note, replace(options, only=None), sorted(options.only or ()))

    def deltas(self, only: frozenset[str] | None = None) -> list[Delta]:
        """The files that differ, or those of them that `only` names. Renames are not paired."""
        deltas = self._without_layers(only)
        old, new = self._resolved.old_layer.changes, self._resolved.new_layer.changes
        if not (old or new):
            return deltas
        return [delta for delta in with_layers(deltas, old, new) if only is None or decode(delta.path) in only]

    def _without_layers(self, only: frozenset[str] | None) -> list[Delta]:
        def wanted(deltas: list[Delta]) -> list[Delta]:
            return deltas if only is None else [delta for delta in deltas if decode(delta.path) in only]

        if self._resolved.new not in (INDEX, WORKING):
            return wanted(self._engine.between(self._resolved.old, self._resolved.new))
        deltas = {delta.path: delta for delta in wanted(self._staged)}
        for delta in self._stored(wanted(self._dirty.deltas)):
            deltas[delta.path] = deltas.get(delta.path, delta)._replace(new=delta.new)
            if delta.old != delta.new:
                self._unstaged.add(delta.path)
        return [delta for delta in deltas.values() if delta.old != delta.new]

    def patch(self, options: PatchOptions, facts: BuildFacts) -> Iterator[bytes]:
        """The diff, file by file. What is learnt on the way is put into `facts`."""
        progress.report("Comparing")
        deltas = self.deltas(options.only)
        self._require_unchanged()  # All is in memory from here on.
        unread = [delta for delta in deltas if delta.new and delta.new.id == UNREAD]
        deltas, cut_short = pair_renames(self._engine, [delta for delta in deltas if delta not in unread])
        deltas = sorted(deltas + unread, key=lambda delta: delta.path) if unread else deltas
        attributes = self._attributes(options.old_attributes)
        hidden, as_text = [], {}
        for delta in deltas:
            values = attributes.of(delta.path)
            _note_attributes(facts, decode(delta.path), values)
            if isinstance(shown := values.get("diff"), bool):
                as_text[delta.path] = shown
                if not shown and values.get("text") is not False:
                    hidden.append(decode(delta.path))
        patches = map_in_order(
            lambda delta: file_patch(self._engine, delta, options, as_text.get(delta.path)),
            deltas,
            len(deltas) // _FILES_PER_PROCESS if self._engine.survives_fork else 1,
        )
        for done, patch in enumerate(patches):
            progress.report("Making patches", done, len(deltas))
            if patch.binary_size:
                facts.binary_sizes[decode(deltas[done].path)] = patch.binary_size
            if patch.says_generated:
                facts.generated.setdefault(decode(deltas[done].path), True)
            yield patch.text
        if self._resolved.new == WORKING and self._resolved.old != INDEX:
            facts.stages = self._stages(deltas)
        if cut_short:
            facts.warnings.append(
                "The search for renames was cut short: some may be shown as a deletion and an addition."
            )
        if hidden:
            facts.warnings.append(f"Shown as binary because .gitattributes says -diff: {some(hidden)}.")
        if unread:
            facts.warnings.append(
                f"Shown as binary because they are larger than {limits.WORKING_FILE_BYTES // limits.MB} MB: "
                f"{some([decode(delta.path) for delta in unread])}."
            )

    def _stages(self, deltas: list[Delta]) -> dict[str, str]:
        """A file whose changes are all committed has no stage."""
        head = head_id(self._engine)
        against_head = self._staged if self._base == head else self._engine.staged(head)[0]
        staged = {delta.path for delta in against_head if delta.old != delta.new}
        stages: dict[str, str] = {}
        for delta in deltas:
            names = {delta.path, delta.old_path}
            if delta.path in self._dirty.untracked and delta.path not in staged:
                stages[decode(delta.path)] = Stage.UNTRACKED
            elif names & staged:
                stages[decode(delta.path)] = Stage.PARTLY_STAGED if names & self._unstaged else Stage.STAGED
            elif names & self._unstaged:
                stages[decode(delta.path)] = Stage.UNSTAGED
        return stages

    def _look_at_uncommitted(self) -> None:
        engine, resolved = self._engine, self._resolved
        if not engine.location.worktree and not (resolved.new == INDEX and engine.index_file):
            raise DiffchunkError(
                "This repository is bare, or this is its git folder.", "Give a working folder, or a range."
            )
        progress.report("Looking at the working tree")
        staged, unmerged = engine.staged(self._base)
        self._staged = [] if resolved.old == INDEX else staged
        if resolved.new == WORKING:
            self._dirty = engine.dirty(resolved.untracked)
        elif unmerged:
            self._dirty = Dirty([delta for delta in engine.dirty(False).deltas if delta.path in unmerged])
        root = engine.location.root
        if left_out := [delta.path for delta in self._dirty.deltas if busy.is_busy(on_disk(root, delta.path))]:
            self._dirty.deltas = [delta for delta in self._dirty.deltas if delta.path not in left_out]
            self._dirty.untracked.difference_update(left_out)
            self.warnings.append(f"Left out, as it keeps changing while it is read: {some([*map(decode, left_out)])}.")
        self.warnings += self._dirty.warnings
        if unmerged:
            self.warnings.append(
                f"Unmerged, so shown as they are in the working tree: {some([*map(decode, unmerged)])}."
            )

    def _fingerprints(self) -> list[str]:
        return [fingerprint(path) for path in self._working_files()]

    def _working_files(self) -> list[Path]:
        return [on_disk(self._engine.location.root, delta.path) for delta in self._dirty.deltas if delta.new]

    def _require_unchanged(self) -> None:
        files = zip(self._working_files(), self._prints, self._fingerprints(), strict=True)
        if changed := [path for path, before, after in files if before != after]:
            busy.note_changed(changed)
            raise SourceChanged("The working tree keeps changing while it is read.", "Try again when it is at rest.")

    def _stored(self, deltas: list[Delta]) -> list[Delta]:
        root = self._engine.location.root
        sizes = {d: on_disk(root, d.path).lstat().st_size for d in deltas if d.new and not d.new.id}
        readable = [delta for delta, size in sizes.items() if size <= limits.WORKING_FILE_BYTES]
        limits.check_diff_size(sum(sizes[delta] for delta in readable))
        try:
            stored = dict(zip(readable, self._engine.store(readable), strict=True)) if readable else {}
        except Exception:
            self._require_unchanged()  # libgit2 fails on a file that grows while it is read.
            raise
        return [
            d._replace(new=stored.get(d, Version(d.new.mode, UNREAD))) if d.new and d in sizes else d for d in deltas
        ]

    def _attributes(self, of_old_side: bool) -> Attributes:
        """Those of one side, whatever is checked out."""
        engine, resolved = self._engine, self._resolved
        side = resolved.old if of_old_side else resolved.new
        staged = {delta.path: delta.new for delta in self._staged if side == INDEX}

        def read(path: bytes) -> bytes | None:
            if side == WORKING:
                return read_plain(on_disk(engine.location.root, path))
            if path in staged:
                return engine.read(version.id) if (version := staged[path]) else None
            return engine.file_at(self._base if side == INDEX else side, path)

        return Attributes(read, self._local_attributes, _ATTRIBUTES)


def _note_attributes(facts: BuildFacts, path: str, values: dict[str, Value]) -> None:
    category = values.get("diffchunk-category")
    if category not in (None, False):
        facts.categories[path] = category if isinstance(category, str) else ""
    if category in ("generated", "source"):
        facts.generated[path] = category == "generated"
    elif (declared := values.get("linguist-generated")) is not None:
        facts.generated[path] = declared not in (False, "false")
    if re.fullmatch(r"[1-9]\d{0,2}", size := str(values.get("conflict-marker-size"))):
        facts.marker_sizes[path] = int(size)
