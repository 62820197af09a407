"""Keeps the tabs from loading other sites, and adds the user's headers to the site's requests."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import CDPSession, Error

from tapwalk_plugins.browser.addresses import Site

log = logging.getLogger(__name__)


class Boundary:
    """Intercepts requests for the whole browser, so that a new tab's first request is covered.

    `on_refusal` gets the host of each page that one of the run's tabs was refused.
    """

    def __init__(
        self,
        protocol: CDPSession,
        site: Site,
        headers: Mapping[str, str],
        on_refusal: Callable[[str], None],
    ) -> None:
        self._protocol = protocol
        self._site = site
        self._headers = headers
        self._on_refusal = on_refusal
        self._contexts: set[str] = set()  # of the run's tabs

    async def enforce(self) -> None:
        self._contexts = {tab["browserContextId"] for tab in (await self._tabs()).values()}
        self._protocol.on("Fetch.requestPaused", self._on_request)
        pattern = {} if self._headers else {"resourceType": "Document"}
        await self._protocol.send("Fetch.enable", {"patterns": [pattern]})

    async def _on_request(self, paused: dict[str, Any]) -> None:
        url, request = paused["request"]["url"], {"requestId": paused["requestId"]}
        if self._headers and self._site.is_own(url):
            # Such headers hold for this request alone, and so do not follow a redirect elsewhere.
            both = (paused["request"]["headers"], self._headers)
            sent = {name.lower(): value for each in both for name, value in each.items()}
            request["headers"] = [{"name": name, "value": value} for name, value in sent.items()]
        is_foreign_page = paused["resourceType"] == "Document" and not self._site.holds(url)
        with suppress(Error):
            if is_foreign_page and (tab := (await self._tabs()).get(paused["frameId"])):
                await self._refuse(request, url, tab)
            else:
                await self._protocol.send("Fetch.continueRequest", request)

    async def _refuse(self, request: dict[str, Any], url: str, tab: dict[str, Any]) -> None:
        if tab["browserContextId"] in self._contexts:
            parts = urlsplit(url)
            self._on_refusal(host := parts.netloc or parts.scheme)
            log.info("%s is outside the site, so it was refused (browser.origins)", host)
        # A 204 "No Content" response leaves the tab on its current page.
        await self._protocol.send("Fetch.fulfillRequest", request | {"responseCode": 204})
        target = {"targetId": tab["targetId"]}
        now = (await self._protocol.send("Target.getTargetInfo", target))["targetInfo"]
        if now.get("openerId") and not self._site.holds(now["url"]):
            await self._protocol.send("Target.closeTarget", target)

    async def _tabs(self) -> dict[str, dict[str, Any]]:
        targets = (await self._protocol.send("Target.getTargets"))["targetInfos"]
        return {target["targetId"]: target for target in targets if target["type"] == "page"}
