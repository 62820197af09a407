"""The `Device` implementation for Chromium."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Coroutine, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from http import HTTPStatus
from queue import Empty
from threading import Event, Thread
from typing import Any, TypeVar

from playwright.async_api import Error

from tapwalk.api import (
    Deed,
    DeviceError,
    DeviceInfo,
    FailedRequest,
    InputError,
    Node,
    NotDelivered,
    Point,
    Problem,
    Rect,
    Sample,
    Snapshot,
    TapwalkError,
    Verb,
    WritingRequest,
)
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.chromium import Chromium
from tapwalk_plugins.browser.recorder import Recorder
from tapwalk_plugins.browser.session import Session
from tapwalk_plugins.browser.tab import Tab

log = logging.getLogger(__name__)

T = TypeVar("T")

_START_SECONDS = 60
_SLACK_SECONDS = 5  # for closing the tab of a page that has hung
_REMEDIES = {
    "ERR_CERT": "If you trust this site, add --set browser.accept_any_certificate=true",
    "_AUTH_": "Put the right USER:PASSWORD in a variable, and name that in browser.basic_auth",
}
_REMOTE_REMEDIES = dict.fromkeys(
    ("ERR_CONNECTION_REFUSED", "ERR_FILE_NOT_FOUND"),
    "The remote browser loads the URL, so localhost and file:// mean the machine that it runs on",
)
# These waits are short, because a page, unlike a phone, says when it is loading or about to react.
_WAITS = {"steady_ms": 30, "min_quiet_ms": 80, "max_quiet_ms": 1000}
_REMOTE_WAITS = _WAITS | {"min_quiet_ms": 300}  # word of a new tab has a network to cross


class BrowserDevice:
    """Reads and operates Chromium, and restarts it if it dies or freezes. Call `start` first.

    Playwright runs on a separate thread, so that every call can have a deadline.
    """

    info: DeviceInfo
    disturbances = (
        *(Verb.DOUBLE_TAP, Verb.TAP_AND_BACK, Verb.RELOAD, Verb.FORWARD),
        *(Verb.OFFLINE, Verb.DARK_MODE, Verb.NARROW_WINDOW, Verb.SAMPLE_FILES),
    )

    def __init__(self, site: Site, chromium: Chromium) -> None:
        self._site = site
        self._settings = chromium.launch.settings
        self._session = Session(site, chromium)
        self._tab = Tab(self._session)
        self._chromium = chromium
        self._loop = asyncio.new_event_loop()
        # Work that nobody awaits fails whenever its tab or the driver ends, which is no news.
        self._loop.set_exception_handler(lambda _, event: log.debug("%s", event["message"]))
        Thread(target=self._loop.run_forever, name="playwright", daemon=True).start()

    def start(self, address: str) -> None:
        try:
            self._require_open()
            self._run(self._try_site, seconds=self._settings.load_timeout_s)
        except DeviceError as error:
            known = _REMEDIES | (_REMOTE_REMEDIES if self._settings.is_remote else {})
            remedies = (remedy for code, remedy in known.items() if code in str(error))
            raise InputError(". ".join([str(error), *remedies])) from None
        self.info = DeviceInfo(
            address=address,
            app=self._site.start,
            model="Chromium",
            system=self._chromium.browser.version,
            waits=_REMOTE_WAITS if self._settings.is_remote else _WAITS,
            secrets=self._chromium.secrets,
        )

    async def _try_site(self) -> None:
        session = self._session
        if failure := await self._tab.load(self._site.start):
            raise DeviceError(failure)
        if (status := session.traffic.status) in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            raise InputError(f"{self._site.start} answers with HTTP {status}.")
        await self._tab.stop()
        # Discard what went wrong, as the run's own launch will cause it again.
        session.availability.forget_doubts()
        session.fault_log.forget_since(0)
        session.traffic.take_failed_requests()

    def snapshot(self) -> Snapshot:
        if not (chromium := self._chromium).is_running:
            self._require_open()
            # Or its blank tab would pass for the result of the last action.
            raise DeviceError(f"{chromium.name} was lost, and has been {chromium.revived}.")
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

    def press_keys(self, node: Node, text: str) -> bool:
        return self._run(self._tab.set_text, node, text, True)

    def offer_file(self, file: Sample | None) -> None:
        self._session.conditions.offer(file)

    def has_handed_over_file(self) -> bool:
        return self._session.conditions.has_handed_over_file

    def type_text(self, text: str) -> bool:
        return self._run(self._tab.type_text, text)

    def key(self, name: str) -> None:
        self._run(self._tab.key, name)

    def launch(self) -> None:
        self.open(self._site.start)

    def open(self, uri: str) -> None:
        self._require_open()
        # The page, then the start page, and then the page again may each take their time.
        self._run(self._tab.open, uri, seconds=self._settings.load_timeout_s * 3)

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
        return self._session.traffic.take_writes()

    def failed_requests(self) -> list[FailedRequest]:
        return self._session.traffic.take_failed_requests()

    def log(self) -> list[str]:
        return [] if self._session.availability.has_doubts else self._session.fault_log.take_lines()

    def problems(self) -> list[Problem]:
        """While the site may be down, hold them back, since they may only come from that."""
        session = self._session
        return [] if session.availability.has_doubts else session.fault_log.take_problems()

    def bookmark(self) -> str:
        return ""  # a browser does not outlive tapwalk, so there is nothing to catch up on

    def deeds(self, stop: Event, on_ready: Callable[[], object]) -> Iterator[Deed]:
        self._recorder = recorder = Recorder(self._session, self._tab)
        self._run(recorder.start, seconds=self._settings.load_timeout_s)
        on_ready()
        while not stop.is_set() and self._chromium.is_running and recorder.has_a_tab:
            with suppress(Empty):
                yield recorder.deeds.get(timeout=0.1)
        with suppress(DeviceError):
            self._run(recorder.finish)
        while not recorder.deeds.empty():
            yield recorder.deeds.get()

    @contextmanager
    def recording_paused(self) -> Iterator[None]:
        self._run(self._recorder.set_paused, True)
        try:
            yield
        finally:
            self._run(self._recorder.set_paused, False)

    def close(self) -> None:
        self._on_loop(self._chromium.close()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _require_open(self) -> None:
        """Start the browser, or start it again after it has died or frozen."""
        if self._chromium.is_running:
            return
        try:
            self._on_loop(asyncio.wait_for(self._session.open(), _START_SECONDS)).result()
        except Exception as error:  # a dead driver raises no error of Playwright's
            self._end_browser()
            raise NotDelivered(self._chromium.explain(error)) from None

    def _run(
        self, call: Callable[..., Coroutine[Any, Any, T]], *arguments: object, seconds: float = 0
    ) -> T:
        """Run a coroutine. While it is slow, and if it fails, check that the browser answers."""
        name, patience = call.__name__, self._settings.call_timeout_s
        log.debug("browser %s", name)
        if not self._chromium.is_running:
            raise NotDelivered(f"{self._chromium.name} has been lost.")
        limit = seconds + patience * 2 + _SLACK_SECONDS
        deadline = time.monotonic() + limit
        future = self._on_loop(call(*arguments))
        try:
            while not wait([future], patience).done and time.monotonic() < deadline:
                self._require_answer()
            return future.result(timeout=0)
        except TapwalkError:
            raise
        except Exception as error:
            self._require_answer()
            if isinstance(error, TimeoutError):
                # A page that hangs is reported well before this, so a part of the browser is stuck.
                raise self._give_up(f"did not answer {name} within {limit:g} s") from None
            if isinstance(error, Error):
                raise DeviceError(error.message.partition("\n")[0]) from None
            raise  # the browser works, so this is a fault of the plugin's
        finally:
            future.cancel()

    def _require_answer(self) -> None:
        # This is no `DeviceTimeout`, for which the engine would suspect the app.
        if not self._on_loop(self._chromium.answers()).result():
            raise self._give_up("has gone or frozen") from None

    def _give_up(self, symptom: str) -> DeviceError:
        self._end_browser()
        return DeviceError(
            f"{self._chromium.name} {symptom}, and will be {self._chromium.revived}."
        )

    def _end_browser(self) -> None:
        self._chromium.is_running = False
        self._on_loop(self._chromium.close()).result()

    def _on_loop(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)
