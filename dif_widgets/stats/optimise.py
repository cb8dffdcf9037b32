"""The optimiser behind the mixed models."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from .arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats]]

# The search runs in units of about one standard error, so these tolerances do not depend on the data's scale.
GRADIENT_TOLERANCE = 2e-3
DIFFERENCE_STEP = 1e-3
REMAINING_GAIN = 1e-4
FLAT = 1e-3
RESTARTS = 6
MAX_STEPS = 100


@dataclass(frozen=True, kw_only=True)
class Optimum:
    point: Floats
    cov: Floats  # inverse of the full Hessian
    converged: bool


def minimise(objective: Objective, start: Floats, curvature: Floats, searched: bool = False) -> Optimum:
    """Minimise a negative log likelihood, given its gradient and a rough Hessian.

    With `searched`, the start is already near the minimum, and is checked before any search. Convergence is judged from
    the measured Hessian. That also catches the saddle point that every mixed model has at zero variance, where the
    gradient alone would stop.
    """
    point, basis = start, np.linalg.inv(np.linalg.cholesky(curvature)).T
    for _ in range(RESTARTS):
        point, value, slope, hessian = _search_and_measure(objective, point, basis, searched)
        searched = False
        curvatures, directions = np.linalg.eigh(hessian)
        whiten = directions / np.sqrt(np.maximum(np.abs(curvatures), FLAT))
        basis, slope = basis @ whiten, slope @ whiten
        if curvatures[0] < -10 * FLAT:
            point = _downhill(objective, point, basis[:, 0])
        elif slope @ slope < REMAINING_GAIN:
            closer = point - basis @ slope
            better = slope @ slope < GRADIENT_TOLERANCE**2 or objective(closer)[0] < value
            return Optimum(point=closer if better else point, cov=basis @ basis.T, converged=True)
    return Optimum(point=point, cov=basis @ basis.T, converged=False)


def descend(
    objective: Objective, start: Floats, curvature: Floats, steps: int = MAX_STEPS
) -> tuple[Floats, float, bool]:
    """Search by BFGS without measuring the Hessian, and return the point, its value and whether it settled."""
    curvatures, directions = np.linalg.eigh(curvature)
    basis = directions / np.sqrt(np.maximum(np.abs(curvatures), 0.1))
    step, value, slope = _search(_rescaled(objective, start, basis), start.size, steps)
    return start + basis @ step, value, bool(slope @ slope < 10 * REMAINING_GAIN)


def newton_step(hessian: Floats, gradient: Floats) -> tuple[Floats, bool]:
    """Return Newton's step, and whether the Hessian is positive definite.

    If it is not, absolute curvatures lead away from a saddle point.
    """
    _, step, failed = lapack.dposv(hessian, -gradient)
    if not failed:
        return step, True
    curvatures, directions = np.linalg.eigh(hessian)
    return -directions @ (gradient @ directions / np.maximum(np.abs(curvatures), 1e-6)), False


def positive_inverse(hessian: Floats) -> Floats | None:
    """Return the Hessian's inverse, or None unless it is positive definite."""
    _, inverse, failed = lapack.dposv(hessian, np.eye(len(hessian)))
    return None if failed else inverse


def snapped(entries: Floats, llf: Callable[[Floats], float], small: float, same: float) -> Floats:
    """Set the entries under `small` to exactly zero, where that costs less than `same` in log likelihood."""
    indices = np.flatnonzero((np.abs(entries) < small) & (entries != 0))
    best = llf(entries) if indices.size else 0.0
    for index in indices:
        trial = np.where(np.arange(entries.size) == index, 0, entries)
        if llf(trial) > best - same:
            entries = trial
    return entries


def _rescaled(objective: Objective, origin: Floats, basis: Floats) -> Objective:
    def scaled(step: Floats) -> tuple[float, Floats]:
        value, gradient = objective(origin + basis @ step)
        return value, gradient @ basis

    return scaled


def _search(objective: Objective, size: int, steps: int = MAX_STEPS) -> tuple[Floats, float, Floats]:
    """Run BFGS from the origin, and return the point, its value and its gradient."""
    options = {"gtol": GRADIENT_TOLERANCE, "maxiter": steps}
    found = minimize(objective, np.zeros(size), jac=True, method="BFGS", options=options)
    return found.x, float(found.fun), found.jac


def _search_and_measure(
    objective: Objective, origin: Floats, basis: Floats, searched: bool
) -> tuple[Floats, float, Floats, Floats]:
    scaled = _rescaled(objective, origin, basis)
    no_step = np.zeros(origin.size)
    step, value, slope = (no_step, *scaled(no_step)) if searched else _search(scaled, origin.size)
    nudged = np.array([scaled(step + nudge)[1] for nudge in DIFFERENCE_STEP * np.eye(origin.size)])
    hessian = (nudged - slope) / DIFFERENCE_STEP
    return origin + basis @ step, value, slope, (hessian + hessian.T) / 2


def _downhill(objective: Objective, point: Floats, direction: Floats) -> Floats:
    return min((point + length * direction for length in (0, 1, -1, 0.1, -0.1)), key=lambda trial: objective(trial)[0])
