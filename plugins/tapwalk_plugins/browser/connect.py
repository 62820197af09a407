"""Opens a browser: finds Chromium, starts it, and checks that the site answers."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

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

_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)


@contextmanager
def open_browser(request: DeviceRequest) -> Iterator[Device]:
    settings = request.settings[BrowserSettings]
    program = find_chromium(settings.program)
    site = _site_of(request)
    is_headless = not request.is_attended if settings.headless is None else settings.headless
    has_display = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if not (is_headless or has_display):
        raise InputError("A visible browser needs a display, and DISPLAY is not set.")

    from tapwalk_plugins.browser.access import read_access
    from tapwalk_plugins.browser.chromium import Launch
    from tapwalk_plugins.browser.device import BrowserDevice

    access = read_access(request.settings)
    with ExitStack() as stack:
        kept = _portable(request.address or settings.profile or "")
        if kept:
            stack.enter_context(exclusively(kept, f"Another tapwalk is using the profile {kept}."))
        has_masks = bool(request.settings.given().get("privacy", {}).get("mask"))
        keeps_downloads = settings.keep_downloads and not has_masks  # a file cannot be masked
        downloads = request.folder / "downloads" if request.folder and keeps_downloads else None
        launch = Launch(
            program, Path(kept) if kept else None, is_headless, downloads, settings, access
        )
        device = stack.enter_context(closing(BrowserDevice(site, launch)))
        device.start(address=f"browser:{kept}" if kept else "browser")
        yield device


def find_chromium(chosen: str | None) -> str:
    if find_spec("playwright") is None:
        raise InputError(
            "The browser device needs Playwright. In a clone of tapwalk, run: "
            "pip install '.[browser]'"
        )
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
