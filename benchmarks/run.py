"""The figures of docs/performance.md, as Markdown tables.

    python benchmarks/run.py WORK_FOLDER [PART...] [--rounds N]

The parts are digest, memory, shares, alarms, speed, scale, git, explain, tokens and people. With none named, all run.
It runs on Linux, needs git, PyPI and GitHub, and uses about 3 GB of the folder.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from functools import cached_property, partial
from pathlib import Path
from statistics import median

import inputs
from client import connect

from diffchunk import Navigator, Revisions

PARTS = ["digest", "memory", "shares", "alarms", "speed", "scale", "git", "explain", "tokens", "people"]
LARGE, MEDIUM = "v2.2..v5.2", "v4.2..v5.2"
GIT, HEALTHCHECKS, EXCALIDRAW = "git/git", "healthchecks/healthchecks", "excalidraw/excalidraw"
# Changes of different kinds, beside the two releases of Django.
SHARES = {
    "A move to new packages in Excalidraw": (EXCALIDRAW, "432a46ef9e^..432a46ef9e"),
    "A refactor of 597 files in healthchecks": (HEALTHCHECKS, "v3.11..v4.0"),
    "A reformat of healthchecks": (HEALTHCHECKS, "1503ca47^..1503ca47"),
    "A rename across git": (GIT, "d850b7a545^..d850b7a545"),
    "A smaller one, which fits in one reply and so folds no repeats": (GIT, "5d215a7b3e^..5d215a7b3e"),
}
# The commits before these tags passed their projects' checks, so a use that is called broken there is a false alarm.
WORKING_CODE = {HEALTHCHECKS: "v4.0", "pallets/click": "8.1.7", "gin-gonic/gin": "v1.10.0", "immerjs/immer": "v10.1.1"}
COMMITS_EACH = 30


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


def against(name, other, pairs):
    """A row from pairs of our time and the other's."""
    ours, theirs = (shown(median(column)) for column in zip(*pairs, strict=True))
    return [name, ours, f"{other}: {theirs}", f"{median(ours / theirs for ours, theirs in pairs):.2f}×"]


def count_tokens(text):
    import bpe_openai

    encode = bpe_openai.get_encoding("o200k_base").encode
    return sum(len(encode(text[at : at + 20_000], disallowed_special=())) for at in range(0, len(text), 20_000))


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
    def __init__(self, work, rounds):
        work.mkdir(parents=True, exist_ok=True)
        self.work, self.rounds = work, range(rounds)
        self.bin = inputs.ours(work / "ours") / "bin"
        self.server = self.bin / "diffchunk-mcp"
        self.django = inputs.releases(work / "django", self.bin / "python", "django", "2.2", "4.2", "5.2")
        self.large = inputs.diff_of(work / "large.diff", self.django, LARGE)

    @cached_property
    def small(self):
        return inputs.small_commit(self.work / "small", self.django)

    def digest(self):
        """Each ratio is of two times that were taken one after the other."""
        released = inputs.released(self.work / "released") / "bin/diffchunk-mcp"
        git = inputs.clone(self.work, GIT)
        commits = inputs.commits(git, "v2.50.0", 4, files=range(17, 24))
        first, one_more, cold, warm, one_line, listing = ([] for _ in range(6))
        for _ in self.rounds:
            bare = bare_parse(self.django, MEDIUM)
            times = self._digests(self.server, self.small, [MEDIUM, "v4.2..HEAD"])
            first.append((times[0], bare))
            one_more.append((times[1], times[0]))
            ours, theirs = (self._digests(server, git, commits) for server in (self.server, released))
            cold.append((ours[0], theirs[0]))
            warm += zip(ours[1:], theirs[1:], strict=True)
            one_line.append([self._digests(server, self.small, ["HEAD"])[0] for server in (self.server, released)])
            with connect(self.server, self.django) as server:
                ours = server.time("list_chunks", repo_path=str(self.django), rev_range=LARGE)
            listing.append((ours, timed(lambda: inputs.git(self.django, "diff", LARGE, stdout=subprocess.DEVNULL))))
        release = f"release {inputs.RELEASE}"
        table(
            ["", "Time", "Against", "Ratio"],
            against("First digest part of Django 4.2 → 5.2", "a bare parse of both sides", first),
            against("The same after one more small commit", "the first", one_more),
            against("A commit of about 20 files in git/git, as a server's first digest", release, cold),
            against("Further such commits", release, warm),
            against("A commit of one line in Django, as a server's first digest", release, one_line),
            against("First listing of Django 2.2 → 5.2", "`git diff`", listing),
        )

    def _digests(self, program, repo, ranges):
        """The seconds for each range in turn, on one server that has finished starting."""
        with connect(program, repo) as server:
            server.time("list_commits", repo_path=str(repo), rev_range="HEAD")
            return [server.time("get_digest", repo_path=str(repo), rev_range=each) for each in ranges]

    def memory(self):
        tenfold = inputs.copies(self.work / "tenfold", self.django, 10, "v4.2", "v5.2")
        rows = []
        for name, repo in {"Django 4.2 → 5.2": self.django, "Ten times that": tenfold}.items():
            source = {"repo_path": str(repo), "rev_range": MEDIUM}
            with connect(self.server, repo) as server:
                seconds, megabytes = server.time_and_memory("get_digest", **source)
                second_part = server.time("get_digest", **source, part=2)
                rows.append([name, shown(seconds), shown(second_part), f"{megabytes:,.0f} MB"])
        table(["", "First digest part", "Second part", "Peak memory"], *rows)

    def shares(self):
        changes = {name: (inputs.clone(self.work, project), each) for name, (project, each) in SHARES.items()}
        rows = []
        for name, (repo, revisions) in (changes | {"Django 4.2 → 5.2": (self.django, MEDIUM)}).items():
            files = json.loads(self._run("files", "-C", repo, revisions, "--json"))["files"]
            generated = [file["path"] for file in files if file["skipped"] == "generated"]
            digest = count_tokens(self._run("digest", "-C", repo, revisions, "--max-tokens", "0"))
            share = digest / count_tokens(inputs.diff_text(repo, revisions, generated))
            rows.append([name, f"`{revisions.rpartition('^..')[2]}`", f"{digest:,}", f"{share:.3f}"])
        table(["Change", "Range or commit", "The digest's tokens", "Share of the diff's"], *rows)

    def alarms(self):
        rows = []
        for project, last in WORKING_CODE.items():
            repo = inputs.clone(self.work, project)
            commits = inputs.commits(repo, last, COMMITS_EACH)
            ranges = [*commits, f"{commits[-1]}..{last}"]
            with tempfile.TemporaryDirectory() as cache:
                navigator = Navigator(cache_dir=cache)
                found = [navigator.open(Revisions(repo, each)).symbol_changes().broken for each in ranges]
            sure, possible = sum(len(each.sure) for each in found), sum(len(each.possible) for each in found)
            rows.append([project, last, len(commits), sure, possible])
        table(["Project", "Up to", "Commits, and once as one range", "Sure alarms", "`possible` uses"], *rows)

    def speed(self):
        other = inputs.environment(self.work / "incumbent", "diffchunk==0.2.0") / "bin/diffchunk-mcp"
        rounds = []
        for _ in self.rounds:
            ours, theirs = self._on_file(self.server), self._on_file(other)
            git = timed(lambda: inputs.git(self.django, "diff", LARGE, stdout=subprocess.DEVNULL))
            with connect(self.server, self.django) as server:
                for name in ("A range, first time", "The same range again"):
                    ours[name] = server.time("list_chunks", repo_path=str(self.django), rev_range=LARGE)
                    theirs[name] = git + theirs["First `list_chunks` on a file"]
            rounds.append((ours, theirs))
        rows = []
        for name in rounds[0][0]:
            show = (lambda megabytes: f"{megabytes:.0f} MB") if name == "Peak memory" else shown
            ratio = median(theirs[name] / ours[name] for ours, theirs in rounds)
            values = [show(median(both[side][name] for both in rounds)) for side in (0, 1)]
            rows.append([name, *values, f"{ratio:.1f}×"])
        table(["", "diffchunk", "0.2.0", "Ratio"], *rows)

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

    def explain(self):
        source = {"repo_path": str(self.small), "rev_range": "HEAD"}
        rows = []
        for name in ("slugify", "QuerySet.filter"):
            rounds = []
            for _ in self.rounds:
                with connect(self.server) as server:
                    digest = server.time("get_digest", **source)
                with connect(self.server) as server:
                    asked = (name, name, "get_valid_filename")
                    rounds.append([digest, *(server.time("explain_symbol", **source, symbols=each) for each in asked)])
            rows.append([f"`{name}`", *(shown(median(column)) for column in zip(*rounds, strict=True))])
        table(["Symbol", "The commit's digest", "First call", "The same again", "Then another symbol"], *rows)

    def tokens(self):
        wagtail = inputs.releases(self.work / "wagtail", self.bin / "python", "wagtail", "6.0", "6.4")
        source = {"repo_path": str(self.django), "rev_range": MEDIUM}
        with connect(self.server) as server:

            def cost(tool, **arguments):
                server.time(tool, **source | arguments)
                return count_tokens(server.reply)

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
            ["The hook on a merge of one file", shown(median(self._hook() for _ in self.rounds))],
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
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--rounds", type=int, default=5, help="How often each time is taken.")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"There is no part {unknown.pop()}.")
    benchmark = Benchmark(options.work.resolve(), options.rounds)
    for part in options.parts or PARTS:
        getattr(benchmark, part)()
