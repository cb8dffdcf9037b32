"""Several tasks or criteria, made into one measure of each script's quality.

Raters are often harsher on one criterion than on another, and the groups' gap differs by criterion too. Together those
would pass for a rater's gap that changes with quality. So criteria are averaged where the same raters marked them, and
otherwise given the same gap.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dif_widgets.data.ratings import Marks, means
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.stats.arrays import Ints, combine, number
from dif_widgets.thresholds import MIN_GROUP, POOR_AGREEMENT, UNRELATED_ALPHA


def centred(marks: Marks) -> Marks:
    """Return the marks with the same mean for every task."""
    return replace(marks, points=marks.points - means(marks.points, marks.tasks)[marks.tasks] + marks.points.mean())


def informative(marks: Marks) -> Marks:
    """Return the marks without any task on which everyone got the same one, which would only dilute a rater's gap."""
    return marks.take(pd.Series(marks.points).groupby(marks.tasks).transform("nunique").to_numpy() > 1)


def on_one_scale(marks: Marks) -> Marks:
    """Return every task with the same mean and SD, so that one out of 50 does not drown one out of 10."""
    if not marks.tasks.any():
        return marks
    deviations = centred(marks).points - marks.points.mean()
    sds = np.sqrt(means(deviations**2, marks.tasks))[marks.tasks]
    return replace(marks, points=marks.points.mean() + deviations * deviations.std() / np.where(sds > 0, sds, 1))


def with_one_gap(marks: Marks, pools: Ints | None = None) -> Marks:
    """Return every task with the same gap between the groups, or a task's DIF would be put down to its raters.

    `pools` has an entry for each rater, and keeps the gap of each pool as it is.
    """
    groups = marks.groups if pools is None else combine(marks.groups, pools[marks.raters])
    cells = combine(marks.tasks, groups)
    return replace(marks, points=marks.points - means(marks.points, cells)[cells] + means(marks.points, groups)[groups])


def criteria_averaged(marks: Marks) -> Marks | None:
    """Return one script for each person and set of raters; None unless most marks are averaged with another."""
    panels = pd.Series(pd.util.hash_array(marks.raters)).groupby(marks.scripts).transform("sum").to_numpy()
    scripts = combine(marks.people, number(panels))
    cells = combine(scripts, marks.raters)
    if 2 * np.count_nonzero(np.bincount(cells)[cells] > 1) <= marks.size:
        return None
    first = np.unique(cells, return_index=True)[1]
    # Each of a person's sets of raters takes the number of its first task, and so stays a script of its own.
    tasks = pd.Series(marks.tasks).groupby(scripts).transform("min").to_numpy()
    averaged = replace(marks.take(first), tasks=tasks[first], points=means(centred(marks).points, cells))
    return averaged.take(np.lexsort([averaged.raters, averaged.tasks, averaged.people]))


def refuse_unrelated(marks: Marks, names: list[str], field: str) -> None:
    """Stop if a task plainly does not go with the same people's other tasks, as one that counts errors does not."""
    marks = on_one_scale(informative(marks))
    points = marks.points - means(marks.points, cells := combine(marks.tasks, marks.groups))[cells]
    scripts = pd.DataFrame({"person": marks.people, "task": marks.tasks, "own": points})
    scripts = scripts.groupby(["person", "task"], as_index=False).mean()
    people = scripts.groupby("person")["own"]
    scripts["rest"] = (people.transform("sum") - scripts["own"]) / (people.transform("size") - 1).replace(0, np.nan)
    unrelated = {}
    for task, rows in scripts.dropna().groupby("task"):
        if len(rows) >= MIN_GROUP and rows[["own", "rest"]].std().all():
            correlation = float(rows["own"].corr(rows["rest"]))
            highest = np.arctanh(np.clip(correlation, -0.999, 0.999)) - ndtri(UNRELATED_ALPHA) / np.sqrt(len(rows) - 3)
            if highest < np.arctanh(POOR_AGREEMENT):
                unrelated[names[task]] = correlation
    if unrelated:
        worst = min(reversed(unrelated), key=lambda name: round(unrelated[name], 6))
        others = [quoted(name) for name in names if name != worst]
        raise DataError(
            f"The marks for {quoted(worst)} correlate {unrelated[worst]:.2f} with the same people's marks for "
            f"{listing(others, 4)}, so they do not measure the same quality in the same direction. Analyse them "
            "separately. If one counts errors, you can instead subtract it from its highest value.",
            field,
        )
