"""From the examined columns to items: by the key where there is one, and with blanks scored as asked."""

from collections.abc import Mapping

from dif_widgets.data.columns.column import Column
from dif_widgets.data.notes import Note
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Ints

from .blanks import with_blanks_scored
from .coding import code_items
from .items import Item
from .keys import Key


def score_items(
    spec: Spec, columns: Mapping[str, Column], keys: Mapping[str, Key], rows: Ints
) -> tuple[tuple[Item, ...], list[Note]]:
    """Return the items, and notes on how their blanks were scored."""
    unkeyed = [columns[name] for name in spec.examined if name not in keys]
    coded = {item.name: item for item in code_items(spec, unkeyed, rows)} if unkeyed else {}
    items = tuple(keys[name].score(rows) if name in keys else coded[name] for name in spec.examined)
    return with_blanks_scored(spec, columns, items, rows)
