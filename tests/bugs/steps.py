"""Builds the observations that oracles are given."""

from tapwalk import api
from tests.screens import snapshot


def step_to(window, before=None, action=None, conditions=(), odd_input="", toasts=()):
    return api.Observation(
        *(before or api.Snapshot(None), action, snapshot(window), conditions, odd_input, ()),
        toasts=lambda: list(toasts),
        log=list,
        failed_requests=list,
        picture=lambda: None,
    )
