"""The `Device` implementation for Chromium."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Collection, Coroutine, Iterator, Sequence
from contextlib import suppress
from http import HTTPStatus
from queue import Empty
from threading import Event, Thread
from typing import Any, TypeVar

from playwright.async_api import Error, Playwright, async_playwright

from tapwalk.api import (
    Deed,
    DeviceError,
    DeviceInfo,
    DeviceTimeout,
    FailedRequest,
    InputError,
    Node,
    NotDelivered,
    Point,
    Problem,
    Rect,
    Snapshot,
    TapwalkError,
    Verb,
    WritingRequest,
)
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.recorder import Recorder
from tapwalk_plugins.browser.session import Launch, Session
from tapwalk_plugins.browser.tab import Tab

log = logging.getLogger(__name__)

T = TypeVar("T")

_START_SECONDS = 60
_CLOSE_SECONDS = 10
_REMEDIES = {
    "ERR_CERT": "If you trust this site, add --set browser.accept_any_certificate=true",
    "_AUTH_": "Put the right USER:PASSWORD in a variable, and name that in browser.basic_auth",
}
# These waits are short, because a page, unlike a phone, says when it is loading or about to react.
_WAITS = {"steady_ms": 30, "min_quiet_ms": 80, "max_quiet_ms": 1000}


class BrowserDevice:
    """Reads and operates Chromium, and restarts it if it dies. Call `start` first.

    Playwright runs on a separate thread, so that every call can have a deadline.
    """

    info: DeviceInfo
    disturbances = (
        *(Verb.DOUBLE_TAP, Verb.TAP_AND_BACK, Verb.RELOAD, Verb.FORWARD),
        *(Verb.OFFLINE, Verb.DARK_MODE, Verb.NARROW_WINDOW, Verb.SAMPLE_FILES),
    )

    def __init__(self, site: Site, launch: Launch) -> None:
        self._site = site
        self._settings = launch.settings
        self._session = Session(site, launch)
        self._tab = Tab(self._session)
        self._playwright: Playwright | None = None
        self._loop = asyncio.new_event_loop()
        Thread(target=self._loop.run_forever, name="playwright", daemon=True).start()

    def start(self, address: str) -> None:
        try:
            self._require_open()
            self.launch()
        except DeviceError as error:
            remedies = (remedy for code, remedy in _REMEDIES.items() if code in str(error))
            raise InputError(". ".join([str(error), *remedies])) from None
        if self._session.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            raise InputError(f"{self._site.start} answers with HTTP {self._session.status}.")
        self.stop()
        self.problems()  # discard these, as the run's own launch will cause them again
        self.failed_requests()
        self.log()
        browser = self._session.context.browser
        self.info = DeviceInfo(
            address=address,
            app=self._site.start,
            model="Chromium",
            system=browser.version if browser else "",
            waits=_WAITS,
            secrets=self._session.launch.access.secrets,
        )

    def snapshot(self) -> Snapshot:
        self._require_open()
        return self._run(self._tab.snapshot)

    def screenshot(self) -> bytes | None:
        return self._run(self._tab.screenshot)

    def locate(self, node: Node) -> Rect | None:
        return self._run(self._tab.locate, node)

    def select(self, css: str) -> Collection[int]:
        return self._run(self._tab.select, css)

    def click(self, node: Node, point: Point) -> bool:
        return self._run(self._tab.click, node)

    def gesture(self, path: Sequence[Point], ms: int) -> None:
        self._run(self._tab.gesture, path, ms)

    def hover(self, point: Point) -> None:
        self._run(self._tab.hover, point)

    def drag(self, start: Point, end: Point) -> None:
        self._run(self._tab.drag, start, end)

    def set_text(self, node: Node, text: str) -> bool:
        return self._run(self._tab.set_text, node, text)

    def type_text(self, text: str) -> bool:
        return self._run(self._tab.type_text, text)

    def key(self, name: str) -> None:
        self._run(self._tab.key, name)

    def launch(self) -> None:
        self.open(self._site.start)

    def open(self, uri: str) -> None:
        self._require_open()
        self._run(self._tab.open, uri, seconds=self._settings.load_timeout_s + 5)

    def stop(self) -> None:
        self._require_open()
        self._run(self._tab.stop)

    def clear_data(self) -> None:
        self.stop()
        self._run(self._session.clear_data)

    def disturb(self, verb: Verb) -> None:
        self._run(self._tab.disturb, verb)

    def undo(self, verb: Verb) -> None:
        self._require_open()
        self._run(self._tab.undo, verb)

    def double_tap(self, node: Node, point: Point) -> bool:
        self._run(self._tab.click_in_haste, node, Verb.DOUBLE_TAP)
        return True

    def tap_and_back(self, node: Node, point: Point) -> None:
        self._run(self._tab.click_in_haste, node, Verb.TAP_AND_BACK)

    def writes(self) -> list[WritingRequest]:
        return self._session.take_writes()

    def failed_requests(self) -> list[FailedRequest]:
        return self._session.take_failed_requests()

    def log(self) -> list[str]:
        return self._session.take_log()

    def problems(self) -> list[Problem]:
        return self._session.take_problems()

    def bookmark(self) -> str:
        return ""  # a browser does not outlive tapwalk, so there is nothing to catch up on

    def deeds(self, stop: Event, on_ready: Callable[[], object]) -> Iterator[Deed]:
        recorder = Recorder(self._session, self._tab)
        self._run(recorder.start, seconds=self._settings.load_timeout_s + 5)
        on_ready()
        while not stop.is_set() and self._session.is_open and self._session.tabs:
            with suppress(Empty):
                yield recorder.deeds.get(timeout=0.1)
        with suppress(DeviceError):
            self._run(recorder.finish)
        while not recorder.deeds.empty():
            yield recorder.deeds.get()

    def close(self) -> None:
        async def shut() -> None:
            if self._session.is_open:
                with suppress(Error):
                    await self._session.context.close()
            if self._playwright:
                await self._playwright.stop()

        with suppress(Exception):  # a dead driver raises no error of Playwright's
            asyncio.run_coroutine_threadsafe(shut(), self._loop).result(_CLOSE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _require_open(self) -> None:
        """Start the browser, or start it again after it has died."""

        async def start() -> None:
            if self._playwright:  # its driver process may be the part that died
                with suppress(Exception):
                    await asyncio.wait_for(self._playwright.stop(), _CLOSE_SECONDS)
            self._playwright = await async_playwright().start()
            await self._session.open(self._playwright)

        if not self._session.is_open:
            try:
                self._run(start, seconds=_START_SECONDS)
            except DeviceError as error:
                raise NotDelivered(f"Chromium did not start. {error}") from None

    def _run(
        self, call: Callable[..., Coroutine[Any, Any, T]], *arguments: object, seconds: float = 0
    ) -> T:
        name, deadline = call.__name__, seconds or self._settings.call_timeout_s * 2
        log.debug("browser %s", name)
        future = asyncio.run_coroutine_threadsafe(call(*arguments), self._loop)
        try:
            return future.result(deadline)
        except TimeoutError:
            future.cancel()
            raise DeviceTimeout(
                f"The browser did not answer {name} within {deadline:g} s"
            ) from None
        except Error as error:
            raise DeviceError(error.message.partition("\n")[0]) from None
        except TapwalkError:
            raise
        except Exception as error:  # a dead driver raises no error of Playwright's
            log.info("The browser failed", exc_info=True)
            self._session.is_open = False
            raise DeviceError(f"The browser is gone: {error}") from None
