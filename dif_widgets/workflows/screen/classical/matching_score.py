"""The observed score on which the classical methods match people, and each item's answers beside it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.people.groups import Groups
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import listing, quoted
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Floats, Ints, Keys, combine, number, representatives
from dif_widgets.stats.classical.strata import Strata, stratify
from dif_widgets.stats.mixed.cells import Cells, collapse
from dif_widgets.thresholds import MAX_UNANSWERED, MAX_UNANSWERED_IN_GROUP, MIN_COMPLETE, MIN_MATCHING_ITEMS
from dif_widgets.verdict.obstacles import obstacle
from dif_widgets.workflows.screen.prepare import ScreenStudy, total

NO_TOTALS = (
    "Too few people answered the same items for their totals to be compared, as happens when a test is split into "
    "booklets or blanks are common."
)


@dataclass(frozen=True, kw_only=True)
class Matched:
    """The people who answered one item and have a matching score.

    An entry is one person, or else everyone with the same group, score and answer.
    """

    index: int  # of the item, in the spec
    item: Item
    groups: Groups
    score: Keys
    rest: Keys  # the items' total without this one
    whole: bool  # the score is a sum of whole points, which is never cut into bands
    people: Ints  # one from each entry, as positions among the analysed rows
    counts: Ints  # how many each entry stands for
    focal_code: int = 0  # the focal group's code in the screen, once the others are left out

    @property
    def contrast(self) -> Contrast:
        return self.groups.contrasts[0]

    @cached_property
    def strata(self) -> tuple[Ints, bool]:
        """Return each entry's stratum of the score, and whether the strata are bands."""
        return (number(self.score), False) if self.whole else stratify(self.score)

    @cached_property
    def cells(self) -> Cells:
        everyone, predictors = np.zeros(self.score.size, dtype=np.int8), [self.groups.codes, self.score]
        return collapse(self.item.values, self.item.categorical, everyone, predictors, self.counts * 1.0)

    def table(self, strata: Ints) -> Strata:
        """Return the answers by group and stratum. A binary item counts as 0 or 1, whatever it is worth."""
        answers = self.item.values if self.item.kind == Kind.BINARY else self.item.points
        return Strata.of(answers, self.groups.codes, strata, len(self.groups.names), self.counts)

    @property
    def obstacle(self) -> str:
        """Return why a pair of groups cannot be compared, or an empty string if they can."""
        reason = obstacle(self.item, self.groups, 1, counts=self.counts)
        return reason or ("" if np.ptp(self.score) else "Everyone has the same score.")

    def against(self, focal_code: int) -> "Matched":
        """Return only the reference and one focal group, coded 0 and 1."""
        if len(self.groups.names) == 2:
            return replace(self, focal_code=focal_code)
        kept = np.flatnonzero((self.groups.codes == 0) | (self.groups.codes == focal_code))
        return replace(
            self,
            item=self.item.take(kept),
            groups=self.groups.take(kept).only([focal_code]),
            score=self.score[kept],
            rest=self.rest[kept],
            people=self.people[kept],
            counts=self.counts[kept],
            focal_code=focal_code,
        )


@dataclass(frozen=True, kw_only=True)
class MatchingScore:
    study: ScreenStudy
    parts: Bools  # the items that it adds up
    complete: Bools  # the people who have it
    external: Floats | None = None
    patchy: tuple[str, ...] = ()  # items kept out because many did not answer them
    problem: str = ""  # why nobody can be matched

    @classmethod
    def of(cls, study: ScreenStudy, candidates: Bools, scores: list[str]) -> "MatchingScore":
        """Match on the ability `scores`, or else on a total. A blank is never wrong: its item or person is left out."""
        responses, groups = study.responses, study.responses.groups
        if scores:
            external = responses.components(scores).sum(axis=0)
            return cls(study=study, parts=candidates, complete=np.ones(responses.size, dtype=bool), external=external)
        patchy = np.zeros_like(candidates)
        complete = np.ones(responses.size, dtype=bool)
        sizes = groups.sizes
        for index in np.flatnonzero(candidates):
            skipped = np.bincount(groups.codes[~study.items[index].answered], minlength=sizes.size)
            in_a_group = (skipped > MAX_UNANSWERED_IN_GROUP * sizes).any()
            patchy[index] = in_a_group or skipped.sum() > MAX_UNANSWERED * responses.size
            if not patchy[index]:
                complete &= study.items[index].answered
        parts = candidates & ~patchy
        too_few = parts.sum() < min(MIN_MATCHING_ITEMS, max(candidates.sum(), 1)) or complete.mean() < MIN_COMPLETE
        names = tuple(compress(study.spec.items, patchy))
        return cls(study=study, parts=parts, complete=complete, patchy=names, problem=NO_TOTALS if too_few else "")

    @cached_property
    def total(self) -> Keys:
        return total(self.study.items, self.parts)

    @cached_property
    def variances(self) -> Floats:
        """Return the variance of the points among the people who have the score, as items by groups."""
        codes = self.study.responses.groups.codes[self.complete]
        count = len(self.study.responses.groups.names)
        sizes = np.maximum(np.bincount(codes, minlength=count), 1)
        every = (item.points[self.complete].astype(float) for item in self.study.items)
        moments = np.array([[np.bincount(codes, own**power, count) / sizes for power in (1, 2)] for own in every])
        return moments[:, 1] - moments[:, 0] ** 2

    @cached_property
    def _standings(self) -> Ints:
        """Return a number that people share if they have the same group and total, and both or neither have a score."""
        return combine(self.study.responses.groups.codes, self.total, self.complete.view(np.int8))

    def matched(self, index: int, by_person: bool) -> Matched:
        """Return an item's answers with each person's score. People who are alike are counted, unless `by_person`.

        The score is the parts plus the studied item, unless the rest or an external score is asked for.
        """
        item = self.study.items[index]
        whole = self.external is None and self.total.dtype.kind == item.points.dtype.kind == "i"
        if whole and item.categorical and not by_person:
            people, counts = representatives(self._standings * (len(item.categories) + 1) + item.values + item.answered)
        else:
            people, counts = np.arange(self.total.size), np.ones(self.total.size, dtype=np.int64)
        present = item.answered[people] & self.complete[people]
        people, counts = people[present], counts[present]
        points = item.points[people]
        rest = self.total[people] - points if self.parts[index] else self.total[people]
        score = rest if self.study.spec.score == "rest" else rest + points
        if score.dtype.kind == "f":  # equal sums of decimals can differ in their last bit
            score, rest = score.round(9), rest.round(9)
        score = score if self.external is None else self.external[people]
        return Matched(
            index=index,
            item=item.take(people),
            groups=self.study.responses.groups.take(people),
            score=score,
            rest=rest,
            whole=score.dtype.kind == "i",
            people=people,
            counts=counts,
        )

    def notes(self, titles: list[str]) -> list[Note]:
        """Return notes on which people and items the methods with these titles could use."""
        who, groups, texts = listing(titles), self.study.responses.groups, []
        if self.problem:
            return [Note(f"{who} could not be run. {self.problem}", Topic.COMPARATORS)]
        if self.patchy:
            texts.append(
                f"Over {MAX_UNANSWERED:.0%} of people, or most of one group, did not answer "
                f"{listing(map(quoted, self.patchy), 6)}. For {who}, such items are kept out of the matching score."
            )
        if not self.complete.all():
            used = zip(groups.take(np.flatnonzero(self.complete)).sizes, groups.sizes, groups.names, strict=True)
            each = listing(f"{kept:,} of {size:,} in {quoted(name)}" for kept, size, name in used)
            texts.append(f"{who} used only the people who answered every item of the matching score: {each}.")
        return [Note(text, Topic.COMPARATORS) for text in texts]
