"""People's answers to a test, coded for the item response model."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from dif_widgets.stats.arrays import Floats, Ints, number

from .blocks import Block, ItemAnswers, Packer, runs

SAMPLE_PEOPLE = 8000  # enough to find the neighbourhood of the maximum
MAX_SAMPLE_STEP = 12  # a thinner sample saves next to nothing, and leaves the search on everyone further to go


class Answers:
    """Everyone's answers, packed into blocks.

    `groups` numbers each person's group from 0, with -1 for someone to leave out. Blanks are simply absent. Where
    no group is the reference, group 0 has no people and stands for what the groups share.
    """

    def __init__(self, items: Sequence[ItemAnswers], groups: Ints, weights: Floats | None = None) -> None:
        self.groups, self.group_count = groups, int(groups.max()) + 1
        self.continuous = np.array([item.continuous for item in items])
        self.weights = _effective_weights(groups, weights)
        self.points: list[Floats] = []  # what each feature of each item adds to the item's score
        coded = [self._coded(item) for item in items]
        self.widths = np.array([points.size for points in self.points])
        self.first_feature = self.widths.cumsum() - self.widths
        self.feature_count = int(self.widths.sum()) + 1
        packer = Packer(groups=groups, weights=self.weights, widths=self.widths, continuous=self.continuous)
        self.blocks = sorted(packer.blocks(coded), key=lambda block: block.group)

    @property
    def item_count(self) -> int:
        return self.widths.size

    @property
    def has_reference(self) -> bool:
        return self.blocks[0].group == 0

    def of_groups(self, groups: Sequence[int]) -> "Answers":
        """Return these groups' answers, coded as everyone's are. They are numbered from 1, and none is group 0.

        Someone who answered nothing is in no block, but keeps their position, so that a survey design still lines up.
        """
        own, blocks = copy(self), [block for group in groups for block in self.blocks if block.group == group]
        members, numbers = np.flatnonzero(np.isin(self.groups, groups)), np.zeros(self.group_count, int)
        numbers[list(groups)] = np.arange(1, len(groups) + 1)
        own.groups, own.group_count, own.weights = numbers[self.groups[members]], len(groups) + 1, self.weights[members]
        own.blocks = [
            replace(block, group=int(numbers[block.group]), people=np.searchsorted(members, block.people))
            for block in blocks
        ]
        own.totals, own.sample = np.pad(self.totals[list(groups)], ((1, 0), (0, 0))), None
        return own

    @cached_property
    def totals(self) -> Floats:
        """Return the weighted sum of each feature, as groups by features."""
        totals = np.zeros((self.group_count, self.feature_count))
        for block in self.blocks:
            totals[block.group, block.features] += block.expansion @ (block.stored @ block.weights)
        return totals

    @cached_property
    def sample(self) -> list[Block] | None:
        """Return some blocks of each group and booklet, weighted to stand for all, or None if that saves little."""
        step = sum(block.people.size for block in self.blocks) // SAMPLE_PEOPLE
        alike = defaultdict(list)
        for block in self.blocks:
            alike[block.group, block.items.tobytes()].append(block)
        sample = []
        for blocks in alike.values():
            drawn = blocks[:: np.clip(step, 1, MAX_SAMPLE_STEP)]
            stands_for = sum(block.weights.sum() for block in blocks) / sum(block.weights.sum() for block in drawn)
            sample += [replace(block, weights=block.weights * stands_for) for block in drawn]
        return sample if 2 * len(sample) <= len(self.blocks) else None

    @cached_property
    def _worth(self) -> Floats:
        return np.concatenate(self.points)

    def scored(self, block: Block) -> tuple[Floats, Floats]:
        """Return whether people answered, and their points or else 0, each as the block's items by people."""
        widths, worth = self.widths[block.items], self._worth[block.features[:-1]]
        starts, columns = np.r_[0, widths.cumsum()], np.arange(widths.sum())
        counts = ~np.repeat(self.continuous[block.items], widths)
        counts[starts[:-1]] = True
        values = block.values[:-1]
        return csr_array((counts * 1.0, columns, starts)) @ values, csr_array((worth, columns, starts)) @ values

    def categories(self, block: Block, stored: Floats) -> Ints:
        """Return the block's answers to its categorical items, numbered from 0 and by people, with -1 for a blank."""
        widths = self.widths[block.items]
        starts = np.r_[0, widths.cumsum()]
        numbers = runs(np.ones_like(widths), widths).astype(float)
        numbering = csr_array((numbers, np.arange(starts[-1]), starts), (widths.size, block.features.size))
        return (numbering @ block.expansion @ stored).astype(np.int64) - 1

    def _coded(self, item: ItemAnswers) -> ItemAnswers:
        """Return the kept people's answers as categories or standard scores, and add their worth to `points`."""
        people, points = item.people, item.points
        if self.groups.min() < 0:
            people = np.arange(self.groups.size) if people is None else people
            kept = self.groups[people] >= 0
            people, points = people[kept], points[kept]
        if item.continuous:
            # Those who are left out count too, so that groups calibrated apart share the item's unit.
            mean, sd = item.points.mean(), item.points.std()
            self.points.append(np.array([mean, sd, 0.0]))
            return replace(item, people=people, points=((points - mean) / sd).astype(np.float32))
        categories = number(points)
        worth = np.zeros(categories.max() + 1)
        worth[categories] = points
        self.points.append(worth)
        return replace(item, people=people, points=categories.astype(np.float32 if worth.size > 127 else np.int8))


def _effective_weights(groups: Ints, weights: Floats | None) -> Floats:
    """Scale each group's weights to add up to Kish's effective size, lest the likelihood overstate its precision."""
    if weights is None:
        return np.ones(groups.size)
    sums, squares = (np.bincount(groups + 1, weights**power) for power in (1, 2))
    return weights * (sums / np.where(squares > 0, squares, 1))[groups + 1]
