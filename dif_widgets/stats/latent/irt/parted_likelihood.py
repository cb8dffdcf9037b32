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
from .likelihood import MIN_LOG, Information, Likelihood, normalised
from .parts import NO_PART
from .summed_likelihood import SummedLikelihood, worth_summing


@dataclass(frozen=True, kw_only=True)
class _Patterns:
    """The different ways in which one block's people answered one part."""

    part: int
    items: Ints
    features: Ints
    values: Keys  # features by patterns
    of_person: Ints

    @cached_property
    def people(self) -> csr_array:
        """Return the matrix, of patterns by people, that adds up the people who have each pattern."""
        count = self.of_person.size
        return csr_array((np.ones(count), (self.of_person, np.arange(count))))

    def as_block(self, whole: Block) -> Block:
        """Return the same people's block for these items alone."""
        stored = np.vstack([self.values[:, self.of_person], whole.stored[-1:]])
        features = np.r_[self.features, whole.features[-1]]
        identity = eye_array(features.size, format="csr")
        return replace(whole, items=self.items, features=features, stored=stored, expansion=identity)


@dataclass(frozen=True, kw_only=True)
class _Integrated:
    """One part's likelihood, as nodes by patterns, each pattern's up to a factor."""

    patterns: _Patterns
    kernel: Floats
    given_own: Floats
    given_general: Floats

    def own_posterior(self, general: Floats) -> Floats:
        """Turn people's posteriors of the general trait into those of the part's."""
        index = self.patterns.of_person
        return self.given_own[:, index] * (self.kernel.T @ (general / self.given_general[:, index]))


def likelihood_of(form: Form) -> Likelihood:
    if form.part_count:
        return PartedLikelihood(form)
    return SummedLikelihood(form) if worth_summing(form) else Likelihood(form)


class PartedLikelihood(Likelihood):
    @cached_property
    def _patterns(self) -> list[list[_Patterns]]:
        """Return each block's patterns for each part that it holds. The items that are in none are one such part."""
        return [list(self._patterns_in(block)) for block in self.blocks]

    def _patterns_in(self, block: Block) -> Iterator[_Patterns]:
        answers, parts = self.form.answers, self.form.parts[block.items]
        values = (block.expansion @ block.stored).astype(np.uint8)
        for part in np.unique(parts).tolist():
            items = block.items[parts == part]
            features = runs(answers.first_feature[items], answers.widths[items])
            own = values[np.searchsorted(block.features, features)]
            packed = np.ascontiguousarray(np.packbits(own, axis=0).T)
            _, first, of_person = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
            yield _Patterns(part=part, items=items, features=features, values=own[:, first], of_person=of_person)

    def _integrated(
        self, tables: Tables, group: int | None = None
    ) -> Iterator[tuple[Block, list[_Integrated], Floats, float]]:
        """Yield each block with its parts, its posterior of the general trait and its log likelihood."""
        same_trait = np.eye(self.form.trait.nodes.size)
        for block, every in zip(self.blocks, self._patterns, strict=True):
            if group not in (None, block.group):
                continue
            still_working()
            table, parts = tables.log[block.group], []
            log = np.tile(table[-1], (block.people.size, 1))
            for patterns in every:
                own = table[patterns.features].T @ patterns.values
                top = own.max(axis=0)
                given_own = np.exp(np.maximum(own - top, MIN_LOG))
                kernel = same_trait if patterns.part == NO_PART else tables.kernels[block.group, patterns.part]
                given_general = kernel @ given_own
                log += np.ascontiguousarray((np.log(given_general) + top).T)[patterns.of_person]
                parts.append(
                    _Integrated(patterns=patterns, kernel=kernel, given_own=given_own, given_general=given_general)
                )
            posterior, totals = normalised(log.T)
            yield block, parts, posterior, float(totals @ block.weights)

    def posteriors(self, tables: Tables, group: int | None = None) -> Iterator[tuple[Block, Floats, Floats, float]]:
        for block, _, posterior, llf in self._integrated(tables, group):
            yield block, block.stored.astype(float), posterior, llf

    def item_posteriors(self, tables: Tables) -> Iterator[tuple[Block, Floats, Floats]]:
        for block, parts, posterior, _ in self._integrated(tables):
            for part in parts:
                own = part.patterns.as_block(block)
                yield own, own.stored.astype(float), part.own_posterior(posterior)

    def evaluate(self, parameters: Floats) -> tuple[float, Floats]:
        tables = self.form.tables(parameters)
        llf, counts, by_kernel = 0.0, np.zeros_like(tables.log), np.zeros_like(tables.kernels)
        for block, parts, posterior, own_llf in self._integrated(tables):
            llf += own_llf
            weighted = np.ascontiguousarray((posterior * block.weights).T)
            counts[block.group, -1] += weighted.sum(axis=0)
            for part in parts:
                patterns = part.patterns
                ratio = (patterns.people @ weighted).T / part.given_general
                counts[block.group, patterns.features] += patterns.values @ (part.given_own * (part.kernel.T @ ratio)).T
                if patterns.part != NO_PART:
                    by_kernel[block.group, patterns.part] += ratio @ part.given_own.T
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
        for (block, parts, posterior, _), gather in zip(self._integrated(tables), self._gathers, strict=True):
            derivatives = tables.derivatives[block.group, gather.entries]
            items = form.item_of[form.entry_position[gather.entries]]
            by_entry = np.empty((items.size, block.people.size))
            of_trait = items == len(form.models)
            by_entry[of_trait] = derivatives[of_trait] @ posterior
            for part in parts:
                own, index = np.isin(items, part.patterns.items), part.patterns.of_person
                by_entry[own] = derivatives[own] @ part.own_posterior(posterior)
                if (number := part.patterns.part) != NO_PART:
                    by_kernel = tables.kernel_derivatives[block.group, number] @ part.given_own / part.given_general
                    rows = np.searchsorted(gather.entries, form.first_entry[form.part_positions[number]])
                    by_entry[rows] = np.einsum("pqn,qn->pn", by_kernel[:, :, index], posterior)
            by_entry *= (block.values * np.sqrt(block.weights))[gather.rows]
            yield block, gather.positions, [gather.add_up @ by_entry]
