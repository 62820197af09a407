"""Reads the activities that an installed app declares, from the manifest in its APK.

`dumpsys package` lists only those with intent filters. An APK can be hundreds of megabytes, so only
its table of contents and its manifest are read from the phone.
"""

from __future__ import annotations

import io
import logging
import re
import shlex
from typing import TYPE_CHECKING

from tapwalk.api import DeviceError
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.apk import read_manifest
from tapwalk_plugins.android.packages import App
from tapwalk_plugins.android.windows import activity_of

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

log = logging.getLogger(__name__)

_ANDROID = "{http://schemas.android.com/apk/res/android}"
_BLOCK = 2**16


def declared_activities(link: Link, app: App) -> tuple[str, ...]:
    """Return their full names, or none if the manifest cannot be read."""
    listed = link.shell(f"pm path --user {app.user} {shlex.quote(app.package)}")
    base = re.search(r"^package:(.*\S)", listed, re.MULTILINE)  # it declares the splits' too
    return declared_in(link, base[1], activity_of(app.component)) if base else ()


def declared_in(link: Link, path: str, launcher: str) -> tuple[str, ...]:
    try:
        manifest = read_manifest(io.BufferedReader(_FileOnPhone(link, path), _BLOCK))
    except DeviceError:
        raise
    except Exception as error:  # the parser has no error class of its own
        log.info("The manifest in %s cannot be read: %r", path, error)
        return ()
    package = manifest.get("package", "")

    def in_full(name: str) -> str:
        return f"{package}.{name.lstrip('.')}" if "." not in name or name[0] == "." else name

    names = [each.get(f"{_ANDROID}name", "") for each in manifest.iterfind("application/activity")]
    declared = set(map(in_full, names))
    for alias in manifest.iterfind("application/activity-alias"):
        # Android calls an activity by the alias that it was started through.
        if in_full(alias.get(f"{_ANDROID}name", "")) == launcher:
            declared -= {in_full(alias.get(f"{_ANDROID}targetActivity", ""))}
            declared |= {launcher}
    # An obfuscated manifest can parse and still be misread.
    return tuple(sorted(declared)) if all(names) and launcher in declared else ()


class _FileOnPhone(io.RawIOBase):
    """A file of the phone's that is read in parts, with `dd`."""

    def __init__(self, link: Link, path: str) -> None:
        self._link = link
        self._path = shlex.quote(path)
        self._size = int(link.shell(f"stat -c %s {self._path}"))
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, (0, self._position, self._size)[whence] + offset)
        return self._position

    def readinto(self, buffer: WriteableBuffer) -> int:
        target = memoryview(buffer)
        if self._position >= self._size:
            return 0
        first, skipped = divmod(self._position, _BLOCK)
        count = (skipped + len(target) - 1) // _BLOCK + 1
        command = f"dd if={self._path} bs={_BLOCK} skip={first} count={count} 2>/dev/null"
        with self._link.open(f"exec:{command}") as stream:
            data = stream.read_to_end()[skipped : skipped + len(target)]
        target[: len(data)] = data
        self._position += len(data)
        return len(data)
