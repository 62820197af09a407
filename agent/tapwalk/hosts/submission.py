"""Checks a batch of jobs, sends their files to the store, and queues them."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tapwalk.daemon.jobs import JobRequest
from tapwalk.daemon.targets import check_target, check_urls
from tapwalk.device.protocol import is_app_file
from tapwalk.errors import InputError
from tapwalk.flows.driver import StepFailed
from tapwalk.flows.secrets import Secrets
from tapwalk.flows.variables import uses_in
from tapwalk.hosts.client import MOST_JOBS, Server
from tapwalk.hosts.copies import Copier
from tapwalk.hosts.inputs import Inputs, play_of
from tapwalk.hosts.lease import Lease
from tapwalk.hosts.order import ORDER, Order, kind_of_device, settings_of, with_paths
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.hosts.workflow import Ticket
from tapwalk.report.model import PlayReport
from tapwalk.report.reader import read_report
from tapwalk.runs import registry
from tapwalk.runs.explore import without_spent_budget
from tapwalk.settings.paths import absolute_path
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
                run.require_here()
                Copier(Lease(job, 0), run, {}).copy()
                run.write(run.handover, name.encode())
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
    if request.flow and not request.app:
        request = _with_app_of_flow(request)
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
    check_urls(settings)
    registry.find_strategy(settings[ExploreSettings].strategy)
    if request.app or not request.flow:  # a flow may name its app by a secret
        check_target(request, settings)
    request = with_paths(request, lambda path: str(Path(path).resolve()))
    return Order(request=request, actions_before=actions)


def _with_app_of_flow(request: JobRequest) -> JobRequest:
    """The app says which kind of device is needed, and may be a file that has to be sent."""
    play = play_of(request)
    try:
        app = play.app(Secrets(settings_of(request)))
    except StepFailed as lack:
        if request.devices:
            return request
        raise InputError(f"{request.flow}: app: {lack}. Give APP or --device.") from None
    devices = request.devices or [registry.address_for(app, "")]
    if any(use.index is None and use.variable.env for f in play.files for use in uses_in(f)):
        app = None  # each worker fills it in
    app = str(absolute_path(app)) if app and is_app_file(app) else app
    return request.model_copy(update={"app": app, "devices": devices})


def _resuming(request: JobRequest) -> tuple[JobRequest, int]:
    """Spell out all that the run has stored, as no other host has its files."""
    report = read_report(request.run)
    RunFolder(report.folder).require_here()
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
