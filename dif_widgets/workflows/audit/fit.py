"""Running an audit."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from dif_widgets.data.notes import Note
from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError, MatchError, listing, quoted
from dif_widgets.options.base import Spec
from dif_widgets.progress import Progress, quiet, working_on
from dif_widgets.workflows.dispatch import Fitter, fitter_for_parts
from dif_widgets.workflows.outcome import Outcome

from .outcome import AuditOutcome, GroupComparison, parts_of
from .overlap import Flags, overlaps
from .plan import Grouped, plan


def fit_groupings(responses: Responses, progress: Progress) -> AuditOutcome:
    """Find the groups of each grouping among everyone's responses, and compare them."""
    with working_on(progress, "Finding the groups"):
        groupings = list(plan(responses))
        fit_part = fitter_for_parts(responses)
    compared = _compare_all(groupings, fit_part, progress)
    comparisons = [one for own in compared.values() for one in own]
    if not (parts := parts_of(comparisons)):
        first = comparisons[0]
        raise DataError(f"No group could be tested. For {quoted(first.focal_name)}: {first.obstacle}", "group")
    return AuditOutcome(
        spec=responses.spec,
        responses=responses,
        findings=[finding for part in parts.values() for finding in part.findings],
        rows=[row for part in parts.values() for row in part.rows],
        notes=_notes(parts),
        comparisons=comparisons,
        overlaps=list(overlaps({grouped: _flags(own) for grouped, own in compared.items()}, fit_part, progress)),
    )


def _compare_all(
    groupings: list[Grouped], fit_part: Fitter, progress: Progress
) -> dict[Grouped, list[GroupComparison]]:
    """Fit every grouping's comparisons, one after another unless `joblib.parallel_config` says otherwise."""
    found: dict[Grouped, dict[int, Outcome | str]] = {grouped: {**grouped.too_small()} for grouped in groupings}
    analyses = [
        (grouped, batch)
        for grouped in groupings
        for batch in grouped.batches([code for code in grouped.focal if code not in found[grouped]])
    ]
    told = progress if effective_n_jobs(None) == 1 else quiet  # another process cannot report to this one
    outcomes = Parallel()(
        delayed(_analyse)(
            fit_part, grouped.spec(batch), grouped.column.added_to(grouped.responses.data), grouped.column.title, told
        )
        for grouped, batch in analyses
    )
    for (grouped, batch), outcome in zip(analyses, outcomes, strict=True):
        found[grouped] |= dict.fromkeys(batch, outcome)
    return {
        grouped: [_comparison(grouped, code, own[code]) for code in grouped.focal] for grouped, own in found.items()
    }


def _analyse(fit_part: Fitter, spec: Spec, data: pd.DataFrame, title: str, progress: Progress) -> Outcome | str:
    """Fit one analysis, or return what is wrong with it alone, so that it does not stop the rest."""
    try:
        return fit_part(spec, data, lambda stage: progress(f"{title}: {stage}"))
    except DataError as error:
        if isinstance(error, MatchError) or error.field in ("group", "focal", "reference"):
            return str(error)
        raise DataError(f"In the comparison by {quoted(title)}: {error}", error.field) from error


def _comparison(grouped: Grouped, code: int, found: Outcome | str) -> GroupComparison:
    if isinstance(found, str):
        return GroupComparison(grouped=grouped, code=code, obstacle=found)
    return GroupComparison(grouped=grouped, code=code, outcome=found)


def _flags(comparisons: list[GroupComparison]) -> Flags:
    """Return the flagged findings, less any gap in one step: the parts of a sample need not share steps to pool."""
    every = (((item, one.code), found) for one in comparisons for item, found in one.findings.items())
    return {key: found for key, found in every if found.flagged and not found.step}


def _notes(parts: Mapping[str, Outcome]) -> list[Note]:
    """Return each note once, saying which analyses it is about unless that is all of them."""
    about: dict[Note, list[str]] = {}
    for title, part in parts.items():
        for note in dict.fromkeys(part.notes):
            about.setdefault(note, []).append(title)
    return [
        note if len(titles) == len(parts) else replace(note, text=f"By {listing(titles, 4)}: {note.text}")
        for note, titles in about.items()
    ]
