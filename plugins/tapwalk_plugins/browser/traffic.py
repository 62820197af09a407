"""Follows the requests of the tabs: which are pending, which wrote, and which failed."""

from __future__ import annotations

import time
from collections import deque
from contextlib import suppress
from functools import partial
from urllib.parse import urldefrag, urlsplit
from weakref import WeakSet

from playwright.async_api import BrowserContext, Error, Page, Request, Response

from tapwalk.api import FailedRequest, Problem, Verb, WritingRequest
from tapwalk_plugins.browser import faults
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.availability import GATEWAY_STATUSES, Availability, Doubt
from tapwalk_plugins.browser.conditions import Conditions
from tapwalk_plugins.browser.fault_log import FaultLog
from tapwalk_plugins.browser.redirects import RedirectChain

_SLOW_REQUEST_S = 2  # after that, check that the whole site has not stopped answering
_LONGEST_AWAITED_REQUEST_S = 3  # one that takes longer is probably a long poll
_AWAITED = ("document", "xhr", "fetch", "script")
_READING = ("GET", "HEAD", "OPTIONS")
_MOST_WRITES = 1000  # between two looks
_MOST_FAILED_REQUESTS = 20


class Traffic:
    """Listens to one context at a time. What may mean an outage goes to `Availability`."""

    def __init__(
        self, site: Site, conditions: Conditions, fault_log: FaultLog, availability: Availability
    ) -> None:
        self.status = 0  # of the latest page
        self.was_posted = False  # whether that page was the answer to a form
        self.redirects = RedirectChain()
        self._site = site
        self._conditions = conditions
        self._fault_log = fault_log
        self._availability = availability
        self._pending: dict[Request, float] = {}
        self._latest_page: dict[Request, float] = {}  # one entry: the request, and when it ended
        self._ignored: WeakSet[Page] = WeakSet()
        self._writes: deque[WritingRequest] = deque(maxlen=_MOST_WRITES)
        self._failed_requests: dict[FailedRequest, None] = {}
        self._failed_pages: dict[str, int] = {}  # by address, where the last answer was a 5xx

    def listen_to(self, context: BrowserContext) -> None:
        self.forget_pending()
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_failure)

    @property
    def is_fetching(self) -> bool:
        # Playwright may tell of a new tab only some time after its page has arrived.
        opening = [since for request, since in self._latest_page.items() if not _has_tab(request)]
        now, awaited = time.monotonic(), [*self._pending.values(), *opening]
        return any(now - since < _LONGEST_AWAITED_REQUEST_S for since in awaited)

    def navigation(self, page: Page) -> tuple[Request, float] | None:
        """Return the tab's pending page request and its age in seconds, or None if it has none."""
        for request, since in self._pending.items():
            with suppress(Error):  # a new tab's first request has no frame yet
                if request.is_navigation_request() and request.frame is page.main_frame:
                    return request, time.monotonic() - since
        return None

    def failure_of(self, page: Page) -> int | None:
        """Return the status of the 5xx answer that a tab is showing."""
        if is_browsers_error(page):  # for an answer with no body
            return max(self._failed_pages.values(), default=None)
        return self._failed_pages.get(urldefrag(page.url).url)

    def doubt_slow_requests(self) -> None:
        """A page that can be asked for again needs no such check, since it is waited for."""
        for request, since in self._pending.items():
            is_slow = time.monotonic() - since > _SLOW_REQUEST_S
            if is_slow and self._site.holds(request.url) and not _can_repeat(request):
                is_waiting = partial(self._pending.__contains__, request)
                doubt = Doubt(self._subject(request), "slow", since, is_waiting=is_waiting)
                self._availability.note(doubt)

    def give_up(self, request: Request, seconds: float) -> None:
        problem = faults.of_silent_server(self._site.place_of(request.url), seconds)
        self._doubt(request, f"no answer within {seconds:g} s", problem)

    def forget_failure(self) -> None:
        self._failed_pages = {}

    def forget_pending(self) -> None:
        self._pending.clear()
        self.redirects.clear()

    def ignore(self, page: Page) -> None:
        """Stop waiting for a tab that is closing, whose requests get no end event."""
        self._ignored.add(page)
        for request in list(filter(self._is_ignored, self._pending)):
            del self._pending[request]

    def take_failed_requests(self) -> list[FailedRequest]:
        taken, self._failed_requests = self._failed_requests, {}
        return list(taken)

    def take_writes(self) -> list[WritingRequest]:
        return [self._writes.popleft() for _ in range(len(self._writes))]

    def _on_request(self, request: Request) -> None:
        if self._is_ignored(request):
            return
        if request.resource_type in _AWAITED:
            self._pending[request] = time.monotonic()
        if _is_page(request) and request.redirected_from is None:
            self.redirects.note_request(self._site.place_of(request.url))

    def _on_end(self, request: Request) -> None:
        self._pending.pop(request, None)
        if _is_page(request):
            self.redirects.note_arrival()
            self._latest_page = {} if request.failure else {request: time.monotonic()}

    def _on_failure(self, request: Request) -> None:
        if self._site.holds(request.url) and Verb.OFFLINE not in self._conditions:
            if error := faults.network_error_in(request.failure):
                place = self._site.place_of(request.url)
                problem = faults.of_failed_connection(request.method, place, error)
                # A script's request, such as a long poll, may be cut by design.
                self._doubt(request, error, problem if _is_page(request) else None)
            elif request.failure == faults.TOO_MANY_REDIRECTS:
                self._fault_log.note(faults.of_endless_redirects(self._places_before(request)))
        self._on_end(request)

    def _on_response(self, response: Response) -> None:
        request, status = response.request, response.status
        if request.method not in _READING and self._site.holds(response.url):
            self._writes.append(WritingRequest(request.method, urlsplit(request.url).path, status))
        if status >= 400 and self._site.holds(response.url):
            self._note_failed_answer(response)
        if _is_page(request):
            self.status, self.was_posted = status, request.method != "GET"
            self._failed_pages = {response.url: status} if status >= 500 else {}
            if status < 500:
                self._availability.note_answer(self._subject(request))

    def _note_failed_answer(self, response: Response) -> None:
        request, status, place = (
            response.request,
            response.status,
            self._site.place_of(response.url),
        )
        if status >= 500:
            problem = faults.of_answer(request.method, place, status, response.status_text)
            if status in GATEWAY_STATUSES:
                self._doubt(request, f"HTTP {status}", problem)
            elif self._may_be_outage(request):
                subject, since = (
                    self._subject(request),
                    self._pending.get(request, time.monotonic()),
                )
                self._availability.note(Doubt(subject, f"HTTP {status}", since, problem))
            else:
                self._fault_log.note(problem)
        elif len(self._failed_requests) < _MOST_FAILED_REQUESTS:
            path = urlsplit(request.url).path
            failed = FailedRequest(request.method, place, status, request.resource_type, path)
            self._failed_requests[failed] = None

    def _may_be_outage(self, request: Request) -> bool:
        """An app fails every page while its database is away. After a write, that is a bug."""
        is_start = self._site.place_of(request.url) == self._site.place_of(self._site.start)
        return _can_repeat(request) and not (is_start or self._writes)

    def _doubt(self, request: Request, symptom: str, problem: Problem | None) -> None:
        # A server refuses a connection before it knows which page is wanted.
        is_refused = symptom == faults.REFUSED and request.url.startswith(f"{self._site.origin}/")
        self._availability.note(
            Doubt(
                self._subject(request),
                symptom,
                self._pending.get(request, time.monotonic()),
                problem,
                repeat=request.url if _can_repeat(request) else "",
                is_outage=is_refused,
            )
        )

    def _is_ignored(self, request: Request) -> bool:
        with suppress(Error):  # a worker's request has no frame
            return request.frame.page in self._ignored
        return False

    def _subject(self, request: Request) -> str:
        return f"{request.method} {self._site.place_of(request.url)}"

    def _places_before(self, request: Request | None) -> list[str]:
        places: list[str] = []
        while request:
            places.insert(0, self._site.place_of(request.url))
            request = request.redirected_from
        return places


def is_browsers_error(page: Page) -> bool:
    return page.url.startswith("chrome-error:")


def _has_tab(request: Request) -> bool:
    with suppress(Error):  # a new tab's first request has no frame yet
        return request.frame is not None
    return False


def _is_page(request: Request) -> bool:
    return request.is_navigation_request() and not (
        _has_tab(request) and request.frame.parent_frame
    )


def _can_repeat(request: Request) -> bool:
    return request.method == "GET" and _is_page(request)
