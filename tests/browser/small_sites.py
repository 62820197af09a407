"""Serves a site that is one function, on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


@contextmanager
def serving(answer):
    """`answer(path, form)` returns a page, or a status and a page or an address to go to."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self, form=None):
            given = (204, "") if self.path == "/favicon.ico" else answer(self.path, form)
            status, body = given if isinstance(given, tuple) else (200, given)
            self.send_response_only(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Location", body if status == 303 else "")
            self.end_headers()
            self.wfile.write(body.encode())

        def do_POST(self):
            sent = self.rfile.read(int(self.headers["Content-Length"])).decode(errors="replace")
            self.do_GET(dict(parse_qsl(sent, keep_blank_values=True)) or {"raw": sent})

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
