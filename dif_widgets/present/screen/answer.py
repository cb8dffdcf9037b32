"""The first page of a screen: the items to review."""

from collections import Counter
from collections.abc import Callable, Iterator

import pandas as pd

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present.blocks import Block, Figure, Heading, Points, Verdict, cautions
from dif_widgets.present.first_page import NOT_PROOF, NOT_PROOF_OF_FAIRNESS, question, source_notice
from dif_widgets.present.numbers import whole
from dif_widgets.present.tables import Column, Table, columns
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from . import impact
from .overview import answered, gap_charts
from .wording import (
    UNITS,
    focal_name,
    item_title,
    label,
    rule_in_brief,
    several_groups,
    size_label,
    size_text,
    who_scores_lower,
)

# The first page has room for a chart of this many items, if no more than half as many are in its table.
ITEMS_ON_FIRST_PAGE = 6
MAX_NAMED = 24
FURTHEST_NAMED = 3
# An item with several focal groups counts once, under the first of these that applies.
FLAGGED, INCONCLUSIVE, UNDECIDED, UNTESTED, CLEAR = STATES = (
    "{} should be reviewed",
    "for {} the result is inconclusive",
    "for {} the data are too few to rule out a gap that matters",
    "{} could not be tested",
    "{} had at most a negligible average gap",
)


def _state(finding: Finding) -> str:
    if finding.flagged:
        return FLAGGED
    if finding.dif == Dif.NONE:
        return UNDECIDED if finding.undecided else CLEAR
    return INCONCLUSIVE if finding.dif == Dif.INCONCLUSIVE else UNTESTED


def _tally(result: ScreenOutcome) -> Counter[str]:
    states: dict[str, list[str]] = {}
    for finding in result.findings:
        states.setdefault(finding.item, []).append(_state(finding))
    return Counter(min(own, key=STATES.index) for own in states.values())


def _verdict(result: ScreenOutcome) -> Verdict:
    tally, count = _tally(result), len(result.spec.items)
    if all(finding.dif == Dif.UNTESTABLE for finding in result.findings):
        return Verdict("", "No item could be tested.", "unsure", [("Why", result.findings[0].reason)])
    if tally[FLAGGED]:
        headline = f"{tally[FLAGGED]} of {counted(count, 'item')} should be reviewed."
    elif tally[INCONCLUSIVE]:
        headline = "The data cannot show which items are fair."
    elif tally[CLEAR] < count:
        headline = "No item was flagged, but DIF cannot be ruled out for all of them."
    else:
        headline = "No item needs review."
    facts = [("Effect", effect)] if tally[FLAGGED] and (effect := impact.in_brief(result)) else []
    rest = [state.format(counted(tally[state], "item")) for state in (CLEAR, *STATES[1:-1]) if tally[state]]
    if text := "; ".join(rest):
        facts.append(("The rest" if tally[FLAGGED] else "Items", f"{text[0].upper()}{text[1:]}."))
    facts += [("Why", reason) for reason in _inconclusive(result)]
    facts.append(("Rule", rule_in_brief(result)))
    if result.cautions:
        headline += " Read the cautions below."
    clear = tally[CLEAR] == count and not result.cautions
    return Verdict("", headline, "flag" if tally[FLAGGED] else "clear" if clear else "unsure", facts)


def _by_group(result: ScreenOutcome, chosen: Callable[[Finding], bool]) -> dict[str, list[Finding]]:
    """The worst first, under the words that open a sentence about their focal group."""
    groups = result.responses.groups
    found = {
        level: [one for one in result.worst_first if one.focal == level and chosen(one)]
        for level in groups.focal_levels
    }
    opening = "For {}: " if several_groups(result) else ""
    return {opening.format(quoted(groups.name_of(level))): own for level, own in found.items() if own}


def _inconclusive(result: ScreenOutcome) -> Iterator[str]:
    for opening, findings in _by_group(result, lambda finding: finding.dif == Dif.INCONCLUSIVE).items():
        furthest = listing(quoted(finding.item) for finding in findings[:FURTHEST_NAMED])
        yield f"{opening}{findings[0].reason} Furthest from the largest set of items that agree: {furthest}."


def review_table(result: ScreenOutcome) -> Table:
    """The size is the one that gives the item its label."""
    flagged = [finding for finding in result.worst_first if finding.flagged]
    rows = [
        (
            item_title(result, found.item),
            focal_name(result, found),
            who_scores_lower(result, found),
            found.dif.value,
            found.magnitude.value,
            abs(found.size(found.widest_at).estimate),
            found.scale.measure,
            sum(answered(result, found)),
        )
        for found in flagged
    ]
    names = ["item", "focal", "scores_lower", "dif", "magnitude", "size", "measure", "answered"]
    bounds = {found.scale.measure: found.scale.bounds for found in flagged}
    layout = columns(
        Column("item", "Item"),
        *([Column("focal", "Focal group")] if several_groups(result) else []),
        Column("scores_lower", "Who scores lower"),
        Column(
            "magnitude", "Gap", lambda word, size, unit: size_label(word, size, bounds[unit][1]), ["size", "measure"]
        ),
        Column("size", "Size", size_text, ["measure"]),
        Column("answered", "People", whole),
    )
    scales = "; ".join(f"{low:g} and {high:g} {UNITS[measure]}" for measure, (low, high) in bounds.items())
    note = f"Lower means lower than equally able people in the other group. Moderate and large begin at {scales}."
    if "ets_delta" in bounds:
        note += " Delta is a standard scale for DIF: a gap of 1 is worth about 10 right answers in 100 at most."
    return Table(
        name="review",
        caption="Items to review",
        frame=pd.DataFrame(rows, columns=names),
        layout=layout,
        note=note,
        text_columns=4 if several_groups(result) else 3,
    )


def _undecided(result: ScreenOutcome) -> list[Block]:
    groups = _by_group(result, lambda finding: finding.undecided)
    most = max(MAX_NAMED // max(len(groups), 1), FURTHEST_NAMED)
    texts = [f"{opening}{listing((quoted(one.item) for one in own), most)}." for opening, own in groups.items()]
    if any(len(own) > most for own in groups.values()):
        texts[-1] += " The clearest gaps come first. The table of all items has the rest."
    return cautions("Undecided: neither flagged nor cleared", texts, "info")


def conclusions(result: ScreenOutcome) -> list[Block]:
    obstacles: dict[str, list[str]] = {}
    for finding in result.findings:
        if finding.dif == Dif.UNTESTABLE:
            obstacles.setdefault(finding.reason, []).append(quoted(label(result, finding)))
    untested = [f"{listing(items, MAX_NAMED)}: {reason}" for reason, items in obstacles.items()]
    return [
        *source_notice(result),
        question(result, f"Which of these {counted(len(result.spec.items), 'item')}"),
        _verdict(result),
        *cautions("Cautions", result.cautions),
        *([review_table(result)] if result.flagged_items() else []),
        *_undecided(result),
        *cautions("Items that could not be tested", untested),
    ]


def widest_gaps(result: ScreenOutcome) -> list[Figure]:
    sized = [finding for finding in result.worst_first if finding.gaps]
    return gap_charts(result, sized[:ITEMS_ON_FIRST_PAGE], "verdict")[:1]


def answer(result: ScreenOutcome) -> list[Block]:
    steps, flagged = [], sum(finding.flagged for finding in result.findings)
    if flagged:
        steps.append(
            "Have subject experts review the listed items, from the top, for anything that they should not measure."
        )
    if any(finding.dif == Dif.INCONCLUSIVE for finding in result.findings):
        steps.append("Have subject experts name some items that they trust, and screen again with those as anchors.")
    if any(finding.undecided for finding in result.findings):
        steps.append("Screen the undecided items again when there are more data.")
    if any(finding.dif == Dif.UNTESTABLE for finding in result.findings):
        steps.append("Look directly at the items that could not be tested.")
    return [
        *conclusions(result),
        *(widest_gaps(result) if flagged <= ITEMS_ON_FIRST_PAGE // 2 else []),
        Heading("What to do next"),
        Points(
            [
                *(steps or ["This screen gives no reason to change any item."]),
                NOT_PROOF if flagged else NOT_PROOF_OF_FAIRNESS,
            ]
        ),
    ]
