"""Fitting the model of each contrast and scale, on which the verdict rests."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError
from dif_widgets.stats.arrays import Bools
from dif_widgets.stats.calibrated.survey import SurveyDesign
from dif_widgets.stats.latent.dif.comparison import ItemComparison, KnownParts, compare
from dif_widgets.stats.latent.groups.comparison import compare_all
from dif_widgets.thresholds import MAX_PARTED_PARAMETERS
from dif_widgets.workflows.screen.item_sets import ItemSet, given_sets, part_numbers
from dif_widgets.workflows.screen.prepare import ScreenStudy

from .directions import Directions
from .indicators import (
    Indicators,
    directions_within,
    sampling_of,
    scale_of,
    scales_in,
    sizes_of,
)
from .measurement import ELSEWHERE, NO_LINK, NO_OTHER_GROUP, TOO_FEW_UNITS, UNRELATED, Measurement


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
            "parts": KnownParts(known=self.numbers, search=searched and self.parts is None, turned=turned),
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
        directions = directions_within(scales := scales_in(study))
        if len(study.responses.groups.contrasts) == 1 and not (directions.turned | directions.unrelated).any():
            return study, directions, [_measure(study, own, directions) for own in scales]  # spares packing them again
    study = study.reversing(directions.turned) if directions.turned.any() else study
    return study, directions, measure_groups(study, directions)
