"""Finds the APKs that the APP argument names: a single file, or those in a folder or a zip."""

from __future__ import annotations

import logging
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from tapwalk.api import InputError

log = logging.getLogger(__name__)

LARGEST_SET = 8 * 2**30
CONTENTS = "toc.pb"
_LARGEST_MANIFEST = 16 * 2**20

logging.getLogger("pyaxmlparser").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Apk:
    path: Path
    name: str  # its path relative to the folder or zip
    package: str
    split: str  # the split's name, or empty for a base APK


@dataclass(frozen=True)
class ApkSet:
    """The APKs of one app, and the file or folder that they came from."""

    source: Path
    apks: list[Apk]
    contents: bytes = b""  # bundletool's table of contents (toc.pb), if there is one

    @property
    def package(self) -> str:
        return self.apks[0].package


def read_manifest(apk: Path | IO[bytes]) -> Any:
    """Return the root element of an APK's manifest. Any exception means that it is unreadable."""
    from pyaxmlparser.axmlprinter import AXMLPrinter  # slow to import
    from pyaxmlparser.resources import public

    for leftover in ("_xml", "element"):  # they hold 6 MB of a document that it has finished with
        vars(public).pop(leftover, None)
    with zipfile.ZipFile(apk) as archive, archive.open("AndroidManifest.xml") as manifest:
        return AXMLPrinter(manifest.read(_LARGEST_MANIFEST)).get_xml_obj()


def read_apk(path: Path, name: str = "", shown_as: str = "") -> Apk:
    shown_as = shown_as or str(path)
    try:
        root = read_manifest(path)
        return Apk(path, name or path.name, str(root.attrib["package"]), root.get("split", ""))
    except OSError as error:
        raise InputError(f"{shown_as}: {error.strerror or error}") from error
    except Exception as error:  # the parser has no error class of its own
        raise InputError(
            f"{shown_as}: not an APK, or a damaged one: its manifest is unreadable"
        ) from error


@contextmanager
def open_apks(source: Path) -> Iterator[ApkSet]:
    """Yield the APKs in `source`. A zip is unpacked into a temporary folder.

    Raise `InputError` unless they are all readable and all belong to one app.
    """
    if source.is_dir():
        yield _checked(_in_folder(source))
    elif source.suffix.lower() in (".apks", ".apkm", ".xapk"):
        with TemporaryDirectory(prefix="tapwalk-apks-") as folder:
            yield _checked(_unpacked(source, Path(folder)))
    else:
        yield ApkSet(source, [read_apk(source)])


def _in_folder(folder: Path) -> ApkSet:
    table = folder / CONTENTS
    contents = table.read_bytes() if table.is_file() else b""
    paths = sorted(folder.glob("**/*.apk" if contents else "*.apk"))
    return ApkSet(folder, [read_apk(p, p.relative_to(folder).as_posix()) for p in paths], contents)


def _unpacked(source: Path, folder: Path) -> ApkSet:
    apks = []
    try:
        with zipfile.ZipFile(source) as archive:
            names = archive.namelist()
            if sum(entry.file_size for entry in archive.infolist()) > LARGEST_SET:
                raise InputError(f"{source}: a set of APKs may unpack to at most 8 GiB")
            if any(name.endswith(".obb") for name in names):
                log.warning("%s holds OBB files, which are not copied to the phone.", source)
            for number, name in enumerate(name for name in names if name.endswith(".apk")):
                path = folder / f"{number}.apk"  # a name from the zip could be any path
                with archive.open(name) as packed, path.open("wb") as file:
                    shutil.copyfileobj(packed, file)
                apks.append(read_apk(path, name, f"{source}: {name}"))
            return ApkSet(source, apks, archive.read(CONTENTS) if CONTENTS in names else b"")
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{source}: not a zip of APKs, or a damaged or encrypted one") from error


def _checked(found: ApkSet) -> ApkSet:
    packages = sorted({apk.package for apk in found.apks})
    if not packages:
        raise InputError(f"{found.source}: it holds no APK")
    if len(packages) > 1:
        raise InputError(f"{found.source}: it holds several apps: {', '.join(packages)}")
    bases = [apk.name for apk in found.apks if not apk.split]
    if len(bases) > 1 and not found.contents:
        raise InputError(f"{found.source}: it holds several builds: {', '.join(bases)}. Name one.")
    return found
