"""The names of the ways to match."""

from dif_widgets.workflows.propensity.options import MatchingMethod

METHOD_NAMES = {
    MatchingMethod.PAIR: "Pair matching",
    MatchingMethod.FULL: "Full matching",
    MatchingMethod.GIVEN: "Ready-made sets",
}
