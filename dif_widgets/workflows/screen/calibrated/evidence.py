"""The calibrated test of every item, and what a reader must know beside it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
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
from dif_widgets.verdict.rule import Rule, inconclusive
from dif_widgets.verdict.vocabulary import Dif, Magnitude, Where
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.prepare import ScreenStudy

from .bundles import BundleFinding, judge_bundles
from .directions import Directions
from .measurement import Measurement

ONLY_ANCHOR = "It is the only anchor, so there is nothing to compare it with."
IN_A_MOVING_PART = (
    "It belongs to {}, on which the groups {} as a whole. The data cannot show whether "
    "what those items share is meant to be measured."
)


def rule_of(spec: ScreenSpec) -> Rule:
    return Rule(alpha=spec.alpha, adjustment=Adjustment(spec.p_adjust), least=Magnitude.MODERATE, trait=spec.measured)


def judge(
    spec: ScreenSpec, measurements: Sequence[Measurement], unsettled: Mapping[tuple[str, Contrast], str] | None = None
) -> list[Finding]:
    """Return the rule's finding on each focal group and item. `unsettled` says why some can have no answer."""
    family, unsettled = [one for measured in measurements for one in evidence_of(measured, _read)], unsettled or {}
    family = [replace(one, unsettled=unsettled.get((one.subject, one.contrast), one.unsettled)) for one in family]
    return judge_items(rule_of(spec), family, measurements)


def judge_items(rule: Rule, family: Sequence[Evidence], measurements: Sequence[Measurement]) -> list[Finding]:
    """Return the rule's findings, with those held back whose items lie in a part that moves as a whole."""
    findings = rule.judge(family)
    holding = (one for one in judge_bundles(rule, measurements) if one.holds_back_items)
    holders = {(item, one.finding.contrast): one for one in holding for item in one.bundle.items}
    return [_within_part(one, holders.get((one.subject, one.contrast))) for one in findings]


def _within_part(finding: Finding, part: BundleFinding | None) -> Finding:
    """Make an item of a moving part inconclusive, unless it departs from what most of that part agrees on."""
    if part is None or not (finding.dif == Dif.NONE or (finding.flagged and part.divided)):
        return finding
    reason = IN_A_MOVING_PART.format(part.bundle.described, "differ" if part.flagged else "may differ")
    if part.finding.dif == Dif.INCONCLUSIVE:
        reason = f"It belongs to {part.bundle.described}, which has no verdict as a whole. {part.finding.reason}"
    return replace(inconclusive(finding, reason), held_by=part.bundle.name if part.flagged else "")


def evidence_of(measured: Measurement, read: Callable[[Measurement, int], tuple[Reading, float]]) -> list[Evidence]:
    """Return each item's evidence, or the obstacle to testing it. `read` gives an item's reading and its harm."""
    found, items = [], measured.responses.items
    for item_index in np.flatnonzero(measured.scale.among([item.name for item in items])).tolist():
        item = items[item_index]
        blank = Evidence(subject=item.name, contrast=measured.contrast, scale=measured.effect_scales[item_index])
        if reason := measured.obstacles[item_index] or measured.unfit or _obstacle(measured, item_index):
            found.append(replace(blank, obstacle=reason))
            continue
        reading, harm = read(measured, item_index)
        found.append(replace(blank, readings=(reading,), unsettled=measured.unsettled, harm=harm))
    return found


def _read(measured: Measurement, item_index: int) -> tuple[Reading, float]:
    gaps = measured.gaps[item_index]
    reading = Reading(
        gaps={Where.AVERAGE: gaps.average, Where.LOW: gaps.low, Where.HIGH: gaps.high},
        change=gaps.change,
        steps=_steps(measured.responses.items[item_index], gaps),
    )
    return reading, gaps.harm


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


def _obstacle(measured: Measurement, item_index: int) -> str:
    return ONLY_ANCHOR if measured.anchors[item_index] and measured.anchors.sum() == 1 else ""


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
    if split := [(measured, found) for measured, found in fitted if not measured.parts and measures_two_things(found)]:
        texts.append(_two_things(names, *max(split, key=lambda pair: pair[1].dimensions.strength)))
    if any(measured.item_indices.size < FEWEST_INDICATORS for measured, _ in fitted):
        texts.append(
            "The items and scores are too few to show how reliable they are. If they are noisy and the groups differ "
            f"in {trait}, that alone can look like DIF."
        )
    if any(found.df < FEW_CLUSTERS - 1 for _, found in fitted):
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
        "have more in common than one trait explains. If the groups differ in that, it shows here as DIF. Name "
        "the test's scales or bundles, and screen it again before deciding."
    )
