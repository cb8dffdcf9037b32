"""Every way of finding a column's levels gives what pandas does."""

import numpy as np
import pandas as pd
import pytest

from dif_widgets.data.checks.stage import checked_responses
from dif_widgets.data.columns import levels
from dif_widgets.data.columns.column import Column
from dif_widgets.progress import working_on
from dif_widgets.workflows.screen.options import ScreenSpec

R_NA = np.array([0x7FF00000000007A2], dtype=np.uint64).view(float)
COLUMNS = {
    "with R's NA": pd.Series(np.r_[0, 5, R_NA, 2, 3, R_NA, 3]),
    "bytes from end to end": pd.Series(np.arange(-128, 128).repeat(2)[::-1], dtype="int8"),
    "as many as a byte holds": pd.Series(np.arange(127)),
    "one more": pd.Series(np.arange(128)),
    "with gaps": pd.Series([9, 1, 0, 1, -3, 9] * 5),
    "unsigned": pd.Series([0, 255, 3] * 30, dtype="uint8"),
    "whole, with blanks": pd.Series([2.0, np.nan, -1, 2, 0] * 3),
    "a late fraction": pd.Series([0.0, 1.0] * 10 + [1e-20]),
    "single precision": pd.Series([2**24, 2**24 + 2, np.nan] * 3, dtype="float32"),
    "nullable": pd.Series([3, None, 1, 3], dtype="Int64"),
    "long IDs": pd.Series([2**60 + 1, 2**60, 2**60 + 1]),
    "infinite": pd.Series([0, np.inf, 1, -np.inf]),
    "all blank": pd.Series([np.nan] * 3),
    "truth": pd.Series([True, False, True]),
    "words": pd.Series(["b", None, "a", "c"] * 3 + ["d", "a"]),
}


@pytest.mark.parametrize("batch_rows", [5, 1000])
@pytest.mark.parametrize("name", COLUMNS)
def test_levels_agree_with_pandas(name, batch_rows, monkeypatch):
    monkeypatch.setattr(levels, "BATCH_ROWS", batch_rows)
    series = COLUMNS[name]
    found, (codes, values) = Column(series.to_frame("x"), "x").levels, pd.factorize(series, sort=True)
    assert found.values == values.tolist()
    assert (found.codes - levels.BLANK).tolist() == (codes + 1).tolist()
    assert found.counts.tolist() == series.value_counts().sort_index().tolist()


def test_the_most_people_whose_codes_fit_a_byte():
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (127, 9)), columns=[*"abcdefgh", "sex"])
    spec = ScreenSpec(items=[*"abcdefgh"], group="sex", focal=1, person="id")
    assert checked_responses(spec, data.reset_index(names="id")).size == 127


def test_a_long_file_is_the_same_in_batches_and_can_be_stopped(monkeypatch):
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.integers(0, 2, (60, 9)), columns=[*"abcdefgh", "sex"])
    long = wide.reset_index(names="id").melt(["id", "sex"]).sample(frac=1, random_state=0)
    spec = ScreenSpec(
        items=[*"abcdefgh"], group="sex", focal=1, person="id", long={"item": "variable", "response": "value"}
    )
    monkeypatch.setattr(levels, "BATCH_ROWS", 7)
    pd.testing.assert_frame_equal(checked_responses(spec, long).data[wide.columns], wide)

    clock, stages = iter(range(10**6)), []
    monkeypatch.setattr("dif_widgets.progress.monotonic", lambda: next(clock))
    with working_on(stages.append, "Reading"):
        checked_responses(spec, long)
    assert len(stages) > len(long) / 7
