"""Puts the daemon together, and runs it until a signal ends it."""

from __future__ import annotations

import asyncio
import logging
import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

import uvicorn

from tapwalk.daemon.auth import AuthMiddleware
from tapwalk.daemon.device_monitor import DeviceMonitor
from tapwalk.daemon.home import HOST, Home
from tapwalk.daemon.job_service import JobService
from tapwalk.daemon.local_worker import LocalWorker, end_orphan
from tapwalk.daemon.pages.app import pages_app
from tapwalk.daemon.pages.recordings import Recordings
from tapwalk.daemon.policy import GRACE_SECONDS, Policy
from tapwalk.daemon.queue import Queue
from tapwalk.daemon.routes import Routes
from tapwalk.daemon.sessions import Sessions
from tapwalk.daemon.supervisor import Supervisor
from tapwalk.errors import InputError
from tapwalk.settings.loader import Settings

log = logging.getLogger(__name__)


class _WebServer(uvicorn.Server):
    """A uvicorn server that installs no signal handlers."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the supervisor, so that the API still answers while the workers stop."""
        yield


def serve(
    home: Home,
    port: int,
    settings: Settings,
    policy: Policy,
    on_ready: Callable[[dict[str, object]], None],
) -> None:
    """Run the daemon. `on_ready` is called with its address once clients can connect."""
    with home.owned(), closing(Queue(home.queue)) as queue, _listen(port) as listener:
        port = listener.getsockname()[1]
        monitor = DeviceMonitor()
        start_worker = partial(LocalWorker, stuck_seconds=policy.stuck_seconds)
        end_in_time = partial(end_orphan, seconds=min(GRACE_SECONDS, policy.stuck_seconds))
        supervisor = Supervisor(queue, monitor, policy, start_worker, end_in_time)
        service = JobService(queue, supervisor, monitor, settings.with_absolute_paths())
        sessions, recordings = Sessions(), Recordings(service.settings)
        api, pages = Routes(service, sessions).app(), pages_app(service, recordings)
        config = uvicorn.Config(
            AuthMiddleware(api, pages, sessions, home.issue_token(), port),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        web = _WebServer(config)
        asyncio.run(
            _run(supervisor, recordings, web, listener, lambda: on_ready(home.publish(port)))
        )


async def _run(
    supervisor: Supervisor,
    recordings: Recordings,
    web: _WebServer,
    listener: socket.socket,
    announce: Callable[[], None],
) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, supervisor.close)
    announce()
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(web.serve([listener]))
        await supervisor.run()
        await recordings.close()
        web.should_exit = True
    log.info("The daemon has ended. Unfinished jobs go on at its next start.")


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {os.strerror(error.errno or 0)}") from error
