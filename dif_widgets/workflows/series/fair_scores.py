"""Checking each ability score against the others, since one with DIF of its own passes it on to a fair item."""

from dif_widgets.data.items import Item
from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.errors import listing, quoted
from dif_widgets.stats.calibrated.instruments import score_tests
from dif_widgets.stats.calibrated.measurement import Comparison
from dif_widgets.stats.calibrated.ratings import rating_tests
from dif_widgets.verdict.thresholds import FEWEST_SCORES_TO_CHECK, MIN_FIRST_STAGE_F

from .ability import Ability


def fair_ability(
    responses: Responses, item: Item, ability: Ability, comparison: Comparison, df: int
) -> tuple[Ability, list[Note]]:
    """The worst score is set aside if it is significant after Bonferroni's rule, as long as most of them remain."""
    given = len(ability.names)
    aside: list[str] = []
    while len(ability.names) >= FEWEST_SCORES_TO_CHECK and 2 * (len(aside) + 1) < given:
        scores = ability.components
        found = (
            rating_tests(scores, comparison)
            if ability.rated
            else score_tests(scores, comparison, df, MIN_FIRST_STAGE_F)
        )
        tests = zip(ability.names, found, strict=True)
        _, p_value, worst = max(
            ((test.statistic, test.p_value, name) for name, test in tests if test), default=(0, 1, "")
        )
        if p_value * len(ability.names) >= responses.spec.alpha:
            break
        aside.append(worst)
        ability = Ability.of(responses, item, [name for name in ability.names if name != worst])
    if not aside:
        return ability, []
    which, kept = (listing(quoted(responses.columns[name].title) for name in names) for names in (aside, ability.names))
    text = (
        f"Among people who are equal on the other ability scores, the groups differ on {which}, which may be unfair. "
        f"The verdict on {quoted(item.title)} sets that aside, and measures ability by {kept} alone."
    )
    return ability, [Note(text, Topic.ABILITY, serious=True)]
