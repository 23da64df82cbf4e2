"""`diffchunk serve`, which is also the program `diffchunk-mcp`."""

import click

from diffchunk.cli import options
from diffchunk.cli.program import HELP, Command
from diffchunk.tools.catalog import Tools
from diffchunk.version import __version__


@click.command(
    cls=Command, context_settings=HELP, examples="diffchunk-mcp\ndiffchunk-mcp --max-tokens 2000 --root ~/work"
)
@options.max_tokens
@click.option(
    "--root", "roots", type=click.Path(), multiple=True, metavar="DIR", help="Read only inside this folder. Repeatable."
)
@click.option(
    "--answer-within",
    type=click.FloatRange(0),
    default=45,
    envvar="DIFFCHUNK_ANSWER_WITHIN",
    show_default=True,
    show_envvar=True,
    metavar="SECONDS",
    help="A call that takes longer says how far it is, and goes on; 0 for no limit.",
)
@options.editor_url
@click.version_option(__version__, message="diffchunk %(version)s")
def serve(max_tokens: int, roots: tuple[str, ...], answer_within: float, editor_url: str | None) -> None:
    """Run the MCP server on standard input and output."""
    from diffchunk.server import startup

    navigator = options.navigator(max_tokens, shell=False, roots=roots, workers=True)
    startup.serve(Tools(navigator, editor_url=editor_url), answer_within)
