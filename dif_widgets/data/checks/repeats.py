"""Noticing that one person fills several rows, when no `person` was named.

Relatives and classmates resemble each other, but only a person's own rows are the same. So the evidence is always
sameness, and more of it than different people could show by chance.

The unused columns that are searched for an ID are the first three, the last, and up to twelve that are named like one.
Nothing stops for people who are themselves the `cluster` or `psu`, for a `cluster` that is named like an item, or for
repeats too few to change a standard error by 5%.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.data.columns.column import Column, row_numbers
from dif_widgets.data.columns.identifiers import names_a_person, names_an_item, names_an_occasion, possible_identifiers
from dif_widgets.data.shapes.persons import other_shapes
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Ints, Keys

from .shared_values import NEARLY_ALL, SharedValues, row_hashes, unnatural_size

# Of more rows than this, a part is looked at first.
FEW_ROWS = 20_000
MAX_SEARCHED = 200
NO_ROWS: Ints = np.empty(0, dtype=np.int64)
INSIST = "If the rows are all different people, say so (`distinct_people`)."


@dataclass(frozen=True, kw_only=True)
class SuspectRows:
    """Rows under suspicion, with their columns sorted by what they say of a person."""

    data: pd.DataFrame
    rows: Ints
    groups: Ints
    scores: list[Column]  # on which relatives differ: ability or, without it, the answers
    background: list[Column]
    units: list[Column]  # the clusters or sampling units, within which the analysis allows for likeness

    @cached_property
    def traits(self) -> Keys:
        return row_hashes([*self.scores, *self.background], self.rows)

    def same_within_units(self, values: Keys) -> bool:
        """Return whether these values, one for each row, are true of whole clusters or sampling units."""
        return any(SharedValues.of(column.codes[self.rows]).mostly_share(values) for column in self.units)

    def shared_values(self, index: int) -> SharedValues | None:
        """Return which rows share a value in this column, or None if it cannot hold IDs."""
        values = self.data.iloc[:, index].take(self.rows)
        if values.dtype.kind in "bmMc" or values.dtype.type in (list, dict):
            return None
        if values.dtype.kind == "f":
            numbers = values.to_numpy(dtype=float, na_value=np.nan)
            known = numbers[~np.isnan(numbers)]  # R's NA is a NaN that warns when it is computed with
            return SharedValues.of(numbers) if np.array_equal(known, np.floor(known)) else None
        return SharedValues.of(values.astype("str") if values.dtype == object else values)


@dataclass(frozen=True, kw_only=True)
class Identifier:
    name: str
    shared: SharedValues


def refuse_repeats(spec: Spec, data: pd.DataFrame, columns: dict[str, Column], rows: Ints, groups: Ints) -> None:
    """Stop if the same people seem to fill several of these rows. `groups` has the group of each of the rows."""
    if spec.person is not None or spec.distinct_people:
        return
    # Items as the clusters are the model of Swanson and others (2002), which has a row for each answer by design.
    if any(map(names_an_item, spec.named("cluster"))):
        return
    scores = spec.named("ability") or spec.examined
    sample = SuspectRows(
        data=data,
        rows=rows,
        groups=groups,
        scores=[columns[name] for name in scores],
        background=[column for name, column in columns.items() if name not in (*scores, *spec.examined)],
        units=[columns[name] for name in (*spec.named("cluster"), *spec.named("psu"))],
    )
    names = data.columns.tolist()
    used = {column.series.name for column in columns.values()}
    found = _identifier(sample, [index for index in possible_identifiers(names) if names[index] not in used])
    copies = NO_ROWS if found else _copies(sample, list(columns.values()))
    if copies.size:  # now it is worth searching every column for the one that says who is who
        found = _identifier(sample, [index for index, name in enumerate(names[:MAX_SEARCHED]) if name not in used])
    elif not found:
        return
    # An analysis whose clusters are the people themselves has allowed for their repeats.
    if not sample.same_within_units(found.shared.codes if found else row_hashes(sample.scores, rows)):
        raise _shown_by_identifier(spec, sample, found) if found else _shown_by_copies(sample, copies)


def _shown_by_copies(sample: SuspectRows, copies: Ints) -> DataError:
    return DataError(
        f"The same people seem to fill several rows, such as {row_numbers(copies)}: far more rows are copies of "
        f"each other in {listing((quoted(column.name) for column in sample.scores), 4)} than different people would "
        "give. Counting them all would invent DIF. Keep one row for each person, or name the column that identifies "
        f"people (`person`). {INSIST}",
        "person",
    )


def _shown_by_identifier(spec: Spec, sample: SuspectRows, identifier: Identifier) -> DataError:
    name, shared = identifier.name, identifier.shared
    example = sample.rows[shared.codes == np.argmax(shared.agreeing(sample.groups))]
    return DataError(
        f"The same people seem to fill several rows: {quoted(name)} has only {np.count_nonzero(shared.sizes):,} "
        f"different values in {sample.rows.size:,} rows, and is the same in {row_numbers(example)}, for example. "
        "Counting each row as a person would invent DIF. Name that column as the one that identifies people "
        f"(`person`). {other_shapes(spec)} {INSIST}",
        "person",
    )


def _identifier(sample: SuspectRows, indices: Sequence[int]) -> Identifier | None:
    """Find a column whose repeats keep their group, and either their scores too or a name that says they are people.

    A family's or a school's ID may keep its group, but not its scores. Nor does a person's from one rater to the next,
    which leaves only the names of the columns to tell ratings from relatives.
    """
    part, names = _part(sample), sample.data.columns
    occasions = [index for index in indices if names_an_occasion(names[index])]
    for index in indices:
        in_part = part.shared_values(index)
        if in_part is None or not in_part.mostly_share(part.groups):
            continue
        named_as_people = names_a_person(names[index]) or any(
            _once_each(in_part, part.shared_values(at)) for at in occasions
        )
        shared = sample.shared_values(index) if named_as_people or in_part.mostly_share(part.traits) else None
        if shared is None:
            continue
        keeps_group = named_as_people and shared.determine(sample.groups)
        if keeps_group or _keeps_own_scores(sample, shared):
            return Identifier(name=str(names[index]), shared=shared)
    return None


def _keeps_own_scores(sample: SuspectRows, shared: SharedValues) -> bool:
    """Return whether rows with one ID share their scores. Scores that a whole cluster shares identify nobody."""
    if not shared.mostly_share(sample.traits):
        return False
    scores = row_hashes(sample.scores, sample.rows)
    return shared.determine(scores) and not sample.same_within_units(scores)


def _part(sample: SuspectRows) -> SuspectRows:
    """Return a random part of the rows, if there are many.

    Among 30 sqrt(n) random rows, the least harmful number of repeats is expected to leave 45 pairs.
    """
    size = sample.rows.size
    if size <= FEW_ROWS:
        return sample
    kept = np.sort(np.random.default_rng(0).choice(size, int(30 * np.sqrt(size)), replace=False))
    return replace(sample, rows=sample.rows[kept], groups=sample.groups[kept])


def _once_each(people: SharedValues, occasions: SharedValues | None) -> bool:
    """Return whether hardly anyone meets the same occasion twice, although the occasions recur."""
    if occasions is None or 2 * np.count_nonzero(occasions.sizes) > occasions.codes.size:
        return False
    pairs = pd.unique(people.codes * occasions.sizes.size + occasions.codes).size
    first_rows = np.count_nonzero(people.sizes)  # which cannot repeat anything
    return bool(pairs - first_rows > NEARLY_ALL * (people.codes.size - first_rows))


def _copies(sample: SuspectRows, used: list[Column]) -> Ints:
    """Return some rows of one person, if the used columns alone show that people repeat; otherwise none."""
    traits = [*sample.scores, *sample.background]
    for columns in (traits, used) if len(used) > len(traits) else (used,):
        rows = _some_patterns(columns, sample.rows)
        shared = SharedValues.of(row_hashes(columns, rows))
        if size := unnatural_size(shared.sizes):
            return rows[shared.codes == np.argmax(shared.sizes == size)]
    if len(sample.background) < 2:
        return NO_ROWS
    # Rows with the same scores that also share two further facts, of which the scores could explain only one.
    rows = _some_patterns(sample.scores, sample.rows)
    shared = SharedValues.of(row_hashes(sample.scores, rows))
    if all(shared.determine(row_hashes([column], rows)) for column in sample.background):
        return rows[shared.codes == np.argmax(shared.sizes)]
    return NO_ROWS


def _some_patterns(columns: Sequence[Column], rows: Ints) -> Ints:
    """Thin out many rows, keeping each with all its copies: every column in turn keeps about half of its values."""
    for column in columns:
        if rows.size <= FEW_ROWS:
            break
        keys = row_hashes([column], rows) if column.continuous else column.levels.codes.take(rows)
        odd = keys & 1 == 1
        rows = rows.compress(odd if 2 * np.count_nonzero(odd) > odd.size else ~odd)
    return rows
