"""A test form: each item's model, and where its parameters sit in one group's vector.

The vector holds each item's slope, intercept and extras in turn, then those of any parts, and last the trait's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from dif_widgets.stats.arrays import Floats, Ints

from .answers import Answers
from .blocks import runs
from .items import Binary, Continuous, Graded, Guessing, ItemModel, PartialCredit
from .parts import NO_PART, PART_SIZE, PartTraits
from .trait import Trait

RatingModel = Literal["graded", "partial_credit"]


def item_models(answers: Answers, rating_model: RatingModel = "graded", guessing: bool = False) -> list[ItemModel]:
    def model(categories: int, continuous: bool) -> ItemModel:
        if continuous:
            return Continuous()
        if categories == 2:
            return Guessing() if guessing else Binary()
        return Graded(categories) if rating_model == "graded" else PartialCredit(categories)

    return [model(*item) for item in zip(answers.widths.tolist(), answers.continuous, strict=True)]


@dataclass(frozen=True, kw_only=True)
class ItemBatch:
    """Items with the same model, which are worked out together. Each array has a row for each item."""

    model: ItemModel
    items: Ints
    features: Ints
    positions: Ints
    entries: Ints
    points: Floats


@dataclass(frozen=True, kw_only=True)
class Tables:
    log: Floats  # groups by features by nodes: each feature's coefficient in the log likelihood
    derivatives: Floats  # groups by entries by nodes. An entry is one feature and one parameter of its item.
    kernels: Floats  # groups by parts, as `PartTraits` gives them
    kernel_derivatives: Floats


class Form:
    """The items' models and the trait. `parts` numbers each item's part from 0, with NO_PART for one that has none."""

    def __init__(self, answers: Answers, models: Sequence[ItemModel], trait: Trait, parts: Ints | None = None) -> None:
        self.answers, self.models, self.trait = answers, list(models), trait
        self.parts = np.full(len(models), NO_PART) if parts is None else parts
        self.part_count = int(self.parts.max()) + 1
        # The parts and the trait come last, as if they were an item with one feature that everyone has.
        self.sizes = np.array([*(2 + model.extras for model in models), PART_SIZE * self.part_count + trait.size])
        widths = np.r_[answers.widths, 1]
        self.starts, self.size = self.sizes.cumsum() - self.sizes, int(self.sizes.sum())
        self.slopes, self.intercepts = self.starts[:-1], self.starts[:-1] + 1
        self.floors = self.intercepts[[isinstance(model, Guessing) for model in models]] + 1
        self.part_positions = np.arange(self.starts[-1], self.size - trait.size).reshape(-1, PART_SIZE)
        self.trait_positions = np.arange(self.size - trait.size, self.size)
        self.item_of = np.repeat(np.arange(self.sizes.size), self.sizes)
        self.offsets = np.arange(self.size) - self.starts[self.item_of]
        # Entries run over features within parameters.
        self.entry_position = np.repeat(np.arange(self.size), widths[self.item_of])
        self.entry_feature = runs((widths.cumsum() - widths)[self.item_of], widths[self.item_of])
        self.first_entry = np.searchsorted(self.entry_position, np.arange(self.size + 1))
        self.batches = list(self._batches())

    @property
    def guessing(self) -> bool:
        return Guessing in map(type, self.models)

    @property
    def rating_model(self) -> RatingModel:
        return "partial_credit" if PartialCredit in map(type, self.models) else "graded"

    def positions(self, item: int) -> Ints:
        return self.starts[item] + np.arange(self.sizes[item])

    def _batches(self) -> Iterator[ItemBatch]:
        for model in dict.fromkeys(self.models):
            items = np.flatnonzero([own == model for own in self.models])
            positions = self.starts[items, None] + np.arange(2 + model.extras)
            yield ItemBatch(
                model=model,
                items=items,
                features=self.answers.first_feature[items, None] + np.arange(model.features),
                positions=positions,
                entries=self.first_entry[positions][:, None] + np.arange(model.features)[:, None],
                points=np.array([self.answers.points[item] for item in items]),
            )

    def tables(self, parameters: Floats) -> Tables:
        """Return the log likelihood's coefficients and derivatives at each node.

        `parameters` are groups by positions.
        """
        groups, nodes = len(parameters), self.trait.nodes
        log = np.empty((groups, self.answers.feature_count, nodes.size))
        derivatives = np.zeros((groups, self.entry_position.size, nodes.size))
        for batch in self.batches:
            own = parameters[:, batch.positions].reshape(-1, batch.positions.shape[1])
            values, by = batch.model.log_likelihood(own[:, :1] * nodes + own[:, 1:2], own[:, 2:])
            by = by.reshape(groups, -1, *by.shape[1:])
            log[:, batch.features] = values.reshape(groups, -1, *values.shape[1:])
            derivatives[:, batch.entries[:, :, 0]] = by[:, :, :, 0] * nodes
            derivatives[:, batch.entries[:, :, 1:]] = by
        log[:, -1], derivatives[:, -self.trait.size :] = self.trait.log_density(parameters[:, self.trait_positions])
        if not self.part_count:
            return Tables(log=log, derivatives=derivatives, kernels=np.empty(0), kernel_derivatives=np.empty(0))
        parts = self.part_traits(parameters)
        kernels = parts.kernels()
        return Tables(log=log, derivatives=derivatives, kernels=kernels, kernel_derivatives=parts.derivatives(kernels))

    def part_traits(self, parameters: Floats) -> PartTraits:
        return PartTraits(nodes=self.trait.nodes, parameters=parameters[..., self.part_positions])

    def shares(self, parameters: Floats) -> Floats:
        """Return the trait's distribution, as groups by nodes."""
        return np.exp(self.trait.log_density(parameters[:, self.trait_positions])[0])

    def moments(self, parameters: Floats, traits: Floats) -> tuple[Floats, Floats]:
        """Return the mean and variance of the points under one group's parameters, as items by `traits`."""
        mean, variance = np.empty((2, len(self.models), traits.size))
        for batch in self.batches:
            own = parameters[batch.positions]
            eta = own[:, :1] * traits + own[:, 1:2]
            mean[batch.items], variance[batch.items] = batch.model.moments(eta, own[:, 2:], batch.points)
        return mean, variance
