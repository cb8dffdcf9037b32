"""Which of a column's codes still mean what they meant in the file.

pandas carries `attrs` through every step, a recode included. A code keeps its meaning if every row that holds it now
held it then. Rows are recognised by their index or, once that is reset, by what they hold in other columns.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.stats.arrays import Bools, Ints

MAX_CANDIDATES = 20
# A few rows could agree by chance, beside a witness that was itself recoded.
MIN_SURE_ROWS = 20
MAX_KEPT_KEYS = 32
SAMPLE_ROWS = 500
# One column may be reverse-coded, or in order by chance, so the columns vote.
DECISIVE_LEAD = 3


def _hashes(column: pd.Series) -> np.ndarray:
    """Equal for equal values, whatever their type: 1, 1.0, "1" and a category 1 are one value."""
    if column.dtype.kind in "biuf":
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isnan(numbers), np.nan, numbers).view(np.uint64)
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:  # cells that hold lists
        codes, distinct = pd.factorize(column.astype(str))
    texts = pd.Series([*map(str, distinct.tolist()), "nan"], dtype=object)
    numbers = pd.to_numeric(texts, errors="coerce")
    is_word = numbers.isna() & (texts != "nan")
    return np.where(is_word, pd.util.hash_array(texts.to_numpy(), categorize=False), _hashes(numbers))[codes]


def checksum(column: pd.Series) -> int:
    return zlib.crc32(_hashes(column).tobytes())


def _combined(keys: np.ndarray | None, column: pd.Series) -> np.ndarray:
    return _hashes(column) if keys is None else pd.util.hash_array(keys) + _hashes(column)


def _spread(rows: int) -> slice:
    return slice(None, None, max(rows // SAMPLE_ROWS, 1))


@dataclass(frozen=True, kw_only=True)
class Match:
    """Rows numbered by what they hold in the witnesses, alike in the original and in the table as it is now."""

    witnesses: dict[str, pd.Series]
    then: Ints
    now: Ints

    def holds_for(self, data: pd.DataFrame, others: list[str]) -> bool:
        """A screen asks about many columns of one table, and can use one match for them all."""
        return bool(self.witnesses) and all(
            name in others and data[name].array.equals(column.array) for name, column in self.witnesses.items()
        )

    def compare(self, then: np.ndarray, now: np.ndarray) -> tuple[Bools, Bools]:
        """The rows that surely hold their old code, and those that surely do not.

        A row's old code is one of those that the original has under the same number.
        """
        codes, distinct = pd.factorize(np.r_[then, now])
        old_pairs = pd.unique(self.then * len(distinct) + codes[: len(then)])
        possible = pd.Index(self.now * len(distinct) + codes[len(then) :]).isin(old_pairs)
        same = possible & (np.bincount(old_pairs // len(distinct))[self.now] == 1)
        if same.sum() < MIN_SURE_ROWS and not (same | ~possible).all():
            same[:] = False
        return same, ~possible


class Original:
    """A table as it was read. It shares the table's memory until the user changes that."""

    def __init__(self, data: pd.DataFrame) -> None:
        distinct = data.loc[:, ~data.columns.duplicated(keep=False)] if data.columns.has_duplicates else data
        self.data = distinct.copy(deep=False)
        self.data.attrs = {}
        self._keys: dict[tuple[str, ...], tuple[pd.Index, Ints]] = {}
        self._last_match: Match | None = None

    def faithful(self, data: pd.DataFrame, name: str, codes: list[object]) -> list[bool]:
        """For each code, whether it can be shown to mean in `data` what it did here."""
        if name not in self.data.columns:
            return [False] * len(codes)
        then, now = _hashes(self.data[name]), _hashes(data[name])
        others = self._candidates(data, name)
        held = data[name].notna().to_numpy()  # blanking an answer changes no code's meaning
        if (rows := self._rows_by_index(data, others)) is None:
            same, changed = self._match(data, others).compare(then, now)
        else:
            same = then[rows] == now
            changed = ~same
        if same[held].all():
            return [True] * len(codes)
        wanted, changed = _hashes(pd.Series(codes, dtype=object)), changed & held
        kept = np.isin(wanted, now[same]) & ~np.isin(wanted, now[changed])
        kept |= _keep_their_counts(wanted, then, now)
        in_use = np.isin(wanted, now)
        if kept[in_use].all() and not changed.any():  # a label that no row uses stands or falls with the rest
            return [True] * len(codes)
        return kept.tolist()

    @cached_property
    def _most_varied_first(self) -> list[str]:
        head = self.data.iloc[_spread(len(self.data))]
        variety = {name: np.unique(_hashes(column)).size for name, column in head.items()}
        return sorted((name for name in variety if variety[name] > 1), key=lambda name: -variety[name])

    def _candidates(self, data: pd.DataFrame, name: str) -> list[str]:
        """The other columns that tell rows apart best."""
        present = set(data.columns.drop_duplicates(keep=False).tolist()) - {name}
        return [other for other in self._most_varied_first if other in present][:MAX_CANDIDATES]

    def _rows_by_index(self, data: pd.DataFrame, others: list[str]) -> Ints | None:
        """Each row's place in the original, unless the other columns show that the index was reset."""
        if not self.data.index.is_unique or data.index.nlevels > 1:
            return None
        rows = self.data.index.get_indexer(data.index)
        if (rows < 0).any():
            return None
        some, lead = _spread(len(data)), 0
        for other in others:
            distinct, places = self._keyed((other,))
            found = distinct.get_indexer(_hashes(data[other].iloc[some]))
            if (found >= 0).all():  # a rescaled column has no say
                lead += 1 if np.array_equal(found, places[rows[some]]) else -1
            if abs(lead) == DECISIVE_LEAD:
                break
        return rows if lead >= 0 else None

    def _keyed(self, names: tuple[str, ...]) -> tuple[pd.Index, Ints]:
        """The distinct combinations of these columns, and each row's place among them."""
        if (found := self._keys.get(names)) is None:
            keys = None
            if names[1:]:
                distinct, places = self._keyed(names[:-1])
                keys = distinct.to_numpy()[places]
            places, distinct = pd.factorize(_combined(keys, self.data[names[-1]]))
            if len(self._keys) >= MAX_KEPT_KEYS:
                self._keys.clear()
            found = self._keys[names] = pd.Index(distinct), places
        return found

    def _match(self, data: pd.DataFrame, others: list[str]) -> Match:
        """A witness is another column that seems unchanged: all its combinations occur in the original."""
        if (last := self._last_match) and last.holds_for(data, others):
            return last
        names: tuple[str, ...] = ()
        keys = None
        places_then = np.zeros(len(self.data), dtype=int)
        places_now = np.zeros(len(data), dtype=int)
        for other in others:
            distinct, places = self._keyed((*names, other))
            found = distinct.get_indexer(longer := _combined(keys, data[other]))
            if (found >= 0).all():
                names, keys, places_then, places_now = (*names, other), longer, places, found
                if len(distinct) == len(self.data):
                    break
        witnesses = {name: pd.Series(data[name].array, copy=True) for name in names}
        self._last_match = match = Match(witnesses=witnesses, then=places_then, now=places_now)
        return match


def _keep_their_counts(codes: np.ndarray, then: np.ndarray, now: np.ndarray) -> Bools:
    """If all the rows are there in another order, a code is known by a count that no other code has."""
    before, after = (pd.Series(column).value_counts().sort_index() for column in (then, now))
    if not before.equals(after):
        return np.zeros(len(codes), dtype=bool)
    return np.isin(codes, before.drop_duplicates(keep=False).index)
