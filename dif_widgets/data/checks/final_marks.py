"""Spotting a “rater” whose rows are final marks, worked out from those of the real raters.

Raters who mark apart share only the script's quality. So among scripts with the same mark from one of them, the others'
marks still go together, or at worst are unrelated (Holland and Rosenbaum, 1986). Given their mean, sum or higher mark,
they must offset each other, even if some final marks were moderated. Coarse rounding hides that, so a mark that
follows the others' without any exception counts too.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dif_widgets.data.ratings import Marks, codes_of, column_of, means, names_of, pools, read_marks
from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError, quoted
from dif_widgets.stats.arrays import Floats, combine

from .shared_values import BY_CHANCE

# The share of the other marks' variance that must cancel within scripts. A mean cancels all of it, and raters who
# mark apart cancel none.
MIN_CANCELLED = 0.2


def refuse_final_marks(ratings: Responses) -> None:
    """Stop if one rater's marks follow from the others', unless `valid` names that rater."""
    marks, names, column = read_marks(ratings), names_of(ratings, "rater"), column_of(ratings, "rater")
    vouched = column.holds(ratings.spec.codes("valid", column.name))[ratings.rows]
    trusted = set(codes_of(ratings, "rater")[vouched].tolist())
    marks = marks.take(marks.shared)
    for rater in _on_most_scripts(marks, len(names)):
        if rater not in trusted and _follows_from_the_others(marks, rater):
            raise DataError(
                f"In {quoted(column.name)}, {quoted(names[rater])} seems to hold final marks and not a rater's own: "
                "they follow from the other marks of the same script, as a mean or a total does. Counting them would "
                "make the raters seem to agree. Mark that value as missing (`missing`), or as a real rater (`valid`).",
                "missing",
            )


def _on_most_scripts(marks: Marks, count: int) -> list[int]:
    """Return the raters of most of their pool's scripts.

    One who is called in only to settle a dispute is not among them. Their partners' marks offset each other too.
    """
    if not marks.size:
        return []
    linked = pools(marks.scripts, marks.raters, count)
    first = np.unique(marks.scripts, return_index=True)[1]
    scripts = np.bincount(linked[marks.raters[first]], minlength=count)[linked]
    return np.flatnonzero(2 * np.bincount(marks.raters, minlength=count) > scripts).tolist()


def _follows_from_the_others(marks: Marks, rater: int) -> bool:
    """Return whether this rater's marks are made from the others', on the scripts that have at least two others."""
    own, given = marks.raters == rater, np.full(marks.scripts.max() + 1, np.nan)
    given[marks.scripts[own]] = marks.points[own]
    kept = ~own & np.isfinite(given[marks.scripts]) & (np.bincount(marks.scripts)[marks.scripts] > 2)
    others, final = marks.take(kept), given[marks.scripts[kept]]
    return bool(kept.any()) and (_offset_each_other(others, final) or _decide_exactly(others, final))


def _decide_exactly(others: Marks, final: Floats) -> bool:
    """Return whether `final` rises in step with the others' mean, highest or lowest mark, with no exception.

    A rater of their own would side with either party where they disagree, so this takes twenty disagreements.
    """
    points = pd.Series(others.points).groupby(others.scripts)
    if not np.ptp(final) or 0.5 ** (points.max() > points.min()).sum() > BY_CHANCE:
        return False
    summaries = (points.transform(summary).round(9) for summary in ("mean", "max", "min"))
    return any(np.diff(final[np.lexsort([-final, summary])]).min() >= 0 for summary in summaries)


def _offset_each_other(others: Marks, final: Floats) -> bool:
    """Return whether the others' marks of a script go against each other, once each is regressed on `final`."""
    scripts, cells = others.scripts, combine(others.raters, others.tasks)
    theirs, predictor = (values - means(values, cells)[cells] for values in (others.points, final))
    slopes = (np.bincount(cells, theirs * predictor) / np.maximum(np.bincount(cells, predictor**2), 1e-12))[cells]
    residuals = (theirs - slopes * predictor) * np.sign(slopes)  # a rater who marks backwards offsets any other
    products = np.bincount(scripts, residuals) ** 2 - np.bincount(scripts, residuals**2)
    cancelled = -products.sum()
    beyond_chance = cancelled > -ndtri(BY_CHANCE) * np.sqrt(products @ products)
    return bool(beyond_chance and cancelled > MIN_CANCELLED * (residuals @ residuals))
