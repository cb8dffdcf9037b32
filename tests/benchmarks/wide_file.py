"""Reading a wide and a long simulated file in each format: `python -m tests.benchmarks.wide_file FOLDER [TEXT]`.

Times are CPU seconds. The files are written to the folder once, which takes some minutes.
"""

import gzip
import shutil
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import rdata

import dif_widgets as dw
from dif_widgets.widgets.model.data_source import DataSource

WIDE_COLUMNS = 2605
LONG_PEOPLE, LONG_ITEMS = 50_000, 40


@cache
def wide_table():
    """59,069 rows by 2,605 columns, the shape of NSDUH 2022. The last four are the ones to analyse."""
    survey, rng = dw.datasets.health_survey(), np.random.default_rng(0)
    codes = np.array([0, 1, 2, 3, 1, 2, 91, 99], dtype=np.int8)
    filler = {f"Q{n}": rng.choice(codes, len(survey)) for n in range(WIDE_COLUMNS - survey.shape[1])}
    return pd.concat([pd.DataFrame(filler), survey], axis=1)


@cache
def long_table():
    """2,000,000 rows, one for each answer."""
    rng, person = np.random.default_rng(0), np.arange(LONG_PEOPLE).repeat(LONG_ITEMS)
    return pd.DataFrame(
        {
            "seconds": rng.lognormal(3, 0.5, person.size).round(2),
            "weight": rng.lognormal(0, 0.3, LONG_PEOPLE).round(4)[person],
            "person": person,
            "sex": rng.choice(["F", "M"], LONG_PEOPLE)[person],
            "item": np.tile([f"Q{number}" for number in range(LONG_ITEMS)], LONG_PEOPLE),
            "answer": rng.integers(0, 2, person.size),
        }
    )


def write_r(table, path):
    """With numbers as doubles, as haven leaves them, and words as factors."""
    types = {name: "category" if kind == "str" else float for name, kind in table.dtypes.items()}
    plain = path.with_suffix(".tmp")
    rdata.write_rda(plain, {"survey": table.astype(types)}, compression=None)
    with plain.open("rb") as source, gzip.open(path, "wb", compresslevel=3) as target:  # rdata's 9 takes many minutes
        shutil.copyfileobj(source, target)
    plain.unlink()


TABLES = {"wide": wide_table, "long": long_table}
WRITERS = {
    ".tsv": lambda table, path: table.to_csv(path, sep="\t", index=False),
    ".sav": lambda table, path: pyreadstat.write_sav(table, path, row_compress=True),
    ".dta": lambda table, path: table.to_stata(path, write_index=False),
    ".RData": write_r,
    ".parquet": lambda table, path: table.to_parquet(path),
}


def timed(action, *arguments, **options):
    start = time.process_time()
    result = action(*arguments, **options)
    return result, time.process_time() - start


def row(path):
    source, preview = timed(DataSource.open, {"path": path})
    four = timed(dw.read_data, path, columns=list(source.head.columns[-4:]))[1]
    everything = timed(dw.read_data, path)[1]
    return f"| {path.name} | {path.stat().st_size / 1e6:.0f} | {preview:.1f} | {four:.1f} | {everything:.1f} |"


if __name__ == "__main__":
    print("| File | MB | Wizard's preview (s) | Four columns (s) | All columns (s) |\n|---|--:|--:|--:|--:|")
    for shape, table in TABLES.items():
        for suffix, write in WRITERS.items():
            path = Path(sys.argv[1], shape + suffix)
            if "".join(sys.argv[2:3]) in path.name:
                if not path.exists():
                    write(table(), path)
                print(row(path), flush=True)
