"""What is typed into a field that declares limits."""

import pytest

from tapwalk.api import Demands, Node, Rect, Role
from tapwalk.explore.work.input_values import suited_to


@pytest.mark.parametrize(
    ("hint", "demands", "typed"),
    [
        ("Email", Demands(".+@.+", shortest=5), "tapwalk@example.com"),
        ("Email", Demands(shortest=21), "tttapwalk@example.com"),
        ("Quantity", Demands(least="0", most="10"), "2"),
        ("Quantity", Demands(least="10"), "10"),
        ("Quantity", Demands(most="-1.5"), "-1.5"),
        ("Date", Demands(least="1990-01-01"), "2000-01-02"),
        ("Arrival", Demands(least="2031-05-01"), "2031-05-01"),
        ("Zip", Demands(r"\d{4}"), "1111"),
        ("AB-12", Demands(r"[A-Z]{2}-\d\d"), "AB-12"),
        ("Item", Demands(r"^[A-Z]{2}-?[5-9]{3,4}\.\d+$"), "AA555.1"),
        ("Gate", Demands(r"\p{Lu}+"), "A"),
        ("Gate", Demands(r"\q{ab}"), "test"),
        ("Gate", Demands(r"(\w+)+!", shortest=10**9), "test"),
    ],
)
def test_the_usual_text_gives_way_only_where_it_would_be_refused(hint, demands, typed):
    field = Node("input", Rect(0, 0, 9, 9), Role.FIELD, hint=hint, demands=demands)
    assert suited_to(field) == typed
