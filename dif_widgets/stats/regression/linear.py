"""Least squares."""

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats
from dif_widgets.stats.fit import Fit


def profiled_likelihood(squares: float, count: int) -> float:
    return float(-count / 2 * (1 + np.log(2 * np.pi * squares / count)))


def fit_linear(
    terms: Floats,
    response: Floats,
    weights: Floats | None = None,
    absorbed: Blocks | None = None,
    influence: bool = False,
) -> Fit:
    """Least squares. `absorbed` gives each block an intercept in place of the common one."""
    still_working()
    if absorbed:
        terms = absorbed.centre(terms, weights)
        response = absorbed.centre(response, weights)
    else:
        terms = np.vstack([terms, np.ones(response.size)])
    weighted = terms if weights is None else terms * weights
    inverse = np.linalg.pinv(weighted @ terms.T, hermitian=True)
    coef = inverse @ (weighted @ response)
    residuals = response - coef @ terms
    squares = max(float(residuals @ residuals), 1e-300)
    scale = squares / max(response.size - coef.size, 1)
    llf = profiled_likelihood(squares, response.size)
    pull = inverse @ weighted * residuals if influence else None
    return Fit(
        coef=coef, cov=inverse * scale, llf=llf, n_params=coef.size + 1, converged=True, scale=scale, influence=pull
    )
