"""Comparing raters within the scripts that they share.

A marginal likelihood takes every rater's scripts for a random draw from each group. They seldom are: scripts are often
handed out by school. So here each script's quality is a fixed effect, and only differences on one script count.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dif_widgets.stats.arrays import Blocks, Bools, Floats, Ints, number
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.blocks import ItemAnswers

RIDGE = 1e-8  # fixes the common level of linked raters, which no contrast between them depends on


@dataclass(frozen=True, kw_only=True)
class Scripts:
    """Every mark, sorted by script. Scripts and raters are numbered from 0, and the focal group is 1."""

    scripts: Ints
    people: Ints  # who wrote them; a person may have several
    raters: Ints
    groups: Ints
    points: Floats
    continuous: bool  # if not, they are ordered categories

    def answers(self) -> Answers:
        """Return the marks as answers, with the raters as items."""
        by_rater = np.split(np.argsort(self.raters, kind="stable"), np.bincount(self.raters).cumsum()[:-1])
        items = [
            ItemAnswers(people=self.scripts[own], points=self.points[own], continuous=self.continuous)
            for own in by_rater
        ]
        return Answers(items, self.groups[Blocks(self.scripts).starts])


@dataclass(frozen=True, kw_only=True)
class RaterLevels:
    """How high some raters mark one group. Only contrasts within a pool that cancel the loadings mean anything."""

    values: Floats
    pools: Ints
    by_model: Floats  # their covariance if every mark had the same, independent error
    by_people: Floats  # the sandwich estimate, with people as the units
    people: Ints  # how many each rater marked
    trends: Floats  # for each of the group's marks: its residual times its script's quality


def levels(marks: Scripts, group: int, expected: Floats, loadings: Floats, wanted: Bools) -> RaterLevels:
    """Fit by least squares: mark = the rater's expected mark + their level + their loading × the script's quality."""
    own, count = marks.groups == group, loadings.size
    raters = marks.raters[own]
    scripts = number(marks.scripts[own])
    people = number(marks.people[own])
    unit = loadings[raters] / np.sqrt(np.bincount(scripts, loadings[raters] ** 2) + 1e-300)[scripts]

    def within(values: Floats) -> Floats:
        return values - unit * np.bincount(scripts, unit * values)[scripts]

    by_script = csr_array((unit, (scripts, raters)), (scripts.max() + 1, count))
    sizes = np.bincount(raters, None, count)
    shared = by_script.T @ by_script
    normal = -shared.toarray()
    normal[np.diag_indices(count)] += sizes + RIDGE * np.maximum(sizes, 1)
    pool_count, pools = connected_components(shared != 0, directed=False)
    # Adding the direction that the scripts absorb keeps the inverse of order one, and changes no contrast.
    for members in (np.flatnonzero(pools == pool) for pool in range(pool_count)):
        absorbed = loadings[members] / np.sqrt((loadings[members] ** 2).sum() + 1e-300)
        normal[np.ix_(members, members)] += np.outer(absorbed, absorbed) * max(sizes[members].mean(), 1)
    factor = cho_factor(normal, overwrite_a=True)
    residuals = marks.points[own] - expected[raters]
    values = cho_solve(factor, np.bincount(raters, within(residuals), count))
    residuals = residuals - values[raters]
    quality = np.bincount(scripts, loadings[raters] * residuals) / (
        np.bincount(scripts, loadings[raters] ** 2) + 1e-300
    )
    residuals = within(residuals)
    inverse = cho_solve(factor, (np.arange(count)[:, None] == np.flatnonzero(wanted)) * 1.0)
    free = raters.size - scripts.max() - 1 - (count - pool_count)
    headcounts = np.diff(csr_array((np.ones(raters.size), (raters, people)), (count, people.max() + 1)).indptr)
    # Each level is a mean over its rater's people, whose residuals are too small by that one degree of freedom.
    widened = residuals * np.sqrt(headcounts / np.maximum(headcounts - 1, 1))[raters]
    scores = csr_array((widened, (people, raters)), (people.max() + 1, count))
    return RaterLevels(
        values=values[wanted],
        pools=pools[wanted],
        by_model=inverse[wanted] * (residuals @ residuals / max(free, 1)),
        by_people=inverse.T @ ((scores.T @ scores).toarray() @ inverse),
        people=headcounts[wanted],
        trends=residuals * (quality - quality.mean())[scripts],
    )
