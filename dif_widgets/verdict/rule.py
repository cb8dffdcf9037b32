"""The one rule, from evidence to a finding.

| dif | When, in this order |
|---|---|
| untestable | There is no reading |
| inconclusive | No test can settle it, as when the items do not agree on how far apart the groups are |
| nonuniform | The gap changes with ability, significantly and the same way under every reading |
| uniform | The same holds for the average gap |
| nonuniform | A rating's steps differ. This also replaces the two above if a step's gap is of a greater magnitude. |
| inconclusive | Some reading is significant and another is not, and a gap that matters is possible |
| none | Otherwise |

"Negligible" speaks for the whole curve. So it also needs each test of the slope or the steps to be insignificant even
before adjustment, unless the gaps that it is about are negligible too.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dif_widgets.options.trait import TraitWord
from dif_widgets.stats.inference import Interval

from .adjustment import Adjustment
from .evidence import Evidence, spanning
from .finding import Finding
from .rows import Row
from .scales import ETS_DELTA
from .vocabulary import ENDS, KINDS_OF_DIF, Dif, Favours, Hypothesis, Magnitude, Status, Where

Test = tuple[int, Hypothesis]  # the index of its evidence in the family, and what it asks
FOUND = {
    Dif.NONE: "Among {trait.peers}, no difference was found between the groups",
    Dif.UNIFORM: "Among {trait.peers}, the groups differ",
    Dif.NONUNIFORM: "Among {trait.peers}, the gap between the groups changes with {trait}",
}
STEPS_DIFFER = "Among {trait.peers}, the groups use the answers differently, in a way that their averages understate"
MAY_VARY = {
    Hypothesis.NONUNIFORM: "it may change with {trait} by enough to matter at one end",
    Hypothesis.STEPS: "the groups may use its answers differently, by enough to matter",
}
PRECEDENCE = (Hypothesis.NONUNIFORM, Hypothesis.UNIFORM, Hypothesis.STEPS)


@dataclass(frozen=True, kw_only=True)
class Rule:
    alpha: float
    adjustment: Adjustment = Adjustment.BONFERRONI
    already_adjusted: bool = False  # the readings' p-values are, so `adjustment` is none
    least: Magnitude = Magnitude.NEGLIGIBLE  # significant DIF that is smaller than this is not flagged
    found: Mapping[Dif, str] = field(default_factory=lambda: FOUND)
    trait: TraitWord = field(default_factory=TraitWord)  # for the reasons

    def judge(self, family: Sequence[Evidence]) -> list[Finding]:
        """Return a finding for each piece of evidence.

        Every test in the family shares one alpha. Under Bonferroni's rule the intervals are widened to match.
        """
        family = [_checked(evidence) for evidence in family]
        first, last = self._adjusted(family, end=0), self._adjusted(family, end=-1)
        level = self.alpha / max(len(first), 1) if self.adjustment == Adjustment.BONFERRONI else self.alpha
        findings = []
        for index, evidence in enumerate(family):
            adjusted = {kind: (first[index, kind], last[index, kind]) for kind in evidence.hypotheses}
            findings.append(self._decide(evidence, adjusted, level) if evidence.readings else _untestable(evidence))
        return findings

    def _adjusted(self, family: Sequence[Evidence], end: int) -> dict[Test, float]:
        """Return every test's adjusted p-value, under the first or the last reading.

        For the false discovery rate, the average gaps are adjusted apart from the slopes and steps, with an equal share
        of alpha. Together, real gaps of one kind would lower the bar for chance ones of the other.
        """
        apart = self.adjustment == Adjustment.BENJAMINI_HOCHBERG
        shares: dict[bool, dict[Test, float]] = {}
        for index, evidence in enumerate(family):
            for kind in evidence.hypotheses:
                share = shares.setdefault(apart and kind == Hypothesis.UNIFORM, {})
                share[index, kind] = evidence.readings[end].p_value(kind)
        adjusted = {}
        for tests in shares.values():
            for (index, kind), p_value in zip(tests, self.adjustment.adjust(list(tests.values())), strict=True):
                gate = family[index].readings[end].gates.get(kind, 0)
                adjusted[index, kind] = max(min(p_value * len(shares), 1.0), gate)
        return self._with_follow_ups(adjusted, shares.get(False, {})) if apart else adjusted

    def _with_follow_ups(self, adjusted: dict[Test, float], shapes: Mapping[Test, float]) -> dict[Test, float]:
        """Let the slope and steps of an item whose average gap is a discovery be tested as follow-ups to it.

        With R discoveries among m items, those tests need only R / m of their share of alpha (Benjamini and Bogomolov,
        2014). A gap that is small on average and wide at one end is then found more readily.
        """
        averages = {index: p_value for (index, kind), p_value in adjusted.items() if kind == Hypothesis.UNIFORM}
        found = {index for index, p_value in averages.items() if p_value < self.alpha}
        tests_of = Counter(index for index, _ in shapes)
        return adjusted | {
            (index, kind): min(adjusted[index, kind], 2 * p_value * tests_of[index] * len(averages) / len(found))
            for (index, kind), p_value in shapes.items()
            if index in found
        }

    def _decide(self, evidence: Evidence, adjusted: dict[Hypothesis, tuple[float, float]], level: float) -> Finding:
        """Apply the module's table to one piece of evidence.

        `adjusted` has the p-values under the first and the last reading, and `level` is each interval's alpha.
        """
        rows = {hypothesis: _row(evidence, hypothesis, max(adjusted[hypothesis]), level) for hypothesis in adjusted}
        gaps, steps = _gaps(evidence, level), _steps(evidence, level)
        significant = {hypothesis for hypothesis, row in rows.items() if row.p_adjusted < self.alpha}
        disputed = {hypothesis for hypothesis in rows.keys() - significant if min(adjusted[hypothesis]) < self.alpha}
        sizes = {hypothesis: _size(evidence, hypothesis, hypothesis in significant, gaps, steps) for hypothesis in rows}
        # The first of equals wins, and the slope always comes before the average.
        flagged = [kind for kind in PRECEDENCE if kind in significant and sizes[kind].rank >= self.least.rank]
        if Hypothesis.NONUNIFORM in flagged:
            flagged = [kind for kind in flagged if kind != Hypothesis.UNIFORM]
        deciding = max(flagged, key=lambda kind: sizes[kind].rank, default=Hypothesis.UNIFORM)
        rows[Hypothesis.UNIFORM] = replace(rows[Hypothesis.UNIFORM], magnitude=sizes[Hypothesis.UNIFORM])
        finding = Finding(
            subject=evidence.subject,
            contrast=evidence.contrast,
            dif=Dif.NONE,
            magnitude=sizes[deciding],
            method=evidence.method,
            reason="",
            scale=evidence.scale,
            detectable=bool(significant or disputed),
            gaps=gaps,
            steps=steps,
            harm=evidence.harm,
            interval_alpha=level,
            rows=rows,
        )
        if evidence.unsettled or (not flagged and any(sizes[kind] != Magnitude.NEGLIGIBLE for kind in disputed)):
            return inconclusive(finding, evidence.unsettled or evidence.doubt)
        if flagged:
            finding = _flagged(finding, evidence, deciding)
        if finding.magnitude == Magnitude.NEGLIGIBLE and (doubtful := self._doubtful_shape(evidence, sizes)):
            finding = _undetermined(replace(finding, doubtful_shape=doubtful))
        return replace(finding, reason=self._reason(finding, deciding))

    def _doubtful_shape(self, evidence: Evidence, sizes: Mapping[Hypothesis, Magnitude]) -> Hypothesis | None:
        for kind in (Hypothesis.NONUNIFORM, Hypothesis.STEPS):
            if sizes.get(kind, Magnitude.NEGLIGIBLE) == Magnitude.NEGLIGIBLE:
                continue
            # A test that must allow for a bias wider than its own error cannot speak for "no difference".
            tests = ((reading.p_value(kind), reading.tests[kind]) for reading in evidence.readings)
            if any(p_value < self.alpha or test.bias > test.se for p_value, test in tests):
                return kind
        return None

    def _reason(self, finding: Finding, deciding: Hypothesis) -> str:
        adjusted = self.already_adjusted or self.adjustment != Adjustment.NONE
        p_value = finding.rows[deciding].p_adjusted
        shown = "p < .001" if p_value < 0.001 else f"p = {p_value:.3f}".replace("0.", ".")
        test = f"adjusted {shown}" if adjusted else shown
        if finding.flagged:
            return f"{self._worded(STEPS_DIFFER if finding.step else self.found[finding.dif])} ({test})."
        if finding.doubtful_shape:
            return f"Undecided: the average gap is negligible, but {self._worded(MAY_VARY[finding.doubtful_shape])}."
        if finding.undecided and finding.detectable:
            return "Undecided: a gap is detectable. Its estimate is too small to flag, but it may be enough to matter."
        if finding.undecided:
            return f"Undecided: no gap is clear of chance ({test}), but one that matters cannot be ruled out."
        if finding.detectable:
            return "A difference may be detectable, but it is too small to matter."
        return f"{self._worded(self.found[Dif.NONE])} ({test})."

    def _worded(self, template: str) -> str:
        return template.format(trait=self.trait)


def inconclusive(finding: Finding, reason: str) -> Finding:
    return _undetermined(replace(finding, dif=Dif.INCONCLUSIVE, favours=Favours.NEITHER, reason=reason))


def _undetermined(finding: Finding) -> Finding:
    """Make the finding's magnitude undetermined, and also its average gap's row unless the finding is nonuniform."""
    rows, magnitude = dict(finding.rows), Magnitude.UNDETERMINED
    if finding.dif != Dif.NONUNIFORM:
        rows[Hypothesis.UNIFORM] = replace(rows[Hypothesis.UNIFORM], magnitude=magnitude)
    return replace(finding, magnitude=magnitude, rows=rows)


def _flagged(finding: Finding, evidence: Evidence, deciding: Hypothesis) -> Finding:
    """Give a finding its kind and direction. A nonuniform one's row shows the size that decided."""
    if deciding == Hypothesis.UNIFORM:
        return replace(finding, dif=Dif.UNIFORM, favours=_favours(finding.gaps[Where.AVERAGE]))
    if deciding == Hypothesis.STEPS and (own := evidence.weakest(deciding).steps):
        clear = (gap for gap in finding.steps.values() if gap.low * gap.high > 0)
        finding = replace(finding, step=own.clearest, favours=_favours(finding.steps[own.clearest], *clear))
    else:
        finding = replace(finding, favours=_favours(*(finding.gaps[end] for end in ENDS)))
    finding = replace(finding, dif=Dif.NONUNIFORM)
    row = replace(
        finding.rows[deciding],
        effect_size=finding.widest.estimate,
        effect_measure=finding.widest_scale.measure,
        magnitude=finding.magnitude,
    )
    return replace(finding, rows={**finding.rows, deciding: row})


def _checked(evidence: Evidence) -> Evidence:
    if all(np.isfinite(reading.p_value(kind)) for reading in evidence.readings for kind in reading.tests):
        return evidence
    return replace(evidence, readings=(), obstacle="The data leave no variation from which to judge the uncertainty.")


def _untestable(evidence: Evidence) -> Finding:
    subject, contrast, method = evidence.subject, evidence.contrast, evidence.method
    rows = {
        hypothesis: Row(subject=subject, contrast=contrast, method=method, effect=hypothesis, status=Status.UNTESTABLE)
        for hypothesis in KINDS_OF_DIF
    }
    return Finding(
        subject=subject,
        contrast=contrast,
        dif=Dif.UNTESTABLE,
        method=method,
        reason=evidence.obstacle,
        scale=evidence.scale,
        rows=rows,
    )


def _row(evidence: Evidence, hypothesis: Hypothesis, p_adjusted: float, level: float) -> Row:
    """Return the row of an intersection-union test (Berger, 1982).

    The weakest reading gives the test, and the interval spans them all.
    """
    weakest = evidence.weakest(hypothesis)
    test = weakest.tests[hypothesis]
    _, low, high = spanning(test, [reading.tests[hypothesis] for reading in evidence.readings], level)
    row = Row(subject=evidence.subject, contrast=evidence.contrast, method=evidence.method, effect=hypothesis)
    row = row.tested(weakest.statistic(hypothesis)).estimated(test, level, evidence.scale)
    row = replace(row, ci_low=low, ci_high=high)
    if evidence.changes_sign(hypothesis):
        return replace(row, statistic=0.0, p_value=1.0, p_adjusted=1.0)
    return replace(row, p_adjusted=p_adjusted)


def _gaps(evidence: Evidence, level: float) -> dict[Where, Interval]:
    gaps = {}
    for where in evidence.readings[0].gaps:
        weakest = evidence.weakest(Hypothesis.UNIFORM if where == Where.AVERAGE else Hypothesis.NONUNIFORM)
        gaps[where] = spanning(weakest.gaps[where], [reading.gaps[where] for reading in evidence.readings], level)
    return gaps


def _steps(evidence: Evidence, level: float) -> dict[str, Interval]:
    """Return the interval of each step's gap. Only a screen has steps, and it has one reading."""
    steps = evidence.readings[0].steps
    return {name: gap.interval(level) for name, gap in steps.gaps.items()} if steps else {}


def _size(
    evidence: Evidence,
    hypothesis: Hypothesis,
    significant: bool,
    gaps: Mapping[Where, Interval],
    steps: Mapping[str, Interval],
) -> Magnitude:
    """Return the magnitude of one kind of DIF.

    Nonuniform DIF is as large as the wider of its gaps at low and at high ability, or as its clearest step's.
    """
    reading = evidence.weakest(hypothesis)
    if hypothesis == Hypothesis.STEPS:
        return ETS_DELTA.grade(reading.tests[hypothesis], significant, list(steps.values()))
    abilities = ENDS if hypothesis == Hypothesis.NONUNIFORM else (Where.AVERAGE,)
    widest = max((reading.gaps[where] for where in abilities), key=lambda gap: abs(gap.estimate))
    return evidence.scale.grade(widest, significant, [gaps[where] for where in abilities])


def _favours(*gaps: Interval) -> Favours:
    sides = {Favours.FOCAL if gap.estimate > 0 else Favours.REFERENCE for gap in gaps}
    return sides.pop() if len(sides) == 1 else Favours.MIXED
