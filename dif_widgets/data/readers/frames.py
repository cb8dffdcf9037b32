"""Tables that are already in memory: pandas, polars and Arrow."""

from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd

from dif_widgets.errors import DataError


def is_table(data: object) -> bool:
    """Return whether an object is a table, by its type alone, so it is safe to ask of every variable in a notebook."""
    kinds = nw.dependencies
    return isinstance(data, pd.DataFrame) or any(
        is_kind(data) for is_kind in (kinds.is_polars_dataframe, kinds.is_polars_lazyframe, kinds.is_pyarrow_table)
    )


def as_pandas(data: Any) -> pd.DataFrame:
    """Return a table as a pandas DataFrame. One that is that already is not copied."""
    if isinstance(data, pd.DataFrame):
        return data
    if not is_table(data):
        raise DataError(
            f"The data must be a pandas DataFrame, or a polars or Arrow table, not a {type(data).__name__}. "
            "dw.read_data opens a file."
        )
    try:
        return nw.from_native(data).lazy().collect().to_pandas()
    except Exception as error:  # such as a lazy query that fails, or two Arrow columns of one name
        raise DataError(f"The table could not be turned into a pandas DataFrame ({type(error).__name__}).") from error
