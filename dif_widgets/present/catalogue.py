"""Looking up a result's sections, tables and charts by name."""

from collections import Counter
from typing import TYPE_CHECKING

import pandas as pd

from dif_widgets.workflows.outcome import Outcome

from .document.blocks import Figure, Section
from .document.tables import Table
from .outline import Named, blocks_of, builders, find_block, outline_of, unknown

if TYPE_CHECKING:
    from .charts.style import Chart


def find_section(result: Outcome, name: str) -> Section:
    if name not in (sections := builders(result)):
        raise unknown("section", name, sections)
    title, build = sections[name]
    return Section(name, title, build())


def _unprinted(result: Outcome) -> dict[str, pd.DataFrame]:
    shared = {"verdicts": result.verdicts, "tests": result.tests, "sample": result.responses.ledger}
    return shared | outline_of(result).tables()


def find_table(result: Outcome, name: str) -> pd.DataFrame:
    """A copy, so that changing it changes no report."""
    if name in ("verdicts", "tests"):  # without the work of all the others
        return (result.verdicts if name == "verdicts" else result.tests).copy()
    if name in (with_rows := outline_of(result).row_tables()):
        return with_rows[name]()
    tables = _unprinted(result)
    return (tables[name] if name in tables else find_block(result, Table, name, tables).frame).copy()


def find_chart(result: Outcome, name: str, item: str | None) -> "Chart":
    from .charts.style import show_offline

    show_offline()
    return outline_of(result).chart(name, item).draw()


def _every(result: Outcome, kind: type[Named]) -> dict[str, Named]:
    """A name that comes again, as with several items, gets a number."""
    found: dict[str, Named] = {}
    seen: Counter[str] = Counter()
    for block in blocks_of(result, kind):
        seen[block.name] += 1
        found[f"{block.name} {seen[block.name]}" if seen[block.name] > 1 else block.name] = block
    return found


def all_tables(result: Outcome) -> dict[str, pd.DataFrame]:
    """Aggregates only: no respondents' rows are among them."""
    tables = _unprinted(result)
    return tables | {name: table.frame for name, table in _every(result, Table).items() if table.name not in tables}


def all_figures(result: Outcome) -> dict[str, Figure]:
    return _every(result, Figure)
