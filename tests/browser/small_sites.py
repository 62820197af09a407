"""Serves a site that is one function, on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from tapwalk import api
from tests.harness import settings_with


def explored(answer, out, *assignments):
    with serving(answer) as url:
        return api.explore(url, out=out, settings=settings_with(*assignments))


@contextmanager
def serving(answer, *, heard=None, tls=None):
    """`answer(path, form)` returns a page, or a status and a page or an address to go to.

    The headers of each request go into the dict `heard`, by path.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self, form=None):
            if heard is not None:
                heard[self.path] = self.headers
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
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/"
        server.shutdown()
