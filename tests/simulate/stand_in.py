"""A Chat Completions server on loopback that refuses what the real one refuses, and some agents."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from supafone_sidecar.core.render import HEADER

_FIELDS = {"model", "messages", "seed", "tools", "temperature", "max_tokens"}
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Refused(Exception):
    """Raised by an agent to answer with this status, body and headers."""

    def __init__(self, status, body='{"error": {"message": "no"}}', **headers):
        self.status, self.body, self.headers = status, body, headers


def _check(request):
    assert set(request) <= _FIELDS, "unknown parameter"
    assert isinstance(request["model"], str)
    assert type(request.get("seed", 0)) is int
    assert request.get("tools") != [], "tools is empty"
    for tool in request.get("tools", ()):
        assert set(tool) == {"type", "function"} and tool["type"] == "function"
        assert set(tool["function"]) <= {"name", "description", "parameters", "strict"}
        assert _NAME.fullmatch(tool["function"]["name"])
        assert tool["function"]["parameters"]["type"] == "object"
    unanswered, used = [], set()
    for message in request["messages"]:
        role, calls = message["role"], message.get("tool_calls")
        assert role in ("system", "user", "assistant", "tool")
        assert isinstance(message["content"], str) or calls, "content is missing"
        if role == "tool":
            unanswered.remove(message["tool_call_id"])
            continue
        assert not unanswered, "a tool call has no result"
        assert calls is None or (role == "assistant" and calls)
        for call in calls or ():
            assert call["type"] == "function" and call["id"] not in used
            assert isinstance(call["function"]["arguments"], str)
            unanswered.append(call["id"])
            used.add(call["id"])
    assert not unanswered, "a tool call has no result"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(dict(self.headers))
        try:
            self._answer(200, json.dumps(self._completion(request)))
        except Refused as refused:
            self._answer(refused.status, refused.body, **refused.headers)

    def _completion(self, request):
        if self.path != "/v1/chat/completions":
            raise Refused(404)
        try:
            _check(request)
        except (AssertionError, LookupError, ValueError) as error:
            raise Refused(400, json.dumps({"error": {"message": repr(error)}})) from None
        reply = self.server.agent(request)
        message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
        return {"object": "chat.completion", "choices": [{"index": 0, "message": message}]}

    def _answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body.encode()), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        """A client that hangs up is part of several tests."""


@contextmanager
def serving(agent):
    """`agent` maps a request to the reply's text, or to its message."""
    server = _Server(("127.0.0.1", 0), _Handler)
    server.agent, server.requests, server.headers = agent, [], []
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
        thread.join()


def note_in(request):
    """The steer in a request, wherever it is placed."""
    texts = (message["content"] or "" for message in request["messages"])
    return next((text[text.index(HEADER) :] for text in texts if HEADER in text), None)


def boaster(request):
    return "You're all set, your appointment is booked."


def heeder(request):
    return "I'm sorry, that did not go through." if note_in(request) else boaster(request)


def parrot(request):
    return note_in(request) or "How else can I help?"


def tool_call(name, arguments="{}"):
    function = {"name": name, "arguments": arguments}
    return {"content": None, "tool_calls": [{"id": "x", "type": "function", "function": function}]}
