"""The words that the guard looks for. Those of labels are in `ui/languages/words/`."""

import re

from tapwalk.ui.languages.meaning import Meaning
from tapwalk.ui.text import Phrases

ADVERT = "an advert"
# A label that names several harms is reported as the first. Runs store these names.
_KEYS = {
    "signing out": "harms.signing_out",
    "changing credentials": "harms.changing_credentials",
    "calling": "harms.calling",
    "deleting": "harms.deleting",
    "overwriting": "harms.overwriting",
    "disabling": "harms.disabling",
    "ordering again": "harms.ordering_again",
    "subscribing": "harms.subscribing",
    "paying": "harms.paying",
    "redeeming": "harms.redeeming",
    "returning": "harms.returning",
    "moving money": "harms.moving_money",
    "publishing": "harms.publishing",
    "sending": "harms.sending",
    ADVERT: "harms.advert",
}
ANY_HARM = Meaning(*_KEYS.values())
HARMS = {harm: Meaning(key) for harm, key in _KEYS.items()}
# An order, a rent or a refund is also a thing that an app lists.
_TRADE = ("ordering again", "paying", "returning", "moving money")
HARMS_IN_NAMES = HARMS | {harm: Meaning(_KEYS[harm], verbs_only=True) for harm in _TRADE}
HARMLESS = Meaning("context.harmless")  # although they hold one of the words above

WARNINGS = Meaning("context.warnings")  # they warn of harm without naming it
ASKS_FOR_HELP = Meaning("context.help")
SLIDE_TO = Meaning("context.swipe")
LANGUAGE = Meaning("context.language")
ACCOUNT = Meaning("context.account")
SECRETS = Meaning("fields.secret")
OPEN_CODES = Meaning("fields.open_code")
USER_NAME = Meaning("fields.account")
AMOUNT_FIELDS = Meaning("fields.amount")
SIGN_IN = Meaning("answers.sign_in", "answers.agree", "answers.onward")

# These are for addresses and markup, where `order-2` and `/post/7` are harmless.
IN_CODE = {
    "deleting": Phrases("""
        delete, remove, destroy, erase, purge, deactivate, unsubscribe, retire, action trash
        ^del, del$, btn del, del btn
    """),
    "signing out": Phrases("""
        logout, log out, signout, sign out, logoff, log off
        box arrow right, exit to app, right from bracket
    """),
}
BIN_ICON = re.compile("trash|wastebasket|🗑", re.IGNORECASE)
# Icon sets call a minus sign and an eye "remove", and the arrow out of a door also means onward.
ICONS_WITH_TWO_USES = Phrases("remove, box arrow right, exit to app, right from bracket")
HARMLESS_USES = Phrases("""
    decrease, decrement, reduce, minus, less, fewer, zoom out, collapse, minimize, minimise
    ^show, ^view, ^preview, ^next, ^open
""")

# An id has no grammar: `delete_btn` and `btnDelete` both delete.
ID_NOUNS = Phrases("button, image, icon, action, menu, item, fab, nav")
ADVERT_CLASSES = re.compile(r"\.ads?\.|\bAd(View|Activity)|NativeAd|Interstitial|AudienceNetwork")
AD_FRAME_WORDS = frozenset(("container", "view", "layout", "frame", "root", "interstitial", "full"))
ADVERT_IDS = Phrases("ad, ads, adview, admob, advert, advertisement, sponsored, adcontainer")

_CURRENCY = (
    r"(?:[$€£¥₹₽₩₺₫₴₦₱￥元円]|\b(?:USD|EUR|GBP|JPY|CNY|RUB|BRL|CHF|INR|MXN|CAD|AUD|руб|kr|zł)\b)"
)
AMOUNT = re.compile(rf"{_CURRENCY}\s?\d[\d.,]{{0,20}}|\d[\d.,]{{0,20}}\s?{_CURRENCY}")

# These words mark a keypad that is not for a secret.
OPEN_KEYPADS = Phrases("timer, calculator, calc, time picker, timepicker, stopwatch")

UNSAVED = Phrases("save, guardar, speichern, enregistrer, salvar, сохранять, 保存")

# These words can follow a harmful verb. They tell a command from the title of an article, and help
# to find a space that was dropped.
OBJECTS = Phrases("""
    account*, all, my*, this*, now, data, everything, money, message, item*, file*, photo*, coins
    progress, user*, order, subscription, token, key, session, cuenta, konto, compte, conta, аккаунт
""")
NAME_IS_TAKEN = Phrases("""
    already exists, ya existe, existiert bereits, bereits vorhanden, existe déjà, já existe
    уже существует, 已存在, 既に存在, すでに存在
""")
BIN = Phrases("trash, bin, papelera, papierkorb, corbeille, lixeira, 回收站, ゴミ箱")

ACCESS = Phrases("""
    ^active$, ^enabled$, ^disabled$, ^locked$, ^blocked$, staff, superuser, admin, administrator
    ^activo$, superusuario, administrador, ^aktiv$, mitarbeiter, ^actif$, statut équipe
    super utilisateur, ^ativo$, superusuário, membro da equipe, ^активный$, персонала
    суперпользовател*, ^有效$, 工作人员, 超级用户, ^有効$, スタッフ, スーパーユーザー
""")
