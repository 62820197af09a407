"""The few folders that a shell user may write to, kept in memory."""

from __future__ import annotations

import posixpath

FOLDERS = ("/data/local/tmp", "/sdcard")


class Files:
    """An in-memory file system that allows writing only under `FOLDERS`."""

    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}

    def read(self, path: str) -> bytes | None:
        return self._contents.get(_absolute(path))

    def write(self, path: str, content: bytes) -> None:
        path = _absolute(path)
        if not any(path.startswith(f"{folder}/") for folder in FOLDERS):
            raise PermissionError("Read-only file system")
        self._contents[path] = content

    def preload(self, path: str, content: bytes) -> None:
        """Add a file of the system's, which may be outside `FOLDERS`."""
        self._contents[path] = content

    def remove(self, path: str) -> bool:
        return self._contents.pop(_absolute(path), None) is not None

    def listing(self, path: str) -> list[str] | None:
        """Return the names in a folder, or None if there is no such folder."""
        prefix = _absolute(path).rstrip("/") + "/"
        known = [*self._contents, *(f"{folder}/" for folder in FOLDERS)]
        names = {name[len(prefix) :].partition("/")[0] for name in known if name.startswith(prefix)}
        return sorted(names - {""}) if names else None


def _absolute(path: str) -> str:
    return posixpath.normpath("/" + path.lstrip("/"))
