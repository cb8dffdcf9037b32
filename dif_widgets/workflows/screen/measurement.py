"""The item response model of the reference group and one focal group, on which the verdict rests."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dif_widgets.data.items import Item
from dif_widgets.data.responses import Responses
from dif_widgets.names import Level
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Floats, Ints, banded, combine, number
from dif_widgets.stats.calibrated.survey import SurveyDesign
from dif_widgets.stats.latent.answers import Answers
from dif_widgets.stats.latent.blocks import ItemAnswers
from dif_widgets.stats.latent.comparison import Comparison, compare
from dif_widgets.stats.latent.estimates import Sampling
from dif_widgets.stats.latent.form import RatingModel
from dif_widgets.stats.latent.impact import log_odds_per_unit, points_per_unit
from dif_widgets.stats.latent.model import Calibration
from dif_widgets.verdict.criteria import CRITERIA
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale
from dif_widgets.verdict.thresholds import ABILITY_ENDS, MIN_BAND, SCORE_BANDS
from dif_widgets.verdict.vocabulary import Where

from .prepare import ScreenStudy, indicators

NO_LINK = "No item that measures the trait could be compared in both groups, so their scales cannot be linked."
TOO_FEW_UNITS = "The design has too few clusters or sampling units to estimate a standard error."


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """A place counts the items, and after them any ability scores. A row counts only those in the model."""

    focal: Level
    responses: Responses  # of these two groups
    obstacles: list[str]  # for each item
    scales: list[EffectScale]  # for each place
    places: Ints  # of each row
    comparison: Comparison | None
    problem: str = ""  # why there is no comparison

    @cached_property
    def rows(self) -> dict[int, int]:
        return {place: row for row, place in enumerate(self.places.tolist())}

    def by_place(self, marked: Bools) -> Bools:
        return np.isin(np.arange(len(self.scales)), self.places[marked])

    @property
    def anchors(self) -> Bools:
        return self.by_place(self.comparison.anchors if self.comparison else self.places < 0)

    @property
    def unrelated(self) -> Bools:
        return self.by_place(self.comparison.unrelated if self.comparison else self.places < 0)

    @cached_property
    def ends(self) -> Floats:
        """Low and high ability."""
        assert self.comparison
        return self.comparison.fit.quantiles(ABILITY_ENDS)

    @cached_property
    def units(self) -> dict[Where, Floats]:
        """For each row: what turns a gap in the model's logits into one in log odds or points.

        At low ability most right answers may be guesses, and a wide gap in logits then changes next to nothing.
        """
        assert self.comparison
        fit = self.comparison.fit
        log_odds = np.column_stack([np.ones(self.places.size), log_odds_per_unit(fit, self.ends)])
        points = np.column_stack([points_per_unit(fit), points_per_unit(fit, self.ends)])
        units = np.where([[self.scales[place] is ETS_DELTA] for place in self.places], log_odds, points)
        return dict(zip((Where.AVERAGE, Where.LOW, Where.HIGH), np.maximum(units.T, 1e-12), strict=True))


def _smallest_gaps(fit: Calibration, scales: list[EffectScale]) -> Floats:
    """That matter, in the model's logits."""
    units = np.where([scale is ETS_DELTA for scale in scales], 1, np.maximum(points_per_unit(fit), 1e-12))
    return np.array([scale.bounds[0] / scale.factor for scale in scales]) / units


def scale_of(item: Item) -> EffectScale:
    """A binary item's gap is in logits, and any other's in points."""
    points = item.points[item.answered]
    return ETS_DELTA if item.kind == Kind.BINARY or points.size < 2 else EffectScale.in_sds(points)


def given_answers(item: Item) -> ItemAnswers:
    people = None if item.answered.all() else np.flatnonzero(item.answered)
    points = item.points if people is None else item.points[people]
    return ItemAnswers(people=people, points=points, continuous=not item.categorical)


def _as_rating(item: Item) -> ItemAnswers:
    given = given_answers(item)
    few = item.categorical and len(item.categories) <= SCORE_BANDS
    count = int(np.clip(given.points.size // MIN_BAND, 3, SCORE_BANDS))
    return given if few else replace(given, points=banded(given.points, count), continuous=False)


def sampling_design(responses: Responses) -> SurveyDesign | None:
    """The survey's own. Where that names no sampling units, any clusters take their place."""
    survey, spec = responses.survey, responses.spec
    if responses.clusters is None or spec.named("psu") or spec.named("replicates"):
        return survey
    strata = survey.stratum_of_unit[survey.units] if survey else np.zeros(responses.size, dtype=np.int64)
    units = combine(responses.clusters)
    stratum_of_unit = np.zeros(units.max() + 1, dtype=np.int64)
    stratum_of_unit[units] = number(strata)
    if combine(strata, units).max() > units.max():  # clusters that cut across the strata leave no use for them
        stratum_of_unit[:] = 0
    weights = survey.weights if survey else np.ones(responses.size)
    return SurveyDesign(weights=weights, units=units, stratum_of_unit=stratum_of_unit)


def measure(study: ScreenStudy, focal: int) -> Measurement:
    responses = study.pair(focal)
    every = indicators(responses)
    obstacles = study.obstacles(responses)
    design = sampling_design(responses)
    is_score = np.arange(len(every)) >= len(obstacles)
    varies = [item.answered.any() and np.ptp(item.values[item.answered]) > 0 for item in every]
    places = np.flatnonzero(np.pad(study.usable, (0, is_score.sum()), constant_values=True) & varies)
    comparable = np.pad([not reason for reason in obstacles], (0, is_score.sum()), constant_values=True)[places]
    anchors = is_score[places] if is_score.any() else None
    if study.given_anchors is not None:
        anchors = (np.pad(study.given_anchors, (0, is_score.sum())) | is_score)[places] & comparable
    unfitted = Measurement(
        focal=responses.groups.focal_levels[0],
        responses=responses,
        obstacles=obstacles,
        scales=[scale_of(item) for item in every],
        places=places,
        comparison=None,
    )
    if places.size < 2 or all(obstacles) or (anchors is not None and not anchors.any()):
        return replace(unfitted, problem=NO_LINK)
    if design and design.df < 1:
        return replace(unfitted, problem=TOO_FEW_UNITS)
    scales = [unfitted.scales[place] for place in places]
    rating_model: RatingModel = "graded" if study.spec.rating_model == "graded" else "partial_credit"
    comparison = compare(
        Answers([_as_rating(every[at]) for at in places], responses.groups.codes, design.weights if design else None),
        criteria=CRITERIA,
        smallest=lambda fit: _smallest_gaps(fit, scales),
        comparable=comparable,
        anchors=anchors,
        rating_model=rating_model,
        sampling=Sampling(covariance=lambda rows: design.variance(rows, design.units), df=design.df)
        if design
        else None,
    )
    if not comparison.anchors.any():
        return replace(unfitted, problem=NO_LINK)
    return replace(unfitted, comparison=comparison)


def to_reverse(measured: Measurement) -> Bools:
    """The items that run against the rest in both groups. With ability scores, it is those that run against the others.

    Ability scores that are evenly split follow the items.
    """
    if not (comparison := measured.comparison):
        return measured.by_place(measured.places < 0)
    reference, focal = comparison.fit.parameters[:, comparison.fit.form.slopes]
    directions = comparison.directions * (~comparison.unrelated & (reference * focal > 0))
    if (is_score := measured.places >= len(measured.obstacles)).any():
        directions = directions * is_score * (-1 if directions[is_score].sum() < 0 else 1)
    keyed = np.array([item.keyed for item in indicators(measured.responses)])  # a key says which way is up
    return measured.by_place(directions < 0) & ~keyed


def measure_all(study: ScreenStudy) -> tuple[ScreenStudy, Bools, list[Measurement]]:
    """The study with everything scored one way, what was reversed for that, and each focal group's model."""
    groups = study.responses.groups
    largest = 1 + int(groups.sizes[1:].argmax())
    first = measure(study, largest)
    if (turned := to_reverse(first)).any():
        study = study.reversing(turned)
        first = measure(study, largest)
    return study, turned, [first if code == largest else measure(study, code) for code in groups.focal_codes]
