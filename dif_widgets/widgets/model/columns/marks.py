"""What the choices say that each of a column's values means.

A mark is such a meaning: focal, missing, a rating's step and so on. Values go by their index in the column's levels.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dif_widgets.api.specs import PublicSpec
from dif_widgets.data.checks.stray_answers import no_options
from dif_widgets.data.checks.suspects import AMOUNTS, suspects
from dif_widgets.data.columns.column import Column
from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.scoring import coding
from dif_widgets.data.scoring.multiple_marks import Options, is_a_set
from dif_widgets.data.scoring.word_scales import usual_order
from dif_widgets.names import Level, fold
from dif_widgets.options.base import ALL_ITEMS
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import groupings_in, has_no_reference, holds_amounts, must_name_groups, said_of
from dif_widgets.options.kinds import Kind
from dif_widgets.options.scoring import points_in
from dif_widgets.stats.arrays import Ints

from .groupings import SIDES

# A column with more values than this lists only the ones that need a decision.
MAX_LISTED = {"group": 200, "item": 30}
MAX_LISTED_OTHER = 12
MAX_SUSPECTS = 50
MISSING = {"missing": "Missing"}


@dataclass(frozen=True, kw_only=True)
class ValueMarks:
    workflow: type[PublicSpec]
    choices: Mapping[str, Any]
    column: Column

    @property
    def role(self) -> str:
        """Return the column's role, or “bands” for a grouping whose values are amounts and not groups."""
        return "bands" if holds_amounts(self.choices, self.column.name) else self.column.field or ""

    @property
    def values(self) -> list[Level]:
        return self.column.levels.values

    @property
    def one_of_several(self) -> bool:
        """Return whether the column is one of several tasks, which share the options about answers."""
        examined = self.choices.get("item" if "item" in self.workflow.roles() else "score")
        return self.role == "item" and len(as_tuple(examined)) > 1

    @property
    def keyed(self) -> bool:
        """Return whether a key scores the column, or every item if the column stands for them all."""
        items = as_tuple(self.choices.get("items"))
        if self.column.name != ALL_ITEMS:
            items = (self.column.name,) if self.role == "items" else ()
        key = set(map(fold, self.choices.get("key") or ()))
        return bool(items) and (bool(self.choices.get("key_row")) or key.issuperset(map(fold, items)))

    @property
    def counts(self) -> Ints:
        return self.column.levels.counts

    def declared(self, option: str) -> tuple[Level, ...]:
        if option in SIDES:
            return as_tuple(said_of(self.choices.get(option), (self.column.name,)))
        if option not in ("missing", "valid"):
            return as_tuple(self.choices.get(option))
        by_column = self.choices.get(option, {})
        keys = {fold(self.column.name), ALL_ITEMS} if self.role == "items" else {fold(self.column.name)}
        return tuple(dict.fromkeys(code for name, codes in by_column.items() if fold(name) in keys for code in codes))

    def _indices(self, option: str) -> list[int]:
        return [index for value in self.declared(option) for index in self.column.level_indices(value)]

    @cached_property
    def suspects(self) -> list[int]:
        """Return the values that the analysis would stop on, now or with nothing marked, and words among numbers."""
        key = {fold(item): list(points_in(said)) for item, said in self.choices.get("key", {}).items()}
        every = {answer for answers in key.values() for answer in answers}
        own = every if self.column.name == ALL_ITEMS else key.get(fold(self.column.name), ())
        named = {index for answer in own for index in self.column.level_indices(answer)}
        found = no_options(Options(self.column, all(map(is_a_set, own))), every) if self.keyed else self._odd_values()
        return [index for index in found if index not in named][:MAX_SUSPECTS]

    def _odd_values(self) -> list[int]:
        numbers = self.column.level_numbers
        odd = np.zeros(numbers.size, dtype=bool)
        for missing in {(), self.declared("missing")}:
            for value in suspects(self.column, missing):
                odd[self.column.level_indices(value)] = True
        words = ~np.isfinite(numbers)
        words[words] = [not any(map(str.isdigit, str(self.values[index]))) for index in np.flatnonzero(words)]
        among_numbers = self.role in AMOUNTS and self.counts[words].sum() < self.counts.sum() / 2
        return np.flatnonzero(odd | (words & among_numbers)).tolist()

    @property
    def undecided(self) -> list[int]:
        decided = {index for option in ("missing", "valid", *self.own_options) for index in self._indices(option)}
        return [index for index in self.suspects if index not in decided]

    @property
    def own_options(self) -> tuple[str, ...]:
        if self.keyed:
            return ()
        return {"group": ("focal", "reference"), "item": ("target", "other", "order")}.get(self.role, ())

    @cached_property
    def answers(self) -> list[int]:
        """Return the values that are neither missing nor in doubt."""
        aside = {*self._indices("missing"), *self.undecided}
        return [index for index in range(len(self.values)) if index not in aside]

    @property
    def kind(self) -> str:
        """Return the chosen kind of item, or the one that the analysis would take it for."""
        if self.usual_order and not self.choices.get("kind"):
            return Kind.ORDINAL
        said = coding.Coding.of(self.workflow, self.choices, shared=self.one_of_several)
        return said.kind_of(self.column, self.column.level_numbers[self.answers])

    @property
    def ranked_by_hand(self) -> bool:
        """Return whether the user orders the item's steps: it is a rating in words, or its order has been given."""
        if self.role != "item" or self.keyed or self.kind != Kind.ORDINAL:
            return False
        in_order = self.column.ordered or np.isfinite(self.column.level_numbers[self.answers]).all()
        return not in_order or bool(self.choices.get("order"))

    @cached_property
    def usual_order(self) -> list[int]:
        """Return the answers in the order of a usual scale in words, if they are one and nothing has been said."""
        if self.role != "item" or self.keyed or self.column.stored_as_numbers or self.column.ordered:
            return []
        if self.choices.get("order") or self.declared("target") or Kind.ORDINAL not in self.workflow.kinds:
            return []
        answers = self.answers if len(self.answers) <= MAX_LISTED["item"] else []
        return [answers[at] for at in usual_order([self.values[index] for index in answers]) or ()]

    @property
    def order(self) -> list[int]:
        ranked = dict.fromkeys([*self._indices("order"), *self.usual_order, *self.answers])
        return [index for index in ranked if index in self.answers]

    @property
    def order_unconfirmed(self) -> bool:
        """Return whether an order is on show that is only proposed, or only alphabetical."""
        proposed = self.usual_order and self.choices.get("kind") in (None, Kind.ORDINAL)
        return bool(proposed or (self.ranked_by_hand and not self.choices.get("order")))

    @property
    def offered(self) -> dict[str, str]:
        """Return the marks on offer for this column, with their labels."""
        if self.role == "group" and (self.column.name,) not in groupings_in(self.choices):  # it is only crossed
            return {"": "A group"} | MISSING
        if self.role == "group" and has_no_reference(self.choices):
            return {"": "Leave out", "focal": "Compare"} | MISSING
        if self.role == "group":
            return {"": "Leave out", "focal": "Focal group", "reference": "Reference group"} | MISSING
        if self.keyed:
            return {"": "Choose…", "valid": "An answer"} | MISSING
        if self.role == "item" and self.kind == Kind.BINARY:
            return {"": "Choose…", "target": "Answer of interest", "other": "Another answer"} | MISSING
        if self.ranked_by_hand:
            steps = {str(step): f"Step {step + 1}" for step in range(len(self.answers))}
            return steps | {"0": "Step 1 (lowest)"} | MISSING
        return {"": "Choose…", "valid": "Real value"} | MISSING

    @property
    def listed(self) -> list[int]:
        a_score = self.role == "item" and self.column.name != ALL_ITEMS and self.kind == Kind.CONTINUOUS
        if len(self.values) <= (MAX_LISTED_OTHER if a_score else MAX_LISTED.get(self.role, MAX_LISTED_OTHER)):
            return list(range(len(self.values)))
        return sorted(
            {*self.suspects, *(index for name in ("missing", *self.own_options) for index in self._indices(name))}
        )

    @cached_property
    def marked(self) -> dict[int, str]:
        """Return the present mark of each listed value, including the marks that go without saying."""
        offered = self.offered
        marks = dict.fromkeys(self.listed, "valid" if "valid" in offered else "") | dict.fromkeys(self.undecided, "")
        if self.ranked_by_hand:
            marks |= {index: str(step) for step, index in enumerate(self.order)}
        for option in offered.keys() & {*self.own_options, "missing"}:
            marks |= dict.fromkeys(self._indices(option), option)
        if "focal" in offered and not must_name_groups(self.choices):
            return marks | self._usual_sides(marks)
        if "reference" in offered:
            return marks | self._the_one_left(marks, "focal", "reference")
        if "target" in offered:
            return marks | (self._the_one_left(marks, "target", "other") or self._ones_and_zeros(marks))
        return marks

    def _unmarked(self, marks: dict[int, str]) -> list[int]:
        return [index for index in self.answers if not marks.get(index)]

    def _the_one_left(self, marks: dict[int, str], given: str, opposite: str) -> dict[int, str]:
        left, used = self._unmarked(marks), set(marks.values())
        return {left[0]: opposite} if len(left) == 1 and given in used and opposite not in used else {}

    def _ones_and_zeros(self, marks: dict[int, str]) -> dict[int, str]:
        """Return marks that make 1 the answer of interest and 0 the other, unless another answer is named."""
        if len(self.answers) != 2 or (self.declared("target") and not self.one_of_several):
            return {}
        left, numbers = self._unmarked(marks), self.column.level_numbers
        if not coding.scored_from_zero(numbers[left]):
            return {}
        return {index: "target" if numbers[index] else "other" for index in left}

    def _usual_sides(self, marks: dict[int, str]) -> dict[int, str]:
        """Return the analysis's default marks: the largest group is the reference, and the rest are focal."""
        # A rarer value must not enter the spec, which the report prints.
        left = [index for index in marks if not marks[index] and self.counts[index] >= MIN_SHOWN]
        usual = {} if "focal" in marks.values() else dict.fromkeys(left, "focal")
        real = [index for index in left if index not in self.undecided]  # a missing code is never the reference
        if real and "reference" in self.offered and "reference" not in marks.values():
            usual[real[int(self.counts[real].argmax())]] = "reference"
        return usual
