"""The two models that score people: one in which every item is the same for all groups, and one that allows for DIF.

Each is one fit to all the groups, and gives every group a distribution of its own, so that a real difference between
them is not taken for an item's. This is the recalibration of Choi, Gibbons and Crane (2011).
"""

from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Bools, Ints
from dif_widgets.stats.latent.dif.stages import NODES_PER_SD, fitter
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import Form, item_models
from dif_widgets.stats.latent.irt.model import Calibration, tied
from dif_widgets.stats.latent.irt.parted_likelihood import likelihood_of
from dif_widgets.stats.latent.irt.parts import OWN_SHARE, SHIFT, SPREAD
from dif_widgets.stats.latent.irt.trait import Trait
from dif_widgets.thresholds import INTERCEPT_GAP_SD, OWN_SHARE_PRIOR

TOLERANCE = 2e-4  # in log likelihood; close enough to the top that the order of the rows does not show in a score


@dataclass(frozen=True, kw_only=True)
class ScoringModels:
    ignoring_dif: Calibration
    allowing_for_dif: Calibration

    @property
    def converged(self) -> bool:
        return self.ignoring_dif.converged and self.allowing_for_dif.converged


def scoring_models(
    answers: Answers, like: Calibration, parts: Ints, own_items: Bools, own_parts: Bools
) -> ScoringModels:
    """Fit both models, with the kinds of item and the floor for guessing of the fit `like`.

    `own_items` and `own_parts` have a row for each group after group 0. They say which items have that group's own
    slope and steps, and which parts its own shift and spread.
    """
    correlations = Correlations.of(answers)
    trait = Trait(spacing=correlations.posterior_sd / NODES_PER_SD, flexible=True)
    form = Form(answers, item_models(answers, like.form.rating_model, like.form.guessing), trait, parts)
    likelihood, free, start = likelihood_of(form), tied(form), correlations.start(form)
    start[0, form.part_positions[:, OWN_SHARE]] = OWN_SHARE_PRIOR[0]
    start[0, form.floors] = like.coded[0, like.form.floors[:1]] if form.guessing else 0
    free[0, form.floors] = False
    free[1:, form.part_positions] = False  # or else the same answers would earn a score that depends on the group
    ignoring = fitter(likelihood, free).fit(start, TOLERANCE)
    if not (own_items.any() or own_parts.any()):
        return ScoringModels(ignoring_dif=ignoring, allowing_for_dif=ignoring)

    free, of_items = free.copy(), np.arange(form.starts[-1])
    free[1:, of_items] = own_items[:, form.item_of[of_items]]
    free[1:, form.floors] = False
    free[1:, form.part_positions[:, [SHIFT, SPREAD]]] = own_parts[:, :, None]
    model = fitter(likelihood, free)
    # Without a prior, a step to an answer that nobody in the group gave would run off to infinity.
    model.prior_precision[1:, of_items[form.offsets[of_items] > 1]] = INTERCEPT_GAP_SD**-2
    return ScoringModels(ignoring_dif=ignoring, allowing_for_dif=model.fit(ignoring.coded, TOLERANCE))
