"""`diffchunk open`, run as a user runs it."""

import json
import subprocess
from contextlib import contextmanager

from support.programs import BIN


@contextmanager
def opened(*arguments):
    """Gives the process, with the `url` and the `review` that it printed."""
    command = [BIN / "diffchunk", "open", "--no-browser", "--json", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            vars(process).update(json.loads(process.stdout.readline()))
            yield process
        finally:
            process.kill()
