"""What the user has said about the answers, and which kind of item that makes a column."""

from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.names import Level
from dif_widgets.options.base import Chosen, Spec
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Floats

# With more distinct answers than this, an item is continuous unless it is declared ordinal.
MAX_ORDINAL = 10
MAX_DECLARED_ORDINAL = 30


@dataclass(frozen=True, kw_only=True)
class Coding:
    """What the user has said about the answers."""

    target: tuple[Level, ...]
    other: tuple[Level, ...]
    order: tuple[Level, ...]
    kind: Kind | None
    kinds: tuple[Kind, ...]  # that the workflow can model
    shared: bool = False  # by several items, each of which takes what fits it
    takes_key: bool = False

    @classmethod
    def of(cls, spec: type[Spec], chosen: Chosen, shared: bool) -> "Coding":
        target, other, order = (as_tuple(chosen.get(name)) for name in ("target", "other", "order"))
        kind = Kind(chosen["kind"]) if chosen.get("kind") else None
        keyed = "key" in spec.option_names()
        return cls(target=target, other=other, order=order, kind=kind, kinds=spec.kinds, shared=shared, takes_key=keyed)

    def kind_of(self, column: Column, answers: Floats) -> Kind:
        """Return the kind of item that a column is, from its distinct answers as numbers, with NaN for each word."""
        if self.kind:
            return self.kind
        if self.order:
            return Kind.ORDINAL
        return Kind.BINARY if self.for_item(column, answers).target else self._unprompted(column, answers)

    def for_item(self, column: Column, answers: Floats) -> "Coding":
        """Return one item's coding: the shared targets that it holds. A score takes none, unless `other` names some."""
        if not (self.shared and self.target):
            return self
        target, other = (tuple(filter(column.level_indices, values)) for values in (self.target, self.other))
        unprompted = self._unprompted(column, answers)
        if unprompted == Kind.CONTINUOUS and not (other or self.kind):
            target = ()
        # A rating with no target among items that have one is a slip, which coding it will name.
        return self if unprompted == Kind.ORDINAL and not target else replace(self, target=target, other=other)

    def _unprompted(self, column: Column, answers: Floats) -> Kind:
        answers = answers if column.continuous else np.unique(answers, equal_nan=False)
        if answers.size > MAX_ORDINAL:
            return Kind.CONTINUOUS
        if answers.size <= 2 or not (column.ordered or np.isfinite(answers).all()):
            return Kind.BINARY
        stepped = column.ordered or not (answers % 1).any()
        return Kind.ORDINAL if stepped and Kind.ORDINAL in self.kinds else Kind.CONTINUOUS


def scored_from_zero(answers: Floats) -> bool:
    """Return whether there are two answers such as 0/1 or 0/2, of which the higher is plainly the target."""
    return answers.size == 2 and answers.min() == 0
