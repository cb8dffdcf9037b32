"""Looking up a result's sections, tables and charts by name."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import pandas as pd

from .document.blocks import Figure, Section
from .document.tables import Table
from .outline import Named, Outline, unknown

if TYPE_CHECKING:
    from .charts.style import Chart


def find_section(outline: Outline[Any], name: str) -> Section:
    if name not in (sections := outline.builders()):
        raise unknown("section", name, sections)
    title, build = sections[name]
    return Section(name, title, build())


def _unprinted(outline: Outline[Any]) -> dict[str, pd.DataFrame]:
    result = outline.result
    shared = {"verdicts": result.verdicts, "tests": result.tests, "sample": result.responses.ledger}
    return shared | outline.tables()


def find_table(outline: Outline[Any], name: str) -> pd.DataFrame:
    """Return a copy of the table of this name, so that changing it changes no report."""
    if name in ("verdicts", "tests"):  # without the work of all the others
        return (outline.result.verdicts if name == "verdicts" else outline.result.tests).copy()
    if name in (with_rows := outline.row_tables()):
        return with_rows[name]()
    tables = _unprinted(outline)
    return (tables[name] if name in tables else outline.find(Table, name, tables).frame).copy()


def find_chart(outline: Outline[Any], name: str, item: str | None) -> "Chart":
    from .charts.style import show_offline

    show_offline()
    return outline.chart(name, item).draw()


def _every(outline: Outline[Any], kind: type[Named]) -> dict[str, Named]:
    """Return every table or chart by name. A name that comes again, as with several items, gets a number."""
    found: dict[str, Named] = {}
    seen: Counter[str] = Counter()
    for block in outline.blocks(kind):
        seen[block.name] += 1
        found[f"{block.name} {seen[block.name]}" if seen[block.name] > 1 else block.name] = block
    return found


def all_tables(outline: Outline[Any]) -> dict[str, pd.DataFrame]:
    """Return every table of aggregates by name. No respondents' rows are among them."""
    tables = _unprinted(outline)
    return tables | {name: table.frame for name, table in _every(outline, Table).items() if table.name not in tables}


def all_figures(outline: Outline[Any]) -> dict[str, Figure]:
    return _every(outline, Figure)
