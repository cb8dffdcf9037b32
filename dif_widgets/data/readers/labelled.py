"""Labels and declared missing codes, as the statistical packages store them."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from dif_widgets.data.columns.codebook import Entry
from dif_widgets.data.columns.levels import plain


def describe(
    values: pd.Series, label: str | None, value_labels: Mapping[Any, str], missing: Iterable[tuple[Any, Any]]
) -> tuple[pd.Series, Entry]:
    """Return a column's entry, after the column with its missing ranges blanked so that none is taken for an answer."""
    entry = Entry()
    if label and label.strip() and label != values.name:
        entry["label"] = " ".join(label.split())
    if labels := [(plain(code), " ".join(str(text).split())) for code, text in value_labels.items() if pd.notna(code)]:
        entry["values"] = labels
    for low, high in missing:
        declared = values.between(low, high).fillna(False).astype(bool)
        counts = values[declared].value_counts().sort_index()
        if found := [(plain(code), int(count)) for code, count in counts.items()]:
            entry.setdefault("missing", []).extend(found)
            values = values.mask(declared)
    return values, entry
