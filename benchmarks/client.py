"""A bare MCP client, so that little of what is timed is the client's."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


class Connection:
    def __init__(self, process):
        self.process = process
        self.reply = ""

    def tell(self, method, **fields):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "method": method, **fields}) + "\n")
        self.process.stdin.flush()

    def ask(self, method, params):
        self.tell(method, params=params, id=(number := time.monotonic_ns() % 10**12))
        return next(m["result"] for m in map(json.loads, self.process.stdout) if m.get("id") == number)

    def time(self, tool, **arguments):
        """Seconds for one call. Its text is left in `reply`."""
        start = time.perf_counter()
        result = self.ask("tools/call", {"name": tool, "arguments": arguments})
        seconds = time.perf_counter() - start
        self.reply = result["content"][0]["text"]
        assert not result.get("isError"), self.reply
        return seconds

    def peak_megabytes(self):
        """Of the server and its workers."""
        children = [
            pid
            for task in Path(f"/proc/{self.process.pid}/task").glob("*/children")
            for pid in task.read_text().split()
        ]
        peaks = [
            int(line.split()[1]) / 1024
            for pid in (self.process.pid, *children)
            for line in Path(f"/proc/{pid}/status").read_text().splitlines()
            if line.startswith("VmHWM")
        ]
        return sum(peaks)


@contextmanager
def connect(program, project=None):
    """A server with an empty cache, started in the project's folder as clients do, up to its answer to `tools/list`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        env = os.environ | {"DIFFCHUNK_CACHE_DIR": cache}
        with subprocess.Popen([program], env=env, cwd=project or tempfile.gettempdir(), **pipes) as process:
            connection = Connection(process)
            hello = {
                "protocolVersion": "2025-06-18",
                "capabilities": {},
                "clientInfo": {"name": "bench", "version": "1"},
            }
            connection.ask("initialize", hello)
            connection.tell("notifications/initialized")
            connection.ask("tools/list", {})
            connection.started = time.perf_counter() - start
            try:
                yield connection
            finally:
                process.terminate()
