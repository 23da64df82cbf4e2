"""`diffchunk review`"""

import sys
from dataclasses import replace

import click

from diffchunk.cli import options
from diffchunk.cli.options import Job, with_source
from diffchunk.cli.program import FINDINGS, Command
from diffchunk.cli.terminal import say, say_json
from diffchunk.records import exports
from diffchunk.review.policy import REVIEW_INPUTS

FORMATS = tuple(dict.fromkeys(["text", "markdown", "json", "html", *exports.FORMATS]))


@click.command(
    cls=Command,
    examples="""
        diffchunk review main...HEAD
        diffchunk review origin/main...HEAD --format markdown >> "$GITHUB_STEP_SUMMARY"
        diffchunk review staged --review-command 'llm -s "List real bugs only"'
    """,
)
@with_source
@click.option(
    "--format",
    type=click.Choice(FORMATS),
    default="text",
    show_default=True,
)
@click.option(
    "--review-command",
    "command",
    help="A shell command that gets each chunk; '' for none. Default: diffchunk.reviewCommand.",
)
@click.option(
    "--review-timeout",
    "timeout",
    type=click.IntRange(1),
    help="Seconds for each chunk. Default: diffchunk.reviewTimeout.",
)
@click.option("--review-jobs", "jobs", type=click.IntRange(1), help="Chunks at a time. Default: diffchunk.reviewJobs.")
@click.option("--review-input", "input", type=click.Choice(REVIEW_INPUTS), help="Default: diffchunk.reviewInput.")
@click.option("--review-cache/--no-review-cache", "remembers", default=None, help="Skip what has passed before.")
@options.editor_url
def review(job: Job, format: str, editor_url: str | None, **flags: object) -> None:
    """Check a change before it is merged.

    The exit status is 1 if a finding blocks.
    """
    from diffchunk.review import page, report, run

    navigator = job.tools.navigator
    policy = run.policy_for(navigator, job.source, job.repo)
    policy = replace(policy, **{name: value for name, value in flags.items() if value is not None})  # type: ignore[arg-type]
    result = run.review(navigator, job.source, policy, job.tools.settings)
    if format == "json":
        say_json(report.as_json(result))
    elif format == "html":
        tools = replace(job.tools, editor_url=editor_url)
        click.echo(page.page_of(tools, job.source, result, report.remarks_of(result)), nl=False)
    elif format == "text":
        say(report.as_text(result, navigator.budget))
    elif format == "markdown":
        say(report.as_markdown(result))
    else:
        export = report.as_export(result, navigator.whole_change(run.distrusted(job.source), result.opened))
        say(exports.exported(export, format))
        if format == "rdjson":  # It has no place for a remark.
            click.echo("\n".join(export.remarks), err=True)
    sys.exit(FINDINGS if result.blocking else 0)


COMMANDS = [review]
