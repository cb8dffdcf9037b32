"""Which facts of background account for an item's gap, by Gelbach's (2016) decomposition.

Adding background to a regression of the item on ability and the group moves the group's coefficient by

    sum over the terms of (the term's coefficient) × (the groups' difference in the term, at equal ability)

so each covariate has a part of the move that does not depend on any order of entry.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dif_widgets.data.covariates import Covariate, standardise
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.dif.stages import tied_stage
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.background import Traits
from dif_widgets.stats.regression.linear import fit_linear, least_squares
from dif_widgets.thresholds import FEWEST_INDICATORS, WORTH_NAMING
from dif_widgets.workflows.screen.calibrated.indicators import as_rating, sampling_design
from dif_widgets.workflows.screen.calibrated.measurement import Measurement
from dif_widgets.workflows.screen.prepare import indicators


@dataclass(frozen=True, kw_only=True)
class BackgroundShares:
    """What background adds to an item's gap, in points."""

    total: Effect
    gap: float  # the item's own, with background left in
    by_covariate: dict[str, float]

    @classmethod
    def added(cls, every: Sequence["BackgroundShares"]) -> "BackgroundShares":
        """Return the shares of several items' total. Adding their standard errors can only overstate the total's."""
        estimate, error, gap = np.sum([(one.total.estimate, one.total.se, one.gap) for one in every], axis=0).tolist()
        by_covariate = {name: sum(one.by_covariate[name] for one in every) for name in every[0].by_covariate}
        return cls(total=Effect(estimate, error, every[0].total.df), gap=gap, by_covariate=by_covariate)

    @property
    def share_of_gap(self) -> float:
        return self.total.estimate / self.gap

    @property
    def causes(self) -> list[str]:
        """Return the covariate with the largest share, and any other that is worth naming."""
        first, *others = self.by_size.items()
        return [first[0], *(name for name, share in others if share >= WORTH_NAMING)]

    @property
    def by_size(self) -> dict[str, float]:
        """Return each covariate's share of the total, the largest first. One that pulls the other way is negative."""
        shares = {name: part / self.total.estimate for name, part in self.by_covariate.items()}
        return dict(sorted(shares.items(), key=lambda pair: -pair[1]))


def background_shares(
    measurements: Sequence[Measurement], covariates: Sequence[Covariate], items: Collection[str]
) -> dict[str, BackgroundShares]:
    """Decompose the gap of each of these items that has enough anchors. The covariates are of the same people."""
    used = [covariate for covariate in covariates if covariate.used]
    return dict(pair for measured in measurements for pair in _shares(measured, used, items))


def _abilities(measured: Measurement, anchors: Ints, terms: Floats, weights: Floats | None) -> list[Floats]:
    """Return each person's expected trait, given the anchors and their group, and then given their background too.

    A regression on that expectation has the coefficients of one on the trait itself (Carroll et al., 2006).
    """
    every, groups = indicators(measured.responses), measured.responses.groups
    traits = Traits.of(tied_stage(Answers([as_rating(every[at]) for at in anchors], groups.codes, weights)).fit)
    tilts = traits.regress(np.vstack([groups.focal, ~groups.focal, terms]))
    return [traits.expect(traits.nodes[None], own)[0] for own in (None, tilts)]


def _shares(
    measured: Measurement, used: Sequence[Covariate], items: Collection[str]
) -> Iterator[tuple[str, BackgroundShares]]:
    responses, design = measured.responses, sampling_design(measured.responses)
    wanted = [at for at, item in enumerate(responses.items) if item.name in items and not measured.obstacles[at]]
    if measured.comparison is None or not wanted:
        return
    anchors = np.setdiff1d(measured.item_indices[measured.comparison.linking.of_whole_test], wanted)
    if anchors.size < FEWEST_INDICATORS:
        return
    owners = np.repeat(np.arange(len(used)), [len(covariate.model_terms) for covariate in used])
    terms = standardise(np.array([term for covariate in used for _, term in covariate.model_terms]))
    without, given = (
        np.vstack([responses.groups.focal, ability, ability**2, ability**3])
        for ability in _abilities(measured, anchors, terms, design.weights if design else None)
    )
    for item in (responses.items[at] for at in wanted):
        people = np.flatnonzero(item.answered)
        weights = design.weights[people] if design else None
        differences = least_squares(np.vstack([without[:, people], np.ones(people.size)]), terms[:, people], weights)[0]
        fit = fit_linear(np.vstack([terms, given])[:, people], item.points[people] * 1.0, weights, influence=True)
        assert fit.influence is not None
        by_term: Floats = fit.coef[: owners.size] * differences
        influence = differences[None] @ fit.influence[: owners.size]
        variance = design.variance(influence, design.units[people]) if design else influence @ influence.T
        total = Effect(float(by_term.sum()), float(np.sqrt(variance[0, 0])), design.df if design else np.inf)
        sums = np.bincount(owners, by_term).tolist()
        by_covariate = {covariate.name: own for covariate, own in zip(used, sums, strict=True)}
        yield (
            item.name,
            BackgroundShares(total=total, gap=fit.coef[owners.size] + total.estimate, by_covariate=by_covariate),
        )
