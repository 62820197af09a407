"""Which findings the fingerprints in `findings.known` accept."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from tapwalk.store.records import Finding

_MOST_EXACT = 5


def known_among(findings: Sequence[Finding], listed: Collection[str]) -> set[str]:
    """Return the ids of the accepted findings.

    An exact fingerprint accepts one variant. A plain one accepts all the variants of one finding,
    and never a second finding, because that is another bug.
    """
    known = {
        finding.id
        for finding in findings
        if finding.variants and all(each.fingerprint in listed for each in finding.variants)
    }
    # A name that only one finding has goes first, to leave the shared one for another.
    owners = ([f for f in findings if name in f.fingerprints] for name in sorted(listed))
    for sharing in sorted(owners, key=len):
        known.update([finding.id for finding in sharing if finding.id not in known][:1])
    return known


def fingerprints_to_list(finding: Finding) -> list[str]:
    """Return what accepts just this finding. One that shows everywhere is accepted as a whole."""
    if 0 < len(finding.variants) <= _MOST_EXACT:
        return [each.fingerprint for each in finding.variants]
    return [finding.id]
