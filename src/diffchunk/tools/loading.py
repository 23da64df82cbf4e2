"""Loading a diff with settings, and saying what is loaded."""

from typing import Annotated, Any

from diffchunk.api.open_diff import OpenDiff
from diffchunk.chunking.budget import Budget
from diffchunk.chunking.selection import Skip
from diffchunk.chunking.settings import Settings
from diffchunk.text.plain import one_line
from diffchunk.tools.call import DiffCall
from diffchunk.tools.declaration import Argument, SettingsArguments
from diffchunk.tools.fitting import compact

_SETTINGS = SettingsArguments(
    {
        "include_patterns": Argument("Keep only these files: comma-separated gitignore patterns.", takes_list=True),
        "exclude_patterns": Argument("Leave these files out.", takes_list=True),
        "skip_trivial": Argument("Skip whitespace-only files."),
        "skip_generated": Argument("Skip lock files, minified files and build output."),
        "context_lines": Argument("Unchanged lines round each change."),
        "encoding": Argument("For content that is not UTF-8, such as latin-1."),
    }
)


def load_diff(call: DiffCall, settings: Annotated[Settings | None, _SETTINGS] = None) -> str:
    """The diff comes already opened with the settings, so this only describes it."""
    opened = call.opened
    reply = _totals(opened) | {"file_path": _file_path(opened, call.budget)}
    reply |= {"files_excluded": opened.skip_counts.get(Skip.EXCLUDED, 0), "skipped": opened.skip_counts}
    return compact(reply | call.json_notes())


def open_diffs(diffs: list[OpenDiff], budget: Budget) -> str:
    entries = [
        {"file_path": _file_path(opened, budget)}
        | _totals(opened)
        | ({"rev_range": budget.share(0.1).clip(opened.name)} if opened.resolved else {})
        for opened in diffs
    ]
    reply = {"loaded": bool(diffs), "total_sessions": len(diffs), "sessions": entries}
    while not budget.fits(compact(reply)) and entries:
        entries.pop()
    return compact(reply)


def _totals(opened: OpenDiff) -> dict[str, Any]:
    files = {file.path for file in opened.sections if file not in opened.skipped}
    return {"chunks": opened.chunk_count, "files": len(files), "total_lines": opened.total_lines}


def _file_path(opened: OpenDiff, budget: Budget) -> str:
    return budget.share(0.25).clip(one_line(str(opened.path) if opened.resolved else opened.name))
