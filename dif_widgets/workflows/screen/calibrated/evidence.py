"""The calibrated test of every item, and what a reader must know beside it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import listing, quoted
from dif_widgets.stats.latent.dif.answer_gaps import AnswerGaps
from dif_widgets.stats.latent.dif.comparison import ItemComparison
from dif_widgets.thresholds import FEW_CLUSTERS, FEWEST_INDICATORS, SECOND_TRAIT, SECOND_TRAIT_OVER_CHANCE
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.evidence import Evidence, Reading, StepGaps
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rule import Rule
from dif_widgets.verdict.vocabulary import Magnitude, Where
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.prepare import ScreenStudy

from .directions import Directions
from .measurement import Measurement

ONLY_ANCHOR = "It is the only anchor, so there is nothing to compare it with."
NOT_CONVERGED = "The item response model did not converge."
NO_MAJORITY = (
    "No clear majority of the items agrees on how far apart the groups are, so the data cannot show which items are "
    "the fair ones. Anchor items that experts trust, or a fair external score, would settle it."
)


def judge(
    spec: ScreenSpec, measurements: Sequence[Measurement], unsettled: Mapping[tuple[str, Contrast], str] | None = None
) -> list[Finding]:
    """Return the rule's finding on each focal group and item. `unsettled` says why some can have no answer."""
    family = [one for measured in measurements for one in _evidence(measured)]
    if unsettled:
        family = [replace(one, unsettled=unsettled.get((one.subject, one.contrast), one.unsettled)) for one in family]
    rule = Rule(alpha=spec.alpha, adjustment=Adjustment(spec.p_adjust), least=Magnitude.MODERATE, trait=spec.measured)
    return rule.judge(family)


def _evidence(measured: Measurement) -> list[Evidence]:
    """Return each item's gaps as evidence for the rule, or the obstacle to testing it."""
    found = []
    for item_index, item in enumerate(measured.responses.items):
        blank = Evidence(subject=item.name, contrast=measured.contrast, scale=measured.scales[item_index])
        if (
            reason := measured.obstacles[item_index]
            or measured.problem
            or _obstacle(measured, measured.model_indices[item_index])
        ):
            found.append(replace(blank, obstacle=reason))
            continue
        assert measured.comparison
        gaps = measured.gaps[item_index]
        reading = Reading(
            gaps={Where.AVERAGE: gaps.average, Where.LOW: gaps.low, Where.HIGH: gaps.high},
            change=gaps.change,
            steps=_steps(item, gaps),
        )
        unsettled = "" if measured.comparison.clear_majority else NO_MAJORITY
        found.append(replace(blank, readings=(reading,), unsettled=unsettled, harm=gaps.harm))
    return found


def _steps(item: Item, gaps: AnswerGaps) -> StepGaps | None:
    if gaps.steps_differ is None:
        return None
    return StepGaps(gaps={_step_name(item, gaps, at): gap for at, gap in gaps.steps.items()}, test=gaps.steps_differ)


def _step_name(item: Item, gaps: AnswerGaps, step: int) -> str:
    """Name the higher answers, as people gave them, at a step. Bands of a score go by their share of the people."""
    higher = slice(step - 1, None, -1) if item.turned else slice(step, None)
    if item.categorical and len(item.categories) == gaps.curves.points.size:
        lowest, *rest = item.categories[higher]
        return f"{quoted(lowest)} or higher" if rest else quoted(lowest)
    return f"in the top {gaps.curves.shares[higher].sum():.1%}"


def _obstacle(measured: Measurement, model_index: int) -> str:
    comparison = measured.comparison
    assert comparison
    if not comparison.fit.converged:
        return NOT_CONVERGED
    return ONLY_ANCHOR if comparison.anchors[model_index] and comparison.anchors.sum() == 1 else ""


def measures_two_things(comparison: ItemComparison) -> bool:
    found = comparison.dimensions
    return found.strength > SECOND_TRAIT and found.over_chance > SECOND_TRAIT_OVER_CHANCE


def notes(study: ScreenStudy, directions: Directions, measurements: Sequence[Measurement]) -> list[Note]:
    names, count, turned = [*study.spec.items, *study.responses.scores], len(study.items), directions.turned
    fitted = [(measured, measured.comparison) for measured in measurements if measured.comparison]
    texts, trait = [], study.spec.trait
    if turned[:count].any():
        texts.append(
            f"These items run against the rest, so a lower answer to them adds more to the total: "
            f"{_named(compress(names, turned))}. That is right for an item worded the other way round; otherwise, "
            "check its key."
        )
    if turned[count:].any():
        texts.append(
            f"These {trait} scores run against the others, and were reversed: {_named(compress(names, turned))}."
        )
    if (idle := directions.unrelated[count:]).any():
        which = _named(compress(names[count:], idle))
        texts.append(f"These {trait} scores are hardly related to the items, and were set aside: {which}.")
    if split := [(measured, found) for measured, found in fitted if measures_two_things(found)]:
        texts.append(_two_things(names, *max(split, key=lambda pair: pair[1].dimensions.strength)))
    if any(measured.item_indices.size < FEWEST_INDICATORS for measured, _ in fitted):
        texts.append(
            "The items and scores are too few to show how reliable they are. If they are noisy and the groups differ "
            f"in {trait}, that alone can look like DIF."
        )
    if any(found.gaps[0].average.df < FEW_CLUSTERS - 1 for _, found in fitted):
        texts.append("There are so few clusters or sampling units that only very clear DIF can be detected.")
    found = [Note(text, Topic.MEASUREMENT, serious=True) for text in texts]
    if (weak := directions.weak & ~directions.unrelated).any():
        text = (
            f"Over everyone, these items are only weakly related to the rest: {_named(compress(names, weak))}. They "
            "were tested like any other, but are not anchors."
        )
        found.append(Note(text, Topic.MEASUREMENT))
    return found


def _named(names: Iterable[str], most: int = 20) -> str:
    return listing(map(quoted, names), most)


def _two_things(names: Sequence[str], measured: Measurement, comparison: ItemComparison) -> str:
    """Word the caution about a second trait. It names the items at its stronger pole, the most typical first."""
    pattern = comparison.dimensions.pattern * np.sign((comparison.dimensions.pattern**3).sum())
    order = np.argsort(-pattern)
    typical = measured.item_indices[order[pattern[order] > pattern.max() / 2]]
    return (
        f"The test plainly measures more than one thing: {_named((names[index] for index in typical), 8)} "
        "have more in common than one trait explains. If the groups differ in that, it shows here as DIF. Screen "
        "each part of the test on its own before deciding."
    )
