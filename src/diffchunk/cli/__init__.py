"""The command line. Only `serve` imports mcp."""

from diffchunk.cli import cards, hook, maintenance, page, pr, records, review
from diffchunk.cli.program import main
from diffchunk.cli.server import serve
from diffchunk.cli.tools import add_tool_commands

for _module in (review, records, pr, hook, page, cards, maintenance):
    for _command in _module.COMMANDS:
        main.add_command(_command)
main.add_command(serve)
add_tool_commands(main)

__all__ = ["main", "serve"]
