"""Spotting values that do not belong with the rest of their column, such as 1050 typed for 10.50."""

import numpy as np

from dif_widgets.data.columns.value_counts import NEIGHBOURS, NONE, UNLIKELY, ValueCounts
from dif_widgets.stats.arrays import Floats

# Slips and rows of totals are a small part of a file. More rows than this are a part of the distribution.
MAX_SHARE = 0.1
MAX_ROWS_OF_FEW = 3
MAX_TAIL = 50
MAX_STEPS = 11  # a scale from 0 to 10
ROUNDING = 0.005  # a third is written 0.33


def wild_values(numbers: ValueCounts) -> Floats:
    """Return the few values that lie further from the rest than its whole range, with no long tail up to them."""
    high = wild_top(numbers)
    return high if high.size else -wild_top(numbers.mirrored)


def _most_slips(numbers: ValueCounts) -> float:
    return max(MAX_SHARE * numbers.counts.sum(), MAX_ROWS_OF_FEW)


def wild_top(numbers: ValueCounts) -> Floats:
    values = numbers.values
    if numbers.size < 3:
        return NONE
    most = _most_slips(numbers)
    first = max(numbers.size - int(most), 2)  # a lower cut would leave too many beyond it
    heights = values[first - 1 :] - values[0]
    for cut in (np.flatnonzero(heights[1:] > 2 * heights[:-1]) + first).tolist():
        beyond = numbers.counts[cut:].sum()
        if beyond > most or 2 * beyond >= numbers.counts[:cut].sum():
            continue
        if _scale_has_ended(numbers, cut) or _chance_in_a_long_tail(values, cut) < UNLIKELY:
            return values[cut:]
    return NONE


def _scale_has_ended(numbers: ValueCounts, cut: int) -> bool:
    """Return whether even steps stop at `cut` while still well filled. Points may skip one step, as in 0, 1, 3."""
    steps, beyond = numbers.steps(cut), numbers.counts[cut:].sum()
    if numbers.gap(cut) <= 2 * steps.max() and beyond > MAX_ROWS_OF_FEW:
        return False
    return bool(np.allclose(steps, steps[0]) and numbers.counts[cut - 1] > beyond and numbers.skips_steps(cut))


def _chance_in_a_long_tail(values: Floats, cut: int) -> float:
    """Return the chance of so wide a gap in a Pareto tail, which is as long as those of incomes and reaction times.

    There the gaps between the logs of the top values, each times its rank, are independent and exponential (Renyi,
    1953; Hill, 1975). So one of them over the mean of the next k exceeds t with probability (1 + t / k)^-k.
    """
    origin = cut // 10  # heights are measured from here, clear of any tail at the other end
    k = min(max(cut // 4, NEIGHBOURS), MAX_TAIL, cut - 2)
    if k < 1:
        return 1.0
    gaps = -np.diff(np.log(values[cut - 1 - k : cut + 1][::-1] - values[origin]))
    # The rest are ranked among themselves, as they would be without the values in doubt.
    return float((1 + gaps[0] / (gaps[1:] @ np.arange(1, k + 1))) ** -k)


def between_steps(numbers: ValueCounts) -> Floats:
    """Return the few odd fractions among the whole answers of a short scale, such as a row of averages leaves."""
    values, whole = numbers.values, numbers.values % 1 == 0
    steps = np.count_nonzero(whole)
    is_a_scale = 2 <= steps <= MAX_STEPS and whole[0] and whole[-1] and values[-1] - values[0] == steps - 1
    if not is_a_scale or numbers.counts[~whole].sum() > min(_most_slips(numbers), numbers.counts[whole].sum() / 2):
        return NONE
    # Real marks come in thirds and quarters and, where there is more than one point to give, in tenths.
    fractions = (3, 4, 10) if steps > 2 else (3, 4)
    marks = [np.abs(values - np.round(values * parts) / parts) < ROUNDING for parts in fractions]
    return values[~np.any(marks, axis=0)]
