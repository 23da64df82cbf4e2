"""The script that git runs. It needs nothing on the PATH. Its functions are in `shim.sh.in`, and its end is here."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

MARK = "# diffchunk hook,"  # A script with this near its start is ours, whatever its format.
MERGES_ONLY = "# for merges only"
KEPT = ".before-diffchunk"

_UVX = """
    elif [ -x {uvx} ]; then
        {uvx} --quiet --no-config --from {origin} diffchunk hook run {stage} "$@\""""
_PLAIN = 'run_kept "$@" || exit\nreview "$@"\n'
_MERGES = f"""\
run_kept "$@" || exit
{MERGES_ONLY}
folder=$(git rev-parse --git-dir) && [ ! -e "$folder/MERGE_HEAD" ] && [ ! -e "$folder/SQUASH_MSG" ] && exit
review "$@"
"""
_WITH_INPUT = """\
input=
while IFS= read -r line; do input="$input$line
"; done
printf %s "$input" | run_kept "$@" || exit
printf %s "$input" | review "$@"
"""


def shim(hook: str, merges_only: bool) -> str:
    stage = _stage(hook, merges_only)
    uvx, origin = shutil.which("uvx"), _origin()
    fallback = _UVX.format(uvx=_quoted(uvx), origin=shlex.quote(origin), stage=stage) if uvx and origin else ""
    values = {
        # The pre-commit framework looks for this program itself, and Windows has no /bin/sh.
        "shell": "/usr/bin/env sh" if sys.platform == "win32" else "/bin/sh",
        "python": _quoted(sys.executable),
        "package": _quoted(Path(__file__).parent.parent / "__main__.py"),
        "mark": f"{MARK} format 1",
        "hook": hook,
        "suffix": KEPT,
        "stage": stage,
        "uvx": fallback,
    }
    template = Path(__file__).with_name("shim.sh.in").read_text("utf-8")
    start = re.sub(r"<<(\w+)>>", lambda gap: values[gap[1]], template)
    return start + (_WITH_INPUT if hook == "pre-push" else _MERGES if merges_only else _PLAIN)


def command_line(hook: str, merges_only: bool) -> str:
    """The line to add to a hook that somebody else manages."""
    return f'diffchunk hook run {_stage(hook, merges_only)} "$@" || exit'


def _stage(hook: str, merges_only: bool) -> str:
    return f"{hook} --merges-only" if merges_only else hook


def _quoted(path: str | Path) -> str:
    return shlex.quote(Path(path).absolute().as_posix())


def _origin() -> str | None:
    """Where this copy was installed from. Never the bare name: on PyPI that is another package."""
    from importlib import metadata  # It is slow to import, and every command loads this module.

    try:
        record = json.loads(metadata.distribution("diffchunk").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    if vcs := record.get("vcs_info"):
        return f"{vcs['vcs']}+{record['url']}@{vcs['commit_id']}"
    return record.get("url")  # type: ignore[no-any-return]
