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


class Action(StrEnum):
    KEEP = "keep"
    REVISE = "revise"
    DROP = "drop"


@dataclass(frozen=True, kw_only=True)
class Decision:
    action: Action | None = None
    comment: str = ""

    @classmethod
    def of(cls, given: Any) -> "Decision":
        parts = {"decision": given} if isinstance(given, str) else given
        if not isinstance(parts, Mapping) or not set(parts) <= {"decision", "comment"}:
            raise ExportError(FORM, "decisions")
        action = parts.get("decision")
        return cls(
            action=Action(check.one_of(*Action)("decision", action)) if action else None,
            comment=" ".join(str(parts.get("comment") or "").split()),
        )


def read_decisions(given: Any) -> dict[str, Decision]:
    if not isinstance(given, Mapping):
        raise ExportError(FORM, "decisions")
    return {str(item): Decision.of(decision) for item, decision in given.items()}


def _by_item(result: Outcome, given: Any) -> dict[str, Decision]:
    """Return the decisions in the result's order, with every flagged item, decided or not."""
    items = list(dict.fromkeys(finding.subject for finding in result.findings))
    spelling = {fold(name): name for name in items}
    found = {finding.subject: Decision() for finding in result.findings if finding.flagged}
    for name, decision in read_decisions(given).items():
        if fold(name) not in spelling:
            raise ExportError(f"`decisions` names {quoted(name)}, which was not examined.{did_you_mean(name, items)}")
        found[name if name in items else spelling[fold(name)]] = decision
    return {name: found[name] for name in items if name in found}


def dropped(decisions: Mapping[str, Decision]) -> list[str]:
    return [item for item, decision in decisions.items() if decision.action == Action.DROP]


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
        decisions = {result.codes[name]: decisions[name] for name in sorted(decisions, key=result.codes.__getitem__)}
        result = result.anonymous
    flagged = {finding.subject for finding in result.findings if finding.flagged}
    rows = [(item, item in flagged, str(one.action or UNDECIDED), one.comment) for item, one in decisions.items()]
    shown = [
        TableColumn("item", outline.noun.capitalize()),
        TableColumn("flagged", "Flagged", lambda is_flagged: "yes" if is_flagged else "no"),
        TableColumn("decision", "Decision", str.capitalize),
    ]
    if any(one.comment for one in decisions.values()):
        shown.append(TableColumn("comment", "Comment"))
    table = Table(
        name="decisions",
        caption="The decisions",
        frame=pd.DataFrame(rows, columns=["item", "flagged", "decision", "comment"]),
        layout=columns(*shown),
        text_columns=len(shown),
    )
    blocks: list[Block] = [Text(_in_brief(decisions, outline.noun)), table]
    if left := outline.impact_left(dropped(decisions)):
        blocks += [Heading("The effect that is left"), *left]
    return Section("decisions", "Decisions of the review", blocks)
