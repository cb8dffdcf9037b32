"""What the reviewers decided about each item."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import pandas as pd

from dif_widgets.errors import ExportError, counted, did_you_mean, listing, quoted
from dif_widgets.names import fold
from dif_widgets.options import checks as check
from dif_widgets.workflows.outcome import Outcome

from .document.blocks import Block, Heading, Section, Text
from .document.tables import Table, TableColumn, columns
from .outlines import outline_of

FORM = '`decisions` must look like {"Q4": "drop", "Q7": {"decision": "revise", "comment": "Simplify the wording."}}.'
UNDECIDED = "not decided yet"
LEFT_OUT = "left out of this analysis"


def _is_blank(value: Any) -> bool:
    """Return whether this is an empty cell of a DataFrame."""
    return pd.api.types.is_scalar(value) and pd.isna(value)


class Action(StrEnum):
    KEEP = "keep"
    REVISE = "revise"
    DROP = "drop"


@dataclass(frozen=True, kw_only=True)
class Decision:
    action: Action | None = None
    comment: str = ""
    examined: bool = True  # False lets it be about an item that was left out after the decision

    @property
    def word(self) -> str:
        return str(self.action or UNDECIDED)

    @classmethod
    def of(cls, given: Any) -> "Decision":
        parts = {"decision": given} if isinstance(given, str) or _is_blank(given) else given
        if not isinstance(parts, Mapping) or not set(parts) <= {"decision", "comment", "examined"}:
            raise ExportError(FORM, "decisions")
        parts = {name: part for name, part in parts.items() if not _is_blank(part)}
        action = parts.get("decision")
        return cls(
            action=Action(check.one_of(*Action)("decision", action)) if action else None,
            comment=" ".join(str(parts.get("comment") or "").split()),
            examined=parts.get("examined") is not False,
        )


def read_decisions(given: Any) -> dict[str, Decision]:
    if not isinstance(given, Mapping):
        raise ExportError(FORM, "decisions")
    return {str(item): Decision.of(decision) for item, decision in given.items()}


def _subjects(result: Outcome) -> list[str]:
    return list(dict.fromkeys(finding.subject for finding in result.findings))


def _by_item(result: Outcome, given: Any) -> dict[str, Decision]:
    """Return the decisions in the result's order, with every flagged item, decided or not. Those left out come last."""
    items = _subjects(result)
    spelling = {fold(name): name for name in (*result.spec.examined, *items)}
    found = {finding.subject: Decision() for finding in result.findings if finding.flagged}
    for name, decision in read_decisions(given).items():
        if decision.examined and fold(name) not in spelling:
            raise ExportError(f"`decisions` names {quoted(name)}, which was not examined.{did_you_mean(name, items)}")
        found[name if name in items else spelling.get(fold(name), name)] = decision
    return {name: found[name] for name in (*items, *found) if name in found}


def dropped(result: Outcome, decisions: Mapping[str, Decision]) -> list[str]:
    """Return the items of this result that are to be dropped."""
    items = _subjects(result)
    return [item for item, decision in decisions.items() if decision.action == Action.DROP and item in items]


def _frame(result: Outcome, decisions: Mapping[str, Decision]) -> pd.DataFrame:
    flagged = dict.fromkeys(_subjects(result), "no") | {one.subject: "yes" for one in result.findings if one.flagged}
    rows = [(item, flagged.get(item, LEFT_OUT), one.word, one.comment) for item, one in decisions.items()]
    return pd.DataFrame(rows, columns=["item", "flagged", "decision", "comment"])


def table(result: Outcome, given: Any) -> pd.DataFrame:
    """Return a row for each item that is flagged or has a decision."""
    return _frame(result, _by_item(result, given))


def _in_brief(decisions: Mapping[str, Decision], noun: str) -> str:
    actions = [decision.action for decision in decisions.values()]
    made = listing(f"{action} {counted(actions.count(action), noun)}" for action in Action if action in actions)
    sentences = [f"The review decided to {made}."] if made else []
    if waiting := actions.count(None):
        sentences.append(f"No decision has been recorded for {counted(waiting, noun)}.")
    return " ".join(sentences)


def section(result: Outcome, given: Any, anonymous: bool = False) -> Section:
    decisions, outline = _by_item(result, given), outline_of(result)
    if anonymous and result.codes:
        coded = sorted(decisions.keys() & result.codes.keys(), key=result.codes.__getitem__)
        decisions = {result.codes[name]: decisions[name] for name in coded}
        result = result.anonymous
    shown = [
        TableColumn("item", outline.noun.capitalize()),
        TableColumn("flagged", "Flagged"),
        TableColumn("decision", "Decision", str.capitalize),
    ]
    if any(one.comment for one in decisions.values()):
        shown.append(TableColumn("comment", "Comment"))
    listed = Table(
        name="decisions",
        caption="The decisions",
        frame=_frame(result, decisions),
        layout=columns(*shown),
        text_columns=len(shown),
    )
    blocks: list[Block] = [Text(_in_brief(decisions, outline.noun)), listed]
    if left := outline.impact_left(dropped(result, decisions)):
        blocks += [Heading("The effect that is left"), *left]
    return Section("decisions", "Decisions of the review", blocks)
