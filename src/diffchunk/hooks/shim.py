"""The script that git runs. It needs nothing on the PATH."""

import json
import shlex
import shutil
import sys
from pathlib import Path

MARK = "# diffchunk hook, format 1"
MERGES_ONLY = "# for merges only"
KEPT = ".before-diffchunk"

_START = """\
#!{shell}
{mark}
# `diffchunk hook uninstall` removes it, and puts back the hook that it keeps.
kept="${{0%/*}}/{hook}{suffix}"
run_kept() {{
    [ -x "$kept" ] || return 0
    read -r first <"$kept"
    [ "$first" = '#!/bin/sh' ] && while read -r line; do
        case $line in *'$0" "$@'* | *'$0 "$@'* | *'$0" ${{1+'*) first= ;; esac # it starts itself again
    done <"$kept"
    if [ "$first" = '#!/bin/sh' ] && [ ! -L "$kept" ]; then
        # Under its old name, by which some hook managers choose what to run.
        /bin/sh -c '. "${{0%/*}}/{hook}{suffix}"' "$0" "$@"
    else
        "$kept" "$@"
    fi
}}
review() {{
    if [ -x {python} ] && [ -f {package} ]; then
        {python} -P -m diffchunk hook run {stage} "$@"
    elif command -v diffchunk >/dev/null 2>&1; then
        diffchunk hook run {stage} "$@"{uvx}
    else
        echo "diffchunk: the copy that installed this hook is gone." >&2
        echo "Install diffchunk and run 'diffchunk hook install' again, or delete $0." >&2
        echo "To go on without a review this once, use --no-verify." >&2
        return 2
    fi
}}
"""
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
    places = {"python": _quoted(sys.executable), "package": _quoted(Path(__file__).parent.parent / "__main__.py")}
    # The pre-commit framework looks for this program itself, and Windows has no /bin/sh.
    shell = "/usr/bin/env sh" if sys.platform == "win32" else "/bin/sh"
    start = _START.format(shell=shell, mark=MARK, hook=hook, suffix=KEPT, stage=stage, uvx=fallback, **places)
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
    from importlib import metadata  # slow to import, and every command loads this module

    try:
        record = json.loads(metadata.distribution("diffchunk").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    if vcs := record.get("vcs_info"):
        return f"{vcs['vcs']}+{record['url']}@{vcs['commit_id']}"
    return record.get("url")  # type: ignore[no-any-return]
