"""A stand-in on loopback for a chat-completions server, which can be slow, wrong or limited."""

import hashlib
import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-a-key-that-must-not-leak"
SILENCE = object()


@dataclass
class Error:
    status: int
    message: str = "No."
    code: str | None = None
    headers: dict = field(default_factory=dict)


def legal_answer(request):
    """It depends on the whole prompt, so any change in what a seat is shown changes the play."""
    lot = int(hashlib.sha256(prompt_of(request).encode()).hexdigest(), 16)
    answer = {}
    for name, allowed in keys_of(request).items():
        if "enum" in allowed:
            answer[name] = allowed["enum"][lot % len(allowed["enum"])]
        else:
            answer[name] = f"line {lot % 1000}" if name == "text" else allowed.get("maximum", 1)
    return json.dumps(answer)


def prompt_of(request):
    return "\n\n".join(message["content"] for message in request["messages"])


def keys_of(request):
    """As a model learns them: from the prompt's last line."""
    last_line = prompt_of(request).splitlines()[-1]
    return json.loads(last_line[last_line.index("{") :])


def schema(request):
    return request["response_format"]["json_schema"]["schema"]


def asks_for(request):
    return next(iter(keys_of(request)))


class StandInServer(ThreadingHTTPServer):
    """`behave(request)` gives a reply's text, a whole message, a status, an Error, or SILENCE."""

    daemon_threads, request_queue_size = True, 100

    def __init__(self, behave=legal_answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.behave, self.requests = behave, []
        self.count_tokens = lambda request: 100
        self.running = self.most_at_once = 0
        self.counting, self.closing = threading.Lock(), threading.Event()
        url = f"http://127.0.0.1:{self.server_port}/v1"
        self.variables = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has given up is no fault."""

    def taking(self, seconds):
        self.behave = lambda request: time.sleep(seconds) or legal_answer(request)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.counting:
            server.requests.append(request)
            server.running += 1
            server.most_at_once = max(server.most_at_once, server.running)
        outcome = server.behave(request)
        with server.counting:
            server.running -= 1
        if outcome is SILENCE:
            server.closing.wait()
        elif isinstance(outcome, int):
            self._send(outcome, {"error": {"message": f"No: {self.headers['Authorization']}"}})
        elif isinstance(outcome, Error):
            error = {"message": outcome.message, "code": outcome.code}
            self._send(outcome.status, {"error": error}, outcome.headers)
        else:
            message = outcome if isinstance(outcome, dict) else {"content": outcome}
            usage = {"prompt_tokens": server.count_tokens(request), "completion_tokens": 5}
            choice = {"index": 0, "message": {"role": "assistant"} | message}
            choice["finish_reason"] = choice["message"].pop("finish_reason", "stop")
            self._send(
                200, {"model": request["model"] + "-v1", "choices": [choice], "usage": usage}
            )

    def _send(self, status, body, headers=None):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
