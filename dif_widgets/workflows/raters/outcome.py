"""The outcome of the rater workflow."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd

from dif_widgets.data.responses import fingerprint
from dif_widgets.workflows.models.crossed import CrossedModelFit
from dif_widgets.workflows.outcome import Outcome

from .options import RaterSpec
from .prepare import RaterStudy
from .variation import RaterVariation

# A code such as K4T cannot be taken for someone's initials or staff number. These give 5,184 codes.
LETTERS, DIGITS = "ABCDEFGHJKLMNPQRSTUVWXYZ", "123456789"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RaterOutcome(Outcome):
    """The outcome of a rater study. Findings, rows and `raters` name raters; notes and reasons never do."""

    spec: RaterSpec
    study: RaterStudy
    variation: RaterVariation
    raters: pd.DataFrame
    coded: bool = False

    @property
    def models(self) -> dict[str, CrossedModelFit]:
        return self.variation.models

    @cached_property
    def codes(self) -> dict[str, str]:
        """Return a code for each rater that is no guide to their name.

        The codes are drawn from the raters' and the marks' columns alone, so they are the same for every grouping.
        """
        columns = [self.responses.columns[name] for name in (self.spec.rater, *self.spec.examined)]
        every = [first + digit + last for first in LETTERS for digit in DIGITS for last in LETTERS]
        drawn = np.random.default_rng(int(fingerprint(columns), 16)).permutation(every).tolist()
        names = columns[0].names_of(range(len(columns[0].levels.values)))
        codes = list(islice((code for code in drawn if code not in names), len(names)))
        present = self.responses.rows
        return dict(zip(self.study.raters, (codes[at] for at in columns[0].present(present)), strict=True))

    @cached_property
    def anonymous(self) -> Self:
        """Return the outcome with codes for names, in the codes' order, as the names' order would give them away."""
        findings = (replace(finding, subject=self.codes[finding.subject]) for finding in self.findings)
        raters = self.raters.assign(rater=list(self.codes.values())).sort_values("rater")
        return replace(self, findings=sorted(findings, key=lambda one: one.subject), rows=(), raters=raters, coded=True)
