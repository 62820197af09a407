"""Installs or updates an app, keeping its data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import adbutils

from tapwalk.api import DeviceError, InputError
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.apk import Apk, ApkSet
from tapwalk_plugins.android.phones import adb_client
from tapwalk_plugins.android.splits import Hardware, fitting

_ON_PHONE = "/data/local/tmp/tapwalk.apk"


def install(link: Link, found: ApkSet, extra: Sequence[Apk], timeout: float) -> None:
    def pm(arguments: str, apk: Apk | None = None) -> str:
        if apk:
            push(link, apk.path, _ON_PHONE)
            arguments += f" {_ON_PHONE}; rm -f {_ON_PHONE}"
        answer = link.shell(f"pm {arguments}", timeout)
        if "Can't find service" in answer:
            raise DeviceError(f"{link.serial} cannot install yet. It may still be booting.")
        if not re.search(r"^Success", answer, re.MULTILINE):
            raise InputError(f"{found.source}: the phone refused it: {reason_in(answer)}")
        return answer

    apks = [*(fitting(found, _hardware(link)) if len(found.apks) > 1 else found.apks), *extra]
    if len(apks) == 1:
        pm("install -r -t", apks[0])
        return
    session = "".join(re.findall(r"session \[(\d+)\]", pm("install-create -r -t")))
    try:
        for number, apk in enumerate(apks):
            pm(f"install-write -S {apk.path.stat().st_size} {session} {number}.apk", apk)
        pm(f"install-commit {session}")
    except BaseException:
        with suppress(DeviceError):  # an open session keeps its files for days
            link.shell(f"pm install-abandon {session}")
        raise


def reason_in(answer: str) -> str:
    """Return the package manager's error message, without the stack frames of its exception."""
    said = " ".join(line for line in answer.splitlines() if not line.lstrip().startswith("at "))
    return " ".join(said.split())[:400] or "it gave no reason"


def push(link: Link, source: Path | bytes, path: str) -> None:
    try:
        adb_client(link.server).device(link.serial).sync.push(source, path, check=True)
    except (adbutils.AdbError, OSError) as error:
        raise DeviceError(f"Could not copy a file to {path} on the phone: {error}") from error


def _hardware(link: Link) -> Hardware:
    level = link.shell("getprop ro.build.version.sdk").strip()
    densities = re.findall(r"density: (\d+)", link.shell("wm density"))  # an override comes last
    if not (level.isdecimal() and densities):
        raise DeviceError(f"{link.serial} did not report its version. It may still be booting.")
    abis = link.shell("getprop ro.product.cpu.abilist").strip().split(",")
    return Hardware(int(level), abis, int(densities[-1]))
