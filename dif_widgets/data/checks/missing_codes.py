"""Spotting values that look like codes for a missing answer: by their words, or as customary numbers off the scale."""

import re
from itertools import takewhile

import numpy as np

from dif_widgets.data.columns.value_counts import DOUBTFUL, NONE, UNLIKELY, ValueCounts
from dif_widgets.names import fold
from dif_widgets.stats.arrays import Floats

_TOPS = [10**digits - 1 for digits in range(2, 10)]
NINES = (*(top - step for top in _TOPS for step in range(3)), 9.99, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99)
HIGH_CODES = (*NINES, 66, 77, 85, 88, 89, 94, 95, 96, 666, 777, 888, 985, 989, 994, 995, 996, 6666, 7777, 8888, 9996)
SHORT_CODES = (6, 7, 8, 9)
# These count as codes only in the company of one of those.
CODE_LIKE = (55, 555, *(top - step for top in _TOPS for step in range(20)))
ANY_CODE = frozenset([*SHORT_CODES, *HIGH_CODES, *CODE_LIKE])
# Of negative codes, with the sign left off. Real scores often reach the small ones.
SMALL_NEGATIVES = (1, 2, 3, 4, 5, 6)
ANY_NEGATIVE = ANY_CODE.union(SMALL_NEGATIVES)
BALANCED_TOPS = (2, 3, 5)  # of customary scales such as -3 to 3
MAX_CODES = 12  # in one column

_NO_ANSWER = re.compile(
    r"(respondent |item |system |user )?("
    r"refus(ed|al)( to (answer|say))?|declined?( to (answer|say|state))|(prefer|rather) not( to)? (say|answer)|"
    r"(do not|don.?t|does not|doesn.?t) know|dk|can.?t (say|choose)|cannot (say|choose)|unknown|"
    r"no (answer|response|reply|data|information)|non.?response|unanswered|(did not|didn.?t) answer|"
    r"not (answered|applicable|asked|ascertained|administered|available|reached|reported|stated|known|in universe)|"
    r"inapplicable|does not apply|n\.?a\.?|nap|iap|niu|(legitimate |valid |logical )?skip(ped)?|omit(ted)?|"
    r"missing( data| value| by design)?|blank|bad data|invalid( response)?|multiple responses?|"
    r"keine angabe|weiss nicht|verweigert|ne sait pas|refus|sans réponse|no sabe|no contesta|weet niet"
    r")( logically assigned| or invalid)?"
)
_PHRASE = re.compile(r"[^\W\d_][^/(),;:\[\]–-]*")


def says_no_answer(text: object) -> bool:
    """Return whether a text's first phrase means no answer, as in “Don't know (x)” but not “Neutral / don't know”."""
    first = _PHRASE.search(fold(text).replace("n/a", "na").replace("non-", "non"))
    return bool(first and _NO_ANSWER.fullmatch(first[0].strip()))


def codes_among_amounts(numbers: ValueCounts) -> Floats:
    """Return customary codes that lie beyond the other values and do not continue them, as 99 out of 100 would."""
    low = _negative_codes(numbers)
    return low if low.size else _high_codes(numbers)


def _cuts(numbers: ValueCounts, customary: frozenset[float]) -> range:
    """Return the positions from which on every value is a customary code, leaving at least one other value."""
    run = len(list(takewhile(customary.__contains__, numbers.values[::-1][:MAX_CODES].tolist())))
    return range(max(numbers.size - run, 1), numbers.size)


def _far(numbers: ValueCounts, cut: int) -> bool:
    """Return whether the values from `cut` on lie far above the rest.

    A real score seldom lands on a nine, or twice on one number; others must lie twice as far out.
    """
    telling = np.isin(numbers.values[cut:], NINES).any() or numbers.counts[cut:].max() > 1
    return numbers.gap(cut) > max(numbers.extent(cut) / (2 if telling else 1), 2 * numbers.steps(cut).max())


def _high_codes(numbers: ValueCounts) -> Floats:
    for cut in _cuts(numbers, ANY_CODE):
        top = numbers.values[cut:]
        stands_apart = _beside_a_short_scale if top[0] in SHORT_CODES else _beside_scores
        if stands_apart(numbers, cut):
            return top
    return NONE


def _beside_a_short_scale(numbers: ValueCounts, cut: int) -> bool:
    """Return whether the top values are codes such as 8 or 9 beside a short scale.

    A scale of answers starts at 0 or 1, though nobody may choose that. One answer alone shows no scale.
    More evidence is needed beside counts, which start at 0 and trail off with gaps, and for a stray 6 or 7, which may
    be the rare top of a longer scale.
    """
    plausible = (cut > 1 and numbers.values[0] <= 2) or SHORT_CODES[-1] in numbers.values[cut:]
    rare_top = numbers.values[-1] <= 7 and numbers.counts[cut] <= 2
    level = UNLIKELY if numbers.values[0] == 0 or rare_top else DOUBTFUL
    return bool(plausible and numbers.gap(cut) >= 2 and numbers.skips_steps(cut, level))


def _beside_scores(numbers: ValueCounts, cut: int) -> bool:
    """Return whether the top values are codes beside scores. Percentiles pile up at 99 too, but within two steps."""
    top = numbers.values[cut:]
    if not np.isin(top, HIGH_CODES).any() or (cut == 1 and numbers.values[0] > top[0] / 2):
        return False
    piled_up = top[0] in NINES and numbers.gap(cut) > 2 * numbers.steps(cut).max() and numbers.skips_steps(cut)
    return bool(piled_up or _far(numbers, cut))


def _negative_codes(numbers: ValueCounts) -> Floats:
    if not numbers.size or numbers.values[0] >= 0:
        return NONE
    if np.array_equal(numbers.values, [-1, 0, 1]):  # a balanced scale, or right and wrong with a few codes
        few = 2 * numbers.counts[0] < numbers.counts[1:].min()
        return numbers.values[:1] if few else NONE
    if numbers.values[0] == -numbers.values[-1]:  # a balanced scale
        return NONE
    mirrored = numbers.mirrored
    for cut in _cuts(mirrored, ANY_NEGATIVE):
        codes, only_negatives = mirrored.values[cut:], mirrored.values[cut - 1] <= 0
        if codes[0] in SMALL_NEGATIVES:
            found = only_negatives and _below_a_scale(mirrored, cut)
        else:
            found = only_negatives or _far(mirrored, cut) or mirrored.skips_steps(cut)
        if found:
            return -codes
    return NONE


def _below_a_scale(mirrored: ValueCounts, cut: int) -> bool:
    """Return whether small negative values are codes below a scale.

    Real values below zero belong to a balanced scale, or else to a tail that thins out, as gains and losses do.
    """
    lowest, highest = -mirrored.values[-1], -mirrored.values[0]
    telling = mirrored.counts[cut:].max() > 1 or (mirrored.values % 1).any() or _far(mirrored, cut)
    level = DOUBTFUL if highest > 3 else UNLIKELY  # a short balanced scale may have no zero
    if mirrored.skips_steps(cut, level) or (telling and mirrored.gap(cut) > 2 * mirrored.steps(cut).max()):
        return True
    bounded = highest not in BALANCED_TOPS and mirrored.mirrored.ends_abruptly
    return bool(-lowest < highest and (mirrored.ends_abruptly or (bounded and lowest == -1)))


def codes_among_names(numbers: ValueCounts, words: int) -> Floats:
    """Return the missing codes among the numbers of clusters, strata or sets, beside so many named in `words`.

    Their counts say nothing, and any number may be skipped. That leaves a negative code, or nines far above the rest.
    """
    values = numbers.values
    negative = values[values < 0]
    if negative.size and 2 * negative.size < numbers.size + words and ANY_NEGATIVE.issuperset(-negative):
        return negative
    if words > numbers.size and np.isin(values, NINES).all():
        return values
    for cut in _cuts(numbers, ANY_CODE):
        numbered_in_turn = cut > 1 and numbers.extent(cut) == cut - 1
        if np.isin(values[cut:], (*NINES, 9) if numbered_in_turn else NINES).any() and _far(numbers, cut):
            return values[cut:]
    return NONE
