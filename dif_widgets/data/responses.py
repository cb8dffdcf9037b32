"""The responses record: the analysed people, with their answers, groups, scores and sampling design."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.names import fold
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.calibrated.survey import SurveyDesign

from .columns.column import Column
from .columns.levels import BLANK
from .notes import Note
from .people.groups import Groups
from .people.ledger import Drop, Loss, ledger
from .scoring.items import Item
from .scoring.key_rows import key_row
from .scoring.keys import Key
from .shapes.persons import count_people, people_of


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
    clusters: Ints | None  # indices among the cluster column's levels
    survey: SurveyDesign | None
    notes: tuple[Note, ...]

    @property
    def size(self) -> int:
        return self.rows.size

    @property
    def weights(self) -> Floats:
        """Return the survey's weights, or ones if there is no survey."""
        return self.survey.weights if self.survey else np.ones(self.size)

    @property
    def losses(self) -> list[Drop]:
        """Return the drops that left people out, which the key's row and a person's repeated rows do not."""
        return [drop for drop in self.drops if drop.cause not in (Loss.REPEAT, Loss.KEY)]

    @cached_property
    def people(self) -> Ints | None:
        """Return each row's person, or None if every row is a different one."""
        people = people_of(self.spec, self.columns)
        return None if people is None else people[self.rows]

    @property
    def headcount(self) -> int:
        """Return how many people there are, each counted once however many ratings or occasions they have."""
        return self.headcount_of(np.ones(self.size, dtype=bool))

    def headcount_of(self, chosen: Bools) -> int:
        return int(chosen.sum()) if self.people is None else np.unique(self.people[chosen]).size

    def headcounts(self, chosen: Bools | slice = slice(None)) -> Ints:
        """Return how many people each group has in the chosen rows. Occasions as groups share their people."""
        people = None if self.people is None else self.people[chosen]
        return count_people(self.groups.codes[chosen], people, len(self.groups.names))

    def keep(self, kept: Ints, cause: Loss, reason: str) -> "Responses":
        """Return the responses of these people, with the others entered in the ledger as dropped."""
        taken = self.take(kept)
        by_group = tuple((self.groups.sizes - taken.groups.sizes).tolist())
        drop = Drop(cause=cause, reason=reason, column="", rows=sum(by_group), by_group=by_group)
        return replace(taken, drops=(*self.drops, drop)) if drop.rows else taken

    def take(self, kept: Ints) -> "Responses":
        """Return the responses of these people, in the given order."""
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
        """Return the responses of the reference group and these focal groups alone, and their members' positions."""
        kept = np.flatnonzero(np.isin(self.groups.codes, [0, *codes]))
        part = self.take(kept)
        return replace(part, groups=part.groups.only(codes), drops=()), kept

    def components(self, names: Sequence[str]) -> Floats:
        """Return the scores that add up to ability: one score as it is, or a list of them as z-scores."""
        scores = np.array([self.scores[name] for name in names], dtype=float)
        if not isinstance(vars(self.spec)["ability"], str):
            for score in scores:
                score -= score.mean()
                score /= score.std(ddof=1) or 1
        return scores

    @property
    def given_columns(self) -> dict[str, Column]:
        """Return the columns of the user's own table that were used."""
        present = set(map(fold, self.given.columns))
        names = [*self.columns, *(self.spec.long or {}).values()]
        return {name: Column(self.given, name) for name in names if fold(name) in present}

    @property
    def ledger(self) -> pd.DataFrame:
        return ledger(len(self.data), self.drops)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_by_name(self._whole_columns)

    def has_fingerprint(self, kept: str) -> bool:
        """Return whether a notebook's fingerprint is of these data. Up to 0.2, it took the columns as chosen."""
        return kept == self.fingerprint or kept == fingerprint(list(self._whole_columns.values()))

    @property
    def _whole_columns(self) -> Mapping[str, Column]:
        has_key_row = key_row(self.spec, len(self.data)) is not None  # which is blank in `columns`
        return read_columns(self.spec, self.data) if has_key_row else self.columns


def fingerprint_by_name(columns: Mapping[str, Column]) -> str:
    """Return a fingerprint that does not depend on the order in which the columns were chosen."""
    return fingerprint([columns[name] for name in sorted(columns, key=fold)])


def fingerprint(columns: Sequence[Column]) -> str:
    """Return a short digest of the used columns that does not depend on the order of the rows."""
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
