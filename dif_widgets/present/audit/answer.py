"""The first page of an audit."""

from collections import Counter

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present.document.blocks import Block, Text, Tone, Verdict, cautions
from dif_widgets.present.screen.parts import DECIDE, facts_on_wholes, parts_headline
from dif_widgets.present.sections.first_page import next_steps, qualified, source_notice
from dif_widgets.present.wording.terms import by_reason, matched_on, who_counts
from dif_widgets.present.workflow_outlines import outline_of_part
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif, Standing
from dif_widgets.workflows.audit.outcome import AuditOutcome

from . import tables
from .cells import Cell, grouping_titles, which_carries, workflow_outline
from .grid import grids, pictures

MAX_NAMED = 8
UNSETTLED = (Standing.UNTESTED, Standing.UNDECIDED, Standing.INCONCLUSIVE)


def false_alarms(result: AuditOutcome) -> str:
    rate, count = f"{100 * result.spec.alpha:g}%", len(result.parts)
    if count == 1:
        return f"The false-alarm rate of {rate} covers all these comparisons together."
    each = "grouping" if count == len(grouping_titles(result)) else "analysis"
    return (
        f"The false-alarm rate of {rate} holds for each {each} on its own. There are {count}, so a false flag "
        f"somewhere is up to {count} times as likely."
    )


def _all_tested(result: AuditOutcome) -> bool:
    return all(one.outcome for one in result.comparisons)


def _by_grouping(result: AuditOutcome, cells: list[Cell]) -> str:
    """Say how many items each grouping flags."""
    flagged = {(cell.comparison.group, cell.finding.subject) for cell in cells if cell.to_review}
    counts = Counter(grouping for grouping, _ in flagged)
    return "; ".join(f"{quoted(title)}: {counts[name] or 'none'}" for name, title in grouping_titles(result).items())


def _wholes(result: AuditOutcome) -> list[tuple[Finding, str]]:
    """Return the findings on parts of a test as a whole, the most harmful first."""
    found = [whole for part in result.parts.values() for whole in outline_of_part(part).wholes()]
    return sorted(found, key=lambda whole: -whole[0].harm)


def _verdict(result: AuditOutcome, cells: list[Cell], noun: str) -> Verdict:
    flagged = {cell.finding.subject for cell in cells if cell.to_review}
    unsure = {cell.finding.subject for cell in cells if cell.finding.standing in UNSETTLED} - flagged
    wholes, count, rest = _wholes(result), len(result.items), []
    facts = facts_on_wholes([text for _, text in wholes], result.findings)
    tone: Tone
    if flagged or wholes:
        which = f"{len(flagged)} of {counted(count, noun)}" if count > 1 else f"The {noun}"
        parts = parts_headline([finding for finding, _ in wholes])
        tone, headline = "flag", f"{parts} {f'{which} should be reviewed.' if flagged else ''}".strip()
        facts += [("By grouping", f"{_by_grouping(result, cells)}.")] if flagged else []
    elif unsure or not _all_tested(result):
        tone, headline = "unsure", "Nothing was flagged, but DIF cannot be ruled out everywhere."
    else:
        tone, headline = "clear", "Nothing needs review."
    if clear := count - len(flagged) - len(unsure):
        where = "every comparison" if _all_tested(result) else "every comparison that could be tested"
        rest.append(f"{counted(clear, noun)} had at most a negligible gap in {where}")
    if unsure:
        rest.append(f"{counted(len(unsure), noun)} could be neither flagged nor cleared in some comparison")
    if rest:
        facts.append(("The rest" if flagged else "Found", f"{'; '.join(rest)}."))
    if not all(one.grouped.reference for one in result.comparisons):
        own = [cell for cell in cells if not cell.comparison.grouped.reference]
        gaps = f"{sum(cell.to_review for cell in own):,} of {counted(len(own), 'gap')}"
        facts.append(("Against", f"Each group is set against what the groups agree on, which flags {gaps}."))
    facts.append(("How sure", false_alarms(result)))
    return qualified(result, Verdict(headline=headline, tone=tone, facts=facts))


def _with_reasons(cells: list[Cell], dif: Dif) -> list[str]:
    """List the items with this verdict and why. They share a sentence if the same holds in the same groups."""
    groups: dict[tuple[str, str], list[str]] = {}
    for cell in cells:
        if cell.finding.dif == dif and not cell.finding.held_by:
            groups.setdefault((cell.finding.subject, cell.finding.reason), []).append(
                quoted(cell.comparison.focal_name)
            )
    items = by_reason((f"for {listing(names, MAX_NAMED)}: {reason}", item) for (item, reason), names in groups.items())
    return [f"{listing(names, 3 * MAX_NAMED)}, {rest}" for rest, names in items.items()]


def _unanswered(result: AuditOutcome, cells: list[Cell]) -> list[Block]:
    groups = by_reason((one.obstacle, one.focal_name) for one in result.comparisons if not one.outcome)
    untested = [f"{listing(names, 3 * MAX_NAMED)}: {reason}" for reason, names in groups.items()]
    return [
        *cautions("Inconclusive", _with_reasons(cells, Dif.INCONCLUSIVE), "info"),
        *cautions("Not tested", [*untested, *_with_reasons(cells, Dif.UNTESTABLE)], "info"),
    ]


def conclusions(result: AuditOutcome, cells: list[Cell]) -> list[Block]:
    words, items = workflow_outline(result), result.items
    subject = f"Do these {counted(len(items), words.noun)}" if len(items) > 1 else f"Does {quoted(items[0])}"
    question = (
        f"{subject} {words.terms.treat_differently}, by "
        f"{listing(map(quoted, grouping_titles(result).values()), last='or')}? Such a difference is called "
        f"differential item functioning (DIF). This audit covers {who_counts(result.responses)}.{matched_on(result)}"
    )
    flagged = any(cell.to_review for cell in cells)
    impact = tables.impact(result)
    return [
        *source_notice(result),
        Text(question),
        _verdict(result, cells, words.noun),
        *cautions("Cautions", result.cautions),
        *([tables.review(result, cells)] if flagged else []),
        *([impact] if impact and (impact.frame["unsigned"] > 0).any() else []),
        *(pictures(result) or grids(result, cells)),
        *cautions("Where groupings overlap", [text for item in items for text in which_carries(result, item)], "info"),
        *_unanswered(result, cells),
        *(block for part in result.parts.values() for block in outline_of_part(part).despite_doubt()),
        *words.blind_spots(),
    ]


def answer(result: AuditOutcome, cells: list[Cell]) -> list[Block]:
    words = workflow_outline(result)
    standings = {cell.finding.standing for cell in cells if not cell.finding.held_by}
    steps = [DECIDE] if (wholes := _wholes(result)) else []
    if flagged := any(cell.to_review for cell in cells):
        steps.append(words.terms.review.format(f"{words.noun}s"))
    if standings & {Standing.UNDECIDED, Standing.UNTESTED} or not _all_tested(result):
        steps.append("Repeat the undecided or untested comparisons when there are more data.")
    if Standing.INCONCLUSIVE in standings:
        steps.append("Settle the inconclusive ones as described above.")
    steps = steps or ["This audit gives no reason to change anything."]
    return [*conclusions(result, cells), *next_steps(steps, flagged or bool(wholes), words.terms)]
