"""The standard size of a gap, in words."""

import math
from collections.abc import Iterable, Mapping, Sequence

from dif_widgets.data.people.contrasts import THE_OTHERS
from dif_widgets.present.document.numbers import NOT_AVAILABLE, fixed
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.scales import ETS_DELTA
from dif_widgets.verdict.vocabulary import Magnitude

MEASURES = {
    "ets_delta": "ETS delta",
    "sd_units": "Standard deviations",
    "probability": "Difference in probability",
    "beta": "SIBTEST beta",
    "r_squared_change": "Change in R²",
    "ncdif": "NCDIF",
}
# After a number.
UNITS = {"ets_delta": "delta", "sd_units": "SD", "probability": "in probability", "beta": "beta"}
DELTA_IN_A_CHART = " ETS delta is a standard scale for the size of DIF."
DELTA_IN_A_TABLE = "Delta is a standard scale for DIF: a gap of 1 changes about 10 answers in 100 at most."
# By measure: where moderate and large begin.
Bounds = Mapping[str, tuple[float, float]]


def bounds_of(findings: Iterable[Finding]) -> Bounds:
    return {scale.measure: scale.bounds for one in findings for scale in (one.scale, one.widest_scale)}


def size_text(size: float, measure: str) -> str:
    if math.isnan(size):
        return NOT_AVAILABLE
    return f"{fixed(size, 3 if measure in ('probability', 'beta') else 2)} {UNITS[measure]}"


def size_label(bounds: Bounds, magnitude: str, size: float, measure: str) -> str:
    """Label a gap's size. By the ETS rule, an estimate in the large range is only moderate if it is uncertain.

    Where a table has several measures, the label adds the size as a multiple of the smallest that matters.
    """
    moderate, large = bounds[measure]
    label = "Size unclear" if magnitude == Magnitude.UNDETERMINED else magnitude.capitalize()
    if magnitude == Magnitude.MODERATE and abs(size) >= large:
        label = "Moderate, perhaps large"
    return f"{label} ({fixed(abs(size) / moderate, 1)}×)" if len(bounds) > 1 else label


def review_note(findings: Sequence[Finding], peers: str) -> str:
    """Return the note under a table of who scores lower, and by how much."""
    bounds, contrasts = bounds_of(findings), [finding.contrast for finding in findings]
    others = THE_OTHERS if any(one.reference == THE_OTHERS for one in contrasts) else "the other group"
    sentences = []
    if not all(one.is_a_trend for one in contrasts):
        sentences.append(f"Each group is set against {peers} in {others}.")
    if any(one.is_a_trend for one in contrasts):
        sentences.append(f"Along an amount, a size is the gap's whole span among {peers}.")
    scales = "; ".join(f"{low:g} and {high:g} {UNITS[measure]}" for measure, (low, high) in bounds.items())
    note = " ".join([*sentences, f"Moderate and large begin at {scales}."])
    if len(bounds) > 1:
        note += " To compare sizes in different units, “2.0×” means twice the smallest gap that matters."
    return f"{note} {DELTA_IN_A_TABLE}" if ETS_DELTA.measure in bounds else note
