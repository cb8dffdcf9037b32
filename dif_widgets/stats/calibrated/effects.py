"""What the calibrated tests share: their terms, their record and the contrasts drawn from it.

Focal groups are counted from 0 here, in the order of their indicators.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats
from dif_widgets.stats.inference import ChiSquare, Effect, Estimates
from dif_widgets.stats.regression.linear import independent, least_squares
from dif_widgets.thresholds import OUTER_KNOTS, OUTER_OF_THREE_KNOTS, PEOPLE_FOR_MORE_KNOTS

from .measurement import TrueAbility

Design = dict[str, Floats]  # a model's terms, by name
ABILITY = "ability"


def shift_term(group: int) -> str:
    return f"group[{group}]"


def tilt_term(group: int) -> str:
    return f"ability:group[{group}]"


def numbered(name: str, terms: Iterable[Floats]) -> Design:
    return {f"{name}[{number}]": term for number, term in enumerate(terms)}


def matrix(design: Design) -> Floats:
    return np.array(list(design.values()))


def nested_designs(groups: Floats, ability: Floats, controls: Design) -> tuple[Design, Design]:
    """Return the terms of the uniform and of the nonuniform model."""
    shifts = {shift_term(group): members for group, members in enumerate(groups)}
    tilts = {tilt_term(group): members * ability for group, members in enumerate(groups)}
    return shifts | {ABILITY: ability} | controls, shifts | tilts | {ABILITY: ability} | controls


def without_redundant(design: Design, within: Blocks | None = None) -> Design:
    """Leave out each term that adds nothing to those before it and an intercept, or one for each block."""
    terms = matrix(design)
    return dict(compress(design.items(), independent(within.centre(terms) if within else terms)))


def identifies(terms: Iterable[str], groups: int) -> bool:
    """Return whether a nonuniform model still has every term that the tests read."""
    needed = (name(group) for group in range(groups) for name in (shift_term, tilt_term))
    return set(terms) >= {ABILITY, *needed}


@dataclass(frozen=True, kw_only=True)
class GroupEffects:
    uniform: Estimates
    nonuniform: Estimates
    groups: int
    shift_bias: Floats | float = 0.0
    tilt_bias: Floats | float = 0.0

    @property
    def slope(self) -> float:
        return self.uniform[ABILITY]

    def shift(self, group: int) -> Effect:
        return self._biased(self.uniform.effect(shift_term(group)), self.shift_bias, group)

    def tilt(self, group: int) -> Effect:
        return self._biased(self.nonuniform.effect(tilt_term(group)), self.tilt_bias, group)

    def _biased(self, effect: Effect, by_group: Floats | float, group: int) -> Effect:
        per_slope = by_group[group] if isinstance(by_group, np.ndarray) else by_group
        return replace(effect, bias=abs(self.slope) * float(per_slope))

    def gap_at(self, group: int, ability: float) -> Effect:
        gap = self.nonuniform.combination({shift_term(group): 1, tilt_term(group): ability})
        return replace(gap, bias=self.shift(group).bias + abs(ability) * self.tilt(group).bias)

    def omnibus(self) -> tuple[ChiSquare, ChiSquare]:
        shifts, tilts = ([name(group) for group in range(self.groups)] for name in (shift_term, tilt_term))
        return self.uniform.joint(shifts), self.nonuniform.joint(tilts)

    def with_variances(self, shift: float, tilt: float) -> "GroupEffects":
        """Return the effects with these variances added to those of every group's shift and tilt."""
        shifts = dict.fromkeys(map(shift_term, range(self.groups)), shift)
        tilts = dict.fromkeys(map(tilt_term, range(self.groups)), tilt)
        return replace(self, uniform=self.uniform.widened(shifts), nonuniform=self.nonuniform.widened(shifts | tilts))

    def towards(self, other: "GroupEffects", share: float) -> "GroupEffects":
        """Return the effects that lie this share of the way to another fit's, by linear interpolation."""

        def mixed(first: Floats | float, second: Floats | float) -> Floats:
            return np.asarray(first + share * (second - first))

        def between(first: Estimates, second: Estimates) -> Estimates:
            names = [name for name in first.names if name in second.names]
            own, theirs = ([one.names.index(name) for name in names] for one in (first, second))
            covs = zip(first.covs, second.covs, strict=True)
            return Estimates(
                names=names,
                coef=mixed(first.coef[own], second.coef[theirs]),
                covs=tuple(mixed(one[np.ix_(own, own)], two[np.ix_(theirs, theirs)]) for one, two in covs),
                df=first.df,
            )

        none = np.zeros(self.groups)
        return GroupEffects(
            uniform=between(self.uniform, other.uniform),
            nonuniform=between(self.nonuniform, other.nonuniform),
            groups=self.groups,
            shift_bias=mixed(none + self.shift_bias, other.shift_bias),
            tilt_bias=mixed(none + self.tilt_bias, other.tilt_bias),
        )

    def allowing_for(self, ability: TrueAbility) -> "GroupEffects":
        """Return the effects on the scale of true ability, with the uncertainty of correcting for measurement error."""
        shifts = {shift_term(group): self.slope**2 * part for group, part in enumerate(ability.shift_variance)}
        tilts = {tilt_term(group): self.slope**2 * part for group, part in enumerate(ability.tilt_variance)}
        uniform = self.uniform.widened(shifts)
        nonuniform = self.nonuniform.widened(shifts | tilts)
        restored = 1 / ability.attenuation
        return replace(
            self,
            uniform=uniform.times(restored),
            nonuniform=nonuniform.times(restored),
            shift_bias=ability.shift_bias,
            tilt_bias=ability.tilt_bias,
        )


def spline_terms(ability: Floats, sizes: Floats) -> Floats:
    """Return natural spline terms that let the ability curve bend.

    The knots are at Harrell's quantiles. With a straight line, groups at different places on one bent curve would
    seem to differ. The terms are orthogonal to the line, whose coefficient stays the average slope.
    """
    people = sizes.sum()
    count = 3 + sum(people >= enough for enough in PEOPLE_FOR_MORE_KNOTS)
    shares = np.linspace(*(OUTER_OF_THREE_KNOTS if count == 3 else OUTER_KNOTS), count)
    knots = np.unique(np.quantile(ability, shares, weights=sizes, method="inverted_cdf"))
    if knots.size < 3:
        return np.empty((0, ability.size))
    cubes = np.maximum(ability - knots[:, None], 0) ** 3
    ramps = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    terms = ramps[:-1] - ramps[-1]
    line = np.vstack([np.ones(ability.size), ability])
    terms = terms - least_squares(line, terms, sizes).T @ line
    return terms / np.sqrt(terms**2 @ sizes / people)[:, None]
