"""The calibrated test of every item, and what a reader must know beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.errors import listing, quoted
from dif_widgets.stats.arrays import Bools
from dif_widgets.stats.latent.comparison import Comparison
from dif_widgets.verdict.evidence import Evidence, Reading
from dif_widgets.verdict.thresholds import FEW_CLUSTERS, FEWEST_INDICATORS, SECOND_TRAIT, SECOND_TRAIT_OVER_CHANCE
from dif_widgets.verdict.vocabulary import Where

from .measurement import Measurement
from .prepare import ScreenStudy

UNRELATED = (
    "Its answers are hardly related to what the rest measure, so it was set aside. Check that it is an item of this "
    "test, and that it is scored rightly."
)
ONLY_ANCHOR = "It is the only anchor, so there is nothing to compare it with."
NOT_CONVERGED = "The item response model did not converge."
NO_MAJORITY = (
    "No clear majority of the items agrees on how far apart the groups are, so the data cannot show which items are "
    "the fair ones. Anchor items that experts trust, or a fair external ability score, would settle it."
)


def evidence(measured: Measurement) -> list[Evidence]:
    """For each item."""
    comparison, found = measured.comparison, []
    for place, item in enumerate(measured.responses.items):
        blank = Evidence(item=item.name, focal=measured.focal, scale=measured.scales[place])
        if reason := measured.obstacles[place] or measured.problem or _obstacle(measured, measured.rows[place]):
            found.append(replace(blank, obstacle=reason))
            continue
        assert comparison
        row, gaps, (low, high) = measured.rows[place], comparison.gaps, measured.ends
        units = {where: float(own[row]) for where, own in measured.units.items()}
        at = {Where.AVERAGE: gaps.shift(row), Where.LOW: gaps.at(row, low), Where.HIGH: gaps.at(row, high)}
        reading = Reading(
            gaps={where: gap.times(units[where]) for where, gap in at.items()},
            change=gaps.tilt(row).times(units[Where.AVERAGE]),
        )
        found.append(replace(blank, readings=(reading,), unsettled="" if comparison.clear_majority else NO_MAJORITY))
    return found


def _obstacle(measured: Measurement, row: int) -> str:
    comparison = measured.comparison
    assert comparison
    if not comparison.fit.converged:
        return NOT_CONVERGED
    if comparison.unrelated[row]:
        return UNRELATED
    return ONLY_ANCHOR if comparison.anchors[row] and comparison.anchors.sum() == 1 else ""


def measures_two_things(comparison: Comparison) -> bool:
    found = comparison.dimensions
    return found.strength > SECOND_TRAIT and found.over_chance > SECOND_TRAIT_OVER_CHANCE


def notes(study: ScreenStudy, turned: Bools, measurements: Sequence[Measurement]) -> list[Note]:
    names, count = [*study.spec.items, *study.responses.scores], len(study.items)
    fitted = [(measured, measured.comparison) for measured in measurements if measured.comparison]
    texts = []
    if turned[:count].any():
        texts.append(
            "These items run against the rest, so their scoring was reversed, and a higher score on them now means a "
            f"lower answer: {_named(compress(names, turned))}. That is right for an item worded the other way round; "
            "otherwise, check its key."
        )
    if turned[count:].any():
        texts.append(
            f"These ability scores run against the others, and were reversed: {_named(compress(names, turned))}."
        )
    if (idle := unrelated(measurements)[count:]).any():
        which = _named(compress(names[count:], idle))
        texts.append(f"These ability scores are hardly related to the items, and were set aside: {which}.")
    if split := [(measured, found) for measured, found in fitted if measures_two_things(found)]:
        texts.append(_two_things(names, *max(split, key=lambda pair: pair[1].dimensions.strength)))
    if any(measured.places.size < FEWEST_INDICATORS for measured, _ in fitted):
        texts.append(
            "The items and scores are too few to show how reliable they are. If they are noisy and the groups differ "
            "in ability, that alone can look like DIF."
        )
    if any(found.gaps.lines.df < FEW_CLUSTERS - 1 for _, found in fitted):
        texts.append("There are so few clusters or sampling units that only very clear DIF can be detected.")
    return [Note(text, Topic.MEASUREMENT, serious=True) for text in texts]


def unrelated(measurements: Sequence[Measurement]) -> Bools:
    """For each place: it was set aside in every model that held it."""
    kept = [measured.by_place(~measured.comparison.unrelated) for measured in measurements if measured.comparison]
    return np.any([measured.unrelated for measured in measurements], axis=0) & ~np.any(kept, axis=0)


def _named(names: Iterable[str], most: int = 20) -> str:
    return listing(map(quoted, names), most)


def _two_things(names: Sequence[str], measured: Measurement, comparison: Comparison) -> str:
    """The items at the pattern's stronger pole are named, the most typical first."""
    pattern = comparison.dimensions.pattern * np.sign((comparison.dimensions.pattern**3).sum())
    rows = [row for row in np.argsort(-pattern) if pattern[row] > pattern.max() / 2]
    return (
        f"The test plainly measures more than one thing: {_named((names[measured.places[row]] for row in rows), 8)} "
        "have more in common than one ability explains. If the groups differ in that, it shows here as DIF. Screen "
        "each part of the test on its own before deciding."
    )
