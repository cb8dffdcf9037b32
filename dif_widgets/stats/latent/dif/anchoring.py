"""Setting every item's regressions against the anchors', with the error that this brings.

If the model puts the focal group's abilities too low by c + d x, every step's line rises by its slope times (c, d). The
anchors have no DIF, so their lines estimate that error, the link, and it is taken from every line. What is left does
not depend on the model's estimates, to first order, so its covariance follows from the answers' own influence.
A part that moves as a whole has a link of its own, from its own anchors.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats

from .anchors import Anchors
from .estimates import Sampling, at_least
from .predictions import TINY, Predictions
from .step_regressions import StepRegressions


@dataclass(frozen=True, kw_only=True)
class AnchoredLines:
    regressions: StepRegressions
    lines: Floats  # items by the gap and the tilt of each step
    cov: Floats


def _by_link(own: StepRegressions) -> Floats:
    """Return the lines' derivatives by the link, as items by lines by 2."""
    return (own.slopes[..., None, None] * np.eye(2)).reshape(len(own.slopes), -1, 2)


def _link_scores(own: StepRegressions) -> Floats:
    """Return what turns an item's lines into its weighted say on the link, as items by 2 by lines.

    A rating's steps repeat each other in part, so their sum is weighted down by how much that inflates its variance.
    """
    scores = (own.slopes[..., None, None] * own.line_information).swapaxes(1, 2).reshape(len(own.slopes), 2, -1)
    if_independent, actual = scores @ _by_link(own), scores @ own.expected_covariance @ scores.mT
    return scores * if_independent[:, :1, :1] / (actual[:, :1, :1] + TINY)


def _of_people(by_cell: Floats, predictions: Predictions, item: int) -> Floats:
    """Look up each person's answer to the item in rows of cells. A blank, which is cell -1, gives 0."""
    padded = np.concatenate([by_cell, np.zeros((len(by_cell), 1))], axis=1)
    return padded.take(predictions.cells[item], axis=1)


def anchored(
    regressions: Sequence[StepRegressions], predictions: Predictions, anchors: Anchors, sampling: Sampling | None
) -> list[AnchoredLines]:
    """Take its link from every item's lines. An anchor is set against the other anchors."""
    scores, count = [_link_scores(own) for own in regressions], anchors.links.max() + 1
    information, total = np.tile(TINY * np.eye(2), (count, 1, 1)), np.zeros((count, 2, 1))
    influence = np.zeros((count, 2, predictions.weights.size))
    for own, score in zip(regressions, scores, strict=True):
        kept = anchors.tied[own.bands.items]
        items = own.bands.items[kept]
        np.add.at(information, anchors.links[items], (score @ _by_link(own))[kept])
        np.add.at(total, anchors.links[items], (score @ own.lines[..., None])[kept])
        for item, by_cell in zip(items, (score @ own.influence)[kept], strict=True):
            influence[anchors.links[item]] += _of_people(by_cell, predictions, item)
    inverse = np.linalg.inv(information)
    links, influence = inverse @ total, inverse @ influence

    found = []
    for own, score in zip(regressions, scores, strict=True):
        link_of = anchors.links[own.bands.items]
        plain, by_design = _covariances(own, [influence[link] for link in link_of], predictions, sampling)
        by_link, size = _by_link(own), own.lines.shape[1]
        # The link moves with the item's own answers: with them if it is an anchor, and against them through the other
        # items' ability estimates. Undoing that leaves the item out, as for a deleted residual in regression.
        leverage = plain[:, size:, :size] @ score.mT @ np.linalg.pinv(score @ plain[:, :size, :size] @ score.mT) @ score
        left_out = np.eye(size) + by_link @ np.linalg.pinv(np.eye(2) - leverage @ by_link) @ leverage
        contrast = np.concatenate([left_out, -left_out @ by_link], axis=2)
        lines = own.lines[..., None] - by_link @ links[link_of]
        # Any other item already has its gap in the model, which keeps that gap out of the ability estimates.
        lines = np.where(anchors.tied[own.bands.items, None, None], left_out @ lines, lines)
        # Linearisation collapses where few people give an answer, so the regressions' own covariance is a floor.
        cov = at_least(contrast @ by_design @ contrast.mT, own.expected_covariance)
        found.append(AnchoredLines(regressions=own, lines=lines[..., 0], cov=cov))
    return found


def _covariances(
    own: StepRegressions, link_influences: Sequence[Floats], predictions: Predictions, sampling: Sampling | None
) -> tuple[Floats, Floats]:
    """Return the covariance of each item's lines and the link: for independent people, and by the sampling design."""
    plain, by_design = [], []
    for item, by_cell, link_influence in zip(own.bands.items, own.influence, link_influences, strict=True):
        still_working()
        rows = np.concatenate([_of_people(by_cell, predictions, item), link_influence]) * predictions.weights
        plain.append(rows @ rows.T)
        by_design.append(sampling.covariance(rows) if sampling else plain[-1])
    return np.array(plain), np.array(by_design)
