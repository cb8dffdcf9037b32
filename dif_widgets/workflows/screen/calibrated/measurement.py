"""The item response model of the reference group and one focal group, on which the verdict rests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import DataError
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Floats, Ints, banded, combine, number
from dif_widgets.stats.calibrated.survey import SurveyDesign
from dif_widgets.stats.latent.dif.answer_gaps import AnswerGaps
from dif_widgets.stats.latent.dif.comparison import ItemComparison, Parts, Sizes, compare
from dif_widgets.stats.latent.dif.estimates import Sampling
from dif_widgets.stats.latent.dif.impact import log_odds_per_unit, points_per_unit
from dif_widgets.stats.latent.groups.comparison import JointComparison, compare_all
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.blocks import ItemAnswers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.model import Calibration
from dif_widgets.stats.latent.structure.scales import find_scales
from dif_widgets.thresholds import MAX_PARTED_PARAMETERS, MIN_BAND, SCORE_BANDS
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale
from dif_widgets.workflows.screen.item_sets import ItemSet, given_scales, given_sets, part_numbers
from dif_widgets.workflows.screen.prepare import ScreenStudy, indicators, point_ranges

from .directions import Directions

UNRELATED = (
    "Its values are hardly related to what the rest measure, and are unlike the items' answers, so it was set aside. "
    "Check that it is an item of this test."
)
NO_LINK = "No item that measures the trait could be compared in both groups, so their scales cannot be linked."
NO_OTHER_GROUP = "It could be tested in no other group, so there is nothing to compare it with."
ELSEWHERE = "It belongs to another scale."
NOT_CONVERGED = "The item response model did not converge."
NO_MAJORITY = (
    "No clear majority of the items agrees on how far apart the groups are, so the data cannot show which items are "
    "the fair ones. Anchor items that experts trust, or a fair external score, would settle it."
)
TOO_FEW_UNITS = "The design has too few clusters or sampling units to estimate a standard error."


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """One contrast's item response model of one scale, with the test of every item.

    An item index counts the spec's items, and after them any ability scores. A model index counts only those that
    entered the model, as the arrays of `comparison` do.
    """

    contrast: Contrast
    scale: ItemSet
    responses: Responses  # of these two groups, or of everyone with the other groups as the reference
    obstacles: list[str]  # for each item
    effect_scales: list[EffectScale]  # by item index
    item_indices: Ints  # of the model's items
    comparison: ItemComparison | None
    problem: str = ""  # why there is no comparison
    parts: Sequence[ItemSet] = ()  # in the model's order
    joint: JointComparison | None = None  # of which the comparison is one group's share, where none is the reference

    @cached_property
    def tested(self) -> Bools:
        """Return which of the model's items have no obstacle. An ability score never has one."""
        return ~np.isin(self.item_indices, np.flatnonzero(list(map(bool, self.obstacles))))

    @property
    def unfit(self) -> str:
        """Return why the model can test nothing, or an empty string."""
        return self.problem or ("" if self.comparison and self.comparison.fit.converged else NOT_CONVERGED)

    @property
    def unsettled(self) -> str:
        """Return why no test can settle which items are fair, or an empty string."""
        return NO_MAJORITY if self.comparison and not self.comparison.clear_majority else ""

    @cached_property
    def model_indices(self) -> dict[int, int]:
        """Return the model index of each item and score in the model, by item index."""
        return {item_index: model_index for model_index, item_index in enumerate(self.item_indices.tolist())}

    @cached_property
    def anchors(self) -> Bools:
        """Return whether each item and ability score is an anchor, by item index."""
        return np.isin(
            np.arange(len(self.effect_scales)), self.item_indices[self.comparison.anchors] if self.comparison else []
        )

    @cached_property
    def gaps(self) -> dict[int, AnswerGaps]:
        """Return the gaps of the items in the model, by item index."""
        return dict(zip(self.item_indices.tolist(), self.comparison.gaps, strict=True)) if self.comparison else {}


def per_logit(fit: Calibration, binary: Bools) -> Floats:
    """Return what a gap of 1 in each item's intercept is worth on average: in log odds if binary, or else in points."""
    return np.maximum(np.where(binary, log_odds_per_unit(fit), points_per_unit(fit)), 1e-12)


def scale_of(item: Item) -> EffectScale:
    """Return the scale of an item's gap, which is in logits for a binary item and in points for any other."""
    points = item.points[item.answered]
    return ETS_DELTA if item.kind == Kind.BINARY or points.size < 2 else EffectScale.in_sds(points)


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
    weights = survey.weights if survey else np.ones(responses.size)
    return SurveyDesign(weights=weights, units=units, stratum_of_unit=stratum_of_unit)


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


def _scales(study: ScreenStudy) -> list[Indicators]:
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


def _directions(scales: Sequence[Indicators]) -> Directions:
    return Directions.joined([own.scale for own in scales], [own.directions for own in scales])


def directions_of(study: ScreenStudy) -> Directions:
    """Read the items' scales and directions from all the study's people."""
    return _directions(_scales(study))


class Planned:
    """What is settled about one scale's model before it is fitted. Parts that are not given are sought."""

    def __init__(
        self, study: ScreenStudy, given: Indicators, directions: Directions, parts: Sequence[ItemSet] | None = None
    ) -> None:
        self.spec, self.given, self.directions = study.spec, given, directions
        self.effect_scales = [scale_of(item) for item in given.every]
        self.is_score = np.arange(len(given.every)) >= len(study.items)
        self.chosen, self.parts = study.anchors_among(given.members), parts
        self.given_anchors = bool(self.is_score.any() or self.chosen is not None)
        self.known, self.numbers = part_numbers(
            given_sets(self.spec.items, self.spec.bundles) if parts is None else parts, given.names
        )

    def unfitted(self, responses: Responses, reasons: Sequence[str], design: SurveyDesign | None) -> Measurement:
        """Return one contrast's measurement without a model, and with any problem that rules one out."""
        given, unrelated = self.given, self.directions.unrelated
        obstacles = [
            (reason or (UNRELATED if unrelated[item_index] else "")) if given.members[item_index] else ELSEWHERE
            for item_index, reason in enumerate(reasons)
        ]
        measured = Measurement(
            contrast=responses.groups.contrasts[0],
            scale=given.scale,
            responses=responses,
            obstacles=obstacles,
            effect_scales=self.effect_scales,
            item_indices=given.item_indices,
            comparison=None,
        )
        if given.item_indices.size < 2 or all(obstacles) or not self.voters(measured).any():
            return replace(measured, problem=NO_LINK)
        return replace(measured, problem=TOO_FEW_UNITS) if design and design.df < 1 else measured

    def voters(self, measured: Measurement) -> Bools:
        """Return which of the model's items have a say on the groups' difference in ability, and so may be anchors."""
        allowed = ~self.directions.weak
        if self.given_anchors:
            allowed[~self.is_score] &= False if self.chosen is None else self.chosen
        return measured.tested & allowed[measured.item_indices]

    @property
    def settings(self) -> dict[str, Any]:
        """Return the arguments that a comparison of two groups and one of all share."""
        given, spec = self.given, self.spec
        small_enough = given.answers.widths.sum() <= MAX_PARTED_PARAMETERS
        if self.known and not small_enough:
            most = f"{MAX_PARTED_PARAMETERS:,} different answers over its items"
            raise DataError(f"A scale with `bundles` can have at most {most}. Screen it in pieces.", "bundles")
        # With an external score, what the items have in common beyond it is the test itself, and no part of it.
        searched = small_enough and not self.is_score.any()
        turned = self.directions.turned[given.item_indices] & searched
        return {
            "answers": given.answers,
            "correlations": given.correlations,
            "sizes": sizes_of([self.effect_scales[item_index] for item_index in given.item_indices]),
            "parts": Parts(known=self.numbers, search=searched and self.parts is None, turned=turned),
            "given_anchors": self.given_anchors,
            "rating_model": spec.rating_model,
            "guessing": spec.guessing,
        }

    def fitted(self, measured: Measurement, comparison: ItemComparison) -> Measurement:
        if measured.problem or not comparison.anchors.any():
            return replace(measured, problem=measured.problem or NO_LINK)
        form, names = comparison.fit.form, self.given.names
        found = [ItemSet.found_among(names, form.parts == number) for number in range(len(self.known), form.part_count)]
        return replace(measured, comparison=comparison, parts=[*self.known, *found])


def sizes_of(scales: Sequence[EffectScale]) -> Sizes:
    binary = np.array([scale == ETS_DELTA for scale in scales])
    smallest = np.array([scale.bounds[0] / scale.factor for scale in scales])
    return Sizes(binary=binary, smallest=smallest, per_logit=partial(per_logit, binary=binary))


def _measure(
    study: ScreenStudy, given: Indicators, directions: Directions, parts: Sequence[ItemSet] | None = None
) -> Measurement:
    """Fit one contrast's model and test its items, or record why that cannot be done."""
    plan = Planned(study, given, directions, parts)
    measured = plan.unfitted(given.responses, study.obstacles(given.responses), given.design)
    if measured.problem:
        return measured
    comparison = compare(voters=plan.voters(measured), sampling=sampling_of(given.design), **plan.settings)
    return plan.fitted(measured, comparison)


def _measure_jointly(study: ScreenStudy, given: Indicators, directions: Directions) -> list[Measurement]:
    """Fit one model to all the groups, and test each one's items against the others'."""
    plan, everyone, groups = Planned(study, given, directions), study.responses, study.responses.groups
    designs = [given.design and given.design.take(np.flatnonzero(groups.codes == code)) for code in groups.focal_codes]
    reasons = np.array([study.own_obstacles(code) for code in groups.focal_codes], dtype=object)
    reasons[(reasons == "") & ((reasons == "").sum(axis=0) < 2)] = NO_OTHER_GROUP
    every = [
        plan.unfitted(replace(everyone, groups=groups.against_others(code), drops=()), reasons[code], designs[code])
        for code in groups.focal_codes
    ]
    if all(own.problem for own in every):
        return every
    joint = compare_all(
        # A group that cannot be linked would bring its own ability into what the others are set against.
        tested=np.array([own.tested & (own.problem != NO_LINK) for own in every]),
        voters=np.array([plan.voters(own) for own in every]),
        samplings=[None if own.problem else sampling_of(design) for own, design in zip(every, designs, strict=True)],
        **plan.settings,
    )
    return [replace(plan.fitted(*own), joint=joint) for own in zip(every, joint.by_group, strict=True)]


def sampling_of(design: SurveyDesign | None) -> Sampling | None:
    return Sampling(covariance=partial(design.variance, units=design.units), df=design.df) if design else None


def measure_groups(study: ScreenStudy, directions: Directions) -> list[Measurement]:
    """Return the model of each focal group and scale, for a study that is already scored one way.

    Parts belong to the test, so those found with the largest focal group serve for all.
    """
    groups, measured = study.responses.groups, {}
    if not groups.has_reference:
        every = (Indicators(study, study.responses, scale, directions.unrelated) for scale in directions.scales)
        by_scale = [_measure_jointly(study, given, directions) for given in every]
        return [one for own in zip(*by_scale, strict=True) for one in own]
    parts: dict[ItemSet, Sequence[ItemSet]] = {}
    for code in sorted(groups.focal_codes, key=lambda code: -groups.sizes[code]):
        pair = study.pair(code)
        for place, scale in enumerate(directions.scales):
            given = Indicators(study, pair, scale, directions.unrelated)
            measured[code, place] = own = _measure(study, given, directions, parts.get(scale))
            if own.comparison:
                parts.setdefault(
                    scale, [*dict.fromkeys([*given_sets(study.spec.items, study.spec.bundles), *own.parts])]
                )
    return [measured[key] for key in sorted(measured)]


def measure_all(study: ScreenStudy, directions: Directions | None) -> tuple[ScreenStudy, Directions, list[Measurement]]:
    """Return the study with everything scored one way, the directions behind that, and every model."""
    if directions is None:
        directions = _directions(scales := _scales(study))
        if len(study.responses.groups.contrasts) == 1 and not (directions.turned | directions.unrelated).any():
            return study, directions, [_measure(study, own, directions) for own in scales]  # spares packing them again
    study = study.reversing(directions.turned) if directions.turned.any() else study
    return study, directions, measure_groups(study, directions)
