"""What a straight-line correction for measurement error misses in a skewed score.

By Tweedie's formula (Efron, 2011), a person's expected true ability is their score plus the error variance times the
slope of the log density there. Only for a normal score is that a straight line. How the error itself varies along the
score is unknown, so what the formula adds is taken as a bound on the bias and not as a correction.
"""

from dataclasses import replace

import numpy as np

from dif_widgets.stats.arrays import Floats, Keys
from dif_widgets.stats.regression.logit import category_chances, expand, fit_logit
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import OUTER_KNOTS, SKEW_BY_CHANCE

from .effects import spline_terms
from .measurement import ComparedPeople, TrueAbility, own_deviations


@reusable
def allowing_for_skew(
    truth: TrueAbility,
    scores: Floats,
    error: float,
    variances: Floats,
    answers: Keys | None,
    comparison: ComparedPeople,
) -> TrueAbility:
    """Return `truth` with the false gap and the false slope that skew could cause, per unit of the item's slope.

    Each is the larger of two figures. One is the first-order term, which suits a score whose error shrinks towards a
    floor. The other fits the formula itself, and suits a steady error. `answers` are those to a categorical item.
    """
    gaps, deviations = own_deviations(scores, variances, comparison)
    squares = deviations**2
    variance = np.average(squares, weights=comparison.weights)
    skewness = abs(np.average(squares * deviations, weights=comparison.weights)) / variance**1.5
    beyond_chance = skewness - SKEW_BY_CHANCE * np.sqrt(6 / scores.size)
    if not beyond_chance > 0:
        return truth
    noise = error / variances
    tilt = np.abs(gaps) * (noise / (1 - noise)).mean() * beyond_chance / np.sqrt(variance)
    # The groups are compared where they overlap, which is within half their gap of the centre.
    shift = tilt * np.abs(gaps) / 2
    expected = scores.copy()
    for members in comparison.members > 0:
        expected[members] += error * _log_density_slope(deviations[members], comparison.weights[members])
    information = 1.0 if answers is None else _information(answers, expected)
    fitted_shift, fitted_tilt = _false_effects(expected, truth.values, information, comparison)
    share = beyond_chance / skewness
    return replace(
        truth,
        shift_bias=np.maximum(shift, share * np.abs(fitted_shift)),
        tilt_bias=np.maximum(tilt, share * np.abs(fitted_tilt)),
    )


def _log_density_slope(values: Floats, weights: Floats) -> Floats:
    """Return the slope of the log density at each value, as a natural cubic spline.

    Integration by parts gives E[b(x) f'(x) / f(x)] = -E[b'(x)] for each term b, so least squares needs no density.
    """
    knots = np.unique(np.quantile(values, np.linspace(*OUTER_KNOTS, 5)))
    beyond = np.maximum(values - knots[:, None], 0)

    def natural(powers: Floats) -> Floats:
        ramps = (powers[:-1] - powers[-1]) / (knots[-1] - knots[:-1, None])
        return ramps[:-1] - ramps[-1:]

    terms = np.vstack([np.ones(values.size), values, natural(beyond**3)])
    slopes = np.vstack([np.zeros(values.size), np.ones(values.size), natural(3 * beyond**2)])
    return np.linalg.lstsq((terms * weights) @ terms.T, -slopes @ weights, rcond=None)[0] @ terms


def _information(answers: Keys, ability: Floats) -> Floats:
    """Return each person's weight in a cumulative-logit model of the answers on ability, which is (1 - Σp³) / 3."""
    fit = fit_logit(expand(np.eye(answers.max() + 1)[:, answers]).with_terms(ability[None]))
    chances = category_chances(fit.coef[1:], fit.coef[0] * ability)
    return np.maximum(1 - (chances**3).sum(axis=0), 1e-9) / 3


def _false_effects(
    expected: Floats, corrected: Floats, information: Floats | float, comparison: ComparedPeople
) -> tuple[Floats, Floats]:
    """Return each focal group's gap and slope on a fair item that follows `expected`, when tested on `corrected`."""
    groups = comparison.groups
    controls = np.vstack([comparison.controls, corrected, spline_terms(corrected, comparison.weights)])
    uniform = replace(comparison, controls=controls)
    nonuniform = replace(uniform, groups=np.vstack([groups, groups * corrected]))
    return uniform.regress(expected, information)[0], nonuniform.regress(expected, information)[0][len(groups) :]
