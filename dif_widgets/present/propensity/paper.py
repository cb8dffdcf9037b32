"""What matching adds to the results for a paper."""

from dif_widgets.errors import counted
from dif_widgets.present.document.numbers import fixed
from dif_widgets.present.series.wording import SeriesWording
from dif_widgets.present.wording.apa import SD
from dif_widgets.stats.matching.rosenbaum import MAX_GAMMA
from dif_widgets.stats.matching.sets import UNMATCHED
from dif_widgets.workflows.propensity.matched_sets import Matching
from dif_widgets.workflows.propensity.outcome import PropensityOutcome


def matched(matching: Matching) -> str:
    placed = int((matching.sets != UNMATCHED).sum())
    who = "All" if placed == matching.sets.size else f"Of {matching.sets.size:,},"
    text = f"{who} {placed:,} people were matched, in {counted(int(matching.sets.max()) + 1, 'set')}."
    if tied := matching.sets.size - placed - int(matching.left_out.sum()):
        text += f" The main analysis also counted {tied:,} who had the same propensity score as a matched person."
    if matching.differences.empty:
        return text
    before = matching.balance["smd_before"].iloc[1:].abs().max()
    return (
        f"{text} The largest difference between the groups on a covariate was {fixed(before)} {SD} before matching "
        f"and {fixed(matching.worst_difference)} {SD} after it."
    )


def hidden_bias(result: PropensityOutcome, words: SeriesWording) -> str:
    """Say how much hidden bias would overturn a flagged gap. It is empty if there is nothing to overturn."""
    gamma = result.sensitivities[words.analysis.item.name].critical_gamma
    if gamma is None or not words.analysis.findings[0].flagged:
        return ""
    reach = f"even at Γ = {MAX_GAMMA:g}" if gamma > MAX_GAMMA else f"up to Γ = {fixed(gamma)}"
    return f"Under Rosenbaum's bounds on hidden bias, the average gap remained significant {reach}."
