"""The `[browser]` table."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from tapwalk.api import Table


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z\d_]*", name):
        raise ValueError(
            "settings are stored with the run, so give the name of an environment variable that "
            "holds the secret, in capitals, such as STAGING_TOKEN"
        )
    return name


Variable = Annotated[str, AfterValidator(_variable)]
HeaderName = Annotated[str, Field(pattern=r"^[\w!#$%&'*+.^`|~-]+$")]
Seconds = Annotated[float, Field(gt=0, le=3600)]
Side = Annotated[int, Field(ge=200, le=8000)]


class BrowserSettings(Table):
    """The settings of the browser driver."""

    path_keys = ("profile", "session")

    server: Variable | None = None
    cdp: Variable | None = None
    program: str | None = None
    headless: bool | None = None
    sandbox: bool | None = None
    profile: str | None = None
    origins: tuple[str, ...] = ()
    session: str | None = None
    headers: dict[HeaderName, Variable] = Field(default_factory=dict)
    basic_auth: Variable | None = None
    accept_any_certificate: bool = False
    width: Side = 1280
    height: Side = 800
    keep_downloads: bool = True
    call_timeout_s: Seconds = 10
    load_timeout_s: Seconds = 30
    debug_port: Annotated[int, Field(ge=1, le=65535)] | None = None

    @property
    def is_remote(self) -> bool:
        return bool(self.server or self.cdp)
