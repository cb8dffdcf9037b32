"""Each item's gaps between equally able people, in the answers that they gave.

A gap is averaged over the bands of ability with Mantel and Haenszel's weights, n₀n₁ / (n₀ + n₁), so it is sized where
both groups have people. A binary item's is a log odds ratio, and any other's a difference in points.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.inference import ChiSquare, Effect, Estimates
from dif_widgets.thresholds import (
    END_SHARE,
    MIN_EXPECTED,
    RARE_AT_AN_END,
)

from .anchoring import AnchoredLines, anchored
from .anchors import Anchors
from .estimates import Sampling
from .predictions import TINY, Predictions
from .step_regressions import SIDES, StepRegressions


@dataclass(frozen=True, kw_only=True)
class AnswerCurves:
    """One item's observed and fitted answers, by band of ability."""

    ability: Floats
    people: Floats  # groups by bands, weighted
    observed: Floats  # groups by bands: those people's summed points
    own_ability: Floats  # groups by bands: their mean ability
    log_odds: Floats  # steps by groups by bands: fitted, of an answer above the step
    points: Floats  # what each answer is worth
    shares: Floats  # of everyone, who gave each answer


@dataclass(frozen=True, kw_only=True)
class AnswerGaps:
    """One item's gaps, focal minus reference."""

    average: Effect
    low: Effect  # among the least able
    high: Effect
    change: Effect  # in the gap, for each SD of ability
    steps: dict[int, Effect]  # log odds ratios, by the lowest answer above the step; empty unless there are several
    steps_differ: ChiSquare | None
    net: float  # in points, on average over the focal group
    harm: float  # the same, with no gain at one ability or step set against a loss at another
    curves: AnswerCurves


def answer_gaps(
    predictions: Predictions, anchors: Anchors, binary: Bools, sampling: Sampling | None
) -> list[AnswerGaps]:
    """Return every item's gaps."""
    regressions = [StepRegressions.fit(bands) for bands in predictions.band_counts]
    found: dict[int, AnswerGaps] = {}
    for own in anchored(regressions, predictions, anchors, sampling):
        items = own.regressions.bands.items
        gaps = _summarised(own, binary[items], sampling.df if sampling else np.inf)
        found |= zip(items.tolist(), gaps, strict=True)
    return [found[item] for item in range(len(found))]


def _overlap(people: Floats) -> Floats:
    """Return the bands' weights, as items by (all, low and high ability) by bands, each adding up to 1."""
    shares = people.prod(axis=1) / (people.sum(axis=1) + TINY) + TINY * people.sum(axis=1)
    shares /= shares.sum(axis=1, keepdims=True)
    below = shares.cumsum(axis=1) - shares
    ends = [np.clip(END_SHARE - beyond, 0, shares) / END_SHARE for beyond in (below, 1 - below - shares)]
    return np.stack([shares, *ends], axis=1)


def _summarised(own: AnchoredLines, binary: Bools, df: float) -> Iterator[AnswerGaps]:
    fit, bands = own.regressions, own.regressions.bands
    items, steps = fit.slopes.shape
    attenuation, basis = fit.pooled(bands.attenuation), np.stack([np.ones_like(fit.ability), fit.ability], axis=-1)
    shown = attenuation * (own.lines.reshape(items, steps, 2) @ basis.mT)
    log_odds = fit.midline[:, :, None] + SIDES * shown[:, :, None]
    chances, middle = expit(log_odds), expit(fit.midline)
    # What a gap of 1 in log odds adds to the chance, by Simpson's rule between the groups' curves.
    per_logit = attenuation * ((chances * (1 - chances)).sum(axis=2) + 4 * middle * (1 - middle)) / 6 + TINY

    # Every quantity is a weighted sum of the lines. These arrays are items by abilities by steps, and then by 2.
    overlap, worth = _overlap(bands.people), np.diff(bands.points)
    sums = np.einsum("ipb,isb,iba->ipsa", overlap, per_logit, basis)
    # Where next to nobody gives an answer, its odds can double and change next to nothing.
    in_log_odds = sums / np.maximum(
        sums[..., :1], np.minimum(sums[:, :1, :, :1], RARE_AT_AN_END * (1 - RARE_AT_AN_END))
    )
    in_log_odds *= bands.given_the_total[:, None, None, None]
    sized = np.where(binary[:, None, None, None], in_log_odds, sums * worth[:, None, :, None])
    precisions = 1 / fit.inverse[..., -1, -1]
    tilts = precisions / precisions.sum(axis=1, keepdims=True) * sized[:, 0, :, 0].sum(axis=1, keepdims=True)
    each_step = np.eye(steps)[:, :, None] * in_log_odds[:, :1]
    weights = np.concatenate([sized, tilts[:, None, :, None] * [0, 1], each_step], axis=1).reshape(items, -1, 2 * steps)
    values, cov = (weights @ own.lines[..., None])[..., 0], weights @ own.cov @ weights.mT

    focal = bands.people[:, 1] / (bands.people[:, 1].sum(axis=1, keepdims=True) + TINY)
    changes = worth[..., None] * (chances[:, :, 1] - chances[:, :, 0]) * focal[:, None]
    expected = np.einsum("isb,igb->isg", middle, bands.people)
    observed = np.einsum("igbk,ik->igb", bands.counts, bands.points)
    for row, errors in enumerate(np.sqrt(np.diagonal(cov, axis1=1, axis2=2)).tolist()):
        average, low, high, change, *by_step = (Effect(*pair, df) for pair in zip(values[row].tolist(), errors))  # noqa: B905
        kept = _testable_steps(expected[row], bands.people[row].sum(axis=1)) if steps > 1 else []
        yield AnswerGaps(
            average=average,
            low=low,
            high=high,
            change=change,
            steps={step + 1: by_step[step] for step in kept},
            steps_differ=_equality(values[row, 4:], cov[row, 4:, 4:], kept, df) if kept else None,
            net=float(changes[row].sum()),
            harm=float(np.abs(changes[row]).sum()),
            curves=AnswerCurves(
                ability=fit.ability[row],
                people=bands.people[row],
                observed=observed[row],
                own_ability=bands.ability[row],
                log_odds=log_odds[row],
                points=bands.points[row],
                shares=bands.counts[row].sum(axis=(0, 1)) / bands.counts[row].sum(),
            ),
        )


def _testable_steps(above: Floats, people: Floats) -> list[int]:
    """Return the steps that leave enough people between them, if several do. `above` is expected, by step and group."""
    kept, last = [], people
    for step, own in enumerate(above):
        if min((last - own).min(), own.min()) >= MIN_EXPECTED:
            kept.append(step)
            last = own
    return kept if len(kept) > 1 else []


def _equality(values: Floats, cov: Floats, kept: list[int], df: float) -> ChiSquare:
    """Return Wald's test that the kept steps all have the same gap."""
    differences = np.diff(np.eye(values.size)[kept], axis=0)
    names = list(map(str, kept[1:]))
    return Estimates(names=names, coef=differences @ values, covs=(differences @ cov @ differences.T,), df=df).joint(
        names
    )
