"""Who is set against whom."""

from dataclasses import dataclass

from dif_widgets.errors import quoted
from dif_widgets.names import Level

ALL_GROUPS = "(all)"  # in a table's `focal` column, this marks an omnibus test
TREND = "(trend)"  # and this a test along an amount
THE_OTHERS = "the other groups"  # what a group is set against where none is the reference


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """A focal group against the reference or the others, all the groups at once, or a trend along an amount."""

    grouping: str  # the column of groups
    level: Level  # the focal group's value there, which tables show as `focal`
    name: str  # of the focal group, for readers
    reference: str  # the name of what it is set against
    omnibus: bool = False

    @classmethod
    def of_all(cls, grouping: str, reference: str) -> "Contrast":
        return cls(grouping=grouping, level=ALL_GROUPS, name="All groups", reference=reference, omnibus=True)

    def __str__(self) -> str:
        return "all groups" if self.omnibus else f"{quoted(self.name)} against {self.quoted_reference}"

    @property
    def quoted_reference(self) -> str:
        """Return the reference for a sentence: a group's name in quotes, or “the other groups” without them."""
        return self.reference if self.reference == THE_OTHERS else quoted(self.reference)

    @property
    def is_a_trend(self) -> bool:
        return self.level == TREND

    def side_of_bend(self, middle: bool) -> str:
        """Return the name of the middle of a trend's amounts, or of its ends."""
        return f"{self.grouping} {'in the middle' if middle else 'at the ends'}"

    def side(self, focal: bool) -> str:
        """Return the name of the focal side, or of the other."""
        return self.name if focal else self.reference
