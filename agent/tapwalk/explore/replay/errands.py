"""Finds the changes that a run had made to the app's data, and ranks them as causes of a bug."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import urlsplit

from tapwalk.explore.map.flow_builder import DraftStep
from tapwalk.explore.probes.setting_list import Setting
from tapwalk.explore.replay.history import Deed
from tapwalk.explore.work.atlas import Atlas, kind_of_row
from tapwalk.store.records import FAULTS, Rank, Result
from tapwalk.ui import vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.slips import slip_in
from tapwalk.ui.text import mentions, words

Errand = tuple[Deed, ...]
"""The deeds of one change, such as filling a form and submitting it."""

_INPUTS = (Verb.TAP, Verb.LONG_TAP, Verb.ENTER, Verb.DOUBLE_TAP, Verb.DRAG)
_SHORTEST_NAME = 3


def names(step: DraftStep, text: str) -> bool:
    """Whether a step's target says a text that was typed."""
    said = (step.written.get("on", {}).get(key, "") for key in ("text", "row", "desc"))
    return len(text.strip()) >= _SHORTEST_NAME and any(mentions(each, text) for each in said)


class Errands:
    """The errands among some deeds, oldest first."""

    def __init__(self, deeds: Sequence[Deed], atlas: Atlas) -> None:
        self._atlas = atlas
        self._all = list(self._among(deeds))
        first_at = {urlsplit(deed.sent.address).path: deed for deed in reversed(deeds)}
        submits = {errand[-1]: errand for errand in self._all if errand[-1].is_submit}
        # A page that was first seen as a form's answer was made by that form.
        self._makers_of_pages = {
            path: submits[deed]
            for path, deed in first_at.items()
            if deed in submits and any(map(str.isdigit, path))
        }

    def maker_of(self, step: DraftStep, before: Deed) -> Errand:
        """Return the errand that made the row which a step names, if the run made it."""
        if step.verb == "open":
            maker = self._makers_of_pages.get(urlsplit(step.address).path, ())
            return maker if maker and maker[-1].sent.id < before.sent.id else ()
        if not (kind_of_row(step.key) or step.address or step.verb == "scroll_to"):
            return ()

        def fit(errand: Errand) -> int:
            typed = (deed.sent.text for deed in errand if deed.sent.verb is Verb.TYPE)
            return max((len(text) for text in typed if names(step, text)), default=0)

        def likelihood(errand: Errand) -> tuple[int, bool, bool, bool, bool]:
            """A form that closes has probably made something, named by its first field."""
            last, listing = errand[-1], self._atlas.place(step.screen)
            return (
                fit(errand),
                last.way != last.way_after,
                last.sent.verb is Verb.TAP,
                any(stop.place == listing for stop in last.way_after[-1:]),
                names(step, errand[0].sent.text),
            )

        return max(filter(fit, reversed(self.before(before))), key=likelihood, default=())

    def through_rows_of(self, deeds: Sequence[Deed]) -> list[Errand]:
        """Return the forms that were submitted for the very things that these deeds act on."""
        things = set(map(self._thing_of, deeds)) - {""}
        submits = (errand for errand in self._all if errand[-1].is_submit)
        return [errand for errand in submits if self._thing_of(errand[-1]) in things]

    def before(self, deed: Deed) -> list[Errand]:
        return [errand for errand in self._all if errand[-1].sent.id < deed.sent.id]

    def changing(self, settings: Iterable[Setting], before: Deed) -> list[Errand]:
        """Return the errands that gave these settings other values than the run found."""
        errands, changed = self.before(before), []
        for setting in settings:
            keys = {
                (self._atlas.place(i.screen), i.key) for i in setting.options or [setting.control]
            }
            own = [errand for errand in errands if self._kind_of(errand, by_row=False) in keys]
            if own and setting.found not in (
                own[-1][-1].sent.step.get("checked"),
                own[-1][-1].item,
            ):
                later = (errand[-1] for errand in errands[errands.index(own[-1]) :])
                saves = [
                    d
                    for d in later
                    if d.way[-1].place == setting.place and vocabulary.SAVE.find(d.sent.label)
                ]
                changed.append((*own[-1], *saves[:1]))
        return sorted(changed, key=lambda errand: errand[0].sent.id)

    def likeliest_first(self, tail: Sequence[Deed]) -> list[list[Errand]]:
        """Return the errands before a finding by kind, each kind with its newest last.

        Likeliest are those on a screen of the finding's way or that lead back to one, and those
        whose words that screen shares.
        """
        kinds: defaultdict[object, list[Errand]] = defaultdict(list)
        for errand in self.before(tail[0]):
            slips = [slip_in(deed.sent.text) for deed in errand if deed.sent.verb is Verb.TYPE]
            kinds[self._kind_of(errand), next(filter(None, slips), None)].append(errand)
        final = tail[-1]
        near = {stop.place for stop in (*final.way[-1:], *final.way_after[-1:])}
        near |= {stop.place for stop in final.way[-2:] if self._atlas.is_popup(final.way[-1].place)}
        said = {
            word
            for word in words(final.steps[-1].sentence if final.steps else "").split()
            if len(word) > _SHORTEST_NAME
        }

        def likelihood(errands: list[Errand]) -> tuple[int, int]:
            deed = errands[-1][-1]
            places = {stop.place for stop in (*deed.way[-1:], *deed.way_after[-1:])}
            signs = (
                bool(places & near),
                bool(places & near),
                bool(said & set(words(deed.sent.label).split())),
                deed.is_submit and deed.sent.verb is Verb.TAP,
                deed.sent.result is not Result.NO_CHANGE,
            )
            return sum(signs), deed.sent.id

        return sorted(kinds.values(), key=likelihood, reverse=True)

    def _thing_of(self, deed: Deed) -> str:
        """Return the path of a deed's page, or the words of the last row of data on its way."""
        if deed.is_by_address and len(deed.way) > 1:
            return urlsplit(deed.way[1].steps[0].address).path
        steps = (step for step in deed.steps_from_launch if not self._atlas.is_popup(step.screen))
        rows = [step.key for step in steps if kind_of_row(step.key) and step.led_to != step.screen]
        return rows[-1].partition(" in ")[2] if rows else ""

    def _kind_of(self, errand: Errand, *, by_row: bool = True) -> tuple[str, str]:
        sent, item = errand[-1].sent, errand[-1].item
        is_data = by_row and item and item.series and not self._atlas.is_popup(sent.screen)
        return self._atlas.place(sent.screen), kind_of_row(sent.key) if is_data else sent.key

    def _among(self, deeds: Sequence[Deed]) -> Iterator[Errand]:
        for deed in deeds:
            sent, item = deed.sent, deed.item
            is_field = self._atlas.item(sent.screen, f"{Verb.TYPE} {sent.key.partition(' ')[2]}")
            if sent.verb not in _INPUTS or sent.result in FAULTS or not deed.way:
                continue
            if deed.is_submit:
                entered = (d for d in deed.visit if d.sent.verb in (Verb.TYPE, Verb.TAP))
                yield (*(each for each in entered if not each.is_submit), deed)
            elif not (deed.leads_on or is_field or (item and item.rank is Rank.LEAVING)):
                yield (deed,)
