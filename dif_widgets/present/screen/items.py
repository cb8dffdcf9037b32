"""Single items of a screen, with their curves."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.options.kinds import Blanks, Kind
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Heading, Text
from dif_widgets.present.document.numbers import confidence, fixed, precise
from dif_widgets.present.wording.direction import answer_of_interest, direction_heading, names_answers, who_scores_lower
from dif_widgets.present.wording.sizes import size_text
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.scales import ETS_DELTA
from dif_widgets.verdict.vocabulary import CALIBRATED, Hypothesis, Where
from dif_widgets.workflows.screen.calibrated.fitted import FittedModel
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .distractors import wrong_options
from .wording import item_title, method_title, status, trait_axis

if TYPE_CHECKING:
    from dif_widgets.present.charts.style import Chart

MAX_CURVES = 12
MAX_GROUPS_DRAWN = 8


def _described(result: ScreenOutcome, finding: Finding) -> str:
    reference, focal = result.answered[finding.contrast][finding.subject]
    name, others = quoted(finding.contrast.name), finding.contrast.quoted_reference
    counts = "was answered by" if result.spec.blanks == Blanks.MISSING else "has a score for"
    sentences = [
        f"{name}: {finding.reason}" if several_groups(result) else finding.reason,
        *([_sized(result, finding)] if finding.flagged else []),
        f"It {counts} {focal:,} people in {name} and {reference:,} in {others}.",
    ]
    return " ".join(sentences)


def _sized(result: ScreenOutcome, finding: Finding) -> str:
    """Give a flagged item's gap by the method that flagged it."""
    name, measure = quoted(finding.contrast.name), finding.widest_scale.measure
    direction = f"{direction_heading(result)}: {who_scores_lower(result, finding)}."
    if finding.changes_with_ability:
        low, high = (size_text(finding.size(end).estimate, measure) for end in (Where.LOW, Where.HIGH))
        trait = result.spec.trait
        return f"For {name} it runs from {low} at low {trait} to {high} at high {trait}. {direction}"
    size = size_text(abs(finding.widest.estimate), measure)
    if finding.step:
        often = "more" if finding.widest.estimate > 0 else "less"
        return f"The clearest gap is {size}: the answers of {name} are {often} often {finding.step}."
    if finding.method != CALIBRATED:
        return f"By {quoted(method_title(finding.method))}, the gap is {size}. {direction}"
    index = result.index_of(finding.subject)
    gap = result.fitted[finding.contrast, result.scale_of(finding.subject)].average_gap(index)
    # The test's own estimate weights the levels of ability otherwise, so the words say whose average this is.
    who, harm = f"The average person in {name}", _either_way(finding, gap)
    if result.responses.items[index].kind != Kind.BINARY:
        verb, points = "answers" if names_answers(result) else "scores", precise(abs(gap), 0.1)
        return f"{who} {verb} {points} points {'higher' if gap > 0 else 'lower'} on it as a result.{harm}"
    amount = f"{fixed(100 * abs(gap), 1)} percentage points"
    if answer := answer_of_interest(result, finding):
        return f"{who} answers {answer} {'more' if gap > 0 else 'less'} often, by {amount}.{harm}"
    return f"{who} scores {amount} {'higher' if gap > 0 else 'lower'} on it as a result.{harm}"


def _either_way(finding: Finding, gap: float) -> str:
    """Give the item's harm, which orders the items to review, where it reads differently from its average gap."""
    if not finding.harm or (points := precise(finding.harm, 0.1)) == precise(abs(gap), 0.1):
        return ""
    return f" If rises and falls do not cancel, that is {points} points."


def _steps_chart(result: ScreenOutcome, finding: Finding) -> Figure:
    """Chart a rating's gap at each step. Its curves show only the average answer, in which those can cancel."""
    rows = [(name, *gap.times(ETS_DELTA.factor), name == finding.step) for name, gap in finding.steps.items()]
    frame = pd.DataFrame(rows, columns=["label", "estimate", "ci_low", "ci_high", "main"])
    trait = result.spec.measured
    caption = (
        f"{quoted(finding.subject)} at each step of its scale, with {confidence(result.spec.alpha)} intervals. Left of "
        f"zero, {quoted(finding.contrast.name)} gives those answers less often than {trait.peers}."
    )
    return Figure(
        name="item_steps",
        caption=caption,
        alt="The gap at each step, with its interval.",
        draw=lambda: charts.effects.against_bands(frame, f"Gap at equal {trait} (ETS delta)", ETS_DELTA.bounds),
    )


def one_reference(first: pd.DataFrame, each: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join the reference group's rows of `first` to the focal rows of `each`, which are numbered from 1.

    Every model numbers its own reference group 0 and its own focal group 1.
    """
    focal = (frame[frame["group"] == 1].assign(group=code) for code, frame in enumerate(each, start=1))
    return pd.concat([first[first["group"] == 0], *focal])


def curves_of(result: ScreenOutcome, name: str) -> Figure | None:
    """Chart an item's curves: each focal group's from its own model, and the reference's from the worst finding's."""
    index = result.index_of(name)
    item, groups = result.responses.items[index], result.responses.groups
    own = [found for found in result.worst_first if found.subject == item.name]
    if not groups.has_reference:  # the line of the other groups already holds those that are not flagged
        own = [found for found in own if found.flagged] or own
    fitted = map(result.model_of, own)
    models = [model for model in fitted if model and not model.measured.obstacles[index]][:MAX_GROUPS_DRAWN]
    if not models:
        return None
    in_order = sorted(models, key=lambda model: groups.contrasts.index(model.measured.contrast))

    def draw() -> "Chart":
        from dif_widgets.present.charts.curves import expected_scores

        def together(table: Callable[[FittedModel, int], pd.DataFrame]) -> pd.DataFrame:
            tables = {model.measured.contrast: table(model, index) for model in in_order}
            return one_reference(tables[models[0].measured.contrast], list(tables.values()))

        names = [groups.reference_name, *(model.measured.contrast.name for model in in_order)]
        binary = item.kind == Kind.BINARY
        answer = f"Share answering {quoted(item.categories[not item.turned])}" if binary else "Average points"
        fitted = together(FittedModel.item_curves)
        observed = together(FittedModel.observed)
        return expected_scores(fitted, observed, names, trait_axis(result), answer, share=binary)

    caption = (
        f"{quoted(item.title)} by the {result.spec.trait} that the other answers show. Lines are fitted where each "
        "group has people, and points are average answers."
    )
    alt = f"One fitted line for each group against {result.spec.trait}, with average answers as points."
    return Figure(name="item_curves", caption=caption, alt=alt, draw=draw)


def steps_of(result: ScreenOutcome, name: str) -> Figure | None:
    """Return the chart of a rating's steps, for the focal group of most concern."""
    name = result.spec.items[result.index_of(name)]
    return next((_steps_chart(result, one) for one in result.worst_first if one.subject == name and one.steps), None)


def telling_chart(result: ScreenOutcome, name: str) -> Figure | None:
    """Return the one chart that best shows why an item is flagged."""
    worst = next(one for one in result.worst_first if one.subject == name)
    return steps_of(result, name) if worst.step else curves_of(result, name)


def item_view(result: ScreenOutcome, name: str) -> list[Block]:
    own = [result.as_answered(finding) for finding in result.findings if finding.subject == name]
    shown = [one for one in own if one.flagged] or own
    figure = curves_of(result, name)
    return [
        Heading(item_title(result, name)),
        *(Text(_described(result, finding)) for finding in shown),
        *([figure] if figure else []),
        *(_steps_chart(result, one) for one in shown if one.step or one.doubtful_shape == Hypothesis.STEPS),
        *wrong_options(result, name),
    ]


def item_in_brief(result: ScreenOutcome, name: str) -> str:
    """Give an item's verdict for each focal group that it is flagged for, or else for the one of most concern."""
    findings = [finding for finding in result.worst_first if finding.subject == name]
    shown = [one for one in findings if one.flagged] or findings[:1]
    if several_groups(result):
        return "; ".join(f"{one.contrast.name}: {status(one)}" for one in shown)
    return status(shown[0]).capitalize()


def worst_items(result: ScreenOutcome) -> list[str]:
    return list(dict.fromkeys(finding.subject for finding in result.worst_first if finding.flagged))


def flagged_items(result: ScreenOutcome) -> list[Block]:
    if not (names := worst_items(result)):
        return [Text("No item was flagged.")]
    blocks = [block for name in names[:MAX_CURVES] for block in item_view(result, name)]
    if further := [block for name in names[MAX_CURVES:] for block in wrong_options(result, name)]:
        blocks += [Heading("The other items to review"), *further]
    if len(names) > MAX_CURVES:
        return [Text(f"Curves are drawn for the first {MAX_CURVES} of the {len(names)} items to review."), *blocks]
    return blocks
