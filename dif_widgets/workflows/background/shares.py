"""Which facts of background account for an item's gap, by Gelbach's (2016) decomposition.

Adding background to a regression of the item on ability and the group moves the group's coefficient by exactly

    sum over the terms of (the term's coefficient) × (the groups' difference in the term, at equal ability)

so each covariate has a part of the move that does not depend on any order of entry.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dif_widgets.data.covariates import Covariate, standardise
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.regression.linear import fit_linear, least_squares
from dif_widgets.workflows.screen.calibrated.measurement import Measurement, sampling_design


@dataclass(frozen=True, kw_only=True)
class Parts:
    """What background adds to an item's gap, in points."""

    total: Effect
    gap: float  # the item's own, with background left in
    by_covariate: dict[str, float]

    @property
    def shares(self) -> dict[str, float]:
        """Return each covariate's share of the total, the largest first. One that pulls the other way is negative."""
        shares = {name: part / self.total.estimate for name, part in self.by_covariate.items()}
        return dict(sorted(shares.items(), key=lambda pair: -pair[1]))


def background_parts(measurements: Sequence[Measurement], covariates: Sequence[Covariate]) -> dict[str, Parts]:
    """Return the parts of each item that was tested. The covariates follow the measurements' people."""
    return dict(pair for measured in measurements for pair in _parts(measured, covariates))


def _parts(measured: Measurement, covariates: Sequence[Covariate]) -> Iterator[tuple[str, Parts]]:
    if measured.comparison is None:
        return
    responses, ability, design = measured.responses, measured.comparison.ability, sampling_design(measured.responses)
    used = [covariate for covariate in covariates if covariate.used]
    owners = np.repeat(np.arange(len(used)), [len(covariate.model_terms) for covariate in used])
    terms = standardise(np.array([term for covariate in used for _, term in covariate.model_terms]))
    held = np.vstack([responses.groups.focal, ability, ability**2, ability**3])
    for index, item in enumerate(responses.items):
        if index not in measured.gaps or measured.obstacles[index]:
            continue
        people = np.flatnonzero(item.answered)
        weights = design.weights[people] if design else None
        differences = least_squares(np.vstack([held[:, people], np.ones(people.size)]), terms[:, people], weights)[0]
        fit = fit_linear(np.vstack([terms, held])[:, people], item.points[people] * 1.0, weights, influence=True)
        assert fit.influence is not None
        parts: Floats = fit.coef[: owners.size] * differences
        influence = differences[None] @ fit.influence[: owners.size]
        variance = design.variance(influence, design.units[people]) if design else influence @ influence.T
        total = Effect(float(parts.sum()), float(np.sqrt(variance[0, 0])), design.df if design else np.inf)
        sums = np.bincount(owners, parts).tolist()
        by_covariate = {covariate.name: own for covariate, own in zip(used, sums, strict=True)}
        yield item.name, Parts(total=total, gap=fit.coef[owners.size] + total.estimate, by_covariate=by_covariate)
