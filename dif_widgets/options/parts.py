"""The options that divide a test: scales, which measure different things, and bundles, which share a passage."""

from collections.abc import Mapping, Sequence
from typing import Any

from dif_widgets.errors import SpecError, did_you_mean, quoted
from dif_widgets.names import fold

from . import checks as check

ItemSets = Mapping[str, Sequence[str]]  # the items, by the name of their scale or bundle
FEWEST_MEMBERS = 2


def check_item_sets(option: str, value: Any) -> dict[str, tuple[str, ...]]:
    """Check named sets of items, of which no two share an item."""
    if not isinstance(value, Mapping):
        raise SpecError(f'`{option}` must be items by name, such as {{"Reading": ["Q1", "Q2", "Q3"]}}.', option)
    sets: dict[str, tuple[str, ...]] = {}
    homes: dict[str, str] = {}
    for given, items in value.items():
        name = " ".join(str(check.level(option, given)).split())
        if not name or fold(name) in map(fold, sets):
            raise SpecError(f"Each of the `{option}` needs a name of its own, and {quoted(name)} is not one.", option)
        sets[name] = check.several(check.name)(option, items)
        if len(sets[name]) < FEWEST_MEMBERS:
            raise SpecError(f"Each of the `{option}` needs at least two items, and {quoted(name)} has fewer.", option)
        for item in sets[name]:
            if homes.setdefault(fold(item), name) != name:
                both = f"{quoted(homes[fold(item)])} and {quoted(name)}"
                raise SpecError(
                    f"{quoted(item)} is in both {both}. An item can be in only one of the `{option}`.", option
                )
    return sets


def refuse_misfitting_sets(items: Sequence[str], scales: ItemSets, bundles: ItemSets) -> None:
    """Refuse a set that names something other than an item, and a bundle that lies in more than one scale."""
    known = set(map(fold, items))
    for option, sets in {"scales": scales, "bundles": bundles}.items():
        for name, members in sets.items():
            if absent := [item for item in members if fold(item) not in known]:
                hint = did_you_mean(absent[0], items)
                raise SpecError(
                    f"{quoted(name)} holds {quoted(absent[0])}, which is not one of the items.{hint}", option
                )
    scale_of = {fold(item): name for name, members in scales.items() for item in members}
    for name, members in bundles.items():
        if len({scale_of.get(fold(item)) for item in members}) > 1:
            raise SpecError(f"The bundle {quoted(name)} has items from more than one scale. Split it.", "bundles")
