"""The data files behind an analysis, which no output may replace."""

from dif_widgets.data.columns.codebook import Source, source_of
from dif_widgets.workflows.outcome import Outcome


def files_of(source: Source) -> list[str]:
    """Return the files that a table was read from: the main one, and any that was joined to it."""
    return [path for path in (source.get("path"), source.get("options", {}).get("join")) if path]


def files_read(result: Outcome) -> list[str]:
    return files_of(source_of(result.responses.given))
