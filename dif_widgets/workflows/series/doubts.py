"""Why a verdict is inconclusive, and what would settle it."""

from dataclasses import dataclass
from enum import Enum, auto

from dif_widgets.errors import listing, quoted

from .calibration import CalibratedTest


class Doubt(Enum):
    """What the answer turns on."""

    RELIABILITY = auto()
    NO_MEASURE = auto()  # ability hardly predicts the item
    NO_AGREEMENT = auto()  # the scores hardly go with each other
    TRUST = auto()  # which of the scores are fair


@dataclass(frozen=True, kw_only=True)
class Unsettled:
    """A doubt about ability that no test can remove, in words for `result.verdicts`."""

    doubt: Doubt
    why: str
    remedy: str


def about_ability(calibration: CalibratedTest) -> Unsettled | None:
    """Return what is wrong with the ability measure, if it can support no verdict at all."""
    scores, which = calibration.scores, listing(map(quoted, calibration.ability.names))
    trait = calibration.ability.trait
    if not scores.predicts:
        return Unsettled(
            doubt=Doubt.NO_MEASURE,
            why=(
                f"{trait.title} ({which}) hardly predicts the item: among comparable people their correlation is "
                f"{scores.relevance.correlation:.2f}, which is weak or within chance. So people who are equal on it "
                f"need not be {trait.alike}, and a real difference between the groups would pass for DIF."
            ),
            remedy=f"{trait.title} must be a score of what the item is meant to measure.",
        )
    if calibration.correction.scores_disagree:
        return Unsettled(
            doubt=Doubt.NO_AGREEMENT,
            why=f"The {trait} scores ({which}) agree too little to show how reliable their sum is.",
            remedy="Keep only the scores of what the item is meant to measure.",
        )
    return None


def about_trust(calibration: CalibratedTest) -> Unsettled:
    """Return the doubt about a verdict that changes with the scores that are trusted."""
    disputed, others = (listing(map(quoted, ability.names)) for ability in calibration.scores.rivals)
    return Unsettled(
        doubt=Doubt.TRUST,
        why=(
            f"Among people who are equal on {others}, the groups differ on {disputed}. That score may be unfair. But "
            "it also shares something with the item that the others lack, so it may be the better measure."
        ),
        remedy=(
            "Decide what the item is meant to measure, and keep only the scores of that. If all of them belong, choose "
            "to trust every score (the option trust_ability)."
        ),
    )
