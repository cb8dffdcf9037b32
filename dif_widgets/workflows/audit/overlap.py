"""Where two groupings flag one item and their groups overlap, each is tested with the other held equal.

The analysis is repeated within each group of the other grouping, and the gaps are pooled by their precision.

Two groupings overlap if Pearson's test finds them related at `alpha`. The pooled gaps are taken as independent. A
crossed grouping is not tested against its own columns. Beside a trend, the other grouping is tested again within five
bands of the amount, but the trend is not tested again.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from dif_widgets.data.columns.levels import BLANK
from dif_widgets.errors import DataError, quoted
from dif_widgets.names import Level, fold
from dif_widgets.progress import Progress
from dif_widgets.stats.inference import Interval, independence_test, pooled_by_precision
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.dispatch import Fitter

from .plan import Along, Grouped

Flags = dict[tuple[str, int], Finding]  # by item and the focal group's code


@dataclass(frozen=True, kw_only=True)
class Overlap:
    item: str
    group: str
    focal: Level
    given: str
    effect: Hypothesis
    alone: float  # on the model's scale, as in `tests`
    held: Interval | None  # with the other grouping held equal; None if too few people differ in only one of the two
    p_value: float
    remains: bool

    @property
    def reason(self) -> str:
        also = f"It is flagged for {quoted(self.given)} too"
        if self.held is None:
            return f"{also}, and too few people differ in only one of the two to tell them apart."
        if self.remains:
            return f"{also}, but this gap remains when that is held equal."
        return f"{also}, and with that held equal this gap is within chance."


def overlaps(flagged: Mapping[Grouped, Flags], fit: Fitter, progress: Progress) -> Iterator[Overlap]:
    for grouped, other in permutations(flagged, 2):
        if set(map(fold, grouped.column.grouping)) & set(map(fold, other.column.grouping)):
            continue  # one is part of the other, and cannot vary while that is held equal
        if isinstance(grouped, Along):
            continue  # a trend's size is the range of its curve, and ranges cannot be pooled
        items = {item for item, _ in flagged[other]}
        shared = {key: finding for key, finding in flagged[grouped].items() if key[0] in items}
        if codes := [code for code in sorted({code for _, code in shared}) if _related(grouped, code, other)]:
            rows = _within(grouped, codes, other, fit, progress)
            yield from (_pooled(grouped, found, other, rows) for (_, code), found in shared.items() if code in codes)


def _related(grouped: Grouped, code: int, other: Grouped) -> bool:
    """Say whether the focal and the reference group differ in the other grouping, by Pearson's test."""
    rows = grouped.responses.rows
    own, theirs = grouped.column.codes[rows], other.strata[rows]
    kept = np.isin(own, [code, *(grouped.reference or grouped.focal)]) & (theirs != BLANK)
    counts = pd.crosstab(own[kept] == code, theirs[kept]).to_numpy()
    return min(counts.shape) > 1 and independence_test(counts).p_value < grouped.responses.spec.alpha


def _within(grouped: Grouped, codes: list[int], other: Grouped, fit: Fitter, progress: Progress) -> list[Row]:
    """Return the deciding tests, repeated within each group of the other grouping.

    Everyone else stays in the table, as a survey's design needs.
    """
    rows: list[Row] = []
    stage = f"Telling {grouped.column.title} from {other.column.title}"
    strata = other.strata
    for level in np.setdiff1d(strata[other.responses.rows], [BLANK]):
        small = grouped.too_small(only := strata == level)
        needed = codes if grouped.reference else grouped.focal  # with no reference, every group is part of one
        for batch in grouped.batches([code for code in needed if code not in small]):
            try:
                data = grouped.column.added_to(grouped.responses.data, only)
                outcome = fit(grouped.spec(batch), data, lambda _: progress(stage))
            except DataError:  # the whole sample passed every check, so this part is too small for the model
                continue
            rows += [row for finding in outcome.findings for row in finding.rows.values() if row.ok and row.se > 0]
    return rows


def _pooled(grouped: Grouped, finding: Finding, other: Grouped, rows: list[Row]) -> Overlap:
    hypothesis, alpha = Hypothesis(finding.dif), grouped.responses.spec.alpha
    # By level, since a group's name can depend on which other groups share its analysis.
    wanted = finding.subject, finding.contrast.level, hypothesis
    own = [row for row in rows if (row.subject, row.contrast.level, row.effect) == wanted]
    alone, held, p_value = finding.rows[hypothesis].estimate, None, np.nan
    if own:
        # A statistic of zero says that measurement error could account for the whole estimate.
        estimates = [row.estimate if row.statistic else 0.0 for row in own]
        effect = pooled_by_precision(estimates, [row.se for row in own])
        held, p_value = effect.interval(alpha), effect.p_value
    return Overlap(
        item=finding.subject,
        group=grouped.column.name,
        focal=finding.contrast.level,
        given=other.column.name,
        effect=hypothesis,
        alone=alone,
        held=held,
        p_value=p_value,
        remains=bool(held and p_value < alpha and held.estimate * alone > 0),
    )
