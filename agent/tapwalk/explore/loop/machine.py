"""The explorer's control flow. Each state has one handler, which returns the trigger to fire."""

from __future__ import annotations

from enum import StrEnum, auto

from transitions import Machine


class State(StrEnum):
    """The states of the loop. docs/architecture.md says what each does."""

    SCRAPE = auto()
    SELECT = auto()
    NODE_CLICK = auto()
    GESTURE_FALLBACK = auto()
    GESTURE = auto()
    BACK = auto()
    FLOW = auto()
    PROBE = auto()
    TRACK = auto()
    RECOVER = auto()
    PAUSE = auto()
    DONE = auto()


class Trigger(StrEnum):
    """What a state's handler returns to choose the next state."""

    SETTLED = auto()
    CLICK = auto()
    SEND = auto()
    TRAVEL = auto()
    PLAY = auto()
    PROBE = auto()
    MISSED = auto()
    SENT = auto()
    LOOK_AGAIN = auto()
    WAIT = auto()
    TROUBLE = auto()
    FINISH = auto()


_WORKING: list[State] = [state for state in State if state is not State.DONE]
_CHOOSING = [State.SELECT, State.BACK, State.PROBE, State.RECOVER]

TRANSITIONS: list[tuple[list[State], Trigger, State]] = [
    ([State.SCRAPE], Trigger.SETTLED, State.SELECT),
    ([State.SELECT], Trigger.TRAVEL, State.BACK),
    ([State.SELECT], Trigger.PROBE, State.PROBE),
    (_CHOOSING, Trigger.CLICK, State.NODE_CLICK),
    (_CHOOSING, Trigger.SEND, State.GESTURE),
    ([*_CHOOSING, State.FLOW], Trigger.PLAY, State.FLOW),
    ([State.NODE_CLICK], Trigger.MISSED, State.GESTURE_FALLBACK),
    (
        [State.NODE_CLICK, State.GESTURE_FALLBACK, State.GESTURE, State.FLOW],
        Trigger.SENT,
        State.TRACK,
    ),
    ([state for state in _WORKING if state is not State.SCRAPE], Trigger.LOOK_AGAIN, State.SCRAPE),
    ([State.SCRAPE, State.PAUSE], Trigger.WAIT, State.PAUSE),
    (_WORKING, Trigger.TROUBLE, State.RECOVER),
    ([State.SELECT, State.RECOVER, State.PAUSE], Trigger.FINISH, State.DONE),
]


class Loop:
    """The state machine.

    `Explorer.run` fires it from a plain loop, since callbacks would recurse.
    """

    state: State

    def __init__(self) -> None:
        self._machine = Machine(
            model=self, states=State, initial=State.SCRAPE, auto_transitions=False
        )
        for sources, trigger, target in TRANSITIONS:
            self._machine.add_transition(trigger.value, list(sources), target)

    def fire(self, trigger: Trigger) -> None:
        self._machine.dispatch(trigger.value)


def diagram() -> str:
    """Return the table above as a Mermaid diagram, for the docs.

    The transitions that nearly every state has are left out, and the docs describe them in words.
    """
    lines = ["stateDiagram-v2", f"    [*] --> {State.SCRAPE}"]
    for sources, trigger, target in TRANSITIONS:
        if trigger not in (Trigger.LOOK_AGAIN, Trigger.TROUBLE):
            lines += [f"    {source} --> {target}: {trigger}" for source in sources]
    return "\n".join(lines)
