"""Two sides of a repository: a key that changes whenever their diff would, and the diff."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from diffchunk import limits, progress
from diffchunk.cache import key_of
from diffchunk.errors import DiffchunkError, SourceChanged
from diffchunk.git.checkout import checkout_attributes, local_rules
from diffchunk.git.engine import Dirty, Engine
from diffchunk.git.files import fingerprint, on_disk, read_plain
from diffchunk.git.model import INDEX, WORKING, Delta, Resolved, Version
from diffchunk.git.parallel import map_in_order
from diffchunk.git.patch import UNREAD, PatchOptions, file_patch
from diffchunk.git.renames import pair_renames
from diffchunk.git.revisions import head_id
from diffchunk.git.rules import Attributes
from diffchunk.text import decode, some

_CONVERSIONS = {"text", "eol", "crlf", "ident", "filter", "working-tree-encoding"}


class Comparison:
    def __init__(self, engine: Engine, resolved: Resolved) -> None:
        self._engine = engine
        self._resolved = resolved
        self._local_attributes = local_rules(engine, "attributes")
        self._base = head_id(engine) if resolved.old == INDEX else resolved.old
        self._staged: list[Delta] = []
        self._dirty = Dirty()
        self.warnings: list[str] = []
        if resolved.new in (INDEX, WORKING):
            self._look_at_uncommitted()
        self._prints = self._fingerprints()

    def key(self, options: PatchOptions) -> str:
        sides: list[object] = [self._resolved.old, self._resolved.new, self._local_attributes]
        if self._resolved.new in (INDEX, WORKING):
            attributes = checkout_attributes(self._engine, _CONVERSIONS)
            rules = [attributes.of(delta.path) for delta in self._dirty.deltas], self._engine.all_settings()
            sides += [self._engine.location, rules, self._staged, self._dirty.deltas, self._prints]
        return key_of(sides, self._engine.note, replace(options, only=None), sorted(options.only or ()))

    def deltas(self, only: frozenset[str] | None = None) -> list[Delta]:
        """Renames are not paired."""

        def wanted(deltas: list[Delta]) -> list[Delta]:
            return deltas if only is None else [delta for delta in deltas if decode(delta.path) in only]

        if self._resolved.new not in (INDEX, WORKING):
            return wanted(self._engine.between(self._resolved.old, self._resolved.new))
        deltas = {delta.path: delta for delta in wanted(self._staged)}
        for delta in self._stored(wanted(self._dirty.deltas)):
            deltas[delta.path] = deltas.get(delta.path, delta)._replace(new=delta.new)
        return [delta for delta in deltas.values() if delta.old != delta.new]

    def patch(self, options: PatchOptions, facts: dict[str, Any]) -> Iterator[bytes]:
        """The diff, file by file. `facts` gets what is learnt on the way: `generated`, binary `sizes`, `warnings`."""
        progress.report("Comparing")
        deltas = self.deltas(options.only)
        unread = [delta for delta in deltas if delta.new and delta.new.id == UNREAD]
        deltas, cut_short = pair_renames(self._engine, [delta for delta in deltas if delta not in unread])
        deltas = sorted(deltas + unread, key=lambda delta: delta.path) if unread else deltas
        attributes = self._attributes(options.old_attributes)
        generated, sizes, hidden, as_text = {}, {}, [], {}
        for delta in deltas:
            values = attributes.of(delta.path)
            if (declared := values.get("linguist-generated")) is not None:
                generated[decode(delta.path)] = declared not in (False, "false")
            if isinstance(shown := values.get("diff"), bool):
                as_text[delta.path] = shown
                hidden += [decode(delta.path)] * (not shown and values.get("text") is not False)
        each = map_in_order if self._engine.survives_fork else map
        patches = each(lambda delta: file_patch(self._engine, delta, options, as_text.get(delta.path)), deltas)
        for done, (patch, size) in enumerate(patches):
            progress.report("Making patches", done, len(deltas))
            if size:
                sizes[decode(deltas[done].path)] = size
            yield patch
        if self._fingerprints() != self._prints:
            raise SourceChanged("The working tree keeps changing while it is read.", "Try again when it is at rest.")
        warnings = {
            "The search for renames was cut short: some may be shown as a deletion and an addition.": cut_short,
            f"Shown as binary because .gitattributes says -diff: {some(hidden)}.": hidden,
            f"Shown as binary because they are larger than {limits.WORKING_FILE_BYTES // limits.MB} MB: "
            f"{some([decode(delta.path) for delta in unread])}.": unread,
        }
        facts |= {
            "generated": generated,
            "sizes": sizes,
            "warnings": [text for text, applies in warnings.items() if applies],
        }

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
        self.warnings += self._dirty.warnings
        if unmerged:
            self.warnings.append(
                f"Unmerged, so shown as they are in the working tree: {some([*map(decode, unmerged)])}."
            )

    def _fingerprints(self) -> list[str]:
        root = self._engine.location.root
        return [fingerprint(on_disk(root, delta.path)) for delta in self._dirty.deltas if delta.new]

    def _stored(self, deltas: list[Delta]) -> list[Delta]:
        root = self._engine.location.root
        sizes = {d: on_disk(root, d.path).lstat().st_size for d in deltas if d.new and not d.new.id}
        readable = [delta for delta, size in sizes.items() if size <= limits.WORKING_FILE_BYTES]
        limits.check_diff_size(sum(sizes[delta] for delta in readable))
        stored = dict(zip(readable, self._engine.store(readable), strict=True)) if readable else {}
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

        return Attributes(read, self._local_attributes, {"diff", "linguist-generated"})
