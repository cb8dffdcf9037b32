"""What the responses must satisfy for a model series to be fitted to them."""

from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError, quoted


def refuse_constant_items(responses: Responses) -> None:
    for item in responses.items:
        if not item.varies:
            column = responses.columns[item.name]
            found = f"Everyone has the same value of {quoted(item.name)}: {column.found(responses.rows)}."
            raise DataError(found, "missing" if column.missing else column.field)
