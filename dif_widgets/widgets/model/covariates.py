"""Whether the user has said that a covariate's numbers are amounts, or the codes of categories."""

from dif_widgets.data.columns.amounts import may_be_codes
from dif_widgets.data.columns.column import Column
from dif_widgets.names import fold

from .draft import Draft
from .work import Work


def covariate_columns(draft: Draft, work: Work) -> list[Column]:
    """Return the columns that can be declared amounts or categories, without their missing codes."""
    return [work.marked_column(name) for name in dict.fromkeys(draft.scopes["categorical"].columns)]


def declared_kind(draft: Draft, name: str) -> str:
    """Return “quantities” or “categorical” if that option names the column, or else an empty string."""
    return next((kind for kind in ("quantities", "categorical") if fold(name) in map(fold, draft.named(kind))), "")


def needs_a_kind(draft: Draft, column: Column) -> bool:
    """Return whether the user has just picked a column that may hold codes, and has not said whether it does."""
    return column.name in draft.newly_picked and not declared_kind(draft, column.name) and may_be_codes(column)
