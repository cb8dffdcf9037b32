"""The configural, metric and scalar models, as journals ask for them."""

from math import isnan

from dif_widgets.errors import listing
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import p_value, tenths, whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.screen.wording import scale_column
from dif_widgets.present.wording import apa
from dif_widgets.thresholds import FEWEST_INDICATORS, MAX_JOINT_PARAMETERS
from dif_widgets.workflows.screen.outcome import ScreenOutcome

MODELS = (
    "In the configural model every item has its own curve in each group. The metric model makes the slopes equal, and "
    "the scalar model the whole curves. These tests ask whether there is any DIF at all, however small, so a large "
    "sample nearly always rejects both. The verdict says which gaps are large enough to matter."
)
NOT_INDEPENDENT = (
    " The models take no account of weights, clusters or people who answered twice, so no p-value is given, and the "
    "criteria are only a rough guide."
)


def in_words(result: ScreenOutcome) -> str:
    """Return a paper's sentence on the tests of invariance, or nothing if none can be given."""
    rows = result.distances.invariance.dropna(subset="p_value")
    where = {scale.name: f" on {scale.described}" for scale in result.scales}
    tests = [
        f"{apa.chi_square(row.statistic, row.df, row.p_value)} for {row.model} invariance"
        + (where[row.scale] if result.has_scales else "")
        for row in rows.itertuples()
    ]
    return (
        f"Each against the next freer model, likelihood-ratio tests gave {listing(tests, len(tests))}." if tests else ""
    )


def invariance(result: ScreenOutcome) -> list[Block]:
    if (frame := result.distances.invariance).empty:
        limits = (
            f"at least {FEWEST_INDICATORS} items, with at most {MAX_JOINT_PARAMETERS:,} different answers among them"
        )
        return [Text(f"The configural, metric and scalar models were not fitted. They need {limits}.")]
    layout = columns(
        *scale_column(result),
        TableColumn("model", "Model", str.capitalize),
        TableColumn("log_likelihood", "Log likelihood", tenths),
        TableColumn("parameters", "Parameters", whole),
        TableColumn("aic", "AIC", whole),
        TableColumn("bic", "BIC", whole),
        TableColumn("statistic", "Against the one above: χ²", tenths),
        TableColumn("df", "Against the one above: df", whole),
        *([TableColumn("p_value", "Against the one above: p", p_value)] if result.distances.independent else []),
    )
    note = "By maximum likelihood, with one normal trait and no guessing. A lower AIC or BIC is better."
    note += "" if result.distances.independent else NOT_INDEPENDENT
    if any(map(isnan, frame["log_likelihood"])):
        note += " A model with no log likelihood did not converge, as happens when a group is small."
    table = Table(
        name="invariance",
        caption="Measurement invariance",
        frame=frame,
        layout=layout,
        note=note,
        text_columns=1 + result.has_scales,
    )
    return [Text(MODELS), table]
