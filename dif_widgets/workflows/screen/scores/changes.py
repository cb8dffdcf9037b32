"""What allowing for DIF does to people's scores, as aggregates. People are counted, whatever their weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.data.disclosure import MIN_SHOWN, histogram
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.workflows.screen.prepare import total

from .scale import ScaleScores

BAND_WIDTHS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
MAX_BANDS = 30


def equivalent_cut(scores: Floats, passing: int) -> float:
    """Return the score that as many people reach as are `passing`, which makes it the equipercentile cut."""
    bounded = np.r_[np.inf, np.sort(scores)[::-1], -np.inf]
    return float(bounded[passing : passing + 2].mean())


def _count(chosen: pd.Series) -> float:
    """Return how many are chosen, or NaN if they, or the others, are too few to be told of."""
    count = int(chosen.sum())
    return np.nan if 0 < count < MIN_SHOWN or 0 < chosen.size - count < MIN_SHOWN else count


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoreChanges:
    scores: ScaleScores
    counted: Bools  # the items that make up the total
    cut_score: float | None

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return self.scores.without()

    @cached_property
    def cut(self) -> float | None:
        """Return the cut score on the scale of the scores that ignore DIF."""
        if self.cut_score is None:
            return None
        plain = self._rows["theta_ignoring_dif"].dropna()
        totals = total(self.scores.responses.items, self.counted)[plain.index]
        return equivalent_cut(plain.to_numpy(), int((totals >= self.cut_score - 1e-9).sum()))

    @cached_property
    def _by_group(self) -> dict[str, pd.DataFrame]:
        """Return each group's people, if they are enough. Someone with several occasions has their mean change."""
        responses, rows = self.scores.responses, self._rows
        fair, plain = rows["theta"], rows["theta_ignoring_dif"]
        events = {"beyond_se": (fair - plain).abs() > rows["se"]}
        if (cut := self.cut) is not None:
            events |= {"cross_up": (plain < cut) & (fair >= cut), "cross_down": (plain >= cut) & (fair < cut)}
        frame = pd.DataFrame({"change": fair - plain, **events}).assign(group=responses.groups.codes)
        if responses.people is not None:
            occasions = frame.assign(person=responses.people).groupby(["group", "person"], as_index=False)
            frame = occasions.agg({"change": "mean"} | dict.fromkeys(events, "any"))
        groups = dict(list(frame.dropna().groupby("group")))
        return {
            name: groups[code][["change", *events]]
            for code, name in enumerate(responses.groups.names)
            if len(groups.get(code, ())) >= MIN_SHOWN
        }

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Return a row for each group. A count is NaN where it is hidden."""
        return pd.DataFrame(
            {"level": name, "people": len(own), "mean_change": own["change"].mean(), "sd_change": own["change"].std()}
            | {event: _count(own[event]) for event in own.columns[1:]}
            for name, own in self._by_group.items()
        )

    @cached_property
    def histograms(self) -> dict[str, pd.DataFrame]:
        """Return each group's distribution of changes, on shared bands of which one is centred on no change."""
        low, high = (end(end(own["change"]) for own in self._by_group.values()) for end in (min, max))
        width = next((width for width in BAND_WIDTHS if high - low <= MAX_BANDS * width), 1.0)
        edges = (np.arange(np.floor(low / width - 0.5), np.ceil(high / width - 0.5) + 1) + 0.5) * width
        return {name: histogram(own["change"].to_numpy(), edges) for name, own in self._by_group.items()}
