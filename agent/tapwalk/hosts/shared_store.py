"""The folder or bucket that all hosts can reach, through fsspec."""

from __future__ import annotations

import posixpath
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fsspec

from tapwalk.errors import InputError, TapwalkError
from tapwalk.settings.paths import absolute_path


class Missing(TapwalkError):
    """The store has no such file."""


class SharedStore:
    """One folder of the store. Every call goes to the store, and blocks until it is done."""

    def __init__(self, url: str) -> None:
        if "://" in url and "@" in url.partition("://")[2].partition("/")[0]:
            raise InputError("--store cannot hold a password. Give credentials in the environment.")
        self.url = url.rstrip("/") if "://" in url else str(absolute_path(url))
        try:
            self._files, self._root = fsspec.url_to_fs(self.url)
        except (ImportError, ValueError) as error:
            raise InputError(f"--store {url}: {error}") from None
        if "memory" in self._files.protocol:
            raise InputError(f"--store {url} is in this process alone. Give a folder or a bucket.")

    def __truediv__(self, name: str) -> SharedStore:
        return SharedStore(f"{self.url}/{name}")

    def check(self) -> None:
        """Refuse a store that cannot be written, or in which two hosts could both win a claim."""
        name = f"checks/{secrets.token_hex(8)}"
        is_exclusive = self.create(name, b"first") and not self.create(name, b"second")
        self.remove(name)
        if not is_exclusive:
            raise InputError(
                f"--store {self.url} lets a file be created twice, so a CSV row could be sent "
                "twice. Use a shared folder, or an S3 service that has conditional writes."
            )

    def create(self, name: str, content: bytes) -> bool:
        """Write a file unless it exists. Of hosts that try at once, only one gets True."""
        with self._writing(name) as path:
            try:
                with self._files.open(path, "xb") as file:
                    file.write(content)
            except OSError:  # s3fs raises FileExistsError only for Amazon's own wording
                if self._files.exists(path):
                    return False
                raise
        return True

    def replace(self, name: str, content: bytes) -> None:
        """Write a file so that a reader gets all of the old one, or all of the new."""
        with self._writing(name) as path:
            self._files.pipe_file(f"{path}.part", content)
            self._files.mv(f"{path}.part", path)

    def write(self, name: str, content: bytes) -> None:
        with self._writing(name) as path:
            self._files.pipe_file(path, content)

    def upload(self, name: str, source: Path) -> None:
        with self._writing(name) as path:
            self._files.put_file(str(source), path)

    def read(self, name: str) -> bytes:
        with self._using(name) as path:
            return bytes(self._files.cat_file(path))

    def download(self, name: str, target: Path) -> None:
        with self._using(name) as path:
            target.parent.mkdir(parents=True, exist_ok=True)
            self._files.get_file(path, str(target))

    def remove(self, name: str) -> None:
        with suppress(Missing), self._using(name) as path:
            self._files.rm_file(path)

    def numbers_in(self, folder: str) -> list[int]:
        """Return the names in a folder that are numbers, in order."""
        with suppress(Missing), self._using(folder) as path:
            names = map(posixpath.basename, self._files.ls(path, detail=False))
            return sorted(int(name) for name in names if name.isdecimal())
        return []

    @contextmanager
    def _writing(self, name: str) -> Iterator[str]:
        with self._using(name) as path:
            if "file" in self._files.protocol:  # on S3 this would try to make the bucket
                self._files.makedirs(posixpath.dirname(path), exist_ok=True)
            yield path

    @contextmanager
    def _using(self, name: str) -> Iterator[str]:
        self._files.invalidate_cache()  # other hosts write here too
        try:
            yield f"{self._root}/{name}"
        except FileNotFoundError as error:
            raise Missing(f"Cannot find {self.url}/{name}: {error.strerror or error}") from error
        except Exception as error:  # each of fsspec's backends has errors of its own
            cause = getattr(error, "strerror", None) or error
            raise TapwalkError(f"Cannot use {self.url}/{name}: {cause}") from error
