"""Chooses the text to type into a field."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

from tapwalk.settings.tables import InputSettings
from tapwalk.ui.layout import purpose_of
from tapwalk.ui.node import Demands, Node
from tapwalk.ui.text import Phrases, has_words

# Addresses and numbers are from ranges reserved for examples, so that they reach nobody.
_BY_PURPOSE = [
    (Phrases("email, e mail, mail, correo, courriel, почта, 邮箱, メール"), "tapwalk@example.com"),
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
            número, cantidad, importe, anzahl, menge, betrag, nombre de, quantité, montant
            quantidade, valor, количество, сумма, 数量, 金额, 金額
        """),
        "2",
    ),
    (
        Phrases("username, user name, login, usuario, benutzername, логин, 用户名, ユーザー名"),
        "tapwalk",
    ),
    (
        Phrases("name, nombre, vorname, nachname, nom, prénom, nome, имя, 姓名, 名前"),
        "Tapwalk Test",
    ),
]
_OTHERWISE = "test"
_ATOM = re.compile(r"(\[[^\]]+\]|\\.|[^()^$?*+{])(?:\{(\d\d?)[^}]*\}|([?*+]))?")
_LONGEST_GUESS = 16
_LONGEST_FILLING = 2000
_LONGEST_TO_MATCH = 22  # A careless pattern takes twice as long for each character more.


def given_for(field: Node, settings: InputSettings) -> str | None:
    """Return the user's own value, if one of the keys of `inputs.values` names the field."""
    keys = sorted(settings.values, key=len, reverse=True)
    for clue in _clues_to(field):
        for key in keys:
            if key == field.resource_id or has_words(clue, key):
                return settings.values[key]
    return None


def suited_to(field: Node) -> str:
    """Return a harmless value that suits the field's purpose and meets its constraints."""
    clues = _clues_to(field)
    suited = (value for clue in clues for purpose, value in _BY_PURPOSE if purpose.find(clue))
    usual = next(suited, _OTHERWISE)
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
    with suppress(re.error):  # a page's dialect is not quite Python's
        fits = len(text) <= _LONGEST_TO_MATCH and re.fullmatch(demands.pattern, text)
        return bool(fits) and is_in_range and len(text) >= demands.shortest
    return False


def needs_filling(field: Node, value_for: Callable[[Node], str]) -> bool:
    if field.hint:
        return field.text in ("", field.hint)
    # With no hint to compare, the text may be a hint itself.
    return not field.text or field.text != value_for(field)


def _clues_to(field: Node) -> tuple[str, ...]:
    """Return the clues to a field's purpose, best first. A caption may belong to a neighbour."""
    return f"{field.wording} {field.id_name}", purpose_of(field), field.short_class
