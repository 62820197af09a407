"""The guard's built-in rules, which decide whether operating a control is likely to do harm."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, pairwise

from tapwalk.drive.guard import harms
from tapwalk.drive.guard.dialogs import DialogContext, is_amount
from tapwalk.drive.guard.languages import LanguageRules
from tapwalk.drive.guard.links import harm_in_link
from tapwalk.drive.guard.matching import (
    harm_in,
    harm_in_id,
    harm_in_label,
    harm_in_markup,
    harm_in_run_on,
    is_advert_badge,
)
from tapwalk.store.reasons import FULL_SCREEN_ADVERT, NO_SECRETS, PIN_PAD, STRICT, UNREADABLE
from tapwalk.ui import forms, layout, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node, Role, once_per_node
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import Phrases, id_words, one_line, words
from tapwalk.vision.icon_reader import UNSEEN

_KEY_LABEL = re.compile(r"(?:(?:digit|key|number) )?(\d)(?: [a-z]{3,4})?")
_KEY_ID = re.compile(r"(?:digit|key|num|pin|pad)\D{0,8}(\d)$", re.IGNORECASE)
_KEYS_BESIDE_A_SECRET = 6
_LONGEST_REFUSAL = 4  # words
_CROSSES = ("x", "X", "×", "✕", "✖")
_NEGATION = Phrases("^no, ^dont, ^do not, ^nicht, ^ne pas, ^não, ^не, ^不, ^暂不, しない$")
_ICON_HARMS = {
    "bin": "deleting: the icon of a bin",
    "sign out": "signing out: the icon of a door",
    "send": "sending: the icon for send",
    UNSEEN: "an icon whose picture could not be taken",
}


class BuiltinRules:
    """Judges the controls of one window by their words, ids, links and surroundings.

    `Guard` creates one for each snapshot. Each `_to_...` method gives its objections to one kind
    of input, and None where it has none.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        assert snapshot.front is not None
        self._window = window = snapshot.front
        self._activity = snapshot.activity
        self._icons = snapshot.icons
        self._nodes = list(window.active.walk())
        self._fields_by_form = forms.fields_by_form(window.active)
        self._context = DialogContext(window)
        self._language = LanguageRules(window, snapshot.address)

    def objections(self, verb: Verb, node: Node) -> Iterator[str]:
        """Yield every objection to an input, the plainest first."""
        if verb is Verb.TYPE:
            found: Iterable[str | None] = [self._to_typing(node)]
        elif verb is Verb.ENTER:
            found = chain([self._to_typing(node)], self._to_submitting(node))
        elif verb.is_scroll:
            found = [self._to_swiping_rows] if _is_across_rows(verb, node) else []
        elif verb is Verb.HOVER:
            return
        elif verb is Verb.DRAG:
            found = chain([self._to_swiping_rows, _to_dropping(node)], self._to_tapping(node))
        else:
            found = [] if node.role is Role.FIELD else self._to_tapping(node)
        yield from filter(None, found)
        if (language := self._language.unreadable) and self._may_act(verb, node):
            yield f"{UNREADABLE}: {language}"

    def _may_act(self, verb: Verb, node: Node) -> bool:
        """Whether it may do more than lead somewhere, whatever it says."""
        if self.strict_objection(verb, node):
            return True
        is_entry = self._window.kind is WindowKind.POPUP or self._language.is_in_menu(node)
        is_command = node.role is Role.BUTTON or (is_entry and not node.link)
        is_harmless = layout.is_tab(node) or forms.is_leaving(node) or node.role is Role.FIELD
        return is_command and not (
            verb.is_scroll or is_harmless or vocabulary.MENU.find(node.label)
        )

    def strict_objection(self, verb: Verb, node: Node) -> str | None:
        """Object to whatever may change the app's data, whether it looks harmful or not."""
        if verb.is_scroll:
            is_across = _is_across_rows(verb, node)
            return f"{STRICT}: a swipe across a row can act on it" if is_across else None
        if verb is Verb.HOVER or (verb is not Verb.ENTER and node.role is Role.FIELD):
            return None
        if node.drop and verb is Verb.DRAG and node.role is not Role.SLIDER:
            return f"{STRICT}: it moves something"
        if forms.is_upload(node.short_class):
            return f"{STRICT}: it uploads a file"
        # A row's switch may take touches itself, and the row flip it all the same.
        holds_switch = layout.is_control(node) and any(p.role is Role.TOGGLE for p in node.walk())
        is_switch = forms.flips(node) or holds_switch or node.role is Role.SLIDER
        if is_switch and not layout.is_tab(node):
            return f"{STRICT}: it flips a switch"
        if _is_dropdown(node):
            return f"{STRICT}: it changes a choice"
        submits = node.submits or (not forms.is_leaving(node) and self._may_submit(verb, node))
        return f"{STRICT}: it submits a form" if submits else None

    def _may_submit(self, verb: Verb, node: Node) -> bool:
        """Whether it may submit something, such as a form of choices or a dialog's question."""
        if verb is Verb.ENTER or forms.submits(Element(node, Verb.TAP, "", ""), self._window):
            return True
        if self._context.is_notice or self._declines(node):
            return False
        is_after_choice = self._top_of_choices <= node.bounds.top
        is_button = node.role is Role.BUTTON and not layout.is_in_list(node)
        return bool(
            (is_button and (self._context.is_dialog or is_after_choice))
            or (node.parent is not None and node is _control_after_last_field(node.parent))
            or vocabulary.SAVE.find(node.label)
            or vocabulary.AGREE.find(node.label)
        )

    @cached_property
    def _top_of_choices(self) -> float:
        choices = (node for node in self._nodes if _is_dropdown(node) or _is_tick_box(node))
        return min((node.bounds.top for node in choices), default=math.inf)

    def _to_tapping(self, node: Node) -> Iterator[str | None]:
        if self._is_dismissal(node):
            yield self._to_dismissing(node)
        elif not (self._declines(node) or _is_dropdown(node)):  # opening a dropdown does nothing
            yield self._to_keys(node)
            yield self._to_access(node)
            yield self._to_advert(node)
            yield self._language.objection(node)
            yield from self._own_harms(node)
            yield self._to_running_a_choice(node)
            yield self._to_setting_a_secret(node)
            yield from self._context.objections(node)

    def _is_dismissal(self, node: Node) -> bool:
        """One language's "Cancel" can be another's "Delete". In a row, a cross may delete too."""
        if node.label in _CROSSES:
            return self._window.kind is WindowKind.POPUP and not layout.is_in_list(node)
        return vocabulary.DISMISS.is_whole(node.label) and not harm_in_label(node.label)

    def _to_dismissing(self, node: Node) -> str | None:
        """A Cancel button may cancel a booking, so its id, markup and link are still judged.

        An id such as `cancel_delete` only closes a dialog.
        """
        is_id_dismissive = vocabulary.DISMISS.find(node.id_name)
        # A dialog's buttons take their classes from it: `delete-modal-btn`.
        is_popup = self._window.kind is WindowKind.POPUP
        is_markup_idle = is_popup or vocabulary.DISMISS.find(node.markup)
        return (
            (None if is_id_dismissive else harm_in_id(node))
            or (None if is_markup_idle and "method=" not in node.markup else harm_in_markup(node))
            or harm_in_link(node.link)
        )

    def _declines(self, node: Node) -> bool:
        """In a dialog "Don't delete" declines, but "Don't save" discards."""
        label = node.label.rpartition(",")[2]  # "No, delete it" does not decline
        is_refusal = vocabulary.REFUSE.find(label) and len(label.split()) <= _LONGEST_REFUSAL
        if not (is_refusal and self._context.is_dialog) or harms.UNSAVED.find(label):
            return False
        # One language's "not" is another's article, so only the word before the verb negates it.
        return not harm_in(label) or len(label.split()) <= 2 or bool(_NEGATION.find(label))

    def _own_harms(self, node: Node) -> Iterator[str | None]:
        face = layout.face_of(node, self._window)
        is_wordless = not any(part.wording for part in face)
        # A link to a page, and a row with details, bear the name of what they open.
        is_row = layout.is_in_list(node) and len(layout.texts_of(node)) > 1
        is_name = is_row or (bool(node.link) and not node.submits)
        for part in face + (_words_beside(node) if is_wordless else []):
            yield harm_in_label(part.text, is_name=is_name)
            yield harm_in_label(part.description, is_name=is_name)
            if part is node or (is_wordless and part in face):
                yield harm_in_id(part)
        yield harm_in_link(node.link)
        yield harm_in_markup(node)
        yield self._to_icon(node)
        if node.role is Role.SEEN:
            yield harm_in_label(node.hint)
        if node.role is Role.SEEN or (node.label.isalpha() and not is_name):
            yield harm_in_run_on(node.label)
        if node.role in (Role.BUTTON, Role.SEEN) and harms.AMOUNT.search(node.label):
            yield f'paying: "{one_line(node.label)}"'

    def _to_icon(self, node: Node) -> str | None:
        """A folder called Trash has that word in sight. A button that only bears it deletes."""
        is_bare_button = node.role is Role.BUTTON and not (node.text or layout.is_tab(node))
        is_bin = is_bare_button and harms.BIN.is_whole(node.description)
        return _ICON_HARMS.get("bin" if is_bin else self._icons.get(node.index, ""))

    def _to_setting_a_secret(self, node: Node) -> str | None:
        """A form with nothing but secrets in it, that signs nobody in, changes them."""
        fields = self._fields_by_form.get(node.form) if node.form else None
        is_submit = node.submits and not harms.SIGN_IN.is_whole(node.label)
        if is_submit and fields and all(field.password for field in fields):
            return "changing credentials: its form sets a password"
        return None

    def _to_running_a_choice(self, node: Node) -> str | None:
        """A button such as "Go" does what the dropdown before it shows."""
        dropdown = self._dropdown_before.get(node) if node.role is Role.BUTTON else None
        shown = (part.text for part in dropdown.walk()) if dropdown else ()
        harm = next(filter(None, map(harm_in_label, shown)), None)
        return harm and f"confirms {harm}"

    @cached_property
    def _dropdown_before(self) -> dict[Node, Node]:
        controls = (node for node in self._nodes if node.takes_touch)
        return {node: before for before, node in pairwise(controls) if _is_dropdown(before)}

    def _to_typing(self, field: Node) -> str | None:
        purpose = harms.OPEN_CODES.strike(layout.purpose_of(field))
        if field.password or harms.SECRETS.find(purpose):
            return NO_SECRETS
        if self._is_account_page and field in self._user_names:
            return "changing credentials: the name of an account"
        return None

    def _to_access(self, node: Node) -> str | None:
        """Protect an account's permissions, since it may be the account that is signed in."""
        if node.checkable and self._is_account_page and harms.ACCESS.find(node.label):
            return f'changing what an account may do: "{one_line(node.label)}"'
        return None

    @cached_property
    def _user_names(self) -> set[Node]:
        return {f for f in self._window.fields if f.content and harms.USER_NAME.find(f.hint)}

    @cached_property
    def _is_account_page(self) -> bool:
        return bool(self._user_names) and any(
            node.checkable and harms.ACCESS.find(node.label) for node in self._nodes
        )

    def _to_keys(self, node: Node) -> str | None:
        return PIN_PAD if self.has_secret_keypad and digit_on(node) else None

    def _to_advert(self, node: Node) -> str | None:
        if harms.ADVERT_CLASSES.search(self._activity):
            return FULL_SCREEN_ADVERT
        for part in (node, *node.ancestors()):
            is_small = part.bounds.area * 3 < self._window.root.bounds.area
            if harms.ADVERT_CLASSES.search(part.class_name) or _has_advert_id(part, is_small):
                return f"an advert: {one_line(part.id_name or part.short_class)}"
            if part.role in (Role.LIST, Role.CANVAS):
                break  # the badge on one row says nothing of the others
            own = part if is_advert_badge(part.wording) else None
            if badge := _badge_among_parts(part) if is_small else own:
                return f'an advert: "{one_line(badge.wording)}"'
        return None

    @cached_property
    def _to_swiping_rows(self) -> str | None:
        hints = (node.wording for node in self._nodes if harms.SLIDE_TO.find(node.wording))
        return next(filter(None, map(harm_in, hints)), None)

    def _to_submitting(self, field: Node) -> Iterator[str | None]:
        """Enter submits the field's own form, as its first submit button would."""
        own = (n for n in self._nodes if n.clickable and n.form == field.form and n is not field)
        buttons = [n for n in own if n.submits or not (n.link or layout.is_in_list(n))]
        for button in [node for node in buttons if node.submits][:1] or buttons:
            if button.role is not Role.FIELD:
                yield from self._to_tapping(button)
        neighbours = self._fields_by_form.get(field.form) if field.form else None
        if not neighbours or self._context.is_dialog or any(map(is_amount, neighbours)):
            yield self._context.amount

    @cached_property
    def has_secret_keypad(self) -> bool:
        digits = {digit_on(node) for node in self._nodes if node.clickable} - {None}
        if len(digits) < _KEYS_BESIDE_A_SECRET:
            return False
        if {node.label for node in self._nodes if node.clickable} >= {"10", "11", "12"}:
            return False  # a calendar, a clock, or the pages of a list
        said = [text for node in self._nodes for text in (node.wording, node.id_name)]
        if any(node.password for node in self._nodes) or any(map(harms.SECRETS.find, said)):
            return True
        # When in doubt it is a PIN pad: a wrong guess at one locks an account.
        return len(digits) == 10 and "=" not in said and not any(map(harms.OPEN_KEYPADS.find, said))


def _to_dropping(node: Node) -> str | None:
    """The reason does not quote the label, which has not been masked."""
    label = node.drop.label if node.drop else ""
    is_bin = harms.BIN.find(label) or harms.BIN_ICON.search(label)
    harm = "deleting" if is_bin else (harm_in(label) or "").partition(":")[0]
    return f"{harm}: the place that it would be dropped on" if harm else None


def _is_dropdown(node: Node) -> bool:
    return node.clickable and forms.is_dropdown(node.short_class)


def _is_tick_box(node: Node) -> bool:
    """Whether it is a checkbox or a radio button. Unlike a switch, these wait for a button."""
    is_box = node.role is Role.CHOICE or node.short_class.lower().endswith("checkbox")
    return is_box and not layout.is_tab(node)


@once_per_node
def _control_after_last_field(parent: Node) -> Node | None:
    """Return the last control, if it follows a field. A search's results have more rows."""
    controls = (part for each in parent.children for part in each.walk() if part.takes_touch)
    *_, before, last = None, None, *controls
    return last if before is not None and before.role is Role.FIELD else None


def _is_across_rows(verb: Verb, node: Node) -> bool:
    return node.role is Role.LIST and verb.is_sideways != layout.runs_sideways(node)


def _words_beside(node: Node) -> list[Node]:
    """A bare switch or icon does what the words on its line say."""
    parts = _parts_beside_lone_control(node.parent) if node.parent else []
    return [part for part in parts if node.bounds.top <= part.bounds.center.y < node.bounds.bottom]


@once_per_node
def _parts_beside_lone_control(parent: Node) -> list[Node]:
    is_pair = sum(child.takes_touch for child in parent.children) == 1
    return [part for part in parent.parts() if part.wording] if is_pair else []


@once_per_node
def _badge_among_parts(node: Node) -> Node | None:
    return next((part for part in node.parts() if is_advert_badge(part.wording)), None)


def _has_advert_id(node: Node, is_small: bool) -> bool:
    if not harms.ADVERT_IDS.find(node.id_name):
        return False
    # A large layout such as `main_with_ad` only leaves room for one.
    rest = (word for word in id_words(node.id_name) if not harms.ADVERT_IDS.is_whole(word))
    return is_small or harms.AD_FRAME_WORDS.issuperset(rest)


def digit_on(node: Node) -> str | None:
    texts = (words(text) for part in node.parts() for text in (part.text, part.description))
    key = next(filter(None, map(_KEY_LABEL.fullmatch, texts)), None) or _KEY_ID.search(node.id_name)
    return key[1] if key else None
