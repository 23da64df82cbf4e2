"""Scripted models on loopback, which speak enough of each vendor's protocol for its own client."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def serve(answer, ending=b""):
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
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            self.wfile.write(ending)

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


def deepseek(scripts, title):
    """`scripts` has the calls to make, as (tool, arguments), by a word of the latest prompt. Each is made once.

    At the call `("compact", {})` the model runs a command and reports a full context.
    """
    pending = {word: list(enumerate(calls)) for word, calls in scripts.items()}

    def answer(request):
        prompts = [json.dumps(message) for message in reversed(request["messages"]) if message["role"] == "user"]
        word = next((word for prompt in prompts for word in scripts if word in prompt), None)
        delta, reason, tokens = {"content": "Done." if request.get("tools") else title}, "stop", 1
        if request.get("tools") and pending.get(word):
            step, (name, arguments) = pending[word].pop(0)
            if name == "compact":
                name, arguments, tokens = "bash", {"command": "true", "description": "Wait"}, 900_000
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": f"{word.lower()}_{step}", "type": "function", "function": function}
            delta, reason = {"tool_calls": [call]}, "tool_calls"
        usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
        yield {"choices": [{"index": 0, "delta": {"role": "assistant"} | delta}]}
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}

    return serve(answer, ending=b"data: [DONE]\n\n")
