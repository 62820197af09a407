"""A flow that is played when its first target shows: a login or a handler."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import dropwhile, takewhile
from typing import Any

from tapwalk.flows import finder
from tapwalk.flows import format as steps
from tapwalk.flows.driver import StepFailed
from tapwalk.flows.file import FlowError, FlowFile
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Flow, Step, within
from tapwalk.flows.secrets import Secrets, fit_to_store, variables_to_store
from tapwalk.flows.target import Target
from tapwalk.flows.variables import Scope, declared_in, has_variables
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot


class TriggeredFlow:
    """One `--before` or `--handler` flow, under the name of its file.

    - `steps`: those from its first target on, as the explorer launches the app.
    - `targets`: those that must be found, in order. Those of optional steps are left out.
    """

    def __init__(self, file: FlowFile, secrets: Secrets) -> None:
        self.name = file.path.name
        self.flow = flow = file.flow
        self.steps = _from_first_target(flow.steps)
        self._secrets = secrets
        scope = Scope(flow, secrets.given, secrets.of, {})
        every = list(_bound(self.steps, scope, only_needed=False))
        needed = list(_bound(self.steps, scope, only_needed=True))
        self.targets = _targets_of(needed) or _targets_of(every)
        self._secret_fields = [
            step.on
            for step in every
            if isinstance(step, steps.Type) and step.on
            if step.is_secret or secrets.masker.is_secret(step.value or "")
        ]
        self._check(file)

    @property
    def first_target(self) -> Target:
        return self.targets[0][0]

    @property
    def ends_in_expect(self) -> bool:
        last = self.steps[-1]
        while isinstance(last, steps.Run):
            last = last.then[-1]
        return isinstance(last, steps.Expect)

    @property
    def enters_text(self) -> bool:
        valued = (step for _, step in self.flow.all_steps() if isinstance(step, steps.Valued))
        return any(step.takes_value for step in valued)

    @property
    def uses_keypad(self) -> bool:
        return any(isinstance(step, steps.Keypad) for _, step in self.flow.all_steps())

    def showing(self, snapshot: Snapshot) -> list[Node]:
        """Return the nodes of its first targets, up to the first that is not on this screen."""
        found = (find(target, snapshot, want) for target, want in self.targets)
        return [finder.control_of(each[0]) or each[0] for each in takewhile(bool, found)]

    def asks_for_secret(self, snapshot: Snapshot) -> bool:
        """Whether any field into which the flow types a secret is showing."""
        found = (find(field, snapshot, Want.FIELD) for field in self._secret_fields)
        return any(node.role is Role.FIELD for nodes in found for node in nodes)

    def sending_secret(self, snapshot: Snapshot) -> list[Node]:
        """Return the controls that the flow uses after its secret, if that field is showing."""
        if not self.asks_for_secret(snapshot):
            return []
        later = dropwhile(lambda each: each[0] not in self._secret_fields, self.targets)
        found = (find(target, snapshot, want) for target, want in later if want is Want.CONTROL)
        return [finder.control_of(nodes[0]) or nodes[0] for nodes in found if nodes]

    def as_one_step(self, public: Mapping[int, str]) -> dict[str, Any]:
        """Write the whole flow as one `if` step with no secret in it, for a finding's flow."""
        block = stored_block(self.flow, self.steps, public, self._secrets)
        inner = [block] if "variables" in block else block["then"]
        return {"do": "if", "on": self.first_target.written(), "then": inner}

    def _check(self, file: FlowFile) -> None:
        if not self.targets:
            cause = "it runs when its first target shows, so it needs one with an id, text or desc"
            raise FlowError(file.source, None, "", cause)
        skipped = len(self.flow.steps) - len(self.steps)
        for index, step in enumerate(self.steps, start=skipped):
            if any(isinstance(each, steps.Launch | steps.Stop) for each in within(step)):
                cause = "while exploring, a flow can launch or stop only before its first target"
                raise FlowError(file.source, index, "do", cause)
        trigger = str(self.first_target)
        if has_variables(self.flow) and self._secrets.masker.mask_text(trigger) != trigger:
            cause = "its first target is stored with the run, so it cannot hold a secret"
            raise FlowError(file.source, skipped, "", cause)


def find(target: Target, snapshot: Snapshot, want: Want) -> list[Node]:
    """Search a snapshot as it was before masking, and return its own nodes."""
    plain = snapshot.unmasked or snapshot
    found = finder.find(target, plain, want, snapshot.selected)
    return [snapshot.nodes[plain.nodes.index(node)] for node in found]


def is_about(step: Step | None, node: Node, snapshot: Snapshot) -> bool:
    """Whether a step is meant for the screen that has this node, so that no flow may cut in."""
    for each in within(step) if step else ():
        if each.on and isinstance(each, steps.Expect):
            is_met = not each.absent and find(each.on, snapshot, Want.MENTION)
            if is_met and each is step:
                return True
        elif each.on and node in map(finder.control_of, find(each.on, snapshot, _want_of(each))):
            return True
    return False


def stored_block(
    flow: Flow, played: Sequence[Step], public: Mapping[int, str], secrets: Secrets
) -> dict[str, Any]:
    """Write some steps of a flow as one `run` step that needs no file, and holds no secret."""
    given = secrets.given
    public = {id(v): given[name] for name, v in declared_in(flow) if name in given} | dict(public)
    variables = {
        name: v.written() for name, v in variables_to_store(flow.variables, public).items()
    }
    inner = [fit_to_store(step, public).written() for step in played]
    return {"do": "run", **({"variables": variables} if variables else {}), "then": inner}


def _from_first_target(block: Sequence[Step]) -> tuple[Step, ...]:
    for index, step in enumerate(block):
        if isinstance(step, steps.Run) and (inner := _from_first_target(step.then)):
            return (step.model_copy(update={"then": inner}), *block[index + 1 :])
        if any(each.on for each in within(step)):
            return tuple(block[index:])
    return ()


def _bound(block: Sequence[Step], scope: Scope, *, only_needed: bool) -> Iterator[Step]:
    """Yield steps and those inside them, with the values of their variables filled in."""
    for step in block:
        if only_needed and (step.optional or (isinstance(step, steps.Block) and step.on)):
            continue
        with suppress(StepFailed):  # it uses a text that has yet to be copied
            yield scope.bound(step, [])
        if isinstance(step, steps.Run):
            with scope.inside(step):
                yield from _bound(step.then, scope, only_needed=only_needed)
        elif isinstance(step, steps.Block):
            yield from _bound(step.then, scope, only_needed=only_needed)


def _targets_of(block: Sequence[Step]) -> list[tuple[Target, Want]]:
    return [(step.on, _want_of(step)) for step in block if step.on and step.on.is_named]


def _want_of(step: Step) -> Want:
    return Want.FIELD if isinstance(step, steps.Type) else Want.CONTROL
