"""The responses record: the analysed people, with their answers, groups, scores and sampling design."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from dif_widgets.errors import DataError, counted, listing, quoted
from dif_widgets.names import fold
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.calibrated.survey import SurveyDesign

from .checks.repeats import refuse_repeats
from .checks.score_codes import refuse_score_codes
from .checks.suspects import refuse_suspects
from .checks.totals import refuse_totals
from .columns.codebook import remarks_of
from .columns.column import Column
from .columns.levels import BLANK
from .disclosure import MIN_SHOWN, shown
from .notes import Note, Topic
from .people.groups import Groups, code_groups
from .people.ledger import Drop, Loss, complete_rows, ledger
from .people.survey import survey_design, survey_notes
from .readers.frames import as_pandas
from .scoring.items import Item
from .scoring.key_rows import key_row, without_key_row
from .scoring.keys import Key, key_notes, read_keys
from .scoring.scored_items import score_items
from .shapes.long import one_row_each


@dataclass(frozen=True, kw_only=True)
class Responses:
    spec: Spec
    given: pd.DataFrame  # as the user gave it
    data: pd.DataFrame  # with a row for each person, if that was long
    columns: dict[str, Column]
    rows: Ints  # positions in the data; every array here follows them
    drops: tuple[Drop, ...]
    groups: Groups
    items: tuple[Item, ...]
    keys: dict[str, Key]  # of the items that have one
    scores: dict[str, Floats]  # the ability columns
    clusters: Ints | None  # places among the cluster column's levels
    survey: SurveyDesign | None
    notes: tuple[Note, ...]

    @property
    def size(self) -> int:
        return self.rows.size

    def keep(self, kept: Ints, cause: Loss, reason: str) -> "Responses":
        """Like `take`, with the others entered in the ledger."""
        taken = self.take(kept)
        by_group = tuple((self.groups.sizes - taken.groups.sizes).tolist())
        drop = Drop(cause=cause, reason=reason, column="", rows=sum(by_group), by_group=by_group)
        return replace(taken, drops=(*self.drops, drop)) if drop.rows else taken

    def take(self, kept: Ints) -> "Responses":
        """Some of the people, in a new order."""
        return replace(
            self,
            rows=self.rows[kept],
            groups=self.groups.take(kept),
            items=tuple(item.take(kept) for item in self.items),
            scores={name: score[kept] for name, score in self.scores.items()},
            clusters=None if self.clusters is None else self.clusters[kept],
            survey=self.survey.take(kept) if self.survey else None,
        )

    def of_groups(self, codes: Sequence[int]) -> tuple["Responses", Ints]:
        """The reference group and these focal groups alone, and the positions of their members."""
        kept = np.flatnonzero(np.isin(self.groups.codes, [0, *codes]))
        part = self.take(kept)
        return replace(part, groups=part.groups.only(codes), drops=()), kept

    def components(self, names: Sequence[str]) -> Floats:
        """Ability is the sum of these: one score as it is, or a list of them as z-scores."""
        scores = np.array([self.scores[name] for name in names], dtype=float)
        if not isinstance(vars(self.spec)["ability"], str):
            for score in scores:
                score -= score.mean()
                score /= score.std(ddof=1) or 1
        return scores

    @property
    def given_columns(self) -> dict[str, Column]:
        """The columns of the user's own table that were used."""
        present = set(map(fold, self.given.columns))
        names = [*self.columns, *(self.spec.long or {}).values()]
        return {name: Column(self.given, name) for name in names if fold(name) in present}

    @property
    def ledger(self) -> pd.DataFrame:
        return ledger(len(self.data), self.drops)

    @cached_property
    def fingerprint(self) -> str:
        has_key_row = key_row(self.spec, len(self.data)) is not None  # which is blank in `columns`
        whole = read_columns(self.spec, self.data) if has_key_row else self.columns
        return fingerprint(list(whole.values()))


def fingerprint(columns: Sequence[Column]) -> str:
    """A short digest of the used columns that does not depend on the order of the rows."""
    values = pd.DataFrame(dict(enumerate(map(_spelled_alike, columns))), copy=False)
    hashes = pd.util.hash_pandas_object(values, index=False)
    return hashlib.sha256(np.sort(hashes.to_numpy()).tobytes()).hexdigest()[:12]


def _spelled_alike(column: Column) -> Floats | pd.Categorical:
    if column.stored_as_numbers:
        return column.numbers
    return pd.Categorical.from_codes(column.levels.codes - BLANK, pd.Index(["", *map(fold, column.levels.values)]))


def read_columns(spec: Spec, data: pd.DataFrame) -> dict[str, Column]:
    return {
        name: Column(data, name, role, spec.codes("missing", name), spec.said_about("labels", name))
        for name, role in spec.columns.items()
    }


def read_responses(spec: Spec, data: pd.DataFrame) -> Responses:
    data = as_pandas(data)
    if data.empty:
        raise DataError("The data have no rows.")
    given = data.copy(deep=False)
    data = one_row_each(spec, given)
    columns = without_key_row(spec, read_columns(spec, data))
    keys = read_keys(spec, data, columns)
    everyone = code_groups(spec, columns)
    rows, drops = complete_rows(spec, columns, everyone)
    groups = everyone.take(rows)
    _check_sizes(groups, drops)
    refuse_totals(spec, columns, rows)
    refuse_score_codes(spec, [columns[name] for name in spec.examined if name not in keys])
    refuse_suspects(spec, columns, rows, keys)
    refuse_repeats(spec, data, columns, rows, groups.codes)
    survey, cluster = survey_design(spec, columns, rows), spec.named("cluster")
    items, blank_notes = score_items(spec, columns, keys, rows)
    return Responses(
        spec=spec,
        given=given,
        data=data,
        columns=columns,
        rows=rows,
        drops=drops,
        groups=groups,
        items=items,
        keys=keys,
        scores={name: _ability(columns[name], rows) for name in spec.named("ability")},
        clusters=_clusters(columns[cluster[0]], rows) if cluster else None,
        survey=survey,
        notes=(
            *(Note(remark, Topic.DATA) for remark in remarks_of(data)),
            *_spelling_notes(columns, _one_row_a_person(spec, columns, rows)),
            *survey_notes(survey),
            *key_notes(keys, rows),
            *blank_notes,
        ),
    )


def _check_sizes(groups: Groups, drops: Sequence[Drop]) -> None:
    for name, size in zip(groups.names, groups.sizes, strict=True):
        if size < MIN_SHOWN:
            lost = listing(f"{drop.rows:,} by {quoted(drop.column or drop.reason)}" for drop in drops) or "none"
            raise DataError(
                f"The group {quoted(name)} has {counted(size, 'complete row')}. Rows dropped: {lost}. Results on under "
                f"{MIN_SHOWN} people would expose them, so leave the group out or merge it with another.",
                "focal",
            )


def _ability(column: Column, rows: Ints) -> Floats:
    scores = column.measure(rows)
    if np.ptp(scores) == 0:
        raise DataError(f"{quoted(column.name)} is constant ({scores[0]:g}), so it cannot measure ability.", "ability")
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
    if not spec.named("rater"):
        return rows
    return rows[np.unique(columns[spec.named("person")[0]].levels.codes[rows], return_index=True)[1]]


def _spelling_notes(columns: dict[str, Column], rows: Ints) -> tuple[Note, ...]:
    """A value is quoted only if enough of the analysed people share it."""
    notes = []
    for column in columns.values():
        if not column.stored_as_numbers and (merged := column.levels.merged):
            sizes = column.counts(rows)
            shared = set() if column.field in ("person", "rater") else set(compress(column.levels.values, shown(sizes)))
            pairs = [f"{quoted(variant)} as {quoted(usual)}" for variant, usual in merged if usual in shared]
            reading = f", which reads {listing(pairs, 4)}" if pairs else ""
            notes.append(Note(f"In {quoted(column.name)}, letter case was ignored{reading}.", Topic.DATA))
    return tuple(notes)
