"""The installed programs, run as a user runs them."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

BIN = Path(sys.executable).parent
FIXTURES = Path(__file__).parent.parent / "fixtures"


def diffchunk(*arguments, status=0, **options):
    done = subprocess.run([BIN / "diffchunk", *map(str, arguments)], capture_output=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert b"Traceback" not in done.stderr
    return (done.stderr if status == 2 else done.stdout).decode()


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def result(self, tool, **arguments):
        arguments = {name: str(value) if isinstance(value, Path) else value for name, value in arguments.items()}
        return self.portal.call(self.client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content[0].text
        assert result.structured_content is None
        return result.content[0].text

    def error(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    def ask(self, method, *arguments):
        return self.portal.call(getattr(self.client, method), *arguments)


@contextmanager
def server(*arguments, **client_options):
    """The SDK's own client, over stdio."""
    parameters = StdioServerParameters(
        command=str(BIN / "diffchunk-mcp"), args=[*map(str, arguments)], env=dict(os.environ)
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(parameters, **client_options)) as client,
    ):
        yield Session(portal, client)
