"""Takes the browser offline, darkens and narrows it, slows it, and answers its file choosers."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from fnmatch import fnmatchcase

from playwright.async_api import FileChooser, Page

from tapwalk.api import Sample, Verb, samples
from tapwalk_plugins.browser.settings import BrowserSettings

_NARROW_WIDTH = 390
_SLOW_ANSWER_MS = 250


class Conditions(set[Verb]):
    """The conditions that are in force. They are applied to each tab, and end with the browser."""

    def __init__(self, settings: BrowserSettings) -> None:
        super().__init__()
        self._settings = settings
        self.offer(None)

    def offer(self, file: Sample | None) -> None:
        self._offered, self.has_handed_over_file = file, False

    async def answer(self, chooser: FileChooser) -> None:
        file = self._offered or await _sample_for(chooser)
        await chooser.set_files(
            {"name": file.name, "mimeType": file.mime_type, "buffer": file.content}
        )
        self.has_handed_over_file = True

    async def apply(self, page: Page) -> None:
        width = _NARROW_WIDTH if Verb.NARROW_WINDOW in self else self._settings.width
        await page.context.set_offline(Verb.OFFLINE in self)
        await page.set_viewport_size({"width": width, "height": self._settings.height})
        await page.emulate_media(color_scheme="dark" if Verb.DARK_MODE in self else "light")


@asynccontextmanager
async def slow_answers(
    page: Page, spawn: Callable[[Awaitable[None]], object]
) -> AsyncIterator[None]:
    """Delay the answers to a page's requests. A local server answers before any second click."""
    protocol = await page.context.new_cdp_session(page)
    slow = {"latency": _SLOW_ANSWER_MS, "downloadThroughput": -1, "uploadThroughput": -1}
    await protocol.send("Network.enable")
    await protocol.send("Network.emulateNetworkConditions", {"offline": False, **slow})
    try:
        yield
    finally:
        spawn(protocol.detach())  # it would not return while the page shows an alert


async def _sample_for(chooser: FileChooser) -> Sample:
    """Return the first sample of a type that the field accepts."""
    accepted = (await chooser.element.get_attribute("accept") or "").lower().split(",")

    def fits(sample: Sample) -> bool:
        kinds = filter(None, map(str.strip, accepted))
        return any(sample.name.endswith(k) or fnmatchcase(sample.mime_type, k) for k in kinds)

    return next(filter(fits, samples()), samples()[0])
