"""A slice of `tools.bugs`: two apps with planted bugs, and the sound twin of another."""

from random import Random

import pytest

from tapwalk import api
from tools.bugs.planted import sightings
from tools.bugs.subjects import subjects

SUBJECTS = {each.name: each for each in subjects()}


def explored(target, out, **probes):
    settings = target.with_settings(explore={"screenshots": False}, probes=probes)
    return api.explore(device=target.device, out=out, settings=settings)


@pytest.mark.long
@pytest.mark.timeout(300)
@pytest.mark.parametrize("app", ["shop", "hikes"])
def test_planted_bugs_are_found_and_their_flows_pass_on_the_twin(tmp_path, app):
    subject = SUBJECTS[app]
    with subject.ready("all", tmp_path) as target:
        report = explored(target, tmp_path / "run")
    assert subject.match(sightings(report)).keys() == {bug.name for bug in subject.bugs}
    assert len(report.findings) == len(subject.bugs)
    for finding in Random(0).sample(report.findings, 1):
        for bugs, status in (("all", 1), ("", 0)):
            with subject.ready(bugs, tmp_path) as target:
                flow, out = (
                    report.folder / "findings" / f"{finding.id}.toml",
                    f"{finding.id}{status}",
                )
                assert (
                    api.play(flow, device=target.device, out=tmp_path / out).exit_status == status
                )


@pytest.mark.long
def test_right_behaviour_that_looks_like_a_bug_is_no_finding(tmp_path):
    with SUBJECTS["podcasts"].ready("", tmp_path) as target:
        report = explored(target, tmp_path, conditions=False, settings=False)
    assert (report.run.outcome, report.findings) == ("complete", [])


def test_a_recording_is_not_blamed_for_forgetting_a_setting(corpus, tmp_path):
    others = ("lifecycle", "conditions", "haste", "text", "own_data")
    settings = api.default_settings().updated({"probes": dict.fromkeys(others, False)})
    device = f"virtual:{corpus / 'apps' / 'airunlocker'}"
    report = api.explore(device=device, out=tmp_path, settings=settings)
    assert any("restart" in probe.label for probe in report.probes.values())
    assert report.findings == []
