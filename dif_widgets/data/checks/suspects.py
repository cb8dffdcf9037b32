"""The values of a column that may not be real. The analysis stops on them, and the wizard lists them."""

from collections.abc import Callable, Container, Sequence
from enum import Enum, auto

import numpy as np

from dif_widgets.data.columns.column import Column, row_numbers
from dif_widgets.data.columns.levels import plain
from dif_widgets.data.columns.value_counts import ValueCounts
from dif_widgets.errors import DataError, counted, listing, quoted
from dif_widgets.names import Level
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.kinds import Kind
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints

from .missing_codes import codes_among_amounts, codes_among_names, says_no_answer
from .wild_values import MAX_ROWS_OF_FEW, between_steps, wild_top, wild_values

ANSWERS = ("item", "items", "score")
AMOUNTS = (*ANSWERS, "ability", "weights", "covariates", "cluster_covariates")
# In the other columns that name things, such as `exact`, a code is a level of its own, just as a blank would be.
UNITS = ("cluster", "strata", "psu", "sets", "rater")
MAX_WORDS = 2000


class Suspicion(Enum):
    CODE = auto()
    WILD = auto()
    FRACTION = auto()


def suspects(column: Column, missing: Sequence[Level] = ()) -> dict[Level, Suspicion]:
    """Return a column's doubtful values, judged by its role, over all rows but those with the `missing` values."""
    found: dict[Level, Suspicion] = dict.fromkeys(_worded_codes(column), Suspicion.CODE)
    numbers = _value_counts_without(column, [*missing, *found])
    # One stray value can hide another, so the search starts again without it.
    while doubtful := _doubtful_values(column, numbers):
        found |= {plain(value): doubt for value, doubt in doubtful.items()}
        numbers = numbers.without(np.array(list(doubtful)))
    return found


def _worded_codes(column: Column) -> list[Level]:
    labelled = [value for value, label in column.entry.get("values", []) if says_no_answer(label)]
    if column.stored_as_numbers:
        return [plain(value) for value in labelled]
    # Of very many names, only the commonest are read.
    commonest = np.sort(np.argsort(-column.levels.counts, kind="stable")[:MAX_WORDS])
    return [*labelled, *filter(says_no_answer, (column.levels.values[index] for index in commonest))]


def _value_counts_without(column: Column, aside: Sequence[Level]) -> ValueCounts:
    """Return the counts of a column's numbers, without these values."""
    if not aside:
        return column.value_counts
    if column.continuous:
        return column.value_counts.without(column.numbers[column.holds(aside)])
    return column.value_counts.without(
        column.level_numbers[[index for value in aside for index in column.level_indices(value)]]
    )


def _doubtful_values(column: Column, numbers: ValueCounts) -> dict[float, Suspicion]:
    searches: list[tuple[Suspicion, Callable[[ValueCounts], Floats]]]
    if column.field in (*AMOUNTS, "group"):
        searches = [(Suspicion.CODE, codes_among_amounts)]
    else:
        words = 0 if column.stored_as_numbers else int(np.isnan(column.level_numbers).sum())
        searches = [(Suspicion.CODE, lambda numbers: codes_among_names(numbers, words))]
    if column.field in AMOUNTS:
        searches.append((Suspicion.WILD, _wild_weights if column.field == "weights" else wild_values))
    if column.field in ANSWERS:
        searches.append((Suspicion.FRACTION, between_steps))
    for doubt, search in searches:
        if (values := search(numbers)).size:
            return dict.fromkeys(values.tolist(), doubt)
    return {}


def _wild_weights(numbers: ValueCounts) -> Floats:
    """Return the huge weights that only a few rows have.

    A stratum's members share one weight, however large. A small one has too little say to do harm.
    """
    return numbers.values[np.isin(numbers.values, wild_top(numbers)) & (numbers.counts <= MAX_ROWS_OF_FEW)]


def refuse_codes_and_wild_values(spec: Spec, columns: dict[str, Column], rows: Ints, keyed: Container[str]) -> None:
    """Stop at a doubtful value among the answers, ability scores, weights or units.

    Covariates are left until it is known which of them are amounts, and `keyed` items until they are scored.
    """
    unkeyed = [name for name in spec.examined if name not in keyed]
    others = [name for role in ("ability", "weights", *UNITS) for name in spec.named(role)]
    for name in dict.fromkeys([*unkeyed, *others]):
        refuse_undeclared(spec, columns[name], rows)


def refuse_undeclared(spec: Spec, column: Column, rows: Ints) -> None:
    still_working()
    real = spec.codes("valid", column.name)
    if column.name in spec.examined:
        real += (*as_tuple(spec.target), *spec.other, *spec.order)
    if not (found := suspects(column, column.missing)):
        return
    undecided = rows[~(column.absent | column.holds(real))[rows]]
    for doubt in Suspicion:
        values = [value for value in found if found[value] == doubt]
        if not values or (doubt == Suspicion.FRACTION and spec.kind == Kind.CONTINUOUS):
            continue
        held = column.holds(values)[undecided]
        if held.any():
            unsuspected = undecided[~column.holds(found)[undecided]]
            raise DataError(_message(column, doubt, np.sort(undecided[held]), unsuspected), "missing")


def _message(column: Column, doubt: Suspicion, rows: Ints, others: Ints) -> str:
    indices = column.present(rows)
    values = listing((column.describe(column.levels.values[index]) for index in indices), 6)
    one, several = {
        Suspicion.CODE: ("looks like a code for a missing answer", "look like codes for a missing answer"),
        Suspicion.WILD: ("lies far from all the other values", "lie far from all the other values"),
        Suspicion.FRACTION: ("lies between the steps of the scale", "lie between the steps of the scale"),
    }[doubt]
    where = row_numbers(rows)
    if rows.size > 3:
        where = f"{counted(rows.size, 'row')}: {where.removeprefix('rows ')}"
    sentences = [f"In {quoted(column.name)}, {values} {several if indices.size > 1 else one} ({where})."]
    if (rest := column.numbers[others]).size and np.isfinite(rest).all():
        sentences.append(f"The other values run from {rest.min():.10g} to {rest.max():.10g}.")
    if doubt != Suspicion.CODE:
        sentences.append("Correct any slip in typing, and remove any row of totals or averages.")
    opening = "Mark" if doubt == Suspicion.CODE else "Otherwise mark"
    sentences.append(f"{opening} each as missing (`missing`) or as a real value (`valid`).")
    return " ".join(sentences)
