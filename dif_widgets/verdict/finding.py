"""The decision about one subject under one contrast. Tables, charts and prose only read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf, nan

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.stats.inference import Interval

from .rows import Row
from .scales import ETS_DELTA, EffectScale
from .vocabulary import ENDS, Dif, Favours, Hypothesis, Magnitude, Standing, Where

VERDICT_COLUMNS = ("item", "focal", "dif", "magnitude", "favours", "method", "reason")
OPPOSITE = {Favours.FOCAL: Favours.REFERENCE, Favours.REFERENCE: Favours.FOCAL}


@dataclass(frozen=True, kw_only=True)
class Finding:
    subject: str  # the item or the rater
    contrast: Contrast
    dif: Dif
    magnitude: Magnitude = Magnitude.UNDETERMINED
    favours: Favours = Favours.NEITHER
    method: str
    reason: str
    scale: EffectScale
    detectable: bool = False  # some test is significant under some reading, even if nothing is flagged
    gaps: Mapping[Where, Interval] = field(default_factory=dict)  # on the model's scale
    steps: Mapping[str, Interval] = field(default_factory=dict)  # a rating's, in log odds
    step: str = ""  # the one that gave it its magnitude, if one did
    doubtful_shape: Hypothesis | None = None  # the test that alone keeps it from being negligible
    held_by: str = ""  # the flagged part of the test that makes it inconclusive, and whose finding says so
    harm: float = 0.0  # in points, per member of the focal group; 0 where that is not known
    interval_alpha: float = nan  # of each interval on its own
    rows: Mapping[Hypothesis, Row] = field(default_factory=dict)  # the tests that it rests on

    @property
    def flagged(self) -> bool:
        return self.dif in (Dif.UNIFORM, Dif.NONUNIFORM)

    @property
    def undecided(self) -> bool:
        """Return whether no DIF is flagged, although a gap that matters cannot be ruled out."""
        return self.dif == Dif.NONE and self.magnitude == Magnitude.UNDETERMINED

    @property
    def standing(self) -> Standing:
        if self.flagged:
            return Standing.FLAGGED
        if self.dif == Dif.NONE:
            return Standing.UNDECIDED if self.undecided else Standing.CLEAR
        return Standing.INCONCLUSIVE if self.dif == Dif.INCONCLUSIVE else Standing.UNTESTED

    @property
    def changes_with_ability(self) -> bool:
        return self.dif == Dif.NONUNIFORM and not self.step

    @property
    def widest_at(self) -> Where:
        """Return the ability at which the gap behind the finding's magnitude was read."""
        return max(ENDS, key=lambda end: abs(self.gaps[end].estimate)) if self.changes_with_ability else Where.AVERAGE

    @property
    def widest_scale(self) -> EffectScale:
        return ETS_DELTA if self.step else self.scale

    @property
    def widest(self) -> Interval:
        """Return the gap behind the finding's magnitude, in the standard units of `widest_scale`."""
        return self.steps[self.step].times(ETS_DELTA.factor) if self.step else self.size(self.widest_at)

    @property
    def width(self) -> float:
        """Return the size of the gap behind the finding's magnitude, in units of the smallest that matters."""
        return abs(self.widest.estimate) / self.widest_scale.bounds[0] if self.gaps else 0.0

    @property
    def concern(self) -> tuple[float, ...]:
        """Return a key for sorting: by harm where that is known, and then by size.

        One that is not flagged goes by the nearer end of its interval, as a wide gap may be noise.
        """
        if self.flagged:
            return self.magnitude != Magnitude.NEGLIGIBLE, self.harm, self.magnitude.rank, self.width
        if not self.gaps:
            return 0, 0, 0, -inf
        _, low, high = self.size()
        return 0, 0, 0, max(low, -high) / self.scale.bounds[0]

    def mirrored(self) -> "Finding":
        """Return the finding as it reads if the item is scored the other way round.

        Its rows stay as they were tested.
        """

        def mirror(gap: Interval) -> Interval:
            return Interval(-gap.estimate, -gap.high, -gap.low)

        return replace(
            self,
            favours=OPPOSITE.get(self.favours, self.favours),
            gaps={where: mirror(gap) for where, gap in self.gaps.items()},
            steps={name: mirror(gap) for name, gap in self.steps.items()},
        )

    def size(self, where: Where = Where.AVERAGE) -> Interval:
        """Return the gap at this ability, in standard units."""
        return self.gaps[where].times(self.scale.factor)
