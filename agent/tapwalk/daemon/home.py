"""The daemon's folder: its queue, its lock, and how clients find it and prove who they are."""

from __future__ import annotations

import json
import os
import re
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from tapwalk.errors import InputError
from tapwalk.store.locks import hold, is_held

HOST = "127.0.0.1"
_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)


def default_home() -> Path:
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/state"
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / usual, "tapwalk")


def new_run_folder() -> Path:
    # It is not made until the job starts, so the time alone would not keep two jobs apart.
    return Path("runs", f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(3)}")


@dataclass(frozen=True)
class Home:
    """The daemon's folder.

    The daemon must enter `owned` before it writes the token or the address.
    """

    path: Path

    @property
    def queue(self) -> Path:
        return self.path / "queue.db"

    @property
    def token(self) -> Path:
        return self.path / "token"

    @property
    def address(self) -> Path:
        return self.path / "daemon.json"

    @property
    def _lock(self) -> Path:
        return self.path / "daemon.lock"

    @contextmanager
    def owned(self) -> Iterator[None]:
        """Lock the folder against other daemons.

        The system releases the lock if this process dies.
        """
        with self._writing():
            self._make_private()
            lock = self._lock.open("a")
        with lock:
            hold(lock, f"A daemon is already running in {self.path}.")
            self.address.unlink(missing_ok=True)
            try:
                yield
            finally:
                self.address.unlink(missing_ok=True)

    def issue_token(self) -> str:
        """Return the token of earlier daemons, or a new one if others could have read that."""
        with suppress(OSError, ValueError):
            token = self.read_token()
            if _TOKEN.fullmatch(token) and not self.token.stat().st_mode & 0o077:
                return token
        token = secrets.token_urlsafe(32)
        self._write_privately(self.token, token)
        return token

    def read_token(self) -> str:
        return self.token.read_text(encoding="ascii").strip()

    def publish(self, port: int) -> dict[str, object]:
        address = {"url": f"http://{HOST}:{port}", "port": port, "pid": os.getpid()}
        self._write_privately(self.address, json.dumps(address))
        return address

    def live_port(self) -> int | None:
        """Return the port of a running daemon.

        A dead daemon's port must never be sent the token.
        """
        try:
            if not is_held(self._lock):
                return None
            return int(json.loads(self.address.read_bytes())["port"])
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self.address} is damaged. Restart the daemon.") from None

    def _make_private(self) -> None:
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. --home takes a folder.")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        facts = self.path.stat()
        if facts.st_uid != os.getuid():
            raise InputError(f"{self.path} belongs to another user. Choose another --home.")
        # Change the mode only of an empty folder. One with other uses must already be safe.
        if not any(self.path.iterdir()):
            self.path.chmod(0o700)
        elif facts.st_mode & 0o022:
            raise InputError(
                f"Other users can write to {self.path}. Run `chmod 700 {quote(str(self.path))}`,"
                " or choose another --home."
            )

    def _write_privately(self, path: Path, line: str) -> None:
        draft = path.with_name(f".{path.name}.part")
        with self._writing():
            draft.unlink(missing_ok=True)
            draft.touch(0o600, exist_ok=False)
            draft.write_text(line + "\n")
            draft.replace(path)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Cannot write to {self.path}: {error.strerror}") from error
