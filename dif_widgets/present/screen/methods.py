"""The methods side by side: where they agree, and every test."""

from collections.abc import Sequence

import pandas as pd

from dif_widgets.data.people.contrasts import ALL_GROUPS
from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present.document.blocks import Block, Points, Text
from dif_widgets.present.document.numbers import NOT_AVAILABLE, fixed, p_value, precise
from dif_widgets.present.document.tables import Layout, Table
from dif_widgets.present.wording.sizes import MEASURES
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.thresholds import SD_BOUNDS
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import TEST_COLUMNS, Row, as_table
from dif_widgets.verdict.scales import ETS_LETTERS
from dif_widgets.verdict.vocabulary import CALIBRATED, Dif, Magnitude, Standing, Status
from dif_widgets.workflows.screen.outcome import ScreenOutcome
from dif_widgets.workflows.screen.registry import METHODS

from .scores.lordif import criteria, with_further_sizes
from .wording import label, method_title

MAX_NAMED = 5
MAX_PRINTED = 400  # tests by one method, where there are several focal groups
RAISED = [Magnitude.MODERATE.value, Magnitude.LARGE.value]
ETS_CLASSES = {letter * times for letter in ETS_LETTERS.values() for times in (1, 2)}


def ran(result: ScreenOutcome) -> dict[str, Sequence[Finding]]:
    """Return the findings of each method that could test some item."""
    return {name: own for name, own in result.by_method.items() if any(one.dif != Dif.UNTESTABLE for one in own)}


def agreement_table(result: ScreenOutcome) -> pd.DataFrame:
    def word(found: Finding) -> str:
        if found.flagged:
            return found.magnitude.value
        return NOT_AVAILABLE if found.dif == Dif.NONE else "n/a"

    columns = {"Verdict": result.findings} | {method_title(name): own for name, own in result.by_method.items()}
    words = {name: list(map(word, findings)) for name, findings in columns.items()}
    return pd.DataFrame({"Item": [label(result, found) for found in result.findings]} | words)


def _conflict(verdict: Finding, other: Finding) -> str:
    """Say how a method clearly contradicts the verdict. A gap that is merely near a threshold does not count."""
    if other.flagged and verdict.dif == Dif.NONE:
        unseen = other.magnitude == Magnitude.LARGE and not verdict.detectable
        return "flags" if unseen or verdict.standing == Standing.CLEAR else ""
    if verdict.dif != Dif.UNIFORM:
        return ""
    if other.dif == Dif.UNIFORM and other.favours != verdict.favours:
        return "finds the opposite gap in"
    return "clears" if other.standing == Standing.CLEAR and not other.detectable else ""


def disagreements(result: ScreenOutcome) -> list[str]:
    """Return a sentence for each way in which another method clearly disagrees with the verdict."""
    items: dict[tuple[str, str], list[str]] = {}
    for name, own in result.by_method.items():
        for verdict, other in zip(result.findings, own, strict=True):
            if how := _conflict(verdict, other):
                items.setdefault((method_title(name), how), []).append(quoted(label(result, verdict)))
    texts = [f"{title} {how} {listing(names, MAX_NAMED)}." for (title, how), names in items.items()]
    return ["Some clearly disagree with this verdict.", *texts] if texts else []


def _causes(result: ScreenOutcome, others: dict[str, Sequence[Finding]]) -> list[str]:
    """List what holds in these data that can part a classical method from the calibrated test."""
    own = result.by_method[CALIBRATED]
    models, trait = result.fitted.values(), result.spec.measured
    causes, scores = [], result.matching_scores
    on_totals = any(METHODS[name].on_totals for name in others)
    if on_totals and any(one.flagged and score.parts[result.index_of(one.subject)] for one in own for score in scores):
        causes.append(
            "Their matching score holds the flagged items, so it is unfair itself. That shrinks the real gaps, and "
            "gives fair items a gap the other way."
        )
    if on_totals and any(abs(model.ability_gap) > SD_BOUNDS[1] for model in models):
        causes.append(
            f"The groups differ in {trait}, and an observed score is noisy. People with the same score are then not "
            f"quite {trait.alike}, and fair items can show a gap."
        )
    if result.bundles:
        causes.append("Only the calibrated test allows for the test's parts.")
    if any(METHODS[name].irt for name in others):
        causes.append("The IRT methods test a model's curves, and any misfit in those can look like a gap.")
    if on_totals and not all(score.complete.all() for score in scores):
        causes.append("The methods that need a total left out the people who skipped an item.")
    if result.spec.matches:
        causes.append("Only the calibrated test holds background equal.")
    if result.spec.occasion:
        causes.append("Only the calibrated test knows that the same people answered more than once.")
    if result.spec.is_a_survey:
        causes.append("Only the calibrated test follows the survey design.")
    blind = [METHODS[name].title for name in others if not METHODS[name].sees_nonuniform]
    if blind and any(one.changes_with_ability for one in own):
        causes.append(f"{listing(blind)} cannot see a gap that changes direction with {trait}.")
    if any(one.step for one in own):
        causes.append("Only the calibrated test looks at each step of a rating.")
    return [
        *causes,
        "An item near a threshold can fall on either side of it, as each method sizes gaps in its own way.",
    ]


def agreement(result: ScreenOutcome) -> list[Block]:
    others = {name: own for name, own in ran(result).items() if name != CALIBRATED}
    frame = agreement_table(result)
    titles = [method_title(name) for name in (CALIBRATED, *others)]
    raised = frame[titles].isin(RAISED)
    if not raised.any(axis=None):
        return [Text("No method flags any item.")]
    by_any, by_all = raised.any(axis=1), raised.all(axis=1)
    summary = (
        f"Of {counted(len(frame), 'comparison' if several_groups(result) else 'item')}, "
        f"{counted(by_any.sum(), 'is', 'are')} flagged by at least one method, and {by_all.sum()} by all. The methods "
        "use the same data, so their agreement is not independent evidence."
    )
    shown = frame.loc[by_any, ["Item", *titles]]
    significant = "significant" if result.spec.p_adjust == "none" else "significant after adjustment"
    note = f"Each method flags a gap that is {significant} and at least moderate. Other items are left out."
    if (shown == "n/a").any(axis=None):
        note += " n/a: this method could not decide."
    table = Table(
        name="agreement",
        caption="What each method finds",
        frame=frame,
        layout=lambda _: shown,
        note=note,
        text_columns=shown.shape[1],
    )
    if by_any.equals(by_all):
        return [Text(summary), table]
    why = Text("In these data, the classical methods can differ from the calibrated test for these reasons:")
    return [Text(summary), table, why, Points(_causes(result, others))]


def _layout(result: ScreenOutcome, rows: list[Row]) -> Layout:
    """Return a layout with a line for each item and focal group, with its tests side by side."""
    mixed = len({row.effect_measure for row in rows if row.effect == rows[0].effect} - {""}) > 1
    p_title = "p" if result.spec.p_adjust == "none" else "Adj. p"

    def layout(frame: pd.DataFrame) -> pd.DataFrame:
        lines: dict[str, dict[str, str]] = {}
        for row in frame.itertuples():
            whom = "all groups" if row.focal == ALL_GROUPS else result.responses.groups.name_of(row.focal)
            size = precise(row.effect_size, 0.1 if row.effect_measure in ("ets_delta", "sd_units") else 0.01)
            cells = {
                "Size": f"{size} SD" if mixed and row.effect_measure == "sd_units" else size,
                "Statistic": fixed(row.statistic),
                p_title: p_value(row.p_adjusted) if row.status == Status.OK else row.status,
            }
            if row.magnitude in ETS_CLASSES:
                cells |= {"p": p_value(row.p_value), "Class": row.magnitude}
            line = lines.setdefault(f"{row.item}: {whom}" if several_groups(result) else row.item, {})
            line |= {f"{row.effect.capitalize()}: {name}": text for name, text in cells.items()}
        page = pd.DataFrame.from_dict(lines, orient="index").fillna(NOT_AVAILABLE)
        filled = (page != NOT_AVAILABLE).any() | page.columns.str.endswith(f": {p_title}")
        return page.loc[:, filled].rename_axis("Item").reset_index()

    return layout


def _rows_by_method(result: ScreenOutcome) -> dict[str, list[Row]]:
    grouped: dict[str, list[Row]] = {}
    for row in result.rows:
        grouped.setdefault(row.method, []).append(row)
    return grouped


def method_frames(result: ScreenOutcome) -> dict[str, pd.DataFrame]:
    return {method: with_further_sizes(rows) for method, rows in _rows_by_method(result).items()}


def _method_table(result: ScreenOutcome, method: str, rows: list[Row]) -> Table:
    used = dict.fromkeys(MEASURES[row.effect_measure] for row in rows if row.effect_measure)
    notes = [f"Size: {'; '.join(used)}."] if used else []
    if any(row.magnitude in ETS_CLASSES for row in rows):
        notes.append(
            "The ETS classes use the unadjusted p: A is negligible or not significant, B moderate and C large."
        )
    if any(row.magnitude in ETS_CLASSES and row.effect_measure == "sd_units" for row in rows):
        notes.append("For ratings, the same classes are written AA, BB and CC.")
    frame, layout = as_table(rows, TEST_COLUMNS), _layout(result, rows)
    shown = frame
    if several_groups(result) and len(frame) > MAX_PRINTED:
        clearest = frame.groupby(["item", "focal"], sort=False)["p_value"].transform("min")
        shown = frame[clearest.rank(method="min", na_option="bottom") <= MAX_PRINTED]
        notes.append("Of so many tests, only the most significant are printed. The workbook has them all.")
    return Table(
        name=method, caption=method_title(method), frame=frame, layout=lambda _: layout(shown), note=" ".join(notes)
    )


def tests(result: ScreenOutcome) -> list[Block]:
    grouped = _rows_by_method(result)
    working = {name: rows for name, rows in grouped.items() if any(row.status != Status.UNTESTABLE for row in rows)}
    text = "Where a size has a sign, a positive one means higher scores for the focal group."
    if result.reversed_items:
        text += " In these tables that refers to the total, to which a reversed item's lower answers add more."
    if idle := [quoted(method_title(name)) for name in grouped if name not in working]:
        text += f" {listing(idle)} could not test any item."
    tables = ([_method_table(result, method, rows), *criteria(result, rows)] for method, rows in working.items())
    return [Text(text), *(table for own in tables for table in own)]
