"""What the model predicts for each answer from the person's other answers, counted beside the answers given.

Dividing an item's term out of a person's posterior leaves what their other answers, and their group's distribution, say
about their trait, or about that of the item's part. Its mean is their ability estimate for the item. People with much
the same estimate form a band, so that whatever is done with the counts costs nothing more for a larger sample.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from dif_widgets.stats.arrays import Floats, Ints, Keys
from dif_widgets.stats.latent.irt.form import ItemBatch
from dif_widgets.stats.latent.irt.likelihood import Likelihood
from dif_widgets.stats.latent.irt.model import Calibration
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
    form, answers, nodes = fit.form, fit.form.answers, fit.form.trait.nodes
    tables = form.tables(fit.parameters)
    reciprocals = np.exp(-np.maximum(tables.log[:, :-1], MIN_LOG_CHANCE))
    masses = np.zeros((2, answers.feature_count - 1, BANDS, nodes.size))
    cells = np.full((answers.item_count, answers.groups.size), -1, dtype=np.int16)
    for block, stored, posterior in likelihood.item_posteriors(tables):
        features, widths = block.features[:-1], answers.widths[block.items, None]
        given = answers.categories(block, stored)
        chosen = widths.cumsum()[:, None] - widths + np.maximum(given, 0)
        own = reciprocals[block.group, features]
        flat = chosen * block.people.size + np.arange(block.people.size)
        total, moment = ((rows @ posterior).take(flat) for rows in (own, own * nodes))
        band = np.clip(np.rint(moment / total / BAND_WIDTH).astype(int) + BANDS // 2, 0, BANDS - 1)
        shares = (given >= 0) * block.weights / total
        starts = np.arange(0, shares.size + 1, len(shares))
        into_bands = csc_array(
            (shares.T.ravel(), (chosen * BANDS + band).T.ravel(), starts), (features.size * BANDS, block.people.size)
        )
        masses[block.group, features] += (into_bands @ posterior.T).reshape(-1, BANDS, nodes.size)
        cells[np.ix_(block.items, block.people)] = np.where(
            given >= 0, (block.group * BANDS + band) * widths + given, -1
        )
    masses *= reciprocals[:, :, None]
    band_counts = [_band_counts(batch, masses[:, batch.features], fit) for batch in form.batches]
    return Predictions(band_counts=band_counts, cells=cells, weights=answers.weights)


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
