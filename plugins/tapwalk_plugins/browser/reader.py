"""Reads the page in the front tab, or says why there is none to read."""

from __future__ import annotations

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import Error, Frame, Page

from tapwalk.api import Problem, Rect, Snapshot, WindowKind
from tapwalk_plugins.browser import faults
from tapwalk_plugins.browser.availability import SiteDown
from tapwalk_plugins.browser.session import BLANK, FILE_CHOOSER, Session
from tapwalk_plugins.browser.traffic import is_browsers_error
from tapwalk_plugins.browser.tree import Builder, Scraped, elsewhere, frames_in

_MOST_NESTED_FRAMES = 4
_FRAME_SECONDS = 1
_GLANCE_SECONDS = 0.1
_LONGEST_CHANGE_OF_PAGE_S = 5


class PageReader:
    """Makes snapshots of the front tab, without the browser's own popups.

    It reports a page that hangs, never arrives or redirects for ever, and closes its tab.
    """

    def __init__(self, session: Session) -> None:
        self.latest = Snapshot(None)  # the last that showed a page of the site
        self._session = session
        self._site = session.site
        self._traffic = session.traffic
        self._settings = settings = session.launch.settings
        self.viewport = Rect(0, 0, settings.width, settings.height)
        self._unreadable: tuple[str, float] | None = None  # an address, and since when

    async def is_in_doubt(self) -> bool:
        """Return whether the site may be down. If it is, close the tabs and raise `SiteDown`.

        The engine then finds the app stopped, and so tries its last action again.
        """
        session = self._session
        self._traffic.doubt_slow_requests()
        try:
            return session.availability.is_checking()
        except SiteDown:
            if any(tab.url != BLANK or self._traffic.navigation(tab) for tab in session.tabs):
                await session.start_afresh()
            session.availability.forget_doubts()
            raise

    async def read(self, builder: Builder) -> Snapshot:
        session, traffic, page = self._session, self._traffic, await self._session.tab()
        if session.left_for:
            kind = WindowKind.PICKER if session.left_for == FILE_CHOOSER else WindowKind.PAGE
            return elsewhere(session.left_for, self.viewport, kind)
        if traffic.redirects.is_endless:
            return await self._give_up(faults.of_endless_redirects(traffic.redirects.places))
        if waiting := traffic.navigation(page):
            request, age = waiting
            if age >= self._settings.load_timeout_s and not session.availability.has_doubts:
                traffic.give_up(request, self._settings.load_timeout_s)
                await session.start_afresh()
            return self.loading()
        if traffic.redirects.is_growing or session.downloads.is_awaited:
            return self.loading()
        if page.url in ("", BLANK) and len(session.tabs) == 1:
            return self._blank()
        if status := traffic.failure_of(page):
            return elsewhere(f"an error page, HTTP {status}", self.viewport)
        if is_browsers_error(page):
            return elsewhere("an error page", self.viewport)
        if page.url not in ("", BLANK) and not self._site.holds(page.url):
            return elsewhere(page.url.partition(":")[0], self.viewport)
        return await self._read_page(page, builder)

    def loading(self) -> Snapshot:
        names = ["title", "heading", "kind", "dialog", "isAtAnchor", "marks"]
        tree: dict[str, Any] = dict.fromkeys(names, "")
        tree |= {"url": self._site.start, "size": self.viewport[2:], "busy": True}
        nothing = Scraped(None, tree | {"nodes": [], "fields": []})
        return replace(Builder(self._site).page(nothing), is_between_screens=True)

    async def _read_page(self, page: Page, builder: Builder) -> Snapshot:
        session = self._session
        try:
            scraped = await self._scrape_unless_hung(page)
        except TimeoutError:
            place = self._site.place_of(page.url)
            return await self._give_up(faults.of_hung_page(place, self._settings.call_timeout_s))
        except Error as error:
            if not await session.chromium.answers():
                raise
            return self._after_failure(page, error)
        self._unreadable = None
        if scraped is None:
            return self.loading()
        session.fault_log.add_sources(self._sources_of(scraped))
        shown = builder.page(scraped, is_busy=session.is_busy, notice=session.downloads.notice)
        # Opening its address would not bring back a form's answer, or a popup's way to its opener.
        if self._site.holds(page.url) and not (
            self._traffic.was_posted or scraped.tree["hasOpener"]
        ):
            shown = replace(shown, address=self._site.relative(page.url))
        self.latest = shown
        return shown

    async def _scrape_unless_hung(self, page: Page) -> Scraped | None:
        """Raises `TimeoutError` only if the page is silent while the browser answers."""
        session = self._session
        scraping = session.spawn(session.unless_interrupted(_scrape(page.main_frame, depth=0)))
        deadline = time.monotonic() + self._settings.call_timeout_s
        while (await asyncio.wait([scraping], timeout=_GLANCE_SECONDS))[1]:
            if self._traffic.navigation(page):  # the tab answers nothing until that page has come
                return None
            if time.monotonic() > deadline:
                await session.chromium.protocol.send("Browser.getVersion")
                break
        # If the whole browser has just woken up, the page needs a moment too.
        return await asyncio.wait_for(scraping, _FRAME_SECONDS)

    def _after_failure(self, page: Page, error: Error) -> Snapshot:
        """The page was navigating away or, if the errors continue, it has broken our script."""
        if self._unreadable is None or self._unreadable[0] != page.url:
            self._unreadable = (page.url, time.monotonic())
        if time.monotonic() - self._unreadable[1] < _LONGEST_CHANGE_OF_PAGE_S:
            return self.loading()
        place, cause = self._site.place_of(page.url), error.message.partition("\n")[0]
        self._session.fault_log.remark(f"The page {place} could not be read: {cause}")
        return elsewhere("a page that cannot be read", self.viewport)

    async def _give_up(self, problem: Problem) -> Snapshot:
        self._session.fault_log.note(problem)
        await self._session.start_afresh()
        return self._blank()

    def _blank(self) -> Snapshot:
        return elsewhere(BLANK, self.viewport, WindowKind.HOME)

    def _sources_of(self, scraped: Scraped) -> list[str]:
        inner = (each for each in scraped.inner.values() if self._site.holds(each.tree["url"]))
        return [*scraped.tree["sources"], *(s for each in inner for s in self._sources_of(each))]


async def call(frame: Frame, name: str, *arguments: object) -> Any:
    """Run one of the commands in page/commands.js.

    Its result comes as JSON, because Playwright's own way relies on the page's built-ins.
    """
    command = f"given => __tapwalk.toJson(__tapwalk.{name}(...given) ?? null)"
    return json.loads(await frame.evaluate(command, list(arguments)))


async def _scrape(frame: Frame, depth: int) -> Scraped:
    scraped = Scraped(frame, await call(frame, "scrape", depth == 0))
    for ref in frames_in(scraped.tree["nodes"]) if depth < _MOST_NESTED_FRAMES else ():
        with suppress(Error, TimeoutError):  # one frame that is not ready must not hide the page
            async with asyncio.timeout(_FRAME_SECONDS):
                handle = await frame.evaluate_handle("ref => __tapwalk.element(ref)", ref)
                element = handle.as_element()
                if inner := await element.content_frame() if element else None:
                    scraped.inner[ref] = await _scrape(inner, depth + 1)
                await handle.dispose()
    return scraped
