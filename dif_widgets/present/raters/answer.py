"""The first page: the raters to review."""

from collections import Counter

import pandas as pd

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present.document.blocks import Block, Notice, Text, Tone, Verdict, cautions
from dif_widgets.present.document.tables import Table
from dif_widgets.present.sections.first_page import count_standings, next_steps, qualified, source_notice, the_rest
from dif_widgets.verdict.rows import as_table
from dif_widgets.verdict.vocabulary import Standing, Where
from dif_widgets.workflows.raters.outcome import RaterOutcome

from . import wording as words
from .gaps import funnel
from .marking import overall

ON_FIRST_PAGE = 6
THE_REST = {
    Standing.CLEAR: "{} had at most a negligible gap",
    Standing.UNDECIDED: "for {} a gap that matters is neither shown nor ruled out",
    Standing.INCONCLUSIVE: "for {} the answer is inconclusive",
}
UNFLAGGED = {
    Standing.CLEAR: "Beside the other raters, this one has at most a negligible gap.",
    Standing.UNDECIDED: "For this rater, a gap that matters is neither shown nor ruled out.",
}


def blind_spot(result: RaterOutcome) -> Notice:
    return Notice("What this cannot see", [words.shared_bias(result)], "info")


def _question(result: RaterOutcome) -> Text:
    names = [quoted(name) for name in result.responses.groups.names]
    return Text(
        f"Do some of these {counted(len(result.raters), 'rater')} {words.terms(result).treat_differently}, "
        f"depending on whether {'they are in' if result.spec.measured.named else 'it is from'} the "
        f"{listing(names[1:], last='or')} group or the {names[0]} group? This analysis compares "
        f"{result.study.marks.size:,} marks of {result.headcounts.sum():,} people."
    )


def _commonest_reason(result: RaterOutcome, standing: Standing) -> str:
    return Counter(one.reason for one in result.findings if one.standing == standing).most_common(1)[0][0]


def _verdict(result: RaterOutcome) -> Verdict:
    if all(finding.standing == Standing.UNTESTED for finding in result.findings):
        why = _commonest_reason(result, Standing.UNTESTED)
        return Verdict(headline="No rater could be tested.", tone="unsure", facts=[("Why", why)])
    counts, count = count_standings(result.findings), len(result.raters)
    tone: Tone = "unsure"
    headline = "No rater was flagged, but a gap cannot be ruled out for all of them."
    if flagged := counts[Standing.FLAGGED]:
        tone = "flag"
        headline = f"The marking of {flagged:,} of {counted(count, 'rater')} should be reviewed."
    elif counts[Standing.CLEAR] == count:
        tone, headline = "clear", "No rater treats the groups differently from the rest."
    facts = the_rest(result, "rater", THE_REST)
    if counts[Standing.INCONCLUSIVE]:
        facts.append(("Why inconclusive", _commonest_reason(result, Standing.INCONCLUSIVE)))
    if severity := overall(result):
        facts.append(("Severity", f"{severity} That is not bias: it affects both groups alike."))
    return qualified(result, Verdict(headline=headline, tone=tone, facts=facts))


def review_table(result: RaterOutcome) -> Table:
    """Tabulate the flagged raters' gaps in marks: on average, and on scripts with low and with high marks."""
    flagged = [finding for finding in words.worst_first(result) if finding.flagged]
    frame = as_table(flagged, ["item", "focal", "dif", "magnitude"]).rename(columns={"item": "rater"})
    frame = frame.assign(**{f"gap_{where}": [one.gaps[where].estimate for one in flagged] for where in Where})
    rows = [(one.subject, words.what_was_found(result, one), one.magnitude.capitalize()) for one in flagged]
    page = pd.DataFrame(rows[:ON_FIRST_PAGE], columns=["Rater", f"Marks for {words.equal_work(result)}", "Size"])
    note = "Compared with how the other raters marked the same scripts, allowing for each one's severity and range."
    if result.coded:
        note += " Raters appear under codes, to which the analyst holds the key."
    if further := flagged[ON_FIRST_PAGE:]:
        note = (
            f"Also to review, with smaller gaps: {listing((words.label(result, one) for one in further), 60)}. {note}"
        )
    return Table(
        name="review", caption="Raters to review", frame=frame, layout=lambda _: page, note=note, text_columns=3
    )


def conclusions(result: RaterOutcome) -> list[Block]:
    blocks: list[Block] = [*source_notice(result), _question(result), _verdict(result)]
    if any(finding.flagged for finding in result.findings):
        blocks.append(review_table(result))
    return [*blocks, *cautions("Cautions", result.cautions), blind_spot(result)]


def about(result: RaterOutcome, rater: str) -> list[Block]:
    own = [finding for finding in result.findings if finding.subject == rater]
    if found := "; ".join(words.what_was_found(result, finding) for finding in own if finding.flagged):
        return [Text(f"Marks for {words.equal_work(result)}, beside the other raters'. {found}."), *funnel(result)]
    worst = max(own, key=lambda finding: finding.standing)
    return [Text(UNFLAGGED.get(worst.standing, worst.reason))]


def answer(result: RaterOutcome) -> list[Block]:
    counts, steps = count_standings(result.findings), []
    if flagged := Standing.FLAGGED in counts:
        steps.append(words.terms(result).review.format("raters"))
    if counts.keys() - {Standing.FLAGGED, Standing.CLEAR}:
        steps.append("To settle the undecided raters, have more of their scripts marked twice, by different partners.")
    steps = steps or ["These marks give no reason to single out any rater."]
    return [*conclusions(result), *next_steps(steps, flagged, words.terms(result)), *funnel(result)]
