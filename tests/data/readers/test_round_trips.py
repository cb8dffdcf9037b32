"""Any small table comes back from any format as it went in, and any bytes give a table or a ReadError."""

import csv
import gzip
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
import rdata
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import dif_widgets as dw

from .test_r_files import FROM_R, cells

seeded = settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
# Empty lines are dropped, even inside a cell.
WORDS = st.text("abüé ,;|\t\n\"'1.%", max_size=8).map(lambda middle: f"w{middle}z".replace("\n", "\nx"))
KINDS = [st.integers(-(10**6), 10**6), st.integers(-(10**7), 10**7).map(lambda whole: whole / 1000), WORDS]


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 6))
    columns = {"id": list(range(1, rows + 1))}
    for place, kind in enumerate(draw(st.lists(st.sampled_from(KINDS), min_size=1, max_size=4))):
        columns[f"v{place}"] = [draw(kind), *(draw(st.none() | kind) for _ in range(rows - 1))]
    return pd.DataFrame(columns)


@pytest.mark.slow
@seeded
@given(
    table=tables(),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    name=st.sampled_from(["data.csv", "data.csv.gz", "data.csv.zip"]),
)
def test_text_files(table, separator, decimal, encoding, line_end, quoting, name):
    layout = {"sep": separator, "decimal": decimal, "encoding": encoding, "lineterminator": line_end}
    table.to_csv(name, index=False, quoting=quoting, **layout)
    assert cells(dw.read_data(name, decimal=decimal)) == cells(table)
    try:
        outcome = cells(dw.read_data(name))
    except dw.ReadError as error:
        outcome = error.field
    assert outcome in (cells(table), "decimal")


def as_r_column(column):
    return column.astype("string[python]") if column.dtype == "str" else column


WRITERS = {
    "data.xlsx": lambda table, name: table.to_excel(name, index=False),
    "data.sav": pyreadstat.write_sav,
    "data.dta": pyreadstat.write_dta,
    "data.parquet": pd.DataFrame.to_parquet,
    "data.rds": lambda table, name: rdata.write_rds(name, table.apply(as_r_column)),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
@seeded
@given(table=tables())
def test_formats_that_store_types(name, table):
    WRITERS[name](table, name)
    # SPSS and Stata have no blank for text but the empty string.
    assert cells(dw.read_data(name).replace("", None)) == cells(table)


@seeded
@given(
    content=st.text('ab1.,;\t "\n%', max_size=40).map(str.encode) | st.binary(max_size=40),
    name=st.sampled_from(["data.csv", "data.dat"]),
)
def test_any_text_gives_a_table_or_a_message_that_names_the_cause(content, name):
    Path(name).write_bytes(content)
    try:
        outcome = "a table" if len(dw.read_data(name)) else "could not be read"
    except dw.ReadError as error:
        outcome = str(error)
    assert "could not be read" not in outcome


@seeded
@given(lost=st.integers(5, 600))
def test_an_r_file_that_is_cut_short_is_refused(lost):
    Path("data.rds").write_bytes(gzip.decompress((FROM_R / "answers.rds").read_bytes())[:-lost])
    with pytest.raises(dw.ReadError):
        dw.read_data("data.rds")
