"""Web apps on loopback, for the browser's tests and its benchmark."""

import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

HERE = Path(__file__).parent
INSTALLED = Path(sys.prefix) / "sites"  # by `make sites`
ADMIN_PASSWORD = "staple-battery-41"
ADMIN_LOGIN = [
    {"do": "type", "on": {"id": "id_username"}, "value": "root"},
    {"do": "type", "on": {"id": "id_password"}, "env": "ADMIN_PASSWORD"},
    {"do": "tap", "on": "Log in"},
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class _Pages(SimpleHTTPRequestHandler):
    """Serves a folder. A page tells the test what happened by asking for /note?what=..."""

    def do_GET(self):
        self.server.requests.append(self.path)
        url = urlsplit(self.path)
        if url.path == "/note":
            self.server.notes.append(dict(parse_qsl(url.query, keep_blank_values=True))["what"])
            self.send_response(204)
            self.end_headers()
        elif url.path.startswith("/broken"):
            self.send_error(500)
        elif url.path == "/silent":
            self.server.ending.wait()
        else:
            super().do_GET()

    def translate_path(self, path):
        is_monaco = path.startswith("/vs/")
        return str(INSTALLED / "monaco" / path[1:]) if is_monaco else super().translate_path(path)

    def log_message(self, *_):
        pass


@contextmanager
def static(folder=HERE / "pages"):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Pages, directory=folder)) as server:
        server.requests, server.notes, server.ending = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.ending.set()
            server.shutdown()


@dataclass
class Served:
    url: str
    database: Path
    log: Path

    def query(self, sql):
        with closing(sqlite3.connect(self.database)) as db:
            return db.execute(sql).fetchall()

    @property
    def requests(self):
        """By the server's own log: the method, the path and the status."""
        quoted = (line.split('"') for line in self.log.read_text().splitlines())
        return [(*p[1].split()[:2], p[2].split()[0]) for p in quoted if p[2:] and " HTTP/" in p[1]]


@contextmanager
def _serving(command, port, database, path):
    log = database.with_suffix(".log")
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            assert server.poll() is None, log.read_text()
            yield Served(f"http://127.0.0.1:{port}{path}", database, log)
        finally:
            server.terminate()


def django_admin(folder):
    port, database = free_port(), folder / "django.db"
    command = [sys.executable, "-u", HERE / "library" / "serve.py", database, str(port)]
    return _serving([*command, ADMIN_PASSWORD], port, database, "/admin/")


def datasette(folder):
    port, database = free_port(), folder / "garden.db"
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("create table beds (id integer primary key, name text, sun text)")
        db.execute(
            "create table plants (id integer primary key, name text, height integer, "
            "bed integer references beds (id))"
        )
        db.execute("create table tools (slug text primary key, weight real)")
        db.executemany(
            "insert into beds values (?, ?, ?)",
            [(n, f"Bed {n}", ["full", "shade"][n % 2]) for n in range(1, 9)],
        )
        db.executemany(
            "insert into plants values (?, ?, ?, ?)",
            [(n, f"Plant {n}", n % 7, n % 8 + 1) for n in range(1, 2001)],
        )
        slugs = [
            a + b
            for a in ("hand", "long", "fine", "old", "wide", "tiny")
            for b in ("rake", "hoe", "fork", "saw", "can", "axe", "pot")
        ]
        db.executemany("insert into tools values (?, ?)", [(slug, len(slug)) for slug in slugs])
    command = [sys.executable, "-u", "-m", "datasette", "serve", database, "--port", str(port)]
    return _serving(command, port, database, "/")
