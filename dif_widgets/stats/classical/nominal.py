"""The check on whether an item's numbers are ordered ratings, or only name options of which one is right.

Each reading is judged by the items' correlations with the rest. A rating that is scored as right or wrong loses its
order, and correlates less. An option number that is taken as a rating puts the right answer between wrong ones, and
correlates less too. Only items whose right answer is in the middle can tell: at an end, the two readings agree.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.stats.arrays import Ints

from .item_analysis import TINY, ItemScores

ROUNDS = 4


@dataclass(frozen=True, kw_only=True)
class ItemRestCorrelations:
    """Mean item-rest correlations of the items whose right answer is a middle one."""

    as_options: float
    as_ratings: float
    z: float  # of the first against 0, by Stouffer's sum
    telling: int  # how many such items there are
    same_key: float  # the largest share of items that have the same right answer, of those with three or more answers


def readings(answers: ItemScores) -> Iterator[ItemRestCorrelations]:
    """Yield the item-rest correlations as options and as ratings, for each of two guesses at the key.

    `answers` are categories numbered from 0. It is the commonest answer, unless the test is hard. Then it is the one
    that able people give, and that search is made on half of the people and judged on the others, since it would find
    something in any data.
    """
    everyone = np.ones(answers.weights.size)
    half = np.arange(everyone.size) % 2 * 1.0
    given = zip(answers.points, answers.answered, strict=True)
    commonest = np.array([np.bincount(own[answered].astype(int), minlength=1).argmax() for own, answered in given])
    ratings = _turned_one_way(answers)
    several = [own.max() > 1 for own in answers.points]
    for key, judges in (
        (commonest, everyone),
        (_choice_of_the_able(replace(answers, weights=half), commonest), 1 - half),
    ):
        if telling := [item for item, own in enumerate(answers.points) if 0 < key[item] < own.max()]:
            both = replace(_scored(answers, key), weights=judges), replace(ratings, weights=judges)
            first, second = (np.nan_to_num([own.item_rest(item) for item in telling]) for own in both)
            sizes = np.array([answers.answered[item] @ judges for item in telling]) + TINY
            yield ItemRestCorrelations(
                as_options=float(np.average(first, weights=sizes)),
                as_ratings=float(np.average(np.abs(second), weights=sizes)),
                z=float(first @ np.sqrt(sizes / sizes.size)),
                telling=len(telling),
                same_key=float(np.bincount(key[several]).max() / sum(several)),
            )


def _scored(answers: ItemScores, key: Ints) -> ItemScores:
    return replace(answers, points=[(own == right) * 1.0 for own, right in zip(answers.points, key, strict=True)])


def _choice_of_the_able(answers: ItemScores, key: Ints) -> Ints:
    """Return each item's answer that has the largest covariance with the rest, found by turns from a first key."""
    for _ in range(ROUNDS):
        scores = _scored(answers, key)
        rests = map(scores.rest, range(key.size))
        covariances = (
            np.bincount(own.astype(int), rest * weights)
            for own, (rest, weights) in zip(answers.points, rests, strict=True)
        )
        key = np.array([own.argmax() for own in covariances])
    return key


def _turned_one_way(answers: ItemScores) -> ItemScores:
    """Return the answers standardised and weighted by the first principal component, which undoes reversed wording."""
    centred = np.array([answers.centred(item) for item in range(len(answers.points))])
    standard = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), TINY)
    component = np.linalg.eigh(standard @ standard.T)[1][:, -1]
    return replace(answers, points=list(standard * component[:, None] * standard.shape[1]))
