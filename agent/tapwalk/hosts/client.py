"""Submits, describes and stops jobs on a Temporal server. Their JSON is like the daemon's."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

from temporalio.api.enums.v1 import PendingActivityState, TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import WorkflowExecutionDescription, WorkflowFailureError, WorkflowHandle
from temporalio.exceptions import ApplicationError, CancelledError, TerminatedError
from temporalio.service import RPCError, RPCStatusCode

from tapwalk.daemon.client import Json, NoAnswer
from tapwalk.daemon.jobs import STOPPED_ON_REQUEST, JobState
from tapwalk.errors import InputError, TapwalkError
from tapwalk.hosts.connection import connect
from tapwalk.hosts.workflow import WORKFLOW, Receipt, Ticket, task_queue

T = TypeVar("T")

MOST_JOBS = 1000
_ENDED_JOBS_LISTED = 20
_AT_ONCE = 20
_EVENTS_UNTIL_AN_ATTEMPT = 5  # the start, three of a workflow task, and the scheduling
_PATIENCE = timedelta(seconds=20)
_NAME = re.compile(r"([0-9a-z]+)(?:-(\d+))?")
_SILENT_HOST = "its host fell silent"
_STATES = {
    PendingActivityState.PENDING_ACTIVITY_STATE_STARTED: JobState.RUNNING,
    PendingActivityState.PENDING_ACTIVITY_STATE_CANCEL_REQUESTED: JobState.STOPPING,
}


@contextmanager
def connected(address: str) -> Iterator[Server]:
    with asyncio.Runner() as runner:
        yield Server(address, runner)


class Server:
    """A blocking client. The jobs of the batch `abc` are called `abc-1`, `abc-2` and so on."""

    def __init__(self, address: str, runner: asyncio.Runner) -> None:
        self.address = address
        self._runner = runner
        self._client = runner.run(connect(address))
        self._ended: dict[str, Json] = {}
        self._turns = asyncio.Semaphore(_AT_ONCE)

    def submit(self, ticket: Ticket) -> None:
        queue, memo = task_queue(ticket.pool), {"ticket": ticket}
        self._call(
            self._client.start_workflow(
                WORKFLOW, ticket, id=ticket.id, task_queue=queue, memo=memo, rpc_timeout=_PATIENCE
            )
        )

    def names_in(self, name: str) -> list[str]:
        """Return the jobs of a batch, or else the one job that is named."""
        if not (parts := _NAME.fullmatch(name)):
            raise InputError(f"{self.address} has no job {name}.")
        (first,) = self.jobs([name if parts[2] else f"{name}-1"])
        return [name] if parts[2] else [f"{name}-{n + 1}" for n in range(first["batch_size"])]

    def jobs(self, names: list[str]) -> list[Json]:
        return self._call(self._jobs(names))

    def recent(self) -> list[Json]:
        """Return the jobs that have not ended, and the latest of those that have."""
        return self._call(self._recent())

    def stop(self, job: Json) -> None:
        """Only a worker can carry out a cancel, and a job that waits may have none."""
        handle = self._client.get_workflow_handle(job["id"])
        end = handle.terminate if job["state"] == JobState.WAITING else handle.cancel
        self._call(_unless_ended(end(rpc_timeout=_PATIENCE)))

    def hosts_of(self, pool: str) -> list[str]:
        """Return the workers that have served a pool in the last few minutes."""
        return self._call(self._hosts_of(pool))

    def _call(self, call: Coroutine[Any, Any, T]) -> T:
        try:
            return self._runner.run(call)
        except RPCError as error:
            raise NoAnswer(f"The Temporal server at {self.address} failed: {error}") from None

    async def _hosts_of(self, pool: str) -> list[str]:
        question = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=task_queue(pool)),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        service = self._client.workflow_service
        answer = await service.describe_task_queue(question, timeout=_PATIENCE)
        return sorted({poller.identity for poller in answer.pollers})

    async def _recent(self) -> list[Json]:
        started = {}
        for status, most in (("= 'Running'", MOST_JOBS), ("!= 'Running'", _ENDED_JOBS_LISTED)):
            query = f"WorkflowType = '{WORKFLOW}' AND ExecutionStatus {status}"
            async for each in self._client.list_workflows(query, limit=most, rpc_timeout=_PATIENCE):
                started[each.id] = each.start_time
        return await self._jobs(sorted(started, key=started.__getitem__))

    async def _jobs(self, names: list[str]) -> list[Json]:
        found = await asyncio.gather(*map(self._job, names), return_exceptions=True)
        for failure in (each for each in found if isinstance(each, BaseException)):
            raise failure
        return [each for each in found if isinstance(each, dict)]

    async def _job(self, name: str) -> Json:
        if name in self._ended:
            return dict(self._ended[name])
        handle = self._client.get_workflow_handle(name, result_type=Receipt)
        async with self._turns:
            try:
                described = await handle.describe(rpc_timeout=_PATIENCE)
            except RPCError as error:
                if error.status is RPCStatusCode.NOT_FOUND:
                    raise InputError(f"{self.address} has no job {name}. {error}") from None
                raise
            ticket = await described.memo_value("ticket", type_hint=Ticket)
            if described.close_time is None:
                return _told(ticket, described) | await self._unfinished(ticket, described)
            self._ended[name] = _told(ticket, described) | await _ending_of(handle)
            return dict(self._ended[name])

    async def _unfinished(self, ticket: Ticket, described: WorkflowExecutionDescription) -> Json:
        for pending in described.raw_description.pending_activities:
            state = _STATES.get(pending.state, JobState.WAITING)
            details = await self._client.data_converter.decode(pending.heartbeat_details.payloads)
            failure = pending.last_failure
            setback = _SILENT_HOST if failure.HasField("timeout_failure_info") else failure.message
            wait = f"it waits for a free {ticket.kind} in the pool {ticket.pool}"
            why = f"{setback.rstrip('.')}; {wait}" if setback else wait
            return {
                "state": state.value,
                "why": why if state is JobState.WAITING else "",
                "host": pending.last_worker_identity or None,
                "starts": pending.attempt - (state is JobState.WAITING),
                "progress": next(iter(details), None) or None,
            }
        if described.history_length >= _EVENTS_UNTIL_AN_ATTEMPT:
            why = f"a worker of the pool {ticket.pool} has yet to record its result"
            return {"state": JobState.RUNNING.value, "why": why}
        return {"why": f"it waits for a worker of the pool {ticket.pool}"}


async def _unless_ended(call: Coroutine[Any, Any, None]) -> None:
    try:
        await call
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise


def _told(ticket: Ticket, described: WorkflowExecutionDescription) -> Json:
    return {
        "id": ticket.id,
        "batch_size": ticket.batch_size,
        "pool": ticket.pool,
        "app": ticket.subject,
        "state": JobState.WAITING.value,
        "why": "",
        **dict.fromkeys(("host", "run", "progress", "result", "exit_status")),
        "starts": 0,
        "submitted_at": described.start_time.timestamp(),
        "ended_at": described.close_time and described.close_time.timestamp(),
    }


async def _ending_of(handle: WorkflowHandle[Any, Receipt]) -> Json:
    try:
        receipt = await handle.result(rpc_timeout=_PATIENCE)
    except WorkflowFailureError as failure:
        return _failed(failure.cause) | {"exit_status": TapwalkError.exit_status}
    return {
        "state": receipt.state,
        "why": receipt.why,
        "exit_status": receipt.exit_status,
        "host": receipt.host,
        "starts": receipt.attempt,
        "progress": receipt.progress or None,
        "result": receipt.result or None,
    }


def _failed(error: BaseException) -> Json:
    cause = error.__cause__ or error
    if isinstance(cause, CancelledError | TerminatedError):
        return {"state": JobState.STOPPED.value, "why": STOPPED_ON_REQUEST}
    if isinstance(cause, ApplicationError):
        why, progress = cause.message, next(iter(cause.details), None)
    else:
        why, progress = _SILENT_HOST, None
    why = f"{why.rstrip('.')}; it gets no more attempts"
    return {"state": JobState.FAILED.value, "why": why, "progress": progress or None}
