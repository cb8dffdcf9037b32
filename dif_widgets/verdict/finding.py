"""The decision about one item and one focal group. Tables, charts and prose only read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf, nan

from dif_widgets.names import Level
from dif_widgets.stats.inference import Interval

from .rows import Row
from .scales import EffectScale
from .vocabulary import ENDS, Dif, Favours, Hypothesis, Magnitude, Standing, Where

VERDICT_COLUMNS = ("item", "focal", "dif", "magnitude", "favours", "method", "reason")


@dataclass(frozen=True, kw_only=True)
class Finding:
    item: str
    focal: Level
    dif: Dif
    magnitude: Magnitude = Magnitude.UNDETERMINED
    favours: Favours = Favours.NEITHER
    method: str
    reason: str
    scale: EffectScale
    detectable: bool = False  # some test is significant under some reading, even if nothing is flagged
    gaps: Mapping[Where, Interval] = field(default_factory=dict)  # on the model's scale
    interval_alpha: float = nan  # of each interval on its own
    rows: Mapping[Hypothesis, Row] = field(default_factory=dict)  # the tests that it rests on

    @property
    def flagged(self) -> bool:
        return self.dif in (Dif.UNIFORM, Dif.NONUNIFORM)

    @property
    def undecided(self) -> bool:
        """It is not flagged, but its interval reaches a gap that matters."""
        return self.dif == Dif.NONE and self.magnitude == Magnitude.UNDETERMINED

    @property
    def standing(self) -> Standing:
        if self.flagged:
            return Standing.FLAGGED
        if self.dif == Dif.NONE:
            return Standing.UNDECIDED if self.undecided else Standing.CLEAR
        return Standing.INCONCLUSIVE if self.dif == Dif.INCONCLUSIVE else Standing.UNTESTED

    @property
    def widest_at(self) -> Where:
        """Where the gap that gave it its magnitude was read."""
        if self.dif != Dif.NONUNIFORM:
            return Where.AVERAGE
        return max(ENDS, key=lambda end: abs(self.gaps[end].estimate))

    @property
    def width(self) -> float:
        """That gap, in units of the smallest that matters."""
        return abs(self.size(self.widest_at).estimate) / self.scale.bounds[0] if self.gaps else 0.0

    @property
    def concern(self) -> tuple[int, float]:
        """For sorting. One that is not flagged goes by the nearer end of its interval, as a wide gap may be noise."""
        if self.flagged:
            return self.magnitude.rank, self.width
        if not self.gaps:
            return 0, -inf
        _, low, high = self.size()
        return 0, max(low, -high) / self.scale.bounds[0]

    def size(self, where: Where = Where.AVERAGE) -> Interval:
        """A gap in standard units."""
        return self.gaps[where].times(self.scale.factor)
