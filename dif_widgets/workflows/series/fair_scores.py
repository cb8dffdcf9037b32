"""Checking the ability scores: each against the others, and all of them against the item.

A score with DIF of its own passes it on to a fair item. But one that shares something with the item which the others
lack may be the best measure of all, as the only reading score is for a reading task.
"""

from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import listing, quoted
from dif_widgets.stats.arrays import Blocks
from dif_widgets.stats.calibrated.instruments import own_share, score_tests
from dif_widgets.stats.calibrated.measurement import ComparedPeople
from dif_widgets.stats.calibrated.ratings import rating_tests
from dif_widgets.stats.calibrated.relevance import Relevance, relevance
from dif_widgets.thresholds import FEWEST_SCORES_TO_CHECK, MIN_FIRST_STAGE_F, MIN_OWN_SHARE, MIN_RELEVANCE

from .ability import Ability


@dataclass(frozen=True, kw_only=True)
class CheckedScores:
    """The ability that the verdict uses, and what was found on the way to it."""

    ability: Ability
    relevance: Relevance
    predicts: bool  # well enough to support a verdict
    aside: tuple[str, ...] = ()
    # If the groups differ on a score that cannot be set aside: that score alone, and the others without it.
    rivals: tuple[Ability, ...] = ()
    notes: tuple[Note, ...] = ()


def check_scores(
    responses: Responses, item: Item, ability: Ability, comparison: ComparedPeople, df: int
) -> CheckedScores:
    """Set aside each score that is the odd one out, as long as most of them remain, and judge what is left."""
    given, trusted = len(ability.names), vars(responses.spec)["trust_ability"]
    aside: list[str] = []
    rivals: tuple[Ability, ...] = ()
    while not trusted and len(ability.names) >= FEWEST_SCORES_TO_CHECK and 2 * (len(aside) + 1) < given:
        if (suspect := _suspect(ability, comparison, df, responses.spec.alpha)) is None:
            break
        others = Ability.of(responses, item, [name for name in ability.names if name != suspect])
        share = own_share(
            item.values, ability.components, ability.names.index(suspect), comparison, df, MIN_FIRST_STAGE_F
        )
        if share and share.estimate > MIN_OWN_SHARE and share.p_value < responses.spec.alpha:
            rivals = Ability.of(responses, item, [suspect]), others
            break
        aside.append(suspect)
        ability = others
    found = relevance(item.values, item.categorical, ability.scaled, _ignoring_background(responses, comparison))
    return CheckedScores(
        ability=ability,
        relevance=found,
        predicts=found.correlation >= MIN_RELEVANCE and found.p_value < responses.spec.alpha,
        aside=tuple(aside),
        rivals=rivals,
        notes=(_set_aside(responses, item, aside, ability),) if aside else (),
    )


def _suspect(ability: Ability, comparison: ComparedPeople, df: int, alpha: float) -> str | None:
    """Return the score with the clearest DIF against the rest, if that is significant after Bonferroni's rule."""
    scores = ability.components
    found = (
        rating_tests(scores, comparison) if ability.rated else score_tests(scores, comparison, df, MIN_FIRST_STAGE_F)
    )
    tests = zip(ability.names, found, strict=True)
    _, p_value, worst = max(((test.statistic, test.p_value, name) for name, test in tests if test), default=(0, 1, ""))
    return worst if p_value * len(ability.names) < alpha else None


def _ignoring_background(responses: Responses, comparison: ComparedPeople) -> ComparedPeople:
    """Return the comparison without covariates or matched sets, since a score is no worse for going with those."""
    everyone = Blocks(np.zeros(responses.size, dtype=np.int64))
    blocks = everyone if responses.clusters is None else comparison.blocks
    return replace(comparison, controls=comparison.controls[:0], blocks=blocks)


def _set_aside(responses: Responses, item: Item, aside: list[str], ability: Ability) -> Note:
    which, kept = (listing(quoted(responses.columns[name].title) for name in names) for names in (aside, ability.names))
    text = (
        f"Among people who are equal on the other {ability.trait} scores, the groups differ on {which}, which may be "
        f"unfair. The verdict on {quoted(item.title)} sets that aside, and measures {ability.trait} by {kept} alone."
    )
    return Note(text, Topic.ABILITY, serious=True)
