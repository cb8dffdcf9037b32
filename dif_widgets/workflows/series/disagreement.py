"""Why the published series and the calibrated test reach different conclusions."""

from dataclasses import dataclass
from enum import Enum, auto

from dif_widgets.stats.inference import Effect
from dif_widgets.thresholds import WORTH_NAMING
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.vocabulary import KINDS_OF_DIF, Dif, Hypothesis
from dif_widgets.workflows.models.nested import Model, Series

from .ability import Ability
from .calibration import Basis, CalibratedTest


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
    SKEW = auto()
    RANGE = auto()
    UNSETTLED = auto()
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
    missed: bool = False  # the series does not show the DIF that the verdict finds
    opposite: bool = False  # both find uniform DIF, in different directions


def explain(
    finding: Finding, calibration: CalibratedTest, published: Published, alpha: float, unsettled: bool
) -> Disagreement | None:
    """Return how the two differ, if they do. A verdict is `unsettled` by a doubt other than the score's reliability."""
    rows = {row.effect: row for row in published.rows if row.contrast == finding.contrast}
    if not all(kind in rows and rows[kind].ok for kind in KINDS_OF_DIF):
        return None
    said = next((Dif(kind) for kind in KINDS_OF_DIF[::-1] if rows[kind].p_adjusted < alpha), Dif.NONE)
    opposite = said == Dif.UNIFORM == finding.dif and rows[Hypothesis.UNIFORM].estimate * finding.size().estimate < 0
    if said == finding.dif and not opposite:
        return None
    if finding.dif == Dif.INCONCLUSIVE:
        return Disagreement(published=said, causes=[Cause.UNSETTLED if unsettled else Cause.RANGE])
    disputed = Hypothesis.NONUNIFORM if Dif.NONUNIFORM in (said, finding.dif) else Hypothesis.UNIFORM
    theirs, ours = rows[disputed], finding.rows[disputed]
    missed = opposite or theirs.p_adjusted >= alpha
    level = alpha / len(published.series.terms.groups)
    cause: Cause | None
    if calibration.basis == Basis.SURVEY and (missed or ours.p_value >= level):
        cause = Cause.SURVEY
    else:
        cause = _sharper(theirs, ours, level) if missed else _overclaimed(theirs, ours, calibration, alpha, level)
    causes = [cause] if cause else _why_estimates_differ(theirs, ours, calibration, published)
    return Disagreement(published=said, causes=causes, missed=missed, opposite=opposite)


def _sharper(theirs: Row, ours: Row, level: float) -> Cause | None:
    """Return the cause if the series sees the verdict's gap too, and only lacks its precision."""
    alike = theirs.estimate * ours.estimate > 0 and Effect(theirs.estimate, ours.se).p_value < level
    return Cause.SHARPER if alike and ours.se < theirs.se else None


def _overclaimed(theirs: Row, ours: Row, calibration: CalibratedTest, alpha: float, level: float) -> Cause | None:
    """Return the cause if the verdict sees the series' gap too, and is only less sure of it."""
    if ours.estimate * theirs.estimate <= 0:
        return None
    if ours.p_value < level:
        gates = (tests[ours.effect].p_value for tests in calibration.omnibus if tests)
        return Cause.OMNIBUS if max(gates, default=0) * len(KINDS_OF_DIF) >= alpha else Cause.TWO_TESTS
    if Effect(ours.estimate, theirs.se).p_value >= level:
        return None
    if Effect(ours.estimate, ours.se, ours.df).p_value < level:
        return Cause.SKEW if calibration.skewed else Cause.RANGE
    if calibration.varies:
        return Cause.VARIES
    return Cause.NOISY if calibration.basis == Basis.SETS else Cause.FEW_CLUSTERS


def _why_estimates_differ(theirs: Row, ours: Row, calibration: CalibratedTest, published: Published) -> list[Cause]:
    """Return what moves the series' estimate from the verdict's. The rows test the kind of DIF in dispute."""
    if ours.effect == Hypothesis.NONUNIFORM:
        return [Cause.SHAPE]
    if calibration.ability.names != published.ability.names:
        return [Cause.UNFAIR_SCORE]
    shift = theirs.estimate - (ours.estimate if ours.statistic else 0.0)
    leak = _leak(ours, calibration, published.series)
    between = Cause.BETWEEN_SETS if calibration.basis == Basis.SETS else Cause.BETWEEN_CLUSTERS
    shares = {Cause.MEASUREMENT: leak, between: shift - leak}
    return [cause for cause, part in shares.items() if part * shift >= WORTH_NAMING * shift**2]


def _leak(ours: Row, calibration: CalibratedTest, series: Series) -> float:
    """Return what error adds to the published estimate: the slope that it takes away, times the gap in ability."""
    group, ability = calibration.contrasts.index(ours.contrast), calibration.ability
    if calibration.correction.reliabilities == (1.0,):
        return 0.0
    slope = series.estimates(Model.UNIFORM)[series.terms.ability.name] * series.terms.per_unit * ability.spread
    corrected = max(calibration.effects, key=lambda effects: effects.shift(group).p_value)
    return float((corrected.slope - slope) * calibration.comparison.regress(ability.scaled)[0][group])
