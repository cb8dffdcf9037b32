"""Which reader opens which file, and the options that apply to it."""

from collections.abc import Callable

from .delimited import read_delimited
from .r_files import read_r
from .request import Request, Table
from .statistical import read_parquet, read_statistical
from .workbook import read_workbook

READERS: dict[str, tuple[Callable[[Request], Table], tuple[str, ...]]] = {
    suffix: (reader, options)
    for suffixes, reader, options in (
        ((".csv", ".tsv", ".txt", ".tab"), read_delimited, ("header_row", "decimal", "encoding")),
        ((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook, ("sheet", "header_row", "decimal")),
        ((".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"), read_statistical, ("encoding",)),
        ((".rdata", ".rda"), read_r, ("sheet",)),
        ((".rds",), read_r, ()),
        ((".parquet",), read_parquet, ()),
    )
    for suffix in suffixes
}
