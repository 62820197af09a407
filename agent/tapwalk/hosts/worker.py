"""`tapwalk worker`: offers this host's phones and browsers to their pools, until it is stopped."""

from __future__ import annotations

import asyncio
import logging
import shutil
import signal
import time
from collections import defaultdict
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
_FIRST_REST_SECONDS, _LONGEST_REST_SECONDS = 10, 900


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
        phones: defaultdict[str, _Phone] = defaultdict(_Phone)
        while not self._closing.is_set():
            attached = await attached_phones(self._host)
            for serial in attached:
                pool = self._offers.phones.get(serial, self._offers.other_phones)
                if pool and phones[serial].can_be_offered:
                    with suppress(TapwalkError):  # the server may be restarting
                        # One client may have only one worker on a queue.
                        client = await connect(self._server, f"{self._host.name}, {serial}")
                        slots = phones[serial].offered(Slots(self._host, serial))
                        worker = self._worker(client, task_queue(pool, PHONE), slots, 1)
                        tasks.create_task(_work_until(phones[serial].withdrawn, worker))
                        log.info("Offering %s to the pool %s", serial, pool)
            for serial, phone in phones.items():
                if serial not in attached and phone.is_offered_and_idle:
                    phone.withdrawn.set()
                    log.info("%s is no longer attached", serial)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _SECONDS_BETWEEN_LOOKS)
        for phone in phones.values():
            phone.withdrawn.set()


class _Phone:
    """Whether a phone is on offer. One that another tapwalk holds is withdrawn for a while.

    Otherwise it would take job after job, and use up their attempts.
    """

    def __init__(self) -> None:
        self.withdrawn = asyncio.Event()
        self.withdrawn.set()
        self._slots: Slots | None = None
        self._rests_until = self._rest = 0.0

    @property
    def can_be_offered(self) -> bool:
        return self.withdrawn.is_set() and time.monotonic() >= self._rests_until

    @property
    def is_offered_and_idle(self) -> bool:
        return not (self.withdrawn.is_set() or (self._slots and self._slots.running))

    def offered(self, slots: Slots) -> Slots:
        self._slots, self.withdrawn, slots.on_busy = slots, asyncio.Event(), self._rest_a_while
        return slots

    def _rest_a_while(self) -> None:
        is_again = time.monotonic() < self._rests_until + _LONGEST_REST_SECONDS
        self._rest = (
            min(self._rest * 2 if is_again else 0, _LONGEST_REST_SECONDS) or _FIRST_REST_SECONDS
        )
        self._rests_until = time.monotonic() + self._rest
        self.withdrawn.set()


async def _work_until(end: asyncio.Event, worker: Worker) -> None:
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(worker.run())
        await end.wait()
        await worker.shutdown()
