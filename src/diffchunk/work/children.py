"""What all child processes share: how they start, how messages are framed, and that they end with their parent."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

LISTENER = "listener to the parent"  # The name of a child's second thread. It only waits, so a fork is still safe.

_LENGTH_BYTES = 8


def send(stream: IO[bytes], message: bytes) -> None:
    stream.write(len(message).to_bytes(_LENGTH_BYTES))
    stream.write(message)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes | None:
    """The next message, or None if the other end is gone. No message is empty."""
    with suppress(OSError, ValueError):  # Another thread may have closed the stream.
        length = int.from_bytes(stream.read(_LENGTH_BYTES))
        message = stream.read(length)
        if length and len(message) == length:
            return message
    return None


class Child:
    """A process that runs one of our modules, which talks back through a `Parent`."""

    def __init__(self, module: str) -> None:
        # With -P, nothing is imported from the current folder, which may be a repository.
        command = [sys.executable, "-P", "-m", module]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self.id = self._process.pid

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, message: bytes) -> None:
        """If the process has died, `receive` says so."""
        with suppress(OSError, ValueError):
            send(self._requests, message)

    def receive(self) -> bytes | None:
        return receive(self._answers)

    def stop(self) -> None:
        """Any thread may call this, and more than once."""
        self._process.kill()
        self._process.wait()
        for stream in (self._requests, self._answers):
            with suppress(OSError):
                stream.close()


class Parent:
    """A child's end of the line. The child ends as soon as the line is closed, even in the middle of its work."""

    def __init__(self) -> None:
        requests, self._answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        # No library and no further child may read from the line or print to it.
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._messages: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._listen, args=[requests], name=LISTENER, daemon=True).start()

    def messages(self) -> Iterator[bytes]:
        while True:
            yield self._messages.get()

    def send(self, message: bytes) -> None:
        try:
            send(self._answers, message)
        except OSError:
            os._exit(0)

    def _listen(self, requests: IO[bytes]) -> None:
        while message := receive(requests):
            self._messages.put(message)
        os._exit(0)
