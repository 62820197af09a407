"""Keeps the tabs from loading other sites, and adds the user's headers to the site's requests."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error

from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.chromium import Chromium

log = logging.getLogger(__name__)


class Boundary:
    """Intercepts requests for the whole browser, so that a new tab's first request is covered.

    A remote browser has other people's requests too. Those lack the run's signature, and go on as
    they are. `on_refusal` gets the host of each page that one of the run's tabs was refused.
    """

    def __init__(self, chromium: Chromium, site: Site, on_refusal: Callable[[str], None]) -> None:
        self._chromium = chromium
        self._protocol = chromium.protocol
        self._site = site
        self._headers = chromium.launch.access.headers
        self._on_refusal = on_refusal
        self._context = ""  # the id of the one that holds the run's tabs

    async def enforce(self) -> None:
        context = self._chromium.context
        tab = await context.new_cdp_session(context.pages[0])
        self._context = (await tab.send("Target.getTargetInfo"))["targetInfo"]["browserContextId"]
        await tab.detach()
        self._protocol.on("Fetch.requestPaused", self._on_request)
        pattern = {} if self._headers else {"resourceType": "Document"}
        await self._protocol.send("Fetch.enable", {"patterns": [pattern]})

    async def _on_request(self, paused: dict[str, Any]) -> None:
        url, request = paused["request"]["url"], {"requestId": paused["requestId"]}
        headers = _in_lower_case(paused["request"]["headers"])
        is_foreign_page = paused["resourceType"] == "Document" and not self._site.holds(url)
        with suppress(Error):
            tab = (await self._tabs()).get(paused["frameId"]) if is_foreign_page else None
            is_signed = headers.get("user-agent", "").endswith(self._chromium.signature)
            if tab and (is_signed or tab["browserContextId"] == self._context):
                await self._refuse(request, url, tab)
                return
            if is_signed and self._headers and self._site.is_own(url):
                # They hold for this request alone, and so do not follow a redirect elsewhere.
                headers |= _in_lower_case(self._headers)
                request["headers"] = [{"name": name, "value": headers[name]} for name in headers]
            await self._protocol.send("Fetch.continueRequest", request)

    async def _refuse(self, request: dict[str, Any], url: str, tab: dict[str, Any]) -> None:
        if tab["browserContextId"] == self._context:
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


def _in_lower_case(headers: Mapping[str, str]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers.items()}
