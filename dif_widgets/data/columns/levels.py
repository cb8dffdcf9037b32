"""A column's distinct values, and each row's index among them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dif_widgets.names import Level, fold
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Ints, Keys

BLANK = -1
TRUTH = {"true": 1.0, "false": 0.0}
# Longer whole numbers, such as some IDs, would be rounded as floats.
EXACT = 2**53
BATCH_ROWS = 1_000_000
_NEEDLESS_DECIMALS = re.compile(r"(-?\d+)\.0+")


def as_number(value: object) -> float:
    """Return the number that a value spells, or NaN."""
    text = fold(value)
    if "_" in text:  # Python would read 1_2 as twelve
        return np.nan
    try:
        return TRUTH[text] if text in TRUTH else float(text)
    except ValueError:
        return np.nan


def as_stored(number: float) -> list[float]:
    """Return the forms in which a file may hold a number. Stata's single precision reads 9.9 as 9.8999996."""
    return [number, float(np.float32(number))] if number % 1 > 0 else [number]


def plain(value: object) -> Level:
    """Return a value as JSON can hold it, with a whole number as an integer."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else " ".join(str(value).split())


@dataclass(frozen=True, kw_only=True)
class Levels:
    values: list[Level]  # in order
    counts: Ints  # of rows
    codes: Ints  # each row's index among the values, or BLANK; in a type too narrow to multiply in
    merged: tuple[tuple[Level, Level], ...] = ()  # spellings that differ in letter case, each with the commonest


def batches(rows: int) -> Iterator[slice]:
    """Yield a long file's rows in parts, which saves memory and lets the work be stopped."""
    for start in range(0, max(rows, 1), BATCH_ROWS):
        still_working()
        yield slice(start, start + BATCH_ROWS)


def count_codes(codes: Ints, levels: int) -> Ints:
    """Return how often each level occurs. Blanks are not counted."""
    counts = np.zeros(levels + 1, dtype=np.int64)
    for batch in batches(codes.size):
        counts += np.bincount(codes[batch] - BLANK, minlength=levels + 1)
    return counts[1:]


def _recoded(codes: Ints, indices: Ints) -> Ints:
    """Return the codes renumbered, in a byte each where that will do, since a screen holds every item's at once."""
    narrow = np.append(indices, BLANK).astype(np.min_scalar_type(-indices.max(initial=0) - 2))
    return np.concatenate([narrow.take(codes[batch]) for batch in batches(codes.size)])


def whole_levels(numbers: Keys) -> Levels | None:
    """Return the levels of whole numbers in a short range, counted with no hashing or sorting; None for any others."""
    if not numbers.size:
        return None
    if numbers.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            numbers = numbers + 0.0  # quiets R's NA, a signalling NaN, which fmin and fmax would not pass over
    low, high = np.fmin.reduce(numbers).item(), np.fmax.reduce(numbers).item()
    if not (high - low < 4 * numbers.size and low % 1 == high % 1 == 0 and -EXACT < low <= high < EXACT):
        return None
    low, span = int(low), int(high - low) + 1
    steps = np.empty(numbers.size, dtype=np.min_scalar_type(-span - 1))  # from the lowest, or BLANK
    for batch in batches(numbers.size):
        filled = np.fmax(numbers[batch], low + BLANK) if numbers.dtype.kind == "f" else numbers[batch]
        whole = filled.astype(np.int64)
        if numbers.dtype.kind == "f" and not np.array_equal(whole, filled):
            return None
        np.subtract(whole, low, out=steps[batch], casting="unsafe")
    counts = count_codes(steps, span)
    used = np.flatnonzero(counts)
    codes = steps if used.size == span else _recoded(steps, np.cumsum(counts > 0) - 1)
    return Levels(values=list((used + low).tolist()), counts=counts[used], codes=codes)


def _factorized(series: pd.Series, sort: bool) -> tuple[Ints, list[Level]]:
    """Return codes and values as `pd.factorize` does, but in batches, so that a long file can be stopped."""
    if len(series) <= BATCH_ROWS or sort:
        codes, found = pd.factorize(series, sort=sort)
        return codes, list(map(plain, found.tolist()))
    codes = np.empty(len(series), dtype=np.int32)
    values: dict[object, int] = {}
    for batch in batches(len(series)):
        own, found = pd.factorize(series.iloc[batch])
        indices = [values.setdefault(value, len(values)) for value in found.tolist()]
        codes[batch] = np.array([*indices, BLANK]).take(own)
    return codes, list(map(plain, values))


def number_levels(series: pd.Series) -> Levels:
    codes, values = _factorized(series, sort=True)
    return Levels(values=values, counts=count_codes(codes, len(values)), codes=_recoded(codes, np.arange(len(values))))


def text_levels(series: pd.Series, ordered: bool) -> Levels:
    """Return a text column's levels, each in its commonest spelling. Unless it is ordered, numbers precede words."""
    codes, spellings = _factorized(series, sort=ordered)
    counts, keys = count_codes(codes, len(spellings)), list(map(_key, spellings))
    usual: dict[str, Level] = {}
    for index in sorted(range(len(spellings)), key=lambda index: (-counts[index], str(spellings[index]))):
        usual.setdefault(keys[index], spellings[index])
    order = [key for key in dict.fromkeys(keys) if key]
    if not ordered:
        order.sort(key=_numbers_first)
    position = {key: index for index, key in enumerate(order)}
    indices = np.array([position.get(key, BLANK) for key in keys], dtype=np.int64)
    respelled = [(own, usual[key]) for own, key in zip(spellings, keys, strict=True) if own != usual[key]]
    return Levels(
        values=[usual[key] for key in order],
        counts=np.bincount(indices - BLANK, counts, minlength=len(order) + 1)[1:].astype(np.int64),
        codes=_recoded(codes, indices),
        merged=tuple((own, commonest) for own, commonest in respelled if fold(own) == fold(commonest)),
    )


def _key(spelling: Level) -> str:
    """Return the same for spellings of one value, such as “Yes” and “yes”, or “1”, “1.0” and “TRUE”."""
    text = fold(spelling)
    if text in TRUTH:
        return fold(TRUTH[text])
    whole = _NEEDLESS_DECIMALS.fullmatch(text)
    return whole[1] if whole else text


def _numbers_first(key: str) -> tuple[bool, float, str]:
    number = as_number(key)
    return (True, 0, key) if math.isnan(number) else (False, number, key)
