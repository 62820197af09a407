"""What every page does with a request: find its session, read its form, and render the answer."""

from __future__ import annotations

import asyncio
import hashlib

from pydantic import TypeAdapter, ValidationError
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from tapwalk.daemon.bodies import LARGEST_BODY, body_of
from tapwalk.daemon.pages.fields import Typed
from tapwalk.daemon.pages.folder import FlowFolder, editor_page
from tapwalk.daemon.sessions import Session
from tapwalk.errors import InputError, describe_invalid
from tapwalk.report.templating import templates

_A_FORM = TypeAdapter(dict[str, str])


def session_of(request: Request) -> Session:
    session: Session = request.scope["session"]
    return session


def folder_of(request: Request) -> FlowFolder:
    return FlowFolder(session_of(request).flows)


async def typed_in(request: Request) -> Typed:
    """The pages send a form as a JSON object of strings. One can hold a whole flow."""
    try:
        return _A_FORM.validate_json(await body_of(request, LARGEST_BODY * 8) or b"{}")
    except ValidationError as error:
        raise InputError(describe_invalid("The request", error)) from None


async def page(request: Request, template: str, status: int = 200, **values: object) -> Response:
    """Render a template. Pages poll themselves, so an unchanged one is answered with a 304."""
    render = templates("tapwalk.daemon").get_template(template).render
    values |= {"root": session_of(request).root, "editor_page": editor_page}
    html = (await asyncio.to_thread(render, values)).encode(errors="replace")
    tag = f'"{hashlib.sha256(html).hexdigest()[:16]}"'
    if status == 200 and request.headers.get("if-none-match") == tag:
        return Response(status_code=304)
    return HTMLResponse(html, status, {"ETag": tag})
