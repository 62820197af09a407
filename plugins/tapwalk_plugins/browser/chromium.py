"""Starts and ends Chromium and Playwright's driver, and tells whether they still answer."""

from __future__ import annotations

import asyncio
import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from playwright.async_api import (
    Browser,
    BrowserContext,
    CDPSession,
    Error,
    Playwright,
    async_playwright,
)

from tapwalk.api import DeviceError
from tapwalk_plugins.browser.access import Access
from tapwalk_plugins.browser.cleaner import Cleaner
from tapwalk_plugins.browser.settings import BrowserSettings

log = logging.getLogger(__name__)

_CLOSE_SECONDS = 5
_SWITCHES = ("--disable-quic", "--disable-smooth-scrolling", "--disable-auto-reload")


@dataclass(frozen=True)
class Launch:
    program: str
    profile: Path | None  # only if it is to be kept
    is_headless: bool
    downloads: Path | None
    settings: BrowserSettings
    access: Access


class Chromium:
    """The browser's processes. The attributes are set by `start`, which may follow a `close`.

    With no kept profile, `context` is off the record, so nothing of the site's reaches the disk.
    """

    browser: Browser
    context: BrowserContext
    protocol: CDPSession  # of the whole browser, and not of one tab

    def __init__(self, launch: Launch) -> None:
        self.is_running = False
        self._launch = launch
        self._playwright: Playwright | None = None
        self._cleaner: Cleaner | None = None
        # Chromium refuses to use its sandbox as root.
        wanted = launch.settings.sandbox
        self._has_sandbox = os.geteuid() != 0 if wanted is None else wanted

    async def start(self) -> None:
        await self.close()
        settings = self._launch.settings
        options: dict[str, Any] = {
            "viewport": {"width": settings.width, "height": settings.height},
            "accept_downloads": self._launch.downloads is not None,
            "ignore_https_errors": settings.accept_any_certificate,
        }
        self._cleaner = cleaner = Cleaner()
        cleaner.add_folder(temporary := Path(mkdtemp(prefix="tapwalk-browser-")))
        profile = self._launch.profile or temporary / "profile"
        self.context = await self._start_process(profile, temporary, options)
        assert self.context.browser is not None
        self.browser = self.context.browser
        self.protocol = await self.browser.new_browser_cdp_session()
        for process in (await self.protocol.send("SystemInfo.getProcessInfo"))["processInfo"]:
            if process["type"] == "browser":
                cleaner.add_descendant(process["id"])
        if (link := profile / "SingletonSocket").is_socket() and link.is_symlink():
            cleaner.add_folder(link.resolve().parent)  # Chromium makes a folder just for that
        if self._launch.profile is None:
            unused, self.context = self.context.pages, await self.browser.new_context(**options)
            await self.context.new_page()
            for page in unused:
                await page.close()
        self.context.on("close", lambda _: setattr(self, "is_running", False))
        self.is_running = True

    async def answers(self) -> bool:
        """Whether the driver and the browser answer, as they do even while a page hangs."""
        with suppress(Exception):  # a dead driver raises no error of Playwright's
            async with asyncio.timeout(self._launch.settings.call_timeout_s):
                return self.is_running and bool(await self.protocol.send("Browser.getVersion"))
        return False

    async def close(self) -> None:
        """Close the browser in good order if it is running, and else by force."""
        playwright, cleaner, was_running = self._playwright, self._cleaner, self.is_running
        self._playwright, self._cleaner, self.is_running = None, None, False
        with suppress(Exception):
            if was_running:
                await asyncio.wait_for(self.browser.close(), _CLOSE_SECONDS)
        await asyncio.gather(
            *([asyncio.wait_for(playwright.stop(), _CLOSE_SECONDS)] if playwright else []),
            *([asyncio.to_thread(cleaner.clean)] if cleaner else []),
            return_exceptions=True,
        )

    async def _start_process(
        self, profile: Path, temporary: Path, options: dict[str, Any]
    ) -> BrowserContext:
        launch, settings = self._launch, self._launch.settings
        self._playwright = await async_playwright().start()
        start = partial(
            self._playwright.chromium.launch_persistent_context,
            profile,
            executable_path=launch.program,
            headless=launch.is_headless,
            args=[
                *_SWITCHES,
                *(["--disable-gpu"] if launch.is_headless else []),
                *(
                    [f"--remote-debugging-port={settings.debug_port}"]
                    if settings.debug_port
                    else []
                ),
            ],
            artifacts_dir=temporary / "downloads",
            # The dump of a crashed tab holds its memory, and would stay in the user's home folder.
            env={**os.environ, "BREAKPAD_DUMP_LOCATION": str(temporary / "crashes")},
            handle_sigint=False,
            handle_sigterm=False,
            handle_sighup=False,
            **options,
        )
        try:
            return await start(chromium_sandbox=self._has_sandbox)
        except Error as error:
            if not (self._has_sandbox and _blames_sandbox(error)):
                raise
        if settings.sandbox:
            raise DeviceError("It cannot use its sandbox here, and browser.sandbox requires that.")
        log.warning(
            "Chromium runs without its sandbox, which this system does not allow. To accept that, "
            "add --set browser.sandbox=false."
        )
        self._has_sandbox = False
        return await start(chromium_sandbox=False)


def _blames_sandbox(error: Error) -> bool:
    """Read what Chromium wrote as it failed, but not its command line, which is quoted too."""
    said = (line.lower() for line in error.message.splitlines() if "<launching>" not in line)
    return any("sandbox" in line or "namespace" in line for line in said)
