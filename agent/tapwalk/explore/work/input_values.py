"""Chooses the text to type into a field."""

from __future__ import annotations

import re
from contextlib import suppress

import regex

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.extensions import Extensions
from tapwalk.settings.loader import Settings
from tapwalk.settings.patterns import checked_pattern
from tapwalk.settings.tables import InputSettings
from tapwalk.ui.layout import purpose_of
from tapwalk.ui.node import Demands, Node
from tapwalk.ui.text import Phrases, digest, has_words

OWN_MARK = "Tapwalk"
_A_NAME, _A_USER, _AN_EMAIL, _A_NUMBER = "Tapwalk Test", "tapwalk", "tapwalk@example.com", "2"
# Addresses and numbers are from ranges reserved for examples, so that they reach nobody.
_BY_PURPOSE = [
    (Phrases("email, e mail, mail, correo, courriel, почта, 邮箱, メール"), _AN_EMAIL),
    (
        Phrases("phone, mobile, tel, teléfono, telefon*, telefone, телефон*, 手机, 电话, 電話"),
        "2025550123",
    ),
    (Phrases("url, website, link, uri, homepage, сайт, 网址"), "https://example.com"),
    (Phrases("host, hostname, server, domain"), "example.com"),
    (Phrases("ip"), "192.0.2.1"),
    (
        Phrases("zip, zipcode, postal, postcode, plz, postleitzahl, cep, индекс, 邮编, 郵便番号"),
        "12345",
    ),
    (
        Phrases("date, birthday, birthdate, dob, fecha, datum, geburtsdatum, дата, 日期, 日付"),
        "2000-01-02",
    ),
    (Phrases("year, año, jahr, année, ano, год"), "2000"),
    (Phrases("time, hora, uhrzeit, heure, время, 时间, 時刻"), "10:30"),
    (Phrases("age, edad, alter, idade, возраст, 年龄, 年齢"), "30"),
    (
        Phrases("""
            number, amount, quantity, qty, count, price, total, weight, height, size, port, minutes
            hours, seconds, days, weeks, months, duration, distance, length, width, km, kg, ml, cm
            percent, percentage, rate, rating, score, cost, budget, limit, servings, guests, people
            seats, nights, pages, reps, sets, calories, interval, how many, how much
            número, cantidad, importe, anzahl, menge, betrag, nombre de, quantité, montant
            quantidade, valor, количество, сумма, 数量, 金额, 金額
        """),
        _A_NUMBER,
    ),
    (
        Phrases("username, user name, login, usuario, benutzername, логин, 用户名, ユーザー名"),
        _A_USER,
    ),
    (
        Phrases("name, nombre, vorname, nachname, nom, prénom, nome, имя, 姓名, 名前"),
        _A_NAME,
    ),
]
# A browser takes nothing else in such a field, whatever it is called.
_BY_TYPE = {
    "input.date": "2000-01-02",
    "input.datetime-local": "2000-01-02T10:30",
    "input.month": "2000-01",
    "input.week": "2000-W01",
    "input.time": "10:30",
}
_OTHERWISE = "test"
_PROSE = Phrases("""
    title, note, notes, description, comment, message, text, textarea, body, subject, label, tag
    search, filter, city, street, address, place, location, author, summary, details, input
""")
_QUANTITY = re.compile(r"-?\d+([.,]\d+)?")
_ATOM = re.compile(r"(\[[^\]]+\]|\\.|[^()^$?*+{])(?:\{(\d\d?)[^}]*\}|([?*+]))?")
_FIRST_MARK = 50_000  # above the numbers that probes use, which are those of actions
_LONGEST_GUESS = 16
_LONGEST_FILLING = 2000
_LONGEST_MATCH_S = 0.05  # A careless pattern takes twice as long for each character more.


def value_for(
    field: Node, analysis: ScreenAnalysis, settings: Settings, extensions: Extensions
) -> str:
    """Return the user's value for a field, or else a plugin's, or else one that suits it."""
    value = given_for(field, settings[InputSettings])
    if value is None:
        value = extensions.value_for(analysis.guard.sight, field)
    return suited_to(field) if value is None else value


def is_guess(field: Node, usual: str) -> bool:
    """Whether nothing says what a field is for, so that its value may be of the wrong kind."""
    is_prose = field.class_name == "textarea" or _PROSE.find(" ".join(_clues_to(field)[:2]))
    return usual == _OTHERWISE and not is_prose


def unique_for(field: Node, usual: str, number: int) -> str:
    """Return a value that is recognisably tapwalk's and occurs once, where the field allows it."""
    if is_numeric(field, usual):
        return "3" if field.content == _A_NUMBER else _A_NUMBER if usual == _OTHERWISE else usual
    unique = {
        _OTHERWISE: f"{OWN_MARK} {number}",
        _A_NAME: f"{OWN_MARK} {number}",
        _A_USER: f"{_A_USER}{number}",
        _AN_EMAIL: f"{_A_USER}{number}@example.com",
    }.get(usual, usual)
    return unique if field.demands is None or _meets(unique, field.demands) else usual


def marked(field: Node, usual: str, activity: str) -> str:
    """Return the value for mapping. It is tapwalk's, the field's own, and the same in every run."""
    number = _FIRST_MARK + int(digest(activity, field.resource_id, field.wording), 16) % _FIRST_MARK
    is_free = usual == _OTHERWISE and not is_numeric(field, usual)
    return unique_for(field, usual, number) if is_free else usual


def is_numeric(field: Node, usual: str) -> bool:
    """Whether a field is for a quantity, by its purpose or by what it holds."""
    return usual in (_A_NUMBER, "30") or (
        usual == _OTHERWISE and bool(_QUANTITY.fullmatch(field.content))
    )


def is_prose(field: Node, usual: str) -> bool:
    """Whether a field is known to be for words, or for something else that is no quantity."""
    return bool(field.content or _PROSE.find(field.short_class)) or not is_guess(field, usual)


def given_for(field: Node, settings: InputSettings) -> str | None:
    """Return the user's own value, if one of the keys of `inputs.values` names the field."""
    key = key_naming(field, settings)
    return None if key is None else settings.values[key]


def key_naming(control: Node, settings: InputSettings) -> str | None:
    keys = sorted(settings.values, key=len, reverse=True)
    clues = _clues_to(control) if keys else ()
    return next(
        (k for c in clues for k in keys if k == control.resource_id or has_words(c, k)), None
    )


def suiting_words(text: str) -> list[str]:
    """Return the values that suit the purposes which a text names."""
    return [value for purpose, value in _BY_PURPOSE if purpose.find(text)]


def suited_to(field: Node) -> str:
    """Return a harmless value that suits the field's purpose and meets its constraints."""
    suited = (value for clue in _clues_to(field) for value in suiting_words(clue))
    usual = _BY_TYPE.get(field.class_name) or next(suited, _OTHERWISE)
    if (demands := field.demands) is None:
        return usual
    # A placeholder often shows the format.
    others = (demands.least, demands.most, field.description, field.hint)
    runs = (sign * length for sign in "1aA" for length in range(1, _LONGEST_GUESS + 1))
    filled_out = usual.rjust(min(demands.shortest, _LONGEST_FILLING), usual[0])
    by_pattern = (usual, *others, _instance_of(demands.pattern), *runs)
    guesses = by_pattern if demands.pattern else (filled_out, *others)
    return next((guess for guess in guesses if guess and _meets(guess, demands)), usual)


def _instance_of(pattern: str) -> str:
    """A text that fits, if the pattern is a plain row of signs and counts: `[A-Z]{2}-\\d{3}`."""
    text = ""
    with suppress(re.error):
        for atom, count, repeat in _ATOM.findall(pattern.partition("|")[0]):
            sign = next((each for each in f"1aA{atom}" if re.fullmatch(atom, each)), "")
            text += sign * (int(count) if count else repeat not in ("?", "*"))
    return text


def _meets(text: str, demands: Demands) -> bool:
    least, most = demands.least or text, demands.most or text
    try:
        is_in_range = float(least) <= float(text) <= float(most)
    except ValueError:  # dates and times sort as text
        is_in_range = least <= text <= most and (text[0].isdigit() or least == most)
    if not demands.pattern:
        return is_in_range and len(text) >= demands.shortest
    with suppress(ValueError, TimeoutError):  # a page's dialect is not quite Python's
        fits = regex.fullmatch(checked_pattern(demands.pattern), text, timeout=_LONGEST_MATCH_S)
        return bool(fits) and is_in_range and len(text) >= demands.shortest
    return False


def needs_filling(field: Node, value: str) -> bool:
    if field.hint:
        return field.text in ("", field.hint)
    # With no hint to compare, the text may be a hint itself.
    return not field.text or field.text != value


def _clues_to(field: Node) -> tuple[str, ...]:
    """Return the clues to a field's purpose, best first. A caption may belong to a neighbour."""
    return f"{field.wording} {field.id_name} {field.group}", purpose_of(field), field.short_class
