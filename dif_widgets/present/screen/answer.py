"""The first page of a screen: the items to review."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from math import nan

import pandas as pd

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present.document.blocks import Block, Figure, Tone, Verdict, cautions
from dif_widgets.present.document.numbers import precise, whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.sections.first_page import (
    count_standings,
    next_steps,
    qualified,
    question,
    source_notice,
    the_rest,
)
from dif_widgets.present.wording.direction import direction_heading, what_lower_means, who_scores_lower
from dif_widgets.present.wording.sizes import bounds_of, review_note, size_label, size_text
from dif_widgets.present.wording.terms import about_people, by_reason, several_groups
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import CALIBRATED, Dif, Standing
from dif_widgets.workflows.screen.calibrated.measurement import NO_MAJORITY
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from . import impact
from .groups import change
from .groups.grid import grids
from .groups.relative import despite_doubt
from .methods import disagreements
from .overview import gap_charts
from .parts import DECIDE, as_a_whole, facts_on_wholes, parts_headline, scales_in_brief
from .skipping import skipping_in_brief
from .wording import item_title, label, rule_in_brief

# The first page has room for a chart of this many items, if no more than half as many are in its table.
ITEMS_ON_FIRST_PAGE = 6
MAX_NAMED = 24
FURTHEST_NAMED = 3
BY_HARM = (
    " Points orders the list: how far the gap moves an average focal member's score, with no rise cancelling a fall."
)
THE_REST = {
    Standing.CLEAR: "{} had at most a negligible gap",
    Standing.INCONCLUSIVE: "for {} the result is inconclusive",
    Standing.UNDECIDED: "for {} a gap that matters can be neither shown nor ruled out",
}
STEPS = {
    Standing.FLAGGED: (
        "Have subject experts review the listed items, from the top, for anything that they should not measure."
    ),
    Standing.UNDECIDED: "Screen the undecided items again when there are more data.",
    Standing.UNTESTED: "Look directly at the items that could not be tested.",
}
NAME_ANCHORS = "Have subject experts name some items that they trust, and screen again with those as anchors."
EXPLAIN_BLANKS = "Find out why one group left some items blank more often, and have experts look at those items."


def _verdict(result: ScreenOutcome) -> Verdict:
    """Return the headline and the facts under it. The flagged items are named in `review_table`."""
    if all(finding.dif == Dif.UNTESTABLE for finding in result.findings):
        return Verdict(headline="No item could be tested.", tone="unsure", facts=[("Why", result.findings[0].reason)])
    counts, count = count_standings(result.findings), len(result.spec.items)
    facts = facts_on_wholes([as_a_whole(result, one) for one in result.flagged_bundles], result.findings)
    tone: Tone = "unsure"
    if counts[Standing.FLAGGED] or facts:
        parts, flagged = parts_headline([one.finding for one in result.flagged_bundles]), counts[Standing.FLAGGED]
        items = f"{flagged} of {counted(count, 'item')} should be reviewed." if flagged else ""
        tone, headline = "flag", f"{parts} {items}".strip()
        facts += [("Effect", effect) for effect in [impact.in_brief(result)] if effect]
    elif _without_majority(result):
        headline = "The data cannot show which items are fair."
    elif counts[Standing.CLEAR] < count:
        headline = "No item was flagged, but DIF cannot be ruled out for all of them."
    else:
        tone, headline = "clear", "No item needs review."
    facts += the_rest(result, "item", THE_REST)
    facts += [("Why", reason) for reason in _inconclusive(result)]
    facts += [("Change", text) for text in [change.in_brief(result)] if text]
    facts += [("Scales", text) for text in [scales_in_brief(result)] if text]
    facts += [("Blanks", text) for text in [skipping_in_brief(result)] if text]
    facts += [("Other methods", " ".join(texts)) for texts in [disagreements(result)] if texts]
    facts.append(("Rule", rule_in_brief(result)))
    return qualified(result, Verdict(headline=headline, tone=tone, facts=facts))


def _by_group(result: ScreenOutcome, chosen: Callable[[Finding], bool]) -> dict[str, list[Finding]]:
    """Return the chosen findings, the worst first, under the words that open a sentence about their focal group."""
    found = {
        contrast: [one for one in result.worst_first if one.contrast == contrast and chosen(one)]
        for contrast in result.responses.groups.contrasts
    }
    opening = "For {}: " if several_groups(result) else ""
    return {opening.format(quoted(contrast.name)): own for contrast, own in found.items() if own}


def _without_majority(result: ScreenOutcome) -> bool:
    return any(finding.reason == NO_MAJORITY for finding in result.findings)


def _inconclusive(result: ScreenOutcome) -> Iterator[str]:
    for opening, findings in _by_group(
        result, lambda finding: finding.dif == Dif.INCONCLUSIVE and not finding.held_by
    ).items():
        for reason, items in by_reason((one.reason, one.subject) for one in findings).items():
            if reason == NO_MAJORITY:
                furthest = listing(items[:FURTHEST_NAMED])
                yield f"{opening}{reason} Furthest from the largest set of items that agree: {furthest}."
            else:
                yield f"{opening}{listing(items, MAX_NAMED)}: {reason}"


def review_table(result: ScreenOutcome) -> Table:
    """Tabulate the flagged items, the most harmful first, each with the size that gave it its label."""
    flagged = [finding for finding in result.worst_first if finding.flagged]
    frame = pd.DataFrame(
        {
            "item": [item_title(result, found.subject) for found in flagged],
            "focal": [found.contrast.name for found in flagged],
            "scores_lower": [who_scores_lower(result, found) for found in flagged],
            "dif": [found.dif.value for found in flagged],
            "magnitude": [found.magnitude.value for found in flagged],
            "size": [abs(found.widest.estimate) for found in flagged],
            "measure": [found.widest_scale.measure for found in flagged],
            "harm": [found.harm or nan for found in flagged],
            "answered": [result.people_answering(found) for found in flagged],
        }
    )
    bounds, by_harm = bounds_of(flagged), result.spec.rule == CALIBRATED
    layout = columns(
        TableColumn("item", "Item"),
        *([TableColumn("focal", "Focal group")] if several_groups(result) else []),
        TableColumn("scores_lower", direction_heading(result)),
        TableColumn("magnitude", "Gap", partial(size_label, bounds), ["size", "measure"]),
        TableColumn("size", "Size", size_text, ["measure"]),
        *([TableColumn("harm", "Points", lambda harm: precise(harm, 0.1))] if by_harm else []),
        TableColumn("answered", "People", whole),
    )
    return Table(
        name="review",
        caption="Items to review",
        frame=frame,
        layout=layout,
        note=review_note(flagged, result.spec.measured.peers) + what_lower_means(result) + (BY_HARM if by_harm else ""),
        text_columns=4 if several_groups(result) else 3,
    )


def _undecided(result: ScreenOutcome) -> list[Block]:
    groups = _by_group(result, lambda finding: finding.undecided)
    most = max(MAX_NAMED // max(len(groups), 1), FURTHEST_NAMED)
    texts = [f"{opening}{listing((quoted(one.subject) for one in own), most)}." for opening, own in groups.items()]
    if any(len(own) > most for own in groups.values()):
        texts[-1] += " The clearest gaps come first. The table of all items has the rest."
    return cautions("Undecided: neither flagged nor cleared", texts, "info")


def conclusions(result: ScreenOutcome) -> list[Block]:
    obstacles = by_reason((one.reason, label(result, one)) for one in result.findings if one.dif == Dif.UNTESTABLE)
    untested = [f"{listing(items, MAX_NAMED)}: {reason}" for reason, items in obstacles.items()]
    return [
        *source_notice(result),
        question(result, f"Which of these {counted(len(result.spec.items), 'item')}"),
        _verdict(result),
        *cautions("Cautions", result.cautions),
        *([review_table(result)] if result.flagged_items() else []),
        *despite_doubt(result),
        *_undecided(result),
        *cautions("Items that could not be tested", untested),
    ]


def widest_gaps(result: ScreenOutcome) -> list[Figure]:
    sized = [finding for finding in result.worst_first if finding.gaps]
    return gap_charts(result, sized[:ITEMS_ON_FIRST_PAGE], "verdict")[:1]


def answer(result: ScreenOutcome) -> list[Block]:
    standings = Counter(finding.standing for finding in result.findings)
    steps = [DECIDE] if result.flagged_bundles else []
    steps += [step for standing, step in STEPS.items() if standings[standing]]
    steps += [NAME_ANCHORS] if _without_majority(result) else []
    steps += (
        [EXPLAIN_BLANKS]
        if standings[Standing.INCONCLUSIVE] and (result.skipping.unsettled or result.skipping.unsettled_parts)
        else []
    )
    flagged = standings[Standing.FLAGGED]
    has_room = flagged <= ITEMS_ON_FIRST_PAGE // 2 and not result.flagged_bundles and not _without_majority(result)
    return [
        *conclusions(result),
        *(grids(result) or (widest_gaps(result) if has_room else [])),
        *next_steps(
            steps or ["This screen gives no reason to change any item."],
            bool(flagged or result.flagged_bundles),
            about_people(result.spec.measured),
        ),
    ]
