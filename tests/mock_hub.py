"""A stand-in for the Hugging Face Hub, on loopback, that serves one folder as one model."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def serving_hub(name, folder):
    """`publish()` makes a new commit of the folder.

    While `breaks` is set, it hangs up halfway through that file, or if True the weights. While
    `bare` is, its 404 has no headers, as a mirror's.
    """
    commits = {}

    def publish():
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
        commits[f"{len(commits):040}"] = files

    state = SimpleNamespace(asked=[], breaks=False, bare=False, publish=publish)
    publish()

    def found(path):
        commit = next((each for each in commits if f"/{each}" in path), max(commits))
        files = commits[commit]
        if path.startswith(f"/{name}/resolve/"):
            return commit, files.get(path.split("/", 5)[-1])
        if path.startswith(f"/api/models/{name}/tree/"):
            listed = [
                {"type": "file", "path": file, "size": len(content), "oid": etag(content)}
                for file, content in files.items()
            ]
            return commit, json.dumps(listed).encode() if path.count("/") == 6 else None
        is_info = path in (f"/api/models/{name}", f"/api/models/{name}/revision/main")
        return commit, json.dumps({"id": name, "sha": commit}).encode() if is_info else None

    def etag(content):
        return hashlib.sha1(content).hexdigest()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.asked.append(self.path)
            commit, content = found(self.path.partition("?")[0])
            self.send_response(200 if content else 404)
            if content or not state.bare:
                missing = "EntryNotFound" if name in self.path else "RepoNotFound"
                self.send_header("X-Repo-Commit", commit)
                self.send_header("X-Error-Code", "" if content else missing)
            content = content or b""
            self.send_header("ETag", etag(content))
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            content, ending = self.do_HEAD(), ".bin" if state.breaks is True else state.breaks
            breaks = ending and self.path.endswith(ending)
            self.wfile.write(content[: len(content) // 2] if breaks else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        state.address = f"http://127.0.0.1:{server.server_port}"
        yield state
        server.shutdown()
