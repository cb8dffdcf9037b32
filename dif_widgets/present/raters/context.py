"""The data, the models, the method and the limits of a report on raters."""

import numpy as np

from dif_widgets.data.notes import Topic
from dif_widgets.errors import listing, quoted
from dif_widgets.options.kinds import Kind
from dif_widgets.present.document.blocks import Block, Points, Text
from dif_widgets.present.document.numbers import fixed, p_clause
from dif_widgets.present.sections.crossed import model_table
from dif_widgets.present.sections.first_page import DROPPED
from dif_widgets.present.sections.people import notes_on, people
from dif_widgets.present.wording.terms import group_sizes, several_groups
from dif_widgets.thresholds import SCORE_BANDS
from dif_widgets.workflows.raters.outcome import RaterOutcome

from . import wording as words
from .marking import links, severity_figure

TITLES = {"severity": "Severity", "varying": "Severity and gaps"}
FAMILIES = {Kind.CONTINUOUS: "Linear", Kind.BINARY: "Logistic", Kind.ORDINAL: "Cumulative-logit"}
HOW = (
    "Each rater was compared with the others who marked the very same scripts, to see whether they depart from those "
    "colleagues more for one group than for the other. Raters appear under codes, to which the analyst holds the key."
)
SAME_PEOPLE = (
    "Raters were compared across different tasks of the same people. A rater who marks another mix of tasks than "
    "their partners is measured less well."
)
SAME_SCRIPTS = (
    "Only scripts with at least two raters count towards a verdict, and the raters must have marked them apart. One "
    "who saw another's mark will seem to agree."
)
GOES_WITH_THE_GROUP = (
    "A rater may respond to something that goes with the group, such as handwriting or a turn of phrase. The marks "
    "cannot say what."
)
SEVERAL_TASKS = (
    "A rater's gap is taken to be the same on every task. If the groups chose different tasks, a rater "
    "who is harsh on only one of them can seem to treat the groups differently."
)


def _headcounts(result: RaterOutcome) -> str:
    names, sizes = result.responses.groups.names, result.headcounts
    tasks = f" on {count:,} tasks" if (count := len(result.study.tasks)) > 1 else ""
    return (
        f"There are {result.study.marks.size:,} marks{tasks}, of {sizes.sum():,} people: {group_sizes(names, sizes)}."
    )


def data(result: RaterOutcome) -> list[Block]:
    rows, *tables = people(result.responses)
    assert isinstance(rows, Text)
    opening = Text(f"{_headcounts(result)} {rows.text}")
    return [opening, *tables, *links(result), *notes_on(result.notes, Topic.DATA)]


def brief(result: RaterOutcome) -> list[Block]:
    return [
        Text(f"{words.terms(result).why} {HOW}"),
        Text(_headcounts(result)),
        *links(result),
        *severity_figure(result),
    ]


def _gaps_vary(result: RaterOutcome) -> str:
    if (test := result.variation.gaps_vary) is None:
        why = "the second is past its limit" if result.study.past_limit else "a model did not converge"
        return f"Whether the raters' gaps differ could not be tested, because {why}."
    varies = test.p_value < result.spec.alpha
    opening = "There is no clear sign that the raters' gaps differ"
    if varies:
        opening = "The raters' gaps between the groups differ"
    variances = np.diag(result.variation.in_marks["varying"].cov_re)[1:]
    spreads = listing(
        words.amount(result, np.sqrt(variance)) + (f" for {quoted(name)}" if several_groups(result) else "")
        for variance, name in zip(variances, result.responses.groups.names[1:], strict=True)
    )
    text = (
        f"{opening} (χ² = {fixed(test.statistic)}, {p_clause(test.p_value)}). Their standard deviation over raters is "
        f"estimated as {spreads}."
    )
    if varies:
        text += (
            " That alone is not bias: where the groups really differ, a rater who uses less of the scale shows a "
            "narrower gap. The verdicts allow for this, and these models do not."
        )
    return text


def models(result: RaterOutcome) -> list[Block]:
    opening = (
        f"{FAMILIES[result.study.kind]} mixed models take people and raters as crossed random effects. The first lets "
        "raters differ in severity, and the second in their gap between the groups as well."
    )
    note = "The group term is the groups' plain difference in marks, which is not DIF."
    if len(result.study.tasks) > 1:
        note += " The test above uses each rater's mean mark for a person, since those marks are not separate evidence."
    table = model_table("models", {TITLES[name]: model for name, model in result.models.items()}, "raters", note)
    return [Text(f"{opening} {_gaps_vary(result)}"), table, *notes_on(result.notes, Topic.MODELS)]


def methods_paragraph(result: RaterOutcome) -> str:
    study = result.study
    response = "a graded response model (Samejima, 1969)"
    if study.banded:
        response += f" of the marks in up to {SCORE_BANDS} bands, since many lie at an end of the scale,"
    elif study.continuous:
        response = "a one-factor model with normal errors"
    elif study.kind == Kind.BINARY:
        response = "a two-parameter logistic model"
    averaged = "" if study.averaged is None else "Each rater's marks of one person's tasks were averaged. "
    return averaged + (
        f"Raters were taken as the items of {response} fitted by marginal maximum likelihood (Bock & Aitkin, 1981). "
        "It gives each rater a severity and a slope, and so the gap between the groups that they would show without "
        "bias. The rest of each gap was estimated within scripts, with errors clustered by person, and compared with "
        "that of anchor raters found by a method adapted from robust scaling (Halpin, 2024). A score test asked "
        f"whether the gap changes with {result.spec.trait}. A rater was flagged if a gap was significant after Holm's "
        "adjustment over all "
        f"these tests, at {result.spec.alpha:g}, and at least {study.scale.bounds[0]:g} standard deviations wide. "
        "Severity was estimated in a mixed model with people and raters as crossed random effects."
    )


def method(result: RaterOutcome) -> list[Block]:
    return [Text(methods_paragraph(result))]


def limits(result: RaterOutcome) -> list[Block]:
    points = [words.shared_bias(result), SAME_PEOPLE if result.study.by_person else SAME_SCRIPTS, GOES_WITH_THE_GROUP]
    if len(result.study.tasks) > 1:
        points.append(SEVERAL_TASKS)
    if result.responses.losses:
        points.append(DROPPED)
    return [Points(points)]
