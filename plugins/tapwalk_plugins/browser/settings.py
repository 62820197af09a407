"""The `[browser]` table."""

from typing import Annotated

from pydantic import Field

from tapwalk.api import Table

Seconds = Annotated[float, Field(gt=0, le=3600)]
Side = Annotated[int, Field(ge=200, le=8000)]


class BrowserSettings(Table):
    """The settings of the browser driver."""

    path_keys = ("profile",)

    program: str | None = None
    headless: bool | None = None
    profile: str | None = None
    origins: tuple[str, ...] = ()
    width: Side = 1280
    height: Side = 800
    keep_downloads: bool = True
    call_timeout_s: Seconds = 10
    load_timeout_s: Seconds = 30
    debug_port: Annotated[int, Field(ge=1, le=65535)] | None = None
