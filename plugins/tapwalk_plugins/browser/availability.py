"""Tells a site that is down from one page that is broken."""

from __future__ import annotations

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

from playwright.async_api import Error, Page, Response
from playwright.async_api import TimeoutError as LoadTimeout

from tapwalk.api import DeviceError, Problem
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.chromium import Chromium
from tapwalk_plugins.browser.fault_log import FaultLog
from tapwalk_plugins.browser.faults import network_error_in
from tapwalk_plugins.browser.settings import BrowserSettings

# A proxy answers with these while the app behind it is away.
GATEWAY_STATUSES = (
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
    *range(520, 531),  # Cloudflare's own
)
_MOST_ALIKE = 20  # or a script that fails at ever new addresses would keep the checks going


class SiteDown(DeviceError):
    """The site is down, or has just been, so what the tabs show is not to be trusted."""


@dataclass(frozen=True)
class Doubt:
    """A request that has failed, or is taking long, perhaps because the whole site is down.

    - `subject`: equal for two requests that ask for the same thing.
    - `symptom`: what happened to it.
    - `since`: when it was sent.
    - `problem`: what to report if the site is up.
    - `repeat`: its address, if it asked for a page that may be asked for again.
    - `is_outage`: True if the symptom alone shows that the site was down.
    - `is_waiting`: given if it has not failed, and says whether it still has no answer.
    """

    subject: str
    symptom: str
    since: float
    problem: Problem | None = None
    repeat: str = ""
    is_outage: bool = False
    is_waiting: Callable[[], bool] | None = None


class Availability:
    """Settles each doubt in the background, by asking for the start page out of sight.

    The site is down if that fails. If it does not, the fault is the request's own, and is reported
    at once from then on.
    """

    def __init__(
        self, site: Site, settings: BrowserSettings, chromium: Chromium, fault_log: FaultLog
    ) -> None:
        self._site = site
        self._settings = settings
        self._chromium = chromium
        self._fault_log = fault_log
        self._doubts: dict[tuple[str, str], Doubt] = {}
        self._lasting: defaultdict[str, set[str]] = defaultdict(set)  # subjects, by symptom
        self._excused: set[str] = set()  # subjects that failed, and worked when asked for again
        self._is_down = False
        self._check: asyncio.Future[None] | None = None

    @property
    def has_doubts(self) -> bool:
        return bool(self._doubts)

    def note(self, doubt: Doubt) -> None:
        alike = self._lasting[doubt.symptom]
        is_usual = len(alike) >= _MOST_ALIKE and not doubt.repeat
        if not (is_usual or doubt.subject in alike):
            self._doubts.setdefault((doubt.subject, doubt.symptom), doubt)
            self._begin_check()
        elif doubt.problem:
            self._fault_log.note(doubt.problem)

    def note_answer(self, subject: str) -> None:
        self._excused.discard(subject)

    def is_checking(self) -> bool:
        """Return whether the verdict is still out. Raises `SiteDown` if that is the verdict."""
        if self._check and self._check.done():
            check, self._check = self._check, None
            check.result()
        if self._doubts or self._is_down:
            self._begin_check()
        return self._check is not None

    def forget_doubts(self) -> None:
        """Drop the doubts, with all that has gone wrong since the first of them was sent."""
        doubts, self._doubts = self._doubts.values(), {}
        self._fault_log.forget_since(min((each.since for each in doubts), default=math.inf))
        if self._check:
            self._check.cancel()
            self._check = None

    def _begin_check(self) -> None:
        if self._check is None:
            self._check = asyncio.ensure_future(self._settle(dict(self._doubts)))

    async def _settle(self, doubts: dict[tuple[str, str], Doubt]) -> None:
        # With the user's cookies, the check could take the message that a slow form is to show.
        as_user = self._is_down or not all(doubt.is_waiting for doubt in doubts.values())
        failure = await self._failure_of(self._site.start, as_user=as_user)
        self._is_down = bool(failure)
        if failure:
            raise SiteDown(f"{self._site.start} does not answer: {failure}")
        for doubt in doubts.values():
            if doubt.is_outage or await self._works_now(doubt):
                raise SiteDown(f"{self._site.start} failed for a moment: {doubt.symptom}")
        for key, doubt in doubts.items():
            if doubt.is_waiting is None or doubt.is_waiting():
                self._lasting[doubt.symptom].add(doubt.subject)
            if doubt.problem:
                self._fault_log.note(doubt.problem)
            del self._doubts[key]

    async def _works_now(self, doubt: Doubt) -> bool:
        """Ask for a page again. One that goes on failing in the tab alone is excused only once."""
        if not doubt.repeat or doubt.subject in self._excused:
            return False
        self._excused.add(doubt.subject)
        return not await self._failure_of(doubt.repeat, as_user=True)

    async def _failure_of(self, url: str, *, as_user: bool) -> str:
        """Ask for a page in a context of its own, and return how it failed, if it did."""
        chromium, settings = self._chromium, self._settings
        async with asyncio.timeout(settings.call_timeout_s * 2):
            context = await chromium.new_context(accept_downloads=False)
        try:
            async with asyncio.timeout(settings.call_timeout_s * 2 + settings.load_timeout_s):
                if as_user:
                    await context.add_cookies(await chromium.context.cookies())  # type: ignore[arg-type]
                return await _load_source(await context.new_page(), url, settings.load_timeout_s)
        finally:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), settings.call_timeout_s)


async def _load_source(page: Page, url: str, seconds: float) -> str:
    """Load a page's source, which runs no script and asks for nothing else."""
    failures = []

    def on_response(response: Response) -> None:
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            failures.append(f"HTTP {response.status}")

    page.on("response", on_response)
    page.on("requestfailed", lambda request: failures.append(network_error_in(request.failure)))
    try:
        await page.goto(f"view-source:{url}", timeout=seconds * 1000)
    except LoadTimeout:
        failures.append(f"nothing came within {seconds:g} s")
    except Error as error:
        failures.append(network_error_in(error.message))
    return next(filter(None, failures), "")
