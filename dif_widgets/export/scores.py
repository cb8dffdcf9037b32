"""People's scores. These are respondents' rows, so nothing here runs unless they are asked for."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.identifiers import named_like_an_id
from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError, ExportError, quoted
from dif_widgets.files import PathLike, check_output, write_output
from dif_widgets.present import decisions as review
from dif_widgets.workflows.outcome import Outcome
from dif_widgets.workflows.screen.outcome import ScreenOutcome
from dif_widgets.workflows.screen.scores.scale import COLUMNS, ScaleScores
from dif_widgets.workflows.screen.scores.scoring import rows_of_people

from .inputs import files_read
from .spreadsheet import as_csv

ONLY_A_SCREEN = "Only a screen of a whole test gives scores, since they need a model of all its items."
NOT_ANALYSED = "This row was left out of the analysis."
NO_ANSWERS = "No item that counts was answered."
DECIMALS = 4


def _dropped(result: Outcome, decisions: Mapping[str, Any] | None) -> list[str]:
    decided = review.table(result, {} if decisions is None else decisions)
    return decided["item"][decided["decision"] == review.Action.DROP].tolist()


def on_the_input(
    result: ScreenOutcome, table: Responses, decisions: Mapping[str, Any] | None, scale: str | None
) -> pd.DataFrame:
    """Return the scores on the index of the user's `table`. In a long one, each of a person's rows has their score."""
    scores, own = result.scoring.of_everyone(scale, _dropped(result, decisions)), result.scoring.on(scale)
    for name, doubt in zip(own.responses.groups.names, own.doubts, strict=True):
        if doubt:
            warnings.warn(f"{quoted(name)} has no `theta`. {doubt}", stacklevel=3)
    return scores.reindex(rows_of_people(table)).set_axis(table.given.index)


def _as_written(column: Column) -> pd.Series:
    """Return IDs with the zeros that their file put in front, and without the “.0” that a blank among them adds."""
    ids = column.series.reset_index(drop=True).convert_dtypes()
    digits = column.entry.get("digits")
    return ids.astype("string").str.zfill(digits) if digits and ids.dtype.kind == "i" else ids


def _identifiers(responses: Responses) -> pd.DataFrame:
    """Return what says whose each row is: its number, any index, and `person` or else the columns named like an ID."""
    spec, data = responses.spec, responses.data
    names = [*spec.named("person"), *spec.named("occasion")]
    names = names or [str(name) for name in data.columns if named_like_an_id(name) and str(name) not in spec.columns]
    found = [_as_written(Column(data, name)) for name in names]
    if not (data.index.equals(pd.RangeIndex(len(data))) and data.index.name is None):
        found += [column for _, column in data.index.to_frame(index=False).rename(columns={0: "index"}).items()]
    if not spec.long:
        found.insert(0, pd.Series(np.arange(1, len(data) + 1), name="row"))
    return pd.concat(found, axis=1)


def _with_notes(own: ScaleScores, dropped: list[str]) -> pd.DataFrame:
    """Return a row for each of the table's, with the reason for any score that is missing."""
    scores, responses = own.without(dropped).round(DECIMALS), own.responses
    doubts = np.array(own.doubts, dtype=object)[responses.groups.codes]
    scores["note"] = np.where(scores["theta_ignoring_dif"].isna(), NO_ANSWERS, doubts)
    return scores.set_axis(responses.rows).reindex(range(len(responses.data))).fillna({"note": NOT_ANALYSED})


def with_ids(result: Outcome, table: Responses, decisions: Mapping[str, Any] | None) -> pd.DataFrame:
    """Return a row for each person, on each scale, in each analysis of an audit. A missing score has a note."""
    dropped, who = _dropped(result, decisions), _identifiers(table)
    frames, errors = [], []
    for title, part in result.parts.items():
        if not isinstance(part, ScreenOutcome):
            raise ExportError(ONLY_A_SCREEN)
        for scale in part.scales:
            try:
                scores = _with_notes(part.scoring.on(scale.name or None), dropped)
            except DataError as error:
                errors.append(error)
                scores = pd.DataFrame(dict.fromkeys(COLUMNS, np.nan) | {"note": str(error)}, index=who.index)
            about = {"analysis": title if len(result.parts) > 1 else "", "scale": scale.name}
            labels = pd.DataFrame({name: text for name, text in about.items() if text}, index=who.index)
            frames.append(pd.concat([labels, scores], axis=1))
    if len(errors) == len(frames):
        raise errors[0]
    scores = pd.concat(frames)
    scores = scores if (scores["note"] != "").any() else scores.drop(columns="note")
    return pd.concat([who.loc[scores.index].reset_index(drop=True), scores.reset_index(drop=True)], axis=1)


def has_scores(result: Outcome) -> bool:
    return any(isinstance(part, ScreenOutcome) and not part.scoring.problem for part in result.parts.values())


def write_scores(result: Outcome, table: Responses, path: PathLike, decisions: Mapping[str, Any] | None) -> Path:
    check_output(path, [".csv"], read := files_read(result))
    return write_output(path, as_csv(with_ids(result, table, decisions)), [".csv"], read)
