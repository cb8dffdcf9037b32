"""Noticing that items hold the options that people chose, and were given no key."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.scoring.items import Item
from dif_widgets.data.scoring.keys import Key
from dif_widgets.data.scoring.multiple_marks import Options
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.options.base import Spec
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.classical.item_analysis import ItemScores
from dif_widgets.stats.classical.nominal import ItemRestCorrelations, readings

MIN_OPTIONS = 3
MAX_PEOPLE = 5000  # more would tell nothing new
BEYOND_CHANCE = 3.0  # standard errors
MIN_TELLING = 2  # one item may just be a rating whose middle means something else, such as “depends”
# Test writers spread the right answers over the options. People who like the middle of every scale do not.
MAX_SAME_KEY = 2 / 3
ASK = "Give the right answers (`key`)"
INSIST = "If they are ratings or points, say that their kind is ordinal (`kind`)."


def _undeclared(spec: Spec) -> bool:
    return hasattr(spec, "key") and not (spec.kind or spec.order or spec.target is not None)


def holds_letters(column: Column) -> bool:
    """Return whether a column holds lettered options. Letters that the data put in order are grades."""
    if column.stored_as_numbers or column.ordered:
        return False
    return (options := Options(column)).lettered and options.numbers.size >= MIN_OPTIONS


def refuse_unkeyed(spec: Spec, columns: Sequence[Column], keys: Mapping[str, Key]) -> None:
    """Stop at an unkeyed item that holds letters, or the very options of an item that has a key."""
    if not _undeclared(spec):
        return
    keyed = {frozenset(key.options.numbers.tolist()) for key in keys.values()}
    keyed = {numbers for numbers in keyed if len(numbers) >= MIN_OPTIONS}
    lettered = list(filter(holds_letters, columns))
    alike = [column for column in columns if keyed and frozenset(Options(column).numbers.tolist()) in keyed]
    if not (found := lettered or alike):
        return
    values = f"{quoted(found[0].name)} has the values {found[0].found(~found[0].absent)}"
    otherwise = "If they are grades, put them in order (`order`)." if lettered else INSIST
    if keys:
        which = listing(quoted(column.name) for column in found)
        raise DataError(f"The `key` has no answer for {which}. {values}, which look like options. {otherwise}", "key")
    raise DataError(f"{values}, which look like the options that people chose. {ASK}. {otherwise}", "key")


def refuse_option_numbers(spec: Spec, items: Sequence[Item]) -> None:
    """Stop at numbers that fit the rest of the test better as chosen options than as ratings."""
    ratings = (item for item in items if item.kind == Kind.ORDINAL and not item.keyed)
    suspects = [item for item in ratings if len(item.categories) >= MIN_OPTIONS]
    if _undeclared(spec) and suspects and (found := better_as_options(items)):
        which = listing((quoted(item.name) for item in suspects), 3)
        raise DataError(
            f"The numbers in {which} look like the options that people chose, and not like ratings. With one option "
            f"scored as right, the items that can show this correlate {found.as_options:.2f} with the rest; as "
            f"ratings, only {found.as_ratings:.2f}. {ASK}. {INSIST}",
            "key",
        )


def better_as_options(items: Sequence[Item]) -> ItemRestCorrelations | None:
    some = slice(None, None, math.ceil(items[0].values.size / MAX_PEOPLE))
    items = [item.take(some) for item in items if item.categorical and item.varies]
    answers = ItemScores(
        points=[item.values for item in items],
        answered=[item.answered for item in items],
        weights=np.ones(items[0].values.size),
    )
    return next(filter(_favours_options, readings(answers)), None)


def _favours_options(found: ItemRestCorrelations) -> bool:
    like_a_key = found.telling >= MIN_TELLING and found.same_key <= MAX_SAME_KEY
    return like_a_key and found.z > BEYOND_CHANCE and found.as_options > found.as_ratings
