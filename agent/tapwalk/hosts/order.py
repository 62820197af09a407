"""What a job is to do, as its submitter wrote it, and the same with the paths of another host."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from tapwalk.daemon.jobs import JobRequest
from tapwalk.device.protocol import is_app_file
from tapwalk.errors import InputError, describe_invalid
from tapwalk.hosts.shared_store import Missing, SharedStore
from tapwalk.hosts.workflow import BROWSER, PHONE
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings

ORDER = "order.json"


class Order(BaseModel):
    """The file `order.json` of a job in the store. Like run.db, it holds settings and no secret.

    - `request`: it has one device, or none if any phone of the pool will do.
    - `actions_before`: how many its run had when it was submitted.
    - `archives`: the files beside it that hold its inputs.
    """

    model_config = ConfigDict(frozen=True)

    request: JobRequest
    actions_before: int = 0
    archives: tuple[str, ...] = ()


def read_order(job: SharedStore) -> Order:
    try:
        return Order.model_validate_json(job.read(ORDER))
    except Missing as error:
        raise InputError(f"{error}. Is --store the one that the job was submitted to?") from None
    except ValidationError as error:
        fault = describe_invalid(f"{job.url}/{ORDER}", error)
        raise InputError(f"{fault}. Was the job submitted by a newer tapwalk?") from None


def kind_of_device(request: JobRequest) -> str:
    """A virtual phone needs only a processor, so it takes the place of a browser."""
    return BROWSER if request.devices else PHONE


def settings_of(request: JobRequest) -> Settings:
    return registry.default_settings().updated(request.settings, "the job's settings")


def with_paths(request: JobRequest, change: Callable[[str], str]) -> JobRequest:
    """Return a request in which the path of each of its input files is changed."""

    def device(address: str) -> str:
        scheme, _, rest = address.partition(":")
        return f"{scheme}:{change(rest)}" if Path(rest).is_absolute() else address

    app = request.app
    return request.model_copy(
        update={
            "app": change(app) if app and is_app_file(app) else app,
            "flow": request.flow and change(request.flow),
            "csv": request.csv and change(request.csv),
            "devices": list(map(device, request.devices)),
            "settings": settings_of(request).with_paths(change).given(),
        }
    )


def paths_in(request: JobRequest) -> list[str]:
    paths: list[str] = []

    def note(path: str) -> str:
        paths.append(path)
        return path

    with_paths(request, note)
    return paths
