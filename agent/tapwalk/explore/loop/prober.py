"""Chooses the probes of one device, and runs their scripts one action at a time."""

from __future__ import annotations

import logging
from itertools import chain

from tapwalk.device.protocol import Problem
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.explore.loop.rule_runner import RuleRunner
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.probes import app_settings, plan, restoring, walk
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.state.device_group import DeviceSlot
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.settings.tables import ExploreSettings, ProbeSettings
from tapwalk.store.records import Family, Probe, Purpose, Status
from tapwalk.ui.action import UNDO, Action

log = logging.getLogger(__name__)

_ACTIONS_WITH_NO_NEWS = 40  # after which new screens count as rare
_PUTTING_BACK, _WALKING = "put back", "walk"


class Prober:
    """Runs the scripts of probes on one device.

    `Explorer` calls `choose` between probes, and `next_action` after each look while `is_at_work`.
    A probe that is cut off stays pending, and is begun again.
    """

    def __init__(
        self, device: ManagedDevice, state: RunState, tracker: Tracker, slot: DeviceSlot
    ) -> None:
        self._device = device
        self._state = state
        self._tracker = tracker
        self._slot = slot
        self._rules = RuleRunner(device, state, tracker)
        self._session = Session(device, state, tracker, self._rules.play)
        self._script: Script[None] | None = None
        self._probe: Probe | None = None
        self._spent: str | None = None  # set while the last actions put things back

    @property
    def is_at_work(self) -> bool:
        return self._script is not None

    @property
    def has_begun(self) -> bool:
        return bool(self._state.probes.actions)

    @property
    def stays_outside(self) -> bool:
        """Whether the probe has left the app on purpose, and will bring it back by itself."""
        return self.is_at_work and self._session.stays_outside

    def choose(self, *, is_mapping_done: bool) -> bool:
        """Begin the next probe if it is time for one. Return whether a script is at work."""
        is_time = is_mapping_done or self._is_owed_a_share()
        changes = restoring.due(self._session, choices_too=False)
        if not self.is_at_work and any(is_time or change.is_saved for change in changes):
            self.put_back_data(choices_too=False)
        if self.is_at_work or not is_time:
            return self.is_at_work
        self._state.second_pass.is_closed |= is_mapping_done and self._is_enabled
        self.plan()
        while probe := self._next_probe():
            if self._state.probes.begin(probe):
                self._slot.claim(probe.id)
                self._start(plan.script_of(probe, self._session), probe)
                return True
        if is_mapping_done and not self._state.probes.is_all_done:
            self._state.probes.is_all_done = self._slot.is_last_at_work()
            if self._state.checklist.pending_destroying:
                return False  # those items are next
        if is_mapping_done and self._owed():
            self.put_back(settings_too=True)
        elif is_mapping_done and self._state.settings[ExploreSettings].keep_going:
            self._start(walk.walk(self._session), name=_WALKING)
        return self.is_at_work

    def plan(self) -> None:
        """Add the probes that the map now calls for."""
        state = self._state
        if state.probes.planned_at != state.checklist.changes:
            state.probes.planned_at = state.checklist.changes
            plan.plan_probes(state, self._device.disturbances)

    def next_action(self) -> PlannedAction | bool:
        """Return the script's next action or else, as a flag, whether it has used the device."""
        assert self._script is not None
        try:
            return next(self._script) or True
        except StopIteration:
            self._end(Status.DONE, "")
        except Skip as skip:
            self._end(Status.SKIPPED, str(skip))
        return False

    def note_refusal(self, reason: str) -> None:
        self._session.refusal = reason

    def take_problems(self) -> list[Problem]:
        return self._rules.take_problems()

    def next_undoing(self) -> PlannedAction | None:
        """Return the action that ends a condition under which screens differ, if there is one."""
        for verb in filter(lambda verb: verb.changes_screens, self._device.conditions):
            return PlannedAction(Action(verb, text=UNDO), Purpose.PROBE, probe=self._session.probe)
        return None

    def put_back(self, *, settings_too: bool) -> None:
        """Begin a script that ends the conditions and, if asked, restores the app's settings."""
        script = app_settings.put_back if settings_too else Session.end_conditions
        self._start(script(self._session), name=_PUTTING_BACK)

    def put_back_data(self, *, choices_too: bool) -> bool:
        """Begin a script that puts back the existing data. Return whether any was changed."""
        if changes := restoring.due(self._session, choices_too=choices_too):
            script = restoring.put_back_data(self._session, choices_too=choices_too)
            self._start(script, name=_PUTTING_BACK)
        return bool(changes)

    def abandon(self) -> None:
        """Drop the script, because the device has failed or the budget is spent."""
        self._script = self._probe = self._spent = None
        self._session.tour = None

    def budget_spent(self) -> str | None:
        """Return why the run must stop. Near the budget's end, first put back what was changed."""
        budget = self._state.budget
        if not budget.is_limited:
            return None
        for_replays = budget.for_replays()
        if self._spent:
            return budget.spent(for_replays) or (None if self.is_at_work else self._spent)
        budget.owed[self._tracker.record.id] = self._owed()
        # The next action of a probe may be a double tap, or a condition that must be undone.
        spent = budget.spent(for_replays + sum(budget.owed.values()) + self.is_at_work)
        if spent and self._probe:  # a try that the budget cuts short is not held against it
            self._state.probes.update(self._probe, stumbles=self._probe.stumbles)
        if spent and self._owed() and not budget.spent(for_replays):
            self._spent = spent
            self.put_back(settings_too=True)
            return None
        return spent

    @property
    def _is_enabled(self) -> bool:
        return self._state.settings[ProbeSettings].enabled

    def _owed(self) -> int:
        """Return about how many actions it takes to put back what probes have changed."""
        has_changed = self._tracker.record.has_changed_settings
        settings = app_settings.cost_of_putting_back(self._session.settings) if has_changed else 0
        data = restoring.cost_of(restoring.due(self._session, choices_too=True))
        may_edit = self._probe and any(each.is_existing for each in self._session.readings)
        return (
            len(self._device.conditions) + settings + data + restoring.COST_OF_ONE * bool(may_edit)
        )

    def _is_owed_a_share(self) -> bool:
        """Under a budget, probes get half the actions since new screens have become rare."""
        state = self._state
        if not (state.budget.is_limited and self._is_enabled and state.graph.screens):
            return False
        newest = state.graph.screens[next(reversed(state.graph.screens))]
        if state.probes.shared_since is None:
            if state.actions.count - newest.found_at < max(
                _ACTIONS_WITH_NO_NEWS, newest.found_at // 4
            ):
                return False
            state.probes.shared_since = (state.actions.count, state.probes.actions)
        actions, probing = state.probes.shared_since
        return 2 * (state.probes.actions - probing) <= state.actions.count - actions

    def _next_probe(self) -> Probe | None:
        """Return the nearest probe of the first family that has any, within its current tour."""
        probes = self._state.probes
        for family in (each for each in Family if plan.is_on(each, self._state.settings)):
            for stage in probes.stages(family):
                near = (place for place, _ in self._state.atlas.routes(self._session.trail))
                latest = probes.latest_pending(family, stage)
                unreached = (each.screen for each in latest if self._slot.may_take(each.id))
                for place in chain(near, unreached):
                    for probe in probes.pending(family, stage, place):
                        if self._slot.may_take(probe.id):
                            return probe
        return None

    def _start(self, script: Script[None], probe: Probe | None = None, name: str = "") -> None:
        self._script, self._probe = script, probe
        self._session.begin(probe.id if probe else name)
        if probe:
            log.info("Probing %s: %s", self._state.graph.screens[probe.screen].name, probe.label)

    def _end(self, status: Status, reason: str) -> None:
        if self._probe:
            self._state.probes.update(self._probe, status=status, reason=reason)
        if reason:
            log.info("The probe was skipped: %s", reason)
        self._script = self._probe = None
        self._tracker.commit()
