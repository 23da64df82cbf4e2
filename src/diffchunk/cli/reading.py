"""Commands that read a diff chunk by chunk or file by file."""

import json

import click

from diffchunk.cli import options
from diffchunk.cli.options import Job, with_source
from diffchunk.cli.program import Command
from diffchunk.cli.terminal import DIFF, say, say_json
from diffchunk.replies.questions import chunks_reply


@click.command("list", cls=Command, examples="diffchunk list change.diff\ndiffchunk list -C ~/django v4.2..v5.2 --json")
@with_source
@options.offset
@options.as_json
def list_chunks(job: Job, offset: int, as_json: bool) -> None:
    """List the chunks."""
    if as_json:
        say_json(json.loads(job.tools.list_chunks(job.source, offset)))
    else:
        say(job.tools.answer(job.source, lambda context: chunks_reply(context, offset)))


@click.command(cls=Command, examples="diffchunk chunk 3 change.diff\ndiffchunk chunk 1 main...HEAD --format annotated")
@click.argument("number", type=int)
@with_source
@options.text_format
@options.part
@click.option("--heading/--no-heading", default=True, help="Put the chunk's number and files on top.")
def chunk(job: Job, number: int, format: str, part: int, heading: bool) -> None:
    """Print one chunk."""
    say(job.tools.get_chunk(job.source, number, heading, format, part), DIFF)


@click.command(
    cls=Command, examples="diffchunk file src/app.py main...HEAD -U 20\ndiffchunk file uv.lock --max-tokens 0"
)
@click.argument("path")
@with_source
@options.text_format
@options.part
def file(job: Job, path: str, format: str, part: int) -> None:
    """Print one file's changes, even if it is skipped."""
    say(job.tools.get_file_diff(job.source, path, format, part=part), DIFF)


@click.command(cls=Command, examples="diffchunk find '*.{js,ts}' change.diff")
@click.argument("pattern")
@with_source
@options.offset
@options.as_json
def find(job: Job, pattern: str, offset: int, as_json: bool) -> None:
    """Give the numbers of the chunks that hold matching files."""
    numbers, *notes = job.tools.find_chunks_for_files(job.source, pattern, offset)
    if as_json:
        say_json(json.loads(numbers))
    else:
        say(" ".join(map(str, json.loads(numbers))) or "No chunk holds such a file.")
    for note in notes:
        click.echo(note, nl=False, err=True)


COMMANDS = [list_chunks, chunk, file, find]
