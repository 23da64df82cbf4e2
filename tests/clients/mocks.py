"""Scripted models on loopback, which speak enough of each vendor's protocol for its own client."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def serve(answer):
    """`answer` gets each request and gives its events. The result is the address, and a list of the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in answer(request):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}", requests


def anthropic(scripts):
    """`scripts` has the calls to make, as (tool, input), by a word of the conversation's first message."""

    def answer(request):
        messages = request.get("messages", [])
        calls = next((calls for word, calls in scripts.items() if word in json.dumps(messages[:1])), [])
        step = json.dumps([m for m in messages if m["role"] == "assistant"]).count('"type": "tool_use"')
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
        if request.get("tools") and step < len(calls):
            block = {"type": "tool_use", "id": f"toolu_{len(calls)}_{step}", "name": calls[step][0], "input": {}}
            delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(calls[step][1])}, "tool_use"
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{len(calls)}_{len(messages)}", "type": "message", "role": "assistant", "content": []}
        yield {"type": "message_start", "message": message | {"model": request.get("model"), "usage": usage}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}

    return serve(answer)


def openai(scripts):
    """`scripts` has the items to give, by a word of what the conversation was told."""

    def answer(request):
        told = json.dumps([item for item in request["input"] if "call" not in item.get("type", "")])
        word = next((word for word in scripts if word in told), None)
        items = scripts.get(word, [])
        step = sum(
            item.get("call_id", "").startswith(f"{word}_") and item["type"].endswith("output")
            for item in request["input"]
        )
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        if step < len(items):
            item = items[step] | {"call_id": f"{word}_{step}"}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        yield {"type": "response.created", "response": {"id": "r"}}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": "r", "usage": usage}}

    return serve(answer)
