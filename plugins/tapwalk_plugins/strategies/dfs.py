"""Depth first, with an explicit stack: a new screen is finished before the one that led to it."""

from __future__ import annotations

from typing import TypedDict

from tapwalk.api import Choice, Strategy, Survey, Try


class Frame(TypedDict):
    """One screen on the stack. It holds only ids, never nodes, so nothing in it can go stale."""

    screen: str
    depth: int
    parent: str | None


class DepthFirst(Strategy):
    """Tries the pending items of the screen on top of the stack, and pushes each new screen."""

    default_max_depth = 10

    def choose(self, survey: Survey) -> Choice:
        stack: list[Frame] = self.memory.setdefault("stack", [])
        here = survey.screen.id
        is_stacked = any(frame["screen"] == here for frame in stack)
        if survey.here and not is_stacked and not survey.heading:
            push(stack, here)
        while stack and not survey.pending(stack[-1]["screen"]):
            stack.pop()
        if survey.heading:
            return Try(survey.heading)
        if not stack:
            # Some work appears after its screen was popped, such as the second pass.
            push(stack, next(survey.nearby())[1].screen)
        top = stack[-1]["screen"]
        within_reach = survey.here if top == here else []
        return Try((within_reach or survey.pending(top))[0])


def push(stack: list[Frame], screen: str) -> None:
    stack.append(
        Frame(screen=screen, depth=len(stack), parent=stack[-1]["screen"] if stack else None)
    )
