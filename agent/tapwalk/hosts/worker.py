"""`tapwalk worker`: offers this host's phones and browsers to their pools, until it is stopped."""

from __future__ import annotations

import asyncio
import logging
import shutil
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import Worker

from tapwalk.errors import InputError, TapwalkError
from tapwalk.hosts.activity import HEARTBEAT_SECONDS, Slots, attached_phones
from tapwalk.hosts.attempt import Host
from tapwalk.hosts.connection import connect
from tapwalk.hosts.workflow import BROWSER, PHONE, JobWorkflow, task_queue
from tapwalk.store.locks import hold

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 2


@dataclass(frozen=True)
class Offers:
    """What a host offers, and to which pools.

    - `phones`: the pool of each phone, by its serial.
    - `other_phones`: the pool of any other phone that is attached, if those are offered.
    - `browsers`: how many browsers or virtual phones may run at once for each pool.
    """

    phones: dict[str, str]
    other_phones: str | None
    browsers: dict[str, int]

    @property
    def pools(self) -> set[str]:
        return {*self.phones.values(), *self.browsers, *filter(None, [self.other_phones])}


def serve(server: str, host: Host, offers: Offers, on_ready: Callable[[], None]) -> None:
    """Work until Ctrl-C or SIGTERM. Each job is then stopped at its next step, and handed on."""
    host.store.check()
    with _owned(host.folder):
        try:
            asyncio.run(_Service(server, host, offers).run(on_ready))
        except* (RuntimeError, RPCError, TapwalkError) as failures:
            raise TapwalkError(f"The worker cannot go on: {failures.exceptions[0]}") from None


@contextmanager
def _owned(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # inputs lie here unencrypted
        lock = (folder / "lock").open("a")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}") from error
    with lock:
        hold(lock, f"A worker is already running in {folder.parent}. Give each its own --home.")
        for leftover in filter(Path.is_dir, folder.iterdir()):  # of a worker that was killed
            shutil.rmtree(leftover, ignore_errors=True)
        yield


class _Service:
    """Runs one of Temporal's workers for each pool, each pool's browsers, and each phone."""

    def __init__(self, server: str, host: Host, offers: Offers) -> None:
        self._server = server
        self._host = host
        self._offers = offers
        self._slots: list[Slots] = []
        self._closing = asyncio.Event()

    async def run(self, on_ready: Callable[[], None]) -> None:
        client = await connect(self._server, self._host.name)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._close)
        async with asyncio.TaskGroup() as tasks:
            for pool in self._offers.pools:
                # With no cache, no task of a workflow waits for the host that had it last.
                queue, only = task_queue(pool), [JobWorkflow]
                worker = Worker(client, task_queue=queue, workflows=only, max_cached_workflows=0)
                tasks.create_task(_work_until(self._closing, worker))
            for pool, most in self._offers.browsers.items():
                worker = self._worker(client, task_queue(pool, BROWSER), Slots(self._host), most)
                tasks.create_task(_work_until(self._closing, worker))
            if self._offers.phones or self._offers.other_phones:
                tasks.create_task(self._offer_phones(tasks))
            on_ready()

    def _close(self) -> None:
        """Stop the jobs at their next step, or at once if this is asked a second time."""
        for slots in self._slots if self._closing.is_set() else ():
            for attempt in slots.running:
                attempt.kill()
        self._closing.set()

    def _worker(self, client: Client, queue: str, slots: Slots, most: int) -> Worker:
        self._slots.append(slots)
        return Worker(
            client,
            task_queue=queue,
            activities=[slots.attempt],
            max_concurrent_activities=most,
            # A request to stop arrives in the answer to a heartbeat.
            max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_SECONDS),
        )

    async def _offer_phones(self, tasks: asyncio.TaskGroup) -> None:
        """Offer each phone while it is attached. A job waits out a loose cable by itself."""
        offered: dict[str, tuple[Slots, asyncio.Event]] = {}
        while not self._closing.is_set():
            attached = await attached_phones(self._host)
            for phone in set(attached) - set(offered):
                if pool := self._offers.phones.get(phone, self._offers.other_phones):
                    with suppress(TapwalkError):  # the server may be restarting
                        # One client may have only one worker on a queue.
                        client = await connect(self._server, f"{self._host.name}, {phone}")
                        slots, gone = offered[phone] = Slots(self._host, phone), asyncio.Event()
                        worker = self._worker(client, task_queue(pool, PHONE), slots, 1)
                        tasks.create_task(_work_until(gone, worker))
                        log.info("Offering %s to the pool %s", phone, pool)
            for phone in [p for p in offered if p not in attached and not offered[p][0].running]:
                slots, gone = offered.pop(phone)
                gone.set()
                log.info("%s is no longer attached", phone)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _SECONDS_BETWEEN_LOOKS)
        for _, gone in offered.values():
            gone.set()


async def _work_until(end: asyncio.Event, worker: Worker) -> None:
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(worker.run())
        await end.wait()
        await worker.shutdown()
