"""The command line. Only `serve` imports mcp."""

from diffchunk.cli import care, hook, questions, reading, review, showing
from diffchunk.cli.program import main
from diffchunk.cli.serving import serve

for _module in (reading, questions, review, hook, showing, care):
    for _command in _module.COMMANDS:
        main.add_command(_command)
main.add_command(serve)

__all__ = ["main", "serve"]
