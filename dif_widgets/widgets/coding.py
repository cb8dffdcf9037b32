"""Marking a column's values: reads the marks out of the wizard's choices, and turns a new mark into changes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dif_widgets.api.specs import PublicSpec
from dif_widgets.data import coding
from dif_widgets.data.columns import Column
from dif_widgets.data.marks import Options
from dif_widgets.data.strays import no_options
from dif_widgets.data.suspects import AMOUNTS, suspects
from dif_widgets.names import Level, fold
from dif_widgets.options.base import ALL_ITEMS
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import groupings_in, is_audit, said_of
from dif_widgets.stats.arrays import Ints

from .groupings import SIDES, with_sides

# A column with more values than this lists only the ones that need a decision.
MAX_LISTED = {"group": 200, "item": 30}
MAX_LISTED_OTHER = 12
MISSING = {"missing": "Missing"}


def one_or_list(values: list[Any]) -> Any:
    return None if not values else values[0] if len(values) == 1 else values


@dataclass(frozen=True, kw_only=True)
class Coding:
    workflow: type[PublicSpec]
    choices: Mapping[str, Any]
    column: Column

    @property
    def role(self) -> str:
        """A number in bands is an amount, whose values are not groups."""
        return "bands" if self.column.name in self.choices.get("bands", {}) else self.column.field or ""

    @property
    def values(self) -> list[Level]:
        return self.column.levels.values

    @property
    def one_of_several(self) -> bool:
        """Several tasks share the options about answers, and each takes the ones that fit it."""
        examined = self.choices.get("item" if "item" in self.workflow.roles() else "score")
        return self.role == "item" and len(as_tuple(examined)) > 1

    @property
    def keyed(self) -> bool:
        """A key scores the column, or every item if it stands for them all."""
        items = as_tuple(self.choices.get("items"))
        own = items if self.column.name == ALL_ITEMS else [self.column.name] if self.role == "items" else []
        key = set(map(fold, self.choices.get("key") or ()))
        return bool(own) and (bool(self.choices.get("key_row")) or key.issuperset(map(fold, own)))

    @property
    def counts(self) -> Ints:
        return self.column.levels.counts

    def _declared(self, option: str) -> tuple[Level, ...]:
        if option in SIDES:
            return as_tuple(said_of(self.choices.get(option), (self.column.name,)))
        if option not in ("missing", "valid"):
            return as_tuple(self.choices.get(option))
        by_column = self.choices.get(option, {})
        keys = {fold(self.column.name), ALL_ITEMS} if self.role == "items" else {fold(self.column.name)}
        return tuple(dict.fromkeys(code for name, codes in by_column.items() if fold(name) in keys for code in codes))

    def _places(self, option: str) -> list[int]:
        return [place for value in self._declared(option) for place in self.column.places(value)]

    @cached_property
    def suspects(self) -> list[int]:
        """What the analysis would stop on, now or with nothing marked, and stray words among numbers."""
        if self.keyed:
            answers = (answer for said in self.choices.get("key", {}).values() for answer in as_tuple(said))
            return no_options(Options(self.column), answers)
        numbers = self.column.level_numbers
        strays = np.zeros(numbers.size, dtype=bool)
        for missing in {(), self._declared("missing")}:
            strays[[place for value in suspects(self.column, missing) for place in self.column.places(value)]] = True
        words = ~np.isfinite(numbers)
        words[words] = [not any(map(str.isdigit, str(self.values[place]))) for place in np.flatnonzero(words)]
        among_numbers = self.role in AMOUNTS and self.counts[words].sum() < self.counts.sum() / 2
        return np.flatnonzero(strays | (words & among_numbers))[:50].tolist()

    @property
    def undecided(self) -> list[int]:
        decided = {place for option in ("missing", "valid", *self._own_options) for place in self._places(option)}
        return [place for place in self.suspects if place not in decided]

    @property
    def _own_options(self) -> tuple[str, ...]:
        if self.keyed:
            return ()
        return {"group": ("focal", "reference"), "item": ("target", "other", "order")}.get(self.role, ())

    @cached_property
    def _answers(self) -> list[int]:
        aside = {*self._places("missing"), *self.undecided}
        return [place for place in range(len(self.values)) if place not in aside]

    @property
    def kind(self) -> str:
        """The chosen kind of item, or the one that the analysis would take it for."""
        said = coding.Coding.of(self.workflow, self.choices, shared=self.one_of_several)
        return said.kind_of(self.column, self.column.level_numbers[self._answers])

    @property
    def _ranked_by_hand(self) -> bool:
        worded = not (self.column.ordered or np.isfinite(self.column.level_numbers[self._answers]).all())
        return (
            self.role == "item"
            and not self.keyed
            and self.kind == "ordinal"
            and (worded or bool(self.choices.get("order")))
        )

    @property
    def marks(self) -> dict[str, str]:
        """The marks on offer, with their labels."""
        if self.role == "group" and (self.column.name,) not in groupings_in(self.choices):  # it is only crossed
            return {"": "A group"} | MISSING
        if self.role == "group":
            return {"": "Leave out", "focal": "Focal group", "reference": "Reference group"} | MISSING
        if self.keyed:
            return {"": "Choose…", "valid": "An answer"} | MISSING
        if self.role == "item" and self.kind == "binary":
            return {"": "Choose…", "target": "Answer of interest", "other": "Another answer"} | MISSING
        if self._ranked_by_hand:
            steps = {str(step): f"Step {step + 1}{' (lowest)' * (not step)}" for step in range(len(self._answers))}
            return steps | MISSING
        return {"": "Choose…", "valid": "Real value"} | MISSING

    @property
    def listed(self) -> list[int]:
        a_score = self.role == "item" and self.kind == "continuous"
        if len(self.values) <= (MAX_LISTED_OTHER if a_score else MAX_LISTED.get(self.role, MAX_LISTED_OTHER)):
            return list(range(len(self.values)))
        return sorted(
            {*self.suspects, *(place for name in ("missing", *self._own_options) for place in self._places(name))}
        )

    @cached_property
    def marked(self) -> dict[int, str]:
        """The present mark of each listed value, including the marks that go without saying."""
        offered = self.marks
        marks = dict.fromkeys(self.listed, "valid" if "valid" in offered else "") | dict.fromkeys(self.undecided, "")
        if self._ranked_by_hand:
            marks |= {place: str(step) for step, place in enumerate(self._order())}
        for option in offered.keys() & {*self._own_options, "missing"}:
            marks |= dict.fromkeys(self._places(option), option)
        left = [place for place in self._answers if not marks.get(place)]
        first, second = ("focal", "reference") if self.role == "group" else ("target", "other")
        if "focal" in offered and is_audit(self.choices):
            marks |= self._usual_sides(marks)
        elif first in offered and first in marks.values() and second not in marks.values() and len(left) == 1:
            marks[left[0]] = second
        elif (
            first == "target"
            and first in offered
            and (self.one_of_several or not self._declared(first))
            and len(self._answers) == 2
            and coding.scored_from_zero(self.column.level_numbers[left])
        ):
            marks |= {place: first if self.column.level_numbers[place] else second for place in left}
        return marks

    def _usual_sides(self, marks: dict[int, str]) -> dict[int, str]:
        """As in the analysis: unless they are named, the largest group is the reference and the rest are focal."""
        left = [place for place in marks if not marks[place]]
        usual = {} if "focal" in marks.values() else dict.fromkeys(left, "focal")
        if left and "reference" not in marks.values():
            usual[left[int(self.counts[left].argmax())]] = "reference"
        return usual

    def _order(self) -> list[int]:
        return [place for place in dict.fromkeys([*self._places("order"), *self._answers]) if place in self._answers]

    def mark(self, places: list[int], mark: str) -> dict[str, Any]:
        """The changes to the choices that give these values the mark."""
        marks, changes = self.marked | dict.fromkeys(places, mark), {}
        # A workflow with one focal group moves the mark; so does a yes/no item with just two answers.
        audit = self.role == "group" and is_audit(self.choices)
        if audit and mark == "reference":
            marks |= {place: "focal" for place in marks if marks[place] == mark and place not in places}
        two = len(self._answers) == 2 and set(places) <= set(self._answers)
        single = two or (mark == "focal" and self.workflow.max_focal_groups == 1 and not audit)
        pairs = {"focal": "reference", "reference": "focal", "target": "other", "other": "target"}
        if single and mark in pairs:
            swapped = pairs[mark] if two else ""
            movable = self._answers if swapped else [place for place in marks if marks[place] == mark]
            marks |= {place: swapped for place in movable if place not in places}

        def having(option: str) -> list[Level]:
            return [self.values[place] for place in sorted(marks) if marks[place] == option]

        for option in self.marks.keys() & set(self._own_options):
            elsewhere = [
                value for value in self._declared(option) if self.one_of_several and not self.column.places(value)
            ]
            values = [*elsewhere, *having(option)]
            changes[option] = (values or None) if option == "other" else one_or_list(values)
        if audit and changes:
            changes = with_sides(self.choices, (self.column.name,), changes)
        if self._ranked_by_hand:
            order = [place for place in self._order() if place not in places]
            if mark != "missing":
                order[int(mark) : int(mark)] = places
            changes["order"] = [self.values[place] for place in order]
        unlisted = [value for value in self._declared("missing") if not self.column.places(value)]
        real = [self.values[place] for place in self.suspects if marks.get(place) == "valid"]
        return changes | self._for_column("missing", [*having("missing"), *unlisted]) | self._for_column("valid", real)

    def _for_column(self, option: str, codes: list[Level]) -> dict[str, Any]:
        others = {
            name: kept for name, kept in self.choices.get(option, {}).items() if fold(name) != fold(self.column.name)
        }
        return {option: others | {self.column.name: codes}}

    def choose_kind(self, kind: str) -> dict[str, Any]:
        return {"kind": kind, "target": None, "other": None, "order": None}

    @property
    def order_unconfirmed(self) -> bool:
        """Words are listed alphabetically, which is no order to analyse them in unasked."""
        return self._ranked_by_hand and not self.choices.get("order")

    def confirm_order(self) -> dict[str, Any]:
        return {"order": [self.values[place] for place in self._order()]}
