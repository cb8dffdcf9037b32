"""The outcome of an audit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from dif_widgets.data.people.contrasts import THE_OTHERS
from dif_widgets.errors import SpecError, did_you_mean, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import name_of
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import CALIBRATED, Dif, Favours, Magnitude
from dif_widgets.workflows.outcome import Outcome

from .overlap import Overlap
from .plan import Grouped

UNTESTED = {"dif": Dif.UNTESTABLE.value, "magnitude": Magnitude.UNDETERMINED.value, "favours": Favours.NEITHER.value}


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupComparison:
    """One focal group against its reference."""

    grouped: Grouped
    code: int
    outcome: Outcome | None = None  # which it may share with the grouping's other focal groups
    obstacle: str = ""  # why there is none

    @property
    def group(self) -> str:
        return self.grouped.column.name

    @property
    def focal(self) -> Level:
        return self.grouped.column.values[self.code]

    @property
    def focal_name(self) -> str:
        return self.grouped.column.names[self.code]

    @property
    def reference_name(self) -> str:
        return listing((self.grouped.column.names[code] for code in self.grouped.reference), 3, "or") or THE_OTHERS

    @cached_property
    def findings(self) -> dict[str, Finding]:
        """Return this focal group's finding on each item, by the item's name."""
        findings = self.outcome.findings if self.outcome else ()
        return {one.subject: one for one in findings if one.contrast.level == self.focal}


def parts_of(comparisons: Sequence[GroupComparison]) -> dict[str, Outcome]:
    """Return the analyses by their groupings' titles, with the focal groups added where a grouping has several."""
    parts = list(dict.fromkeys(one.outcome for one in comparisons if one.outcome))
    columns = [part.responses.columns[part.responses.groups.column] for part in parts]
    names = [column.name for column in columns]
    titles = {column.name: column.title for column in columns}
    if len(set(titles.values())) < len(titles):
        titles = {name: name for name in titles}
    return {
        titles[name] + (f" ({listing(part.responses.groups.names[1:], 3)})" if names.count(name) > 1 else ""): part
        for name, part in zip(names, parts, strict=True)
    }


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AuditOutcome(Outcome):
    """The outcome of several comparisons of groups. Its own responses are everyone's, in one group."""

    comparisons: Sequence[GroupComparison]
    overlaps: Sequence[Overlap]

    @cached_property
    def parts(self) -> dict[str, Outcome]:
        return parts_of(self.comparisons)

    @cached_property
    def items(self) -> list[str]:
        return list(dict.fromkeys(finding.subject for finding in self.findings))

    @cached_property
    def codes(self) -> dict[str, str]:
        return {name: code for part in self.parts.values() for name, code in part.codes.items()}

    @cached_property
    def anonymous(self) -> Self:
        if not self.codes:
            return self
        findings = (finding for part in self.parts.values() for finding in part.anonymous.findings)
        return replace(
            self,
            findings=sorted(findings, key=lambda finding: finding.subject),
            rows=(),
            comparisons=[
                replace(one, outcome=one.outcome.anonymous) if one.outcome else one for one in self.comparisons
            ],
            overlaps=[replace(one, item=self.codes[one.item]) for one in self.overlaps],
        )

    def grouping(self, name: str | Sequence[str], focal: Level | None = None) -> Outcome:
        wanted = name_of(as_tuple(name))
        known = list(dict.fromkeys(one.group for one in self.comparisons))
        if not (found := [one for one in self.comparisons if fold(one.group) == fold(wanted)]):
            hint = did_you_mean(wanted, known) or f" It has {listing(map(quoted, known))}."
            raise SpecError(f"This result has no grouping {quoted(wanted)}.{hint}")
        chosen = [one for one in found if focal is None or fold(focal) in (fold(one.focal), fold(one.focal_name))]
        if len(parts := {one.outcome for one in chosen if one.outcome}) == 1:
            return parts.pop()
        if chosen and not parts:
            raise SpecError(f"That comparison was not tested. {chosen[0].obstacle}")
        raise SpecError(f"Say which focal group: {listing((quoted(one.focal) for one in found), last='or')}.")

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """Return the table of verdicts in the order of the comparisons, with the untested ones too."""
        rows = []
        for one in self.comparisons:
            if one.outcome:
                rows += one.outcome.verdicts[one.outcome.verdicts["focal"] == one.focal].to_dict("records")
            else:
                about = {"method": CALIBRATED, "reason": one.obstacle, "group": one.group}
                rows += [{"item": item, "focal": one.focal} | UNTESTED | about for item in self.items]
        by_key = {(row["item"], row["group"], row["focal"]): row for row in rows}
        for overlap in self.overlaps:
            by_key[overlap.item, overlap.group, overlap.focal]["reason"] += f" {overlap.reason}"
        return pd.DataFrame(rows)

    @cached_property
    def tests(self) -> pd.DataFrame:
        return pd.concat([part.tests for part in self.parts.values()], ignore_index=True)
