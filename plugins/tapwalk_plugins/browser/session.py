"""What one Chromium holds for a run: its tabs, its dialogs and its file choosers."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable
from contextlib import suppress
from importlib.resources import files
from typing import Any, TypeVar

from playwright.async_api import (
    BrowserContext,
    ConsoleMessage,
    Dialog,
    Download,
    Error,
    FileChooser,
    Page,
    WebError,
)

from tapwalk.api import Verb
from tapwalk_plugins.browser import faults
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.availability import Availability
from tapwalk_plugins.browser.boundary import Boundary
from tapwalk_plugins.browser.chromium import Chromium
from tapwalk_plugins.browser.conditions import Conditions
from tapwalk_plugins.browser.downloads import Downloads
from tapwalk_plugins.browser.fault_log import FaultLog
from tapwalk_plugins.browser.traffic import Traffic

T = TypeVar("T")

BLANK = "about:blank"
FILE_CHOOSER = "a file chooser"
_PAGE_SCRIPTS = (
    "builtins",
    "hooks",
    "origins",
    "controls",
    "page",
    "pointer",
    "scrape",
    "commands",
)
_MOST_TABS = 10
_CLOSING_SECONDS = 1
_BETWEEN_CLOSINGS_S = 0.7  # Chromium gives a page half a second to unload


def script(name: str) -> str:
    return files("tapwalk_plugins.browser").joinpath(name).read_text(encoding="utf-8")


def _page_script(site: Site) -> str:
    """Return the script that runs in every frame before the page's own scripts.

    It is made of the files in page/, which share one scope.
    """
    parts = (script(f"page/{name}.js") for name in _PAGE_SCRIPTS)
    given = json.dumps(site.origin_pattern)
    return "\n".join(
        ["((SITE_ORIGINS) => {", "if (window.__tapwalk) return;", *parts, f"}})({given});"]
    )


class Session:
    """Tracks the tabs and their dialogs, and owns the parts that follow what the tabs do.

    Call `open` first, and again after the browser has ended. Its coroutines and event handlers run
    on Playwright's thread.
    """

    def __init__(self, site: Site, chromium: Chromium) -> None:
        self.site = site
        self.launch = launch = chromium.launch
        self.chromium = chromium
        self.conditions = Conditions(launch.settings)
        self.fault_log = FaultLog(site)
        self.availability = Availability(site, launch.settings, self.chromium, self.fault_log)
        self.traffic = Traffic(site, self.conditions, self.fault_log, self.availability)
        self.downloads = Downloads(launch, self.fault_log, self.availability)
        self.tabs: list[Page] = []
        self.dialog: Dialog | None = None
        self.left_for = ""  # an address outside the site, which was not loaded
        self.wants_sample = False  # whether the latest click was on a form's own file field
        self.has_answered_chooser = asyncio.Event()
        self._is_choosing_file = False
        self._interrupted = asyncio.Event()
        self._opening = asyncio.Lock()  # keeps a concurrent read from opening a second tab
        self._work: set[asyncio.Future[Any]] = set()

    @property
    def context(self) -> BrowserContext:
        return self.chromium.context

    async def open(self) -> None:
        for work in list(self._work):  # it was waiting for the browser that has ended
            work.cancel()
        self.availability.forget_doubts()
        self.tabs, self.dialog, self.left_for = [], None, ""
        await self.chromium.start()
        context, settings, access = self.context, self.launch.settings, self.launch.access
        await access.restore_session(context)
        context.set_default_timeout(settings.call_timeout_s * 1000)
        context.set_default_navigation_timeout(settings.load_timeout_s * 1000)
        await context.add_init_script(_page_script(self.site))
        context.on("page", self._add_tab)
        context.on("dialog", self._on_dialog)
        context.on("weberror", self._on_exception)
        context.on("console", self._on_console)
        self.traffic.listen_to(context)
        await Boundary(self.chromium, self.site, self._on_refusal).enforce()
        for page in context.pages:
            self._add_tab(page)

    async def tab(self) -> Page:
        async with self._opening:
            return self.tabs[-1] if self.tabs else await self.context.new_page()

    @property
    def is_busy(self) -> bool:
        return self._is_choosing_file or self.traffic.is_fetching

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
        future = asyncio.ensure_future(work)
        self._work.add(future)
        future.add_done_callback(self._work.discard)
        return future

    async def start_afresh(self) -> None:
        """Replace all tabs with one blank tab that has no history. Keep cookies and storage."""
        async with self._opening:
            old, self.tabs = self.tabs, []
            self.dialog, self.left_for = None, ""
            await self.context.new_page()
        if closing := [self.spawn(self._close(page)) for page in old]:
            await asyncio.wait(closing, timeout=_CLOSING_SECONDS)  # a hung page may never answer
        self.traffic.forget_pending()

    async def clear_data(self) -> None:
        await self.context.clear_cookies()
        tab = await self.context.new_cdp_session(await self.tab())
        everything = {"origin": self.site.origin, "storageTypes": "all"}
        await tab.send("Storage.clearDataForOrigin", everything)
        await self.launch.access.restore_session(self.context)

    async def _close(self, page: Page) -> None:
        """Close a tab. Chromium forgets to if the tab moves to another page meanwhile."""
        self.traffic.ignore(page)
        closing = self.spawn(page.close())
        while (await asyncio.wait([closing], timeout=_BETWEEN_CLOSINGS_S))[1]:
            with suppress(Error):  # Playwright asks only once
                tab = await self.context.new_cdp_session(page)
                target = (await tab.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
                await self.chromium.protocol.send("Target.closeTarget", {"targetId": target})

    def _add_tab(self, page: Page) -> None:
        self.tabs.append(page)
        page.on("close", self._drop_tab)
        page.on("crash", self._on_crash)
        page.on("download", self._on_download)
        page.on("filechooser", self._on_file_chooser)  # this suppresses the system's own dialog
        if self.conditions:
            self.spawn(self.conditions.apply(page))
        if len(self.tabs) > _MOST_TABS:
            self.spawn(self._close(self.tabs.pop(1)))

    def _drop_tab(self, page: Page) -> None:
        self.tabs = [tab for tab in self.tabs if tab is not page]
        self.traffic.ignore(page)
        if self.dialog and self.dialog.page is page:
            self.dialog = None

    def _on_refusal(self, host: str) -> None:
        self.left_for = host

    async def _on_crash(self, page: Page) -> None:
        if page not in self.tabs:
            return
        self.fault_log.note(faults.of_crashed_tab(self.site.place_of(page.url)))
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
            self.fault_log.write("error", f"With no network, uncaught {found.error.message}")
        else:
            problem = faults.of_exception(found.error, found.page.url if found.page else "")
            self.fault_log.note(problem, script=found.location["url"])

    def _on_console(self, said: ConsoleMessage) -> None:
        self.fault_log.write(said.type, said.text, script=said.location["url"])

    async def _on_file_chooser(self, chooser: FileChooser) -> None:
        if self.wants_sample or Verb.SAMPLE_FILES in self.conditions:
            self._is_choosing_file = True
            with suppress(Error):
                await self.conditions.answer(chooser)
            self._is_choosing_file = False
        else:
            self.left_for = FILE_CHOOSER
        self.has_answered_chooser.set()

    def _on_download(self, download: Download) -> None:
        self.spawn(self.downloads.receive(download))
        if download.page.url in ("", BLANK) and len(self.tabs) > 1:
            self.spawn(download.page.close())
