"""What gets a run into a site with no login flow: a saved session, headers and HTTP Basic."""

from __future__ import annotations

import re
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from playwright.async_api import BrowserContext, Route
from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from tapwalk import api
from tapwalk_plugins.browser.settings import BrowserSettings

_SHORTEST_SECRET = 12  # a shorter value, such as "dark" or "en-GB", may stand on any page
_SHORTEST_HEADER_SECRET = 5  # a shorter one is a switch, such as "1" or "true"
_COLUMNS = ("domain", "subdomains", "path", "secure", "expires", "name", "value")
_STORE = "items => items.forEach(({name, value}) => localStorage.setItem(name, value))"


class _Entry(BaseModel):
    name: str
    value: str


class _Cookie(_Entry):
    """A cookie as Playwright saves it, or as a browser's extension exports it."""

    domain: str
    path: str = "/"
    expires: float = Field(default=-1, validation_alias=AliasChoices("expires", "expirationDate"))
    httpOnly: bool = False  # noqa: N815
    secure: bool = False
    sameSite: Literal["Lax", "None", "Strict"] = "Lax"  # noqa: N815

    @field_validator("sameSite", mode="before")
    @classmethod
    def _in_playwrights_words(cls, given: object) -> str:
        known = {"strict": "Strict", "none": "None", "no_restriction": "None"}
        return known.get(str(given).lower(), "Lax") if given else "Lax"


class _Origin(BaseModel):
    origin: str
    localStorage: list[_Entry] = []  # noqa: N815


class _Session(BaseModel):
    cookies: list[_Cookie]
    origins: list[_Origin] = []


@dataclass(frozen=True, repr=False)
class Access:
    """The `headers` for the site's own requests, the `session`, and the `secrets` within them."""

    headers: dict[str, str] = field(default_factory=dict)
    session: _Session = field(default_factory=lambda: _Session(cookies=[]))
    secrets: tuple[str, ...] = ()

    async def restore_session(self, context: BrowserContext) -> None:
        """Give the browser the saved cookies and storage. This sends no request."""

        async def answer(route: Route) -> None:
            await route.fulfill(content_type="text/html", body="")

        cookies = [each.model_dump() for each in self.session.cookies]
        await context.add_cookies(cookies)  # type: ignore[arg-type]
        for saved in self.session.origins:
            async with await context.new_page() as page:
                await page.route("**/*", answer)
                await page.goto(saved.origin)
                await page.evaluate(_STORE, [each.model_dump() for each in saved.localStorage])


def read_access(settings: api.Settings) -> Access:
    chosen = settings[BrowserSettings]
    headers = {name: secret_in(settings, "headers", each) for name, each in chosen.headers.items()}
    # A page may show the token of "Bearer TOKEN" by itself.
    tokens = (value.rpartition(" ")[2] for value in headers.values())
    secrets = [each for each in tokens if len(each) >= _SHORTEST_HEADER_SECRET]
    if chosen.basic_auth:
        login = secret_in(settings, "basic_auth", chosen.basic_auth)
        if ":" not in login:
            raise api.InputError(
                f"browser.basic_auth: {chosen.basic_auth} must hold USER:PASSWORD."
            )
        token = b64encode(login.encode()).decode()
        headers["Authorization"] = f"Basic {token}"
        secrets += [token, login.partition(":")[2]]
    session = _read_session(Path(chosen.session)) if chosen.session else _Session(cookies=[])
    entries = [
        *session.cookies,
        *(each for saved in session.origins for each in saved.localStorage),
    ]
    secrets += [each.value for each in entries if len(each.value) >= _SHORTEST_SECRET]
    secrets += [token for each in entries for token in tokens_in(unquote(each.value))]
    return Access(headers, session, tuple(secrets))


def tokens_in(value: str) -> list[str]:
    """Return the parts of a stored value, such as JSON, that are long and are no word or path."""
    parts = re.findall(rf"[\w.~+/=-]{{{_SHORTEST_SECRET},}}", value)
    return [part for part in parts if not re.fullmatch(r"[A-Z]?[a-z.-]{1,24}|/.*", part)]


def secret_in(settings: api.Settings, key: str, variable: str) -> str:
    try:
        value = api.read_secret(settings, variable).strip()
    except api.InputError as lack:
        raise api.InputError(f"browser.{key}: {lack}.") from None
    if not value.isprintable():
        raise api.InputError(f"browser.{key}: {variable} holds a line break or a control code.")
    return value


def _read_session(path: Path) -> _Session:
    """Read Playwright's storage state, a JSON list of cookies, or a cookies.txt."""
    text = api.read_text_file(path.expanduser()).strip()
    try:
        if text.startswith(("{", "[")):
            session = _Session.model_validate_json(
                text if text[0] == "{" else f'{{"cookies":{text}}}'
            )
        else:
            session = _Session.model_validate({"cookies": _cookies_in(text, path)})
    except ValidationError as error:
        raise api.InputError(api.describe_invalid(path, error)) from None
    if not (session.cookies or session.origins):
        raise api.InputError(
            f"{path}: it holds no cookie and no storage. Log in, and save it again."
        )
    return session


def _cookies_in(text: str, path: Path) -> list[dict[str, object]]:
    cookies = []
    for number, written in enumerate(text.splitlines(), start=1):
        line = written.removeprefix("#HttpOnly_")
        if line.startswith("#") or not line.strip():
            continue
        cookie: dict[str, object] = dict(zip(_COLUMNS, [*line.split("\t"), ""], strict=False))
        if len(cookie) < len(_COLUMNS):
            raise api.InputError(
                f"{path}: line {number}: a cookie is seven columns with tabs between them. "
                "A session that Playwright has saved as JSON will do too."
            )
        lasts = {"expires": -1} if cookie["expires"] == "0" else {}  # until the browser closes
        cookies.append(cookie | lasts | {"httpOnly": line != written})
    return cookies
