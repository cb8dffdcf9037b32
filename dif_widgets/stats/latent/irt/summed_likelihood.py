"""The marginal likelihood of many people who all answered the same two-parameter items.

Under that model a person's posterior depends only on their answers' sum, weighted by the slopes (Birnbaum, 1968). So
posteriors are worked out on a grid of such sums, and not for each person, who then interpolates between its points.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints, Keys

from .blocks import Block
from .form import Form, Tables
from .items import Binary
from .likelihood import Information, Likelihood, normalised

MANY_PEOPLE = 5000  # in the average group. With fewer, the grid would be as much work as they are.
MOST_ITEMS = 200  # the grid grows with them, and a table of sums by items with their square
BLOCKS_AT_ONCE = 4
# A polynomial through six points this close is within about 1e-10 of a person's log likelihood.
GRID_STEP = 0.03
NEIGHBOURS = np.arange(-2, 4, dtype=np.int32)
LAGRANGE = np.linalg.inv(np.vander(NEIGHBOURS, increasing=True))


def worth_summing(form: Form) -> bool:
    """Return whether many people all answered the same two-parameter items."""
    answers, count = form.answers, len(form.models)
    complete = all((block.items.size, len(block.stored)) == (count, count + 1) for block in answers.blocks)
    many = sum(block.people.size for block in answers.blocks) >= MANY_PEOPLE * answers.group_count
    return many and count <= MOST_ITEMS and complete and all(type(model) is Binary for model in form.models)


class _Grid:
    """One group's posteriors, as nodes by weighted sums."""

    def __init__(self, form: Form, tables: Tables, group: int, slopes: Floats) -> None:
        self.slopes, self.nodes = slopes, form.trait.nodes
        self.first = np.minimum(slopes, 0).sum() - NEIGHBOURS.size * GRID_STEP
        sums = self.first + GRID_STEP * np.arange(np.abs(slopes).sum() / GRID_STEP + 2 * NEIGHBOURS.size)
        all_wrong = tables.log[group, form.answers.first_feature].sum(axis=0) + tables.log[group, -1]
        self.posterior, self.log_totals = normalised(np.outer(self.nodes, sums) + all_wrong[:, None])
        self.means = self.nodes @ self.posterior

    @cached_property
    def deviations(self) -> Floats:
        """Return the posterior, times each node's distance from its mean."""
        return self.posterior * (self.nodes[:, None] - self.means)

    def places(self, answers: Keys) -> Floats:
        """Return where each person's sum lies, in steps of the grid."""
        return (self.slopes @ answers - self.first) / GRID_STEP

    def interpolation(self, answers: Floats) -> csr_array:
        """Return the matrix, of people by sums, that turns a function on the grid into each person's value."""
        place = self.places(answers)
        below = place.astype(np.int32)
        shares = np.polynomial.polynomial.polyvander(place - below, NEIGHBOURS.size - 1) @ LAGRANGE
        starts = np.arange(0, shares.size + 1, NEIGHBOURS.size, dtype=np.int32)
        return csr_array((shares.ravel(), (below[:, None] + NEIGHBOURS).ravel(), starts), (place.size, self.means.size))


@dataclass(frozen=True, kw_only=True)
class _Batch:
    answers: Floats  # items by people
    weights: Floats
    interpolation: csr_array


@dataclass(frozen=True, kw_only=True)
class RestSums:
    """One group's answers, and where on the grid each person would be had they answered an item wrongly."""

    group: int
    people: Ints
    right: Keys  # items by people
    nearest: Keys  # items by people
    posteriors: Floats  # nodes by sums


class SummedLikelihood(Likelihood):
    """The likelihood for a form that is `worth_summing`.

    Given the trait, a person's score is that of answering everything wrongly, plus the trait for the slope and 1 for
    the intercept of each item that they got right.
    """

    def _groups(self, parameters: Floats, tables: Tables) -> Iterator[tuple[int, _Grid, Iterator[_Batch]]]:
        for group in sorted({block.group for block in self.blocks}):
            grid = _Grid(self.form, tables, group, parameters[group, self.form.slopes])
            yield group, grid, _batches([block for block in self.blocks if block.group == group], grid)

    def rest_sums(self, parameters: Floats) -> Iterator[RestSums]:
        """Yield each group's answers beside the weighted sum of each person's other answers."""
        for group, grid, _ in self._groups(parameters, self.form.tables(parameters)):
            blocks = [block for block in self.blocks if block.group == group]
            places = np.concatenate([grid.places(block.stored[:-1]) for block in blocks])
            right = np.concatenate([block.stored[:-1] for block in blocks], axis=1)
            nearest = np.empty(right.shape, dtype=np.int32)
            for row, own, slope in zip(nearest, right, grid.slopes, strict=True):
                still_working()
                row[:] = places + 0.5 - own * (slope / GRID_STEP)
            people = np.concatenate([block.people for block in blocks])
            yield RestSums(group=group, people=people, right=right, nearest=nearest, posteriors=grid.posterior)

    def _all_wrong(self, counts: Floats, people: Floats) -> None:
        """Fill a group's counts as if its `people` at each node had answered everything wrongly."""
        counts[self.form.answers.first_feature] = counts[-1] = people

    def evaluate(self, parameters: Floats) -> tuple[float, Floats]:
        form, tables = self.form, self.form.tables(parameters)
        llf, counts, by_right = 0.0, np.zeros_like(tables.log), np.zeros_like(parameters)
        for group, grid, batches in self._groups(parameters, tables):
            people = np.zeros(grid.means.size)
            for batch in batches:
                people += batch.interpolation.T @ batch.weights
                by_right[group, form.slopes] += batch.answers @ (batch.weights * (batch.interpolation @ grid.means))
                by_right[group, form.intercepts] += batch.answers @ batch.weights
            llf += people @ grid.log_totals + parameters[group, form.intercepts] @ by_right[group, form.intercepts]
            self._all_wrong(counts[group], grid.posterior @ people)
        return float(llf), self._gradient(tables, counts) + by_right

    def outer(self, parameters: Floats) -> Floats:
        return self._moments(parameters, self.form.tables(parameters))[0]

    def information(self, parameters: Floats, degree: int) -> Information:
        """Return the information by Louis (1982). The scores' posterior variance is exact, and needs no `degree`."""
        tables = self.form.tables(parameters)
        outer, spread, counts = self._moments(parameters, tables)
        # In this model, what known traits would give does not depend on the answers.
        rows, columns, complete = self.complete_information(parameters, tables, counts)
        observed = -spread
        observed[:, rows, columns] += complete
        return Information(observed=(observed + observed.mT) / 2, outer=outer)

    def _moments(self, parameters: Floats, tables: Tables) -> tuple[Floats, Floats, Floats]:
        """Return the cross-product of people's scores, the sum of their posterior variances, and the counts."""
        form, counts = self.form, np.zeros_like(tables.log)
        outer, spread = np.zeros((2, len(parameters), form.size, form.size))
        both = np.r_[form.slopes, form.intercepts]
        for group, grid, batches in self._groups(parameters, tables):
            people, right, squares, uncertain = _sums(grid, batches)
            self._all_wrong(counts[group], grid.posterior @ people)
            wrong = tables.derivatives[group, form.first_entry[:-1]]  # the score of all wrong, by nodes
            expected = wrong @ grid.posterior
            outer[group] = (expected * people) @ expected.T
            spread[group] = (wrong * counts[group, -1]) @ wrong.T - outer[group]
            outer[group][np.ix_(both, both)] += squares
            spread[group][np.ix_(form.slopes, form.slopes)] += uncertain
            for total, rows, cross in (
                (outer[group], both, np.vstack([right * grid.means, right]) @ expected.T),
                (spread[group], form.slopes, right @ grid.deviations.T @ wrong.T),
            ):
                total[rows] += cross
                total[:, rows] += cross.T
        return outer, spread, counts


def _batches(blocks: list[Block], grid: _Grid) -> Iterator[_Batch]:
    for first in range(0, len(blocks), BLOCKS_AT_ONCE):
        still_working()
        some = blocks[first : first + BLOCKS_AT_ONCE]
        answers = np.concatenate([block.stored[:-1] for block in some], axis=1, dtype=float)
        weights = np.concatenate([block.weights for block in some])
        yield _Batch(answers=answers, weights=weights, interpolation=grid.interpolation(answers))


def _sums(grid: _Grid, batches: Iterator[_Batch]) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the people at each sum, and each item's right answers there.

    Then come the cross-product and the posterior variance of what right answers add to the scores.
    """
    items, variances = grid.slopes.size, grid.nodes @ grid.deviations
    people, right = np.zeros(grid.means.size), np.zeros((grid.means.size, items))
    squares, uncertain = np.zeros((2 * items, 2 * items)), np.zeros((items, items))
    for batch in batches:
        weighted, rooted = batch.answers * batch.weights, batch.answers * np.sqrt(batch.weights)
        people += batch.interpolation.T @ batch.weights
        right += batch.interpolation.T @ weighted.T
        scores = np.vstack([rooted * (batch.interpolation @ grid.means), rooted])
        squares += scores @ scores.T
        uncertain += (weighted * (batch.interpolation @ variances)) @ batch.answers.T
    return people, right.T, squares, uncertain
