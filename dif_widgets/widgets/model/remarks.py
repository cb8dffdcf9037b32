"""What the user adds to a report. It belongs to the analysis that it was written for, and never follows unasked."""

from base64 import b64decode, b64encode
from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from dif_widgets.errors import listing, quoted
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import must_name_groups

from .data_source import DataSource
from .draft import Draft

LAYOUT = ("audience", "paper")  # these suit any analysis


def subject_of(draft: Draft, data: DataSource | None) -> str:
    """Return a name for the analysis that says which answers, for which groups, in which data."""
    if not (draft.workflow and data):
        return ""
    groups = listing(map(quoted, draft.named("group")))
    if must_name_groups(draft.options) and (focal := as_tuple(draft.options.get("focal"))):
        groups += f" ({listing(map(str, focal))})"
    origin = ", ".join(filter(None, [data.name, data.source.get("options", {}).get("sheet")]))
    return f"{listing(map(quoted, sorted(draft.examined)), 2)} by {groups} in {quoted(origin)}"


@dataclass(frozen=True, kw_only=True)
class Remarks:
    layout: Mapping[str, Any] = field(default_factory=dict)
    written: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by subject, the latest last

    def options(self, subject: str) -> dict[str, Any]:
        return {**self.layout, **self.written.get(subject, {})}

    def options_about(self, subject: str, examined: Container[str]) -> dict[str, Any]:
        """Return the options for `to_report`, without decisions on other items that came from another analysis."""
        options = self.options(subject)
        if "decisions" in options:
            options["decisions"] = {item: said for item, said in options["decisions"].items() if item in examined}
        return options

    def edited(self, subject: str, changes: Mapping[str, Any]) -> "Remarks":
        given = {name: value for name, value in (self.options(subject) | dict(changes)).items() if value}
        others = {other: text for other, text in self.written.items() if other != subject}
        own = {name: value for name, value in given.items() if name not in LAYOUT}
        layout = {name: value for name, value in given.items() if name in LAYOUT}
        return Remarks(layout=layout, written=(others | {subject: own}) if own else others)

    def set_aside(self, subject: str) -> str | None:
        """Return the last other analysis that has remarks, or None if this one has its own."""
        return None if subject in self.written else next(reversed(list(self.written)), None)

    def adopted(self, subject: str) -> "Remarks":
        other = self.set_aside(subject)
        return replace(self, written={**self.written, subject: self.written[other]}) if other else self

    def to_json(self, subject: str) -> dict[str, Any]:
        """Return only the remarks that are in use or on offer, so that no forgotten ones travel with a file."""
        subject = self.set_aside(subject) or subject
        options = self.options(subject)
        if "logo" in options:
            options["logo"] = b64encode(options["logo"]).decode()
        return {"subject": subject, "options": options} if options else {}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Remarks":
        from dif_widgets.present.report import ReportOptions, read_logo

        options = dict(stored.get("options", {}))
        if "logo" in options:
            options["logo"] = b64decode(options["logo"], validate=True)
            read_logo(options["logo"])
        ReportOptions.of(options)
        for item, said in options.get("decisions", {}).items():
            options["decisions"][item] = {"decision": said} if isinstance(said, str) else said
        return cls().edited(str(stored.get("subject", "")), options)
