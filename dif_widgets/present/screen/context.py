"""What a screen rests on: its data, method and limits."""

from collections import Counter
from itertools import compress

import pandas as pd

from dif_widgets.data.notes import Topic
from dif_widgets.errors import counted, listing, quoted
from dif_widgets.options.kinds import Blanks, Kind
from dif_widgets.options.occasions import compares_occasions
from dif_widgets.present.document.blocks import Block, Points, Text
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.sections.first_page import DROPPED
from dif_widgets.present.sections.people import notes_on, people
from dif_widgets.present.wording.sizes import MEASURES, bounds_of
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.thresholds import SCORE_BANDS
from dif_widgets.verdict.vocabulary import Status
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .parts import parts_method
from .wording import RATING_MODELS, has_blanks, rule, scale_column, score_name

FLOORS = {False: "with no guessing", True: "with one floor for guessing"}
STEPS = (
    "A rating had such a regression for each cumulative step (Penfield, 2007), and a test that their gaps are equal."
)
PAIR_BY_PAIR = "Each focal group was fitted with the reference group alone."
JOINTLY = (
    "All groups were fitted in one model, with none as the reference. On each item, a group was set against those "
    "other groups that agreed on it."
)
MEANS = (
    "The intervals of the groups' means include the error of choosing the anchors and a jackknife over the linking "
    "items (Monseur & Berezner, 2007)."
)
BOTH_WAYS = (
    "{} left some items blank at different rates, so the analysis was run with blanks both left out "
    "and counted as wrong, and a verdict that differed was called inconclusive."
)


def data(result: ScreenOutcome) -> list[Block]:
    items, responses = result.responses.items, result.responses
    kinds = Counter(item.kind.value if item.varies else "constant" for item in items)
    summary = f"The test has {listing(counted(count, f'{kind} item') for kind, count in kinds.most_common())}."
    if has_blanks(result):
        each = sum(int(item.answered.sum()) for item in items) / responses.size
        summary += f" The average person answered {each:.1f} of them. Everyone counts, on the items that they answered."
    return [*people(responses), Text(summary), *notes_on(result.notes, Topic.DATA)]


def _kinds(result: ScreenOutcome) -> tuple[bool, bool]:
    """Return whether the test has binary items, and whether it has any others."""
    kinds = {item.kind for item in result.responses.items if item.varies}
    return Kind.BINARY in kinds, bool(kinds - {Kind.BINARY})


def _item_models(result: ScreenOutcome) -> str:
    spec, models, parts = result.spec, [model.comparison for model in result.fitted.values()], []
    binary, ratings = _kinds(result)
    if binary:
        floors = (FLOORS[found] for found in sorted({model.guessing for model in models}))
        why = "as chosen" if spec.guessing is not None else "as the data favoured"
        parts.append(f"Binary items followed the two-parameter logistic model {listing(floors, last='or')}, {why}.")
    if ratings:
        used = listing((RATING_MODELS[name] for name in sorted({model.rating_model for model in models})), last="or")
        why = "as chosen" if spec.rating_model else "as the data favoured"
        parts.append(f"Items with more than two answers followed {used}, {why}.")
    if result.used_scores or any(item.kind == Kind.CONTINUOUS for item in result.responses.items):
        parts.append(f"Scores with many values entered as ratings, in up to {SCORE_BANDS} bands of equal size.")
    return " ".join(parts)


def design(result: ScreenOutcome) -> str:
    spec, parts = result.spec, []
    if spec.weights:
        parts.append(f"The likelihood was weighted by {quoted(spec.weights)}.")
    named = {
        "the strata": spec.strata,
        "the sampling units": spec.psu,
        "the clusters": None if spec.psu or spec.replicates else spec.cluster,
    }
    if spec.occasion and not (spec.psu or spec.cluster):
        named["each person's several occasions"] = spec.person
    allowed = [f"{what} ({quoted(column)})" for what, column in named.items() if column]
    if spec.replicates:
        parts.append(f"Standard errors were linearised, and taken over {len(spec.replicates)} replicate weights.")
    elif allowed:
        parts.append(f"Standard errors were linearised, allowing for {listing(allowed)}.")
    return " ".join(parts)


def about_the_model(result: ScreenOutcome) -> list[str]:
    """Return the sentences on the items' models, the parts and the anchors. Some may be empty."""
    spec = result.spec
    anchors = "The anchors were found by a procedure adapted from robust scaling (Halpin, 2024)."
    if spec.ability or spec.anchor:
        given = [*map(quoted, result.used_scores), *(["the chosen items"] if spec.anchor else [])]
        anchors = f"The groups were anchored on {listing(given)}."
    idle = listing(map(quoted, compress([*spec.items, *result.responses.scores], result.unrelated)), 10)
    turned = listing((quoted(item) for item in spec.items if item in result.reversed_items), 20)
    return [
        _item_models(result),
        parts_method(result),
        f"Reverse scoring was applied to {turned}." if turned else "",
        f"Being unrelated to the trait, {idle} took no part." if idle else "",
        anchors,
    ]


def calibrated_method(result: ScreenOutcome) -> str:
    if not result.fitted:
        return ""
    spec = result.spec
    sentences = [
        "For the calibrated test, an item response model was fitted by marginal maximum likelihood (Bock & Aitkin, "
        f"1981), with weak priors and with the shape of each group's {spec.trait} estimated.",
        (PAIR_BY_PAIR if result.responses.groups.has_reference else JOINTLY) if several_groups(result) else "",
        *about_the_model(result),
        "The model served only to predict each answer from the person's other answers. The answers were then "
        f"regressed on the group and its interaction with {spec.trait}, with that prediction as an offset, and the "
        "gaps had Wald tests that allow for error in linking the groups.",
        STEPS if _kinds(result)[1] else "",
        BOTH_WAYS.format(spec.measured.peers_opening) if any(one.significant for one in result.skipping.gaps) else "",
        MEANS,
        design(result),
    ]
    return " ".join(filter(None, sentences))


def comparators(result: ScreenOutcome, cited: bool) -> str:
    """Describe the classical methods that could be run, with or without their citations."""
    working = {row.method for row in result.rows if row.status != Status.UNTESTABLE}
    if not (ran := [method for method in result.spec.comparators if method.name in working]):
        return ""
    binary, ratings = _kinds(result)
    named = (one.cited_for(binary, ratings) if cited else quoted(one.title) for one in ran)
    text = f"The items were also tested by {listing(named)}."
    if any(method.on_totals for method in ran):
        text += f" Where these match people on a score, it was {score_name(result)}."
    if any(method.irt for method in ran):
        models = [f"the {result.spec.irt_model} model"] * binary
        models += [RATING_MODELS[result.spec.rating_model or "graded"]] * ratings
        equal = " and equal slopes" if ratings and result.spec.irt_model == "1PL" else ""
        text += f" The IRT methods used {listing(models)}, with a normal trait{equal}."
    return text


def _purification(result: ScreenOutcome) -> list[Block]:
    if not result.purifications:
        return []
    rows = [
        (number, int(anchors.sum()), listing(compress(result.spec.items, flagged), 30) or "none", scale.name)
        for scale, purification in zip(result.scales, result.purifications, strict=True)
        for number, (anchors, flagged) in enumerate(purification.rounds, start=1)
    ]
    first = sum(own.rounds[0][0].sum() for own in result.purifications)
    last = sum(int(own.anchors.sum()) for own in result.purifications)
    text = "Purification left the classical methods' matching score as it was."
    if last < first:
        text = f"Flagged items were taken out of the classical methods' score, which left {counted(last, 'item')}."
    table = Table(
        name="purification",
        caption="Purification, round by round",
        frame=pd.DataFrame(rows, columns=["Round", "Anchors", "Flagged", "scale"]).iloc[:, : 3 + result.has_scales],
        layout=columns(
            *scale_column(result),
            TableColumn("Round"),
            TableColumn("Anchors", "Items in the score"),
            TableColumn("Flagged"),
        ),
        text_columns=3 + result.has_scales,
    )
    return [Text(text), *notes_on(result.notes, Topic.PURIFICATION), table]


def method(result: ScreenOutcome) -> list[Block]:
    bounds = bounds_of(found for found in result.findings if found.gaps)
    sizes = listing(f"{low:g} and {high:g} ({MEASURES[measure]})" for measure, (low, high) in bounds.items())
    texts = [
        calibrated_method(result),
        f"{rule(result)} Moderate and large begin at {sizes}." if sizes else "",
        comparators(result, cited=False),
    ]
    return [*map(Text, filter(None, texts)), *notes_on(result.notes, Topic.COMPARATORS), *_purification(result)]


def limits(result: ScreenOutcome) -> list[Block]:
    return [Points(limit_points(result))]


def limit_points(result: ScreenOutcome) -> list[str]:
    spec, trait = result.spec, result.spec.trait
    if spec.ability is not None:
        points = [f"The {trait} score must itself be fair to the groups, and must capture what the items measure."]
    elif spec.anchor is not None:
        points = [f"The chosen anchors must be fair to the groups. A bias that they share passes for a gap in {trait}."]
    else:
        points = ["The items are compared with each other, so a bias that most of them share cannot be seen."]
    points.append(
        "If the groups differ in a second trait, and its items are too few to be found as a part, that shows as DIF."
    )
    if not result.responses.groups.has_reference:
        points.append("Each group is set against the others, so a bias that most groups share is charged to the rest.")
    if compares_occasions(spec, result.responses.groups.column):
        points.append(f"Practice, or a shift in standards, that touches most items passes for a change in {trait}.")
    if spec.blanks != Blanks.MISSING:
        points.append(
            "Blanks were scored as wrong. If one group skips more, or runs out of time, that can show as DIF."
        )
    elif has_blanks(result):
        points.append(
            "A blank says nothing about a person here. If the groups skip for different reasons, even equally often, "
            "that can look like DIF."
        )
    if not spec.weights:
        points.append("No survey weights were used, so the results describe this sample.")
    if result.responses.losses:
        points.append(DROPPED)
    return points
