"""The first rows of the data, with how they were read."""

from typing import Any

import pandas as pd

from dif_widgets.data.columns.codebook import remarks_of
from dif_widgets.errors import counted
from dif_widgets.present.document import html
from dif_widgets.present.document.tables import Table
from dif_widgets.widgets.model.data_source import DataSource

ROWS, COLUMNS = 6, 40


def preview(data: DataSource) -> str:
    def text(cell: Any) -> str:
        if pd.isna(cell) is True:
            return ""
        if isinstance(cell, float):
            return f"{cell:.15g}" if cell.is_integer() else f"{cell:.6g}"  # a whole number may be an ID
        return str(cell)[:40]

    head = data.head.iloc[:ROWS, :COLUMNS].astype(object)
    size = counted(data.head.shape[1], "column")
    if data.whole:
        size = f"{counted(len(data.head), 'row')}, {size}"
    shown = counted(head.shape[0], "row")
    if head.shape[1] < data.head.shape[1]:
        shown += f" and {head.shape[1]} columns"
    note = f"The first {shown}."
    if not data.whole:
        note += " This file is large, so only the columns you choose will be loaded in full."
    if data.assumed:
        note += f" How it was read: {'; '.join(data.assumed)}."
    note = " ".join([note, *remarks_of(data.head)])
    table = Table(
        name="preview", caption=f"{data.name}: {size}", frame=pd.DataFrame(), note=note, text_columns=head.shape[1]
    ).to_json()
    rows = [[text(cell) or " " for cell in cells] for cells in head.itertuples(index=False)]
    return html.render([table | {"header": list(map(str, head.columns)), "rows": rows}])
