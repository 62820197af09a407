"""Turns the events that record.js reports, and the browser's own history, into deeds."""

from __future__ import annotations

import asyncio
import json
import time
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from playwright.async_api import CDPSession, Error, Frame, Page

from tapwalk.api import Deed, Rect, Snapshot
from tapwalk_plugins.browser.session import Session, script
from tapwalk_plugins.browser.tab import Tab
from tapwalk_plugins.browser.tree import Builder, Scraped

_BY_HAND = ("typed", "address_bar", "auto_bookmark", "generated", "keyword")
_LONGEST_ARRIVAL_S = 10
_BETWEEN_TRIES_S = 0.01


class Recorder:
    """Records what a person does in the browser, and puts each action on the `deeds` queue.

    Its coroutines run on Playwright's thread.
    """

    def __init__(self, session: Session, tab: Tab) -> None:
        self.deeds: SimpleQueue[Deed] = SimpleQueue()
        self._session = session
        self._tab = tab
        self._in_order = asyncio.Lock()
        self._picture: bytes | None = None
        self._history: dict[Page, list[int]] = {}  # each tab's entry ids, up to the current one
        self._is_paused = False

    @property
    def has_a_tab(self) -> bool:
        """False once the person has closed the last tab. A restart in a pause closes them too."""
        return self._is_paused or bool(self._session.tabs)

    async def start(self) -> None:
        context = self._session.context
        await context.expose_binding("__tapwalkHears", self._hear)
        await context.add_init_script(script("record.js"))
        await self._tab.open(self._session.site.start)
        page = await self._session.tab()
        with suppress(Error):
            await page.wait_for_load_state()
        await self._follow(page)
        context.on("page", self._follow)

    async def finish(self) -> None:
        """Collect typed text that the pages have not reported yet, and wait until it is queued."""
        tabs = [] if self._session.dialog else self._session.tabs  # a dialog blocks its page
        for frame in (frame for page in tabs for frame in page.frames):
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(frame.evaluate("__tapwalk.parts.flush()"), 1)
        async with self._in_order:
            pass

    async def set_paused(self, is_paused: bool) -> None:
        await self.finish()
        self._is_paused = is_paused

    def _report(self, deed: Deed) -> None:
        if not self._is_paused:
            self.deeds.put(deed)

    async def _follow(self, page: Page) -> None:
        with suppress(Error):
            cdp = await self._session.context.new_cdp_session(page)
            self._note_history(page, await _history_of(cdp))
            await cdp.send("Page.enable")
            cdp.on("Page.javascriptDialogClosed", self._on_answer)
            page.on("framenavigated", lambda frame: self._on_navigation(frame, cdp))

    async def _on_answer(self, closed: dict[str, Any]) -> None:
        """Record the person's answer to an alert, confirm or prompt dialog."""
        async with self._in_order:
            if self._session.dialog is None:
                return
            shown, self._session.dialog = await self._tab.read(), None
            for node in shown.nodes:
                if node.resource_id == "answer" and closed["result"]:
                    self._report(Deed("type", shown, node, text=closed["userInput"]))
            buttons = [node for node in shown.nodes if node.clickable]
            self._report(Deed("tap", shown, buttons[0 if closed["result"] else -1]))

    async def _on_navigation(self, frame: Frame, cdp: CDPSession) -> None:
        if frame.parent_frame is None:
            history = self._session.spawn(_history_of(cdp))  # ask now, before it changes again
            async with self._in_order:
                with suppress(Error):
                    for deed in self._note_history(frame.page, await history):
                        self._report(deed)

    def _note_history(self, page: Page, history: dict[str, Any]) -> list[Deed]:
        """Store a tab's history, and return the deeds that explain how it changed.

        Only the address bar and the Back and Forward buttons give deeds here. A click on a link has
        already been reported by record.js.
        """
        entries = history["entries"][: history["currentIndex"] + 1]
        before, self._history[page] = self._history.get(page), [each["id"] for each in entries]
        entry = entries[-1]
        if before is None or entry["id"] == before[-1]:
            return []
        if entry["id"] in before:
            return [Deed("back", Snapshot(None))] * (len(before) - len(entries))
        is_forward = len(entries) < len(history["entries"]) or entry["id"] < max(before)
        if entry["transitionType"] in _BY_HAND or is_forward:
            url = self._session.site.relative(entry["userTypedURL"] or entry["url"])
            return [Deed("open", Snapshot(None), text=url)]
        return []

    async def _hear(self, source: dict[str, Any], message: str) -> None:
        if self._is_paused:
            return
        async with self._in_order:
            heard, frame = json.loads(message), source["frame"]
            if heard["kind"] == "look" or (heard["kind"] == "type" and "box" in heard):
                with suppress(Error):
                    await self._tab.read()
                    self._picture = await self._tab.screenshot()
            if heard["kind"] != "look":
                self._report(self._deed(heard, frame, await _offset_of(frame)))

    def _deed(self, heard: dict[str, Any], frame: Frame, at: tuple[int, int]) -> Deed:
        if "tree" not in heard:
            return Deed(heard["kind"], Snapshot(None), text=heard["text"])
        builder = Builder(self._session.site)
        shown = builder.page(Scraped(frame, heard["tree"]), at=at)
        index = next((i for i, ref in builder.refs.items() if ref.number == heard.get("ref")), None)
        box = heard.get("box")
        return Deed(
            heard["kind"],
            shown,
            node=None if index is None else shown.nodes[index],
            box=box and Rect(box[0] + at[0], box[1] + at[1], box[2] + at[0], box[3] + at[1]),
            text=heard.get("text"),
            is_secret=heard.get("secret", False),
            picture=self._picture if index is None else None,
        )


async def _history_of(cdp: CDPSession) -> dict[str, Any]:
    """Return a tab's navigation history, retrying while the browser refuses.

    A page reports a navigation before the browser has registered it, and until then the browser
    refuses this request.
    """
    deadline = time.monotonic() + _LONGEST_ARRIVAL_S
    while True:
        try:
            return await cdp.send("Page.getNavigationHistory")
        except Error as error:
            if "active page" not in error.message or time.monotonic() > deadline:
                raise
        await asyncio.sleep(_BETWEEN_TRIES_S)


async def _offset_of(frame: Frame) -> tuple[int, int]:
    """Return the position of a frame's top left corner on the page."""
    if frame.parent_frame is not None:
        with suppress(Error):
            x, y = await frame.page.evaluate("[scrollX, scrollY]")
            if box := await (await frame.frame_element()).bounding_box():
                return round(box["x"] + x), round(box["y"] + y)
    return 0, 0
