"""Which packages were added, removed or changed."""

from collections import Counter, defaultdict
from dataclasses import replace

from diffchunk.analysis.dependencies import DependencyChange, Manifest, as_records, in_order
from diffchunk.analysis.dependency_order import Need, is_aside
from diffchunk.analysis.manifests import is_lock, is_manifest
from diffchunk.api.reading.warnings import warnings_about
from diffchunk.text.plain import clip, count, one_line
from diffchunk.tools.arguments import Offset, Pattern
from diffchunk.tools.call import DiffCall
from diffchunk.tools.fitting import BRIEF_TOKENS

_FEWEST_FOLDED = 4


def list_dependency_changes(call: DiffCall, offset: Offset = 0, pattern: Pattern = "") -> str:
    call = call.scoped(pattern, "")
    opened = call.opened
    manifests = opened.manifests
    changes = in_order(manifests)
    declared = [change for change in changes if change.direct and not change.locked]
    unparsed = [manifest for manifest in manifests if manifest.not_parsed and manifest.lines and not manifest.changes]
    folds = not call.budget.is_unlimited
    answer, rest = _rows([manifest for manifest in manifests if not is_aside(manifest.path)], folds)
    aside_answer, aside_rest = _rows([manifest for manifest in manifests if is_aside(manifest.path)], folds)
    head = f"{count(len(manifests), 'dependency file')} changed" if manifests else "No dependency file changed."
    if pattern and not manifests:
        head = "No changed dependency file matches the pattern."
    if len(manifests) > len(unparsed) or changes:
        head += f"; declared: {_tally(declared)}"
    if unparsed:
        head += f"; {len(unparsed)} not parsed, so changed lines are shown"
    warnings = opened.source_warnings + warnings_about([file for file in opened.sections if is_manifest(file.path)])
    rows = answer + rest + aside_answer + aside_rest
    return call.page_of(call.preamble(warnings) + head, rows, offset, (len(answer), BRIEF_TOKENS))


def as_json(call: DiffCall, pattern: str) -> object:
    opened = call.scoped(pattern, "").opened
    return as_records(opened.manifests) | {"warnings": opened.warnings}


def _rows(manifests: list[Manifest], folds: bool) -> tuple[list[str], list[str]]:
    """The rows that say what it takes to run the project, and the others."""
    changes = in_order(manifests)
    locks = [manifest for manifest in manifests if is_lock(manifest.path)]
    declaring = [manifest for manifest in manifests if not is_lock(manifest.path)]
    without_rows = [manifest for manifest in declaring if not manifest.changes]

    def rows_for(*needs: Need) -> list[str]:
        return _change_rows([change for change in changes if change.need in needs], folds)

    return rows_for(Need.LANGUAGE, Need.RUNNING), [
        *(manifest_row(manifest) for manifest in without_rows if manifest.not_parsed),
        *map(manifest_row, locks),
        *rows_for(Need.DEVELOPING),
        *(manifest_row(manifest) for manifest in without_rows if not manifest.not_parsed),
        *_line_rows(declaring),
        *rows_for(Need.LOCKED, Need.INDIRECT),
        *_line_rows(locks),
    ]


def _change_rows(changes: list[DependencyChange], folds: bool) -> list[str]:
    """With `folds`, a change that many manifests share gets one row."""
    alike = defaultdict(list)
    for change in changes:
        alike[replace(change, manifest="")].append(change)
    rows = []
    for change in changes:
        same = alike[replace(change, manifest="")]
        if not folds or len(same) < _FEWEST_FOLDED:
            rows.append(dependency_row(change))
        elif change is same[0]:
            rows.append(dependency_row(replace(change, manifest=f"{change.manifest} and {len(same) - 1} more files")))
    return rows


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
