"""Each item's gap along an amount, in the answers that people gave.

    logit P(answer above the step) = logit(prediction) + cubic(x) + λ (b₁ line(amount) + b₂ bend(amount))

This is the regression of `dif.step_regressions`, with the two shapes in place of the group and its tilt. An error in
how the model's trait runs along the amount adds the same shapes to every item, so the anchors take it out as there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri, fdtri, stdtrit

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.inference import ChiSquare, Effect, Estimates, Interval
from dif_widgets.stats.latent.dif.anchoring import AnchoredLines, anchored
from dif_widgets.stats.latent.dif.anchors import Anchors
from dif_widgets.stats.latent.dif.estimates import Sampling
from dif_widgets.stats.latent.dif.predictions import TINY, BandCounts, Predictions
from dif_widgets.stats.latent.dif.step_regressions import StepRegressions
from dif_widgets.thresholds import ANCHOR_ALPHA, ANCHOR_TOLERANCE, BANDS

from .shapes import Shapes

NAMES = ("line", "bend")


class Span(Effect):
    """A gap's largest value less its smallest. Picking the widest of many differences overstates it.

    So its interval's end towards zero is Scheffé's, which holds for all differences at once.
    """

    def interval(self, alpha: float) -> Interval:
        size, df = abs(self.estimate), self.df
        squared = chdtri(2, alpha) if np.isinf(df) else 2 * fdtri(2, df, 1 - alpha)
        far = size + float(stdtrit(df, 1 - alpha / 2)) * self.se
        near = max(size - float(np.sqrt(squared)) * self.se, -far)
        return Interval(self.estimate, *((near, far) if self.estimate >= 0 else (-far, -near)))


@dataclass(frozen=True, kw_only=True)
class TrendGaps:
    """One item's gap from that of the average person: in log odds if it is binary, and otherwise in points."""

    shapes: Shapes
    estimates: Estimates  # of the line and the bend
    by_band: Floats  # the gaps that each band's answers show, with no shape imposed
    people: Floats  # who answered, in each band
    harm: float  # in points: how far the gap moves an average person's score, up or down

    @property
    def test(self) -> ChiSquare:
        return self.estimates.joint(NAMES)

    def _predict(self, terms: Floats) -> tuple[Floats, Floats]:
        return self.estimates.predict(dict(zip(NAMES, terms.T, strict=True)))

    @property
    def curve(self) -> list[Effect]:
        """Return the gap at each amount of the grid."""
        pairs = zip(*self._predict(self.shapes.at(self.shapes.grid)), strict=True)
        return [Effect(float(gap), float(error), self.estimates.df) for gap, error in pairs]

    def turns(self, smallest: float, alpha: float) -> bool:
        """Say whether the gap clearly bends, and comes back from its turn by half the smallest gap that matters."""
        bend = self.estimates.effect("bend")
        gaps = np.sign(bend.estimate) * self.shapes.at(self.shapes.grid) @ self.estimates.coef
        return bool(bend.p_value < alpha and gaps.max() - max(gaps[0], gaps[-1]) >= ANCHOR_TOLERANCE * smallest)

    def span(self, alpha: float = ANCHOR_ALPHA) -> Span:
        """Return the largest gap less the smallest, which is negative if the smallest is at the higher amount.

        The true extremes may lie elsewhere than the estimated ones. So the error is that which takes the interval's
        far end as far as that of any two amounts.
        """
        terms = self.shapes.at(self.shapes.grid)
        lower, higher = np.triu_indices(len(terms), 1)
        differences, errors = self._predict(terms[higher] - terms[lower])
        widest, critical = differences[np.abs(differences).argmax()], stdtrit(self.estimates.df, 1 - alpha / 2)
        furthest = (np.abs(differences) + critical * errors).max()
        return Span(float(widest), float((furthest - abs(widest)) / critical), self.estimates.df)


def joined(by_band: Sequence[Predictions], shapes: Shapes) -> Predictions:
    """Return the bands' predictions as those of one comparison, in which each band is a group."""
    cells = np.full((len(by_band[0].cells), shapes.bands.size), -1, dtype=np.int16)
    weights, widths = np.zeros(shapes.bands.size), np.zeros((len(cells), 1), dtype=np.int16)
    for counts in by_band[0].band_counts:
        widths[counts.items] = counts.counts.shape[-1]
    for band, own in enumerate(by_band):
        cells[:, shapes.bands == band] = np.where(own.cells < 0, -1, own.cells + (band - 1) * BANDS * widths)
        weights[shapes.bands == band] = own.weights
    batches = zip(*(own.band_counts for own in by_band), strict=True)
    return Predictions(band_counts=list(map(_side_by_side, batches)), cells=cells, weights=weights)


def _side_by_side(bands: Sequence[BandCounts]) -> BandCounts:
    """Join the counts of bands, each of which is group 1 of its own."""
    return replace(
        bands[0],
        counts=np.stack([own.counts[:, 1] for own in bands], axis=1),
        ability=np.stack([own.ability[:, 1] for own in bands], axis=1),
        chances=np.stack([own.chances[:, :, 1] for own in bands], axis=2),
        attenuation=np.stack([own.attenuation[:, :, 1] for own in bands], axis=2),
    )


def trend_gaps(
    predictions: Predictions, shapes: Shapes, terms: Floats, anchors: Anchors, binary: Bools, sampling: Sampling | None
) -> list[TrendGaps]:
    """Return every item's gaps. With other `terms` than the shapes' own, only the estimates and their test hold."""
    regressions = [StepRegressions.fit(bands, terms) for bands in predictions.band_counts]
    found: dict[int, TrendGaps] = {}
    for own in anchored(regressions, predictions, anchors, sampling):
        items = own.regressions.bands.items
        gaps = _summarised(own, shapes, binary[items], sampling.df if sampling else np.inf)
        found |= zip(items.tolist(), gaps, strict=True)
    return [found[item] for item in range(len(found))]


def _summarised(own: AnchoredLines, shapes: Shapes, binary: Bools, df: float) -> Iterator[TrendGaps]:
    """Add up each item's steps, by what a gap of 1 in log odds at each is worth to the average person."""
    fit, bands = own.regressions, own.regressions.bands
    people, worth = bands.people.sum(axis=-1), np.diff(bands.points)
    # What a gap of 1 adds to the people who pass a step, and how many more did pass. Both are items by steps by bands.
    moved = (bands.people[:, None] * bands.attenuation * fit.fitted * (1 - fit.fitted)).sum(axis=-1)
    surplus = (bands.passed - bands.people[:, None] * fit.fitted).sum(axis=-1)
    in_points = worth * moved.sum(axis=-1) / people.sum(axis=-1, keepdims=True)
    for row, is_binary in enumerate(binary):
        steps = np.ones(1) if is_binary else in_points[row]
        weights = np.kron(steps, np.eye(2))
        estimates = Estimates(
            names=NAMES, coef=weights @ own.lines[row], covs=(weights @ own.cov[row] @ weights.T,), df=df
        )
        fitted = shapes.terms @ estimates.coef
        yield TrendGaps(
            shapes=shapes,
            estimates=estimates,
            by_band=fitted + worth[row] @ surplus[row] / (worth[row] @ moved[row] + TINY) * steps.sum(),
            people=people[row],
            harm=float(np.average(np.abs(fitted), weights=people[row]) * in_points[row].sum() / steps.sum()),
        )
