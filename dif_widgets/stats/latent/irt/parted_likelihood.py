"""The marginal likelihood of a test with parts.

Given the general trait the parts are independent, so each is integrated alone (Gibbons and Hedeker, 1992). That is a
product with its kernel, and is done once for each pattern of answers to the part, not for each person.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints, Keys

from .blocks import Block, runs
from .form import Form, Tables
from .likelihood import Information, Likelihood, normalised
from .parts import NO_PART
from .summed_likelihood import SummedLikelihood, worth_summing


@dataclass(frozen=True, kw_only=True)
class _Part:
    """The different ways in which one block's people answered one part. The items that are in none are one such."""

    number: int
    items: Ints
    features: Ints
    values: Keys  # features by patterns
    of_person: Ints  # each one's pattern, among this part's
    rows: slice  # of its patterns, among the block's

    def as_block(self, whole: Block) -> Block:
        """Return the same people's block for these items alone."""
        stored = np.vstack([self.values[:, self.of_person], whole.stored[-1:]])
        features = np.r_[self.features, whole.features[-1]]
        identity = eye_array(features.size, format="csr")
        return replace(whole, items=self.items, features=features, stored=stored, expansion=identity)


class _Patterns:
    """All the parts' patterns in one block, one part after another."""

    def __init__(self, form: Form, block: Block) -> None:
        answers, numbers = form.answers, form.parts[block.items]
        values, count = (block.expansion @ block.stored).astype(np.uint8), 0
        self.parts: list[_Part] = []
        for number in np.unique(numbers).tolist():
            items = block.items[numbers == number]
            features = runs(answers.first_feature[items], answers.widths[items])
            own = values[np.searchsorted(block.features, features)]
            packed = np.ascontiguousarray(np.packbits(own, axis=0).T)
            _, first, of_person = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
            rows = slice(count, count := count + first.size)
            self.parts.append(
                _Part(
                    number=number, items=items, features=features, values=own[:, first], of_person=of_person, rows=rows
                )
            )
        held = np.column_stack([part.rows.start + part.of_person for part in self.parts])
        starts = np.arange(0, held.size + 1, len(self.parts))
        self.of_people = csr_array((np.ones(held.size), held.ravel(), starts))  # people by patterns
        self.people = self.of_people.T


@dataclass(frozen=True, kw_only=True)
class _Integrated:
    """One block's likelihoods of its parts, as patterns by nodes, each pattern's up to a factor."""

    patterns: _Patterns
    kernels: Floats  # of each numbered part
    given_own: Floats
    given_general: Floats

    def on_own_nodes(self, part: _Part, on_general: Floats) -> Floats:
        """Carry rows of values from the general trait's nodes to those of a part's trait."""
        return on_general if part.number == NO_PART else on_general @ self.kernels[part.number]

    def own_posterior(self, part: _Part, general: Floats) -> Floats:
        """Turn people's posteriors of the general trait, as nodes by people, into those of a part's."""
        if part.number == NO_PART:
            return general
        index = part.rows.start + part.of_person
        return (self.given_own[index] * self.on_own_nodes(part, general.T / self.given_general[index])).T


def likelihood_of(form: Form) -> Likelihood:
    if form.part_count:
        return PartedLikelihood(form)
    return SummedLikelihood(form) if worth_summing(form) else Likelihood(form)


class PartedLikelihood(Likelihood):
    @cached_property
    def _patterns(self) -> list[_Patterns]:
        return [_Patterns(self.form, block) for block in self.blocks]

    def _integrated(
        self, tables: Tables, group: int | None = None
    ) -> Iterator[tuple[Block, _Integrated, Floats, float]]:
        """Yield each block with its parts' likelihoods, its posterior of the general trait and its log likelihood."""
        for block, patterns in zip(self.blocks, self._patterns, strict=True):
            if group not in (None, block.group):
                continue
            still_working()
            table, kernels = tables.log[block.group], tables.kernels[block.group]
            log = np.hstack([table[part.features].T @ part.values for part in patterns.parts])
            shares, sums = normalised(log)
            given_own = shares.T
            given_general = given_own.copy()
            for part in (part for part in patterns.parts if part.number != NO_PART):
                given_general[part.rows] = given_own[part.rows] @ kernels[part.number].T
            by_person = patterns.of_people @ np.log(given_general)
            posterior, totals = normalised(np.add(by_person.T, table[-1, :, None], order="C"))
            integrated = _Integrated(
                patterns=patterns, kernels=kernels, given_own=given_own, given_general=given_general
            )
            yield block, integrated, posterior, float((totals + patterns.of_people @ sums) @ block.weights)

    def posteriors(self, tables: Tables, group: int | None = None) -> Iterator[tuple[Block, Floats, Floats, float]]:
        for block, _, posterior, llf in self._integrated(tables, group):
            yield block, block.stored.astype(float), posterior, llf

    def item_posteriors(self, tables: Tables) -> Iterator[tuple[Block, Floats, Floats]]:
        for block, integrated, posterior, _ in self._integrated(tables):
            for part in integrated.patterns.parts:
                own = part.as_block(block)
                yield own, own.stored.astype(float), integrated.own_posterior(part, posterior)

    def evaluate(self, parameters: Floats) -> tuple[float, Floats]:
        tables = self.form.tables(parameters)
        llf, counts, by_kernel = 0.0, np.zeros_like(tables.log), np.zeros_like(tables.kernels)
        for block, integrated, posterior, own_llf in self._integrated(tables):
            llf += own_llf
            counts[block.group, -1] += posterior @ block.weights
            ratios = integrated.patterns.people @ np.multiply(posterior.T, block.weights[:, None], order="C")
            ratios /= integrated.given_general
            for part in integrated.patterns.parts:
                ratio, given_own = ratios[part.rows], integrated.given_own[part.rows]
                counts[block.group, part.features] += part.values @ (given_own * integrated.on_own_nodes(part, ratio))
                if part.number != NO_PART:
                    by_kernel[block.group, part.number] += ratio.T @ given_own
        gradient = self._gradient(tables, counts)
        gradient[:, self.form.part_positions] = np.einsum("gkpab,gkab->gkp", tables.kernel_derivatives, by_kernel)
        return llf, gradient

    def information(self, parameters: Floats, degree: int) -> Information:
        """Return the cross-product of scores as both estimates, since the Hessian would couple every pair of parts."""
        outer = self.outer(parameters)
        return Information(observed=outer, outer=outer)

    def scores(
        self, tables: Tables, degree: int = 0, counts: Floats | None = None
    ) -> Iterator[tuple[Block, Ints, list[Floats]]]:
        """Yield each block with its positions, and its people's scores there, times the root of their weights."""
        form = self.form
        for (block, integrated, posterior, _), gather in zip(self._integrated(tables), self._gathers, strict=True):
            derivatives = tables.derivatives[block.group, gather.entries]
            items = form.item_of[form.entry_position[gather.entries]]
            by_entry = np.empty((items.size, block.people.size))
            of_trait = items == len(form.models)
            by_entry[of_trait] = derivatives[of_trait] @ posterior
            for part in integrated.patterns.parts:
                own = np.isin(items, part.items)
                by_entry[own] = derivatives[own] @ integrated.own_posterior(part, posterior)
                if part.number != NO_PART:
                    by_kernel = tables.kernel_derivatives[block.group, part.number] @ integrated.given_own[part.rows].T
                    by_kernel /= integrated.given_general[part.rows].T
                    rows = np.searchsorted(gather.entries, form.first_entry[form.part_positions[part.number]])
                    by_entry[rows] = np.einsum("pqn,qn->pn", by_kernel.take(part.of_person, axis=2), posterior)
            by_entry *= (block.values * np.sqrt(block.weights))[gather.rows]
            yield block, gather.positions, [gather.add_up @ by_entry]
