"""Stage 1 of the propensity workflow: the covariate screen, and the matchings side by side."""

from math import ceil

import numpy as np
import pandas as pd

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.notes import Topic
from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import LARGEST_EXPONENT, fixed, p_value, tenths, thousandths
from dif_widgets.present.document.tables import Table, formatted
from dif_widgets.present.sections.people import notes_on
from dif_widgets.stats.matching.sets import UNMATCHED, set_counts
from dif_widgets.thresholds import GOOD_BALANCE
from dif_widgets.workflows.propensity.matched_sets import Matching
from dif_widgets.workflows.propensity.options import METHOD_NAMES, MatchingMethod
from dif_widgets.workflows.propensity.prepare import PropensityStudy

MAX_DOTS = 500
TIED = "People: Tied"
ABOUT_TIES = (
    "Tied people are in no set, but have the same propensity score as someone who is. The verdict counts them, and "
    "leaves out only the unmatched."
)


def covariates(study: PropensityStudy) -> list[Block]:
    if not study.covariates:
        return [Text("No covariates were given, so the balance of the ready-made sets cannot be checked.")]
    used = sum(covariate.used for covariate in study.covariates)
    least = f"{100 * study.spec.min_share:g}%"
    summary = (
        f"{used} of {counted(len(study.covariates), 'covariate')} entered the propensity model, a logistic "
        "regression of group on background."
    )
    if study.spec.min_share:
        summary += (
            f" A yes/no covariate is set aside if under {least} of people have its rarer value, and levels under "
            f"{least} are pooled."
        )
    model = study.model
    estimable = model.params.where(model.params.abs() < LARGEST_EXPONENT)
    frame = pd.DataFrame(
        {"Coefficient": model.params, "SE": model.bse, "Odds ratio": np.exp(estimable), "p": model.pvalues}
    )
    frame = frame.drop("intercept").rename_axis("Covariate").reset_index()
    note = f"An odds ratio above 1 makes membership of {quoted(study.responses.groups.names[1])} more likely."
    if not model.converged:
        note += (
            " Standard errors are not given, because a covariate value that only one group has makes them meaningless."
        )
    table = Table(
        name="propensity_model", caption="The propensity model", frame=frame, layout=formatted(p=p_value), note=note
    )
    return [Text(summary), *notes_on(study.notes, Topic.COVARIATES), table]


def _describe(matching: Matching) -> str:
    spec, rule = matching.study.spec, matching.rule
    if rule is None:
        return f"The matched sets were taken from {quoted(spec.named('sets')[0])}."
    distance = "the propensity score" if rule.coordinates is None else "the Mahalanobis distance"
    if rule.full:
        how = (
            f"Optimal full matching on {distance} put people into sets of one person and up to {rule.limit} from "
            "the other group"
        )
    else:
        how = (
            f"Optimal pair matching on {distance} gave each member of the smaller group "
            f"{'up to ' if rule.limit > 1 else ''}{counted(rule.limit, 'partner')}"
        )
    limits = [f"the same {listing(map(quoted, spec.exact))}"] if spec.exact else []
    if spec.caliper is not None:
        limits.append(f"propensity scores within {spec.caliper:g} SD of each other")
    return f"{how}{', requiring ' + listing(limits) if limits else ''}."


def _judgement(matching: Matching) -> str:
    if matching.differences.empty:
        return ""
    worst = f"{fixed(matching.worst_difference)} SD, in {quoted(matching.differences.index[0])}"
    text = (
        f" Balance is {matching.quality}: the largest difference left is {worst} (the usual aim is {GOOD_BALANCE} "
        "or less)."
    )
    best = min(matching.compared, key=lambda one: one.worst_difference)
    if best is not matching and best.quality != matching.quality:
        text += f" {METHOD_NAMES[best.method]} balances these groups better."
    return text


def _comparison(matching: Matching) -> Table:
    rows, largest = [], "Differences left: Largest (SD)"
    for one in matching.compared:
        focal, reference = set_counts(one.sets, one.study.focal)
        used = " (used)" if one is matching and len(matching.compared) > 1 else ""
        rows.append(
            {
                "Method": METHOD_NAMES[one.method] + used,
                "Sets": focal.size,
                "People: Focal": int(focal.sum()),
                "People: Reference": int(reference.sum()),
                TIED: int(((one.sets == UNMATCHED) & ~one.left_out).sum()),
                "People: Unmatched": int(one.left_out.sum()),
                largest: one.worst_difference,
                f"Differences left: Above {GOOD_BALANCE}": int((one.differences > GOOD_BALANCE).sum()),
            }
        )
    layout, frame = formatted(**{largest: thousandths}), pd.DataFrame(rows)
    frame, note = (frame, ABOUT_TIES) if frame[TIED].any() else (frame.drop(columns=TIED), "")
    return Table(name="matching", caption="The matching in figures", frame=frame, layout=layout, note=note)


def _balance(matching: Matching) -> Table:
    short = {MatchingMethod.PAIR: "Pair", MatchingMethod.FULL: "Full", MatchingMethod.GIVEN: "After"}
    after = {short[one.method]: one.balance for one in matching.compared}
    columns = {}
    for title, measure in (("Standardised difference", "smd"), ("Variance ratio", "variance_ratio")):
        columns[f"{title}: Before"] = matching.balance[f"{measure}_before"]
        columns |= {f"{title}: {name}": table[f"{measure}_after"] for name, table in after.items()}
    columns |= {f"Bias reduction (%): {name}": table["pbr"] for name, table in after.items()}
    frame = pd.DataFrame(columns).rename_axis("Covariate").reset_index()
    note = (
        "Differences are focal minus reference, in SDs of the focal group before matching. Variance ratios near 1 are "
        "good, and are not given for yes/no covariates. Bias reduction can be very negative where the groups hardly "
        "differed to begin with."
    )
    layout = formatted(**{name: tenths if "%" in name else fixed for name in columns})
    return Table(name="balance", caption="Covariate balance", frame=frame, layout=layout, note=note)


def matchings(matching: Matching) -> list[Block]:
    opening = [Text(_describe(matching) + _judgement(matching)), *notes_on(matching.notes, Topic.MATCHING)]
    if matching.other and isinstance(matching.other, str):
        opening.append(Text(f"The other method of matching is not shown beside it. {matching.other}"))
    if matching.differences.empty:
        return [*opening, _comparison(matching)]
    per_dot = ceil(matching.sets.size / MAX_DOTS)
    figures = [
        Figure(
            name="propensity",
            caption="Propensity scores before and after matching, with the focal group above the line and the "
            "reference group below. After a good match the two halves mirror each other.",
            alt="Mirrored histograms of the two groups' propensity scores, before matching and after each method.",
            draw=lambda: charts.matching.histograms(matching),
        ),
        Figure(
            name="jitter",
            caption=f"Who was matched and who was left out. A dot stands for {counted(per_dot, 'person', 'people')}, "
            f"at about that propensity score. A row of under {MIN_SHOWN} people is left empty.",
            alt="Dots along the propensity score, in rows for matched and unmatched members of each group.",
            draw=lambda: charts.matching.jitter(matching, per_dot),
        ),
        Figure(
            name="love",
            caption=f"Love plot. Points left of the dashed line at {GOOD_BALANCE} are well balanced.",
            alt="Each covariate's standardised difference between the groups, before and after matching.",
            draw=lambda: charts.matching.love(matching),
        ),
    ]
    return [*opening, _comparison(matching), *figures, _balance(matching)]
