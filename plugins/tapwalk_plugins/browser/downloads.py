"""Saves the downloads that arrive whole, and names those that do not."""

from __future__ import annotations

import asyncio
import logging
import time
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Download, Error

from tapwalk_plugins.browser import faults
from tapwalk_plugins.browser.availability import Availability, Doubt
from tapwalk_plugins.browser.chromium import Launch
from tapwalk_plugins.browser.fault_log import FaultLog
from tapwalk_plugins.browser.places import whole

log = logging.getLogger(__name__)


class Downloads:
    """`notice` is what the screen says of the latest download, until the next click."""

    def __init__(self, launch: Launch, fault_log: FaultLog, availability: Availability) -> None:
        self.notice = ""
        self._folder = launch.downloads
        self._owes_warning = bool(launch.settings.cdp) and launch.settings.keep_downloads
        self._patience = launch.settings.load_timeout_s
        self._fault_log = fault_log
        self._availability = availability
        self._awaited: set[Download] = set()

    @property
    def is_awaited(self) -> bool:
        return bool(self._awaited)

    async def receive(self, download: Download) -> None:
        name = whole(Path(download.suggested_filename).name)
        if self._folder is None:
            self.notice = f"Downloaded {name}"
            if self._owes_warning:
                self._owes_warning = False
                log.warning("Downloads are not kept, because browser.cdp cannot fetch a file.")
            return
        self._awaited.add(download)
        overdue = asyncio.get_running_loop().call_later(
            self._patience, self._stop_waiting, download, name
        )
        began = time.monotonic()
        try:
            with suppress(Error):  # the browser has closed
                if await download.failure() is None:
                    await _save(download, self._folder / name)
                    self.notice = f"Downloaded {name}"
                elif download in self._awaited:
                    problem = faults.of_cut_download(name)
                    self._availability.note(Doubt(name, "cut off", began, problem))
        finally:
            overdue.cancel()
            self._awaited.discard(download)

    def _stop_waiting(self, download: Download, name: str) -> None:
        self._awaited.discard(download)
        said = (
            f"The download of {name} had not ended after {self._patience:g} s. It is kept only if "
            "it arrives whole before the run ends."
        )
        self._fault_log.remark(said)


async def _save(download: Download, path: Path) -> None:
    """Copy it under another name first, so that a kill or a full disk leaves no half of a file."""
    partial = path.with_name(".partial")
    try:
        await download.save_as(partial)
        partial.replace(path)
    except (Error, OSError) as error:
        cause = getattr(error, "strerror", "the browser lost it")  # its name may hold a secret
        log.warning("A download could not be saved: %s", cause)
        with suppress(OSError):
            partial.unlink()
