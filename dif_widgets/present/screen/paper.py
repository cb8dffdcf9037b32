"""The results of a screen, for a paper."""

from collections.abc import Iterator

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present.document.numbers import percent
from dif_widgets.present.sections.first_page import standings_in_words
from dif_widgets.present.wording import apa
from dif_widgets.present.wording.direction import below_zero
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.stats.inference import Interval
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.workflows.screen.options import ETS
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .methods import ran
from .wording import method_title

MAX_DESCRIBED = 8  # a paper gives more in a table


def _items(result: ScreenOutcome) -> Iterator[str]:
    flagged = [finding for finding in result.worst_first if finding.flagged]
    adjusted = result.spec.p_adjust != Adjustment.NONE and result.spec.rule != ETS
    for finding in flagged[:MAX_DESCRIBED]:
        opening = f"For {apa.compared(finding)}, item" if several_groups(result) else "Item"
        kind = f"{finding.magnitude} {finding.dif} DIF"
        yield f"{opening} {quoted(finding.subject)} showed {kind}: {apa.evidence(result, finding, adjusted)}."
    described = {finding.subject for finding in flagged[:MAX_DESCRIBED]}
    if rest := list(dict.fromkeys(finding.subject for finding in flagged[MAX_DESCRIBED:])):
        further = " further" if described & set(rest) else ""
        yield f"There was also{further} DIF in {listing(map(quoted, rest), len(rest))}."
    if flagged:
        yield f"A negative gap means that, at equal {result.spec.trait}, the focal group {below_zero(result)}."


def flagged_parts(result: ScreenOutcome) -> Iterator[str]:
    """Yield a sentence on each part of the test that was flagged as a whole."""
    for one in result.flagged_bundles:
        finding = one.finding
        gap = apa.with_interval(finding.gaps[finding.widest_at], result.spec.alpha, "points")
        yield f"As a whole, {one.bundle.described} showed {finding.magnitude} DIF for {apa.compared(finding)}: {gap}."


def _totals(result: ScreenOutcome) -> Iterator[str]:
    moved = result.impact.query("unsigned > 0")
    if len(moved) > MAX_DESCRIBED:
        yield f"Of the {len(moved)} totals that DIF changed, these changed most."
        moved = moved.nlargest(MAX_DESCRIBED, "unsigned")
    for row in moved.itertuples():
        name = quoted(result.responses.groups.name_of(row.focal))
        change = apa.with_interval(Interval(row.net, row.net_low, row.net_high), result.spec.alpha, "points")
        on = f" on {result.measurements[row.Index].scale.described}" if result.has_scales else ""
        yield f"Together, all significant gaps changed the expected total of {name}{on} by {change}."
        if (cut := result.spec.cut_score) is not None:
            yield (
                f"Of that group, {percent(row.pass_rate)} reached a total of {cut:g}, and "
                f"{percent(row.fair_pass_rate)} would have done so without DIF."
            )


def _other_methods(result: ScreenOutcome) -> str:
    flagged, counts = set(result.flagged_items()), []
    for method, findings in ran(result).items():
        if method != result.findings[0].method:
            theirs = {finding.subject for finding in findings if finding.flagged}
            shared = f" ({len(theirs & flagged):,} of those above)" if theirs and flagged else ""
            counts.append(
                f"{counted(len(theirs), 'item') if theirs else 'no item'} by {quoted(method_title(method))}{shared}"
            )
    return f"In comparison, DIF was flagged in {listing(counts)}." if counts else ""


def results(result: ScreenOutcome) -> str:
    sentences = [
        standings_in_words(result, "item"),
        *_items(result),
        *flagged_parts(result),
        *_totals(result),
        _other_methods(result),
    ]
    return " ".join(filter(None, sentences))
