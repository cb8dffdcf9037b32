import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import dif_widgets as dw
from dif_widgets.data.readers.frames import as_pandas, is_table

COLUMNS = {"sex": ["F", None, "M"], "score": [1, 2, None]}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_every_kind_of_table_gives_the_same_frame(make):
    assert is_table(make(COLUMNS))
    pd.testing.assert_frame_equal(as_pandas(make(COLUMNS)), pd.DataFrame(COLUMNS))


def test_a_polars_enum_keeps_its_order():
    size = as_pandas(pl.DataFrame({"size": ["large", "small"]}, schema={"size": pl.Enum(["small", "large"])}))["size"]
    assert (size.cat.ordered, size.cat.categories.tolist()) == (True, ["small", "large"])


@pytest.mark.parametrize("thing", [COLUMNS, "data.csv", None, pd.Series([1]), pl.Series([1])])
def test_what_is_no_table_is_refused(thing):
    assert not is_table(thing)
    with pytest.raises(dw.DataError, match=f"not a {type(thing).__name__}"):
        as_pandas(thing)


def test_a_lazy_query_that_fails_is_refused():
    with pytest.raises(dw.DataError, match="ColumnNotFoundError"):
        as_pandas(pl.LazyFrame(COLUMNS).select("age"))
