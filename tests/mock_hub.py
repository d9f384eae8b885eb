"""A stand-in for the Hugging Face Hub, on loopback, that serves one folder as one model."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

COMMIT = "a" * 40


@contextmanager
def serving_hub(name, folder):
    """While its `breaks` is set, it hangs up halfway through the weights."""
    files = {f"/{name}/resolve/main/{path.name}": path.read_bytes() for path in folder.iterdir()}
    state = SimpleNamespace(asked=[], breaks=False)

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.asked.append(self.path)
            content = files.get(self.path.replace(COMMIT, "main"), b"")
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("X-Error-Code", "" if content else "EntryNotFound")
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            content, breaks = self.do_HEAD(), state.breaks and self.path.endswith(".bin")
            self.wfile.write(content[: len(content) // 2] if breaks else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        state.address = f"http://127.0.0.1:{server.server_port}"
        yield state
        server.shutdown()
