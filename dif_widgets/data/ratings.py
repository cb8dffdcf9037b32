"""Marks as they arrive: a row for each rating, which says who was marked and by whom."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dif_widgets.errors import DataError, counted, quoted
from dif_widgets.stats.arrays import Bools, Floats, Ints, combine, number

from .columns.column import Column
from .disclosure import MIN_SHOWN
from .people.ledger import Loss
from .responses import Responses
from .shapes.persons import first_rows


@dataclass(frozen=True, kw_only=True)
class Marks:
    """The raters' marks, with an entry for each mark in every array. A script is one person's work on one task."""

    people: Ints
    raters: Ints
    tasks: Ints
    groups: Ints
    points: Floats

    @property
    def size(self) -> int:
        return self.points.size

    @cached_property
    def scripts(self) -> Ints:
        return combine(self.people, self.tasks)

    @property
    def shared(self) -> Bools:
        """Return which marks are on a script that another rater marked too."""
        return np.bincount(self.scripts)[self.scripts] > 1

    def take(self, kept: Bools | Ints) -> "Marks":
        return Marks(**{part.name: getattr(self, part.name)[kept] for part in fields(self)})

    def averaged(self) -> "Marks":
        """Return one mark for each person and rater: their mean over the tasks."""
        pairs = combine(self.people, self.raters)
        first = self.take(np.unique(pairs, return_index=True)[1])
        return replace(first, tasks=np.zeros_like(first.tasks), points=means(self.points, pairs))


def means(values: Floats, codes: Ints) -> Floats:
    """Return the mean of the values for each code from 0 up, with NaN for a code that does not occur."""
    counts = np.bincount(codes)
    return np.bincount(codes, values) / np.where(counts > 0, counts, np.nan)


def pools(work: Ints, raters: Ints, count: int) -> Ints:
    """Return each rater's pool: the sets of raters linked through shared work, numbered from the largest down."""
    nodes = count + int(work.max(initial=0)) + 1
    graph = csr_array((np.ones(work.size), (raters, count + work)), (nodes, nodes))
    labels = number(connected_components(graph, directed=False)[1][:count])
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def column_of(responses: Responses, role: str) -> Column:
    return responses.columns[responses.spec.named(role)[0]]


def codes_of(responses: Responses, role: str) -> Ints:
    """Return each row's person, rater or task, numbered from 0. Without such a column, all rows have 0."""
    if not responses.spec.named(role):
        return np.zeros(responses.size, dtype=np.int64)
    return number(column_of(responses, role).levels.codes[responses.rows])


def first_ratings(responses: Responses) -> Ints:
    """Return the position of each person's first row, in the order of the people's codes."""
    return np.unique(codes_of(responses, "person"), return_index=True)[1]


def names_of(responses: Responses, role: str) -> list[str]:
    """Return the names of the people, raters or tasks, in the order of their codes."""
    column = column_of(responses, role)
    return column.names_of(column.present(responses.rows))


def consistent_ratings(responses: Responses) -> Responses:
    """Drop the rows that name nobody or only repeat another, and refuse rows that contradict each other."""
    person, rater = column_of(responses, "person"), column_of(responses, "rater")
    named = np.flatnonzero(~person.absent[responses.rows])
    if not named.size:
        raise DataError(f"{quoted(person.name)} is blank or missing in every row.", "person")
    if person.absent.any() and named.size == person.present(responses.rows[named]).size:
        raise DataError(
            f"{quoted(person.name)} is blank or missing in {counted(int(person.absent.sum()), 'row')}, and no ID "
            "comes twice. If it stands only on each person's first row, fill it in on their other rows too.",
            "person",
        )
    responses = responses.keep(named, Loss.INCOMPLETE, "Names no person")
    responses = _without_rare_tasks(responses)
    people, raters = codes_of(responses, "person"), codes_of(responses, "rater")
    if raters.max() == 0:
        raise DataError(f"{quoted(rater.name)} has one value, so there are no raters to compare.", "rater")
    if raters.max() + 1 == raters.size:
        raise DataError(f"Every value of {quoted(rater.name)} has one row, so it does not look like raters.", "rater")
    for name, role in responses.spec.columns.items():
        if role not in ("person", "rater", "task") and name not in responses.spec.examined:
            _refuse_changes(responses, responses.columns[name], people)
    _refuse_small_groups(responses)
    first = first_rows(combine(people, raters, codes_of(responses, "task")))
    for item in responses.items:
        differing = np.flatnonzero((item.values != item.values[first]) | (item.answered != item.answered[first]))
        if differing.size:
            raise _marked_twice(responses, item.name, first[differing[0]], differing[0])
    once = np.flatnonzero(first == np.arange(first.size))
    responses = responses.keep(once, Loss.REPEAT, "Repeats an earlier row of the same person and rater")
    return _with_spare_raters_as_repeats(responses, person, rater)


def _with_spare_raters_as_repeats(ratings: Responses, person: Column, rater: Column) -> Responses:
    """Count a “rater” who is marked as missing, such as final marks, as repeats: those people have other rows."""
    if rater.blank.any() or not rater.absent.any():
        return ratings
    if not np.isin(person.codes[rater.absent], person.codes[~rater.absent]).all():
        return ratings
    drops = (replace(drop, cause=Loss.REPEAT) if drop.column == rater.name else drop for drop in ratings.drops)
    return replace(ratings, drops=tuple(drops))


def _without_rare_tasks(responses: Responses) -> Responses:
    """Return the ratings on tasks that enough people took, since each task gets a term of its own in the models."""
    if not responses.spec.named("task"):
        return responses
    tasks = codes_of(responses, "task")
    takers = np.bincount(tasks[np.unique(combine(tasks, codes_of(responses, "person")), return_index=True)[1]])
    if not (common := np.flatnonzero(takers[tasks] >= MIN_SHOWN)).size:
        name = quoted(column_of(responses, "task").name)
        raise DataError(f"No task in {name} was taken by {MIN_SHOWN} people or more. Choose another column.", "task")
    return responses.keep(common, Loss.RARE_TASK, f"On a task that under {MIN_SHOWN} people took")


def _refuse_small_groups(responses: Responses) -> None:
    groups = responses.groups.take(first_ratings(responses))
    if (size := int(groups.sizes.min())) < MIN_SHOWN:
        raise DataError(
            f"The group {quoted(groups.names[groups.sizes.argmin()])} has {counted(size, 'person', 'people')}. Results "
            f"on under {MIN_SHOWN} people would expose them, so leave the group out or merge it with another.",
            "focal",
        )


def _rows(responses: Responses, first: int, second: int) -> str:
    return f"rows {responses.rows[first] + 1:,} and {responses.rows[second] + 1:,}"


def _refuse_changes(responses: Responses, column: Column, people: Ints) -> None:
    values, first = column.codes[responses.rows], first_rows(people)
    if (differing := np.flatnonzero(values != values[first])).size:
        raise DataError(
            f"By {quoted(column_of(responses, 'person').name)}, {_rows(responses, first[differing[0]], differing[0])} "
            f"are one person, but they differ in {quoted(column.name)}, as do the rows of "
            f"{counted(np.unique(people[differing]).size, 'person', 'people')} in all. It must be the same in all of a "
            "person's rows. Correct them, or check that this is the column that identifies people (`person`).",
            "person",
        )


def _marked_twice(responses: Responses, score: str, first: int, second: int) -> DataError:
    found = f"In {_rows(responses, first, second)}, one rater gives one person different marks in {quoted(score)}"
    if responses.spec.named("task"):
        return DataError(f"{found}, on the same task. Keep the mark that counts.", "task")
    if "task" in responses.spec.roles():
        fix = "If they are for different tasks, name the column that says which (`task`)."
        return DataError(f"{found}. {fix} Otherwise keep the mark that counts.", "task")
    return DataError(f"{found}. Give each task a column of its own, or keep the mark that counts.", "rater")


def read_marks(responses: Responses) -> Marks:
    """Return the marks in checked ratings. Each column of scores is a task, as is each value of the `task` column."""
    rows = np.concatenate([np.flatnonzero(item.answered) for item in responses.items])
    columns = np.repeat(np.arange(len(responses.items)), [item.answered.sum() for item in responses.items])
    marks = Marks(
        people=codes_of(responses, "person")[rows],
        raters=codes_of(responses, "rater")[rows],
        tasks=combine(columns, codes_of(responses, "task")[rows]),
        groups=responses.groups.codes[rows],
        points=np.concatenate([item.points[item.answered] for item in responses.items]).astype(float),
    )
    return marks.take(np.lexsort([marks.raters, marks.tasks, marks.people]))
