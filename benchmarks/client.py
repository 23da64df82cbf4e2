"""A bare MCP client, so that little of what is timed is the client's."""

import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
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
        """The sum of the peaks of the server and of its workers."""
        return sum(_megabytes(pid, "status", "VmHWM") for pid in (self.process.pid, *_children(self.process.pid)))

    def time_and_memory(self, tool, **arguments):
        """Seconds for one call, and the most megabytes that all processes held at once. Shared pages count once."""
        most = 0
        with ThreadPoolExecutor(1) as thread:
            call = thread.submit(self.time, tool, **arguments)
            while not wait([call], timeout=0.5).done:
                with suppress(OSError):  # A process has ended.
                    most = max(most, sum(_megabytes(pid, "smaps_rollup", "Pss:") for pid in _family(self.process.pid)))
        return call.result(), most


def _children(pid):
    return [child for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()]


def _family(pid):
    return [pid, *(member for child in _children(pid) for member in _family(child))]


def _megabytes(pid, file, field):
    lines = Path(f"/proc/{pid}/{file}").read_text().splitlines()
    return sum(int(line.split()[1]) / 1024 for line in lines if line.startswith(field))


@contextmanager
def connect(program, project=None):
    """A server with an empty cache, started in the project's folder as clients do, up to its answer to `tools/list`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        env = os.environ | {"DIFFCHUNK_CACHE_DIR": cache, "DIFFCHUNK_ANSWER_WITHIN": "0"}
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
