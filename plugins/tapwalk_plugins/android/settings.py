"""The `[android]` table."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from tapwalk.api import Table

Seconds = Annotated[float, Field(gt=0, le=3600)]
File = Annotated[str, Field(min_length=1)]
Files = Annotated[
    tuple[File, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class AndroidSettings(Table):
    """The settings of the Android driver."""

    path_keys = ("mapping", "splits")

    mapping: File | None = None
    splits: Files = ()
    adb_host: str | None = None
    adb_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    call_timeout_s: Seconds = 20
    launch_timeout_s: Seconds = 60
    install_timeout_s: Seconds = 300
