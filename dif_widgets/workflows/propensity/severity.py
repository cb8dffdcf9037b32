"""From a row for each rating to a row for each person, with the raters' ways taken out of their mean mark.

Those are a rater's severity and their use of the scale. One who uses little of it flattens the marks' slope on ability,
which would pass for nonuniform DIF if they saw more of one group.

    mark = person − severity + slope × ability + ε

This uses only differences within people, so neither the task's DIF nor the allocation of raters can leak into it. The
slopes have a weak normal prior around a line in the rater's share of focal members. That line is not shrunk, since it
is the part that would pass for DIF.
"""

from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.data.covariates import standardise
from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.people.ledger import Loss
from dif_widgets.data.ratings import codes_of, column_of, first_ratings, means, names_of, pools
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import counted
from dif_widgets.names import fold
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.calibrated.measurement import ComparedPeople
from dif_widgets.stats.mixed.crossed.within import WithinPeople, fit_within_people
from dif_widgets.stats.regression.linear import least_squares
from dif_widgets.workflows.models.crossed import refuse_too_many


@dataclass(frozen=True, kw_only=True)
class TaskSeverity:
    given: Floats  # each person's mean mark
    corrected: Floats
    ability: Floats  # each person's, standardised
    model: WithinPeople

    @property
    def severity(self) -> Floats:
        """Return each rater's severity, in marks below the pool's average, for a person of average ability."""
        return -self.model.effects[0]


@dataclass(frozen=True, kw_only=True)
class Severity:
    ratings: Responses
    people: Ints  # of each rating
    raters: Ints
    pools: Ints  # of each rater
    tasks: dict[str, TaskSeverity]

    @classmethod
    def of(cls, responses: Responses) -> "Severity":
        ratings = responses.take(np.lexsort([codes_of(responses, "rater"), codes_of(responses, "person")]))
        people, raters = codes_of(ratings, "person"), codes_of(ratings, "rater")
        refuse_too_many(people, raters, 2, "rater")
        linked, tasks = pools(people, raters, int(raters.max()) + 1), {}
        for item in ratings.items:
            points = item.points.astype(float)
            scores = ratings.components([name for name in ratings.scores if fold(name) != fold(item.name)])
            ability = standardise(means(scores.sum(axis=0), people))
            model = fit_within_people(people, raters, linked, ability, ratings.groups.indicators[0], points)
            # Rounding lets marks that the correction leaves alone stay tied.
            unit = points.std()
            levels, slopes = np.round(model.effects / unit, 9) * unit
            corrected = means(points - levels[raters] - slopes[raters] * ability[people], people)
            tasks[item.name] = TaskSeverity(
                given=means(points, people), corrected=corrected, ability=ability, model=model
            )
        return cls(ratings=ratings, people=people, raters=raters, pools=linked, tasks=tasks)

    @property
    def names(self) -> list[str]:
        return names_of(self.ratings, "rater")

    @property
    def pool_count(self) -> int:
        return int(self.pools.max()) + 1

    def by_person(self) -> Responses:
        """Return each person's corrected mean marks. Rows lost earlier count as people at the usual ratings each."""
        first, ratings = first_ratings(self.ratings), self.ratings
        share = first.size / ratings.size
        drops = (replace(drop, by_group=tuple(round(rows * share) for rows in drop.by_group)) for drop in ratings.drops)
        people = replace(ratings, drops=tuple(drops)).keep(first, Loss.REPEAT, "Joins the person's mean mark")
        corrected = {name: task.corrected for name, task in self.tasks.items()}
        items = tuple(item if self._as_given(item) else _scored(item, corrected[item.name]) for item in people.items)
        return replace(
            people, items=items, scores={name: corrected.get(name, own) for name, own in people.scores.items()}
        )

    def _as_given(self, item: Item) -> bool:
        """Say whether the item is a pass or fail that each person got once, and so stays as it is."""
        return item.kind == Kind.BINARY and self.people.max() + 1 == self.people.size

    def people_in(self, responses: Responses) -> Ints:
        """Return the number of the person in each row of these responses."""
        column = column_of(self.ratings, "person")
        return np.searchsorted(column.present(self.ratings.rows), column.levels.codes[responses.rows])

    def pools_of(self, responses: Responses) -> Ints:
        return self.pools[self.raters[np.searchsorted(self.people, self.people_in(responses))]]

    def uncorrected(self, responses: Responses) -> Responses:
        given = {name: task.given[self.people_in(responses)] for name, task in self.tasks.items()}
        items = tuple(item if self._as_given(item) else _scored(item, given[item.name]) for item in responses.items)
        return replace(
            responses, items=items, scores={name: given.get(name, own) for name, own in responses.scores.items()}
        )

    def added_variances(self, responses: Responses, comparison: ComparedPeople, task: str) -> tuple[float, float]:
        """Return what the correction's errors add to the variance of the gap, and of its change per SD of ability.

        Each is a weighted sum of people's marks, so it inherits a weighted sum of the errors in the raters' effects.
        """
        own = self.tasks[task]
        people = self.people_in(responses)
        focal = comparison.groups[0]
        ability = own.ability[people]
        terms = comparison.blocks.centre(np.stack([focal, ability, focal * ability]))
        left_of_tilt = terms[2] - least_squares(terms[:2], terms[2]) @ terms[:2]

        def variance(term: Floats) -> float:
            weights = np.zeros(own.ability.size)
            weights[people] = term / max(float(term @ term), 1e-12)
            per_mark = (weights / np.bincount(self.people))[self.people]
            by_effect = (per_mark, per_mark * own.ability[self.people])
            return own.model.variance(np.array([np.bincount(self.raters, one) for one in by_effect]))

        return variance(terms[0]), variance(left_of_tilt)

    @property
    def notes(self) -> list[Note]:
        if self.pool_count == 1:
            return []
        text = (
            f"The raters fall into {counted(self.pool_count, 'pool')} that share no scripts, so one pool's severity "
            "cannot be told from another's. People are matched only with others marked in the same pool."
        )
        if self.pool_count == self.pools.size:
            text = "Nobody was marked twice, so people are matched only with others who had the same rater."
        return [Note(text, Topic.DATA)]


def _scored(item: Item, values: Floats) -> Item:
    """Return the item with these mean marks. A mean of 0s and 1s keeps its answers' names, as it is one's share."""
    categories = item.categories if item.kind == Kind.BINARY and item.worth.tolist() == [0, 1] else ()
    return replace(item, kind=Kind.CONTINUOUS, values=values, categories=categories, worth=np.empty(0))
