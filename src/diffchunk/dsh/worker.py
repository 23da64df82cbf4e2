"""Makes cards for the plugin, in JSON lines.

A request is `{id, toolName, block, cwd, preset, job, servers}`. Its answer is `{id, html}`, where `html` is null if
the call gets no card, or `{id, error}`.
"""

import json
import sys
from typing import Any

from diffchunk.cards.card import card_html
from diffchunk.cards.links import Links
from diffchunk.errors import DiffchunkError
from diffchunk.toolcalls.hosts.dsh import dsh_block
from diffchunk.toolcalls.recognise import card_for


def answer(line: bytes) -> dict[str, Any]:
    request: Any = None
    try:
        request = json.loads(line)
        # The plugins of earlier releases send no job.
        call = dsh_block(request["toolName"], request["block"], *map(request.get, ("cwd", "preset", "job")))
        card = card_for(call, request["servers"])
        return {"id": request["id"], "html": card and card_html(card, Links(call.workspace))}
    except (DiffchunkError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        return {"id": request.get("id") if isinstance(request, dict) else None, "error": str(error)}


if __name__ == "__main__":
    for request_line in sys.stdin.buffer:
        print(json.dumps(answer(request_line)), flush=True)
