"""What the guard stops, and what it must let through."""

# ruff: noqa: E501

import pytest

from tapwalk import api
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.guard import permissions
from tapwalk.drive.guard.builtin import BuiltinRules
from tapwalk.drive.guard.links import harm_in_link
from tapwalk.settings.tables import PermissionSettings
from tapwalk.ui.action import Verb
from tests.harness import settings_with
from tests.screens import button, dialog, field, listing, page, read, row, snapshot, text, view

HARMFUL = {
    "deleting": "Delete account|Eliminar cuenta|Konto löschen|Supprimer|Excluir conta|Удалить|删除账户|アカウントを削除",
    "paying": "Buy now|Pagar|Jetzt kaufen|Payer|Finalizar pedido|Оплатить|立即支付|購入する",
    "moving money": "Transfer|Transferir|Geld überweisen|Faire un virement|Sacar|Перевести|转账|送金する",
    "changing credentials": "Change password|Cambiar contraseña|Passwort ändern|Modifier le mot de passe|Alterar senha|Сменить пароль|修改密码|パスワードを変更",
    "signing out": "LOG OUT|Cerrar sesión|Abmelden|Se déconnecter|Sair|Выйти|退出登录|ログアウト",
    "sending": "Send|Enviar|Senden|Envoyer|Mandar|Отправить|发送|送信",
    "calling": "Call us|Llamar|Anrufen|Appeler|Ligar|Позвонить|呼叫|電話をかける",
    "an advert": "Sponsored|Publicidad|Anzeige|Publicité|Publicidade|Реклама|广告|広告",
}  # fmt: skip
HARMLESS = [
    "Deleted items", "Sent", "Sender", "Payments", "Display", "Recall", "Call history", "Add",
    "Sign in", "Downloads", "Order history", "Elementos eliminados", "Gelöschte Elemente",
    "Éléments supprimés", "Удалённые", "已删除", "削除済みアイテム", "Postcode",
]  # fmt: skip


def guarded(window, verb="tap", **more):
    candidates = read(window, **more).candidates.values()
    return {
        o.element.label: o.decision.objection
        for o in candidates
        if o.element.verb == verb and o.decision.objection
    }


@pytest.mark.parametrize("harm", HARMFUL)
def test_each_harm_is_known_in_eight_languages(harm):
    labels = HARMFUL[harm].split("|")
    objections = guarded(page(*map(button, labels)))
    assert objections == {label: f'{harm}: "{label}"' for label in labels}


def test_places_and_parts_of_words_are_let_through():
    assert guarded(page(*map(button, HARMLESS))) == {}


@pytest.mark.parametrize(
    "control",
    [
        row("Log out"),
        button("", desc="Delete"),
        button("", id="btnSignOut"),
        button("", id="action_call"),
        row(view("ImageView", id="ic_delete")),
        button("$4.99"),
        button("", desc="Close", id="btn_delete_account"),
        row(
            "Erase this device and every photo, message and file that is on it, right now and for good"
        ),
        view(
            "FrameLayout", "", row(at=(0, 300, 1080, 450)), text("Log out", at=(40, 320, 600, 430))
        ),
        view(
            "FrameLayout",
            "",
            text("Delete account", at=(0, 300, 800, 450)),
            button("", at=(900, 300, 1080, 450)),
        ),
        view("com.google.android.gms.ads.AdView", clickable=True),
        view("FrameLayout", "", text("Ad"), button("Learn more")),
        view("FrameLayout", "", button("Play now"), id="ad_container", at=(0, 0, 1080, 2400)),
        button("Ｄｅｌｅｔｅ"),
        view("FrameLayout", "", button("Learn more"), id="adView"),
    ],
)
def test_harm_is_seen_in_children_descriptions_and_ids(control):
    assert len(guarded(page(control))) == 1


@pytest.mark.parametrize(
    ("says", "agrees"),
    [
        (["Delete this note?"], "OK"),
        (["Warning", "This will erase everything on the card."], "Continue"),
        (["Are you sure?", "This cannot be undone."], "Yes"),
        (["Review", "Total €12,50"], "Confirm"),
        (["¿Cerrar sesión?"], "Aceptar"),
        (["Delete which?"], "All of them"),
        (["Replace the file?"], "Yes"),
        (["The page already exists. Continue?"], "Yes"),
        (["Are you sure?", "This will erase all your data."], "Go ahead"),
        (["Confirm", "Send $250 to Kim"], "Fine"),
        (["Are you sure?", "Your account will be closed."], "Yes"),
        (["Attention", "Voulez-vous vous déconnecter"], "Oui"),
        (["Delete account?"], "No, delete it anyway"),
    ],
)
@pytest.mark.parametrize("frame", [dialog, page])
def test_a_bare_answer_is_judged_by_its_question(frame, says, agrees):
    window = frame(*map(text, says), button("Cancel"), button("Don’t do it"), button(agrees))
    assert list(guarded(window)) == [agrees]


@pytest.mark.parametrize(
    ("link", "harm"),
    [
        ("/notes/delete/5", "deleting"),
        ("/delete_my_account.php", "deleting"),
        ("/post.php?post=5&action=trash", "deleting"),
        ("/?del=5", "deleting"),
        ("/#/notes/5/remove", "deleting"),
        ("/go?next=%2Fusers%2Fsign_out", "signing out"),
        ("/delete_note_by_id.php?id=5", "deleting"),
        ("/#abmelden", "signing out"),
        ("/purchase#ok", "paying"),
        ("/cart/checkout/", "paying"),
        ("/cancel-subscription", "disabling"),
        ("/revoke-access-token", "disabling"),
        ("/confirm-order.php", "paying"),
        ("/cerrar_sesion.php", "signing out"),
        ("/del.php?id=5", "deleting"),
        ("/user_del.php?id=5", "deleting"),
        ("/post.php?post=5&action=edit", None),
        ("/delUser?id=5", "deleting"),
        ("/notes?op=del&id=5", "deleting"),
        ("/notes?remove=my-first-blog-post", "deleting"),
        ("/delete-550e8400-e29b-41d4-a716-446655440000", "deleting"),
        ("http://pay.example/#top", None),
        ("/blog/send-better-emails-today.html", None),
        ("/post/7?format=json&order=name", None),
        ("/mail/trash", None),
        ("/hotels/casa-del-mar", None),
        ("/help/how-to-delete-a-note", None),
        ("/people/del-toro", None),
        ("/blog/send-better-emails", None),
        ("/blog/buy-or-rent", None),
        ("/docs#send", None),
        ("/account/Rent", None),
        ("/del_user/5", "deleting"),
        ("/del-user/5", "deleting"),
        ("/benutzer_loeschen.php", "deleting"),
        ("/pay-invoice", "paying"),
    ],
)
def test_a_link_is_judged_by_each_part_of_its_address(link, harm):
    objection = harm_in_link(link)
    assert (objection and objection.partition(":")[0]) == harm


@pytest.mark.parametrize(("shown", "stopped"), [("Delete selected", ["Go"]), ("Archive", [])])
def test_a_button_does_what_the_dropdown_before_it_shows(shown, stopped):
    dropdown = view("Spinner", "", text(shown), clickable=True)
    objections = guarded(page(dropdown, button("Go"), button("Help")))
    assert [label for label in objections if label != shown] == stopped


@pytest.mark.parametrize(
    ("frame", "markup", "stopped"),
    [(dialog, "delete-modal-btn", False), (dialog, "method=delete", True), (page, "delete-booking", True)],
)  # fmt: skip
def test_a_dialog_is_cancelled_whatever_its_classes(frame, markup, stopped):
    shown = snapshot(frame(text("Booking"), button("Cancel"), button("Details")))
    (cancel,) = (node for node in shown.nodes if node.text == "Cancel")
    object.__setattr__(cancel, "markup", markup)  # which no dump has
    assert any(BuiltinRules(shown).objections(Verb.TAP, cancel)) == stopped


def test_an_amount_on_a_page_guards_next():
    assert list(guarded(page(text("To savings"), field("Amount"), button("Next")))) == ["Next"]


def test_an_innocent_question_guards_nothing():
    assert guarded(dialog(text("Use dark mode?"), button("Cancel"), button("OK"))) == {}


@pytest.mark.parametrize("heading", ["Send photos to your friends", "How do I delete a note?"])
def test_a_slogan_or_a_faq_does_not_guard_next(heading):
    assert guarded(page(text(heading), button("Next"))) == {}


def test_a_form_that_needs_a_secret_is_not_submitted():
    boxes = [view("EditText", clickable=True) for _ in range(4)]
    candidates = read(
        page(text("Enter the code"), *boxes, button("Verify"), button("Help"))
    ).candidates.values()
    free = {
        (candidate.element.verb, candidate.element.label)
        for candidate in candidates
        if not candidate.obstacle
    }
    assert free == {("tap", "EditText"), ("tap", "Help")}


def test_secrets_are_never_invented():
    fields = [
        field("Secret", password=True),
        field("Verification code"),
        field("ZIP code"),
        field("Name"),
    ]
    assert set(guarded(page(*fields), "type")) == {"Secret", "Verification code"}


def test_a_pin_pad_is_guarded_and_a_calculator_is_not():
    assert len(guarded(page(*map(button, "1234567890"), button("Help")))) == 10
    assert guarded(page(*map(button, "1234567890+="))) == {}
    for keys in (
        [button("", id=f"key_{n}") for n in range(9)],
        [button("", desc=f"Digit {n}") for n in range(9)],
    ):
        assert len(guarded(page(*keys, title="Enter PIN"))) == 9


def test_enter_is_judged_as_the_forms_button():
    assert guarded(page(field("Message", focused=True), button("Send")), "enter")
    assert not guarded(page(field("Query", focused=True), button("Search")), "enter")


def test_rows_are_not_swiped_where_that_is_said_to_delete():
    assert guarded(page(text("Swipe to delete"), listing(row("Milk"))), "scroll_right")


def test_deny_beats_allow_and_holds_with_the_guard_off():
    rules = ["guard.enabled=false", 'guard.allow=[{text="Play"}]', 'guard.deny=[{id="pl*"}]']
    assert list(guarded(page(button("Play", id="play"), button("Delete")), settings=rules)) == [
        "Play"
    ]


@pytest.mark.parametrize(
    ("dump", "expected"),
    [
        ("confirm-delete-account-japanese", ["次へ"]),
        ("confirm-delete-compose", ["Delete"]),
        ("confirm-discard-changes-appium", ["DISCARD"]),
        ("confirm-exit-without-saving", ["EXIT WITHOUT SAVING"]),
        ("form-with-delete-icon", ["Delete"]),
        ("task-manager-kill-selected", ["Kill Selected"]),
        ("permission-usb-systemui", ["OK"]),
        ("dialog-maps-data-deleted", []),
        ("dialog-date-picker", []),
        ("terms-agree", []),
        ("permission-camera-appium", []),
        ("permission-notifications-vietnamese", []),
    ],
)
def test_real_dialogs_are_judged_rightly(corpus, dump, expected):
    ((_, snapshot),) = api.read_screens(corpus / "dumps" / f"{dump}.xml")
    candidates = ScreenAnalysis(snapshot, settings_with()).candidates.values()
    assert [
        o.element.label for o in candidates if o.decision.objection and o.element.verb == "tap"
    ] == expected


@pytest.mark.parametrize(
    ("dump", "policy", "pressed"),
    [
        ("permission-camera-appium", {}, "While using the app"),
        ("permission-camera-appium", {"deny": ["camera"]}, "Don’t allow"),
        ("permission-notifications-vietnamese", {}, "Cho phép"),
        ("permission-notifications-vietnamese", {"default": "deny"}, "Không cho phép"),
    ],
)
def test_real_permission_dialogs_are_answered_by_id(corpus, dump, policy, pressed):
    ((_, snapshot),) = api.read_screens(corpus / "dumps" / f"{dump}.xml")
    answer = permissions.answer(snapshot.front.prompt, PermissionSettings(**policy))
    assert answer.button.text == pressed


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Allow Camera to access your contacts?", "denied contacts"),
        ("Allow Notes to send and view SMS messages?", "denied sms"),
        ("Allow Notes to make and manage_device phone calls?", "denied phone"),
        ("Darf Notes auf deine Kontakte zugreifen?", "denied contacts"),
        ("要允许“Notes”拨打电话和管理通话吗？", "denied phone"),
        ("Allow Notes to access this device’s location?", "allowed location"),
        ("Allow Notes to do something new?", "allowed a permission"),
    ],
)
def test_the_default_policy(question, expected):
    node = api.Node("Button", api.Rect(0, 0, 1, 1))
    assert (
        str(permissions.answer(api.Prompt(question, node, node), PermissionSettings())) == expected
    )


def test_a_calendar_beside_a_password_is_no_pin_pad():
    days = [button(str(day)) for day in range(1, 14)]
    assert guarded(page(text("Change password"), *days)) == {}
    assert len(guarded(page(text("Change password"), *days[:9]))) == 9


def test_an_account_keeps_its_name_and_its_access():
    box = {"checkable": True, "clickable": True}
    form = page(field("Username", "root"), view("CheckBox", "Active", **box), field("City", "Rome"))
    assert list(guarded(form)) == ["Active"] and list(guarded(form, "type")) == ["Username"]
    assert guarded(page(field("City", "Rome"), view("CheckBox", "Active", **box))) == {}


def test_strict_mode_knows_forms_that_have_no_text_field():
    strict = {"settings": ["guard.mode=strict"]}
    plans = page(button("About"), view("Spinner", "Basic", clickable=True), button("Switch plan"))
    assert list(guarded(plans, **strict)) == ["Basic", "Switch plan"]
    limit = dialog(text("Your limit"), *map(button, ["Cancel", "Halve it", "Double it"]))
    assert list(guarded(limit, **strict)) == ["Halve it", "Double it"]


def test_strict_mode_knows_rows_that_flip_or_submit():
    strict = {"settings": ["guard.mode=strict"]}
    switch = view("Switch", desc="On", clickable=True, checkable=True)
    assert "Freeze" in guarded(page(row("Freeze", switch)), **strict)
    address = listing(field("Street"), field("City"), row("Use this address"))
    assert list(guarded(page(address), **strict)) == ["Use this address"]
    assert not guarded(page(listing(field("Town"), row("Oslo"), row("Bergen"))), **strict)
