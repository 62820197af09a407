"""Installing an APK."""

from __future__ import annotations

import logging
import re
import zipfile
from pathlib import Path

import adbutils
from pyaxmlparser.axmlprinter import AXMLPrinter

from tapwalk.api import DeviceError, InputError
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.phones import adb_client

_ON_PHONE = "/data/local/tmp/tapwalk.apk"
_LARGEST_MANIFEST = 16 * 2**20

logging.getLogger("pyaxmlparser").setLevel(logging.CRITICAL)


def package_of(apk: Path) -> str:
    try:
        with zipfile.ZipFile(apk) as archive, archive.open("AndroidManifest.xml") as manifest:
            return str(
                AXMLPrinter(manifest.read(_LARGEST_MANIFEST)).get_xml_obj().attrib["package"]
            )
    except OSError as error:
        raise InputError(f"{apk}: {error.strerror}") from error
    except Exception as error:  # the parser has no error class of its own
        raise InputError(
            f"{apk}: not an APK, or a damaged one: its manifest is unreadable"
        ) from error


def install(link: Link, apk: Path, timeout: float) -> None:
    """Install or update the app, keeping its data."""
    try:
        adb_client(link.server).device(link.serial).sync.push(apk, _ON_PHONE, check=True)
    except (adbutils.AdbError, OSError) as error:
        raise DeviceError(f"Could not copy {apk} to the phone: {error}") from error
    answer = link.shell(f"pm install -r -t {_ON_PHONE}; rm -f {_ON_PHONE}", timeout)
    if not re.search(r"^Success", answer, re.MULTILINE):
        raise InputError(f"{apk}: the phone refused it: {' '.join(answer.split())[:300]}")
