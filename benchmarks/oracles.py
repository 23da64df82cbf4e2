"""Compare with the tools that know better.

python benchmarks/oracles.py ast REPO                  # definitions, against Python's parser
python benchmarks/oracles.py typescript REPO FOLDER    # the same against TypeScript's; FOLDER has its node_modules
python benchmarks/oracles.py replay REPO COUNT         # `since`, against git's own automatic merges
"""

import ast
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from diffchunk import Navigator, Revisions
from diffchunk.code.codebase import Codebase, Parsers
from diffchunk.git.snapshot import Snapshot

TYPESCRIPT = """
const ts = require("typescript"), fs = require("fs"), found = [];
const kinds = ["FunctionDeclaration", "ClassDeclaration", "InterfaceDeclaration", "TypeAliasDeclaration",
  "EnumDeclaration", "MethodDeclaration", "GetAccessor", "SetAccessor"].map((name) => ts.SyntaxKind[name]);
for (const path of JSON.parse(fs.readFileSync(0, "utf8"))) {
  const file = ts.createSourceFile(path, fs.readFileSync(process.argv[1] + "/" + path, "utf8"), 99, true);
  (function visit(node) {
    if (kinds.includes(node.kind) && node.name && ts.isIdentifier(node.name))
      found.push([path, node.name.text, file.getLineAndCharacterOfPosition(node.name.getStart()).line + 1]);
    ts.forEachChild(node, visit);
  })(file);
}
console.log(JSON.stringify(found));
"""


def git(repo, *arguments):
    return subprocess.run(["git", "-C", repo, *arguments], capture_output=True, text=True, check=False).stdout.split()


def definitions(navigator, repo, endings):
    def question(engine):
        with Parsers(navigator.cache) as parsers:
            code = Codebase(Snapshot(engine, engine.commit_id("HEAD")), parsers)
            paths = [path for path in code.files if path.endswith(endings)]
            code.load(paths)
            return paths, {(path, s.short_name, s.line) for path in paths for s in code.outline(path).symbols}

    return navigator.repository(Revisions(repo)).ask(question)


def report(expected, found):
    print(f"{len(expected & found):,} of {len(expected):,} found. Missed:", Counter(p for p, _, _ in expected - found))


def against_ast(navigator, repo):
    paths, found = definitions(navigator, repo, ".py")
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    trees = ((path, ast.parse(Path(repo, path).read_bytes())) for path in paths)
    report({(path, n.name, n.lineno) for path, tree in trees for n in ast.walk(tree) if isinstance(n, kinds)}, found)


def against_typescript(navigator, repo, folder):
    paths, found = definitions(navigator, repo, (".ts", ".tsx"))
    command = ["node", "-e", TYPESCRIPT, Path(repo).resolve()]
    output = subprocess.run(command, input=json.dumps(paths), cwd=folder, capture_output=True, text=True, check=True)
    report(set(map(tuple, json.loads(output.stdout))), found)


def against_merges(navigator, repo, count):
    """Each merge stands for a branch that took in its base. What is new since must be what git's merge lacks."""
    outcomes = Counter()
    for merge in git(repo, "rev-list", "--min-parents=2", "--max-parents=2", f"-n{count}", "HEAD"):
        base, old = git(repo, "rev-parse", f"{merge}^1", f"{merge}^2")
        is_automatic = git(repo, "merge-tree", "--write-tree", base, old) == git(repo, "rev-parse", f"{merge}^{{tree}}")
        is_empty = not navigator.open(Revisions(repo, f"{base}...{merge}", old)).sections
        outcomes["automatic" if is_automatic else "edited", "empty" if is_empty else "not empty"] += 1
    print(dict(outcomes))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        check = {"ast": against_ast, "typescript": against_typescript, "replay": against_merges}[sys.argv[1]]
        check(Navigator(cache_dir=cache), *sys.argv[2:])
