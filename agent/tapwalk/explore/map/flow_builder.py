"""Builds flows that lead from a launch to a finding or a screen, out of what a run has done."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, groupby, takewhile
from typing import Any

from tapwalk.explore.map.graph import LAUNCH, NOWHERE, Graph
from tapwalk.explore.map.routes import Commits, Hop
from tapwalk.explore.map.taken_paths import TakenPaths
from tapwalk.flows.file import flow_text, step_from
from tapwalk.flows.format import Step
from tapwalk.store.cache import Cache
from tapwalk.store.database import Store
from tapwalk.store.reasons import BEGUN_ON, CHOSEN_TEXT
from tapwalk.store.records import (
    FAULTS,
    IS_FLIP,
    STAGE,
    ActionRecord,
    Finding,
    Frame,
    Handler,
    Item,
    Login,
    Purpose,
    Result,
    Run,
    Stage,
)
from tapwalk.ui.action import Verb
from tapwalk.ui.slips import slip_in
from tapwalk.ui.text import one_line

LONGEST_HISTORY = 300  # actions
_MOST_OCCURRENCES = 50
_WITH_NO_TARGET = {  # for each step, how to word it and its undoing
    "back": ["press Back"],
    "forward": ["press Forward"],
    "reload": ["reload the page"],
    "background": ["go Home, and return"],
    "kill": ["go Home, have the app's process killed, and return"],
    "revoke": ["go Home, revoke the app's permissions, and return"],
    "rotate": ["rotate the display", "rotate the display back"],
    "offline": ["go offline", "go online again"],
    "dark_mode": ["switch to dark mode", "leave dark mode"],
    "large_font": ["enlarge the font", "restore the font"],
    "narrow_window": ["narrow the window", "widen the window again"],
    "sample_files": ["have pickers answered with a sample file", "take the sample files away"],
}


@dataclass(frozen=True, slots=True)
class DraftStep:
    """One step of a flow that is being built, with the place on the map where it was taken."""

    written: Mapping[str, Any]  # as it stands in a flow
    sentence: str
    screen: str = NOWHERE  # the screen that it is taken on
    key: str = ""
    view: str = NOWHERE
    is_first_run: bool = False  # only a fresh install needs it
    led_to: str = NOWHERE  # a screen
    address: str = ""  # of the page that it led to

    @property
    def verb(self) -> str:
        return str(self.written.get("do"))

    @property
    def is_launch(self) -> bool:
        return self.written == {"do": "launch"}

    @property
    def login(self) -> str | None:
        verb, _, name = self.key.partition(" ")
        return name if verb == Verb.FLOW else None

    @property
    def is_stage(self) -> bool:
        return self.key.startswith(STAGE)

    @property
    def is_start(self) -> bool:
        return self.sentence.startswith(BEGUN_ON)

    def switched(self, is_on: bool) -> DraftStep:
        return replace(self, written={**self.written, "checked": is_on})


FlowDraft = list[DraftStep]
Switches = dict[tuple[str, str], tuple[ActionRecord, bool]]
"""For each switch, by its screen and key: the first tap on it, and whether it is to be on."""


def opening_step(address: str, led_to: str) -> DraftStep:
    written = {"do": "open", "url": address}
    return DraftStep(written, f"Open {address}", led_to=led_to, address=address)


def _needs_wrapping(step: DraftStep) -> bool:
    return step.is_first_run and not (step.login or step.is_stage)


def _sentence_of(stage: Stage) -> str:
    first, last = stage.paths[0], stage.paths[-1]
    steps = f"step {first}" if len(stage.paths) == 1 else f"steps {first} to {last}"
    return f"Play {steps} of {stage.setup}"


class FlowBuilder:
    """Builds drafts of flows from the map and the history of actions, and writes them as TOML.

    It reads actions from the store, so they must be committed first, and it keeps the routes that
    it has found, so the map must not change while it is used. Findings, `goto` and the report use
    it. `place` gives one name to screens that differ only in their data.
    """

    def __init__(
        self,
        store: Store,
        graph: Graph,
        place: Callable[[str], str] = str,
        *,
        for_fresh_data: bool = False,
    ) -> None:
        self._new_paths = partial(TakenPaths, graph, for_fresh_data=for_fresh_data)
        self._store = store
        self._place = place
        self._graph = graph
        run = store.only(Run)
        self._app, self._is_from_here = run.app, run.settings.get("explore", {}).get("from_here")
        self.launch = DraftStep({"do": "launch"}, f"Launch {self._app}")
        self._paths: dict[tuple[str, ...], TakenPaths] = {}  # by the views that they start from
        self._hop_steps = Cache[Hop, FlowDraft](lambda hop: list(self._steps_of(hop)))

    def occurrences(self, finding: Finding) -> list[ActionRecord]:
        """Return the actions that set a finding off."""
        numbers = finding.actions[:_MOST_OCCURRENCES]
        return self._actions(f"id in ({', '.join('?' * len(numbers))})", *numbers)

    def with_draft(self, finding: Finding, draft: FlowDraft, *, oracles: Sequence[str]) -> Finding:
        """Return the finding with a flow. These oracles are to judge it when it is played."""
        top = {"oracles": list(oracles)} if oracles else {}
        flow = self.text(draft, f"Reproduces: {finding.error}", **top)
        frames = tuple(Frame(step.screen, step.key) for step in draft)
        return replace(finding, steps=tuple(s.sentence for s in draft), flow=flow, frames=frames)

    def to_action(self, sent: ActionRecord) -> FlowDraft:
        if not sent.view:
            return self.history(sent)
        draft = self._route({sent.view})
        last = self.step_of(sent)
        return [*draft, last] if draft and last else self.history(sent)

    def to_any_of(self, screens: Collection[str]) -> FlowDraft | None:
        return self._route({view.id for each in screens for view in self._graph.views_of[each]})

    def logged_in(self, before: int) -> FlowDraft:
        """Return a launch, and the way through the logins that the run had needed by an action."""
        latest = "id = (select max(id) from actions where view != '' and id <= ?)"
        first = "id = (select min(id) from actions where key like 'flow %') and id < ?"
        here = (self._from_launch({s.view}) or [] for s in self._actions(latest, before))
        # A site may have the same pages for those who are logged in, so that no route needs it.
        for draft in chain(here, map(self.to_action, self._actions(first, before))):
            if logins := [place for place, step in enumerate(draft) if step.login]:
                return draft[: logins[-1] + 1]
        return [self.launch]

    def history(self, last: ActionRecord, *, launches: int = 1) -> FlowDraft:
        """Return what one device did up to an action, from so many fresh launches before it."""
        draft: FlowDraft = []
        is_down = False
        for sent in self._before(last):
            step = self.step_of(sent)
            is_down &= step is None or step.written != self.launch.written
            has_ended_app = sent.result in FAULTS and sent.led_to not in self._graph.screens
            is_down |= has_ended_app and sent.id != last.id
            if step and not is_down:
                draft.append(step)
        starts = [place for place, step in enumerate(draft) if step.written == self.launch.written]
        if not starts:
            return [self.launch, *self.start(draft[0] if draft else None), *draft]
        return self.with_first_run(draft[starts[-launches:][0] :])

    def start(self, first: DraftStep | None) -> FlowDraft:
        """Return what stands for the unknown way to a first step, if `--from-here` began there."""
        screen = next(iter(self._graph.screens.values()), None)
        if not (self._is_from_here and screen):
            return []
        if first and (first.is_launch or (first.screen or first.led_to) != screen.id):
            return []
        written = {"do": "expect", "screen": screen.id}
        return [DraftStep(written, f"{BEGUN_ON}{screen.name}", led_to=screen.id)]

    def after_setups(self, draft: FlowDraft, last: ActionRecord) -> FlowDraft | None:
        """Return a draft with the set-ups in front, since what they did may not show anywhere."""
        firsts = (
            "select min(id) from actions where key like ? and device = ? and id < ? group by key"
        )
        sent = self._actions(f"id in ({firsts})", f"{STAGE}%", last.device, last.id)
        rest = [step for step in draft if step.login or not step.is_first_run]
        return [*self.history(sent[-1], launches=LONGEST_HISTORY), *rest] if sent else None

    def without_idle_loops(self, draft: FlowDraft, commits: Commits) -> FlowDraft:
        """Drop each stretch that returns to its view without touching a switch or a form."""
        kept: FlowDraft = []
        fixed = 0  # the steps before this place may have changed state, and so must stay
        for step in draft:
            views = [old.view for old in kept[fixed:]]
            if step.view and step.view in views:
                del kept[fixed + views.index(step.view) :]
            kept.append(step)
            if step.written.get("do") in ("type", "launch", "if", "run") or commits(
                step.screen, step.key
            ):
                fixed = len(kept)
        return kept

    def switches(self, only: Container[tuple[str, str]] | None = None) -> Switches:
        """Return the switches that the run has left changed, or else these as if it had."""
        found: Switches = {}
        for sent in self._actions(IS_FLIP):
            first, _ = found.get((sent.screen, sent.key), (sent, None))
            found[sent.screen, sent.key] = (first, sent.step["checked"])
        if only is not None:
            return {
                name: (tap, tap.step["checked"]) for name, (tap, _) in found.items() if name in only
            }
        return {name: both for name, both in found.items() if both[0].step["checked"] == both[1]}

    def setting(self, switches: Switches) -> Iterator[FlowDraft]:
        """Yield a draft for each screen, which sets the switches that are on it."""
        draft: FlowDraft = []
        for sent, is_on in sorted(switches.values(), key=lambda each: (each[0].screen, each[0].id)):
            *route, tap = self.to_action(sent)
            if draft and not self._shows(draft[-1], sent):
                yield draft
                draft = []
            draft = draft or [step for step in route if "checked" not in step.written]
            draft.append(replace(tap.switched(is_on), sentence=self._sentence(sent, is_on)))
        if draft:
            yield draft

    def steps(self, draft: FlowDraft) -> list[Step]:
        """Convert a draft to steps.

        Those that only a fresh install needs are wrapped in an `if`. A popup can come at any time,
        so each step is followed by the handlers that the run has had to play.
        """
        if any(step.is_start for step in draft[1:2]):
            draft = [replace(draft[0], written={"do": "launch", "restart": False}), *draft[1:]]
        written: list[Mapping[str, Any]] = []
        handlers = [
            handler.step | {"optional": True, "timeout_seconds": 0, "note": f"Play {handler.id}"}
            for handler in self._store.select(Handler, "plays > 0")
        ]
        for is_wrapped, steps in groupby(draft, _needs_wrapping):
            run: list[Mapping[str, Any]] = []
            for step in steps:
                doubt = {"optional": True} if step.is_stage and step.is_first_run else {}
                run.append({**step.written, **doubt, "note": step.sentence})
                run += handlers if step.verb != "expect" else ()
            trigger = run[0].get("on", {})
            if is_wrapped and trigger and "point" not in trigger:
                run = [{"do": "if", "on": trigger, "note": "On a first run only", "then": run}]
            written += run
        return list(map(step_from, written))

    def text(self, draft: FlowDraft, heading: str, *more: Step, **keys: object) -> str:
        top = {"app": self._app, "answer_permissions": True, **keys}
        return flow_text(top, [*self.steps(draft), *more], heading)

    def _actions(self, where: str, *values: object) -> list[ActionRecord]:
        return list(self._store.select(ActionRecord, where, *values))

    def _shows(self, step: DraftStep, sent: ActionRecord) -> bool:
        view = self._graph.views.get(step.view)
        return view is not None and view.screen == sent.screen and sent.key in view.keys

    def _before(self, last: ActionRecord) -> list[ActionRecord]:
        return self._actions(
            "id in (select id from actions where id <= ? and device = ? and purpose != ? "
            "and result != ? order by id desc limit ?)",
            *(last.id, last.device, Purpose.CHECK, Result.NOT_DELIVERED, LONGEST_HISTORY),
        )

    @cached_property
    def _starts(self) -> list[str]:
        """The views that a launch has led to, beginning with the run's first."""
        return [edge.target for edge in self._graph.edges(NOWHERE, LAUNCH) if edge.target]

    def _route(self, goals: Collection[str]) -> FlowDraft | None:
        route = self._from_launch(goals) or min(self._by_links(goals), key=len, default=None)
        return route or self._by_address(goals)

    def _by_address(self, goals: Collection[str]) -> FlowDraft | None:
        """A page may have looked as it did only when the run had loaded it by its address."""
        addresses = self._addresses
        if (found := self._search(list(addresses), goals)) is None:
            return None
        goal, hops = found
        start = hops[0].source if hops else goal
        screen = self._graph.screens[self._graph.screen_of(start)]
        opening = opening_step(addresses[start], screen.id)
        return [*self.logged_in(screen.found_at), opening, *self._steps_along(hops)]

    @cached_property
    def _addresses(self) -> dict[str, str]:
        return {view: address for address, view in self._graph.arrivals.items()}

    def _by_links(self, goals: Collection[str]) -> Iterator[FlowDraft]:
        """Yield routes from each deep link, after any login that the run had needed first."""
        for key in filter(lambda key: key != LAUNCH, self._graph.sources(NOWHERE)):
            arrivals = [edge.target for edge in self._graph.edges(NOWHERE, key) if edge.target]
            if found := self._search(arrivals, goals):
                for sent in self._actions("key = ?", key)[:1]:
                    link = DraftStep(sent.step, self._sentence(sent))
                    yield [*self.logged_in(sent.id), link, *self._steps_along(found[1])]

    def _from_launch(self, goals: Collection[str]) -> FlowDraft | None:
        """Prefer a route from the run's first launch, because a fresh install starts there too."""
        for starts in (self._starts[:1], self._starts[1:]):
            if found := self._search(starts, goals):
                goal, hops = found
                steps = self._marked(self._steps_along(hops), self._graph.screen_of(goal))
                return [self.launch, *steps]
        return None

    def with_first_run(self, draft: FlowDraft) -> FlowDraft:
        """Add the welcome or the login that a fresh install shows before a history begins."""
        goals = {view for view in self._graph.views if draft[1:] and self._offers(view, draft[1])}
        _, hops = (goals and self._search(self._starts[:1], goals)) or (NOWHERE, [])
        if not hops:
            return [draft[0], *self._marked(draft[1:], NOWHERE)] if self._starts else draft
        welcome = [replace(step, is_first_run=True) for step in self._steps_along(hops)]
        return [draft[0], *welcome, *draft[1:]]

    def _marked(self, steps: FlowDraft, goal: str) -> FlowDraft:
        """Mark the steps that only a first run needs: those before the screen of later launches."""
        first = self._place_of(self._starts[0])
        later = [view for view in self._starts if self._place_of(view) != first]
        places = enumerate([*steps, DraftStep({}, "", goal)])
        offered = (n for n, step in places if any(self._offers(v, step) for v in later))
        skipped = next(offered, 0) if later else 0
        return [*(replace(step, is_first_run=True) for step in steps[:skipped]), *steps[skipped:]]

    def _offers(self, view: str, step: DraftStep) -> bool:
        """Whether a step can be taken in a view. One login can be due on several screens."""
        is_due = step.login is not None and step.key in self._graph.views[view].keys
        return is_due or self._place_of(view) == self._place(step.screen)

    def _place_of(self, view: str) -> str:
        return self._place(self._graph.screen_of(view))

    def _search(
        self, starts: Sequence[str], goals: Collection[str]
    ) -> tuple[str, list[Hop]] | None:
        if (name := tuple(starts)) not in self._paths:
            self._paths[name] = self._new_paths(starts)
        return self._paths[name].to(goals)

    def _steps_along(self, hops: list[Hop]) -> FlowDraft:
        return [step for hop in hops for step in self._hop_steps[hop]]

    def _steps_of(self, hop: Hop) -> Iterator[DraftStep]:
        """Yield the action that travelled an edge, and any that returned from another app."""
        where = "view = ? and key = ? and result != 'not delivered'"
        tries = self._actions(where, hop.source, hop.key)
        goal = self._graph.screen_of(hop.target)
        # As on the run's own routes, a field gets the text that the strategy last chose for it.
        tries = [sent for sent in tries if sent.note == CHOSEN_TEXT][-1:] or tries
        if sent := min(tries, key=lambda sent: sent.led_to != goal, default=None):
            where = "id > ? and id < ? and device = ?"
            after = self._store.select(ActionRecord, where, sent.id, sent.id + 50, sent.device)
            detour = takewhile(lambda other: not other.screen, after)
            yield from filter(None, map(self.step_of, [sent, *detour]))

    def moved(self, step: DraftStep, screen: str) -> DraftStep:
        """Return a step as it is taken on another screen that has the same control."""
        screens = self._graph.screens
        if step.screen not in screens:
            return step
        old, new = (f"On {screens[each].name}," for each in (step.screen, screen))
        return replace(step, screen=screen, sentence=step.sentence.replace(old, new, 1))

    @property
    def first_screen(self) -> str:
        return self._graph.screen_of(self._starts[0]) if self._starts else NOWHERE

    def step_that_tried(self, item: Item) -> DraftStep | None:
        return next(map(self.step_of, self._actions("id = ?", item.action)), None)

    def step_of(self, sent: ActionRecord) -> DraftStep | None:
        step = DraftStep(sent.step, self._sentence(sent), sent.screen, sent.key, sent.view)
        step = replace(step, led_to=sent.led_to, address=sent.address)
        if step.login:
            logins = self._store.select(Login, "id = ?", step.login)
            played = (replace(step, written=x.step, sentence=f"Play {x.id}") for x in logins)
            return next(played, None)
        for stage in self._store.select(Stage, "id = ?", sent.key) if step.is_stage else ():
            if stage.paths:
                return replace(step, written=stage.step, sentence=_sentence_of(stage))
        return step if sent.step else None

    def _sentence(self, sent: ActionRecord, is_on: bool | None = None) -> str:
        verb, step = sent.verb, sent.step
        if verb is Verb.LAUNCH:
            return self.launch.sentence if step == self.launch.written else "Return to the app"
        if verb is Verb.OPEN:
            return f"Open {sent.label}"
        is_on = step.get("checked") if is_on is None else is_on
        if step.get("do") in _WITH_NO_TARGET:
            what = _WITH_NO_TARGET[step["do"]][bool(step.get("undo"))]
        elif verb is Verb.TYPE and "value" in step and (slip := slip_in(sent.text)):
            what = f'type "{one_line(sent.text, 40)}" into "{sent.label}", so that it {slip.phrase}'
        elif verb is Verb.TAP_AND_BACK:
            what = f'tap "{sent.label}", and press Back at once'
        else:
            spoken = verb.spoken if is_on is None else f"switch {'on' if is_on else 'off'}"
            what = f'{spoken} "{sent.label}"'
        if verb.is_condition or (sent.screen and sent.screen not in self._graph.screens):
            return what[:1].upper() + what[1:]
        screen = self._graph.screens.get(sent.screen)
        return f"On {screen.name}, {what}" if screen else f"In the other app, {what}"
