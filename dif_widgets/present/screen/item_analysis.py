"""How the items were scored, and how each group did on them, before any test of DIF."""

import pandas as pd

from dif_widgets.data.notes import Topic
from dif_widgets.errors import counted, quoted
from dif_widgets.options.kinds import Blanks
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import fixed, percent, tenths, whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.sections.people import notes_on
from dif_widgets.workflows.screen.item_analysis import SHARE
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .wording import has_blanks, scale_column

MAX_ROWS = 600  # a dozen pages
BLANKS = {
    Blanks.MISSING: "Blanks were left out of the scoring.",
    Blanks.WRONG: "Items that were skipped or not reached were scored as wrong.",
    Blanks.WRONG_UNTIL_LAST: "Skipped items were scored as wrong, and items that were not reached were left out.",
}
TOO_LONG = "The table of each item in each group is too long to print. The workbook has it, as “item_analysis”."
BLANK_NOTE = (
    "A blank is a skip if the person answered a later item, and otherwise not reached. Both are shares of those who "
    "were shown the item."
)


def _has_omissions(result: ScreenOutcome) -> bool:
    """Say whether anyone left blank an item that they were shown."""
    return bool((result.item_analysis.items[["skipped", "not_reached"]] > 0).any(axis=None))


def scoring(result: ScreenOutcome) -> str:
    """Say how the items were scored, or return an empty string if the data held the scores as they were used."""
    spec, keyed, sentences = result.spec, len(result.responses.keys), []
    if keyed:
        which = (
            "The items were" if keyed == len(spec.items) else f"{keyed} of the {counted(len(spec.items), 'item')} were"
        )
        source = f"the key in row {spec.key_row:,} of the data" if spec.key_row else "the key"
        with_points = any(set(key.answers.values()) - {0, 1} for key in result.responses.keys.values())
        sentences.append(f"{which} {'given points' if with_points else 'scored as right or wrong'} by {source}.")
    if (keyed or spec.blanks != Blanks.MISSING) and _has_omissions(result):
        sentences.append(BLANKS[Blanks(spec.blanks)])
    return " ".join(sentences)


def _booklets(result: ScreenOutcome) -> str:
    spec, count = result.spec, result.item_analysis.booklets
    if count is None:
        return "People seem to have been shown different items. Skips can be counted once the booklets are named."
    if count == 1:
        return ""
    source = f"By {quoted(spec.booklet)}, there are" if spec.booklet else "The answers fall into"
    text = f"{source} {count} booklets. An item outside a person's booklet is no skip, and is never scored."
    if spec.blanks == Blanks.WRONG_UNTIL_LAST:
        text += " Every booklet is taken to show its items in the order of this table."
    return text


def _blank_columns(result: ScreenOutcome) -> list[TableColumn]:
    both = [TableColumn("skipped", "Skipped", percent), TableColumn("not_reached", "Not reached", percent)]
    return both if _has_omissions(result) else []


def _groups(result: ScreenOutcome) -> Table:
    frame = result.item_analysis.groups
    partial = has_blanks(result)
    layout = columns(
        *scale_column(result),
        TableColumn("level", "Group"),
        TableColumn("people", "People", whole),
        *([TableColumn("items_each", "Items scored", tenths)] if partial else []),
        TableColumn("mean_total", "Mean total", tenths),
        *_blank_columns(result),
        TableColumn("reliability", "Reliability (alpha)", fixed),
    )
    note = "Alpha is for a test as long as the average person's." if partial else ""
    return Table(
        name="group_analysis",
        caption="The test in each group",
        frame=frame,
        layout=layout,
        note=note,
        text_columns=1 + result.has_scales,
    )


def _average(mean: float, measure: str) -> str:
    return percent(mean) if measure == SHARE else fixed(mean)


def _items(result: ScreenOutcome) -> Table:
    frame, names = result.item_analysis.items, result.responses.groups.names
    shares = frame["measure"] == SHARE
    average = "Mean"
    if shares.all():
        average = "Correct" if frame["key"].ne("").all() else "Share"
    about = [TableColumn("item", "Item"), *([TableColumn("key", "Key")] if result.responses.keys else [])]
    numbers = [
        TableColumn("people", "People", whole),
        TableColumn("mean", average, _average, ["measure"]),
        TableColumn("item_rest", "Item-rest", fixed),
        *_blank_columns(result),
    ]
    # Two groups fit side by side, unless their blanks need columns too.
    beside = len(names) == 2 and not _has_omissions(result)

    def layout(every: pd.DataFrame) -> pd.DataFrame:
        if beside:
            halves = [
                columns(*numbers)(every[every["level"] == name]).add_prefix(f"{_heading(name)}: ") for name in names
            ]
            return pd.concat([columns(*about)(every[every["level"] == names[0]]), *halves], axis=1)
        page = columns(*about, TableColumn("level", "Group"), *numbers)(every)
        page.loc[every["item"].duplicated().to_numpy(), [column.title for column in about]] = ""
        return page

    rest = "its scale" if result.has_scales else "the test"
    note = f"Item-rest is the item's correlation with the rest of {rest}; a sound item's is well above 0."
    if average != "Correct" and shares.any():
        note += " A percentage is the share who gave the right answer, or the answer of interest."
    if _has_omissions(result):
        note += f" {BLANK_NOTE}"
    return Table(
        name="item_analysis",
        caption="Each item in each group",
        frame=frame,
        layout=layout,
        note=note,
        text_columns=len(about) if beside else len(about) + 1,
    )


def _heading(name: str) -> str:
    """Return a group's name for a spanning header, which a colon and a space would end early."""
    return name.replace(": ", ":\N{NO-BREAK SPACE}")


def item_analysis(result: ScreenOutcome) -> list[Block]:
    sentences = [
        scoring(result),
        _booklets(result),
        "These figures describe the groups as they are.",
        f"A difference here is not DIF, since {result.spec.trait} is not held equal.",
        f"All but the counts of people are weighted by {quoted(result.spec.weights)}." if result.spec.weights else "",
    ]
    return [
        Text(" ".join(filter(None, sentences))),
        *notes_on(result.notes, Topic.SCORING),
        _groups(result),
        _items(result) if len(result.item_analysis.items) <= MAX_ROWS else Text(TOO_LONG),
    ]
