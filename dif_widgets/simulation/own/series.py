"""A design made from a user's own rows and the model fitted to them, for asking how much power they had.

The people stay as they are, with their groups, background, clusters and weights. Each run draws their true ability from
what their scores say about it, then new scores and a new answer, with the DIF that is asked for and no other.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import SpecError, quoted
from dif_widgets.names import fold
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.drafts import applicable
from dif_widgets.options.fields import option
from dif_widgets.simulation.design import PowerCurve, focal_group_named
from dif_widgets.simulation.series import SeriesDesign
from dif_widgets.stats.arrays import Bools, Floats, Ints, Keys, number
from dif_widgets.stats.calibrated.effects import ABILITY, matrix, numbered, without_redundant
from dif_widgets.stats.calibrated.measurement import ComparedPeople, group_variances
from dif_widgets.stats.calibrated.survey import SurveyDesign
from dif_widgets.stats.mixed.cells import collapse
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis, Where
from dif_widgets.workflows.dispatch import fit_unchecked
from dif_widgets.workflows.series.ability import Ability
from dif_widgets.workflows.series.correction import Correction, CorrectionMethod, by_calibration
from dif_widgets.workflows.series.outcome import SeriesOutcome

# The sizes on a power curve, as multiples of the user's own margin of error.
CURVE = (0.0, 0.5, 1.0, 1.5, 2.0)
MAX_MARGIN = 3.0  # in standard units


@dataclass(frozen=True, kw_only=True)
class AbilityModel:
    """A model of true ability and the scores that measure it, on the scale of the scores' mean."""

    names: list[str]
    expected: Floats  # everyone's true ability, given their scores
    uncertainty: float  # its SD around that
    error: float  # the SD of each score's error

    def draw(self, rng: Generator, people: Ints) -> tuple[Floats, dict[str, Floats]]:
        ability = self.expected[people] + self.uncertainty * rng.normal(size=people.size)
        return ability, {name: ability + self.error * rng.normal(size=people.size) for name in self.names}


@dataclass(frozen=True, kw_only=True)
class AnswerModel:
    """A model of the item's answers without its DIF."""

    levels: Floats  # what background and cluster add for each person
    slope: float
    intercepts: Floats  # of a categorical item's cuts
    noise: Floats | None  # a continuous item's SD for each person

    def draw(self, rng: Generator, people: Ints, ability: Floats, gaps: Floats) -> Keys:
        eta = self.levels[people] + self.slope * ability + gaps
        if self.noise is not None:
            return eta + self.intercepts[0] + self.noise[people] * rng.normal(size=people.size)
        return np.searchsorted(-self.intercepts, eta + rng.logistic(size=people.size))


@dataclass(frozen=True, kw_only=True)
class OwnModel:
    about: str
    spec: Spec
    background: pd.DataFrame
    focal: Bools
    ability: AbilityModel
    answers: AnswerModel
    scale: EffectScale
    units: Ints  # clusters or sampling units, over which the gap varies
    dif_spread: float


@dataclass(frozen=True, kw_only=True)
class OwnSeries(SeriesDesign):
    model: OwnModel = field(repr=False)
    people: int | None = option(check.whole(30), None)  # drawn from the user's with replacement

    @property
    def rows(self) -> int:
        return self.people or len(self.model.background)

    @property
    def scale(self) -> EffectScale:
        return self.model.scale

    @property
    def copied(self) -> str:
        return self.model.about

    def spec(self, **options: Any) -> Spec:
        return replace(self.model.spec, **options)

    def draw(self, rng: Generator) -> pd.DataFrame:
        model, everyone = self.model, len(self.model.background)
        people = rng.integers(everyone, size=self.people) if self.people else np.arange(everyone)
        ability, scores = model.ability.draw(rng, people)
        local = model.dif_spread * rng.normal(size=model.units.max() + 1)[model.units[people]]
        gaps = model.focal[people] * (self.dif + local + self.tilt * ability)
        answers = model.answers.draw(rng, people, ability, gaps)
        drawn = pd.DataFrame(scores | {model.spec.examined[0]: answers})
        return pd.concat([model.background.iloc[people].reset_index(drop=True), drawn], axis=1)


def power_curve(
    result: SeriesOutcome, responses: Responses, comparison: ComparedPeople, dif_spread: float = 0.0
) -> PowerCurve:
    """Return a power curve for the result's first task and focal group. `comparison` follows `responses`."""
    finding = result.findings[0]
    if finding.calibration is None:
        raise SpecError("This result is untestable, so there is no fitted model to simulate from.")
    item = next(item for item in responses.items if item.name == finding.subject)
    ability = Ability.of(responses, item, finding.calibration.ability.names)
    correction = by_calibration(result.spec, item, ability, comparison)
    scores = _ability_model(ability, correction)
    spec = _spec_for(result.spec, item, ability.names)
    kept = [responses.columns[name].series.name for name in spec.columns if name not in (item.name, *ability.names)]
    about = (
        f"This is for {quoted(item.title)} and {focal_group_named(responses, 1)}. Each run "
        "keeps this analysis's own people, background and settings, and draws new answers from the model fitted to "
        "them, with DIF against that group."
    )
    if correction.method == CorrectionMethod.RANGE:
        about += (
            f" The reliability of the {responses.spec.trait} score is taken to be {correction.reliabilities[-1]:g}."
        )
    model = OwnModel(
        about=about,
        spec=spec,
        background=responses.data[kept].iloc[responses.rows],
        focal=responses.groups.codes == 1,
        ability=scores,
        answers=_answer_model(responses, item, scores, comparison),
        scale=finding.scale,
        units=np.zeros(responses.size, dtype=np.int64) if responses.clusters is None else responses.clusters,
        dif_spread=dif_spread,
    )
    if responses.survey and (result.spec.named("psu") or result.spec.named("replicates")):
        model = _with_design_effect(model, responses.survey, finding.rows[Hypothesis.UNIFORM].se)
    _, low, high = finding.gaps[Where.AVERAGE]
    margin = min((high - low) / 2, MAX_MARGIN / finding.scale.factor)
    return PowerCurve(design=OwnSeries(model=model), gaps=[0.0 - step * margin for step in CURVE])


def _spec_for(spec: Spec, item: Item, scores: list[str]) -> Spec:
    """Return the user's spec, less what it says about the coding of the columns that are drawn afresh."""
    drawn, options = set(map(fold, [item.name, *scores])), spec.options()
    missing = {column: values for column, values in options.get("missing", {}).items() if fold(column) not in drawn}
    coding: dict[str, Any] = dict.fromkeys(["target", "other", "order", "includes_item", "person", "rater", "valid"])
    ability = scores if len(scores) > 1 else scores[0]
    own = {"kind": item.kind.value, "missing": missing, "item": item.name, "ability": ability}
    return type(spec)(**applicable(type(spec), options | coding | own))


def _ability_model(ability: Ability, correction: Correction) -> AbilityModel:
    """Model ability at the highest reliability that the analysis allows. A score that may be exact is kept as it is."""
    assumed = correction.assumptions[-1]
    error = 1 - assumed.reliability
    return AbilityModel(
        names=ability.names,
        expected=assumed.ability,
        uncertainty=float(np.sqrt(error * max(1 - error / correction.variance, 0))),
        error=float(np.sqrt(error * len(ability.names))),
    )


def _answer_model(responses: Responses, item: Item, ability: AbilityModel, comparison: ComparedPeople) -> AnswerModel:
    """Fit the item's answers with the groups' terms, and return the model without those terms."""
    size, controls = responses.size, numbered("control", comparison.controls)
    design = without_redundant({ABILITY: ability.expected} | numbered("group", comparison.groups) | controls)
    clusters = np.zeros(size, dtype=np.int64) if responses.clusters is None else number(responses.clusters)
    cells = collapse(item.values, item.categorical, clusters, [np.arange(size)])
    model = cells.fit(matrix(design)[:, cells.rows], None if responses.clusters is None else np.ones((1, size)))
    coef = dict(zip(design, model.coef, strict=False))
    levels = sum((coef[name] * design[name] for name in design if name in controls), start=np.zeros(size))
    if model.random:
        levels = levels + model.random.modes[clusters, 0]
    noise = None
    if not item.categorical:
        # Part of the residual is the ability that the scores missed, which each run draws for itself.
        variances = np.maximum(group_variances(item.values - coef[ABILITY] * ability.expected, comparison), 1e-12)
        own = np.maximum(variances - (coef[ABILITY] * ability.uncertainty) ** 2, 0.01 * variances)
        noise = np.sqrt(own)[responses.groups.codes]
    return AnswerModel(levels=levels, slope=coef[ABILITY], intercepts=model.coef[len(design) :], noise=noise)


def _with_design_effect(model: OwnModel, survey: SurveyDesign, real_error: float) -> OwnModel:
    """Let the gap vary over the sampling units by enough to bring a trial run's standard error up to the real one."""
    (finding, *_) = fit_unchecked(model.spec, OwnSeries(model=model).draw(np.random.default_rng(0))).findings
    trial = finding.rows[Hypothesis.UNIFORM]
    shares = np.bincount(survey.units, survey.weights) / survey.weights.sum()
    variance = np.fmax(real_error**2 - trial.se**2, 0) / (shares @ shares)
    return replace(model, units=survey.units, dif_spread=float(np.sqrt(variance)))
