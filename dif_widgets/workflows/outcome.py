"""What fitting a spec gives, in every workflow. The public result wraps it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from dif_widgets.data.notes import Note
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.responses import Responses
from dif_widgets.errors import SpecError, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import name_of
from dif_widgets.stats.arrays import Ints
from dif_widgets.verdict.finding import VERDICT_COLUMNS, Finding
from dif_widgets.verdict.rows import TEST_COLUMNS, Row, as_table


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Outcome:
    spec: Spec
    responses: Responses
    findings: Sequence[Finding]
    rows: Sequence[Row]
    notes: Sequence[Note]

    @property
    def parts(self) -> Mapping[str, "Outcome"]:
        """Return the analyses that make it up, by their titles. That of one named grouping is its own only part."""
        return {"": self}

    def grouping(self, name: str | Sequence[str], focal: Level | None = None) -> "Outcome":
        """Return the part about one grouping, and about one focal group if that grouping has several parts."""
        wanted, own = name_of(as_tuple(name)), self.responses.groups.column
        if fold(wanted) != fold(own):
            raise SpecError(f"This result has no grouping {quoted(wanted)}. It has {quoted(own)}.")
        return self

    @property
    def headcounts(self) -> Ints:
        """Return how many people each group has. With raters or occasions, a person has several rows."""
        return self.responses.headcounts()

    @cached_property
    def answered(self) -> dict[Contrast, dict[str, Ints]]:
        """Return how many of the reference and of the focal group answered, by contrast and item."""
        groups = self.responses.groups
        sizes = {item.name: self.responses.headcounts(item.answered) for item in self.responses.items}
        return {
            contrast: {name: np.array([own[others].sum(), own[code]]) for name, own in sizes.items()}
            for code, contrast in zip(groups.focal_codes, groups.contrasts, strict=True)
            if (others := groups.references_of(code))
        }

    def people_answering(self, finding: Finding) -> float:
        """Return how many different people of the two groups answered the finding's item. It is NaN for a rater."""
        responses = self.responses
        compared = responses.groups.compared_in(finding.contrast)
        item = next((item for item in responses.items if item.name == finding.subject), None)
        return responses.headcount_of(compared & item.answered) if item else np.nan

    @cached_property
    def reversed_items(self) -> frozenset[str]:
        return frozenset(item.name for item in self.responses.items if item.turned)

    def as_answered(self, finding: Finding) -> Finding:
        """Return a finding with the signs of the answers that people gave, which all prose and charts speak of."""
        return finding.mirrored() if finding.subject in self.reversed_items else finding

    @property
    def codes(self) -> dict[str, str]:
        """Return the code that stands for each name, where staff are examined."""
        return {}

    @property
    def anonymous(self) -> Self:
        """Return the outcome as stakeholders see it, with codes in place of the names of staff."""
        return self

    @property
    def cautions(self) -> list[str]:
        return [note.text for note in self.notes if note.serious]

    def cautions_on(self, item: str) -> list[str]:
        return self.cautions

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        reasons = [" ".join([finding.reason, *self.cautions_on(finding.subject)]) for finding in self.findings]
        return as_table(self.findings, (*VERDICT_COLUMNS, "group")).assign(reason=reasons)

    @cached_property
    def tests(self) -> pd.DataFrame:
        return as_table(self.rows, (*TEST_COLUMNS, "group"))
