"""Names and phrases for a screen."""

from dif_widgets.errors import listing, quoted
from dif_widgets.present.document.tables import TableColumn
from dif_widgets.present.wording.terms import name_and_title, several_groups
from dif_widgets.thresholds import ETS_ALPHA
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import CALIBRATED, Standing
from dif_widgets.workflows.screen.calibrated.measurement import Measurement
from dif_widgets.workflows.screen.options import ETS, deciding_method
from dif_widgets.workflows.screen.outcome import ScreenOutcome
from dif_widgets.workflows.screen.registry import METHODS

ADJUSTMENTS = {
    "fdr_bh": "after adjusting for the number of tests (Benjamini & Hochberg, 1995)",
    "holm": "after Holm's adjustment for the number of tests",
    "none": "with no adjustment for the number of tests",
}
UNFLAGGED = {
    Standing.CLEAR: "negligible",
    Standing.UNTESTED: "not tested",
    Standing.UNDECIDED: "undecided",
    Standing.INCONCLUSIVE: "inconclusive",
}
RATING_MODELS = {
    "graded": "the graded response model (Samejima, 1969)",
    "partial_credit": "the generalised partial credit model (Muraki, 1992)",
}


def baseline(result: ScreenOutcome) -> str:
    """Name the group whose mean is 0 and whose SD is 1."""
    groups = result.responses.groups
    return quoted(groups.names[0]) if groups.has_reference else "the average group"


def trait_axis(result: ScreenOutcome) -> str:
    origin = "the reference group's average" if result.responses.groups.has_reference else "the average group"
    return f"{result.spec.measured.title} (SDs from {origin})"


def method_title(name: str) -> str:
    """Return the title of the `method` in a row of the tests."""
    if name in METHODS:
        return METHODS[name].title
    own = name.removesuffix(f"_{CALIBRATED}")
    return f"{METHODS[own].title}, calibrated test" if own in METHODS else "Calibrated test"


def item_title(result: ScreenOutcome, name: str) -> str:
    return name_and_title(result.responses.items[result.index_of(name)])


def has_blanks(result: ScreenOutcome) -> bool:
    return not all(item.answered.all() for item in result.responses.items)


def label(result: ScreenOutcome, finding: Finding) -> str:
    """Return a short label that is different for every finding."""
    return f"{finding.subject}: {finding.contrast.name}" if several_groups(result) else finding.subject


def model_label(result: ScreenOutcome, measured: Measurement) -> str:
    """Return what tells one of the screen's models from the others, which is nothing if it has only one."""
    group = quoted(measured.contrast.name) if several_groups(result) else ""
    return ", ".join(filter(None, [group, measured.scale.described if result.has_scales else ""]))


def scale_column(result: ScreenOutcome) -> list[TableColumn]:
    return [TableColumn("scale", "Scale")] if result.has_scales else []


def status(finding: Finding) -> str:
    """Describe a finding in a word or two."""
    return f"{finding.magnitude}, {finding.dif}" if finding.flagged else UNFLAGGED[finding.standing]


def score_name(result: ScreenOutcome) -> str:
    """Name what the classical methods match people on."""
    spec, parts = result.spec, int(result.matching_scores[0].parts.sum())
    if scores := [quoted(result.responses.columns[name].title) for name in result.used_scores]:
        return scores[0] if len(scores) == 1 else f"the sum of {listing(scores, 6)}, as z-scores"
    if result.has_scales:
        return "the total of the item's own scale" + (", without the item" if spec.score == "rest" else "")
    if spec.score == "rest":
        return f"the total of {parts} items, without the one under study"
    return "the total score" if parts == result.scored.sum() else f"the total of {parts} items and the one under study"


def rule_in_brief(result: ScreenOutcome) -> str:
    if result.spec.rule == ETS:
        return "An item is listed when it is in class B or C of the ETS rules, by the Mantel-Haenszel test."
    text = "An item is listed when its gap is both too clear to be chance and large enough to matter."
    decider = deciding_method(result.spec.rule)
    return f"{text} The deciding method is “{decider.title}”." if decider else text


def rule(result: ScreenOutcome) -> str:
    spec, decider = result.spec, deciding_method(result.spec.rule)
    if spec.rule == ETS:
        return (
            f"An item was listed for review if it was in ETS class B or C (Zwick, 2012): its Mantel-Haenszel test was "
            f"significant at {ETS_ALPHA:g} without adjustment, and its gap was at least moderate."
        )
    test = (
        f"its test by “{decider.title}”"
        if decider
        else "its calibrated test of its average gap, or of how that varies,"
    )
    return (
        f"An item was listed for review if {test} was significant at {spec.alpha:g} {ADJUSTMENTS[spec.p_adjust]}, and "
        "its gap was at least moderate."
    )
