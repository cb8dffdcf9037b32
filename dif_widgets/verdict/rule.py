"""The one rule, from evidence to a finding.

| dif | When, in this order |
|---|---|
| untestable | There is no reading |
| inconclusive | No test can settle it, as when the items do not agree on how far apart the groups are |
| nonuniform | The gap changes with ability, significantly and the same way under every reading |
| uniform | The same holds for the average gap |
| inconclusive | Some reading is significant and another is not, and a gap that matters is possible |
| none | Otherwise |
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dif_widgets.stats.inference import Interval

from .adjustment import Adjustment
from .evidence import Evidence, spanning
from .finding import Finding
from .rows import Row
from .vocabulary import ENDS, KINDS_OF_DIF, Dif, Favours, Hypothesis, Magnitude, Status, Where

Test = tuple[int, Hypothesis]  # the place of its evidence in the family, and what it asks
FOUND = {
    Dif.NONE: "No difference was found between equally able members of the groups",
    Dif.UNIFORM: "Equally able members of the groups differ",
    Dif.NONUNIFORM: "The gap between equally able members of the groups changes with ability",
}


@dataclass(frozen=True, kw_only=True)
class Rule:
    alpha: float
    adjustment: Adjustment = Adjustment.BONFERRONI
    least: Magnitude = Magnitude.NEGLIGIBLE  # significant DIF that is smaller than this is not flagged
    found: Mapping[Dif, str] = field(default_factory=lambda: FOUND)

    def judge(self, family: Sequence[Evidence]) -> list[Finding]:
        """Every test in the family shares one alpha. Under Bonferroni's rule the intervals are widened to match."""
        family = [_checked(evidence) for evidence in family]
        first, last = self._adjusted(family, end=0), self._adjusted(family, end=-1)
        level = self.alpha / max(len(first), 1) if self.adjustment == Adjustment.BONFERRONI else self.alpha
        findings = []
        for place, evidence in enumerate(family):
            adjusted = {kind: (first[place, kind], last[place, kind]) for kind in evidence.hypotheses}
            findings.append(self._decide(evidence, adjusted, level) if evidence.readings else _untestable(evidence))
        return findings

    def _adjusted(self, family: Sequence[Evidence], end: int) -> dict[Test, float]:
        """Every test's adjusted p-value, under the first or the last reading.

        For the false discovery rate, each kind of DIF is adjusted apart, with an equal share of alpha. Together, real
        gaps of one kind would lower the bar for chance ones of the other.
        """
        apart = self.adjustment == Adjustment.BENJAMINI_HOCHBERG
        shares: dict[Hypothesis | None, dict[Test, float]] = {}
        for place, evidence in enumerate(family):
            for kind in evidence.hypotheses:
                shares.setdefault(kind if apart else None, {})[place, kind] = evidence.readings[end].p_value(kind)
        adjusted = {}
        for tests in shares.values():
            for (place, kind), p_value in zip(tests, self.adjustment.adjust(list(tests.values())), strict=True):
                gate = family[place].readings[end].gates.get(kind, 0)
                adjusted[place, kind] = max(min(p_value * len(shares), 1.0), gate)
        return adjusted

    def _decide(self, evidence: Evidence, adjusted: dict[Hypothesis, tuple[float, float]], level: float) -> Finding:
        """`adjusted` has the p-values under the first and the last reading, and `level` is each interval's alpha."""
        rows = {hypothesis: _row(evidence, hypothesis, max(adjusted[hypothesis]), level) for hypothesis in adjusted}
        gaps = _gaps(evidence, level)
        significant = {hypothesis for hypothesis, row in rows.items() if row.p_adjusted < self.alpha}
        disputed = {hypothesis for hypothesis in rows.keys() - significant if min(adjusted[hypothesis]) < self.alpha}
        sizes = {hypothesis: _size(evidence, hypothesis, hypothesis in significant, gaps) for hypothesis in rows}
        flagged = {hypothesis for hypothesis in significant if sizes[hypothesis].rank >= self.least.rank}

        favours, magnitude = Favours.NEITHER, sizes[Hypothesis.UNIFORM]
        if evidence.unsettled:
            dif, magnitude = Dif.INCONCLUSIVE, Magnitude.UNDETERMINED
        elif Hypothesis.NONUNIFORM in flagged:
            dif, magnitude = Dif.NONUNIFORM, sizes[Hypothesis.NONUNIFORM]
            favours = _favours(gaps[Where.LOW], gaps[Where.HIGH])
            widest = max((gaps[end].estimate for end in ENDS), key=abs) * evidence.scale.factor
            rows[Hypothesis.NONUNIFORM] = replace(
                rows[Hypothesis.NONUNIFORM],
                effect_size=widest,
                effect_measure=evidence.scale.measure,
                magnitude=magnitude,
            )
        elif Hypothesis.UNIFORM in flagged:
            dif, favours = Dif.UNIFORM, _favours(gaps[Where.AVERAGE])
        elif any(sizes[hypothesis] != Magnitude.NEGLIGIBLE for hypothesis in disputed):
            dif, magnitude = Dif.INCONCLUSIVE, Magnitude.UNDETERMINED
        else:
            dif = Dif.NONE
        average = sizes[Hypothesis.UNIFORM] if dif == Dif.NONUNIFORM else magnitude
        rows[Hypothesis.UNIFORM] = replace(rows[Hypothesis.UNIFORM], magnitude=average)
        doubt = evidence.unsettled or evidence.doubt
        return Finding(
            item=evidence.item,
            focal=evidence.focal,
            dif=dif,
            magnitude=magnitude,
            favours=favours,
            method=evidence.method,
            reason=doubt if dif == Dif.INCONCLUSIVE else _reason(dif, rows, bool(significant or disputed), self.found),
            scale=evidence.scale,
            detectable=bool(significant or disputed),
            gaps=gaps,
            interval_alpha=level,
            rows=rows,
        )


def _checked(evidence: Evidence) -> Evidence:
    if all(np.isfinite(reading.p_value(kind)) for reading in evidence.readings for kind in reading.tests):
        return evidence
    return replace(evidence, readings=(), obstacle="The data leave no variation from which to judge the uncertainty.")


def _untestable(evidence: Evidence) -> Finding:
    item, focal, method = evidence.item, evidence.focal, evidence.method
    rows = {
        hypothesis: Row(item=item, focal=focal, method=method, effect=hypothesis, status=Status.UNTESTABLE)
        for hypothesis in KINDS_OF_DIF
    }
    return Finding(
        item=item,
        focal=focal,
        dif=Dif.UNTESTABLE,
        method=method,
        reason=evidence.obstacle,
        scale=evidence.scale,
        rows=rows,
    )


def _row(evidence: Evidence, hypothesis: Hypothesis, p_adjusted: float, level: float) -> Row:
    """An intersection-union test (Berger, 1982): the weakest reading speaks, and the interval spans them all."""
    test = evidence.weakest(hypothesis).tests[hypothesis]
    _, low, high = spanning(test, [reading.tests[hypothesis] for reading in evidence.readings], level)
    row = Row(item=evidence.item, focal=evidence.focal, method=evidence.method, effect=hypothesis)
    row = replace(row.tested(test).estimated(test, level, evidence.scale), ci_low=low, ci_high=high)
    if evidence.changes_sign(hypothesis):
        return replace(row, statistic=0.0, p_value=1.0, p_adjusted=1.0)
    return replace(row, p_adjusted=p_adjusted)


def _gaps(evidence: Evidence, level: float) -> dict[Where, Interval]:
    gaps = {}
    for where in evidence.readings[0].gaps:
        weakest = evidence.weakest(Hypothesis.UNIFORM if where == Where.AVERAGE else Hypothesis.NONUNIFORM)
        gaps[where] = spanning(weakest.gaps[where], [reading.gaps[where] for reading in evidence.readings], level)
    return gaps


def _size(evidence: Evidence, hypothesis: Hypothesis, significant: bool, gaps: dict[Where, Interval]) -> Magnitude:
    """Nonuniform DIF is as large as the wider of its gaps at low and at high ability."""
    places = ENDS if hypothesis == Hypothesis.NONUNIFORM else (Where.AVERAGE,)
    widest = max((evidence.weakest(hypothesis).gaps[where] for where in places), key=lambda gap: abs(gap.estimate))
    return evidence.scale.grade(widest, significant, [gaps[where] for where in places])


def _favours(*gaps: Interval) -> Favours:
    sides = {Favours.FOCAL if gap.estimate > 0 else Favours.REFERENCE for gap in gaps}
    return sides.pop() if len(sides) == 1 else Favours.MIXED


def _reason(dif: Dif, rows: dict[Hypothesis, Row], detectable: bool, found: Mapping[Dif, str]) -> str:
    p_value = rows[Hypothesis.NONUNIFORM if dif == Dif.NONUNIFORM else Hypothesis.UNIFORM].p_adjusted
    evidence = "adjusted p < .001" if p_value < 0.001 else f"adjusted p = {p_value:.3f}".replace("0.", ".")
    if dif == Dif.NONE and detectable:
        return "A difference may be detectable, but its estimate is too small to flag."
    return f"{found[dif]} ({evidence})."
