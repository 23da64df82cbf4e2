"""How many broken uses are found: break one definition at a time, and let the language's own checker give the truth.

    python benchmarks/recall.py [--seed NUMBER] REPO FOLDER COUNT CHECKER...
    python benchmarks/recall.py ~/rich rich 34 mypy rich --check-untyped-defs

It works in a scratch clone. A break is a line on which the checker reports a new error and that has the name in it.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from diffchunk import Navigator, Revisions
from diffchunk.code.language import language_of

ERROR = re.compile(r"^(?:vet: )?(?:\./)?([\w./-]+)[:(](\d+)[:,](?!\d*:? note)", re.MULTILINE)
PARAMETER = {"python": "seeded: int", "script": "seeded: number", "go": "seeded int"}


def errors(checker, folder):
    done = subprocess.run(checker, cwd=folder, capture_output=True, text=True, check=False)
    return {
        (path, int(line)) for path, line in ERROR.findall(done.stdout + done.stderr) if Path(folder, path).is_file()
    }


def line_of(path, number):
    return path.read_text().split("\n")[number - 1]


def mutated(text, symbol, kind, family):
    """No line changes its number."""
    lines = text.split("\n")
    name, line = symbol.short_name, lines[symbol.line - 1]
    if kind == "rename":
        lines[symbol.line - 1] = re.sub(rf"\b{name}\b(?=\s*[(<\[:={{ ])", name + "Seeded", line, count=1)
    elif kind == "removal":
        lines[symbol.start - 1 : symbol.end] = [""] * (symbol.end - symbol.start + 1)
    else:
        first = r"(?:(?:self|cls)\b,? ?)?" if family == "python" else ""
        pattern = rf"\b{name}\b(?: = (?:async )?)?\({first}"
        if found := re.search(pattern, line):
            gap = ", " if found[0].endswith(("self", "cls")) else ""
            lines[symbol.line - 1] = f"{line[: found.end()]}{gap}{PARAMETER[family]}, {line[found.end() :]}"
    return "\n".join(lines)


def main(repo, folder, count, checker, seed):
    chance, totals = random.Random(seed), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        subprocess.run(["git", "-c", "advice.detachedHead=false", "clone", "-q", repo, clone], check=True)
        if Path(repo, "node_modules").exists():
            (clone / "node_modules").symlink_to(Path(repo, "node_modules"))
        navigator = Navigator(cache_dir=Path(scratch, "cache"))
        head = navigator.open(Revisions(clone, "HEAD..HEAD"))
        paths = [path for path in sorted((clone / folder).rglob("*.*")) if "test" not in path.name]
        paths = [path for path in paths if (language := language_of(path.name)) and language.family in PARAMETER]
        paths = [path.relative_to(clone).as_posix() for path in paths]
        known = errors(checker, clone)
        while totals["seeds"] < count:
            if totals["tries"] == 15 and not totals["seeds"]:
                raise SystemExit("The checker finds none of the breaks. See whether it runs.")
            path, kind = chance.choice(paths), ("rename", "removal", "signature")[totals["seeds"] % 3]
            kinds = ("function", "method") if kind == "signature" else ("function", "method", "class", "constant")
            symbols = [s for s in head.code.symbols("new", path) if s.kind in kinds and not s.local and s.end]
            symbols = [s for s in symbols if not s.short_name.startswith("__") and s.short_name != "constructor"]
            if not symbols:
                continue
            symbol, text = chance.choice(symbols), (clone / path).read_text()
            word = re.compile(rf"\b{re.escape(symbol.short_name)}\b")
            if (changed := mutated(text, symbol, kind, language_of(path).family)) == text:
                continue
            (clone / path).write_text(changed)
            new = errors(checker, clone) - known
            totals.update(tries=1)
            truth = {(p, n) for p, n in new if word.search(line_of(clone / p, n))}
            truth -= {(path, symbol.line)}
            if truth:
                broken = navigator.open(Revisions(clone, "unstaged")).symbol_changes().broken
                sure, possible = ({(use.path, use.line) for use in uses} for uses in (broken.sure, broken.possible))
                totals.update(seeds=1, noticed=bool(truth & sure), breaks=len(truth), sure=len(truth & sure))
                totals.update(possible=len(truth & possible - sure))
                print(dict(totals), file=sys.stderr, flush=True)
                for label, places in (("missed", truth - sure - possible), ("sure but no error", sure - new - known)):
                    if places:
                        print(f"{kind} of {symbol.name} in {path}: {len(places)} {label}", flush=True)
                        for place, line in sorted(places)[:3]:
                            print(f"    {place}:{line}: {line_of(clone / place, line).strip()}")
            (clone / path).write_text(text)
    print(dict(totals))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("repo")
    parser.add_argument("folder")
    parser.add_argument("count", type=int)
    parser.add_argument("checker", nargs=argparse.REMAINDER)
    main(**vars(parser.parse_args()))
