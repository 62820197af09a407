"""A slice of tools.resumes: where a run is stopped makes no difference to what it finds."""

import pytest

from tools.resumes import CASES, results_of


@pytest.mark.long
def test_a_form_is_sent_empty_whatever_the_order_of_the_run():
    names = {screen.name for screen in CASES["demo"].explore(stop_at=105).screens.values()}
    assert "Dialog: Name missing" in names


@pytest.mark.long
def test_an_app_with_state_gives_the_same_findings():
    whole = CASES["stateful"].explore()
    assert len(whole.findings) == 3
    assert CASES["stateful"].differences(results_of(whole), stop_at=10) == []
