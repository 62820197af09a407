"""The skip reasons, in the very words that released runs have stored."""

import pytest

from tapwalk.store.reasons import Reason, kind_of


@pytest.mark.parametrize(
    ("stored", "kinds"),
    [
        ("", ""),
        ("covered by another view", ""),
        ("deeper than 3 screens (--max-depth)", "TOO_DEEP"),
        ('guarded, deleting: "disabled (limits.rows)"', "GUARDED"),
        ("guarded, a password, PIN or code is never invented", "GUARDED LOGIN_WALL"),
        ("guarded, a PIN pad", "GUARDED LOGIN_WALL"),
        ("its form needs a password or code, and a failed try can lock an account", "LOGIN_WALL"),
        ("guarded, strict mode: it flips a switch", "GUARDED STRICT"),
        ('guarded, your rule: deny text = "Pay"', "GUARDED USER_RULE"),
        ("guarded, an advert that fills the screen", "GUARDED ADVERT"),
        ("disabled", "DISABLED"),
        ("one of many look-alike pages that ignore BACK", "BACK_TRAP"),
        ("a trap in the earlier run: it opened an advert", "EARLIER_TRAP"),
        ("tried again after an interruption", "RETRIED"),
        ("the same link was followed elsewhere", "TRIED_ELSEWHERE"),
        ("left to the flow login.toml", "TRIED_ELSEWHERE"),
        ("5 rows in a row led to the same screen (limits.alike_rows)", "LIMIT"),
    ],
)
def test_a_stored_reason_keeps_its_kind(stored, kinds):
    assert set(kind_of(stored)) == {Reason[name] for name in kinds.split()}
