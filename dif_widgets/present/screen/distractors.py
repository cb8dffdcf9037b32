"""Where the wrong answers to a multiple-choice item go."""

import pandas as pd

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.errors import quoted
from dif_widgets.options.trait import TraitWord
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import fixed, percent
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.thresholds import CHANCE_BOUNDS
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif
from dif_widgets.workflows.screen.distractors import NO_ANSWER, POOLED, RIGHT
from dif_widgets.workflows.screen.outcome import ScreenOutcome

MAX_TABLES = 3  # for one item; further focal groups get the sentence alone


def _sentence(options: pd.DataFrame, finding: Finding, trait: TraitWord) -> str:
    """Say which wrong option most draws the group that gets the item wrong more often."""
    wrong, item = options[options["role"] != RIGHT], quoted(finding.subject)
    side = 1 if wrong["gap"].sum() > 0 else -1
    named = wrong[wrong["role"] != POOLED]
    named = named[named["stands_out"]] if named["stands_out"].any() else named
    if named.empty or (side * named["gap"]).max() <= 0:
        return f"On {item}, no common wrong option draws one group more than the other."
    top = named.loc[(side * named["gap"]).idxmax()]
    if finding.dif == Dif.NONUNIFORM and abs(wrong["gap"].sum()) < CHANCE_BOUNDS[0] and not top["stands_out"]:
        return f"On {item}, the gaps at low and high {trait} largely cancel, and no wrong option stands out overall."
    drawn, other = finding.contrast.name, finding.contrast.reference
    more, fewer = top["focal_share"], top["reference_matched"]
    if side < 0:
        drawn, other, more, fewer = other, drawn, fewer, more
    shares = f"{percent(more)} against {percent(fewer)} of {trait.peers} in {quoted(other)}"
    if top["role"] == NO_ANSWER:
        text = f"On {item}, the widest gap is in blanks. {quoted(drawn)} left it unanswered more often: {shares}."
    else:
        text = f"On {item}, the wrong option that most draws {quoted(drawn)} is {quoted(top['option'])}: {shares}."
    if len(wrong) == 1:
        return text
    if top["stands_out"]:
        return f"{text} That is more than its share of their wrong answers, so the review could start there."
    return f"{text} But their wrong answers divide much as the other group's do, so no one option explains the gap."


def _table(options: pd.DataFrame, item: str, contrast: Contrast, trait: TraitWord) -> Table:
    layout = columns(
        TableColumn("option", "Option", lambda name, role: f"{name} (right)" if role == RIGHT else name, ["role"]),
        TableColumn("focal_share", f"Chosen by: {contrast.name}", percent),
        TableColumn("reference_matched", f"Chosen by: {contrast.reference}, {trait.alike}", percent),
        TableColumn("gap", "Gap in percentage points", lambda gap: fixed(100 * gap, 1)),
    )
    return Table(
        name="options", caption=f"The answers to {quoted(item)}, at equal {trait}", frame=options, layout=layout
    )


def wrong_options(result: ScreenOutcome, name: str) -> list[Block]:
    """Tabulate a keyed item's options. Only a flagged item has a gap to explain, and so gets a sentence too."""
    if name not in result.responses.keys:
        return []
    own = result.options[result.options["item"] == name]
    findings = [found for found in result.worst_first if found.subject == name]
    blocks: list[Block] = []
    for index, finding in enumerate([found for found in findings if found.flagged] or findings):
        options = own[own["focal"] == finding.contrast.level]
        if options.empty:
            continue
        if finding.flagged:
            blocks.append(Text(_sentence(options, finding, result.spec.measured)))
        if index < MAX_TABLES:
            blocks.append(_table(options, name, finding.contrast, result.spec.measured))
    return blocks
