"""Temporal's side of an attempt: its heartbeats, its cancelling, and whether another follows."""

from __future__ import annotations

import asyncio
import json
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from tapwalk.daemon.jobs import STOPPED_ON_REQUEST, Ending, JobState
from tapwalk.errors import InputError, TapwalkError
from tapwalk.hosts.attempt import Attempt, Host
from tapwalk.hosts.workflow import ATTEMPT, Receipt, Ticket
from tapwalk.runs import registry

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
_QUERY = re.compile(r'(\w+://[^\s"\\?#]*)[?#][^\s"\\]*')
_MOST_FINDINGS = 50  # the history is no place for a report


@dataclass
class Slots:
    """Makes the attempts of one phone or, with no phone, those of a pool's browsers."""

    host: Host
    phone: str | None = None
    running: set[Attempt] = field(default_factory=set)
    on_busy: Callable[[], None] = lambda: None  # another tapwalk holds the phone

    @activity.defn(name=ATTEMPT)
    async def attempt(self, ticket: Ticket) -> Receipt:
        number = activity.info().attempt
        log.info("Job %s, attempt %d: %s", ticket.id, number, ticket.subject)
        self.running.add(attempt := Attempt(self.host, ticket.id, number, self.phone))
        try:
            ending = await _with_heartbeats(attempt)
        finally:
            self.running.remove(attempt)
        state = await self._state_after(ending)
        log.info("Job %s %s: %s", ticket.id, state or "is left to another attempt", ending.why)
        result = _in_brief(ending.result) if ending.result else {}
        why, progress, result = _without_queries([ending.why, attempt.progress, result])
        if ending.was_busy:
            self.on_busy()
        if state is None:
            raise ApplicationError(f"on {self.host.name}, {why}", progress)
        why = STOPPED_ON_REQUEST if state is JobState.STOPPED else why
        status, host = ending.exit_status, self.host.name
        return Receipt(state.value, status, why, host, number, progress, result)

    async def _state_after(self, ending: Ending) -> JobState | None:
        """Return how the job has ended, or None if Temporal is to have it tried again."""
        cancelled = activity.cancellation_details()
        if ending.exit_status == TapwalkError.exit_status:
            return JobState.STOPPED if cancelled and cancelled.cancel_requested else None
        if ending.exit_status != InputError.exit_status:
            return JobState.DONE
        # A phone that has just gone is refused like wrong input.
        is_here = not self.phone or self.phone in await attached_phones(self.host)
        return JobState.FAILED if is_here and not ending.was_busy else None


async def attached_phones(host: Host) -> list[str]:
    try:
        return await asyncio.to_thread(registry.attached_devices, host.settings)
    except TapwalkError as error:
        _warn_once(str(error))
        return []


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)


async def _with_heartbeats(attempt: Attempt) -> Ending:
    work = asyncio.create_task(attempt.run())
    while not work.done():
        activity.heartbeat(_without_queries(attempt.progress))
        try:
            await asyncio.wait([work], timeout=HEARTBEAT_SECONDS)
        except asyncio.CancelledError:
            # The job was stopped, this worker is ending, or Temporal has given up on this host.
            attempt.stop()
    return work.result()


def _in_brief(summary: dict[str, Any]) -> dict[str, Any]:
    keys = ("kind", "error", "fingerprint", "count", "known")
    findings = [{key: each[key] for key in keys} for each in summary["findings"][:_MOST_FINDINGS]]
    return {
        "outcome": summary["outcome"],
        "findings": findings,
        "too_deep": summary.get("too_deep", 0),
    }


def _without_queries(told: Any) -> Any:
    """Cut the query off each URL in a JSON value, as it may hold a token."""
    return json.loads(_QUERY.sub(r"\1", json.dumps(told)))
