"""Probes that play the flow of a user's `whenever` rule."""

from __future__ import annotations

from tapwalk.explore.probes.controls import scroll_until
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.travel import go_to
from tapwalk.store.records import Probe
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import mentions


def play_rule(session: Session, probe: Probe) -> Script[None]:
    rule = session.state.extensions.named("flow_rules").get(probe.value)
    if rule is None:
        raise Skip(f"no plugin has the rule {probe.value} now")
    yield from go_to(session, probe.screen)
    text = rule.call.shows
    if not (yield from scroll_until(session, lambda: shows(session.analysis.snapshot, text))):
        raise Skip(f'"{text}" was not showing there any more')
    yield from session.play_rule(rule.name, rule.call, probe.id)


def shows(snapshot: Snapshot, text: str) -> bool:
    return any(mentions(node.wording, text) for node in snapshot.nodes)
