"""The command that serves the live page."""

import subprocess
import sys
import threading
import time
from dataclasses import replace
from functools import partial
from importlib import import_module

import click

from diffchunk.api.navigator import Navigator, Source
from diffchunk.api.reviewing.reviews import Reviews
from diffchunk.chunking.settings import Settings
from diffchunk.cli import options
from diffchunk.cli.options import Job, with_source
from diffchunk.cli.program import Command
from diffchunk.cli.terminal import ProgressBar, say, say_json
from diffchunk.records.model import Finding


@click.command(
    "open",
    cls=Command,
    examples="diffchunk open\ndiffchunk open main...HEAD --wait\ndiffchunk open --since rv-8k2mfq --wait",
)
@with_source
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Default: a free one, the same for a repository."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--wait", is_flag=True, help='End at "Send to agent", and print the open findings.')
@options.as_json
@options.pattern
@options.editor_url
def open_page(
    job: Job, port: int, no_browser: bool, wait: bool, as_json: bool, pattern: str, editor_url: str | None
) -> None:
    """Review a change in the browser, and hand your remarks to an agent."""
    from diffchunk.cards.links import Links
    from diffchunk.live.records import record_for
    from diffchunk.tools.records import open_findings_text
    from diffchunk.tools.summary import summary_for_people
    from diffchunk.work import progress

    Links(None, editor_url)  # A wrong template is refused before a record is started.
    # Git work runs in child processes, so that the page is answered while a large change is analysed.
    with options.navigator(job.tools.navigator.max_tokens, workers=True) as navigator:
        # The server's libraries are loaded while a worker makes the diff.
        loading = threading.Thread(target=import_module, args=["diffchunk.live.server"])
        loading.start()
        review = record_for(navigator, job.source, job.tools.settings or Settings())
        loading.join()
        from diffchunk.live.round import Extras
        from diffchunk.live.server import LiveServer
        from diffchunk.live.site import Site

        reviews, place = Reviews(navigator), navigator.store.get(review).pin.place
        extras = Extras(partial(summary_for_people, notices=[]), partial(_checks, navigator, job.repo), editor_url)
        site = Site(navigator, extras)
        site.show(review, pattern)
        with LiveServer(site, place, port) as server, progress.listening(lambda *_: None):
            ProgressBar.clear()
            url = server.url(review)
            if as_json:
                say_json({"url": url, "review": review})
            else:
                say(f"Review {review} is at {url}")
                click.echo('Waiting for "Send to agent".' if wait else "Ctrl-C stops the server.", err=True)
            if not no_browser:
                _open_in_browser(url)
            while not (wait and reviews.wait_for_remarks(review, 60)):
                time.sleep(0 if wait else 60)
        say(open_findings_text(reviews.get(navigator.store.latest(review))))


def _checks(navigator: Navigator, repo: str | None, source: Source) -> tuple[list[Finding], list[str]]:
    """These are the checks of `diffchunk review`. The user's reviewer is not run."""
    from diffchunk.review.run import policy_for, review

    outcome = review(navigator, source, replace(policy_for(navigator, source, repo), command=""))
    return outcome.findings, outcome.warnings


def _open_in_browser(url: str) -> None:
    """The browser gets none of our streams. It would write to them, and keep whoever reads them waiting."""
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-P", "-m", "webbrowser", "-t", url]
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)


COMMANDS = [open_page]
