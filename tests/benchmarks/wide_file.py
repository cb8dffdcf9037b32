"""Reading a simulated file of NSDUH 2022's shape: `python -m tests.benchmarks.wide_file FOLDER`."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

import dif_widgets as dw
from dif_widgets.widgets.data_source import DataSource
from tests.samples import SURVEY_EXAMPLE

COLUMNS = 2605


def wide_table():
    """59,069 rows by 2,605 columns, with names in mixed case."""
    survey, rng = dw.datasets.health_survey().rename(columns={"ADDPREV": "addprev"}), np.random.default_rng(0)
    codes = np.array([0, 1, 2, 3, 1, 2, 91, 99], dtype=np.int8)
    filler = {f"{'Q' if n % 2 else 'q'}{n}": rng.choice(codes, len(survey)) for n in range(COLUMNS - survey.shape[1])}
    return pd.concat([pd.DataFrame(filler), survey], axis=1)


WRITERS = {
    "nsduh.tsv": lambda table, path: table.to_csv(path, sep="\t", index=False),
    "nsduh.sav": lambda table, path: pyreadstat.write_sav(table, path, row_compress=True),
    "nsduh.dta": lambda table, path: table.to_stata(path, write_index=False),
    "nsduh.parquet": lambda table, path: table.to_parquet(path),
}


def seconds(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return f"{time.perf_counter() - start:.1f}"


if __name__ == "__main__":
    folder, columns = Path(sys.argv[1]), list(dw.MultilevelDIF(**SURVEY_EXAMPLE).columns)
    for name, write in WRITERS.items():
        if not (folder / name).exists():
            write(wide_table(), folder / name)
    print("| File | MB | Wizard's preview (s) | Four columns (s) | All columns (s) |\n|---|--:|--:|--:|--:|")
    for path in sorted(folder.glob("nsduh.*")):
        times = (
            seconds(DataSource.open, {"path": path}),
            seconds(dw.read_data, path, columns=columns),
            seconds(dw.read_data, path),
        )
        print(f"| {path.suffix} | {path.stat().st_size / 1e6:.0f} | {' | '.join(times)} |", flush=True)
