"""A model on loopback that makes the tool calls it is told to, in the streaming dialect of each vendor's API."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
LAST_WORDS = "Done."


@dataclass
class Call:
    name: str
    arguments: Json | str
    """Text in place of an object calls one of Codex's free-form tools."""
    namespace: str = ""


class Model(ThreadingHTTPServer):
    """Answers each request that offers tools with the script's next call, and any other with a last word."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script: list[Call] = []
        self.turns: list[Json] = []
        self.replies = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request: Json) -> Call | None:
        self.replies += 1
        if not request.get("tools"):
            return None
        self.turns.append(request)
        return self.script.pop(0) if self.script else None


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        dialect = next((dialect for end, dialect in DIALECTS.items() if self.path.split("?")[0].endswith(end)), None)
        if dialect is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(self.server.next_call(request), f"id_{self.server.replies}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if dialect is chat_completions:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: object) -> None:
        pass


def anthropic_messages(call: Call | None, key: str) -> Iterator[Json]:
    usage = {"input_tokens": 10, "output_tokens": 5}
    message = {"id": key, "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": LAST_WORDS}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def openai_responses(call: Call | None, key: str) -> Iterator[Json]:
    item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": LAST_WORDS}]}
    if call and isinstance(call.arguments, str):
        item = {"type": "custom_tool_call", "call_id": key, "name": call.name, "input": call.arguments}
    elif call:
        item = {"type": "function_call", "call_id": key, "name": call.name, "arguments": json.dumps(call.arguments)}
        item |= {"namespace": call.namespace} if call.namespace else {}
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    yield {"type": "response.created", "response": {"id": key}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": key, "usage": usage}}


def gemini_content(call: Call | None, _key: str) -> Iterator[Json]:
    part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": LAST_WORDS}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def chat_completions(call: Call | None, key: str) -> Iterator[Json]:
    delta: Json = {"role": "assistant", "content": LAST_WORDS}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": key, "type": "function", "function": function}]}
    yield {"id": key, "choices": [{"index": 0, "delta": delta}]}
    yield {"id": key, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]}


DIALECTS = {
    "/v1/messages": anthropic_messages,
    "/v1/responses": openai_responses,
    ":streamGenerateContent": gemini_content,
    "/v1/chat/completions": chat_completions,
}
