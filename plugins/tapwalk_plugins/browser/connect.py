"""Opens a browser: starts Chromium or connects to one, and checks that the site answers."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from tapwalk.api import (
    Caution,
    Device,
    DeviceRequest,
    InputError,
    Scheme,
    absolute_path,
    exclusively,
)
from tapwalk_plugins.browser.addresses import Site, is_url
from tapwalk_plugins.browser.settings import BrowserSettings

if TYPE_CHECKING:
    from tapwalk_plugins.browser.chromium import Chromium, Launch

_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_ONLY_LOCAL = ("program", "headless", "sandbox", "debug_port")


@contextmanager
def open_browser(request: DeviceRequest) -> Iterator[Device]:
    settings = request.settings[BrowserSettings]
    _require_playwright()
    site = _site_of(request)

    from tapwalk_plugins.browser.access import read_access
    from tapwalk_plugins.browser.chromium import Launch
    from tapwalk_plugins.browser.device import BrowserDevice

    launch = Launch(_downloads_folder(request), settings, read_access(request.settings))
    kept = _portable(request.address or settings.profile or "")
    chromium = _remote(request, launch) if settings.is_remote else _local(request, launch, kept)
    with ExitStack() as stack:
        if kept:
            stack.enter_context(exclusively(kept, f"Another tapwalk is using the profile {kept}."))
        device = stack.enter_context(closing(BrowserDevice(site, chromium)))
        device.start(address=f"browser:{kept}" if kept else "browser")
        yield device


def _local(request: DeviceRequest, launch: Launch, profile: str) -> Chromium:
    from tapwalk_plugins.browser.local import LocalChromium

    settings = launch.settings
    program = find_chromium(settings.program)
    is_headless = not request.is_attended if settings.headless is None else settings.headless
    has_display = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if not (is_headless or has_display):
        raise InputError("A visible browser needs a display, and DISPLAY is not set.")
    return LocalChromium(
        launch, program, Path(profile) if profile else None, is_headless=is_headless
    )


def _remote(request: DeviceRequest, launch: Launch) -> Chromium:
    from tapwalk_plugins.browser.remote import RemoteChromium

    settings = launch.settings
    if settings.server and settings.cdp:
        raise InputError("Set browser.server or browser.cdp, but not both.")
    if request.address or settings.profile:
        raise InputError("A remote browser cannot keep a profile. Use browser.session instead.")
    if key := next((key for key in _ONLY_LOCAL if getattr(settings, key) is not None), None):
        raise InputError(
            f"browser.{key} is for a Chromium that tapwalk starts, and not for a remote browser."
        )
    if request.is_attended:
        raise InputError("Recording needs a Chromium on this machine, and not a remote browser.")
    return RemoteChromium(launch, request.settings)


def _downloads_folder(request: DeviceRequest) -> Path | None:
    settings = request.settings[BrowserSettings]
    has_masks = bool(request.settings.given().get("privacy", {}).get("mask"))
    # A file cannot be masked. Over CDP, it would be saved on the browser's machine and stay there.
    is_kept = settings.keep_downloads and not (has_masks or settings.cdp)
    return request.folder / "downloads" if request.folder and is_kept else None


def _require_playwright() -> None:
    if find_spec("playwright") is None:
        raise InputError(
            "The browser device needs Playwright. In a clone of tapwalk, run: "
            "pip install '.[browser]'"
        )


def find_chromium(chosen: str | None) -> str:
    _require_playwright()
    programs = [str(absolute_path(chosen)) if "/" in chosen else chosen] if chosen else _PROGRAMS
    if found := next(filter(None, map(shutil.which, programs)), None):
        return found
    lack = f"browser.program: {chosen} cannot be run" if chosen else "Chromium is not on PATH"
    raise InputError(
        f"{lack}. Install Chromium or Chrome (apt install chromium, or brew install --cask "
        "google-chrome), or give its path with --set browser.program=PATH."
    )


def check_chromium() -> str:
    try:
        return find_chromium(None)
    except InputError as lack:
        raise Caution(f"Only for --device browser: {lack}") from None


def _site_of(request: DeviceRequest) -> Site:
    return Site(request.app or "", request.settings[BrowserSettings].origins)


def _check_app(request: DeviceRequest) -> None:
    _site_of(request)


def _portable(profile: str) -> str:
    return str(absolute_path(profile).resolve()) if profile else ""


BROWSER = Scheme(open_browser, portable=_portable, claims=is_url, check_app=_check_app)
