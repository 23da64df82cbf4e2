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
@options.editor_url
@click.version_option(__version__, message="diffchunk %(version)s")
def serve(max_tokens: int, roots: tuple[str, ...], editor_url: str | None) -> None:
    """Run the MCP server on standard input and output."""
    from diffchunk.server import startup

    startup.serve(Tools(options.navigator(max_tokens, shell=False, roots=roots, workers=True), editor_url=editor_url))
