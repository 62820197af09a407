"""Connects to a Chromium that is not tapwalk's: a Playwright server's, or one at a CDP address."""

from __future__ import annotations

import re
from secrets import token_hex
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.async_api import Browser, Playwright
from playwright.async_api import TimeoutError as ConnectTimeout

from tapwalk.api import InputError, Settings
from tapwalk_plugins.browser.access import secret_in, tokens_in
from tapwalk_plugins.browser.chromium import Chromium, Launch
from tapwalk_plugins.browser.settings import BrowserSettings

_SCHEMES = {"server": ("ws", "wss"), "cdp": ("http", "https", "ws", "wss")}
_EXAMPLES = {"server": "ws://HOST:3000/", "cdp": "http://HOST:9222"}
# Playwright's errors quote the address, and a server's may too, so only these parts are passed on.
_CAUSES = {
    r"server version: v([\d.]+)[\s\S]*client version: v([\d.]+)": (
        "The server runs Playwright {}, and tapwalk has {}. They must be the same."
    ),
    r"(?:unexpected response> \S+|Unexpected status) (\d{3})\b": "It answers with HTTP {}.",
    r"\b(ECONN(?:REFUSED|RESET)|E(?:HOST|NET)UNREACH|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EPROTO)\b": (
        "The connection failed with {}."
    ),
    r"certificate": "Its certificate is not trusted.",
    r"[Ee]xecutable doesn't exist": "The server has no Chromium. Run `playwright install` there.",
    r"only available in Chromium": "It is not Chromium.",
}


class RemoteChromium(Chromium):
    """Works in a context of its own, which the other side discards if the connection drops."""

    name = "The remote browser"
    revived = "connected to again"

    def __init__(self, launch: Launch, settings: Settings) -> None:
        super().__init__(launch)
        chosen = settings[BrowserSettings]
        self._key = "cdp" if chosen.cdp else "server"
        self._variable = chosen.cdp or chosen.server or ""
        self._address = secret_in(settings, self._key, self._variable)
        self._user_agent = ""
        self.signature = f" tapwalk/{token_hex(4)}"
        self.secrets += (self._address, *self._tokens())

    def _tokens(self) -> list[str]:
        """Return what may be secret in the address. Raises `InputError` if it is no address."""
        try:
            parts = urlsplit(self._address)
            is_whole = parts.scheme in _SCHEMES[self._key] and parts.hostname and parts.port != 0
        except ValueError:
            is_whole = False
        if not is_whole:
            raise InputError(
                f"browser.{self._key}: {self._variable} must hold an address such as "
                f"{_EXAMPLES[self._key]}."
            )
        values = [each.partition("=")[2] for each in parts.query.split("&")]
        pieces = [parts.username, parts.password, *parts.path.split("/"), *values]
        return [token for piece in pieces for token in tokens_in(unquote(piece or ""))]

    def explain(self, error: Exception) -> str:
        causes = (
            cause.format(*found.groups())
            for pattern, cause in _CAUSES.items()
            if (found := re.search(pattern, str(error)))
        )
        if isinstance(error, TimeoutError | ConnectTimeout):
            otherwise = "It did not answer in time."
        else:
            otherwise = "Check the address. A Playwright server's belongs in browser.server, "
            otherwise += "and that of Chromium's debugging port in browser.cdp."
        return (
            f"browser.{self._key}: the browser at the address in {self._variable} cannot be used. "
            f"{next(causes, otherwise)}"
        )

    async def _open(self, playwright: Playwright) -> None:
        self.browser = await self._connect(playwright)
        self.protocol = await self.browser.new_browser_cdp_session()
        self._user_agent = (await self.protocol.send("Browser.getVersion"))["userAgent"]
        self.context = await self.new_context()
        await self.context.new_page()

    async def _connect(self, playwright: Playwright) -> Browser:
        chromium, timeout = playwright.chromium, self.launch.settings.load_timeout_s * 1000
        if self._key == "server":
            return await chromium.connect(self._address, timeout=timeout)
        browser = await chromium.connect_over_cdp(self._address, timeout=timeout, no_defaults=True)
        for context in browser.contexts:
            # Playwright dismisses each dialog that has no listener, even in other people's tabs.
            context.on("dialog", lambda _: None)
        return browser

    async def _leave(self) -> None:
        await self.context.close()  # the connection then ends with Playwright's driver

    def _context_options(self) -> dict[str, Any]:
        return super()._context_options() | {"user_agent": self._user_agent + self.signature}
