"""Decides the next action of one device, and makes sure that the run comes to an end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.explore.loop.form_filler import FormFiller
from tapwalk.explore.loop.navigator import Navigator
from tapwalk.explore.loop.run_survey import RunSurvey
from tapwalk.explore.loop.strategy_runner import StrategyRunner
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.map.graph import BACK, LAUNCH, NOWHERE, OPEN
from tapwalk.explore.map.routes import Hop
from tapwalk.explore.state.device_group import DeviceSlot
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.strategy import Choice, GoBack, Goto, LookAgain, Repeat, Try, TypeText
from tapwalk.explore.work.checklist import MOST_FAILED_TRIES
from tapwalk.explore.work.earlier_run import Turn
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.explore.work.protection import Protection
from tapwalk.explore.work.revisits import Revisits
from tapwalk.hooks.loader import Offered
from tapwalk.settings.tables import ExploreSettings, PluginSettings
from tapwalk.store.reasons import CHOSEN_TEXT
from tapwalk.store.records import Edge, Hold, Item, Purpose, Rank, Status
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.element import Element

UNREACHABLE = "it was not seen again on any known route"
# These count from when an item last came closer to an outcome. The first two give up a journey:
# one whose hops keep ending elsewhere, and one that never ends. The third blames the strategy.
_MOST_SURPRISES = 10
_MOST_SURPRISES_ON_A_SITE = 4  # where an address leads straight to any page that is still there
_MOST_HOPS = 300
_MOST_CHOICES = 500
_SURPRISES_OF_A_LOOP = 4  # among dialogs, each of which opens another as it closes
_RESTART = PlannedAction(Action(Verb.STOP), Purpose.ROUTE, note="to restart")
_GO_BACK = PlannedAction(Action(Verb.BACK), Purpose.ROUTE, key=BACK)


class Planner:
    """Turns the sources of work, the last of which is the strategy, into single actions.

    At each step `Explorer` calls `review`, `has_work` and `select`. If the choice is out of reach,
    it calls `hop_toward`. Work that cannot be reached is skipped, so every run ends.
    """

    def __init__(
        self,
        device: ManagedDevice,
        state: RunState,
        tracker: Tracker,
        strategy: Offered,
        slot: DeviceSlot,
    ) -> None:
        self._device = device
        self._slot = slot
        self._state = state
        self._checklist = state.checklist
        self._tracker = tracker
        timeout, memory = state.settings[PluginSettings].timeout_s, tracker.record.strategy
        self._strategy = StrategyRunner(strategy, timeout, state.checklist, state.graph, memory)
        self._settings = state.settings[ExploreSettings]
        self._navigator = Navigator(state.checklist, state.graph, slot)
        self._progress = -1
        self._idle_choices = 0
        self._has_restarted = False
        self._filler = FormFiller(state, tracker.record.id)
        self._protection = Protection(state.data, tracker.record.id)
        self._revisits = Revisits(
            state.store, state.checklist, state.graph, state.denied, tracker.record.id
        )
        self._revisit: Hop | None = None
        self._last_resort: Choice | None = None  # what the strategy chose when it was stuck
        self._resigned_at = -1  # the progress at which it last had no such choice
        self._is_launch_due = self._has_launched = False
        self._start_tries: Counter[str] = Counter()

    def review(self, toasts: Callable[[], Sequence[str]]) -> None:
        """Take note of a new look, which may show that a form was refused."""
        self._filler.review(self._tracker.analysis, self._tracker.last, toasts)
        self._revisits.note_seen(self._tracker.screen)

    def has_work(self) -> bool:
        """Return True if this device can reach work.

        The second pass opens once the first is done.
        """
        self._slot.claim(None)
        self._revisit, self._last_resort, self._is_launch_due = None, None, False
        self._navigator.search_from(self._tracker.trail)
        discoveries = len(self._state.graph.screens) + len(self._state.findings.by_id)
        self._state.second_pass.note_progress(discoveries, self._state.actions.count)
        has_text_to_put_back = self._protection.text_to_put_back(self._tracker.analysis)
        is_choosing = self._filler.chooser is not None
        if has_text_to_put_back or is_choosing or self._can_reach_work() or self._unopened_start():
            return True
        if self._begins(Turn.DUDS):
            return self.has_work()
        # Probes make new states without end, and repeat the controls in them by themselves.
        if self._settings.second_pass and not self._state.second_pass.is_closed:
            self._revisit = self._revisits.next_hop(self._navigator.routes())
            if self._revisit:
                return True
            self._state.second_pass.open()
            if self._can_reach_work():
                return True
        if self._has_last_resort():
            return True
        if self._begins(Turn.TRAPS) or self._begins(Turn.SIGN_OUTS):
            return self.has_work()
        if self._owes_launch():
            return True
        if self._slot.is_last_at_work():  # until then, another device may yet find a way
            self._skip_all_pending(UNREACHABLE, Hold.SIGHT)
        return False

    def may_have_work(self) -> bool:
        """Whether any item is pending. Unlike `has_work`, this needs no place on the map."""
        waiting = 0 if self._navigator.offers_destroying else self._checklist.pending_destroying
        return self._checklist.pending_ranks.total() > waiting

    def has_destroying_begun(self) -> bool:
        """Offer the items that destroy data, if it is time. Return True the first time only."""
        is_time = self._state.probes.is_all_done and not self._navigator.offers_destroying
        self._navigator.offers_destroying |= is_time
        return is_time and bool(self._checklist.pending_destroying)

    def give_up(self, reason: str) -> None:
        self._skip_all_pending(reason, None)

    def select(self) -> PlannedAction | Choice:
        """Ask each source of work in turn, and return the first answer.

        A choice to try an item that is within reach comes back as the action that tries it.
        """
        sources = (
            self._text_to_put_back,
            self._choice_in_form,
            self._first_login,
            self._deep_link,
            self._tour_hop,
            self._revisit_hop,
            self._first_launch,
            self._strategy_choice,
        )
        choice = next(filter(None, (source() for source in sources)))
        if isinstance(choice, TypeText | Repeat):
            return self._exactly(choice)
        return (isinstance(choice, Try) and self._action_here(choice.item)) or choice

    def hop_toward(self, choice: Choice) -> PlannedAction | None:
        """Return one hop: BACK, a known edge or a restart.

        If there is no route, skip the items that were wanted and return None.
        """
        if isinstance(choice, GoBack):
            return _GO_BACK
        if isinstance(choice, Goto):
            wanted = self._navigator.work_on(choice.screen)
            hop = self._navigator.hop_to_screen(choice.screen)
        else:
            assert isinstance(choice, Try)
            wanted = [self._checklist.current(choice.item)]
            hop = self._navigator.hop_to_item(wanted[0])
        view = self._tracker.analysis.view
        is_in_loop = (
            self._tracker.surprises >= _SURPRISES_OF_A_LOOP
            and self._tracker.analysis.snapshot.is_popup
        )
        if hop is not None and is_in_loop and not self._has_restarted:
            self._has_restarted = True
            return _RESTART
        most = _MOST_SURPRISES_ON_A_SITE if self._state.graph.arrivals else _MOST_SURPRISES
        is_lost = self._tracker.surprises >= most or self._idle_choices >= _MOST_HOPS
        if hop is not None and is_lost:
            hop, wanted = None, self._navigator.work_on(wanted[0].screen) if wanted else []
        if hop is None:
            lost = (item for item in wanted if not self._navigator.can_try(item, view))
            self._skip(
                [item for item in lost if item.status is Status.PENDING], UNREACHABLE, Hold.SIGHT
            )
            return None
        return self._follow(hop)

    def due_flow(self) -> PlannedAction | None:
        """Return the action that plays a `--before` flow, if one is due on this screen."""
        due = self._tracker.analysis.due
        return self._operate(due.element, Purpose.FLOW) if due else None

    def wait(self) -> None:
        """Note that the last choice had to wait for a login, which is no fault of the strategy."""
        self._navigator.forget_route()
        self._idle_choices -= 1

    def start_over(self) -> None:
        """Forget the route and the filled fields, after the device has failed."""
        self._navigator.forget_route()
        self._filler.forget()

    def abandon(self, planned: PlannedAction, reason: str = "") -> None:
        """Note that an action could not be sent, so that no route relies on it again."""
        self._navigator.forget_route()
        if planned.hop:
            self._tracker.note_missed(planned.hop)
        elif planned.action.verb is Verb.OPEN:
            self._state.graph.add(Edge(NOWHERE, planned.key, NOWHERE, 1, via=reason))

    def _begins(self, turn: Turn) -> bool:
        """Offer the items of a later turn, if there may be any. Return True the first time only."""
        is_due = self._navigator.turn < turn and self._checklist.pending_ranks[Rank.DUD] > 0
        self._navigator.turn = turn if is_due else self._navigator.turn
        return is_due

    def _text_to_put_back(self) -> PlannedAction | None:
        """Some forms save as they are typed in, so existing text is put back at once."""
        analysis = self._tracker.analysis
        if (change := self._protection.text_to_put_back(analysis)) is None:
            return None
        self._state.data.update(change, tries=change.tries + 1)
        self._navigator.forget_route()
        action = Action(Verb.TYPE, analysis.candidates[change.key].element.node, change.before)
        return PlannedAction(action, Purpose.RESTORE, change.label, change.key)

    def _choice_in_form(self) -> PlannedAction | LookAgain | None:
        """Finish with the list or the picker that was opened to fill a form."""
        chooser, analysis = self._filler.chooser, self._tracker.analysis
        if chooser is None:
            return None
        if option := chooser.next_tap(analysis):
            return self._operate(option, Purpose.FILL)
        self._filler.chooser = None
        return replace(_GO_BACK, purpose=Purpose.FILL) if chooser.is_over(analysis) else LookAgain()

    def _revisit_hop(self) -> PlannedAction | None:
        return self._follow(self._revisit) if self._revisit else None

    def _owes_launch(self) -> bool:
        """A run that began in the middle of the app may yet need the way there from a launch."""
        is_needed = self.may_have_work() or bool(self._state.findings.by_id)
        is_unknown = not (self._has_launched or self._state.graph.edges(NOWHERE, LAUNCH))
        self._is_launch_due = self._settings.from_here and is_needed and is_unknown
        return self._is_launch_due

    def _first_launch(self) -> PlannedAction | None:
        self._has_launched |= self._is_launch_due
        return _RESTART if self._is_launch_due else None

    def _first_login(self) -> PlannedAction | None:
        """Until a login has passed once, nothing else on its screen is tried."""
        due = self._tracker.analysis.due
        return self.due_flow() if due and not self._state.logins.records[due.name].passes else None

    def _deep_link(self) -> PlannedAction | None:
        """Open the next `--start` link. Most lead nowhere until the user is logged in."""
        uri = self._unopened_start()
        is_logged_in = all(login.passes for login in self._state.logins.records.values())
        if uri is None or (not is_logged_in and self._can_reach_work()):
            return None
        self._start_tries[uri] += 1
        self._navigator.forget_route()
        return _opening(uri, Purpose.TRY)

    def _tour_hop(self) -> PlannedAction | None:
        """Make one hop toward a screen of the `--from` run. Only the first device does this."""
        tour = self._state.tour
        hop = tour and self._slot.is_first and tour.next_hop(self._tracker.trail)
        if not hop:
            return None
        self._navigator.forget_route()
        return self._action_for(hop)

    def _strategy_choice(self) -> Choice | PlannedAction:
        if self._progress != self._checklist.attempts:
            self._progress = self._checklist.attempts
            self._idle_choices = self._tracker.surprises = 0
            self._has_restarted = False
        self._idle_choices += 1
        if self._idle_choices > _MOST_CHOICES:
            raise self._strategy.fault(f"made {_MOST_CHOICES} choices without trying anything")
        survey = self._survey()
        choice = self._last_resort
        if choice is None:
            if self._state.limits.suspects_trap(survey.screen):
                return GoBack()
            here = self._navigator.work_in(self._tracker.analysis.view)
            # A form is sent as it stands before other repeats change it: no way may lead back.
            as_it_stands = (item for item in here if item.state and item.is_submit)
            submit = self._filler.unfinished(here) or next(as_it_stands, None)
            if not submit and (step := self._filler.step_to_enable(self._tracker.analysis)):
                return self._operate(step, Purpose.FILL)
            choice = Try(submit) if submit else self._strategy.choose(survey)
        if isinstance(choice, Try):
            self._slot.claim(choice.item.id)
        self._tracker.record = replace(self._tracker.record, strategy=self._strategy.memory)
        return choice

    def _has_last_resort(self) -> bool:
        """Ask a strategy that is stuck. If it has no idea, ask again only after some progress."""
        if self._resigned_at != self._checklist.attempts:
            self._last_resort = self._strategy.choose_when_stuck(self._survey())
            self._tracker.record = replace(self._tracker.record, strategy=self._strategy.memory)
            self._resigned_at = -1 if self._last_resort else self._checklist.attempts
        return self._last_resort is not None

    def _exactly(self, choice: TypeText | Repeat) -> PlannedAction:
        """Return the very action that the strategy asks for, with no form filled before it."""
        self._navigator.forget_route()
        item = choice.item
        element = self._tracker.analysis.candidates[item.key].element
        if isinstance(choice, Repeat):
            return self._operate(element, Purpose.TRY, item)
        self._state.chosen_texts[self._state.atlas.place(item.screen), item.key] = choice.text
        return replace(self._operate(element, Purpose.TRY, item), note=CHOSEN_TEXT)

    def _action_here(self, item: Item) -> PlannedAction | None:
        """Return the action that tries an item or fills its form, if the item is within reach."""
        item, analysis = self._checklist.current(item), self._tracker.analysis
        if item.status is not Status.PENDING or not self._navigator.can_try(item, analysis.view):
            return None
        self._navigator.forget_route()
        element = analysis.candidates[item.key].element
        if step := self._filler.step_before(element, analysis, item):
            return self._operate(step, Purpose.FILL)
        self._filler.note_submit(item, element, analysis)
        return self._operate(element, Purpose.TRY, item)

    def _unopened_start(self) -> str | None:
        starts = (uri for uri in self._settings.start if self._start_tries[uri] < MOST_FAILED_TRIES)
        return next((u for u in starts if not self._state.graph.edges(NOWHERE, OPEN + u)), None)

    def _follow(self, hop: Hop) -> PlannedAction:
        analysis, graph = self._tracker.analysis, self._state.graph
        candidate = analysis.candidates.get(hop.key)
        is_guess = not graph.was_tried(hop.source, hop.key)
        field = candidate and is_guess and self._filler.step_before(candidate.element, analysis)
        if field:
            # Fill the form first. The guess then applies to the filled view, and not to this one.
            graph.mark_missed(hop.source, hop.key, hop.target)
            return self._operate(field, Purpose.FILL)
        return replace(self._action_for(hop), hop=hop)

    def _action_for(self, hop: Hop) -> PlannedAction:
        if hop.key == BACK:
            return _GO_BACK
        if hop.key == LAUNCH:
            return _RESTART
        if stage := self._state.setups.stages.get(hop.key):
            self._filler.forget()
            return PlannedAction(Action(Verb.FLOW), Purpose.FLOW, stage.setup, hop.key)
        if hop.source == NOWHERE:
            address = hop.key.removeprefix(OPEN)
            self._state.graph.arrivals.pop(address, None)  # until it is seen to lead there again
            self._filler.forget()
            return _opening(address, Purpose.ROUTE)
        return self._operate(self._tracker.analysis.candidates[hop.key].element, Purpose.ROUTE)

    def _operate(
        self, element: Element, purpose: Purpose, item: Item | None = None
    ) -> PlannedAction:
        text = self._filler.text_for(element, self._tracker.analysis)
        if item is None:  # an action on a route can settle an item too
            view = self._tracker.analysis.view
            item = next((i for i in self._navigator.work_in(view) if i.key == element.key), None)
        if item is not None:
            self._slot.claim(item.id, also=True)
        action = Action(element.verb, element.node, text)
        return PlannedAction(action, purpose, element.label, element.key, item)

    def _survey(self) -> RunSurvey:
        return RunSurvey(self._navigator, self._state, self._tracker, self._device)

    def _can_reach_work(self) -> bool:
        survey = self._survey()
        return self.may_have_work() and (survey.heading or next(survey.nearby(), None)) is not None

    def _skip_all_pending(self, reason: str, hold: Hold | None) -> None:
        for screen in self._checklist.screens_with_work():
            pending = self._checklist.pending(screen)
            is_waiting = hold and not self._navigator.offers_destroying
            due = [item for item in pending if not (is_waiting and item.destroys)]
            self._skip(due, reason, hold)

    def _skip(self, items: list[Item], reason: str, hold: Hold | None) -> None:
        self._checklist.skip(items, reason, hold)
        for item in items:  # or it could be reopened and lost for ever
            self._checklist.record_failed_try(item, reason)


def _opening(uri: str, purpose: Purpose) -> PlannedAction:
    return PlannedAction(Action(Verb.OPEN, text=uri), purpose, uri, OPEN + uri)
