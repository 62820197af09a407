"""What a local and a remote Chromium share: Playwright's driver, and the run's own context."""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from playwright.async_api import Browser, BrowserContext, CDPSession, Playwright, async_playwright

from tapwalk_plugins.browser.access import Access
from tapwalk_plugins.browser.settings import BrowserSettings

_CLOSE_SECONDS = 5


@dataclass(frozen=True)
class Launch:
    downloads: Path | None
    settings: BrowserSettings
    access: Access


class Chromium(ABC):
    """A browser that the run can open again. `start` sets the attributes below."""

    name: ClassVar[str]
    revived: ClassVar[str]  # ends the sentence "It was lost, and will be ..."

    browser: Browser
    context: BrowserContext
    protocol: CDPSession  # of the whole browser, and not of one tab

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.is_running = False
        self.signature = ""  # ends the run's user agent, if others may be using the browser too
        self.secrets = launch.access.secrets
        self._playwright: Playwright | None = None

    async def start(self) -> None:
        await self.close()
        self._playwright = await async_playwright().start()
        await self._open(self._playwright)
        self.context.on("close", lambda _: setattr(self, "is_running", False))
        self.is_running = True

    async def new_context(self, **options: Any) -> BrowserContext:
        return await self.browser.new_context(**self._context_options() | options)

    async def answers(self) -> bool:
        """Whether the driver and the browser answer, as they do even while a page hangs."""
        with suppress(Exception):  # a dead driver raises no error of Playwright's
            async with asyncio.timeout(self.launch.settings.call_timeout_s):
                return self.is_running and bool(await self.protocol.send("Browser.getVersion"))
        return False

    async def close(self) -> None:
        """Leave the browser in good order if it is running, and else by force."""
        was_running, self.is_running = self.is_running, False
        with suppress(Exception):
            if was_running:
                await asyncio.wait_for(self._leave(), _CLOSE_SECONDS)
        await self._clean()

    @abstractmethod
    def explain(self, error: Exception) -> str:
        """Tell the user why `start`, or what had to follow it, has failed."""

    @abstractmethod
    async def _open(self, playwright: Playwright) -> None:
        """Set the attributes. The context must have a tab."""

    @abstractmethod
    async def _leave(self) -> None: ...

    async def _clean(self) -> None:
        playwright, self._playwright = self._playwright, None
        with suppress(Exception):
            if playwright:
                await asyncio.wait_for(playwright.stop(), _CLOSE_SECONDS)

    def _context_options(self) -> dict[str, Any]:
        settings = self.launch.settings
        return {
            "viewport": {"width": settings.width, "height": settings.height},
            "accept_downloads": self.launch.downloads is not None,
            "ignore_https_errors": settings.accept_any_certificate,
        }
