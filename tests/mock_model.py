"""Run a command beside a scripted model on loopback: `mock_model.py PORT SCRIPT LOG COMMAND...`.

It is a program of its own so that the two can share a network namespace. SCRIPT is a JSON list of replies, each with
any of `text`, `calls` (pairs of tool and arguments), `tokens` (the context's size) and `encrypted` (a compaction).
"""

import json
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def fresh(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def anthropic_events(reply, request):
    usage = {"input_tokens": reply.get("tokens", 100), "output_tokens": 1}
    message = {"id": fresh("msg"), "type": "message", "role": "assistant", "model": request["model"], "content": []}
    yield "message_start", {"message": message | {"stop_reason": None, "usage": usage}}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply["text"]})] if "text" in reply else []
    for name, arguments in reply.get("calls", ()):
        call = {"type": "tool_use", "id": fresh("toolu"), "name": name, "input": {}}
        blocks.append((call, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    for index, (block, delta) in enumerate(blocks):
        yield "content_block_start", {"index": index, "content_block": block}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
        time.sleep(reply.get("pause", 0))
    reason = "tool_use" if "calls" in reply else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": {"output_tokens": 10}}
    yield "message_stop", {}


def openai_events(reply, request):
    response, tokens = {"id": fresh("resp")}, reply.get("tokens", 100)
    yield "response.created", {"response": response}
    items = [{"type": "compaction", "encrypted_content": "opaque"}] if reply.get("encrypted") else []
    if "text" in reply:
        content = [{"type": "output_text", "text": reply["text"]}]
        items.append({"type": "message", "id": fresh("msg"), "role": "assistant", "content": content})
    for tool, arguments in reply.get("calls", ()):
        namespace, _, name = tool.rpartition("__")
        call = {"type": "function_call", "call_id": fresh("call"), "name": name, "arguments": json.dumps(arguments)}
        items.append(call | ({"namespace": namespace} if namespace else {}))
    for item in items:
        yield "response.output_item.done", {"item": item}
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    yield "response.completed", {"response": response | {"usage": usage}}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        is_count = "count_tokens" in self.path
        self.send_response(200)
        self.send_header("content-type", "application/json" if is_count else "text/event-stream")
        self.end_headers()
        if is_count:
            self.wfile.write(b'{"input_tokens": 100}')
            return
        with self.server.log.open("a", encoding="utf-8") as log:
            log.write(json.dumps(request) + "\n")
        reply = self.server.replies.pop(0) if self.server.replies else {"text": "Done."}
        for kind, data in (anthropic_events if "/messages" in self.path else openai_events)(reply, request):
            self.wfile.write(f"event: {kind}\ndata: {json.dumps(data | {'type': kind})}\n\n".encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    port, script, log, *command = sys.argv[1:]
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), Model)
    server.replies, server.log = json.loads(Path(script).read_bytes()), Path(log)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(command, timeout=60).returncode)
