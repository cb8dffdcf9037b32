"""Which analyses an audit is made of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dif_widgets.data.checks.suspects import refuse_undeclared
from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.levels import BLANK
from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.people.amounts import halves
from dif_widgets.data.people.groupings import GroupColumn, group_column
from dif_widgets.data.responses import Responses
from dif_widgets.data.shapes.persons import count_people
from dif_widgets.errors import DataError, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.background import MatchingSpec
from dif_widgets.options.base import Spec
from dif_widgets.options.drafts import applicable
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import groupings_in, has_no_reference, is_a_trend, said_of
from dif_widgets.options.occasions import compares_occasions
from dif_widgets.stats.arrays import Bools, Ints
from dif_widgets.stats.latent.trends.shapes import bands_of
from dif_widgets.thresholds import MIN_GROUP

MAX_GROUPS = 100
# More different numbers than this are taken for amounts, unless a group is named.
MAX_UNNAMED_CODES = 10
# Five strata take away about nine tenths of the bias that an amount causes (Cochran, 1968).
STRATA_OF_AN_AMOUNT = 5
RARE = f"Groups of under {MIN_SHOWN} people are neither named nor tested."


@dataclass(frozen=True, kw_only=True, eq=False)
class Grouped:
    """One grouping among the people who can be analysed. A group's code is its index in the column's values."""

    column: GroupColumn
    responses: Responses  # of everyone
    reference: list[int]  # empty where every group is set against the others
    focal: list[int]
    rare: int | None = None  # the focal group that stands for all those too small to be named

    def sizes(self, only: Bools | None = None) -> Ints:
        return _sizes(self.column, self.responses, only)

    @property
    def strata(self) -> Ints:
        """Return, for each row of the data, a code that is the same among people who are equal in this grouping."""
        return self.column.codes

    def too_small(self, only: Bools | None = None) -> dict[int, str]:
        """Return why each focal group that cannot be tested is too small, by its code."""
        sizes = self.sizes(only)
        reference, reasons = int(sizes[self.reference].sum()) if self.reference else MIN_GROUP, {}
        for code in self.focal:
            if code == self.rare:
                reasons[code] = RARE
            elif min(sizes[code], reference) < MIN_GROUP:
                whose = "group" if reference >= MIN_GROUP else "reference group"
                reasons[code] = f"The {whose} has under {MIN_GROUP} people, which is too few to test."
        return reasons

    def batches(self, codes: list[int]) -> list[list[int]]:
        """Split the focal groups into batches of as many as the workflow takes in one analysis."""
        spec = self.responses.spec
        most = 1 if isinstance(spec, MatchingSpec) and spec.matches else spec.max_focal_groups + (not self.reference)
        return [codes[start : start + most] for start in range(0, len(codes), most)]

    def spec(self, codes: list[int]) -> Spec:
        """Return the spec that compares these focal groups. The grouping is no part of its own background."""
        spec, column = self.responses.spec, self.column
        options, own = spec.options(), set(map(fold, column.grouping))
        for name, role in spec.roles().items():
            if role.background:
                options[name] = [other for other in spec.named(name) if fold(other) not in own]
        for name in ("missing", "valid", "labels"):
            options[name] = _by_used_column(spec, name, column)
        options |= self._groups(codes) | {"bands": None, "long": None}
        return type(spec)(**applicable(type(spec), options))

    def _groups(self, codes: list[int]) -> dict[str, Any]:
        focal, reference = ([self.column.values[code] for code in own] for own in (codes, self.reference))
        return {"group": self.column.name, "focal": _one_or_list(focal), "reference": _one_or_list(reference)}


@dataclass(frozen=True, kw_only=True, eq=False)
class Along(Grouped):
    """A grouping that is an amount. Its one analysis reads the amounts themselves."""

    @property
    def known(self) -> Bools:
        """Return which of the analysed rows have an amount."""
        return self.column.codes[self.responses.rows] != BLANK

    @property
    def strata(self) -> Ints:
        column = self.responses.columns[self.column.name]
        strata, rows = np.full(self.column.codes.size, BLANK), np.flatnonzero(self.column.codes != BLANK)
        strata[rows] = bands_of(column.measure(rows), STRATA_OF_AN_AMOUNT)
        return strata

    def _groups(self, codes: list[int]) -> dict[str, Any]:
        return {"group": self.column.name, "focal": None, "reference": None, "compare": None}


def _one_or_list(values: list[Level]) -> Level | list[Level]:
    return values[0] if len(values) == 1 else values


def _by_used_column(spec: Spec, option: str, column: GroupColumn) -> dict[str, Any]:
    """Restate an option for a table that is no longer long, and in which the grouping may have been replaced."""
    said = {fold(name): value for name, value in getattr(spec, option).items()}
    for name in spec.examined if spec.long else ():
        parts = spec.said_about(option, name)
        said[fold(name)] = _merged(parts) if option == "labels" else list(dict.fromkeys(spec.codes(option, name)))
    if column.made:
        said[fold(column.name)] = column.wording if option == "labels" else None
    return said


def _merged(wordings: list[Any]) -> Any:
    pieces = [piece for wording in wordings for piece in as_tuple(wording)]
    titles = [piece for piece in pieces if isinstance(piece, str)]
    values = {code: text for piece in pieces if isinstance(piece, Mapping) for code, text in piece.items()}
    return (titles[-1], values) if titles else values


def _sizes(column: GroupColumn, responses: Responses, only: Bools | None = None) -> Ints:
    kept = slice(None) if only is None else only[responses.rows]
    people = None if responses.people is None else responses.people[kept]
    return count_people(column.codes[responses.rows[kept]] - BLANK, people, len(column.values) + 1)[1:]


def plan(responses: Responses) -> Iterator[Grouped]:
    """Yield each grouping's groups. Unless they are named, the largest is the reference and the rest are focal.

    Of numbered occasions, the first is the reference.
    """
    for grouping in groupings_in(vars(responses.spec)):
        if is_a_trend(vars(responses.spec), grouping[0]):
            column = halves(responses.columns[grouping[0]], responses.rows)
            yield Along(column=column, responses=responses, reference=[0], focal=[1])
            continue
        column = group_column(responses.spec, grouping, responses.columns)
        sizes = _sizes(column, responses)
        focal, reference = (_named(column, responses, option) for option in ("focal", "reference"))
        if set(focal) & set(reference):
            raise DataError(f"A value of {quoted(column.name)} can belong to only one group.", "reference")
        rest = [code for code in np.flatnonzero(sizes).tolist() if code not in {*focal, *reference}]
        all_focal = has_no_reference(vars(responses.spec))
        if not focal:
            _refuse_amounts(responses.spec, column, len(rest) + bool(reference), named=bool(reference) or all_focal)
        if all_focal:
            focal, rest = focal or rest, []
        if not reference and rest and column.numeric and compares_occasions(responses.spec, column.name):
            reference = [min(rest, key=lambda code: float(column.values[code]))]
        if not reference and rest:
            reference = [rest[int(sizes[rest].argmax())]]
            _check_largest(column, responses, reference[0], sizes[reference[0]])
        focal = focal or [code for code in rest if code not in reference]
        if not (focal and (reference or (all_focal and focal[1:]))):
            raise DataError(f"{quoted(column.name)} has fewer than two groups to compare. Leave it out.", "group")
        yield _without_rare_names(Grouped(column=column, responses=responses, reference=reference, focal=focal))


def _check_largest(column: GroupColumn, responses: Responses, code: int, size: int) -> None:
    """Stop if the largest group cannot be the reference: it is too small to name, or may stand for no answer."""
    if size < MIN_SHOWN:
        raise DataError(f"Every group of {quoted(column.name)} has under {MIN_SHOWN} people. Leave it out.", "group")
    members = responses.rows[column.codes[responses.rows] == code]
    for name in column.grouping:
        try:
            refuse_undeclared(responses.spec, responses.columns[name], members)
        except DataError as error:
            opening = f"The largest group of {quoted(column.name)} would be the reference."
            raise DataError(f"{opening} {error} Or name the reference group (`reference`).", error.field) from None


def _without_rare_names(grouped: Grouped) -> Grouped:
    """Return the grouping with the values that too few people share merged into one last group, which is never tested.

    The values themselves go, and not only their names, since each analysis's spec lists them with their labels.
    """
    kept = [code for code, size in enumerate(grouped.sizes()) if size >= MIN_SHOWN or code in grouped.reference]
    column, rare = grouped.column, len(kept)
    if rare == len(column.values):
        return grouped
    renumbered = np.full(len(column.values), rare)
    renumbered[kept] = np.arange(rare)
    name = f"rare values of {column.title}"
    merged = replace(
        column,
        values=[*(column.values[code] for code in kept), name],
        names=[*(column.names[code] for code in kept), name],
        codes=np.where(column.codes == BLANK, BLANK, renumbered[column.codes]),
    )
    focal = sorted(dict.fromkeys(renumbered[grouped.focal].tolist()), key=lambda code: code == rare)
    return replace(grouped, column=merged, reference=renumbered[grouped.reference].tolist(), focal=focal, rare=rare)


def _named(column: GroupColumn, responses: Responses, option: str) -> list[int]:
    """Return the codes of the groups that `focal` or `reference` names, by value or by label."""
    if not (levels := as_tuple(said_of(getattr(responses.spec, option), column.grouping))):
        return []
    if column.made:
        plain = Column(column.added_to(responses.data), column.name, "group", wording=[column.wording])
    else:
        plain = responses.columns[column.name]
    codes = [code for level in levels for code in plain.require(level, ~plain.absent, option)]
    return [list(map(fold, column.values)).index(fold(plain.levels.values[code])) for code in codes]


def _refuse_amounts(spec: Spec, column: GroupColumn, count: int, named: bool) -> None:
    found = f"{quoted(column.name)} has {count:,} different values"
    if column.numeric and count > MAX_UNNAMED_CODES and (count > MAX_GROUPS or not named):
        fix = "Test along them (`trends`), give" if "trends" in spec.option_names() else "Give"
        raise DataError(
            f"{found}, which look like amounts. {fix} cut points (`bands`) or, if the numbers are codes for groups, "
            "name the reference group (`reference`).",
            "bands",
        )
    if count > MAX_GROUPS:
        raise DataError(f"{found}, and at most {MAX_GROUPS} groups can be compared.", "group")
