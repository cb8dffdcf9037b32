"""People and items both random, with a group effect that varies by item (Van den Noortgate and De Boeck, 2005)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dif_widgets.data.columns.levels import as_number
from dif_widgets.data.scoring.coding import MAX_DECLARED_ORDINAL
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import DataError, quoted
from dif_widgets.names import fold
from dif_widgets.stats.arrays import Bools, Floats, Ints, dummies, number
from dif_widgets.stats.inference import ChiSquare, likelihood_ratio, variance_test
from dif_widgets.stats.regression.linear import independent
from dif_widgets.workflows.models.crossed import Crossed, CrossedModel, past_limit
from dif_widgets.workflows.models.nested import group_terms
from dif_widgets.workflows.models.terms import Term, design
from dif_widgets.workflows.screen.prepare import ScreenStudy
from dif_widgets.workflows.screen.traits import values_of

SPARE_ITEMS = 3  # beyond the traits' terms: one for the mean, and two for a variance


@dataclass(frozen=True, kw_only=True)
class RandomItems:
    item_indices: Ints  # of the modelled items, among the screen's
    standardised: bool  # items on different scales were each put in their own SDs
    traits: list[str]  # the names of the traits' terms
    # Each has the traits' main effects. Then come a group effect that varies by item, and the traits' part in that.
    constant: CrossedModel
    varying: CrossedModel
    explained: CrossedModel

    @property
    def converged(self) -> bool:
        return all(model.summary.converged for model in (self.constant, self.varying, self.explained))

    @property
    def varies(self) -> ChiSquare:
        return variance_test(self.constant.crossed.fit, self.varying.crossed.fit)

    @property
    def traits_matter(self) -> ChiSquare:
        return likelihood_ratio(self.varying.crossed.fit, self.explained.crossed.fit)

    @cached_property
    def variances(self) -> tuple[Floats, Floats]:
        """Return each focal group's variance of DIF over items: in all, and what the traits leave."""
        return np.diag(self.varying.summary.cov_re)[1:], np.diag(self.explained.summary.cov_re)[1:]

    @property
    def shares_explained(self) -> Floats:
        """Return the share of each group's DIF variance that the traits explain, or NaN where there is none."""
        whole, left = self.variances
        return np.maximum(1 - left / np.where(whole > 0, whole, np.nan), 0)


def _trait_terms(study: ScreenStudy, items: list[Item], units: Ints) -> list[Term]:
    """Return the traits' terms. Numbers are amounts, and words are categories, each set against the first item's."""
    terms: list[Term] = []
    for trait in study.spec.item_traits:
        values = values_of(study.spec.item_traits, trait, [item.name for item in items])
        numbers = np.array(list(map(as_number, values)))
        keys = np.array(list(map(fold, values)))
        if np.isfinite(numbers).all():
            own = [Term.standardised(trait, numbers[units])]
        else:
            firsts = np.sort(np.unique(keys, return_index=True)[1])[1:]
            own = [Term.plain(f"{trait}[{values[at]}]", (keys == keys[at])[units] * 1.0) for at in firsts]
        terms += own
        if len(terms) + SPARE_ITEMS > len(items):
            found = (
                f"With {quoted(trait)} the traits need {len(terms)} terms, which is too many for {len(items)} items."
            )
            raise DataError(f"{found} Use fewer traits, or merge some of their values.", "item_traits")
        if not own or not independent(design(terms, units.size)).all():
            found = f"The trait {quoted(trait)} is the same for every item, or only repeats what the other traits say."
            raise DataError(f"{found} Leave it out.", "item_traits")
    return terms


def _points(items: list[Item]) -> tuple[list[Floats], bool, bool]:
    """Return each item's answers, whether they share one set of categories, and whether they were standardised."""
    if all(len(item.categories) == 2 for item in items):
        return [item.values[item.answered] * 1.0 for item in items], True, False
    points: list[Floats] = [item.points[item.answered] * 1.0 for item in items]
    # A rating's top or bottom step may go unused, but a scale half as long again is another scale.
    ranges = np.array([np.ptp(own) for own in points])
    if (
        len({item.kind for item in items}) > 1
        or ranges.max() >= 1.5 * np.median(ranges)
        or 2 * ranges.min() <= ranges.max()
    ):
        return [(own - own.min()) / own.std() for own in points], False, True
    return points, items[0].categorical and np.unique(np.concatenate(points)).size <= MAX_DECLARED_ORDINAL, False


def fit_random_items(study: ScreenStudy, included: Bools) -> RandomItems | str:
    """Fit the crossed models, or say why they cannot be fitted."""
    item_indices, groups = np.flatnonzero(included), study.responses.groups
    if item_indices.size < SPARE_ITEMS:
        return f"The crossed model needs at least {SPARE_ITEMS} items whose answers differ."
    if reason := past_limit(study.responses.size, item_indices.size, len(groups.names)):
        return reason
    items = [study.items[index] for index in item_indices]
    people = np.concatenate([np.flatnonzero(item.answered) for item in items])
    units = np.repeat(np.arange(item_indices.size), [item.answered.sum() for item in items])
    points, categorical, standardised = _points(items)
    crossed = Crossed(
        people=number(people),
        units=units,
        points=np.concatenate(points),
        categorical=categorical,
        role="methods",
    )
    traits = _trait_terms(study, items, units)
    gaps = group_terms(groups.contrasts, dummies(groups.codes[people], len(groups.contrasts)))
    constant = crossed.fit([*gaps, *traits])
    varying = explained = crossed.fit([*gaps, *traits], gaps, constant)
    if traits:
        explained = crossed.fit([*gaps, *traits, *(gap * trait for gap in gaps for trait in traits)], gaps, varying)
    return RandomItems(
        item_indices=item_indices,
        standardised=standardised,
        traits=[trait.name for trait in traits],
        constant=constant,
        varying=varying,
        explained=explained,
    )
