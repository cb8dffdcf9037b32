"""Maximising a likelihood whose gradient is cheap and whose information is dear."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from dif_widgets.stats.arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats]]
Solver = Callable[[Floats], Floats]

ROUNDS = 12
STEPS_PER_ROUND = 20
OPTIMISM = 8  # a goal is out of reach if this many times the expected gain would not get there
SHORT_STEP = 0.1  # the last step is taken untried only if it is this short
LONGEST_STEP = 2.0  # in any one parameter. All are of order one, and a quadratic is no guide further off.


@dataclass(frozen=True, kw_only=True)
class Maximum:
    point: Floats
    value: float
    converged: bool


def is_positive(matrix: Floats) -> bool:
    return bool(dpotrf(matrix)[1] == 0)


def solver(information: Floats) -> Solver:
    """Return a function that multiplies by the information's inverse.

    Away from a maximum, Marquardt's damping first makes the matrix positive definite.
    """
    scale = np.abs(np.diag(information)) + 1e-6
    factor, failed = dpotrf(information + np.diag(1e-10 * scale))
    if failed:
        enough = (damping for damping in np.logspace(-4, 4, 9) if is_positive(information + np.diag(damping * scale)))
        if (damping := next(enough, None)) is None:
            return lambda vector: (vector.T / scale).T
        # Twice what just suffices keeps clear of a nearly singular matrix.
        factor = dpotrf(information + np.diag(2 * damping * scale))[0]
    return lambda vector: dpotrs(factor, vector)[0]


def ascend(
    objective: Objective,
    start: Floats,
    measure: Callable[[Floats], Solver],
    tolerance: float,
    solve: Solver | None = None,
    to_beat: float = -np.inf,
) -> Maximum:
    """Maximise by limited-memory BFGS on top of the information, which is measured again when progress is slow.

    It stops when the gain that is still expected falls below `tolerance`. `solve` spares the first measurement.
    """
    point, (value, gradient) = start, objective(start)
    for _ in range(ROUNDS):
        solve = solve or measure(point)
        history: list[tuple[Floats, Floats]] = []
        for _ in range(STEPS_PER_ROUND):
            direction = _direction(gradient, history, solve)
            if (gain := float(gradient @ direction) / 2) < tolerance:
                last = point + direction if np.abs(direction).max() < SHORT_STEP else point
                return Maximum(point=last, value=value + gain, converged=True)
            if len(history) > 1 and value + OPTIMISM * gain < to_beat:
                return Maximum(point=point, value=value, converged=False)
            step = direction * min(1, LONGEST_STEP / np.abs(direction).max())
            for _ in range(12):
                higher, next_gradient = objective(point + step)
                if higher > value:
                    break
                step = step / 3
            else:
                break
            if step @ (change := gradient - next_gradient) > 0:
                history.append((step, change))
            point, value, gradient = point + step, higher, next_gradient
        solve = None
    return Maximum(point=point, value=value, converged=False)


def _direction(gradient: Floats, history: list[tuple[Floats, Floats]], solve: Solver) -> Floats:
    """Return the search direction, by the two-loop recursion (Nocedal and Wright, 2006, algorithm 7.4)."""
    amounts = []
    for step, change in reversed(history):
        amounts.append(step @ gradient / (step @ change))
        gradient = gradient - amounts[-1] * change
    direction = solve(gradient)
    for (step, change), amount in zip(history, reversed(amounts), strict=True):
        direction = direction + (amount - change @ direction / (step @ change)) * step
    return direction
