"""How soon the live page can be used, against the listing of the same change.

    python benchmarks/page.py REPOSITORY RANGE [--rounds N]

Each run has an empty cache. The browser is running already, as a person's is. It needs Playwright and Chromium.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

PROGRAM = Path(sys.executable).parent / "diffchunk"
# The first card has its lines, and the page has been drawn with them.
DRAWN = """() => new Promise((done) => {
  const look = () => requestAnimationFrame(document.querySelector(".item.filled") ? () => setTimeout(done) : look);
  look();
})"""


@contextmanager
def started(*arguments):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        env = os.environ | {"DIFFCHUNK_CACHE_DIR": f"{folder}/cache", "DIFFCHUNK_DATA_DIR": f"{folder}/data"}
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        with subprocess.Popen([PROGRAM, *arguments], env=env, stdout=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                process.terminate()


def listing(source):
    start = time.perf_counter()
    with started("files", *source) as process:
        process.communicate()
        assert process.returncode == 0
        return time.perf_counter() - start


def opening(browser, source):
    """The seconds until the address is printed, and until the first card is drawn."""
    with browser.new_page() as page:
        start = time.perf_counter()
        with started("open", *source, "--no-browser", "--json") as process:
            url = json.loads(process.stdout.readline())["url"]
            address = time.perf_counter() - start
            page.goto(url, wait_until="commit", timeout=0)
            page.evaluate(DRAWN)
            return address, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("range")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    source = [options.range, "-C", options.repository]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        opening(browser, source)  # This run compiles the modules and warms the disk's cache.
        runs = [(listing(source), *opening(browser, source)) for _ in range(options.rounds)]
    titles = (
        "`diffchunk files`",
        "`diffchunk open`, to the address",
        "To the first card",
        "Less the listing",
    )
    columns = zip(*((*run, run[2] - run[0]) for run in runs), strict=True)
    print("| Seconds | Median | Least | Most |\n|---|---|---|---|")
    for title, seconds in zip(titles, columns, strict=True):
        print(f"| {title} | {median(seconds):.2f} | {min(seconds):.2f} | {max(seconds):.2f} |")


if __name__ == "__main__":
    main()
