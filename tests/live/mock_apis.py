"""Loopback mocks of the APIs that Claude Code, Codex, Gemini CLI and PR-Agent talk to, for tests only."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """One turn of a conversation, as the model would see it."""

    body: str
    prompt: str
    tools: list[str]
    results: list[str]


@dataclass(frozen=True)
class ToolCall:
    """Arguments that are a string go to one of OpenAI's free-form tools."""

    name: str
    arguments: Json | str


class Rejected(Exception):
    """A model raises this to have the API answer with an error in Anthropic's form."""

    def __init__(self, status: int, kind: str, message: str) -> None:
        self.status = status
        self.body = {"type": "error", "error": {"type": kind, "message": message}}


class Refused(Exception):
    """A model raises this to have Anthropic's safeguards stop its reply."""


Model = Callable[[Request], str | ToolCall]
Api = Callable[[Json, Model], list[Json]]


def anthropic(body: Json, model: Model) -> list[Json]:
    contents = [message["content"] for message in body["messages"] if message["role"] == "user"]
    parts = [part for it in contents for part in ([{"text": it}] if isinstance(it, str) else it)]
    results = [json.dumps(part["content"]) for part in parts if part.get("type") == "tool_result"]
    message = {"id": f"message{len(results)}", "type": "message", "role": "assistant", "model": body["model"]}
    usage = {"input_tokens": 9, "output_tokens": 5}
    start = {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    try:
        reply = model(Request(json.dumps(body), text_of(parts), tool_names(body.get("tools", [])), results))
    except Refused:
        refusal = {"stop_reason": "refusal", "stop_details": {"type": "refusal", "category": "cyber"}}
        return [start, {"type": "message_delta", "delta": refusal, "usage": usage}, {"type": "message_stop"}]
    block: Json
    if isinstance(reply, str):
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": reply}
    else:
        block, stop = {"type": "tool_use", "id": f"call{len(results)}", "name": reply.name, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    return [
        start,
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(body: Json, model: Model) -> list[Json]:
    items = body["input"]
    parts = [part for item in items if item.get("role") == "user" for part in item["content"]]
    results = [json.dumps(item["output"]) for item in items if "output" in item]
    tools = [tool for holder in [body, *items] for tool in holder.get("tools", [])]
    reply = model(Request(json.dumps(body), text_of(parts), tool_names(tools), results))
    item: Json
    if isinstance(reply, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    else:
        item = {"call_id": f"call{len(results)}", "name": reply.name}
        if isinstance(reply.arguments, str):
            item |= {"type": "custom_tool_call", "input": reply.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(reply.arguments)}
    usage = {"input_tokens": 9, "output_tokens": 5, "total_tokens": 14}
    return [
        {"type": "response.created", "response": {"id": "response"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "response", "usage": usage}},
    ]


def chat_completions(body: Json, model: Model) -> list[Json]:
    """OpenAI's older API, which most review tools use. Its one event is the whole reply."""
    prompt = "\n".join(message["content"] for message in body["messages"])
    message = {"role": "assistant", "content": model(Request(json.dumps(body), prompt, [], []))}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    usage = {"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 14}
    return [{"id": "reply", "object": "chat.completion", "model": body["model"], "choices": [choice], "usage": usage}]


def google(body: Json, model: Model) -> list[Json]:
    parts = [part for content in body["contents"] if content["role"] == "user" for part in content["parts"]]
    results = [json.dumps(part["functionResponse"]["response"]) for part in parts if "functionResponse" in part]
    tools = [tool for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])]
    reply = model(Request(json.dumps(body), text_of(parts), tool_names(tools), results))
    part = (
        {"text": reply} if isinstance(reply, str) else {"functionCall": {"name": reply.name, "args": reply.arguments}}
    )
    usage = {"promptTokenCount": 9, "candidatesTokenCount": 5, "totalTokenCount": 14}
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    ]


def text_of(parts: list[Json]) -> str:
    return "\n".join(part["text"] for part in parts if "text" in part)


def tool_names(tools: list[Json]) -> list[str]:
    """A namespace stands for its members, and a built-in tool has only a type."""
    return [it.get("name") or it["type"] for tool in tools for it in tool.get("tools", [tool])]


@contextmanager
def serve(api: Api, model: Model) -> Iterator[str]:
    """Lets `model` answer every POST in the form of `api`. Yields the server's URL."""

    class Handler(QuietHandler):
        def do_POST(self) -> None:
            try:
                events = api(json.loads(self.rfile.read(int(self.headers["content-length"]))), model)
            except Rejected as rejection:
                self.send_response(rejection.status)
                self.send_header("content-type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(rejection.body).encode())
                return
            self.send_response(200)
            if api is chat_completions:
                self.send_header("content-type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(events[0]).encode())
                return
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    with listen(Handler) as url:
        yield url


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def listen(handler: type[QuietHandler]) -> Iterator[str]:
    """Serves on a free port of loopback. Yields the server's URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
