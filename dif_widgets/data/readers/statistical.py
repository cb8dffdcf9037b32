"""SPSS, Stata, SAS and Parquet: formats that store types, and can load single columns."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat

from dif_widgets.data.columns.codebook import entry_of
from dif_widgets.errors import quoted

from .labelled import describe
from .request import FileTable, Request

MILLISECONDS_A_DAY = 86_400_000
STATA_BATCH_BYTES = 1 << 27
# A date is stored as a count from an origin: by display format, the origin and the count's unit.
_SPSS_DATES = {r"[AEJS]?DATE|YMDHMS": ("1582-10-14", "s")}
_STATA_DATES = {r"%-?t?d": ("1960-01-01", "D"), r"%-?t[cC]": ("1960-01-01", "ms")}
_SAS_DATES = {
    r"DATETIME|DATEAMPM|MDYAMPM|(E|B|IS)8601D[TN]": ("1960-01-01", "s"),
    r"DATE|WEEKDAT|MMDDYY|DDMMYY|YYMMDD|(E|B|IS)8601DA": ("1960-01-01", "D"),
}
_SPSS = partial(pyreadstat.read_sav, user_missing=True), _SPSS_DATES
_READERS: dict[str, tuple[Callable[..., Any], dict[str, tuple[str, str]]]] = {
    ".sav": _SPSS,
    ".zsav": _SPSS,
    ".dta": (pyreadstat.read_dta, _STATA_DATES),
    ".sas7bdat": (pyreadstat.read_sas7bdat, _SAS_DATES),
    ".xpt": (pyreadstat.read_xport, _SAS_DATES),
}


def read_statistical(request: Request) -> FileTable:
    reader, date_formats = _READERS[request.path.suffix.lower()]
    read = partial(reader, str(request.path), encoding=_iconv_name(request.codec), disable_datetime_conversion=True)
    try:
        _, about = read(metadataonly=True)
        names = [about.column_names[at] for at in request.select(about.column_names, about.number_rows)]
        columns = _stata_numbers(request, about, names) if reader is pyreadstat.read_dta else {}
        if rest := [name for name in names if name not in columns]:
            frame, _ = read(usecols=rest, row_limit=request.rows or 0)
            columns |= frame.infer_objects().items()  # whole numbers with a blank among them come as objects
    except pyreadstat.ReadstatError as error:
        if re.search("encoding|character set", str(error)):
            raise request.wrong_encoding() from None
        raise
    encoding = request.codec or about.file_encoding
    entries, assumed = {}, [f"{encoding.upper()} text"] if encoding else []
    for name in names:
        missing = [(span["lo"], span["hi"]) for span in about.missing_ranges.get(name, [])]
        labels = about.column_names_to_labels.get(name), about.variable_value_labels.get(name, {})
        columns[name], entries[name] = describe(columns[name], *labels, missing)
        if request.splits(name) and about.readstat_variable_types[name] == "string":  # ReadStat trims their ends
            columns[name] = columns[name].str.ljust(int(columns[name].str.len().max()))
        shown_as = about.original_variable_types.get(name) or ""
        clock = next((clock for pattern, clock in date_formats.items() if re.match(pattern, shown_as)), None)
        if clock and columns[name].dtype.kind in "if":
            if (dates := _dates(columns[name], *clock)) is not None:
                columns[name] = dates
            else:
                assumed.append(f"{quoted(name)} as numbers, because one of its dates is out of range")
    return FileTable(pd.DataFrame({name: columns[name] for name in names}, copy=False), entries, assumed=assumed)


def _stata_numbers(request: Request, about: Any, names: list[str]) -> dict[str, pd.Series]:
    """Read a Stata file's numeric columns with pandas, where that is possible and pays.

    pandas reads them ten times as fast as ReadStat, but takes no encoding. A preview needs no speed.
    """
    numeric = [name for name in names if about.readstat_variable_types[name] != "string"]
    if request.encoding or request.rows or not (numeric and about.number_rows):
        return {}
    batch_rows = 1 + about.number_rows * STATA_BATCH_BYTES // request.path.stat().st_size
    with (
        warnings.catch_warnings(action="ignore", category=UnicodeWarning),  # about labels, which ReadStat supplies
        pd.read_stata(request.path, convert_dates=False, convert_categoricals=False, iterator=True) as file,
    ):
        own_name = dict(zip(about.column_names, file.variable_labels(), strict=True))
        wanted = [own_name[name] for name in numeric]
        batches = [file.read(batch_rows, columns=wanted) for _ in range(0, about.number_rows, batch_rows)]
    frame = pd.concat(batches, ignore_index=True).set_axis(numeric, axis=1)
    # Stata's bytes would overflow in a user's sums.
    return {name: frame[name].astype(float if frame[name].dtype.kind == "f" else np.int64) for name in numeric}


def _iconv_name(codec: str | None) -> str | None:
    """Return an encoding's name for iconv, with which ReadStat converts text. Python spells some differently."""
    if codec is None:
        return None
    spelled = codec.removesuffix("-sig").replace("_", "-").replace("iso8859", "iso-8859")
    return spelled.replace("mac-roman", "macintosh").upper()


def _dates(counts: pd.Series, origin: str, unit: str) -> pd.Series | None:
    """Return counts from an origin as dates, or None unless all lie in the years 1 to 9999, as Python's dates must."""
    start, millisecond = np.datetime64(origin, "ms"), np.timedelta64(1, "ms")
    elapsed = counts.astype(float) * (pd.Timedelta(1, unit) / millisecond)
    first, last = ((np.datetime64(day) - start) / millisecond for day in ("0001-01-01", "9999-12-31T23:59:59"))
    if not elapsed.dropna().between(first, last).all():
        return None
    dates = pd.Series(start + elapsed.round().to_numpy().astype("timedelta64[ms]"), name=counts.name)
    return dates if (elapsed % MILLISECONDS_A_DAY).any() else dates.dt.date


def read_parquet(request: Request) -> FileTable:
    with pyarrow.parquet.ParquetFile(request.path) as file:
        names = file.schema_arrow.names
        wanted = [names[at] for at in request.select(names, file.metadata.num_rows)]
        if request.rows and file.metadata.num_rows:
            table = pa.Table.from_batches([next(file.iter_batches(request.rows, columns=wanted))])
        else:
            table = file.read(wanted)
    frame = table.to_pandas()
    # A named index is data, such as a cluster; an unnamed one is only the row numbers.
    frame = frame.reset_index(drop=not any(name in wanted for name in frame.index.names))
    return FileTable(frame, {name: entry_of(frame, name) for name in frame.columns})
