"""The marginal likelihood and its derivatives, by each group's own parameters."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints

from .blocks import Block, runs
from .form import Form, Tables

DEGREE = 3  # of the polynomials behind the information, where nothing needs more
DIFFERENCE_STEP = 1e-6
MIN_LOG = -40.0  # spares exp its slow path for results that underflow


@dataclass(frozen=True, kw_only=True)
class _Gather:
    """How one block's features make its people's scores."""

    positions: Ints
    entries: Ints
    rows: Ints  # each entry's feature, among the block's
    add_up: csr_array  # positions by entries


@dataclass(frozen=True, kw_only=True)
class Information:
    """Two estimates of Fisher's information, each as groups by positions by positions."""

    observed: Floats  # the negative Hessian: exact, but noisy and often indefinite where there is guessing
    outer: Floats  # the cross-product of people's scores: never indefinite, but noisy where an answer is rare


class Likelihood:
    def __init__(self, form: Form, blocks: list[Block] | None = None) -> None:
        self.form, self.blocks = form, blocks or form.answers.blocks

    @cached_property
    def rough(self) -> "Likelihood":
        """Return the likelihood of a sample of the people, where there are many.

        It guides a search, and gives no result.
        """
        sample = self.form.answers.sample
        return type(self)(self.form, sample) if sample else self

    @cached_property
    def by_group(self) -> list["Likelihood"]:
        """Return the likelihood of each group after group 0, on its own."""
        forms = [copy(self.form) for _ in range(1, self.form.answers.group_count)]
        for group, form in enumerate(forms, start=1):
            form.answers = self.form.answers.of_groups([group])
        return [type(self)(form) for form in forms]

    def posteriors(self, tables: Tables, group: int | None = None) -> Iterator[tuple[Block, Floats, Floats, float]]:
        """Yield each block with its stored features, its posterior (nodes by people) and its log likelihood."""
        for block in (block for block in self.blocks if group in (None, block.group)):
            still_working()
            stored = block.stored.astype(float, copy=False)
            posterior, totals = normalised((block.contraction @ tables.log[block.group, block.features]).T @ stored)
            yield block, stored, posterior, float(totals @ block.weights)

    def item_posteriors(self, tables: Tables) -> Iterator[tuple[Block, Floats, Floats]]:
        """Yield blocks with their stored features, and the posterior of the trait on which their items depend."""
        return ((block, stored, posterior) for block, stored, posterior, _ in self.posteriors(tables))

    def mean_traits(self, parameters: Floats) -> Floats:
        """Return each person's posterior mean."""
        means = np.zeros(self.form.answers.groups.size)
        for block, _, posterior, _ in self.posteriors(self.form.tables(parameters)):
            means[block.people] = self.form.trait.nodes @ posterior
        return means

    def by_person(self, parameters: Floats) -> Floats:
        """Return the log likelihood of each person's answers, without the trait's density, as people by nodes."""
        log = self.form.tables(parameters).log
        found = np.zeros((self.form.answers.groups.size, self.form.trait.nodes.size))
        for block in self.blocks:
            found[block.people] = block.values[:-1].T @ log[block.group, block.features[:-1]]
        return found

    def evaluate(self, parameters: Floats) -> tuple[float, Floats]:
        """Return the log likelihood, and its gradient as groups by positions (Bock and Aitkin, 1981)."""
        tables = self.form.tables(parameters)
        llf, counts = 0.0, np.zeros_like(tables.log)
        for block, stored, posterior, part in self.posteriors(tables):
            posterior *= block.weights
            counts[block.group, block.features] += block.expansion @ (stored @ posterior.T)
            llf += part
        return llf, self._gradient(tables, counts)

    def outer(self, parameters: Floats) -> Floats:
        """Return each group's cross-product of people's scores."""
        tables = self.form.tables(parameters)
        outer = np.zeros((len(parameters), self.form.size, self.form.size))
        for block, positions, (scores,) in self.scores(tables):
            outer[block.group][np.ix_(positions, positions)] += scores @ scores.T
        return outer

    def information(self, parameters: Floats, degree: int) -> Information:
        """Return the information by Louis (1982): what known traits would give, less the scores' posterior variance."""
        tables = self.form.tables(parameters)
        counts = np.zeros_like(tables.log)
        outer, observed = np.zeros((2, len(parameters), *[self.form.size] * 2))
        for block, positions, (scores, *spread) in self.scores(tables, degree, counts):
            outer[block.group][np.ix_(positions, positions)] += scores @ scores.T
            observed[block.group][np.ix_(positions, positions)] -= sum(part @ part.T for part in spread)
        rows, columns, complete = self.complete_information(parameters, tables, counts)
        observed[:, rows, columns] += complete
        return Information(observed=(observed + observed.transpose(0, 2, 1)) / 2, outer=outer)

    def influence(self, parameters: Floats, directions: Floats) -> Floats:
        """Return each person's weighted score along some directions (groups by positions by directions), by people."""
        found = np.zeros((directions.shape[2], self.form.answers.groups.size))
        for block, positions, (scores,) in self.scores(self.form.tables(parameters)):
            found[:, block.people] = directions[block.group, positions].T @ scores * np.sqrt(block.weights)
        return found

    def scores(
        self, tables: Tables, degree: int = 0, counts: Floats | None = None
    ) -> Iterator[tuple[Block, Ints, list[Floats]]]:
        """Yield each block with its positions, and its people's scores there, times the root of their weights.

        Given the trait, a person's score is a smooth function of it. So its projections on the first few polynomials
        that are orthonormal under their posterior hold nearly all of its variance. `degree` of those follow the score
        itself. The expected counts are added to `counts`.
        """
        for (block, stored, posterior, _), gather in zip(self.posteriors(tables), self._gathers, strict=True):
            if counts is not None:
                counts[block.group, block.features] += block.expansion @ (stored @ (posterior * block.weights).T)
            derivatives = tables.derivatives[block.group, gather.entries]
            features = (block.expansion @ (stored * np.sqrt(block.weights)))[gather.rows]
            projections = []
            for weighted in _orthonormal(posterior, self.form.trait.nodes, degree):
                by_entry = derivatives @ weighted
                by_entry *= features
                projections.append(gather.add_up @ by_entry)
            yield block, gather.positions, projections

    def complete_information(self, parameters: Floats, tables: Tables, counts: Floats) -> tuple[Ints, Ints, Floats]:
        """Return the information that known traits would give, as rows, columns and each group's values.

        The items are then independent, so one finite difference serves a parameter of every item at once.
        """
        form = self.form
        gradient = self._gradient(tables, counts)
        rows = []
        columns = []
        values = []
        for offset in range(form.sizes[:-1].max()):
            items = np.flatnonzero(form.sizes[:-1] > offset)
            nudged = parameters.copy()
            nudged[:, form.starts[items] + offset] += DIFFERENCE_STEP
            rows.append(runs(form.starts[items], form.sizes[items]))
            columns.append(form.starts[form.item_of[rows[-1]]] + offset)
            values.append((gradient - self._gradient(form.tables(nudged), counts))[:, rows[-1]] / DIFFERENCE_STEP)
        terms = tables.derivatives[:, -form.trait.size :]
        expected = np.exp(tables.log[:, -1]) * counts[:, -1].sum(axis=1, keepdims=True)
        rows.append(np.repeat(form.trait_positions, form.trait.size))
        columns.append(np.tile(form.trait_positions, form.trait.size))
        values.append(((terms * expected[:, None]) @ terms.transpose(0, 2, 1)).reshape(len(parameters), -1))
        return np.concatenate(rows), np.concatenate(columns), np.hstack(values)

    def _gradient(self, tables: Tables, counts: Floats) -> Floats:
        by_entry = np.einsum("geq,geq->ge", tables.derivatives, counts[:, self.form.entry_feature])
        return np.add.reduceat(by_entry, self.form.first_entry[:-1], axis=1)

    @cached_property
    def _gathers(self) -> list[_Gather]:
        form, known = self.form, {}
        for block in self.blocks:
            if (key := block.items.tobytes()) not in known:
                items = np.r_[block.items, len(form.models)]
                positions = runs(form.starts[items], form.sizes[items])
                lengths = np.diff(form.first_entry)[positions]
                entries = runs(form.first_entry[positions], lengths)
                known[key] = _Gather(
                    positions=positions,
                    entries=entries,
                    rows=np.searchsorted(block.features, form.entry_feature[entries]),
                    add_up=csr_array((np.ones(entries.size), np.arange(entries.size), np.r_[0, lengths.cumsum()])),
                )
        return [known[block.items.tobytes()] for block in self.blocks]


def normalised(log: Floats) -> tuple[Floats, Floats]:
    """Turn each column of logs into shares, in place, and return them with the log of each column's total."""
    top = log.max(axis=0)
    log -= top
    shares = np.exp(np.maximum(log, MIN_LOG, out=log), out=log)
    total = shares.sum(axis=0)
    shares *= 1 / total
    return shares, top + np.log(total)


def _orthonormal(posterior: Floats, nodes: Floats, degree: int) -> Iterator[Floats]:
    """Yield the posterior times each person's orthonormal polynomials of degree 0 and up, by Stieltjes's recurrence."""
    yield posterior
    root = np.sqrt(posterior)
    before, current, norm = root, root, np.zeros(posterior.shape[1])
    for _ in range(degree):
        following = nodes[:, None] * current
        following -= np.einsum("qn,qn->n", following, current) * current
        following -= norm * before
        norm = np.sqrt(np.einsum("qn,qn->n", following, following))
        following *= 1 / norm
        before, current = current, following
        yield current * root
