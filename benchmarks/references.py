"""Compare the index's references with those of a tool that knows the language, on a seeded sample of definitions.

    python benchmarks/references.py python REPO FOLDER [COUNT [SEED]]  # It needs jedi.
    python benchmarks/references.py script REPO FOLDER [COUNT [SEED]]  # It needs typescript on NODE_PATH.
    python benchmarks/references.py go REPO FOLDER [COUNT [SEED]]      # It needs go.

REPO is a clean checkout, and the definitions come from FOLDER. Lines are compared, in the files that the oracle read.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from diffchunk import Navigator, Revisions
from diffchunk.code.codebase import Codebase, Definition, Parsers
from diffchunk.code.index import Index
from diffchunk.git.snapshot import Snapshot

TYPESCRIPT = r"""
const ts = require("typescript"), fs = require("fs"), path = require("path");
const config = ts.findConfigFile(path.resolve(process.argv[1]), ts.sys.fileExists);
const project = ts.getParsedCommandLineOfConfigFile(config, {}, ts.sys);
const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => true,
  getScriptFileNames: () => project.fileNames,
  getScriptVersion: () => "1",
  getScriptSnapshot: (name) => ts.ScriptSnapshot.fromString(ts.sys.readFile(name) ?? ""),
  getCompilationSettings: () => project.options,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
});
const program = service.getProgram(), lineOf = (file, at) => file.getLineAndCharacterOfPosition(at).line + 1;
const declares = (node) => node.parent.name === node && (ts.isClassElement(node.parent) || ts.isTypeElement(node.parent)
  || ts.isFunctionDeclaration(node.parent) || ts.isParameter(node.parent));
const uses = JSON.parse(fs.readFileSync(0, "utf8")).map(([place, line, name]) => {
  const home = program.getSourceFile(path.resolve(place));
  if (!home) return [];
  const start = home.getPositionOfLineAndCharacter(line - 1, 0);
  const at = start + home.text.slice(start).search(new RegExp(`(?<![\\w$#])${name.replaceAll("$", "\\$")}(?![\\w$])`));
  return (service.findReferences(home.fileName, at) ?? [])
    .filter(({ definition }) => definition.kind === "alias" || definition.fileName === home.fileName)
    .flatMap((group) => group.references).flatMap(({ fileName, textSpan }) => {
      const file = program.getSourceFile(fileName), node = ts.getTouchingPropertyName(file, textSpan.start);
      const isCode = !(node.flags & ts.NodeFlags.JSDoc) && !ts.isJsxClosingElement(node.parent);
      const isUse = isCode && node.kind !== ts.SyntaxKind.ThisKeyword && !declares(node);
      return isUse ? [[path.relative(".", fileName), lineOf(file, textSpan.start)]] : [];
    });
});
console.log(JSON.stringify({ files: program.getSourceFiles().map((file) => path.relative(".", file.fileName)), uses }));
"""

GO = """
package main

import ("encoding/json"; "fmt"; "go/ast"; "go/build"; "go/importer"; "go/parser"; "go/token"; "go/types"; "os"
	"path/filepath")

func main() {
	var paths, read []string
	json.NewDecoder(os.Stdin).Decode(&paths)
	root, _ := os.Getwd()
	set, packages, uses := token.NewFileSet(), map[string][]*ast.File{}, map[string][][]any{}
	for _, path := range paths {
		if isBuilt, _ := build.Default.MatchFile(filepath.Split(filepath.Join(root, path))); isBuilt {
			if file, err := parser.ParseFile(set, filepath.Join(root, path), nil, 0); err == nil {
				key := filepath.Dir(path) + " " + file.Name.Name
				packages[key], read = append(packages[key], file), append(read, path)
			}
		}
	}
	place := func(at token.Pos) (string, int) {
		position := set.PositionFor(at, false)
		path, _ := filepath.Rel(root, position.Filename)
		return path, position.Line
	}
	config := types.Config{Importer: importer.ForCompiler(set, "source", nil), Error: func(error) {}}
	for key, files := range packages {
		info := types.Info{Uses: map[*ast.Ident]types.Object{}}
		config.Check(key, set, files, &info)
		for name, object := range info.Uses {
			home, homeLine := place(object.Pos())
			path, line := place(name.Pos())
			definition := fmt.Sprint(home, ":", homeLine, ":", object.Name())
			uses[definition] = append(uses[definition], []any{path, line})
		}
	}
	json.NewEncoder(os.Stdout).Encode(map[string]any{"files": read, "uses": uses})
}
"""


def ask(command, repo, question):
    done = subprocess.run(command, input=json.dumps(question), cwd=repo, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def go_oracle(repo, _folder, paths, sample):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "main.go").write_text(GO)
        answer = ask(["go", "run", Path(scratch, "main.go")], repo, paths)
    uses = [answer["uses"].get(f"{path}:{symbol.line}:{symbol.short_name}", []) for path, symbol in sample]
    return answer["files"], uses, set()


def script_oracle(repo, folder, _paths, sample):
    places = [(path, symbol.line, symbol.short_name) for path, symbol in sample]
    answer = ask(["node", "-e", TYPESCRIPT, folder], repo, places)
    return answer["files"], answer["uses"], set()


def python_oracle(repo, _folder, paths, sample):
    """Jedi's own search gives up after a few files, so it is asked where each occurrence of a name leads."""
    import jedi

    project = jedi.Project(repo, sys_path=[repo / "src", repo, *sys.path])  # An installed copy must not come first.
    uses, undecided = [[] for _ in sample], set()
    for path in paths:
        source = (repo / path).read_text(errors="replace")
        script = jedi.Script(source, path=repo / path, project=project)
        occurrences = script.get_names(all_scopes=True, references=True)
        for own, (home, symbol) in zip(uses, sample, strict=True):
            spellings = {symbol.short_name, *re.findall(rf"\b{symbol.short_name} as (\w+)", source)}
            for name in (each for each in occurrences if each.name in spellings):
                targets = name.goto(follow_imports=True)
                if not targets:
                    undecided.add((path, name.line, symbol.name))
                elif (repo / home, symbol.line) in {(target.module_path, target.line) for target in targets}:
                    own.append((path, name.line))
    return paths, uses, undecided


def sample_and_references(repo, family, folder, count, seed):
    """The files of a family of languages, and the references to each definition of a sample."""
    with tempfile.TemporaryDirectory() as cache:
        navigator = Navigator(cache_dir=cache)

        def question(engine):
            with Parsers(navigator.cache) as parsers:
                code = Codebase(Snapshot(engine, engine.commit_id("HEAD")), parsers)
                paths = sorted(path for path, language in code.code_files.items() if language.family == family)
                homes = [path for path in paths if Path(path).is_relative_to(folder) and "test" not in path]
                code.load(homes)
                definitions = [
                    Definition(path, symbols[0])
                    for path in homes
                    for symbols in code.outline(path).by_name.values()
                    if len(symbols) == 1 and is_used_by_name(symbols[0].short_name)
                ]
                index, sample = Index(code), random.Random(seed).sample(definitions, count)
                return paths, {each: index.references_to(each, everywhere=True) for each in sample}

        return navigator.repository(Revisions(repo)).ask(question)


def is_used_by_name(name):
    return name.isidentifier() and not name.startswith("__") and name not in ("constructor", "default", "_")


def main(family, repo, folder, count=40, seed=1):
    repo, totals = Path(repo).resolve(), Counter()
    paths, found = sample_and_references(repo, family, folder, int(count), int(seed))
    oracle = {"python": python_oracle, "script": script_oracle, "go": go_oracle}[family]
    files, uses, undecided = oracle(repo, folder, paths, list(found))
    files = set(files) & set(paths)
    for ((home, symbol), referrals), own in zip(found.items(), uses, strict=True):
        true = {(path, line) for path, line in own if path in files} - {(home, symbol.line)}
        listed = {(each.path, each.reference.line) for each in referrals if each.path in files} - {(home, symbol.line)}
        sure = {(each.path, each.reference.line) for each in referrals if each.is_sure} & listed
        unjudged = {place for place in sure - true if (*place, symbol.name) in undecided}
        sure -= unjudged
        totals.update(true=len(true), listed=len(true & listed), sure=len(sure), right=len(sure & true))
        totals.update(unjudged=len(unjudged), guessed=len(listed - sure - unjudged))
        for label, places in (("wrongly sure", sure - true), ("not listed", true - listed)):
            if places:
                print(f"{symbol.kind} {symbol.name} in {home}: {len(places)} {label}", sorted(places)[:3])
    print(
        f"{totals['right']} of {totals['sure']} sure references are right, and the oracle can't judge "
        f"{totals['unjudged']} more. {totals['listed']} of {totals['true']} true ones are listed. "
        f"{totals['guessed']} references are listed as not sure."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
