"""The first page of an audit."""

from collections import Counter

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present.blocks import Block, Heading, Points, Text, Verdict, cautions
from dif_widgets.present.first_page import NOT_PROOF, NOT_PROOF_OF_FAIRNESS, source_notice
from dif_widgets.present.outline import outline_of
from dif_widgets.verdict.vocabulary import Dif
from dif_widgets.workflows.audit.outcome import AuditOutcome

from . import tables
from .cells import Cell, grouping_titles, which_carries
from .grid import grids

MAX_NAMED = 8


def false_alarms(result: AuditOutcome) -> str:
    rate, count = f"{100 * result.spec.alpha:g}%", len(result.parts)
    if count == 1:
        return f"The false-alarm rate of {rate} covers all these comparisons together."
    each = "grouping" if count == len(grouping_titles(result)) else "analysis"
    return (
        f"The false-alarm rate of {rate} holds for each {each} on its own. There are {count}, so a false flag "
        f"somewhere is up to {count} times as likely."
    )


def _verdict(result: AuditOutcome, cells: list[Cell], noun: str) -> Verdict:
    def items(chosen: list[Cell]) -> set[str]:
        return {cell.finding.item for cell in chosen}

    flagged, count = items([cell for cell in cells if cell.to_review]), len(result.items)
    open_cells = [
        cell for cell in cells if cell.finding.undecided or cell.finding.dif in (Dif.INCONCLUSIVE, Dif.UNTESTABLE)
    ]
    unsure = items(open_cells) - flagged
    facts = []
    if flagged:
        headline = (
            f"{len(flagged)} of {counted(count, noun)} should be reviewed."
            if count > 1
            else f"The {noun} should be reviewed."
        )
        tally = Counter(
            group
            for group, _ in dict.fromkeys(
                (cell.comparison.group, cell.finding.item) for cell in cells if cell.to_review
            )
        )
        by_grouping = (f"{quoted(title)}: {tally[name] or 'none'}" for name, title in grouping_titles(result).items())
        facts.append(("By grouping", f"{'; '.join(by_grouping)}."))
    else:
        headline = "Nothing was flagged, but DIF cannot be ruled out everywhere." if unsure else "Nothing needs review."
    rest = []
    if clear := count - len(flagged) - len(unsure):
        rest.append(f"{counted(clear, noun)} had at most a negligible average gap in every comparison")
    if unsure:
        rest.append(f"{counted(len(unsure), noun)} could be neither flagged nor cleared in some comparison")
    if rest:
        facts.append(("The rest" if flagged else "Found", f"{'; '.join(rest)}."))
    facts.append(("How sure", false_alarms(result)))
    if result.cautions:
        headline += " Read the cautions below."
    return Verdict("", headline, "flag" if flagged else "unsure" if unsure or result.cautions else "clear", facts)


def _by_reason(cells: list[Cell], dif: Dif) -> list[str]:
    """Items share a sentence if the same holds for them in the same groups."""
    groups: dict[tuple[str, str], list[str]] = {}
    for cell in cells:
        if cell.finding.dif == dif:
            groups.setdefault((cell.finding.item, cell.finding.reason), []).append(quoted(cell.comparison.focal_name))
    items: dict[str, list[str]] = {}
    for (item, reason), names in groups.items():
        items.setdefault(f"for {listing(names, MAX_NAMED)}: {reason}", []).append(quoted(item))
    return [f"{listing(names, 3 * MAX_NAMED)}, {rest}" for rest, names in items.items()]


def _unanswered(result: AuditOutcome, cells: list[Cell]) -> list[Block]:
    groups: dict[str, list[str]] = {}
    for one in result.comparisons:
        if not one.outcome:
            groups.setdefault(one.obstacle, []).append(quoted(one.focal_name))

    untested = [f"{listing(names, 3 * MAX_NAMED)}: {reason}" for reason, names in groups.items()]
    return [
        *cautions("Inconclusive", _by_reason(cells, Dif.INCONCLUSIVE), "info"),
        *cautions("Not tested", [*untested, *_by_reason(cells, Dif.UNTESTABLE)], "info"),
    ]


def conclusions(result: AuditOutcome, cells: list[Cell], noun: str) -> list[Block]:
    subject = (
        f"Do these {counted(len(result.items), noun)}" if len(result.items) > 1 else f"Does {quoted(result.items[0])}"
    )
    question = (
        f"{subject} treat equally able people differently, by "
        f"{listing(map(quoted, grouping_titles(result).values()), last='or')}? Such a difference is called "
        f"differential item functioning (DIF). This audit covers {result.headcounts.sum():,} people."
    )
    flagged = any(cell.to_review for cell in cells)
    impact = tables.impact(result)
    return [
        *source_notice(result),
        Text(question),
        _verdict(result, cells, noun),
        *grids(result, cells, noun),
        *([impact] if impact else []),
        *cautions("Cautions", result.cautions),
        *([tables.review(result, cells, noun)] if flagged else []),
        *cautions(
            "Where groupings overlap", [text for item in result.items for text in which_carries(result, item)], "info"
        ),
        *_unanswered(result, cells),
        *outline_of(next(iter(result.parts.values()))).blind_spots(),
    ]


def answer(result: AuditOutcome, cells: list[Cell], noun: str) -> list[Block]:
    flagged, steps = any(cell.to_review for cell in cells), []
    if flagged:
        steps.append(f"Have subject experts review the listed {noun}s, from the top.")
    if any(cell.finding.undecided for cell in cells) or not all(one.outcome for one in result.comparisons):
        steps.append("Repeat the undecided or untested comparisons when there are more data.")
    if any(cell.finding.dif == Dif.INCONCLUSIVE for cell in cells):
        steps.append("Settle the inconclusive ones as described above.")
    steps = steps or ["This audit gives no reason to change anything."]
    closing = Points([*steps, NOT_PROOF if flagged else NOT_PROOF_OF_FAIRNESS])
    return [*conclusions(result, cells, noun), Heading("What to do next"), closing]
