"""Every command that a reply suggests is run as it is printed."""

import os
import re
import subprocess

from fixtures.repos.builder import lines
from support.oracle import edit
from support.programs import BIN, diffchunk


def run_hints(reply, folder):
    results = {}
    for hint in re.findall(r"`(diffchunk [^`]+)`", reply):
        env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(hint, shell=True, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode in (0, 1) and not done.stderr, (hint, done.stderr)
        results[hint.split()[1]] = done.stdout
    return results


def test_hints_keep_the_source_and_the_settings(repo, tmp_path):
    files = {f"src/{n}.py": lines(str(n)) for n in range(9)}
    repo.diverge(
        {"a": "1\n"}, {"a": "2\n"}, {"a": "3\n", "requirements.txt": "flask\n", "x/migrations/0001_a.py": "x\n"}
    )
    repo.git("checkout", "-q", "side")
    repo.commit(files)
    repo.git("checkout", "-q", "main")
    moved = repo.path.rename(tmp_path / "my repo")
    arguments = ("main...side", "-C", moved, "--exclude", "a, x y", "--max-chunk-lines", 30, "--no-skip-trivial")
    results = run_hints(diffchunk("summary", *arguments), tmp_path)
    assert "added flask" in results["deps"] and "0001_a.py" in results["files"] and "2 commits" in results["commits"]
    assert "a: content" in results["conflicts"] and "0 hits" in results["search"]
    assert results["digest"] == diffchunk("digest", *arguments) and "breaking" in results["symbols"]


def test_the_rest_of_a_cut_line_is_where_the_hint_says(saved, tmp_path):
    source = saved(edit("a b.js", "+START" + "x y " * 9000))
    assert "+START" in run_hints(diffchunk("chunk", 1, source.path, "--max-tokens", 900), tmp_path)["file"]
    assert "a b.js" in run_hints(diffchunk("file", "zzz", source.path, status=2), tmp_path)["files"]
