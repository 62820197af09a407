"""Temporal's side of an attempt: its heartbeats, its cancelling, and whether another follows."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import dataclass, field
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from tapwalk.daemon.jobs import Ending, JobState
from tapwalk.errors import InputError, TapwalkError
from tapwalk.hosts.attempt import Attempt, Host
from tapwalk.hosts.workflow import ATTEMPT, Receipt, Ticket
from tapwalk.runs import registry

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
STOPPED = "it was stopped on request"
_MOST_FINDINGS = 50  # the history is no place for a report


@dataclass
class Slots:
    """Makes the attempts of one phone or, with no phone, those of a pool's browsers."""

    host: Host
    phone: str | None = None
    running: set[Attempt] = field(default_factory=set)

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
        if state is None:
            raise ApplicationError(f"on {self.host.name}, {ending.why}", attempt.progress)
        why = STOPPED if state is JobState.STOPPED else ending.why
        result = _in_brief(ending.result) if ending.result else {}
        status, host = ending.exit_status, self.host.name
        return Receipt(state.value, status, why, host, number, attempt.progress, result)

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
        log.warning("%s", error)
        return []


async def _with_heartbeats(attempt: Attempt) -> Ending:
    work = asyncio.create_task(attempt.run())
    while not work.done():
        activity.heartbeat(attempt.progress)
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
