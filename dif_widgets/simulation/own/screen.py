"""A design made from a user's own screen and the model fitted to it, for asking how much power they had."""

import statistics
from dataclasses import dataclass, field, replace
from math import isclose
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.data.responses import Responses
from dif_widgets.errors import SpecError, counted, quoted
from dif_widgets.names import fold
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.drafts import applicable
from dif_widgets.options.fields import option
from dif_widgets.progress import Progress
from dif_widgets.simulation.design import PowerCurve, Score, focal_group_named
from dif_widgets.simulation.screening import ANALYSIS, ScreenDesign, studied_among
from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.latent.irt.model import Calibration
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale
from dif_widgets.verdict.vocabulary import CALIBRATED, Hypothesis
from dif_widgets.workflows.dispatch import fit_unchecked
from dif_widgets.workflows.screen.calibrated.fitted import FittedModel
from dif_widgets.workflows.screen.calibrated.indicators import per_logit
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.outcome import ScreenOutcome
from dif_widgets.workflows.screen.prepare import indicators
from dif_widgets.workflows.trends.outcome import TrendOutcome

# A power curve runs to this many of the typical item's margins of error, or of the smallest gaps that matter.
CURVE = np.linspace(0, 2.5, 5)
MAX_MARGIN = 1.0  # in logits
SAMPLING = ("weights", "strata", "psu", "replicates", "cluster")


@dataclass(frozen=True, kw_only=True)
class OwnTest:
    """A user's people and fitted items, without their DIF."""

    about: str
    options: dict[str, Any]
    background: pd.DataFrame  # the group and the sampling design
    groups: Ints  # the model's
    exposure: Floats  # each of those groups' share of any DIF
    fit: Calibration
    names: list[str]  # of the model's items
    answered: Bools  # items by people
    studied: Ints
    scale: EffectScale


@dataclass(frozen=True, kw_only=True)
class OwnScreen(ScreenDesign):
    methods: ClassVar[dict[str, str]] = {CALIBRATED: "Verdict"}
    analysis_options: ClassVar[tuple[str, ...]] = ("alpha", "p_adjust")

    model: OwnTest = field(repr=False)
    people: int | None = option(check.whole(30), None)  # drawn from the user's with replacement

    @property
    def rows(self) -> int:
        return self.people or self.model.groups.size

    @property
    def studied_items(self) -> list[str]:
        return [self.model.names[index] for index in self.model.studied]

    @property
    def scale(self) -> EffectScale:
        return self.model.scale

    @property
    def has_one_gap(self) -> bool:
        return not self.tilt and isclose(self.scale.factor, ETS_DELTA.factor, rel_tol=1e-4)

    @property
    def copied(self) -> str:
        return self.model.about

    def spec(self, **options: Any) -> Spec:
        return ScreenSpec(**self.model.options | options)

    def _chances(self) -> Floats:
        """Return the chance of each answer to each item, with a column for each group and node."""
        fit, form = self.model.fit, self.model.fit.form
        parameters = fit.parameters.copy()
        parameters[:, : form.starts[-1]] = fit.coded[0, : form.starts[-1]]
        tilt = self.tilt / fit.sds[0]
        exposure = self.model.exposure[:, None]
        parameters[:, form.slopes[self.model.studied]] += exposure * tilt
        parameters[:, form.intercepts[self.model.studied]] += exposure * (self.dif - tilt * fit.means.mean())
        return np.concatenate(np.exp(form.tables(parameters).log), axis=1)

    def draw(self, rng: Generator) -> pd.DataFrame:
        model, everyone = self.model, self.model.groups.size
        people = rng.integers(everyone, size=self.people) if self.people else np.arange(everyone)
        groups, answers = model.groups[people], model.fit.form.answers
        nodes = (rng.random((people.size, 1)) > model.fit.shares.cumsum(axis=1)[groups, :-1]).sum(axis=1)
        form = model.fit.form
        # A part's trait follows the general one alike in both groups. The last row is for the items in no part.
        kernels = form.part_traits(model.fit.coded[0]).kernels().cumsum(axis=-1)
        traits = [*((rng.random((people.size, 1)) > kernel[nodes, :-1]).sum(axis=1) for kernel in kernels), nodes]
        chances, cells = self._chances(), groups * model.fit.shares.shape[1] + np.array(traits)
        points = np.zeros((len(model.names), people.size))
        for item, (start, width) in enumerate(zip(answers.first_feature, answers.widths, strict=True)):
            luck = rng.random(people.size)
            for at_most in chances[start : start + width - 1].cumsum(axis=0):
                points[item] += luck > at_most[cells[form.parts[item]]]
        points[~model.answered[:, people]] = np.nan
        drawn = pd.DataFrame(points.T, columns=model.names, copy=False)
        return pd.concat([model.background.iloc[people].reset_index(drop=True), drawn], axis=1)

    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        return [self._score(CALIBRATED, fit_unchecked(spec, data, progress).findings)]


def like(result: ScreenOutcome) -> PowerCurve:
    """Return a power curve for the first focal group that has a model."""
    model = next(iter(result.fitted.values()), None)
    tested = [one for one in result.by_method[CALIBRATED] if one.gaps and result.model_of(one) is model]
    if model is None or not tested:
        raise SpecError("No item could be tested, so there is no fitted model to simulate from.")
    measured = model.measured
    # The studied items are of the commoner kind, right or wrong or ratings.
    measure = statistics.mode(sorted(one.scale.measure for one in tested))
    alike = [one for one in tested if one.scale.measure == measure]
    indices = np.array([measured.model_indices[result.index_of(one.subject)] for one in alike])
    units = per_logit(
        model.comparison.fit, np.array([measured.effect_scales[at] is ETS_DELTA for at in measured.item_indices])
    )
    errors = np.array([one.rows[Hypothesis.UNIFORM].se for one in alike]) / units[indices]
    studied = indices[studied_among(errors, len(tested))]
    scale = measured.effect_scales[measured.item_indices[studied[0]]]
    scale = replace(scale, factor=float(scale.factor * units[studied].mean()))
    margin = max(min(2 * float(np.median(errors)), MAX_MARGIN), scale.bounds[0] / scale.factor)
    design = OwnScreen(model=_own_test(result, model, studied, scale))
    return PowerCurve(design=design, gaps=(0.0 - CURVE * margin).tolist())


def _sampling_columns(spec: ScreenSpec, responses: Responses) -> tuple[dict[str, Any], str | None]:
    """Return the columns of the sampling design with any matching's weights in them, and the name of the weights."""
    columns = (responses.columns[name] for role in SAMPLING for name in spec.named(role))
    design: dict[str, Any] = {column.name: column.series.to_numpy()[responses.rows] for column in columns}
    if not (spec.matches and responses.survey):
        return design, spec.weights
    for name in spec.replicates:
        replicate, full = (responses.columns[one].numbers[responses.rows] for one in (name, *spec.named("weights")))
        design[name] = responses.survey.weights * replicate / full
    name = spec.weights or spec.covariates[0]  # which no other column has
    return design | {name: responses.survey.weights}, name


def _own_test(result: ScreenOutcome, model: FittedModel, studied: Ints, scale: EffectScale) -> OwnTest:
    spec, responses, fit = result.spec, model.measured.responses, model.comparison.fit
    every = [indicators(responses)[index] for index in model.measured.item_indices]
    names = [item.name for item in every]
    kept = (*ANALYSIS, *SAMPLING, "replicate_multiplier", "anchor", "irt_model")
    own = {name: value for name, value in spec.options().items() if name in kept}
    if spec.anchor:
        own["anchor"] = [name for name in spec.anchor if fold(name) in map(fold, names)] or None
    own |= {
        "items": [name for name in names if name in spec.items],
        "ability": [name for name in names if name not in spec.items] or None,
        "group": responses.groups.column,
        "focal": 1,
        "methods": [],
        "bundles": {part.name: part.items for part in model.measured.parts if not part.found},
    }
    design, own["weights"] = _sampling_columns(spec, responses)
    column, groups, exposure = responses.groups.column, responses.groups.codes, np.array([0.0, 1.0])
    design[column], subject, given = groups, focal_group_named(responses, 1), "DIF against that group"
    if isinstance(result, TrendOutcome):
        own |= {"focal": None, "trends": [column]}
        design[column], groups, exposure = (
            result.shapes.amounts,
            result.shapes.bands + 1,
            np.r_[0, result.shapes.terms[:, 0]],
        )
        subject = f"the amount {quoted(result.amount)}"
        given = "a gap that runs in a line, by the size shown, from its 10th percentile to its 90th"
    about = (
        f"This is for {subject}. Each run keeps this analysis's own people and the items that they answered, and draws "
        f"new answers from the model fitted to them. The rates are for {counted(studied.size, 'item')} given {given}."
    )
    if result.has_scales:
        about += f" It covers one scale: {model.measured.scale.described}."
    if spec.matches:
        about += " People keep the weights that matching gave them."
    if spec.psu or spec.cluster or spec.replicates or spec.occasion:
        alike = "clusters or of answering more than once" if spec.occasion else "clusters"
        about += f" The answers are drawn with no effect of {alike}, so the real power may be lower."
    return OwnTest(
        about=about,
        options=applicable(ScreenSpec, own),
        background=pd.DataFrame(design),
        groups=groups,
        exposure=exposure,
        fit=fit,
        names=names,
        answered=np.array([item.answered for item in every]),
        studied=studied,
        scale=scale,
    )
