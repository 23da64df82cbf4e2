"""`diffchunk pr`"""

import os
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from diffchunk.cli import options
from diffchunk.cli.program import Command
from diffchunk.cli.terminal import say, say_json
from diffchunk.records.tally import tally_by_severity
from diffchunk.text.plain import clip, count, one_line

if TYPE_CHECKING:
    from diffchunk.hosts.pull_request import Outcome


@click.command(
    cls=Command,
    examples="""
        diffchunk pr 123
        diffchunk pr https://github.com/OWNER/NAME/pull/123
        diffchunk pr 123 --post
    """,
)
@click.argument("request", metavar="NUMBER|URL")
@options.repo
@click.option("--remote", default="", metavar="NAME", help="The remote that has it. Default: upstream, or else origin.")
@click.option("--base", default="", metavar="REV", help="Its base, if the host doesn't say. Later rounds keep it.")
@click.option("--post", is_flag=True, help="Post the findings, replies and resolutions that the host lacks.")
@options.max_tokens
@options.as_json
def pr(request: str, repo: str | None, remote: str, base: str, post: bool, max_tokens: int, as_json: bool) -> None:
    """Fetch a pull or merge request, and start or continue its record.

    It writes only under refs/diffchunk/. From then on, '#NUMBER' and the URL are sources.
    """
    from diffchunk.hosts.pull_request import pull_request
    from diffchunk.tools.digest import digest_parts

    navigator = options.navigator(max_tokens)
    outcome = pull_request(
        navigator,
        repo or os.curdir,
        request,
        lambda opened: digest_parts(opened, navigator.budget),
        remote=remote,
        base=base,
        post=post,
    )
    if as_json:
        say_json(_as_json(outcome))
    else:
        say("\n".join(_lines(outcome)))


def _as_json(outcome: "Outcome") -> dict[str, object]:
    return {
        "review": outcome.record.id,
        "range": f"{outcome.fetched.base}...{outcome.fetched.head}",
        "round": outcome.record.round,
        "request": str(outcome.request),
        "brought": outcome.brought and asdict(outcome.brought),
        "posted": outcome.posted and asdict(outcome.posted),
        "warnings": outcome.warnings,
    }


def _lines(outcome: "Outcome") -> Iterator[str]:
    record, fetched = outcome.record, outcome.fetched
    yield from (f"[{one_line(warning)}]" for warning in outcome.warnings)
    title = clip(record.description.partition("\n")[0], 200)
    yield f"{outcome.request} is {fetched.base[:10]}...{fetched.head[:10]}" + (f": {title}" if title else "")
    parts = count(len(record.plan.parts), "part")
    news = f"is new, with {parts}" if outcome.is_new_round else "still holds, since nothing was pushed"
    yield f"Review {record.id}, round {record.round}, {news}. {tally_by_severity(record.findings)}."
    if brought := outcome.brought:
        said = _counts(brought.threads, "thread", brought.replies, brought.resolved, brought.reopened)
        yield f"From the host: {said or 'no new threads or replies'}."
    if posted := outcome.posted:
        said = _counts(posted.findings, "finding", posted.replies, posted.resolved, posted.reopened)
        if said:
            yield f"Posted: {said}."
        if posted.refused:
            yield f"The host refused to change {count(posted.refused, 'thread')}."
        if not (said or posted.refused):
            yield "Nothing is new, so nothing was posted."
        if posted.left:
            yield f"{count(posted.left, 'finding')} did not fit. Run this again to post more."
    if record.findings or record.description:
        yield f"The description and the findings: diffchunk record show {record.id}"
    if record.unread_parts:
        yield f"Next: diffchunk digest --review {record.id}"


def _counts(firsts: int, noun: str, replies: int, resolved: int, reopened: int) -> str:
    counts = [
        (firsts, count(firsts, noun)),
        (replies, count(replies, "reply", "replies")),
        (resolved, f"{resolved} resolved"),
        (reopened, f"{reopened} reopened"),
    ]
    return ", ".join(text for number, text in counts if number)


COMMANDS = [pr]
