"""Each language's definitions, its rule for what is public, and what breaks its callers."""

import ast
from pathlib import Path

import pytest

import diffchunk
from diffchunk.code.language import languages

# For each language: a file, its definitions (a star marks public), and an edit that adds a required parameter to `run`.
SAMPLES = {
    "a.py": (
        "LIMIT = 1\n\nclass Job:\n    size: int = 0\n    @cached\n    def run(self, a):\n        b = 1\n"
        "    def _stop(self): pass\n",
        "*LIMIT *Job *Job.size *Job.run Job._stop",
        ("self, a", "self, a, b"),
    ),
    "a.js": (
        "export const one = () => 1, two = 2;\nexport class Job {\n  run(a) {}\n  #stop() {}\n}\nfunction inner() {}\n",
        "*one *two *Job *Job.run Job.#stop inner",
        ("run(a)", "run(a, b)"),
    ),
    "a.ts": (
        "export interface Shape { size: number }\nexport class Job {\n  run(a: string): void {}\n"
        "  private stop() {}\n}\nenum Kind { A }\n",
        "*Shape *Shape.size *Job *Job.run Job.stop Kind Kind.A",
        ("a: string", "a: string, b: number"),
    ),
    "a.tsx": ("export const run = (a: Props) => <b>{a.x}</b>;\n", "*run", ("a: Props", "a: Props, b: number")),
    "a.vue": (
        '<template><b>{{ run(1) }}</b></template>\n<script lang="ts">\nexport function run(a: number) {}\n</script>\n',
        "*run",
        ("a: number", "a: number, b: number"),
    ),
    "a.svelte": ("<script>\n  export let size = 1;\n  let own = 2;\n</script>\n<b>{size}</b>\n", "*size own", None),
    "a.go": (
        "package a\n\nconst limit = 1\n\ntype Job struct {\n\tSize int\n}\n\nfunc (j *Job) Run(a int) {}\n",
        "limit *Job *Job.Size *Job.Run",
        ("a int", "a, b int"),
    ),
    "a.rs": (
        "pub struct Job { size: u8 }\nimpl Job {\n    pub fn run(&self, a: u8) {}\n    pub(crate) fn stop() {}\n}\n",
        "*Job Job.size *Job.run Job.stop",
        ("a: u8", "a: u8, b: u8"),
    ),
    "Job.java": (
        "public class Job {\n  private int size;\n  public void run(int a) {}\n  void stop() {}\n}\n",
        "*Job Job.size *Job.run Job.stop",
        ("int a", "int a, int b"),
    ),
    "a.c": ("#define LIMIT 1\nint one, *two;\nstatic void stop(void) {}\n", "LIMIT one two stop", None),
    "a.h": (
        "class Job {\n public:\n  void run(int a);\n private:\n  int size;\n};\n",
        "*Job *Job.run Job.size",
        ("int a", "int a, int b"),
    ),
    "a.cs": (
        "public class Job {\n  public int Size { get; set; }\n  public void Run(int a) {}\n  void Stop() {}\n}\n",
        "*Job *Job.Size *Job.Run Job.Stop",
        ("int a", "int a, int b"),
    ),
    "a.rb": (
        "class Job\n  attr_reader :size\n  def run(a)\n  end\n  private\n  def stop\n  end\nend\n",
        "*Job *Job.size *Job.run Job.stop",
        ("run(a)", "run(a, b)"),
    ),
    "a.php": (
        "<?php\nclass Job {\n  public function run($a) {}\n  private function stop() {}\n}\n",
        "*Job *Job.run Job.stop",
        ("$a", "$a, $b"),
    ),
    "a.kt": (
        "class Job {\n    fun run(a: Int) {}\n    internal fun stop() {}\n}\n",
        "*Job *Job.run Job.stop",
        ("a: Int", "a: Int, b: Int"),
    ),
    "a.swift": (
        "public struct Job {\n    public func run(_ a: Int) {}\n    func stop() {}\n}\n",
        "*Job *Job.run Job.stop",
        ("a: Int", "a: Int, b: Int"),
    ),
}


def test_every_language_has_a_sample():
    endings = {name.rpartition(".")[2] for name in SAMPLES}
    assert all(endings & set(language.endings) for language in languages().values())


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions_and_breaks(navigator, repo, path):
    text, expected, edit = SAMPLES[path]
    repo.commit({path: text})
    rows = navigator.open(repo.range("HEAD")).symbol_changes().symbols
    assert " ".join("*" * row.public + row.name for row in rows if row.name) == expected
    if edit:
        repo.commit({path: text.replace(*edit)})
        [row] = navigator.open(repo.range("HEAD")).symbol_changes().symbols
        assert (row.name.lower().rpartition(".")[2], row.change) == ("run", "signature")
        assert row.breaking == "new required parameter b"


def test_python_definitions_agree_with_ast(navigator, repo):
    files = {path.name: path.read_text("utf-8") for path in (Path(diffchunk.__file__).parent / "git").glob("*.py")}
    repo.commit(files)
    code = navigator.open(repo.range("HEAD")).code
    for name, text in files.items():
        nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        found = [symbol for symbol in code.symbols("new", name) if symbol.kind in ("function", "method", "class")]
        assert {(s.short_name, s.line, s.end) for s in found} == {(n.name, n.lineno, n.end_lineno) for n in nodes}


def test_a_file_that_crashes_the_parser_is_named_and_the_rest_is_answered(navigator, repo):
    deep = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + "y = 'text'\n"
    repo.commit({"deep.py": deep, "fine.py": "def fine(): pass\n", "huge.py": "x = 1\n" * 400_000})
    report = navigator.open(repo.range("HEAD")).symbol_changes()
    assert [(file.path, file.reason) for file in report.not_parsed] == [
        ("deep.py", "the parser crashed"),
        ("huge.py", "it is larger than 2 MB"),
    ]
    assert [row.name for row in report.symbols if row.name] == ["fine"]
    assert {row.path for row in report.symbols} == {"deep.py", "fine.py", "huge.py"}


def test_a_file_that_stalls_the_parser_is_named(navigator, repo, monkeypatch):
    monkeypatch.setattr("diffchunk.limits.PARSE_SECONDS", 0.3)
    repo.commit({"slow.ts": "<(?[{:!" * 250_000})
    [file] = navigator.open(repo.range("HEAD")).symbol_changes().not_parsed
    assert (file.path, file.reason) == ("slow.ts", "parsing took over 0.3 s")
