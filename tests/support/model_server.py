"""A stand-in on loopback for a chat-completions server, which can be slow, wrong or limited."""

import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-a-key-that-must-not-leak"
SILENCE = object()


def legal_answer(request):
    """It depends on the whole prompt, so any change in what a seat is shown changes the play."""
    lot = int(hashlib.sha256(json.dumps(request["messages"]).encode()).hexdigest(), 16)
    answer = {}
    for name, field in schema(request)["properties"].items():
        if "enum" in field:
            answer[name] = field["enum"][lot % len(field["enum"])]
        else:
            answer[name] = f"line {lot % 1000}" if name == "text" else field.get("maximum", 1)
    return json.dumps(answer)


def schema(request):
    return request["response_format"]["json_schema"]["schema"]


def asks_for(request):
    return next(iter(schema(request)["properties"]))


class StandInServer(ThreadingHTTPServer):
    """`behave(request)` gives a reply's text, a whole message, a status, or SILENCE."""

    daemon_threads, request_queue_size = True, 100

    def __init__(self, behave=legal_answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.behave, self.requests = behave, []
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
        else:
            message = outcome if isinstance(outcome, dict) else {"content": outcome}
            usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 105}
            choice = {"index": 0, "message": {"role": "assistant"} | message}
            self._send(
                200, {"model": request["model"] + "-v1", "choices": [choice], "usage": usage}
            )

    def _send(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
