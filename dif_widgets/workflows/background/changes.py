"""What matching does to each item's finding."""

from dataclasses import dataclass
from enum import StrEnum

from dif_widgets.errors import listing, quoted
from dif_widgets.thresholds import EXPLAINED_SHARE, WORTH_NAMING
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Standing, Where

from .shares import Parts

STILL_THERE = (
    "A gap that background explains is still there for the people who have that background, whichever group they are "
    "in."
)


class Fate(StrEnum):
    """What became of a flag."""

    NONE = "not flagged"
    REMAINS = "remains"
    EXPLAINED = "explained"
    UNSETTLED = "unsettled"  # flagged only before matching, but background has not been shown to be the cause
    REVEALED = "revealed"


@dataclass(frozen=True, kw_only=True)
class Change:
    before: Finding
    after: Finding
    parts: Parts | None
    alpha: float

    @property
    def item(self) -> str:
        return self.after.subject

    @property
    def gaps(self) -> tuple[float, float] | None:
        """Return the average gap before and after, or None if either is unknown or rests on no common scale."""
        pair = self.before, self.after
        if any(one.standing in (Standing.UNTESTED, Standing.INCONCLUSIVE) for one in pair):
            return None
        return self.before.gaps[Where.AVERAGE].estimate, self.after.gaps[Where.AVERAGE].estimate

    @property
    def causes(self) -> list[str]:
        """Return the covariates behind a flagged item's change, if their part is clear of chance and runs its way."""
        if not (self.gaps and self.parts and (self.before.flagged or self.after.flagged)):
            return []
        change, total, scale = self.gaps[0] - self.gaps[1], self.parts.total, self.after.scale
        sizeable = abs(change) * scale.factor >= EXPLAINED_SHARE * scale.bounds[0]
        if not (sizeable and total.p_value < self.alpha and total.estimate * change > 0):
            return []
        first, *others = self.parts.shares.items()
        return [first[0], *(name for name, share in others if share >= WORTH_NAMING)]

    @property
    def fate(self) -> Fate:
        if self.after.flagged:
            return Fate.REMAINS if self.before.flagged else Fate.REVEALED
        if not self.before.flagged:
            return Fate.NONE
        shrinks = self.gaps and self.gaps[1] / self.gaps[0] <= 1 - EXPLAINED_SHARE
        return Fate.EXPLAINED if self.causes and shrinks else Fate.UNSETTLED

    @property
    def reason(self) -> str:
        """Return what to add to the reason for the item's verdict."""
        causes = listing(map(quoted, self.causes))
        return {
            Fate.NONE: "",
            Fate.REMAINS: "The gap remains with background held equal.",
            Fate.EXPLAINED: f"Before matching it was flagged, and most of that gap goes with {causes}. {STILL_THERE}",
            Fate.UNSETTLED: "Before matching it was flagged, and background has not been shown to explain that.",
            Fate.REVEALED: "It is flagged only with background held equal.",
        }[self.fate]
