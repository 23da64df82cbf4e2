"""Patch mails whose bodies are quoted-printable or base64."""

import re
from collections.abc import Iterator
from typing import IO

from diffchunk.diff.window import read_block

_START = re.compile(rb"From \S+ +\w{3} \w{3} |(?i:[a-z][\w-]*): ")
_SEPARATOR = re.compile(rb"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d")
_ENCODED = re.compile(rb"\n(?i:content-transfer-encoding: *(?:quoted-printable|base64))")


def is_encoded(stream: IO[bytes]) -> bool:
    block = read_block(stream)
    if not _START.match(block) or block.startswith(b"Index: "):
        return False
    while block and not _ENCODED.search(b"\n" + block):
        block = read_block(stream)
    return bool(block)


def decoded(stream: IO[bytes]) -> Iterator[bytes]:
    """Each mail of a mailbox as plain text. One that is not encoded stays as it is."""
    lines: list[bytes] = []
    for line in stream:
        if lines and _SEPARATOR.match(line):
            yield _plain(b"".join(lines))
            lines = []
        lines.append(line)
    yield _plain(b"".join(lines))


def _plain(data: bytes) -> bytes:
    from email import message_from_bytes, policy

    if not _ENCODED.search(b"\n" + data):
        return data
    message = message_from_bytes(data.replace(b"\r\n", b"\n"), policy=policy.default)
    heading = [
        message.get_unixfrom(),
        *(f"{name}: {message[name]}" for name in ("From", "Date", "Subject") if name in message),
    ]
    texts = ["\n".join(filter(None, heading)).encode("utf-8", "replace") + b"\n\n"]
    for part in message.walk():
        body = part.get_payload(decode=True)
        if isinstance(body, bytes) and part.get_content_type() != "text/html" and b"\0" not in body:
            # An encoder may end every line with CRLF, which the diff's own @@ lines then show.
            body = body.replace(b"\r\n", b"\n") if re.search(rb"\n@@ .*\r\n", body) else body
            texts.append(body if body.endswith(b"\n") else body + b"\n")
    return b"".join(texts)
