"""All that Temporal knows of a job. Its history keeps these values, so none may hold a secret.

Temporal loads this module in its sandbox, so it imports nothing of tapwalk's. Workers of several
releases may share a server: keep the names, and give each new field a default.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy

WORKFLOW = "tapwalk-job"
ATTEMPT = "tapwalk-attempt"
PHONE, BROWSER = "phone", "browser"

_LONGEST_ATTEMPT = timedelta(days=30)
_LONGEST_BACKOFF = timedelta(seconds=30)


def task_queue(pool: str, kind: str = "jobs") -> str:
    """Every worker of a pool serves its workflows. Its phones and browsers each have a queue."""
    return f"tapwalk/{pool}/{kind}"


@dataclass(frozen=True)
class Ticket:
    """One job. What it is to do is in the shared store, under its `id`.

    - `pool`, `kind`: where it may run, and whether it needs a `PHONE` or a `BROWSER`.
    - `subject`, `batch_size`: its app or flow, and how many jobs were submitted with it.
    - `attempts`, `lost_after_s`: how often it may be started, and how long a host may be silent.
    """

    id: str
    pool: str
    kind: str
    subject: str
    batch_size: int
    attempts: int
    lost_after_s: float


@dataclass(frozen=True)
class Receipt:
    """How a job ended. `result` has the outcome and the first findings, and the store the rest."""

    state: str
    exit_status: int
    why: str
    host: str
    attempt: int
    progress: dict[str, Any] = field(default_factory=dict)
    result: dict[str, Any] = field(default_factory=dict)


@workflow.defn(name=WORKFLOW)
class JobWorkflow:
    """Has one attempt after another made, on whichever host is free, until one ends the job."""

    @workflow.run
    async def run(self, ticket: Ticket) -> Receipt:
        receipt: Receipt = await workflow.execute_activity(
            ATTEMPT,
            ticket,
            result_type=Receipt,
            task_queue=task_queue(ticket.pool, ticket.kind),
            start_to_close_timeout=_LONGEST_ATTEMPT,
            heartbeat_timeout=timedelta(seconds=ticket.lost_after_s),
            retry_policy=RetryPolicy(
                maximum_attempts=ticket.attempts, maximum_interval=_LONGEST_BACKOFF
            ),
            # A job that is stopped still writes its report, and sends it to the store.
            cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        )
        return receipt
