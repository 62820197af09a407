"""Starts and ends a Chromium on this machine."""

from __future__ import annotations

import asyncio
import logging
import os
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from playwright.async_api import BrowserContext, Error, Playwright

from tapwalk.api import DeviceError
from tapwalk_plugins.browser.chromium import Chromium, Launch
from tapwalk_plugins.browser.cleaner import Cleaner

log = logging.getLogger(__name__)

_SWITCHES = ("--disable-quic", "--disable-smooth-scrolling", "--disable-auto-reload")


class LocalChromium(Chromium):
    """With no kept profile, the context is off the record, so nothing of the site's is on disk."""

    name = "Chromium"
    revived = "restarted"

    def __init__(
        self, launch: Launch, program: str, profile: Path | None, *, is_headless: bool
    ) -> None:
        super().__init__(launch)
        self._program = program
        self._profile = profile
        self._is_headless = is_headless
        self._cleaner: Cleaner | None = None
        # Chromium refuses to use its sandbox as root.
        wanted = launch.settings.sandbox
        self._has_sandbox = os.geteuid() != 0 if wanted is None else wanted

    def explain(self, error: Exception) -> str:
        log.info("Chromium did not start", exc_info=error)
        cause = str(error).partition("\n")[0] or "It took too long."
        return f"Chromium did not start. {cause}"

    async def _open(self, playwright: Playwright) -> None:
        self._cleaner = cleaner = Cleaner()
        cleaner.add_folder(temporary := Path(mkdtemp(prefix="tapwalk-browser-")))
        profile = self._profile or temporary / "profile"
        self.context = await self._start_process(playwright, profile, temporary)
        assert self.context.browser is not None
        self.browser = self.context.browser
        self.protocol = await self.browser.new_browser_cdp_session()
        for process in (await self.protocol.send("SystemInfo.getProcessInfo"))["processInfo"]:
            if process["type"] == "browser":
                cleaner.add_descendant(process["id"])
        if (link := profile / "SingletonSocket").is_socket() and link.is_symlink():
            cleaner.add_folder(link.resolve().parent)  # Chromium makes a folder just for that
        if self._profile is None:
            unused, self.context = self.context.pages, await self.new_context()
            await self.context.new_page()
            for page in unused:
                await page.close()

    async def _leave(self) -> None:
        await self.browser.close()

    async def _clean(self) -> None:
        cleaner, self._cleaner = self._cleaner, None
        await asyncio.gather(
            super()._clean(),
            *([asyncio.to_thread(cleaner.clean)] if cleaner else []),
            return_exceptions=True,
        )

    async def _start_process(
        self, playwright: Playwright, profile: Path, temporary: Path
    ) -> BrowserContext:
        settings = self.launch.settings
        start = partial(
            playwright.chromium.launch_persistent_context,
            profile,
            executable_path=self._program,
            headless=self._is_headless,
            args=[
                *_SWITCHES,
                *(["--disable-gpu"] if self._is_headless else []),
                *(
                    [f"--remote-debugging-port={settings.debug_port}"]
                    if settings.debug_port
                    else []
                ),
            ],
            artifacts_dir=temporary / "downloads",
            # The dump of a crashed tab holds its memory, and would stay in the user's home folder.
            env={**os.environ, "BREAKPAD_DUMP_LOCATION": str(temporary / "crashes")},
            handle_sigint=False,
            handle_sigterm=False,
            handle_sighup=False,
            **self._context_options(),
        )
        try:
            return await start(chromium_sandbox=self._has_sandbox)
        except Error as error:
            if not (self._has_sandbox and _blames_sandbox(error)):
                raise
        if settings.sandbox:
            raise DeviceError("It cannot use its sandbox here, and browser.sandbox requires that.")
        log.warning(
            "Chromium runs without its sandbox, which this system does not allow. To accept that, "
            "add --set browser.sandbox=false."
        )
        self._has_sandbox = False
        return await start(chromium_sandbox=False)


def _blames_sandbox(error: Error) -> bool:
    """Read what Chromium wrote as it failed, but not its command line, which is quoted too."""
    said = (line.lower() for line in error.message.splitlines() if "<launching>" not in line)
    return any("sandbox" in line or "namespace" in line for line in said)
