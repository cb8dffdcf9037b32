"""What each column holds, in brief, for choosing among them. It is quick on thousands of columns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dif_widgets.data.columns.codebook import label_of
from dif_widgets.data.columns.identifiers import looks_like_an_id
from dif_widgets.data.columns.written_scores import as_score
from dif_widgets.data.scoring.multiple_marks import ticked
from dif_widgets.stats.arrays import Floats, Ints

MAX_CELLS = 5_000_000  # past these, an even selection of the rows is described
MIN_ROWS = 1000
MAX_ROWS = 100_000
MAX_WORDS = 6
BARS = 12
BAR_HEIGHT = 10
MAX_PARSED = 50  # of a text column's commonest values, to see whether it holds numbers


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    label: str
    kind: str
    extent: str  # the range of numbers, or the commonest words
    rows: int  # that have a value
    blank_share: float
    distinct: int
    numeric: bool
    holds_ticks: bool  # it holds the options that people ticked, which can combine in many ways
    lowest: float  # NaN for words
    identifier: bool
    bars: list[int]


def described_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return all rows, or a random sample of a large table. Every nth row could fall in step with a long file."""
    most = min(MAX_ROWS, max(MIN_ROWS, MAX_CELLS // max(table.shape[1], 1)))
    if len(table) <= most:
        return table
    return table.take(np.sort(np.random.default_rng(0).choice(len(table), most, replace=False)))


def profiles(table: pd.DataFrame) -> list[Profile]:
    return [_profile(str(name), label_of(table, str(name)), series) for name, series in table.items()]


def _profile(name: str, label: str, series: pd.Series) -> Profile:
    stored_as_numbers = series.dtype.kind in "biuf"
    holds_ticks = False
    if stored_as_numbers:
        numbers = series.to_numpy(dtype=float, na_value=np.nan)
        values, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        numeric, kind, extent = True, _kind_of_numbers(values), _range(values)
        bars = counts if values.size <= BARS else _binned(values, counts)
    else:
        value_counts = series.dropna().astype(str).value_counts()
        value_counts = value_counts[value_counts.index.str.strip() != ""]
        values = np.array([as_score(word) for word in value_counts.index[:MAX_PARSED]])
        counts = value_counts.to_numpy()
        numeric = 2 * counts[:MAX_PARSED][np.isfinite(values)].sum() > counts[:MAX_PARSED].sum()
        kind = "dates" if series.dtype.kind == "M" else "mixed" if numeric else "text"
        holds_ticks = (
            2 * counts[:MAX_PARSED][[bool(ticked(word)) for word in value_counts.index[:MAX_PARSED]]].sum()
            > counts.sum()
        )
        extent = _words(list(value_counts.index[:MAX_WORDS]), counts.size)
        bars = counts[:BARS]
    rows, measured = int(counts.sum()), values[np.isfinite(values)]
    return Profile(
        name=name,
        label=label,
        kind=kind if rows else "empty",
        extent=extent,
        rows=rows,
        blank_share=1 - rows / max(len(series), 1),
        distinct=counts.size,
        numeric=bool(numeric),
        holds_ticks=bool(holds_ticks),
        lowest=float(measured.min()) if measured.size else np.nan,
        identifier=looks_like_an_id(name, rows, counts.size, measured if numeric else None),
        bars=_heights(bars),
    )


def _binned(values: Floats, counts: Ints) -> Ints:
    """Return counts in equal bins. np.histogram refuses a range that is narrow beside its values, as with long IDs."""
    bins = np.interp(values, values[[0, -1]], [0, BARS]).astype(int).clip(0, BARS - 1)
    return np.bincount(bins, counts, BARS).astype(int)


def _kind_of_numbers(values: Floats) -> str:
    if values.size == 2:
        return "two values"
    return "decimals" if (values % 1).any() else "integers"


def _range(values: Floats) -> str:
    ends = (f"{end:.15g}" if end.is_integer() else f"{end:.4g}" for end in values[:1].tolist() + values[-1:].tolist())
    return " to ".join(dict.fromkeys(ends))


def _words(words: list[str], distinct: int) -> str:
    shown = [word[:20] for word in words]
    return f"{distinct:,} values: {', '.join(shown)}…" if distinct > len(words) else ", ".join(sorted(shown))


def _heights(counts: Ints) -> list[int]:
    return np.ceil(BAR_HEIGHT * counts / counts.max(initial=1)).astype(int).tolist()
