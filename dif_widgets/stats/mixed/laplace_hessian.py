"""The exact Hessian of Laplace's approximation, which gives the standard errors.

For each block the log likelihood is l(η) - u'u/2 - log|H|/2. Here η = Xβ + ZLu and H = I + L'Z'WZL, and the modes u
solve L'Z'r = u, for residuals r and weights W. With that equation added through its Lagrange multipliers, only the
first derivatives of u are needed.

A name that starts with `d_` holds a derivative for each parameter, along its first axis.
"""

import numpy as np

from dif_widgets.stats.arrays import Floats, transform
from dif_widgets.stats.batches import cross_products

from .laplace import Evaluation, Laplace


def exact_hessian(model: Laplace, here: Evaluation) -> Floats:
    """Return the Hessian of the negative log likelihood, for the coefficients and then the factor's entries."""
    state, terms, slopes = here.state, model.trials.terms, model.slope_terms
    factor, information, inverse, count = state.factor, state.information, state.inverse, len(terms)
    d_factor = model.random.by_entry

    # How the linear predictors move with the modes held fixed, and then as the modes follow.
    d_eta = np.concatenate([terms, model.spread(state.modes @ d_factor.mT, slopes)])
    d_totals = -model.sums(d_eta * state.weights, slopes)
    d_pull = d_totals @ factor
    d_pull[count:] += state.totals @ d_factor
    d_modes = np.einsum("jab,pjb->pja", inverse, d_pull)
    d_effects = d_modes @ factor.T
    d_eta += model.spread(d_effects, slopes)
    d_totals -= np.einsum("jab,pjb->pja", information, d_effects)

    # The weights' first and second derivatives for the linear predictor.
    skew = state.weights * (1 - 2 * state.chance)
    kurtosis = state.weights * (1 - 6 * state.chance * (1 - state.chance))
    moved = model.spread(here.drift @ factor.T, slopes)
    hessian = cross_products(d_eta, state.weights + skew * moved + kurtosis * model.leverages(state) / 2)
    hessian += np.einsum("pja,qja->pq", d_modes, d_modes)
    if here.per_gap.size:
        hessian[:count, :count] += model.trials.spacing.information(here.per_gap)

    # The square of H's first derivative, in that of log|H|.
    d_information = model.sums(d_eta * skew, model.products).take(model.pair_numbers, axis=-1)
    d_curvature, through_factor = transform(d_information, factor.T), information @ d_factor[:, None]
    half = factor.T @ through_factor
    d_curvature[count:] += half + half.mT
    relative = inverse @ d_curvature
    hessian -= np.einsum("pjab,qjba->pq", relative, relative) / 2

    # Every term in which the factor is differentiated directly.
    d_volume = d_information @ factor
    d_volume[count:] += through_factor / 2
    direct = np.einsum("pjab,jbc->pac", d_volume, inverse)
    direct -= model.sums(here.per_trial, slopes).T @ d_modes + d_totals.mT @ here.drift
    hessian[:, count:] += (by_entry := direct[:, model.random.free])
    hessian[count:] += by_entry.T
    return hessian
