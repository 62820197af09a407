"""Queries the package manager about an app and the launcher."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass

from tapwalk.api import DeviceError, InputError, closest
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.install import reason_in

_COMPONENT = re.compile(r"^\s*([\w.]+)/([\w.$]+)\s*$", re.MULTILINE)
LAUNCHER_INTENT = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER"


@dataclass(frozen=True)
class App:
    package: str
    user: str  # the one in the foreground, whose copy of the app is under test
    component: str
    version: str
    updated: str
    is_running: bool


def current_user(link: Link) -> str:
    answer = link.shell("am get-current-user")
    if user := re.search(r"^\d+(?=\s*$)", answer, re.MULTILINE):
        return user[0]
    raise DeviceError(f"{link.serial} may still be booting: {reason_in(answer)}")


def find_app(link: Link, package: str) -> App:
    user = current_user(link)
    # Without a user it lists them all, and fails at one that is closed, such as Secure Folder.
    listed = link.shell(f"pm list packages --user {user}")
    installed = re.findall(r"^package:(\S+)", listed, re.MULTILINE)
    if not installed:
        raise DeviceError(f"{link.serial} lists no packages: {reason_in(listed)}")
    if package not in installed:
        near = closest(package, installed)
        hint = f"Did you mean {near}?" if near else "Install it, or give the path of its APK."
        raise InputError(f"{package} is not installed on {link.serial}. {hint}")
    quoted = shlex.quote(package)
    facts = link.shell(f"dumpsys package {quoted}")
    name, code = (re.search(rf"\b{key}=(\S+)", facts) for key in ("versionName", "versionCode"))
    updated = re.search(r"lastUpdateTime=(.*\S)", facts)
    return App(
        package=package,
        user=user,
        component=_launcher_activity(link, package),
        version=" ".join(filter(None, [name and name[1], code and f"({code[1]})"])),
        updated=updated[1] if updated else "",
        is_running=link.shell(f"pidof {quoted}").strip()[:1].isdigit(),
    )


def _launcher_activity(link: Link, package: str) -> str:
    # List the activities, because resolve-activity names the system's chooser if there are several.
    query = f"cmd package query-activities --components {LAUNCHER_INTENT} {shlex.quote(package)}"
    found = [name for owner, name in _COMPONENT.findall(link.shell(query)) if owner == package]
    if not found:
        raise InputError(f"{package} has no launcher activity, so there is no screen to start on.")
    # Debug builds often carry a library's launcher, such as LeakCanary's, beside their own.
    vendor = ".".join(package.split(".")[:2])
    return f"{package}/{min(found, key=lambda name: not name.startswith(('.', vendor)))}"


def find_home(link: Link) -> str | None:
    intent = "-a android.intent.action.MAIN -c android.intent.category.HOME"
    match = _COMPONENT.search(link.shell(f"cmd package resolve-activity --brief {intent}"))
    return match[1] if match and match[1] != "android" else None
