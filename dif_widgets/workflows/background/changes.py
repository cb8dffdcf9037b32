"""What matching does to each item's finding."""

from dataclasses import dataclass
from enum import StrEnum

from dif_widgets.errors import listing, quoted
from dif_widgets.thresholds import EXPLAINED_SHARE
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif, Standing, Where

from .shares import BackgroundShares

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
    """An item's findings before and after matching, with each covariate's share of the difference."""

    before: Finding
    after: Finding
    shares: BackgroundShares | None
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
        """Return the covariates behind a flagged item's change, if their effect is significant and of its sign."""
        if not self.shares or self.shares.total.p_value >= self.alpha:
            return []
        if self.before.held_by:  # its gap is then measured within its part, so the part's total decides
            return self.shares.causes if self.shares.share_of_gap >= EXPLAINED_SHARE else []
        if not (self.gaps and (self.before.flagged or self.after.flagged)):
            return []
        change, scale = self.gaps[0] - self.gaps[1], self.after.scale
        sizeable = abs(change) * scale.factor >= EXPLAINED_SHARE * scale.bounds[0]
        return self.shares.causes if sizeable and self.shares.total.estimate * change > 0 else []

    @property
    def fate(self) -> Fate:
        """Say what became of the item's flag, or of that of a part which holds it back."""
        before, after = (one.flagged or one.held_by for one in (self.before, self.after))
        if after:
            return Fate.REMAINS if before else Fate.REVEALED
        if not before:
            return Fate.NONE
        if self.before.held_by:
            return Fate.EXPLAINED if self.causes and self.after.dif == Dif.NONE else Fate.UNSETTLED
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
