"""The items and scores that enter one scale's model, with their units and their sampling design."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Floats, banded, combine, number
from dif_widgets.stats.calibrated.survey import SurveyDesign
from dif_widgets.stats.latent.dif.comparison import Sizes
from dif_widgets.stats.latent.dif.estimates import Sampling
from dif_widgets.stats.latent.dif.impact import log_odds_per_unit, points_per_unit
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.blocks import ItemAnswers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.model import Calibration
from dif_widgets.stats.latent.structure.scales import find_scales
from dif_widgets.thresholds import MIN_BAND, SCORE_BANDS
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale
from dif_widgets.workflows.screen.item_sets import ItemSet, given_scales
from dif_widgets.workflows.screen.prepare import ScreenStudy, indicators, point_ranges

from .directions import Directions


def per_logit(fit: Calibration, binary: Bools) -> Floats:
    """Return what a gap of 1 in each item's intercept is worth on average: in log odds if binary, or else in points."""
    return np.maximum(np.where(binary, log_odds_per_unit(fit), points_per_unit(fit)), 1e-12)


def scale_of(item: Item) -> EffectScale:
    """Return the scale of an item's gap, which is in logits for a binary item and in points for any other."""
    points = item.points[item.answered]
    return ETS_DELTA if item.kind == Kind.BINARY or points.size < 2 else EffectScale.in_sds(points)


def sizes_of(scales: Sequence[EffectScale]) -> Sizes:
    binary = np.array([scale == ETS_DELTA for scale in scales])
    smallest = np.array([scale.bounds[0] / scale.factor for scale in scales])
    return Sizes(binary=binary, smallest=smallest, per_logit=partial(per_logit, binary=binary))


def given_answers(item: Item) -> ItemAnswers:
    people = None if item.answered.all() else np.flatnonzero(item.answered)
    points = item.points if people is None else item.points[people]
    return ItemAnswers(people=people, points=points, continuous=not item.categorical)


def as_rating(item: Item) -> ItemAnswers:
    """Return an item's answers as ordered categories, cut into bands of equal size if they have many values."""
    given = given_answers(item)
    few = item.categorical and len(item.categories) <= SCORE_BANDS
    count = int(np.clip(given.points.size // MIN_BAND, 3, SCORE_BANDS))
    return given if few else replace(given, points=banded(given.points, count), continuous=False)


def sampling_design(responses: Responses) -> SurveyDesign | None:
    """Return the survey's design. Where that names no sampling units, any clusters serve as those."""
    survey, spec = responses.survey, responses.spec
    if responses.clusters is None or spec.named("psu") or spec.named("replicates"):
        return survey
    strata = survey.stratum_of_unit[survey.units] if survey else np.zeros(responses.size, dtype=np.int64)
    units = combine(responses.clusters)
    stratum_of_unit = np.zeros(units.max() + 1, dtype=np.int64)
    stratum_of_unit[units] = number(strata)
    if combine(strata, units).max() > units.max():  # clusters that cut across the strata leave no use for them
        stratum_of_unit[:] = 0
    return SurveyDesign(weights=responses.weights, units=units, stratum_of_unit=stratum_of_unit)


def sampling_of(design: SurveyDesign | None) -> Sampling | None:
    return Sampling(covariance=partial(design.variance, units=design.units), df=design.df) if design else None


class Indicators:
    """The items of one scale, and the ability scores, that can enter a model of these people."""

    def __init__(
        self, study: ScreenStudy, responses: Responses, scale: ItemSet, unrelated: Bools | None = None
    ) -> None:
        self.responses, self.every, self.design = responses, indicators(responses), sampling_design(responses)
        self.scale, self.members = scale, scale.among(study.spec.items)
        allowed = np.pad(study.usable & self.members, (0, len(responses.scores)), constant_values=True)
        if unrelated is not None:
            allowed &= ~unrelated
        self.item_indices = np.flatnonzero(allowed & (point_ranges(self.every) > 0))
        self.names = [self.every[at].name for at in self.item_indices]

    @cached_property
    def answers(self) -> Answers:
        weights, groups = self.design.weights if self.design else None, self.responses.groups
        codes = groups.codes if groups.has_reference else groups.codes + 1
        return Answers([as_rating(self.every[at]) for at in self.item_indices], codes, weights)

    @cached_property
    def correlations(self) -> Correlations:
        return Correlations.of(self.answers)

    @property
    def directions(self) -> Directions:
        if self.item_indices.size < 2:
            return Directions.none(len(self.every))
        return Directions.of(self.responses, self.item_indices, self.correlations)


def scales_in(study: ScreenStudy) -> list[Indicators]:
    """Return everyone's indicators for each scale: those given, or else those that the correlations show."""
    spec = study.spec
    given = [Indicators(study, study.responses, scale) for scale in given_scales(spec.items, spec.scales)]
    if spec.scales or spec.is_one_test or given[0].item_indices.size < 2:
        return given
    if len(found := find_scales(given[0].correlations)) == 1:
        return given
    numbers = np.zeros(len(spec.items), dtype=np.int64)  # a column that cannot be modelled stays in the first
    numbers[given[0].item_indices] = np.argmax(found, axis=0)
    scales = (ItemSet.found_among(spec.items, numbers == number) for number in range(len(found)))
    return [Indicators(study, study.responses, scale) for scale in scales]


def directions_within(scales: Sequence[Indicators]) -> Directions:
    return Directions.joined([own.scale for own in scales], [own.directions for own in scales])


def directions_of(study: ScreenStudy) -> Directions:
    """Read the items' scales and directions from all the study's people."""
    return directions_within(scales_in(study))
