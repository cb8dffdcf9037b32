"""One group's answers, and its model, beside those of the other groups that agree on each item.

The others' answers enter as counts by band of ability, which add up. So no group's test looks at another's people.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.dif.estimates import Sampling
from dif_widgets.stats.latent.dif.predictions import TINY, BandCounts, Predictions
from dif_widgets.stats.latent.dif.stages import Stage, fitter
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.model import Calibration

from .agreement import shares_of_others

Samplings = Sequence[Sampling | None]  # for each group, over its own people


def each_alone(joint: Stage, samplings: Samplings, shared: Floats | None = None) -> list[Stage]:
    """Return each group's part of a joint fit, as a comparison of two groups whose reference is held as known.

    That reference has the shared parameters, or else the group's row of `shared`.
    """
    fit, stages = joint.fit, []
    for at, (likelihood, sampling) in enumerate(zip(joint.model.likelihood.by_group, samplings, strict=True)):
        reference = fit.parameters[0] if shared is None else shared[at]
        free = joint.model.free[[0, at + 1]] * [[False], [True]]
        own = replace(fit, form=likelihood.form, coded=np.stack([reference, fit.parameters[at + 1] - reference]))
        stages.append(Stage(model=fitter(likelihood, free), fit=own, sampling=sampling))
    return stages


def others_parameters(fit: Calibration, in_line: Bools) -> Floats:
    """Return, for each group, the others' mean parameters of each item, and the trait of the average group."""
    form, gaps, answered = fit.form, fit.coded[1:], _answered(fit.form.answers) * in_line
    of_items = form.item_of < len(form.models)
    shared = np.tile(fit.coded[0], (len(gaps), 1))
    shared[:, of_items] += (shares_of_others(answered)[..., form.item_of[of_items]] * gaps[:, of_items]).sum(axis=1)
    shared[:, form.trait_positions] = 0
    shared[:, form.trait_positions[:2]] = np.array([fit.means[1:].mean(), 1]) / fit.sds[1:].mean() ** 2
    return shared


def widened(samplings: Samplings, answers: Answers, in_line: Bools) -> list[Sampling]:
    """Add to each group's own sampling error that of the others, who are taken to have been sampled as it was."""
    own = _answered(answers)
    others = (own * in_line).sum(axis=0) - own * in_line
    both = (own > 0) & (others > TINY**0.5)
    factors = 1 + np.divide(own, others, where=both, out=np.zeros_like(own)).sum(axis=1) / np.maximum(
        both.sum(axis=1), 1
    )
    return [
        Sampling(covariance=partial(_multiple, factor, sampling), df=sampling.df if sampling else np.inf)
        for factor, sampling in zip(factors, samplings, strict=True)
    ]


def _multiple(factor: float, sampling: Sampling | None, rows: Floats) -> Floats:
    return factor * (sampling.covariance(rows) if sampling else rows @ rows.T)


def _answered(answers: Answers) -> Floats:
    """Return how many people answered, as groups by items."""
    return np.add.reduceat(answers.totals[1:, :-1], answers.first_feature, axis=1)


def against_others(predictions: Sequence[Predictions], in_line: Bools) -> Iterator[Predictions]:
    """Yield each group's predictions, with the other groups that are in line on each item as the reference."""
    by_batch = [list(_pooled(own, in_line)) for own in zip(*(one.band_counts for one in predictions), strict=True)]
    for one, *band_counts in zip(predictions, *by_batch, strict=True):
        yield replace(one, band_counts=band_counts)


def _pooled(groups: Sequence[BandCounts], in_line: Bools) -> Iterator[BandCounts]:
    counted = in_line[:, groups[0].items, None]
    people = counted * np.array([own.people[:, 1] for own in groups])

    def others(values: Floats) -> Floats:
        return values.sum(axis=0) - values

    # A band that the others leave empty keeps the finite values that it has.
    rest = np.maximum(others(people), 0)
    empty = rest < TINY**0.5

    def averaged(values: Floats) -> Floats:
        """Fill in the reference's values, as groups by items by steps by sides by bands."""
        mean = others(people[:, :, None] * values[..., 1, :]) / np.where(empty, 1, rest)[:, :, None]
        values[..., 0, :] = np.where(empty[:, :, None], values[..., 0, :], mean)
        return values

    counts = np.array([own.counts for own in groups])
    counts[:, :, 0] = np.maximum(others(counted[..., None] * counts[:, :, 1]), 0)
    counts[:, :, 0] += TINY * empty.all(axis=-1)[..., None, None]  # an item that cannot be tested stays finite
    ability = averaged(np.array([own.ability[:, None] for own in groups]))[:, :, 0]
    chances = averaged(np.array([own.chances for own in groups]))
    attenuation = averaged(np.array([own.attenuation for own in groups]))
    for at, own in enumerate(groups):
        yield replace(own, counts=counts[at], ability=ability[at], chances=chances[at], attenuation=attenuation[at])
