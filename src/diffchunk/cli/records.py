"""`diffchunk record`. Its other commands are made from the declarations of their tools."""

import click

from diffchunk.cli import options
from diffchunk.cli.program import Group
from diffchunk.cli.terminal import say


@click.group(cls=Group)
def record() -> None:
    """Keep a review: what has been read, the findings, and their export."""


@record.command(examples="diffchunk record delete rv-k3f9x2")
@click.argument("review", metavar="ID")
def delete(review: str) -> None:
    """Delete a record with its findings and its copies."""
    options.navigator().store.delete(review.strip())
    say(f"Deleted {review}.")


COMMANDS = [record]
