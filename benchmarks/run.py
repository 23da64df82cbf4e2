"""The figures of docs/performance.md, as Markdown tables.

    python benchmarks/run.py WORK_FOLDER [speed] [scale] [git] [symbols] [explain] [tokens] [people]

It runs on Linux, needs git and PyPI, and uses about 2 GB of the folder. With no part named, it runs all.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import inputs
from client import connect

ROUNDS = 7
AGAINST = ["", "Time", "Against", "Ratio", "At most"]
LARGE, MEDIUM = "v2.2..v5.2", "v4.2..v5.2"


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def shown(seconds):
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def table(*rows):
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def at_most(name, other, pairs, target):
    """A row of AGAINST, from pairs of our time and the other's."""
    ratio = median(ours / theirs for ours, theirs in pairs)
    ours, theirs = (shown(median(column)) for column in zip(*pairs, strict=True))
    return [name, ours, f"{other}: {theirs}", f"{ratio:.2f}×", f"{target}×" + ", **missed**" * (ratio > target)]


def bare_parse(repo, revisions):
    """Seconds that one thread takes to parse both sides of the changed code files, and to do nothing else."""
    import pygit2
    import tree_sitter_javascript
    import tree_sitter_python
    from tree_sitter import Language, Parser

    parsers = {".py": tree_sitter_python, ".js": tree_sitter_javascript}
    parsers = {ending: Parser(Language(grammar.language())) for ending, grammar in parsers.items()}
    opened = pygit2.Repository(repo)
    sides = [side for delta in opened.diff(*revisions.split("..")).deltas for side in (delta.old_file, delta.new_file)]
    sides = [side for side in sides if side.mode and side.path[-3:] in parsers and not side.path.endswith(".min.js")]
    return sum(timed(partial(parsers[side.path[-3:]].parse, opened[side.id].data)) for side in sides)


class Benchmark:
    def __init__(self, work):
        work.mkdir(parents=True, exist_ok=True)
        self.work = work
        self.bin = inputs.ours(work / "ours") / "bin"
        self.server = self.bin / "diffchunk-mcp"
        self.django = inputs.releases(work / "django", self.bin / "python", "django", "2.2", "4.2", "5.2")
        self.large = inputs.diff_of(work / "large.diff", self.django, LARGE)
        self.medium = inputs.diff_of(work / "medium.diff", self.django, MEDIUM)

    def speed(self):
        other = inputs.environment(self.work / "incumbent", "diffchunk==0.2.0") / "bin/diffchunk-mcp"
        rounds, against_git = [], []
        for _ in range(ROUNDS):
            ours, theirs = self._on_file(self.server), self._on_file(other)
            git = timed(lambda: inputs.git(self.django, "diff", LARGE, stdout=subprocess.DEVNULL))
            with connect(self.server, self.django) as server:
                for name in ("A range, first time", "The same range again"):
                    ours[name] = server.time("list_chunks", repo_path=str(self.django), rev_range=LARGE)
                    theirs[name] = git + theirs["First `list_chunks` on a file"]
            rounds.append((ours, theirs))
            against_git.append((ours["A range, first time"], git))
        rows = []
        for name, target in zip(rounds[0][0], (5, 5, 50, 2.5, 1, 1.5, 50), strict=True):
            show = (lambda megabytes: f"{megabytes:.0f} MB") if name == "Peak memory" else shown
            ratio = median(theirs[name] / ours[name] for ours, theirs in rounds)
            values = [show(median(both[side][name] for both in rounds)) for side in (0, 1)]
            rows.append([name, *values, f"{ratio:.1f}×", f"{target}×" + ", **missed**" * (ratio < target)])
        table(["", "diffchunk", "0.2.0", "Ratio", "Target"], *rows)
        table(AGAINST, at_most("First `list_chunks` on a range", "`git diff`", against_git, 1.3))

    def _on_file(self, program):
        source = {"absolute_file_path": str(self.large)}
        with connect(program) as server:
            return {
                "First `list_chunks` on a file": server.time("list_chunks", **source),
                "`get_chunk`": median(server.time("get_chunk", **source, chunk_number=n) for n in range(1, 20)),
                "`get_file_diff`": server.time("get_file_diff", **source, file_path="django/db/models/manager.py"),
                "Peak memory": server.peak_megabytes(),
                "Start, to the answer to `tools/list`": server.started,
            }

    def scale(self):
        work = self.work
        shapes = {
            "Django 2.2 → 5.2": self.large,
            "Ten times that": inputs.repeated(work / "ten.diff", self.large, 10),
            "67 times that": inputs.repeated(work / "gigabyte.diff", self.large, 67),
            "100,000 small files": inputs.small_files(work / "small.diff", 100_000),
            "One hunk of a million lines": inputs.one_hunk(work / "hunk.diff", 1_000_000),
            "One line": inputs.one_line(work / "line.diff", 50 << 20),
        }
        rows = []
        for name, path in shapes.items():
            source = {"absolute_file_path": str(path)}
            with connect(self.server) as server:
                times = [server.time("list_chunks", **source)]
                last = json.loads(server.reply)["total_chunks"]
                times.append(server.time("get_chunk", **source, chunk_number=last))
                times.append(server.time("summarize_diff", **source))
                times.append(server.time("search_diff", **source, query=r"def \w+_cache|\(99999,"))
                rows.append(
                    [name, f"{path.stat().st_size >> 20:,} MB", *map(shown, times), f"{server.peak_megabytes():.0f} MB"]
                )
        table(
            ["", "Size", "First `list_chunks`", "Last chunk", "`summarize_diff`", "`search_diff`", "Peak memory"], *rows
        )

    def git(self):
        cases = {
            "Working tree of 50,000 files, 20 edited": (
                inputs.wide_tree(self.work / "wide", 50_000),
                "working",
                "HEAD",
            ),
            "All of Django's Python files moved and edited": (
                inputs.moved_tree(self.work / "moved", self.django),
                "HEAD",
                "HEAD^!",
            ),
        }
        rows = []
        for name, (repo, ours, gits) in cases.items():
            command = ["git", "-C", repo, "diff", "-l0", gits]
            runs = []
            for _ in range(3):
                with connect(self.server, repo) as server:
                    times = [server.time("summarize_diff", repo_path=str(repo), rev_range=ours) for _ in range(2)]
                runs.append([*times, timed(lambda command=command: subprocess.run(command, stdout=subprocess.DEVNULL))])
            renames = subprocess.check_output([*command, "--name-status"]).count(b"\nR")
            found = self._run("files", "-C", repo, ours, "--json").count('"renamed"')
            rows.append(
                [name, *(shown(median(column)) for column in zip(*runs, strict=True)), f"{found} (git: {renames})"]
            )
        table(["", "First call", "Again", "`git diff`", "Renames"], *rows)

    def symbols(self):
        rounds = [{"bare": bare_parse(self.django, MEDIUM)} | self._on_code(self.django) for _ in range(ROUNDS)]
        tenfold = self._on_code(inputs.copies(self.work / "tenfold", self.django, 10, "v4.2", "v5.2"))
        diffctx = inputs.environment(self.work / "diffctx", "diffctx==1.20.*") / "bin/diffctx"
        impact = [diffctx, self.django, "--diff", MEDIUM, "--mode", "impact", "--timeout", "90"]
        rival = timed(lambda: subprocess.run(impact, capture_output=True))
        name = "diffctx 1.20" + (", cut off at its deadline" if rival > 90 else "")

        def pairs(ours, theirs):
            return [(times[ours], times[theirs]) for times in rounds]

        symbols, digest = "First `list_symbol_changes`", "First part of `get_digest`"
        table(
            AGAINST,
            at_most(symbols, "a bare parse", pairs(symbols, "bare"), 2),
            at_most(symbols, name, [(times[symbols], rival) for times in rounds], 0.2),
            at_most(digest, "`list_symbol_changes`", pairs(digest, symbols), 1.5),
        )
        rows = []
        for name, large in tenfold.items():
            show = (lambda megabytes: f"{megabytes:.0f} MB") if "memory" in name else shown
            rows.append([name, show(median(times[name] for times in rounds)), show(large)])
        table(["", "Django 4.2 → 5.2", "Ten times that"], *rows)

    def _on_code(self, repo):
        source = {"repo_path": str(repo), "rev_range": MEDIUM}
        with connect(self.server, repo) as server:
            seconds, megabytes = server.time_and_memory("list_symbol_changes", **source)
            found = {
                "First `list_symbol_changes`": seconds,
                "The same again": server.time("list_symbol_changes", **source),
                "Its peak memory": megabytes,
            }
        with connect(self.server, repo) as server:
            seconds, megabytes = server.time_and_memory("get_digest", **source)
            return found | {
                "First part of `get_digest`": seconds,
                "Second part": server.time("get_digest", **source, part=2),
                "The digest's peak memory": megabytes,
            }

    def explain(self):
        source = {"repo_path": str(inputs.small_commit(self.work / "small", self.django)), "rev_range": "HEAD"}
        rows = []
        for name in ("slugify", "QuerySet.filter"):
            rounds = []
            for _ in range(ROUNDS):
                with connect(self.server) as server:
                    digest = server.time("get_digest", **source)
                with connect(self.server) as server:
                    asked = (name, name, "get_valid_filename")
                    rounds.append([digest, *(server.time("explain_symbol", **source, symbols=each) for each in asked)])
            rows.append([f"`{name}`", *(shown(median(column)) for column in zip(*rounds, strict=True))])
        table(["Symbol", "The commit's digest", "First call", "The same again", "Then another symbol"], *rows)

    def tokens(self):
        import bpe_openai

        encoder = bpe_openai.get_encoding("o200k_base")
        wagtail = inputs.releases(self.work / "wagtail", self.bin / "python", "wagtail", "6.0", "6.4")
        source = {"repo_path": str(self.django), "rev_range": MEDIUM}
        with connect(self.server) as server:

            def cost(tool, **arguments):
                server.time(tool, **source | arguments)
                return len(encoder.encode(server.reply, disallowed_special=()))

            questions = {
                "`summarize_diff`": cost("summarize_diff"),
                "`list_files`, the migrations of Wagtail 6.0 → 6.4": cost(
                    "list_files", category="migration", repo_path=str(wagtail), rev_range="HEAD"
                ),
                "`search_diff`, removed public classes and functions": cost(
                    "search_diff", query="^(class|def) [A-Za-z]", side="removed", pattern="*.py"
                ),
            }
            cost("list_chunks")
            chunks = range(1, json.loads(server.reply)["total_chunks"] + 1)
            formats = {
                f: [cost("get_chunk", chunk_number=n, format=f) for n in chunks]
                for f in ("raw", "annotated", "compact", "folded")
            }
        table(["Reply", "Tokens"], *([name, f"{tokens:,}"] for name, tokens in questions.items()))
        raw = sum(formats["raw"])
        rows = (
            [f"`{name}`", f"{sum(costs):,}", f"{sum(costs) / raw:.2f}", f"{max(costs):,}"]
            for name, costs in formats.items()
        )
        table([f"All {len(chunks)} chunks", "Tokens", "Against `raw`", "Largest reply"], *rows)

    def people(self):
        from playwright.sync_api import sync_playwright

        page_file = self.work / "cards.html"
        writing = timed(lambda: self._run("html", "-C", self.django, MEDIUM, "-o", page_file))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

            def use(page):
                page.goto(page_file.as_uri())
                page.fill("#filter", "db/models/base.py")
                page.locator(".dc-counts:visible").first.click()
                page.locator(".dc-add:visible").first.wait_for()

            using = median(timed(partial(use, browser.new_page())) for _ in range(3))
        table(
            ["", "Time"],
            ["The hook on a merge of one file", shown(median(self._hook() for _ in range(ROUNDS)))],
            ["Writing Django 4.2 → 5.2 as cards", shown(writing)],
            ["Loading that page in Chromium, filtering, and opening a card", shown(using)],
        )

    def _hook(self):
        with tempfile.TemporaryDirectory() as repo:
            inputs.git(repo, "init", "-q")
            inputs.git(repo, "commit", "-qm", "Start", "--allow-empty")
            self._run("hook", "install", "-C", repo)
            Path(repo, "app.py").write_text("value = 1\n" * 30)
            inputs.git(repo, "add", "app.py")
            env = os.environ | {"DIFFCHUNK_CACHE_DIR": f"{repo}/.git/cache"}
            hook = [f"{repo}/.git/hooks/pre-merge-commit"]
            return timed(lambda: subprocess.run(hook, cwd=repo, env=env, check=True, stdout=subprocess.DEVNULL))

    def _run(self, *arguments):
        with tempfile.TemporaryDirectory() as cache:
            env = os.environ | {"DIFFCHUNK_CACHE_DIR": cache}
            return subprocess.check_output([self.bin / "diffchunk", *arguments], env=env, text=True)


if __name__ == "__main__":
    parts = ["speed", "scale", "git", "symbols", "explain", "tokens", "people"]
    if len(sys.argv) < 2 or sys.argv[1].startswith("-") or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    benchmark = Benchmark(Path(sys.argv[1]).resolve())
    for part in sys.argv[2:] or parts:
        getattr(benchmark, part)()
