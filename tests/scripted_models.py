"""Stand-ins for language models: a backend in this process, and a server on loopback that speaks each provider's API.

A script is a list of replies, used in order, or a function from the request to a reply. A reply is a dict or a string
(the model's answer) or, for the server, a `Fault`.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from stowly.models import Model


class Script:
    def __init__(self, script):
        self.requests = []
        self._script = script if callable(script) else list(script)
        self._lock = threading.Lock()

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self._script if callable(self._script) else self._script.pop(0)
        reply = reply(request) if callable(reply) else reply
        return json.dumps(reply) if isinstance(reply, dict) else reply


@dataclass
class Question:
    instructions: str
    turns: list
    schema: dict

    @property
    def text(self):
        return "\n".join(part for turn in self.turns for part in turn.parts if isinstance(part, str))

    @property
    def images(self):
        return [part for turn in self.turns for part in turn.parts if not isinstance(part, str)]


class ScriptedBackend(Script):
    def complete(self, instructions, turns, schema):
        return self.reply_to(Question(instructions, list(turns), schema))


def scripted_model(script):
    """A Model without HTTP, which saves importing a provider's library. `.backend.requests` holds its Questions."""
    return Model("scripted", ScriptedBackend(script))


@dataclass
class Fault:
    status: int = 200
    message: str = "scripted fault"
    headers: dict = field(default_factory=dict)
    ending: str | None = None  # "refusal" or "length"
    hang: bool = False
    raw: bytes | None = None


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class ScriptedServer(Script):
    """`with ScriptedServer([{"answer": 1}]) as server: open_model("any", server.url + "/v1")`."""

    def __enter__(self):
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.script = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.script.reply_to(Request(self.path, headers, body))
        fault, text = (reply, "") if isinstance(reply, Fault) else (Fault(), reply)
        if fault.hang:
            self.server.script.closing.wait()
            return
        if fault.status == 200:
            speak = _gemini if "generateContent" in self.path else _anthropic if "/messages" in self.path else _openai
            document = speak(text, fault.ending)
        else:
            document = {"type": "error", "error": {"type": "error", "code": fault.status, "message": fault.message}}
        content = json.dumps(document).encode() if fault.raw is None else fault.raw
        self.send_response(fault.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **fault.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


def _openai(text, ending):
    message = {"role": "assistant", "content": text or None, "refusal": "No." if ending == "refusal" else None}
    choice = {"index": 0, "message": message, "finish_reason": "length" if ending == "length" else "stop"}
    return {"id": "1", "object": "chat.completion", "created": 1, "model": "scripted", "choices": [choice]}


def _anthropic(text, ending):
    return {
        "id": "1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [{"type": "text", "text": text}] if text else [],
        "stop_reason": {"refusal": "refusal", "length": "max_tokens", None: "end_turn"}[ending],
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def _gemini(text, ending):
    reason = {"refusal": "SAFETY", "length": "MAX_TOKENS", None: "STOP"}[ending]
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": reason}]}
