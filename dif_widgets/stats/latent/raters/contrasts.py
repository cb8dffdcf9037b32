"""Each rater's gap between the groups, set against that of the raters who agree with each other."""

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.dif.consensus import FreeGaps
from dif_widgets.stats.latent.dif.estimates import Estimated
from dif_widgets.thresholds import (
    ANCHOR_ALPHA,
    ANCHOR_ROUNDS,
    ANCHOR_TOLERANCE,
    MAJORITY,
    RIVAL,
)

from .scripts import RaterLevels


class Contrasts:
    """The contrasts among raters who are linked within both groups."""

    def __init__(self, pair: list[RaterLevels], curves: Floats, members: Ints, loadings: Floats) -> None:
        both = np.ix_(members, members)
        self.gaps = (pair[1].values - pair[0].values)[members]
        self.loadings = loadings
        self.curves = curves[both]
        self.covs = [(own.by_model[both], own.by_people[both]) for own in pair]
        self.people = np.array([own.people[members] for own in pair])
        self.precisions = 1 / (1 / self.people).sum(axis=0)

    @property
    def design_effects(self) -> Floats:
        """Return how far the model understates a variance, as when a person's marks on several tasks hang together."""
        by_model, by_people = (sum(np.diag(covs[kind]) for covs in self.covs) for kind in (0, 1))
        return np.maximum(by_people / np.maximum(by_model, 1e-300), 1)

    def against(self, anchors: Bools) -> list[Effect]:
        """Return each gap, less its loading times the difference that the other anchors show.

        The degrees of freedom are Welch's.
        """
        weights = anchors * self.precisions * self.loadings
        share = self.loadings / (weights @ self.loadings - weights * self.loadings)
        own = 1 + share * weights

        def variances(cov: Floats) -> Floats:
            return own**2 * np.diag(cov) - 2 * own * share * (cov @ weights) + share**2 * (weights @ cov @ weights)

        by_group = np.array([np.maximum(*map(variances, covs)) for covs in self.covs])
        total = np.maximum(by_group.sum(axis=0) + variances(self.curves), 0)
        dfs = total**2 / np.maximum((by_group**2 / (self.people - 1)).sum(axis=0), 1e-300)
        estimates = own * self.gaps - share * (weights @ self.gaps)
        return [Effect(*parts) for parts in np.column_stack([estimates, np.sqrt(total), dfs]).tolist()]

    def settled(self, voters: Bools, smallest: float) -> tuple[list[Effect], bool]:
        """Return the gaps against the final anchors, and whether they are disputed."""
        cov = self.covs[0][0] + self.covs[1][0] + self.curves + 1e-12 * np.eye(voters.size)
        estimated = Estimated(values=self.gaps[:, None], blocks=np.diag(cov)[:, None, None], cov=cov)
        tolerance = ANCHOR_TOLERANCE * smallest
        agreed = FreeGaps(gaps=estimated, slopes=self.loadings, tolerances=np.full(voters.size, tolerance)).consensus(
            voters
        )

        def differing(effects: list[Effect], alpha: float, least: float) -> Bools:
            return voters & np.array([one.p_value < alpha and abs(one.estimate) >= least for one in effects])

        with_all = self.against(voters)
        if not differing(with_all, ANCHOR_ALPHA / voters.sum(), smallest).any():
            return with_all, False
        anchors, effects = agreed.agreeing, with_all
        for _ in range(ANCHOR_ROUNDS):
            if anchors.sum() < 2:
                return with_all, True
            effects = self.against(anchors)
            if ((following := voters & ~differing(effects, ANCHOR_ALPHA, tolerance)) == anchors).all():
                break
            anchors = following
        fair = voters & ~differing(effects, ANCHOR_ALPHA / voters.sum(), smallest)
        clear = fair.sum() > MAJORITY * voters.sum() and agreed.rival < RIVAL
        return (effects, False) if clear else (with_all, True)
