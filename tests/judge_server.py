"""A loopback server of chat completions, which judges by a rule and fails as it is told to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from sasi_core.judge import exam

TOKENS = 100


def verdicts_for(passages):
    """Whatever says "Bravo" is sarcastic."""
    said = {"kind": "irony", "grade": 5, "literal": "That is bad.", "about": "leaking"}
    return [
        {
            "id": passage["id"],
            "sarcastic": [
                {"sentence": n, **said} for n, x in enumerate(passage["sentences"]) if "Bravo" in x
            ],
        }
        for passage in passages
    ]


def completion(content, finish_reason="stop", **further):
    text = json.dumps({"passages": content}) if isinstance(content, list) else content
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"choices": [choice], "usage": {"total_tokens": TOKENS}} | further


def knowing(request):
    """The reply of a judge that passes the exam."""
    truth = {tuple(passage.sentences): found for passage, found in exam.questions()}
    said = {"kind": "irony", "grade": 5, "literal": "Bad.", "about": "it"}
    found = ((x["id"], truth.get(tuple(x["sentences"]), ())) for x in request.passages)
    return completion(
        [{"id": x, "sarcastic": [said | {"sentence": n} for n in y]} for x, y in found]
    )


@contextmanager
def serving():
    """`fault(request)` may return a reply, or a status with a reply and perhaps headers."""
    state = SimpleNamespace(requests=[], fault=lambda request: None)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            passages = json.loads(body["messages"][-1]["content"])["passages"]
            request = SimpleNamespace(
                body=body, passages=passages, headers=self.headers, path=self.path
            )
            state.requests.append(request)
            reply = state.fault(request) or completion(verdicts_for(passages))
            status, reply, *headers = reply if isinstance(reply, tuple) else (200, reply)
            content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
            with suppress(OSError):  # The client may have given up.
                self.send_response(status)
                for name, value in [("Content-Length", len(content)), *headers]:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            yield state
        finally:
            server.shutdown()
