"""Which of a column's codes still mean what they meant in the file.

pandas carries `attrs` through every step, a recode included. So there is one rule: a code keeps its label only if the
rows that hold it now can be shown to have held it in the file. A row is known by a checksum of its other columns, and
by its index where they bear that out. An index alone proves nothing, since it may have been reset.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from dif_widgets.stats.arrays import Bools, Ints

MAX_COMPARED_COLUMNS = 20
SAMPLE_ROWS = 500
# Fewer rows could agree by chance, if another column was recoded too.
MIN_SURE_ROWS = 20


def _hashes(column: pd.Series) -> np.ndarray:
    """Return a hash of each cell that ignores its type: 1, 1.0, "1" and a category 1 are one value."""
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


def _with_hashes(checksums: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(checksums) + hashes


def _among(values: np.ndarray, known: np.ndarray) -> Bools:
    return pd.Index(values).isin(known)  # by hashing, where np.isin would sort


def _sample(rows: int) -> slice:
    return slice(None, None, max(rows // SAMPLE_ROWS, 1))


@dataclass(frozen=True)
class RowChecksums:
    """A checksum of each row, in the file and in the table as it is now."""

    then: np.ndarray
    now: np.ndarray
    columns: pd.DataFrame  # those that went into it, as they are now


class Original:
    """A table as it was read. It shares the table's memory until the user changes that."""

    def __init__(self, data: pd.DataFrame) -> None:
        distinct = data.loc[:, ~data.columns.duplicated(keep=False)] if data.columns.has_duplicates else data
        self.data = distinct.copy(deep=False)
        self.data.attrs = {}
        self._latest: RowChecksums | None = None

    def unchanged_codes(self, data: pd.DataFrame, name: str, codes: list[object]) -> list[bool]:
        """Return, for each code of a column, whether it can be shown to mean in `data` what it did in the file."""
        if name not in self.data.columns:
            return [False] * len(codes)
        then, now = _hashes(self.data[name]), _hashes(data[name])
        held = data[name].notna().to_numpy()  # blanking an answer changes no code's meaning
        same, changed = self._compare(data, name, then, now, held)
        wanted = _hashes(pd.Series(codes, dtype=object))
        if same[held].all():
            return [True] * len(codes)
        kept = _among(wanted, now[same]) & ~_among(wanted, now[changed & held]) | _known_by_count(wanted, then, now)
        if kept[_among(wanted, now)].all() and not changed[held].any():  # an unused code stands or falls with the rest
            return [True] * len(codes)
        return kept.tolist()

    def _compare(
        self, data: pd.DataFrame, name: str, then: np.ndarray, now: np.ndarray, held: Bools
    ) -> tuple[Bools, Bools]:
        """Return which rows surely hold their old code, and which surely do not."""
        present = set(data.columns.drop_duplicates(keep=False).tolist()) - {name}
        others = [other for other in self._variety if other in present][:MAX_COMPARED_COLUMNS]
        rows = self._rows_by_index(data)
        if rows is not None and (then[rows] == now)[held].all() and self._bears_out(data, others, rows):
            return held, ~held  # the usual case, which needs no checksums
        checksums = self._checksums(data, others)
        if rows is not None and np.array_equal(checksums.then[rows], checksums.now):
            return then[rows] == now, then[rows] != now
        pairs = pd.Series(_with_hashes(checksums.then, then), index=checksums.then).drop_duplicates()
        possible = _among(_with_hashes(checksums.now, now), pairs.to_numpy())
        same = possible & _among(checksums.now, pairs.index.drop_duplicates(keep=False))  # where twins share one code
        return same & (same.sum() >= MIN_SURE_ROWS or (same | ~possible).all()), ~possible

    @cached_property
    def _variety(self) -> dict[str, int]:
        """Return the number of different values in a sample of each column that varies, most varied first."""
        counts = {name: np.unique(_hashes(cells)).size for name, cells in self.data[_sample(len(self.data))].items()}
        return {name: counts[name] for name in sorted(counts, key=lambda name: -counts[name]) if counts[name] > 1}

    def _rows_by_index(self, data: pd.DataFrame) -> Ints | None:
        """Return the file's row that has each row's index, or None if there is not exactly one."""
        if not self.data.index.is_unique or data.index.nlevels > 1:
            return None
        rows = self.data.index.get_indexer(data.index)
        return None if (rows < 0).any() else rows

    def _bears_out(self, data: pd.DataFrame, others: list[str], rows: Ints) -> bool:
        """Return whether a sample of the most varied other column, or of one as varied, is the same in these rows."""
        some = _sample(len(data))
        for _, as_varied in groupby(others, key=self._variety.get):
            pairs = [(self.data[other], data[other].iloc[some]) for other in as_varied]
            if any(np.array_equal(_hashes(then.iloc[rows[some]]), _hashes(now)) for then, now in pairs):
                return True
            if any(now.isin(then).all() for then, now in pairs):  # otherwise they were rescaled, and show nothing
                break
        return False

    def _checksums(self, data: pd.DataFrame, others: list[str]) -> RowChecksums:
        """Sum the other columns into a checksum of each row, leaving out any that would make a row the file lacks."""
        latest = self._latest  # a screen asks about many columns of one table
        if latest and (used := list(latest.columns)) and set(used) <= set(others) and data[used].equals(latest.columns):
            return latest
        then, now, used = np.zeros(len(self.data), dtype=np.uint64), np.zeros(len(data), dtype=np.uint64), []
        for other in others:
            longer = _with_hashes(then, _hashes(self.data[other])), _with_hashes(now, _hashes(data[other]))
            if _among(longer[1], longer[0]).all():
                (then, now), used = longer, [*used, other]
                if pd.Index(then).is_unique:
                    break
        columns = data[used]
        columns.attrs = {}
        self._latest = latest = RowChecksums(then, now, columns)
        return latest


def _known_by_count(codes: np.ndarray, then: np.ndarray, now: np.ndarray) -> Bools:
    """Return which codes have a count that no other has, if the column holds the file's values in any order."""
    before, after = (pd.Series(column).value_counts().sort_index() for column in (then, now))
    return np.isin(codes, before.drop_duplicates(keep=False).index) & before.equals(after)
