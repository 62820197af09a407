"""The `pm install` command, and the install sessions for apps that have several APKs."""

from __future__ import annotations

import zipfile
import zlib
from collections import Counter
from io import BytesIO
from typing import NamedTuple

from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.system.phone import Phone

_ANDROID = "{http://schemas.android.com/apk/res/android}"
_BINARY_XML = b"\x03\x00\x08\x00"


class _Refused(Exception):
    pass


class _Apk(NamedTuple):
    split: str
    needs_splits: bool
    abis: set[str]


async def install(call: Call) -> None:
    options, (_, *paths) = call.options("rtgdS:", "user=")
    flags, app = dict(options), call.phone.app
    apk = await _content(call, flags, paths)
    _finish(call, {"base.apk": apk}, replace="-r" in flags)
    if "-g" in flags:
        app.granted |= app.manifest.permissions


def create(call: Call) -> None:
    call.options("rtgdS:", "user=")
    session = str(call.phone.pace.dice("session").randrange(1, 2**31))
    call.phone.install_sessions[session] = {}
    call.print(f"Success: created install session [{session}]")


async def write(call: Call) -> None:
    options, (_, *operands) = call.options("S:")
    if len(operands) < 2:
        raise Exit("java.lang.IllegalArgumentException: Argument expected", 255)
    session, name, *paths = operands
    apks = _session(call, session)
    apks[name] = await _content(call, dict(options), paths)
    call.print(f"Success: streamed {len(apks[name])} bytes")


def commit(call: Call, session: str) -> None:
    apks = _session(call, session)
    del call.phone.install_sessions[session]
    _finish(call, apks, replace=True)


def abandon(call: Call, session: str) -> None:
    _session(call, session)
    del call.phone.install_sessions[session]
    call.print("Success")


def _session(call: Call, session: str) -> dict[str, bytes]:
    if session not in call.phone.install_sessions:
        raise Exit(f"java.lang.SecurityException: Caller has no access to session {session}", 255)
    return call.phone.install_sessions[session]


async def _content(call: Call, flags: dict[str, str], paths: list[str]) -> bytes:
    size = int(flags["-S"]) if flags.get("-S", "").isdecimal() else None
    if size is not None and paths in ([], ["-"]):
        return await call.pipes.stdin.readexactly(size)
    if not paths or (stored := call.phone.files.read(paths[0])) is None:
        raise Exit(f"Error: Can't open file: {' '.join(paths)}", 255)
    return stored[:size]


def _finish(call: Call, files: dict[str, bytes], *, replace: bool) -> None:
    phone, app = call.phone, call.phone.app
    try:
        apks = [_parse(name, content, app.manifest.package) for name, content in files.items()]
        _check(phone, apks, replace=replace)
    except _Refused as refusal:
        call.print(f"Failure [{refusal}]")
        raise Exit from None
    if app.pid:
        phone.do("stop", app.kill)
    app.install(sorted(apk.split for apk in apks if apk.split))
    call.print("Success")


def _parse(name: str, content: bytes, package: str) -> _Apk:
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            manifest = archive.read("AndroidManifest.xml")
            abis = {path.split("/")[1] for path in archive.namelist() if path.startswith("lib/")}
            damaged = archive.testzip()
    except (zipfile.BadZipFile, zlib.error):
        raise _Refused(
            f"INSTALL_PARSE_FAILED_NOT_APK: Failed to parse {name}: Failed to load asset path"
        ) from None
    except KeyError:
        raise _Refused(
            f"INSTALL_PARSE_FAILED_UNEXPECTED_EXCEPTION: Failed to parse {name}: no manifest"
        ) from None
    if damaged:
        raise _Refused(
            f"INSTALL_PARSE_FAILED_NO_CERTIFICATES: Failed to collect certificates from {name}:"
            " SHA-256 digest of contents did not verify"
        )
    if not any(package.encode(encoding) in manifest for encoding in ("utf-8", "utf-16-le")):
        raise _Refused(f"INSTALL_FAILED_INVALID_APK: this phone can only run {package}")
    if not manifest.startswith(_BINARY_XML):
        return _Apk("", False, abis)
    from pyaxmlparser.axmlprinter import AXMLPrinter  # slow, and seldom needed

    root = AXMLPrinter(manifest).get_xml_obj()
    return _Apk(root.get("split", ""), bool(root.get(f"{_ANDROID}requiredSplitTypes")), abis)


def _check(phone: Phone, apks: list[_Apk], *, replace: bool) -> None:
    package, splits = phone.app.manifest.package, Counter(apk.split for apk in apks)
    if twice := [split or "null" for split, count in splits.items() if count > 1]:
        raise _Refused(f"INSTALL_FAILED_INVALID_APK: Split {twice[0]} was defined multiple times")
    if "" not in splits:
        raise _Refused("INSTALL_FAILED_INVALID_APK: Full install must include a base package")
    if len(apks) == 1 and apks[0].needs_splits:
        raise _Refused(f"INSTALL_FAILED_MISSING_SPLIT: Missing split for {package}")
    abis = {abi for apk in apks for abi in apk.abis}
    if abis and abis.isdisjoint(phone.properties["ro.product.cpu.abilist"].split(",")):
        raise _Refused(
            "INSTALL_FAILED_NO_MATCHING_ABIS: Failed to extract native libraries, res=-113"
        )
    if phone.app.installed_at and not replace and phone.api < 28:
        raise _Refused(f"INSTALL_FAILED_ALREADY_EXISTS: Attempt to re-install {package}")
