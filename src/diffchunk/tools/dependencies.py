"""Which packages were added, removed or changed."""

from collections import Counter

from diffchunk.analysis.dependencies import DependencyChange, Manifest, as_records, in_order
from diffchunk.analysis.manifests import is_lock, is_manifest
from diffchunk.api.warnings import warnings_about
from diffchunk.text import clip, count, one_line
from diffchunk.tools.arguments import Offset
from diffchunk.tools.call import DiffCall
from diffchunk.tools.fitting import BRIEF_TOKENS


def list_dependency_changes(call: DiffCall, offset: Offset = 0) -> str:
    opened = call.opened
    manifests = opened.manifests
    changes = in_order(manifests)
    declared = [change for change in changes if change.direct and not change.locked]
    new = [change for change in declared if change.kind == "added"]
    unparsed = [manifest for manifest in manifests if manifest.not_parsed and manifest.lines and not manifest.changes]
    quiet = [manifest for manifest in manifests if not (manifest.changes or manifest.not_parsed)]
    rows = [
        *map(dependency_row, new),
        *(
            manifest_row(manifest)
            for manifest in manifests
            if (manifest.not_parsed and not manifest.changes) or is_lock(manifest.path)
        ),
    ]
    rows += map(dependency_row, declared[len(new) :])
    rows += [manifest_row(manifest) for manifest in quiet if not is_lock(manifest.path)]
    rows += _line_rows([manifest for manifest in manifests if not is_lock(manifest.path)])
    rows += map(dependency_row, changes[len(declared) :])
    rows += _line_rows([manifest for manifest in manifests if is_lock(manifest.path)])
    head = f"{count(len(manifests), 'dependency file')} changed" if manifests else "No dependency file changed."
    if len(manifests) > len(unparsed) or changes:
        head += f"; declared: {_tally(declared)}"
    if unparsed:
        head += f"; {len(unparsed)} not parsed, so changed lines are shown"
    warnings = opened.source_warnings + warnings_about([file for file in opened.sections if is_manifest(file.path)])
    return call.page_of(call.preamble(warnings) + head, rows, offset, (0, BRIEF_TOKENS))


def as_json(call: DiffCall) -> object:
    return as_records(call.opened.manifests) | {"warnings": call.opened.warnings}


def manifest_row(manifest: Manifest) -> str:
    if manifest.not_parsed and not manifest.changes:
        lines = count(len(manifest.lines), "changed line")
        return f"{one_line(manifest.path)}: not parsed ({manifest.not_parsed}), {lines}"
    return f"{one_line(manifest.path)}: {_tally(manifest.changes)}" + (
        f", and {count(len(manifest.lines), 'other changed line')}" if manifest.lines else ""
    )


def dependency_row(change: DependencyChange) -> str:
    versions = " → ".join(version for version in (change.old, change.new) if version)
    place = ", ".join(
        filter(None, [change.manifest, change.group, "" if change.direct or change.locked else "indirect"])
    )
    place += ", read from the hunks" if change.from_hunks else ""
    return clip(one_line(" ".join(filter(None, [change.kind, change.name, versions, f"({place})"]))), 600)


def _tally(changes: list[DependencyChange]) -> str:
    kinds = Counter(change.kind for change in changes)
    return ", ".join(f"{number} {kind}" for kind, number in kinds.items()) or "no package changed"


def _line_rows(manifests: list[Manifest]) -> list[str]:
    return [f"{one_line(manifest.path)}: {line}" for manifest in manifests for line in manifest.lines if line[1:]]
