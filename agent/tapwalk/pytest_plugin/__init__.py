"""Fixtures with which a pytest suite plays flows and explores. See docs/pytest.md."""
