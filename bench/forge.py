"""As much of GitHub as `notify` needs to open an issue."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

BOT = {"id": 1, "login": "bot"}


class Forge(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.issues: list[dict[str, object]] = []
        self.requests = 0
        url = f"http://127.0.0.1:{self.server_port}"
        self.env = {"GITHUB_API_URL": url, "GITHUB_REPOSITORY": "team/blog", "FORGE_TOKEN": "benchmark"}
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Forge

    def do_GET(self) -> None:
        routes = {"/user": BOT, "/repos/team/blog/issues": self.server.issues}
        self.reply(routes.get(self.path.partition("?")[0]))

    def do_POST(self) -> None:
        fields = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/repos/team/blog/issues":
            return self.reply(None)
        self.server.issues.append(fields | {"number": 1, "state": "open", "user": BOT})
        self.reply(self.server.issues[-1])

    def reply(self, value: object) -> None:
        self.server.requests += 1
        self.send_response_only(404 if value is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())
