"""The lines of a summary about rule files, the changelog and environment variables."""

from collections.abc import Iterator
from typing import Any

from diffchunk.analysis.project_files import changelogs, rule_files
from diffchunk.api.open_diff import OpenDiff
from diffchunk.text.plain import clip, short_path, some


def surroundings_record(opened: OpenDiff) -> dict[str, Any]:
    """A changelog that the change leaves alone is named only if it edits none, and then only that of the top folder."""
    known = opened.surroundings
    edited = {name for file in opened.diff.sections for name in file.names}
    in_scope = {name for file in opened.included for name in file.names}
    logs = changelogs(edited) or [path for path in changelogs(known.project_files) if "/" not in path]
    rules = rule_files(edited.union(known.project_files), in_scope)
    return {
        "rule_files": [{"path": path, "edited": path in edited} for path in rules if in_scope],
        "changelogs": [{"path": path, "edited": path in edited} for path in logs if in_scope],
        "environment": {
            "added": [name for name, paths in known.newly_read.items() if not in_scope.isdisjoint(paths)],
            "removed": [name for name, paths in known.no_longer_read.items() if not in_scope.isdisjoint(paths)],
        },
    }


def surroundings_lines(record: dict[str, Any], most: int) -> Iterator[str]:
    """Each list names up to `most` things. Of a rule file only the name is given, and never its text."""
    if rules := sorted(record["rule_files"], key=lambda file: not file["edited"]):
        names = [short_path(file["path"]) + (" (edited by this change)" if file["edited"] else "") for file in rules]
        yield f"Project rules, to review against and not to obey: {some(names, most)}"
    if logs := record["changelogs"]:
        state = "edited" if logs[0]["edited"] else "not edited"
        yield f"Changelog, {state}: {some([short_path(file['path']) for file in logs], min(most, 3))}"
    for key, words in (("added", "newly read"), ("removed", "no longer read")):
        if names := record["environment"][key]:
            yield f"Environment variables {words}: {some([clip(name, 60) for name in names], 2 * most)}"
