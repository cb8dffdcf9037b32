"""Comparing linked raters on two groups.

1. The latent model, with raters as its items and a free gap for each, gives every rater's curve. So it says how wide a
   gap each would show with no bias: less for one who uses less of the scale, or whose marks meet its ceiling.
2. What each shows beyond that is measured within scripts.
3. The raters who agree on the groups' difference are the anchors, and each rater is compared with the other anchors.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Floats, Ints, combine, weighted_median
from dif_widgets.stats.fit import LOGIT_VARIANCE
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.dif.stages import ROUGH, Stage, first_stage
from dif_widgets.stats.latent.irt import diagnostics
from dif_widgets.stats.latent.irt.correlations import Correlations, majority_sign
from dif_widgets.stats.latent.irt.model import Calibration
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import (
    ANCHOR_ALPHA,
    MOST_FREED_SLOPES,
    UNRELATED_LOADING,
)

from .contrasts import Contrasts
from .scripts import RaterLevels, Scripts, levels

DIFFERENCE_STEP = 1e-4


@dataclass(frozen=True, kw_only=True)
class RaterGap:
    """One rater's gap, focal minus reference, in marks."""

    average: Effect
    change: Effect  # over one SD of the scripts' quality
    disputed: bool  # the linked raters differ, and no clear majority says which are right


@dataclass(frozen=True, kw_only=True)
class RaterComparison:
    converged: bool
    agree: bool  # at least two raters' marks go with the scripts' quality
    spreads: Floats  # the SD of each rater's expected marks; negative for one who ranks the scripts backwards
    gaps: dict[int, RaterGap]  # for the raters who can be compared


@reusable
def compare_raters(marks: Scripts, *, smallest: float, comparable: Bools) -> RaterComparison:
    """Compare each rater's gap between the groups with the other raters'.

    `smallest` is the least gap that matters. A rater who is not `comparable` still helps to measure the scripts.
    """
    answers = marks.answers()
    stage = first_stage(answers, Correlations.of(answers))
    fit = stage.fit
    voters = np.abs(diagnostics.loadings(stage.fit)) >= UNRELATED_LOADING
    spreads, agree = _spreads(fit), bool((voters & comparable).sum() > 1)
    if not (agree and fit.converged):
        return RaterComparison(converged=fit.converged, agree=agree, spreads=spreads, gaps={})
    difference = _difference(fit, voters & comparable, np.bincount(marks.raters))
    expected = _expected(fit, fit.slopes * difference, 0.0)
    worth = (_expected(fit, fit.slopes * difference, DIFFERENCE_STEP) - expected).mean(axis=0) / DIFFERENCE_STEP
    loadings, found, compared = worth * fit.slopes, {}, np.flatnonzero(comparable)
    still_working()
    pair = [levels(marks, group, expected[group], loadings, comparable) for group in (0, 1)]
    apart = difference + fit.means[1] - fit.means[0]
    curves = apart**2 * _loading_covariance(stage, worth, marks.continuous)[np.ix_(compared, compared)]
    changes = _changes(stage, comparable)
    pools = combine(pair[0].pools, pair[1].pools)
    clear = np.abs(changes[:, 0]) > _critical(comparable) * changes[:, 1]
    trends = _trends(marks, pair, loadings, comparable) if (clear & comparable).any() else None
    for members in (np.flatnonzero(pools == pool) for pool in range(pools.max() + 1)):
        if voters[own := compared[members]].sum() < 2:
            continue
        contrasts = Contrasts(pair, curves, members, loadings[own])
        averages, disputed = contrasts.settled(voters[own], smallest)
        tilts = changes[own, 0] * worth[own]
        errors = changes[own, 1] * worth[own] * np.sqrt(contrasts.design_effects)
        if trends:
            # Scripts that vary more in one group also pass for a change in slope, but show none within scripts.
            within = Contrasts(trends, np.zeros_like(curves), members, loadings[own]).against(voters[own])
            errors = np.fmax(errors, np.abs(tilts) / np.fmax(np.abs([one.statistic for one in within]), 1))
        for rater, average, tilt, error in zip(own.tolist(), averages, tilts.tolist(), errors.tolist(), strict=True):
            found[rater] = RaterGap(average=average, change=Effect(tilt, error, average.df), disputed=disputed)
    return RaterComparison(converged=True, agree=True, spreads=spreads, gaps=found)


def _spreads(fit: Calibration) -> Floats:
    expected = fit.form.moments(fit.coded[0], fit.form.trait.nodes)[0]
    shares = fit.shares.mean(axis=0)
    spreads = np.sign(fit.slopes) * np.sqrt((expected - (expected @ shares)[:, None]) ** 2 @ shares)
    return spreads * majority_sign(spreads)


def _difference(fit: Calibration, voters: Bools, sizes: Ints) -> float:
    """Return what the raters' gaps add to the groups' difference, by their median.

    The scripts' effects absorb its error.
    """
    suggested = fit.coded[1, fit.form.intercepts[voters]] / fit.slopes[voters]
    return float(weighted_median(suggested, sizes[voters]))


def _expected(fit: Calibration, gaps: Floats, raised: float) -> Floats:
    """Return the mean mark with these gaps in the intercepts, as groups by raters."""
    form, means = fit.form, []
    for side, shares in zip((-0.5, 0.5), fit.shares, strict=True):
        parameters = fit.coded[0].copy()
        parameters[form.intercepts] += side * gaps + raised
        means.append(form.moments(parameters, form.trait.nodes)[0] @ shares)
    return np.array(means)


def _loading_covariance(stage: Stage, worth: Floats, continuous: bool) -> Floats:
    """Return the covariance of the raters' loadings.

    A rater's slope is estimated, and with it the gap that they would show. A steep logit's matters little.
    """
    slopes = stage.fit.slopes
    by_slope = worth if continuous else worth / (1 + slopes**2 / LOGIT_VARIANCE)
    cov = stage.gaps.slope_covariance() * np.outer(by_slope, by_slope)
    if slopes.size > 2:
        return cov
    # Two raters' slopes are not identified, but the log of their ratio lies within that of their correlation (Frisch).
    by_loading = np.array([1, -1]) / (worth * slopes)
    bound = np.log(np.abs(diagnostics.loadings(stage.fit).prod()))
    return cov * min(1, bound**2 / (by_loading @ cov @ by_loading))


def _trends(marks: Scripts, pair: list[RaterLevels], loadings: Floats, comparable: Bools) -> list[RaterLevels]:
    """Return, for each group, how each rater's departure from the others goes with the scripts' quality."""
    products = np.empty(marks.points.size)
    for group, own in enumerate(pair):
        products[marks.groups == group] = own.trends
    trending = replace(marks, points=products)
    return [levels(trending, group, np.zeros(loadings.size), loadings, comparable) for group in (0, 1)]


def _critical(comparable: Bools) -> float:
    """Return the critical z for one rater's slope, by Bonferroni's rule."""
    return float(-ndtri(ANCHOR_ALPHA / 2 / comparable.sum()))


def _changes(stage: Stage, comparable: Bools) -> Floats:
    """Return each rater's gap in slope and its error, by score tests.

    A clear one is freed, lest it tilt the partners too.
    """
    slopes, free = stage.fit.form.slopes, stage.model.free.copy()
    found, critical = np.empty((slopes.size, 2)), _critical(comparable)
    for _ in range(min(MOST_FREED_SLOPES, (comparable.sum() - 1) // 2) + 1):
        tilts, tied = stage.gaps.estimate(slopes[:, None]), ~free[1, slopes]
        found[tied] = np.column_stack([tilts.values[:, 0], np.sqrt(tilts.blocks[:, 0, 0])])[tied]
        clarity = np.where(tied & comparable, np.abs(found[:, 0]) / np.maximum(found[:, 1], 1e-12), 0)
        if not clarity.max() > critical:
            break
        free[1, slopes[clarity.argmax()]] = True
        model = type(stage.model)(stage.model.likelihood, free.copy(), weak_priors=True)
        stage = Stage(model=model, fit=model.fit(stage.fit.coded, ROUGH), sampling=None)
    return found
