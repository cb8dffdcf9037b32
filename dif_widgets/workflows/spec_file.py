"""The JSON file that holds a spec, or a wizard's choices so far."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dif_widgets.data.columns.codebook import Source
from dif_widgets.errors import ReadError, listing, quoted
from dif_widgets.files import PathLike, write_output

from .registry import WORKFLOWS, Workflow

FORMAT = "dif-widgets spec"
VERSION = 3
MAX_BYTES = 50_000_000  # with room for the logos of several covers


@dataclass(frozen=True)
class SpecFile:
    workflow: Workflow
    options: dict[str, Any]
    source: Source = field(default_factory=Source)
    wizard: dict[str, Any] = field(default_factory=dict)  # its step, and what the user added to the report

    @property
    def content(self) -> dict[str, Any]:
        content = {"format": FORMAT, "version": VERSION, "workflow": self.workflow.public_name, "options": self.options}
        return content | {name: part for name, part in (("source", self.source), ("wizard", self.wizard)) if part}

    def encode(self) -> bytes:
        return (json.dumps(self.content, indent=2, ensure_ascii=False) + "\n").encode()

    def save(self, path: PathLike) -> Path:
        return write_output(path, self.encode(), [".json"])

    @classmethod
    def load(cls, path: PathLike) -> "SpecFile":
        file = Path(path).expanduser()
        try:
            return cls.decode(file.read_bytes() if file.stat().st_size <= MAX_BYTES else b"null", file.name)
        except OSError as error:
            raise ReadError(f"Could not read {file}: {error.strerror}.") from error

    @classmethod
    def decode(cls, encoded: bytes, name: str) -> "SpecFile":
        try:
            content = json.loads(encoded)
        except ValueError as error:
            raise ReadError(f"{name} is not valid JSON: {error}.") from error
        return cls.of(content, name)

    @classmethod
    def of(cls, content: Any, name: str) -> "SpecFile":
        """Read a spec file from parsed JSON of any version. `name` says where it came from."""
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise ReadError(f'{name} is not a saved analysis: it lacks "format": "{FORMAT}".')
        if content.get("version") not in range(1, VERSION + 1):
            found = f"{name} has format version {json.dumps(content.get('version'))}"
            raise ReadError(f"{found}, and this release reads 1 to {VERSION}. Upgrade dif-widgets to open it.")
        workflows = {workflow.public_name: workflow for workflow in WORKFLOWS}
        if str(content.get("workflow")) not in workflows:
            known = listing(map(quoted, workflows), last="or")
            raise ReadError(f"The workflow in {name} is {quoted(content.get('workflow'))}; it must be {known}.")
        parts = [content.get("options"), content.get("source", {}), content.get("wizard", {})]
        if not all(isinstance(part, dict) for part in parts):
            raise ReadError(f'In {name}, "options", "source" and "wizard" must be JSON objects.')
        if content["version"] == 1:
            content = _from_version_1(content)
        if content["version"] == 2:
            try:
                content = _from_version_2(content)
            except (AttributeError, TypeError, ValueError):
                raise ReadError(f"{name} is damaged, and cannot be opened.") from None
        workflow = workflows[content["workflow"]]
        return cls(workflow, content["options"], content.get("source", {}), content.get("wizard", {}))


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """Upgrade a file of version 1, which had no "wizard" and opened on the Data step."""
    return content | {"version": 2, "wizard": {"step": "data"}}


def _from_version_2(content: dict[str, Any]) -> dict[str, Any]:
    """Upgrade a file of version 2.

    Its default `rating_model`, "graded", let the data choose, as leaving that option out now does. Its wizard kept
    the remarks on one analysis only, and of a power estimate only the target.
    """
    options = {name: value for name, value in content["options"].items() if (name, value) != ("rating_model", "graded")}
    wizard = dict(content.get("wizard", {}))
    if "power" in wizard:
        wizard["power"] = {"task": wizard["power"], "grouping": wizard.pop("power_grouping", "")}
    if "report" in wizard:
        wizard["report"] = _remarks_from_version_2(wizard["report"], options.get("items", []))
    return content | {"version": 3, "options": options, "wizard": wizard}


def _remarks_from_version_2(report: dict[str, Any], items: list[str]) -> dict[str, Any]:
    subject, cover = report.get("subject", ""), dict(report.get("options", {}))
    remarks: dict[str, Any] = {"layout": {name: cover.pop(name) for name in ("audience", "paper") if name in cover}}
    if decisions := cover.pop("decisions", None):
        comparison = "“" + subject.partition(" by “")[2]
        same_test = items if not decisions.keys().isdisjoint(items) else []
        remarks["reviews"] = [{"comparison": comparison, "items": same_test, "decisions": decisions}]
    if "logo" in cover:
        remarks["logos"], cover["logo"] = [cover["logo"]], 0
    return remarks | {"covers": [cover | {"subject": subject}] if cover else []}
