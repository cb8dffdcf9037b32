"""Why the published series and the calibrated test reach different conclusions."""

from dataclasses import dataclass
from enum import Enum, auto

from dif_widgets.stats.inference import Effect
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.thresholds import WORTH_NAMING
from dif_widgets.verdict.vocabulary import KINDS_OF_DIF, Dif, Hypothesis

from .ability import Ability
from .calibration import Basis, Calibration
from .nested import Model, Series


class Cause(Enum):
    TWO_TESTS = auto()
    OMNIBUS = auto()
    SURVEY = auto()
    VARIES = auto()
    NOISY = auto()
    FEW_CLUSTERS = auto()
    SHARPER = auto()
    SHAPE = auto()
    MEASUREMENT = auto()
    UNFAIR_SCORE = auto()
    BETWEEN_SETS = auto()
    BETWEEN_CLUSTERS = auto()


@dataclass(frozen=True, kw_only=True)
class Published:
    series: Series
    rows: list[Row]
    ability: Ability


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    published: Dif  # the series' own conclusion
    causes: list[Cause]


def explain(finding: Finding, calibration: Calibration, published: Published, alpha: float) -> Disagreement | None:
    rows = {row.effect: row for row in published.rows if row.focal == finding.focal}
    if not all(kind in rows and rows[kind].ok for kind in KINDS_OF_DIF):
        return None
    said = next((Dif(kind) for kind in KINDS_OF_DIF[::-1] if rows[kind].p_adjusted < alpha), Dif.NONE)
    if said == finding.dif:
        return None
    if finding.dif == Dif.INCONCLUSIVE:
        return Disagreement(published=said, causes=[Cause.MEASUREMENT])
    disputed = Hypothesis.NONUNIFORM if Dif.NONUNIFORM in (said, finding.dif) else Hypothesis.UNIFORM
    return Disagreement(
        published=said, causes=_causes(rows[disputed], finding.rows[disputed], calibration, published, alpha)
    )


def _causes(theirs: Row, ours: Row, calibration: Calibration, published: Published, alpha: float) -> list[Cause]:
    """The rows test the kind of DIF in dispute."""
    overclaimed = theirs.p_adjusted < alpha
    level = alpha / len(published.series.terms.groups)
    if overclaimed and ours.p_value < level:
        gates = (tests[ours.effect].p_value for tests in calibration.omnibus if tests)
        return [Cause.OMNIBUS if max(gates, default=0) * len(KINDS_OF_DIF) >= alpha else Cause.TWO_TESTS]
    if calibration.basis == Basis.SURVEY:
        return [Cause.SURVEY]
    # Would the published test have kept its conclusion even with the calibrated estimate?
    estimate = ours.estimate if ours.statistic else 0.0
    if (Effect(estimate, theirs.se).p_value < level) == overclaimed:
        if not overclaimed:
            return [Cause.SHARPER]
        if calibration.varies:
            return [Cause.VARIES]
        return [Cause.NOISY if calibration.basis == Basis.SETS else Cause.FEW_CLUSTERS]
    if ours.effect == Hypothesis.NONUNIFORM:
        return [Cause.SHAPE]
    if calibration.ability.names != published.ability.names:
        return [Cause.UNFAIR_SCORE]
    shift = theirs.estimate - estimate
    leak = _leak(ours, calibration, published.series)
    between = Cause.BETWEEN_SETS if calibration.basis == Basis.SETS else Cause.BETWEEN_CLUSTERS
    shares = {Cause.MEASUREMENT: leak, between: shift - leak}
    return [cause for cause, part in shares.items() if part * shift >= WORTH_NAMING * shift**2]


def _leak(ours: Row, calibration: Calibration, series: Series) -> float:
    """What error adds to the published estimate: the slope that it takes away, times the groups' gap in ability."""
    group, ability = calibration.levels.index(ours.focal), calibration.ability
    if calibration.correction.reliabilities == (1.0,):
        return 0.0
    slope = series.estimates(Model.UNIFORM)[series.terms.ability.name] * series.terms.per_unit * ability.spread
    corrected = max(calibration.effects, key=lambda effects: effects.shift(group).p_value)
    return float((corrected.slope - slope) * calibration.comparison.regress(ability.scaled)[0][group])
