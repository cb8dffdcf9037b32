"""From a table to its responses, in two steps: choose the people and columns, and then code their answers.

Nothing here doubts a value. For a user's own table, `checks.stage` does that between the two steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from dif_widgets.errors import DataError, counted, listing, quoted
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Floats, Ints

from .columns.codebook import remarks_of
from .columns.column import Column
from .disclosure import MIN_SHOWN, shown
from .notes import Note, Topic
from .people.groups import Groups, code_groups
from .people.ledger import Drop, complete_rows
from .people.survey import survey_design, survey_notes
from .ratings import consistent_ratings
from .readers.frames import as_pandas
from .responses import Responses, read_columns
from .scoring.key_matching import key_notes, read_keys
from .scoring.key_rows import without_key_row
from .scoring.keys import Key
from .scoring.scored_items import score_items
from .shapes.long import one_row_each
from .shapes.persons import count_people, people_of


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The columns and people that a spec picks from a table, before any answer is coded."""

    spec: Spec
    given: pd.DataFrame
    data: pd.DataFrame  # with a row for each person, if `given` was long
    columns: dict[str, Column]
    keys: dict[str, Key]
    rows: Ints
    drops: tuple[Drop, ...]
    groups: Groups

    @property
    def unkeyed(self) -> list[Column]:
        """Return the examined columns that no key scores."""
        return [self.columns[name] for name in self.spec.examined if name not in self.keys]


def select(spec: Spec, table: pd.DataFrame) -> Selection:
    """Find the spec's columns, keys and groups in a table, and the rows that are complete enough to analyse."""
    table = as_pandas(table)
    if table.empty:
        raise DataError("The data have no rows.")
    given = table.copy(deep=False)
    data = one_row_each(spec, given)
    columns = without_key_row(spec, read_columns(spec, data))
    keys = read_keys(spec, data, columns)
    everyone = code_groups(spec, columns)
    rows, drops = complete_rows(spec, columns, everyone)
    groups = everyone.take(rows)
    people = people_of(spec, columns) if spec.named("occasion") else None
    _check_sizes(groups, None if people is None else people[rows], drops)
    return Selection(
        spec=spec, given=given, data=data, columns=columns, keys=keys, rows=rows, drops=drops, groups=groups
    )


def responses_of(selection: Selection) -> Responses:
    """Code the chosen people's answers, scores and sampling design."""
    spec, columns, rows = selection.spec, selection.columns, selection.rows
    survey, cluster = survey_design(spec, columns, rows), spec.named("cluster")
    items, blank_notes = score_items(spec, columns, selection.keys, rows)
    responses = Responses(
        **vars(selection),
        items=items,
        scores={name: _ability(columns[name], rows, spec.trait) for name in spec.named("ability")},
        clusters=_clusters(columns[cluster[0]], rows) if cluster else None,
        survey=survey,
        notes=(
            *(Note(remark, Topic.DATA) for remark in remarks_of(selection.data)),
            *_spelling_notes(columns, _one_row_a_person(spec, columns, rows)),
            *survey_notes(survey),
            *key_notes(selection.keys, rows),
            *blank_notes,
        ),
    )
    return consistent_ratings(responses) if spec.named("rater") else responses


def unchecked_responses(spec: Spec, table: pd.DataFrame) -> Responses:
    """Read a table that needs no checks: it is simulated, or is a part of one that has passed them."""
    return responses_of(select(spec, table))


def _check_sizes(groups: Groups, people: Ints | None, drops: Sequence[Drop]) -> None:
    for name, size in zip(groups.names, count_people(groups.codes, people, len(groups.names)), strict=True):
        if size < MIN_SHOWN:
            lost = listing(f"{drop.rows:,} by {quoted(drop.column or drop.reason)}" for drop in drops) or "none"
            has = counted(size, "complete row") if people is None else counted(size, "person", "people")
            raise DataError(
                f"The group {quoted(name)} has {has}. Rows dropped: {lost}. Results on under {MIN_SHOWN} people would "
                "expose them, so leave the group out or merge it with another.",
                "focal",
            )


def _ability(column: Column, rows: Ints, trait: str) -> Floats:
    scores = column.measure(rows)
    if np.ptp(scores) == 0:
        raise DataError(f"{quoted(column.name)} is constant ({scores[0]:g}), so it cannot measure {trait}.", "ability")
    return scores


def _clusters(column: Column, rows: Ints) -> Ints:
    clusters = column.levels.codes[rows].astype(np.int64)
    name = quoted(column.name)
    sizes = np.bincount(clusters)
    if np.count_nonzero(sizes) == 1:
        raise DataError(f"{name} has one value, so there is only one cluster. At least 2 are needed.", "cluster")
    if sizes.max() == 1:
        fix = "Choose a column that people share, such as a school or a region."
        raise DataError(f"Every cluster in {name} has one row, so it looks like an ID. {fix}", "cluster")
    return clusters


def _one_row_a_person(spec: Spec, columns: dict[str, Column], rows: Ints) -> Ints:
    people = people_of(spec, columns)
    return rows if people is None else rows[np.unique(people[rows], return_index=True)[1]]


def _spelling_notes(columns: dict[str, Column], rows: Ints) -> tuple[Note, ...]:
    """Return notes on the spellings that were merged. A value is quoted only if enough analysed people share it."""
    notes = []
    for column in columns.values():
        if not column.stored_as_numbers and (merged := column.levels.merged):
            sizes = column.counts(rows)
            shared = set() if column.field in ("person", "rater") else set(compress(column.levels.values, shown(sizes)))
            pairs = [f"{quoted(variant)} as {quoted(usual)}" for variant, usual in merged if usual in shared]
            reading = f", which reads {listing(pairs, 4)}" if pairs else ""
            notes.append(Note(f"In {quoted(column.name)}, letter case was ignored{reading}.", Topic.DATA))
    return tuple(notes)
