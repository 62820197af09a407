"""Checks a batch of jobs, sends their files to the store, and queues them."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tapwalk.daemon.jobs import JobRequest
from tapwalk.daemon.targets import check_target
from tapwalk.errors import InputError
from tapwalk.hosts.client import MOST_JOBS, Server
from tapwalk.hosts.copies import Copier
from tapwalk.hosts.inputs import Inputs
from tapwalk.hosts.lease import Lease
from tapwalk.hosts.order import ORDER, Order, kind_of_device, settings_of, with_paths
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.hosts.workflow import Ticket
from tapwalk.report.model import PlayReport
from tapwalk.report.reader import read_report
from tapwalk.runs import registry
from tapwalk.runs.explore import without_spent_budget
from tapwalk.settings.tables import ExploreSettings, FlowSettings
from tapwalk.store.folder import RunFolder


@dataclass(frozen=True)
class Terms:
    """Where the jobs of a batch may run, and when Temporal is to give up on a host or a job."""

    pool: str
    attempts: int
    lost_after_s: float


def submit_batch(
    server: Server, store: SharedStore, requests: Sequence[JobRequest], terms: Terms
) -> list[str]:
    """Return the names of the new jobs. If one request is wrong, none is queued."""
    if len(requests) > MOST_JOBS:
        raise InputError(f"A batch may have {MOST_JOBS:,} jobs, and this has {len(requests):,}.")
    orders = [_order_for(request) for request in requests]
    inputs = [Inputs.of(order.request) for order in orders]
    store.check()
    batch, tickets = f"j{secrets.token_hex(4)}", []
    for number, (order, files) in enumerate(zip(orders, inputs, strict=True), start=1):
        name, request = f"{batch}-{number}", order.request
        job = store / f"jobs/{name}"
        sent = order.model_copy(update={"archives": files.send(job)})
        job.write(ORDER, sent.model_dump_json().encode())
        if request.kind == "resume":
            with (run := RunFolder(Path(request.run))).owned():
                Copier(Lease(job, 0), run, {}).copy()
        kind, subject = kind_of_device(request), subject_of(request)
        tickets.append(
            Ticket(name, terms.pool, kind, subject, len(orders), terms.attempts, terms.lost_after_s)
        )
    for ticket in tickets:
        server.submit(ticket)
    return [ticket.id for ticket in tickets]


def subject_of(request: JobRequest) -> str:
    """Name a job by its flow, its app or its device. A URL's query may hold a token."""
    named = request.flow or request.app or next(iter(request.devices), "")
    return named.partition("?")[0].partition("#")[0] if "://" in named else Path(named).name


def _order_for(request: JobRequest) -> Order:
    actions = 0
    if request.kind == "resume":
        request, actions = _resuming(request)
    elif request.allow_changed_build:
        raise InputError("--allow-changed-build applies only to a run that is resumed.")
    else:
        RunFolder(Path(request.run)).require_unused()
    devices = list(filter(None, request.devices or [registry.address_for(request.app, "")]))
    if devices[1:] or not all(map(registry.has_scheme, devices)):
        raise InputError(
            "On a server, a job takes one phone of its --pool, so --device cannot name a phone or "
            "be repeated. To use one certain phone, offer it to a pool of its own."
        )
    request = request.model_copy(update={"devices": devices})
    settings = settings_of(request)
    if settings[FlowSettings].secrets:
        raise InputError("Secrets are never sent to a worker. Give --secrets to `tapwalk worker`.")
    if not (request.app or request.flow or devices):
        raise InputError("Name the app: a package, an APK or a URL.")
    if request.csv and request.flow and Path(request.flow).is_dir():
        raise InputError(f"{request.flow}: --csv goes with one flow, and this is a folder.")
    registry.find_strategy(settings[ExploreSettings].strategy)
    if request.app or not request.flow:  # a flow may name its app by a secret
        check_target(request, settings)
    request = with_paths(request, lambda path: str(Path(path).resolve()))
    return Order(request=request, actions_before=actions)


def _resuming(request: JobRequest) -> tuple[JobRequest, int]:
    """Spell out all that the run has stored, as no other host has its files."""
    report = read_report(request.run)
    stored = registry.stored_settings(report.run.settings, request.run)
    addresses = [device.address for device in report.devices]
    if addresses[1:]:
        raise InputError(f"{request.run} has several devices, and a job on a server has one.")
    known = {
        "app": report.run.app or None,
        "devices": list(filter(registry.has_scheme, addresses)),
        "settings": without_spent_budget(stored, report.run).updated(request.settings).given(),
    }
    if isinstance(report, PlayReport):
        play = report.play
        known |= {"flow": play.flow, "csv": play.csv or None, "encoding": play.encoding or "utf-8"}
    return request.model_copy(update=known), report.actions
