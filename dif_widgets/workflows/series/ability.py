"""The ability score that an item is compared on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.coding import MAX_ORDINAL
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.names import fold
from dif_widgets.options.trait import TraitWord
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats
from dif_widgets.thresholds import FEWEST_RATINGS

COLLINEAR = 1 - 1e-9


@dataclass(frozen=True, kw_only=True)
class Ability:
    names: list[str]
    raw: Floats  # in the user's units: one score, or the sum of several z-scores
    components: Floats  # scaled so that their mean has a mean of 0 and an SD of 1
    spread: float
    trait: TraitWord

    @classmethod
    def of(cls, responses: Responses, item: Item, names: Sequence[str] | None = None) -> "Ability":
        """Measure ability by all the scores, or by those named. A task never measures ability for itself."""
        names = [name for name in names or responses.scores if fold(name) != fold(item.name)]
        still_working()
        if vars(responses.spec).get("includes_item"):
            responses = replace(responses, scores={names[0]: _less_item(responses, item, responses.scores[names[0]])})
        components = responses.components(names)
        raw = components.sum(axis=0)
        spreads = np.array([score.std() for score in components])
        for code, group in enumerate(responses.groups.names):
            if np.ptp(raw[responses.groups.codes == code]) <= 1e-9 * spreads.max():
                which = f"{responses.spec.measured} ({listing(map(quoted, names))})"
                raise DataError(f"The measure of {which} is constant in the group {quoted(group)}.", "ability")
        components -= components.mean(axis=1, keepdims=True)
        _refuse_collinear(names, components, np.maximum(spreads, 1e-300), item)
        spread = float(raw.std())
        components *= len(names) / spread
        return cls(names=names, raw=raw, components=components, spread=spread, trait=responses.spec.measured)

    @property
    def scaled(self) -> Floats:
        return self.components.mean(axis=0)

    @cached_property
    def rated(self) -> bool:
        """Say whether ability is a set of ratings, with enough of them for an item response model."""
        few = (
            np.unique(score[:1000]).size <= MAX_ORDINAL and np.unique(score).size <= MAX_ORDINAL
            for score in self.components
        )
        return len(self.names) >= FEWEST_RATINGS and all(few)

    @property
    def notes(self) -> list[Note]:
        products = self.components @ self.components.T
        against = list(compress(self.names, products.sum(axis=1) <= np.diag(products)))
        text = (
            f"Among the {self.trait} scores, {listing(map(quoted, against))} ran against the rest. "
            "A reversed score must be turned round before it is added to the others."
        )
        return [Note(text, Topic.ABILITY, serious=True)] if against and len(self.names) > 1 else []


def _less_item(responses: Responses, item: Item, total: Floats) -> Floats:
    """Take the item out of a total.

    The total holds the item's own numbers, or its steps if it has none, whichever way round makes the two agree.
    """
    points = responses.columns[item.name].numbers[responses.rows]
    if not np.isfinite(points).all():
        points = item.points * 1.0
    if np.cov(total, points)[0, 1] < 0:
        points = points.max() - points
    return total - (points - points.min() if len(item.categories) == 2 else points)


def _refuse_collinear(names: list[str], centred: Floats, spreads: Floats, item: Item) -> None:
    if not item.categorical and np.ptp(item.values):
        answers = item.values - item.values.mean()
        for name, agreement in zip(names, centred @ answers / spreads / (answers.size * answers.std()), strict=True):
            if abs(agreement) > COLLINEAR:
                raise DataError(f"{quoted(name)} is collinear with the item, so it cannot measure ability.", "ability")
    correlations = centred @ centred.T / spreads / spreads[:, None] / centred.shape[1]
    for first, second in np.argwhere(np.tril(np.abs(correlations) > COLLINEAR, -1)):
        raise DataError(f"{quoted(names[first])} is collinear with {quoted(names[second])}. Use one.", "ability")
