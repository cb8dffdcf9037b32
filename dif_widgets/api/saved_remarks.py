"""The covers and decisions in a file of saved choices."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from dif_widgets.data.columns.codebook import Source, source_of
from dif_widgets.errors import DIFError, ReadError, quoted
from dif_widgets.files import PathLike
from dif_widgets.workflows.spec_file import SpecFile

from .remarks import Remarks, Subject

if TYPE_CHECKING:
    from .results import Result

DAMAGED = "The saved choices are damaged, and cannot be opened."


def origin_of(name: str, source: Source) -> str:
    """Return the name by which remarks know their data."""
    return ", ".join(filter(None, [name, source.get("options", {}).get("sheet")]))


def remarks_in(saved: SpecFile) -> Remarks:
    try:
        return Remarks.from_json(saved.wizard.get("report", {}))
    except DIFError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError):
        raise ReadError(DAMAGED) from None


def remarks_for(result: "Result", choices: PathLike) -> tuple[dict[str, Any], str]:
    """Return the cover and decisions saved for this result, as options of `to_report`, and a note on any left out.

    The data must have the name or the content of those for which the remarks were written.
    """
    saved, source = SpecFile.load(choices), source_of(result.outcome.responses.given)
    if not saved.wizard.get("report"):
        return {}, ""
    origin = origin_of(Path(source.get("path", "")).name, source)
    if result.outcome.responses.has_fingerprint(saved.wizard.get("fingerprint", "")):
        origin = str(saved.wizard.get("origin", origin))
    remarks, subject = remarks_in(saved), Subject.of(result.spec.examined, saved.options, origin)
    options = {"paper": remarks.layout.get("paper")} | remarks.written(subject)
    offer = remarks.on_offer(subject)
    others = [f"the decisions by {review.comparison}" for review in offer.reviews]
    others += [f"the cover for {name}" for name in offer.covers]
    note = f"Left out, as written for another analysis: {'; '.join(others)}, in {quoted(Path(choices).name)}."
    return options, note if others else ""
