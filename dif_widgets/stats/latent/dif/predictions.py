"""What the model predicts for each answer from the person's other answers, counted beside the answers given.

Dividing an item's term out of a person's posterior leaves what their other answers, and their group's distribution, say
about their trait, or about that of the item's part. Its mean is their ability estimate for the item. People with much
the same estimate form a band, so that whatever is done with the counts costs nothing more for a larger sample.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints, Keys
from dif_widgets.stats.latent.irt.blocks import Block
from dif_widgets.stats.latent.irt.form import ItemBatch
from dif_widgets.stats.latent.irt.likelihood import Likelihood
from dif_widgets.stats.latent.irt.model import Calibration
from dif_widgets.stats.latent.irt.summed_likelihood import RestSums, SummedLikelihood
from dif_widgets.thresholds import BAND_WIDTH, BANDS, MIN_ATTENUATION

from .impact import given_the_total

BAND_CENTRES = (np.arange(BANDS) - BANDS // 2) * BAND_WIDTH
MIN_LOG_CHANCE = -30.0  # a posterior is kept down to e^-40, so dividing by less would only magnify its floor
TINY = 1e-12


@dataclass(frozen=True, kw_only=True)
class BandCounts:
    """The answers to items that have the same model, counted by band of ability.

    A step is the divide between one answer and the next. Arrays run over items, steps, groups, bands and answers, in
    that order, as far as they have those.
    """

    items: Ints
    points: Floats  # items by answers
    counts: Floats  # weighted people who gave each answer
    ability: Floats  # their mean estimate
    chances: Floats  # the predicted chance of passing each step, if the item has no DIF
    # The share of a gap in log odds between equally able people that still shows when ability is only estimated.
    attenuation: Floats
    given_the_total: Floats  # the share of such a gap that is on ETS's scale, which is all of it outside a part

    @cached_property
    def people(self) -> Floats:
        return self.counts.sum(axis=-1)

    @cached_property
    def passes(self) -> Floats:
        """Return, as steps by answers, whether an answer lies above a step."""
        answers = self.counts.shape[-1]
        return np.triu(np.ones((answers - 1, answers)), 1)

    @cached_property
    def passed(self) -> Floats:
        return np.einsum("igbk,sk->isgb", self.counts, self.passes)


@dataclass(frozen=True, kw_only=True)
class Predictions:
    band_counts: list[BandCounts]
    cells: Keys  # items by people: the position of each answer in its item's flattened counts, or -1 for a blank
    weights: Floats


def predict(likelihood: Likelihood, fit: Calibration) -> Predictions:
    """Count two groups' answers to categorical items by the ability that their other answers show."""
    tally = _Tally(fit)
    if isinstance(likelihood, SummedLikelihood):
        for sums in likelihood.rest_sums(fit.parameters):
            tally.add_by_sum(sums)
    else:
        for block, stored, posteriors in likelihood.item_posteriors(tally.tables):
            tally.add_by_person(block, stored, posteriors)
    band_counts = [_band_counts(batch, tally.masses(batch.features), fit) for batch in fit.form.batches]
    return Predictions(band_counts=band_counts, cells=tally.cells, weights=fit.form.answers.weights)


class _Tally:
    """People's posteriors without each item, added up by group, answer and band."""

    def __init__(self, fit: Calibration) -> None:
        self.answers, self.nodes = fit.form.answers, fit.form.trait.nodes
        self.tables = fit.form.tables(fit.parameters)
        self.cells = np.full((self.answers.item_count, self.answers.groups.size), -1, dtype=np.int16)
        self._reciprocals = np.exp(-np.maximum(self.tables.log[:, :-1], MIN_LOG_CHANCE))
        self._sums = np.zeros((2, self.answers.feature_count - 1, BANDS, self.nodes.size))

    def masses(self, features: Ints) -> Floats:
        """Return the summed posteriors of those who gave these answers, as groups by features by bands by nodes."""
        return self._sums[:, features] * self._reciprocals[:, features, None]

    def add_by_person(self, block: Block, stored: Floats, posteriors: Floats) -> None:
        widths, given = self.answers.widths[block.items, None], self.answers.categories(block, stored)
        chosen = widths.cumsum()[:, None] - widths + np.maximum(given, 0)
        bands = self._add(block.group, block.features[:-1], posteriors, chosen, (given >= 0) * block.weights)
        cells = np.where(given >= 0, (block.group * BANDS + bands) * widths + given, -1)
        self.cells[np.ix_(block.items, block.people)] = cells

    def add_by_sum(self, sums: RestSums) -> None:
        """Add a group that answered the same two-parameter items, at a cost that hardly grows with its size.

        It is the other answers' sum that is rounded to the grid, so that a band never depends on the answer itself.
        """
        group, count, weights = sums.group, sums.posteriors.shape[1], self.answers.weights[sums.people]
        self._reciprocals[group, 1::2] = self._reciprocals[group, ::2]  # every posterior is that of a wrong answer
        keys = sums.nearest + np.int32(count) * sums.right
        people = np.reshape([np.bincount(own, weights, 2 * count) for own in keys], (-1, count))
        features = np.indices(people.shape)[0]
        bands = self._add(group, features[:, 0], sums.posteriors, features, people)
        cells = ((group * BANDS + bands) * 2 + features % 2).astype(np.int16).reshape(len(keys), -1)
        for item, own in enumerate(keys):
            still_working()
            self.cells[item, sums.people] = cells[item].take(own)

    def _add(self, group: int, features: Ints, posteriors: Floats, chosen: Ints, weights: Keys) -> Ints:
        """Add some of a group's answers, and return the band of each.

        `chosen` has their places among the `features`, in a column for each of the `posteriors`.
        """
        own, count = self._reciprocals[group, features], posteriors.shape[1]
        flat = chosen * count + np.arange(count)
        total, moment = ((rows @ posteriors).take(flat) for rows in (own, own * self.nodes))
        bands = np.clip(np.rint(moment / total / BAND_WIDTH).astype(int) + BANDS // 2, 0, BANDS - 1)
        starts = np.arange(0, chosen.size + 1, len(chosen))
        into_bands = csc_array(
            ((weights / total).T.ravel(), (chosen * BANDS + bands).T.ravel(), starts), (features.size * BANDS, count)
        )
        self._sums[group, features] += (into_bands @ posteriors.T).reshape(-1, BANDS, self.nodes.size)
        return bands


def _band_counts(batch: ItemBatch, masses: Floats, fit: Calibration) -> BandCounts:
    """Return a batch's counts and predictions by band.

    `masses` are the people's summed posteriors, as groups by items by answers by bands by nodes.
    """
    nodes, common = fit.form.trait.nodes, fit.coded[0, batch.positions]
    by_answer = np.exp(batch.model.log_likelihood(common[:, :1] * nodes + common[:, 1:2], common[:, 2:])[0])
    curves = by_answer[:, ::-1].cumsum(axis=1)[:, -2::-1]
    counts = masses.sum(axis=-1).transpose(1, 0, 3, 2)
    # An empty band is given the node at its centre, so that everything stays finite.
    at_centre = np.eye(nodes.size)[np.abs(nodes - BAND_CENTRES[:, None]).argmin(axis=1)]
    posteriors = masses.sum(axis=2).transpose(1, 0, 2, 3) + TINY * at_centre
    posteriors /= posteriors.sum(axis=-1, keepdims=True)
    chances, variances = ((own[:, None] @ posteriors.mT).swapaxes(1, 2) for own in (curves, curves * (1 - curves)))
    chances = chances.clip(1e-6, 1 - 1e-6)
    return BandCounts(
        items=batch.items,
        points=batch.points,
        counts=counts,
        ability=posteriors @ nodes,
        chances=chances,
        attenuation=(variances / (chances * (1 - chances))).clip(MIN_ATTENUATION, 1),
        given_the_total=given_the_total(fit)[batch.items],
    )
