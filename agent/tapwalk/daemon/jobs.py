"""A client's request, and the job that carries it out. Their fields are stored in queue.db."""

from __future__ import annotations

import time
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from tapwalk.daemon.run_files import RunFiles
from tapwalk.errors import InputError, describe_invalid
from tapwalk.runs import registry
from tapwalk.runs.explore import MOST_DEVICES

Tables = dict[str, dict[str, Any]]
"""Settings, shaped as in tapwalk.toml."""


STOPPED_ON_REQUEST = "it was stopped on request"


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("it holds a NUL character")
    return text


Name = Annotated[str, Field(min_length=1, max_length=4096), AfterValidator(_without_nul)]


class JobRequest(BaseModel):
    """The body of `POST /api/jobs`."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    kind: Literal["explore", "resume", "play"] = "explore"
    run: Name
    flow: Name | None = None
    csv: Name | None = None
    encoding: Name = "utf-8"
    app: Name | None = None
    devices: Annotated[list[Name], Field(max_length=MOST_DEVICES)] = []
    settings: Tables = {}
    allow_changed_build: bool = False
    verbose: bool = False


def request_of(**values: object) -> JobRequest:
    try:
        return JobRequest.model_validate(values)
    except ValidationError as error:
        raise InputError(describe_invalid("The run", error)) from None


class JobState(StrEnum):
    """Where a job stands."""

    WAITING = "waiting"
    RUNNING = "running"
    STOPPING = "stopping"
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"


class Job(BaseModel):
    """One request in the queue, with its state, its progress and its result.

    `Supervisor` changes it and has `Queue` save it. The request is in `order`.
    """

    id: int = 0
    order: JobRequest
    devices: list[str]
    """Its addresses. `""` stands for the only attached phone, until there is one."""
    device_settings: Tables
    """The plugins' tables, which say where its phones are to be looked for."""
    actions_before: int = 0
    """How many its run had when it was submitted."""
    state: JobState = JobState.WAITING
    why: str = ""
    starts: int = 0
    """Workers that it has had, less those that found its phone or its run taken."""
    failures: int = 0
    """In a row, with no progress in between."""
    pid: int | None = None
    progress: dict[str, Any] | None = None
    result: dict[str, Any] | None = None
    exit_status: int | None = None
    submitted_at: float = Field(default_factory=time.time)
    ended_at: float | None = None

    @property
    def folder(self) -> Path:
        return Path(self.order.run)

    @property
    def lock_name(self) -> str:
        """The name of the lock that its worker holds."""
        return f"job {self.id} of {self.submitted_at} in {self.folder}"

    @property
    def files(self) -> RunFiles:
        return RunFiles(self.folder)

    @property
    def phones(self) -> list[str]:
        """The devices that have to be attached, and that serve one job at a time."""
        return [address for address in self.devices if not registry.has_scheme(address)]

    @property
    def is_virtual(self) -> bool:
        """Whether it starts a browser or a virtual phone, which uses this machine's processor."""
        return len(self.phones) < len(self.devices)

    @property
    def has_run(self) -> bool:
        """Whether there is a run of its own to resume."""
        is_ours = self.order.kind == "resume" or self.starts > 0
        if not (is_ours and self.files.has_run()):
            return False
        # The folder of a job that has ended may have been given to a new run.
        return self.ended_at is None or not self.files.has_run_newer_than(self.ended_at)

    @property
    def has_ended(self) -> bool:
        return self.exit_status is not None

    def public(self) -> dict[str, Any]:
        """As the API shows it. Settings are left out, as they can hold text to be typed."""
        hidden = {"order", "device_settings", "actions_before"}
        asked = self.order.model_dump(include={"kind", "run", "app", "flow", "csv"})
        return {"id": self.id} | asked | self.model_dump(mode="json", exclude=hidden)


def with_full_stop(why: str) -> str:
    return why if why.endswith((".", "?")) else f"{why}."


def phone_key(address: str) -> str:
    """Return the key by which a job holds a phone. On one host, its serial is unique."""
    return address


def phone_holders(jobs: Iterable[Job]) -> dict[str, Job]:
    """Return the job that is working on each phone, by the phone's key."""
    working = (job for job in jobs if job.state is not JobState.WAITING)
    return {phone_key(phone): job for job in working for phone in job.phones}


class Ending(BaseModel):
    """How one worker ended."""

    exit_status: int
    why: str
    was_busy: bool = False
    """Another process held its phone or its run, so it did nothing."""
    result: dict[str, Any] | None = None
