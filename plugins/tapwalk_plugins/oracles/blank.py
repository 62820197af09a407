"""Notices a screen with nothing in its tree or its picture."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

from tapwalk.api import Observation, Problem, Role, Verb
from tapwalk_plugins.oracles.reading import is_web, problem_on

# These draw by themselves, and a screenshot may not hold what they show.
_SURFACES = ("SurfaceView", "TextureView", "VideoView", "Canvas")
_BARS = 0.08  # the share of the height that the system's bars may take, at each end
_FAINTEST_MARK = 24  # of 255 shades


def blank(step: Observation) -> Iterator[Problem]:
    shown = step.after
    if not shown.in_app or shown.is_busy or shown.has_loaded or shown.is_between_screens:
        return
    if is_web(shown) and (Verb.OFFLINE in step.conditions or shown.activity == "blank"):
        return  # the page could not be fetched, or is about:blank
    if any(n.class_name.endswith(_SURFACES) or n.role is Role.UNREAD for n in shown.nodes):
        return
    if (picture := step.picture()) and _is_plain(picture, 0 if is_web(shown) else _BARS):
        name = shown.activity if is_web(shown) else shown.activity.rpartition(".")[2]
        trace = "It has no text and no control, and its picture is all one colour."
        problem = problem_on(step, "blank", f"{name} is blank", trace)
        yield replace(problem, proof=({"do": "expect", "loaded": True},))


def _is_plain(picture: bytes, margin: float) -> bool:
    from PIL import Image, ImageStat

    image = Image.open(BytesIO(picture)).convert("L")
    bar = round(image.height * margin)
    ((darkest, lightest),) = ImageStat.Stat(
        image.crop((0, bar, image.width, image.height - bar))
    ).extrema
    return bool(lightest - darkest < _FAINTEST_MARK)
