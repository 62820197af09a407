"""One running Chromium: its tabs, what they are loading, and what has gone wrong in them."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urldefrag, urlsplit

from playwright.async_api import (
    BrowserContext,
    CDPSession,
    Dialog,
    Download,
    Error,
    FileChooser,
    Page,
    Playwright,
    Request,
    Response,
    WebError,
)

from tapwalk.api import FailedRequest, Problem, Verb, WritingRequest
from tapwalk_plugins.browser import faults
from tapwalk_plugins.browser.access import Access
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.conditions import Conditions, choose_sample
from tapwalk_plugins.browser.settings import BrowserSettings

log = logging.getLogger(__name__)

T = TypeVar("T")

BLANK = "about:blank"
FILE_CHOOSER = "a file chooser"
_LONGEST_AWAITED_REQUEST_S = 3  # one that takes longer is probably a long poll
_AWAITED = ("document", "xhr", "fetch", "script")
_PAGE_SCRIPTS = ("hooks", "controls", "page", "pointer", "scrape", "commands")
_READING = ("GET", "HEAD", "OPTIONS")
_MOST_WRITES = 1000  # between two looks
_MOST_PROBLEMS = 20  # between two reads, as a broken timer can throw sixty times a second
_MOST_TABS = 10
_MOST_LOG_LINES = 2000
_CLOSING_SECONDS = 1


@dataclass(frozen=True)
class Launch:
    program: str
    profile: Path
    is_headless: bool
    downloads: Path | None
    settings: BrowserSettings
    access: Access


def script(name: str) -> str:
    return files("tapwalk_plugins.browser").joinpath(name).read_text(encoding="utf-8")


def _page_script() -> str:
    """Return the script that runs in every frame before the page's own scripts.

    It is made of the files in page/, which share one scope.
    """
    parts = (script(f"page/{name}.js") for name in _PAGE_SCRIPTS)
    return "\n".join(["(() => {", "if (window.__tapwalk) return;", *parts, "})();"])


def _is_of_tab(request: Request) -> bool:
    try:
        return request.frame.parent_frame is None
    except Error:  # a new tab's first request has no frame yet
        return True


class Session:
    """Owns the browser context, and tracks its tabs, dialogs, requests and problems.

    It also blocks navigation to other sites. Call `open` first. Its coroutines and event handlers
    run on Playwright's thread.
    """

    context: BrowserContext
    _browser: CDPSession

    def __init__(self, site: Site, launch: Launch) -> None:
        self.site = site
        self.launch = launch
        self.is_open = False
        self.tabs: list[Page] = []
        self.dialog: Dialog | None = None
        self.left_for = ""  # an address outside the site, which was not loaded
        self.notice = ""
        self.status = 0  # of the latest page
        self.was_posted = False  # whether that page was the answer to a form
        self.conditions = Conditions(launch.settings)
        self._writes: deque[WritingRequest] = deque(maxlen=_MOST_WRITES)
        self._failed_requests: dict[FailedRequest, None] = {}
        self._failed_pages: dict[str, int] = {}  # by address, where the last answer was a 5xx
        self._problems: dict[tuple[str, ...], Problem] = {}
        self._log: deque[str] = deque(maxlen=_MOST_LOG_LINES)
        self._requests: dict[Request, float] = {}
        self.wants_sample = False  # whether the latest click was on a form's own file field
        self.has_answered_chooser = asyncio.Event()
        self._is_choosing_file = False
        self._interrupted = asyncio.Event()
        self._opening = asyncio.Lock()  # keeps a concurrent read from opening a second tab
        self._work: set[asyncio.Future[Any]] = set()

    async def open(self, playwright: Playwright) -> None:
        settings = self.launch.settings
        port = [f"--remote-debugging-port={settings.debug_port}"] if settings.debug_port else []
        self.tabs, self.dialog, self._requests = [], None, {}
        self.context = context = await playwright.chromium.launch_persistent_context(
            self.launch.profile,
            executable_path=self.launch.program,
            headless=self.launch.is_headless,
            viewport={"width": settings.width, "height": settings.height},
            args=[
                "--disable-quic",
                "--disable-smooth-scrolling",
                *(["--disable-gpu"] if self.launch.is_headless else []),
                *port,
            ],
            handle_sigint=False,
            handle_sigterm=False,
            accept_downloads=self.launch.downloads is not None,
            ignore_https_errors=settings.accept_any_certificate,
        )
        await self.launch.access.restore_session(context)
        context.set_default_timeout(settings.call_timeout_s * 1000)
        context.set_default_navigation_timeout(settings.load_timeout_s * 1000)
        await context.add_init_script(_page_script())
        context.on("page", self._add_tab)
        context.on("dialog", self._on_dialog)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_request_end)
        context.on("requestfailed", self._on_request_end)
        context.on("weberror", self._on_exception)
        context.on("console", lambda said: self._log.append(f"{said.type}: {said.text}"))
        context.on("close", lambda _: setattr(self, "is_open", False))
        assert context.browser is not None
        # Intercept requests for the whole browser, so that a new tab's first request is covered.
        self._browser = await context.browser.new_browser_cdp_session()
        self._browser.on("Fetch.requestPaused", self._keep_to_site)
        pattern = {} if self.launch.access.headers else {"resourceType": "Document"}
        await self._browser.send("Fetch.enable", {"patterns": [pattern]})
        for page in context.pages:
            self._add_tab(page)
        self.is_open = True

    async def tab(self) -> Page:
        async with self._opening:
            return self.tabs[-1] if self.tabs else await self.context.new_page()

    @property
    def is_fetching(self) -> bool:
        now = time.monotonic()
        recent = (now - since < _LONGEST_AWAITED_REQUEST_S for since in self._requests.values())
        return self._is_choosing_file or any(recent)

    def failure_of(self, page: Page) -> int | None:
        """Return the status of the 5xx answer that a tab is showing."""
        is_browsers_own = page.url.startswith("chrome-error:")  # for an answer with no body
        failed = self._failed_pages
        return (
            max(failed.values(), default=None)
            if is_browsers_own
            else failed.get(urldefrag(page.url).url)
        )

    def forget_failure(self) -> None:
        self._failed_pages = {}

    def navigation(self, page: Page) -> tuple[Request, float] | None:
        """Return the tab's pending page request and its age in seconds, or None if it has none."""
        for request, since in self._requests.items():
            with suppress(Error):  # a new tab's first request has no frame yet
                if request.is_navigation_request() and request.frame is page.main_frame:
                    return request, time.monotonic() - since
        return None

    async def unless_interrupted(self, call: Awaitable[T]) -> T | None:
        """Await `call`, but return None as soon as a dialog opens or the tab crashes.

        A call that opens an alert would not return until the alert was answered.
        """
        self._interrupted.clear()
        calling = self.spawn(call)
        waiting: asyncio.Future[Any] = asyncio.ensure_future(self._interrupted.wait())
        try:
            await asyncio.wait([calling, waiting], return_when=asyncio.FIRST_COMPLETED)
        finally:
            waiting.cancel()
        return calling.result() if calling.done() else None

    def spawn(self, work: Awaitable[T]) -> asyncio.Future[T]:
        def forget(done: asyncio.Future[T]) -> None:
            self._work.discard(done)
            if not done.cancelled():
                done.exception()  # mark it as retrieved, so that asyncio does not log it

        future = asyncio.ensure_future(work)
        self._work.add(future)
        future.add_done_callback(forget)
        return future

    async def start_afresh(self) -> None:
        """Replace all tabs with one blank tab that has no history. Keep cookies and storage."""
        async with self._opening:
            old, self.tabs = self.tabs, []
            self.dialog, self.left_for = None, ""
            self._requests.clear()
            await self.context.new_page()
        if closing := [self.spawn(page.close()) for page in old]:
            await asyncio.wait(closing, timeout=_CLOSING_SECONDS)  # a hung page may never answer

    def note(self, problem: Problem) -> None:
        if len(self._problems) < _MOST_PROBLEMS:
            self._problems.setdefault(problem.cause, problem)

    def take_problems(self) -> list[Problem]:
        taken, self._problems = self._problems, {}
        return list(taken.values())

    def take_failed_requests(self) -> list[FailedRequest]:
        taken, self._failed_requests = self._failed_requests, {}
        return list(taken)

    def take_writes(self) -> list[WritingRequest]:
        return [self._writes.popleft() for _ in range(len(self._writes))]

    def take_log(self) -> list[str]:
        return [self._log.popleft() for _ in range(len(self._log))]

    async def clear_data(self) -> None:
        await self.context.clear_cookies()
        start = urlsplit(self.site.start)
        everything = {"origin": f"{start.scheme}://{start.netloc}", "storageTypes": "all"}
        tab = await self.context.new_cdp_session(await self.tab())
        await tab.send("Storage.clearDataForOrigin", everything)
        await self.launch.access.restore_session(self.context)

    def _add_tab(self, page: Page) -> None:
        self.tabs.append(page)
        page.on("close", self._drop_tab)
        page.on("crash", self._on_crash)
        page.on("download", self._on_download)
        page.on("filechooser", self._on_file_chooser)  # this suppresses the system's own dialog
        if self.conditions:
            self.spawn(self.conditions.apply(page))
        if len(self.tabs) > _MOST_TABS:
            self.spawn(self.tabs.pop(1).close())

    def _drop_tab(self, page: Page) -> None:
        self.tabs = [tab for tab in self.tabs if tab is not page]
        for request in list(self._requests):  # a closed tab's requests get no end event
            with suppress(Error):  # a worker's request has no frame
                if request.frame.page is page:
                    del self._requests[request]
        if self.dialog and self.dialog.page is page:
            self.dialog = None

    async def _on_crash(self, page: Page) -> None:
        if page not in self.tabs:
            return
        self.note(faults.of_crashed_tab(self.site.place_of(page.url)))
        with suppress(Error):
            await self.start_afresh()
        self._interrupted.set()

    async def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.type == "beforeunload":
            with suppress(Error):
                await dialog.accept()
        else:
            self.dialog = dialog
            self._interrupted.set()

    def _on_exception(self, found: WebError) -> None:
        if Verb.OFFLINE in self.conditions and faults.is_for_lack_of_network(found.error):
            self._log.append(f"error: With no network, uncaught {found.error.message}")
        else:
            self.note(faults.of_exception(found.error, found.page.url if found.page else ""))

    async def _on_file_chooser(self, chooser: FileChooser) -> None:
        if self.wants_sample or Verb.SAMPLE_FILES in self.conditions:
            self._is_choosing_file = True
            with suppress(Error):
                await choose_sample(chooser)
            self._is_choosing_file = False
        else:
            self.left_for = FILE_CHOOSER
        self.has_answered_chooser.set()

    async def _on_download(self, download: Download) -> None:
        name = Path(download.suggested_filename).name
        with suppress(Error, OSError):
            if folder := self.launch.downloads:
                self.spawn(download.save_as(folder / name))
        self.notice = f"Downloaded {name}"
        if download.page.url in ("", BLANK) and len(self.tabs) > 1:
            self.spawn(download.page.close())

    def _on_request(self, request: Request) -> None:
        if request.resource_type in _AWAITED:
            self._requests[request] = time.monotonic()

    def _on_request_end(self, request: Request) -> None:
        self._requests.pop(request, None)

    def _on_response(self, response: Response) -> None:
        request, status = response.request, response.status
        if request.method not in _READING and self.site.holds(response.url):
            self._writes.append(WritingRequest(request.method, urlsplit(request.url).path, status))
        if status >= 500 and self.site.holds(response.url):
            place = self.site.place_of(response.url)
            self.note(faults.of_answer(request.method, place, status, response.status_text))
        elif status >= 400 and self.site.holds(response.url):
            place = self.site.place_of(response.url)
            if len(self._failed_requests) < _MOST_PROBLEMS:
                path = urlsplit(request.url).path
                failed = FailedRequest(request.method, place, status, request.resource_type, path)
                self._failed_requests[failed] = None
        if request.is_navigation_request() and _is_of_tab(request):
            self.status, self.was_posted = status, request.method != "GET"
            self._failed_pages = {response.url: status} if status >= 500 else {}

    async def _keep_to_site(self, paused: dict[str, Any]) -> None:
        url, request = paused["request"]["url"], {"requestId": paused["requestId"]}
        if (extra := self.launch.access.headers) and self.site.is_own(url):
            # Such headers hold for this request alone, and so do not follow a redirect elsewhere.
            sent = {
                n.lower(): v
                for each in (paused["request"]["headers"], extra)
                for n, v in each.items()
            }
            request["headers"] = [{"name": name, "value": value} for name, value in sent.items()]
        with suppress(Error):
            is_page = paused["resourceType"] == "Document"
            if self.site.holds(url) or not (is_page and await self._is_tab(paused["frameId"])):
                await self._browser.send("Fetch.continueRequest", request)
                return
            parts = urlsplit(url)
            self.left_for = parts.netloc or parts.scheme
            log.info("%s is outside the site, so it was refused (browser.origins)", self.left_for)
            # A 204 "No Content" response leaves the tab on its current page.
            await self._browser.send("Fetch.fulfillRequest", request | {"responseCode": 204})
            target = await self._browser.send(
                "Target.getTargetInfo", {"targetId": paused["frameId"]}
            )
            if target["targetInfo"].get("openerId") and not self.site.holds(
                target["targetInfo"]["url"]
            ):
                await self._browser.send("Target.closeTarget", {"targetId": paused["frameId"]})

    async def _is_tab(self, frame: str) -> bool:
        targets = (await self._browser.send("Target.getTargets"))["targetInfos"]
        return any(target["targetId"] == frame and target["type"] == "page" for target in targets)
