"""A site on loopback that a test can take down and bring back."""

import socket
import struct
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.rfile.close()
    request.connection.close()


def never_answer(request):
    request.server.site.ending.wait()


def send(request, body, status=200, **headers):
    request.send_response_only(status)
    usual = {"Content_Type": "text/html; charset=utf-8", "Content_Length": len(body.encode())}
    for name, value in (usual | headers).items():
        request.send_header(name.replace("_", "-"), value)
    request.end_headers()
    request.wfile.write(body.encode())


def bad_gateway(request):
    send(request, "<h1>Bad Gateway</h1>", 502)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        self.rfile.read(int(self.headers["Content-Length"] or 0))
        with suppress(OSError):  # the browser has stopped waiting
            if self.path == "/favicon.ico":
                return send(self, "", 204)
            site.asked.append(self.path)
            site.on_request(self)
            page = site.trouble or site.pages[self.path.partition("?")[0]]
            if callable(page):
                return page(self)
            site.served.append(self.path)
            send(self, page)
        return None

    def do_POST(self):
        self.do_GET()


class UnsteadySite:
    """`pages` holds a text or a function of the request for each path.

    While `trouble` is such a function, it takes every request. `on_request` is called first.
    """

    def __init__(self, pages):
        self.pages, self.asked, self.served = pages, [], []
        self.trouble, self.on_request = None, lambda request: None
        self.ending = threading.Event()
        self._server, self._port = None, 0

    def __enter__(self):
        self.come_back()
        self.url = f"http://127.0.0.1:{self._port}/"
        return self

    def __exit__(self, *_):
        self.ending.set()
        self.refuse()

    def refuse(self):
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.socket.close()

    def come_back(self):
        self.trouble = None
        if not self._server:
            self._server = server = ThreadingHTTPServer(("127.0.0.1", self._port), _Handler)
            server.site, self._port = self, server.server_port
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
