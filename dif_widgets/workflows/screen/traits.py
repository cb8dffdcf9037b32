"""The traits of items that may explain their DIF, as the `item_traits` option gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

from dif_widgets.errors import SpecError, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options import checks as check

Traits = Mapping[str, Mapping[str, Level]]  # by trait and item
BLANKS = ("", "nan", "<na>")
RESERVED = ("group", "intercept")  # the model's own terms


def checked_traits(option: str, value: Any) -> dict[str, dict[str, Level]]:
    """Read the traits from a mapping, a DataFrame whose index holds the items, or Series. Blanks are left out."""
    traits = value.to_dict() if hasattr(value, "to_dict") else value
    if not isinstance(traits, Mapping) or not all(hasattr(own, "items") for own in traits.values()):
        raise SpecError(f'`{option}` must be values by trait and item, such as {{"format": {{"Q1": "open"}}}}.', option)
    found = {}
    for trait, own in traits.items():
        if fold(name := check.name(option, trait)) in (*RESERVED, ""):
            raise SpecError(f"A trait cannot be called {quoted(name)}. Give it another name.", option)
        given = {item: level for item, level in own.items() if level is not None and fold(level) not in BLANKS}
        found[name] = {check.name(option, item): check.level(option, level) for item, level in given.items()}
    return found


def values_of(traits: Traits, trait: str, items: Sequence[str]) -> list[Level]:
    """Return each item's value of a trait. The table may cover further items, as an item bank's does."""
    known = {fold(item): level for item, level in traits[trait].items()}
    if absent := [item for item in items if fold(item) not in known]:
        others = [quoted(item) for item in traits[trait] if fold(item) not in set(map(fold, items))]
        hint = f" It has values for {listing(others, 4)}, which the screen does not hold." if others else ""
        found = f"The trait {quoted(trait)} has no value for {listing(map(quoted, absent), 4)}."
        raise SpecError(f"{found} Every item needs one.{hint}", "item_traits")
    return [known[fold(item)] for item in items]
