"""Least squares."""

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Bools, Floats
from dif_widgets.stats.batches import Rows, batches, columns, combination, cross_products, width
from dif_widgets.stats.fit import Fit

# A term is redundant when this little of its length is left after projecting out the earlier ones.
REDUNDANT = 1e-6


def independent(terms: Rows) -> Bools:
    """Return which terms add something to a constant and the terms before them. Terms should be of order one."""
    size = width(terms)
    means = np.array([term.sum() for term in terms])[:, None] / size
    left = np.zeros((len(terms), len(terms)))
    for batch in batches(size):
        centred = columns(terms, batch) - means
        left += centred @ centred.T / size
    floor = REDUNDANT**2 * np.maximum(np.diag(left), 1)
    keep = np.zeros(len(terms), dtype=bool)
    for term in range(len(terms)):
        keep[term] = left[term, term] > floor[term]
        if keep[term]:
            left = left - left[term, :, None] * left[term] / left[term, term]
    return keep


def least_squares(terms: Floats, response: Floats, weights: Floats | None = None) -> Floats:
    """Return the least squares coefficients of well-scaled terms, by the normal equations."""
    weighted = response if weights is None else response * weights
    return np.linalg.lstsq(cross_products(terms, weights), terms @ weighted.T, rcond=None)[0]


def profiled_likelihood(squares: float, count: int) -> float:
    return float(-count / 2 * (1 + np.log(2 * np.pi * squares / count)))


def fit_linear(
    terms: Floats,
    response: Floats,
    weights: Floats | None = None,
    absorbed: Blocks | None = None,
    influence: bool = False,
) -> Fit:
    """Fit by least squares. `absorbed` gives each block an intercept in place of the common one."""
    still_working()
    if absorbed:
        rows, response = list(absorbed.centre(terms, weights)), absorbed.centre(response, weights)
    else:
        rows = [*terms, np.ones(response.size)]
    products = cross_products([*rows, response], weights)
    inverse = np.linalg.pinv(products[:-1, :-1], hermitian=True)
    coef = inverse @ products[:-1, -1]
    residuals = response - combination(coef, rows)
    squares = max(float(residuals @ residuals), 1e-300)
    scale = squares / max(response.size - coef.size, 1)
    llf = profiled_likelihood(squares, response.size)
    pull = inverse @ rows * (residuals if weights is None else residuals * weights) if influence else None
    return Fit(
        coef=coef, cov=inverse * scale, llf=llf, n_params=coef.size + 1, converged=True, scale=scale, influence=pull
    )
