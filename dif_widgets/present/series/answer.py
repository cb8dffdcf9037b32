"""The first page: the question, the verdict and what to do next."""

from collections.abc import Sequence

import pandas as pd

from dif_widgets.data.notes import Topic
from dif_widgets.errors import listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, cautions
from dif_widgets.present.document.tables import Table
from dif_widgets.present.sections.first_page import next_steps, qualified, question, source_notice
from dif_widgets.present.wording.sizes import DELTA_IN_A_CHART
from dif_widgets.present.wording.terms import about_people
from dif_widgets.verdict.vocabulary import Dif, Where
from dif_widgets.workflows.series.doubts import Doubt
from dif_widgets.workflows.series.outcome import SeriesOutcome

from . import reliability
from . import verdict_prose as prose
from .disagreement import disagreement
from .wording import SeriesWording

GAP_LABELS = {Where.LOW: "At low {}", Where.AVERAGE: "On average", Where.HIGH: "At high {}"}
LOOK_AT_CLUSTERS = (
    "The average is not the whole story: look at the gap in each cluster before you rely on the item there."
)


def conclusions(result: SeriesOutcome, wordings: Sequence[SeriesWording]) -> list[Block]:
    """Return the verdicts, with everything that must be read beside them."""
    found = [(words, finding) for words in wordings for finding in words.analysis.findings]
    opening = f"{'Do' if len(wordings) > 1 else 'Does'} {listing(words.item for words in wordings)}"
    blocks = [*source_notice(result), question(result, opening)]
    if len(found) > 1:
        rows = [
            (words.analysis.item.title, one.contrast.name, prose.headline(one, words.trait.name))
            for words, one in found
        ]
        overview = pd.DataFrame(rows, columns=["Item", "Focal group", "Verdict"])
        blocks.append(Table(name="verdicts", caption="The verdicts at a glance", frame=overview, text_columns=3))
    blocks += [qualified(result, prose.verdict(words, finding)) for words, finding in found]
    differences = [text for words, finding in found if (text := disagreement(words, finding))]
    return [
        *blocks,
        *cautions("Cautions", result.cautions),
        *cautions("Why the published models say otherwise", differences, "info"),
    ]


def answer(result: SeriesOutcome, wordings: Sequence[SeriesWording]) -> list[Block]:
    steps: dict[str, list[str]] = {}
    for words in wordings:
        for finding in words.analysis.findings:
            about = words.item if len(wordings) > 1 else quoted(finding.contrast.name)
            steps.setdefault(prose.advice(words, finding), []).append(about)
    advice = [f"For {listing(about)}: {step}" if len(steps) > 1 else step for step, about in steps.items()]
    if any(note.topic == Topic.VARIATION and note.serious for note in result.notes):
        advice.append(LOOK_AT_CLUSTERS)
    figures = [figure for words in wordings for figure in first_page_chart(words)]
    flagged = any(finding.flagged for finding in result.findings)
    return [*conclusions(result, wordings), *figures, *next_steps(advice, flagged, about_people(result.spec.measured))]


def _turns_on_reliability(words: SeriesWording) -> bool:
    return any(finding.dif == Dif.INCONCLUSIVE and not finding.unsettled for finding in words.analysis.findings)


def first_page_chart(words: SeriesWording) -> list[Figure]:
    return reliability.figure(words) if _turns_on_reliability(words) else _sized(words)


def second_chart(words: SeriesWording) -> list[Figure]:
    """Return whichever chart the first page does not show: that of the gaps, or that of reliability."""
    return _sized(words) if _turns_on_reliability(words) else reliability.figure(words)


def _sized(words: SeriesWording) -> list[Figure]:
    """Return the chart of the gaps. Where the scores are in dispute, it shows the gap by each side of them."""
    findings, rows = words.analysis.findings, []
    for finding in findings:
        whose = words.whose(finding.contrast)
        if finding.gaps and not finding.unsettled:
            shown = GAP_LABELS if finding.dif == Dif.NONUNIFORM else [Where.AVERAGE]
            rows += [(GAP_LABELS[where].format(words.trait) + whose, *finding.size(where), True) for where in shown]
        elif finding.doubt == Doubt.TRUST:
            rows += [(f"By {words.measured_by(rival)}{whose}", *rival.size(), True) for rival in finding.rivals]
            rows.append((f"By all the scores{whose}", *finding.size(), False))
    if not rows:
        return []
    frame = pd.DataFrame(rows, columns=["label", "estimate", "ci_low", "ci_high", "main"])
    focal = "the focal group" if words.several_groups else f"the {quoted(words.groups[1])} group"
    caption = (
        f"The gap on {words.item} at equal {words.trait}, with its likely range. Right of zero, {focal} "
        f"{words.exceeds} than the {quoted(words.groups[0])} group; left of zero, the reverse. In the unshaded middle "
        "a gap is negligible."
    )
    alt = "The estimated gap with its interval, against the ranges that count as negligible, moderate and large."
    return [
        Figure(
            name="verdict",
            caption=caption + DELTA_IN_A_CHART if words.categorical else caption,
            alt=alt,
            draw=lambda: charts.effects.against_bands(
                frame, f"Gap at equal {words.trait} ({words.units.standard})", findings[0].scale.bounds
            ),
        )
    ]
