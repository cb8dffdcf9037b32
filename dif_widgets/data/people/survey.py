"""A survey's weights, strata, sampling units and replicate weights, from the user's columns."""

import numpy as np
import pandas as pd

from dif_widgets.data.columns.column import Column
from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.shapes.persons import people_of, repeated_rows
from dif_widgets.errors import DataError, counted, quoted
from dif_widgets.options.base import Spec
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints, combine, number
from dif_widgets.stats.calibrated.survey import SurveyDesign

# Over its replicates, a person's weight averages their full weight. Bootstrap noise stays well within this share.
MAX_REPLICATE_DRIFT = 0.25


def survey_design(spec: Spec, columns: dict[str, Column], rows: Ints) -> SurveyDesign | None:
    """Return the sampling design. Where people have several occasions, and no larger unit is named, each is a unit."""
    named = {role: columns[name] for role in ("weights", "strata", "psu") for name in spec.named(role)}
    people = people_of(spec, columns) if spec.named("occasion") else None
    if not named and people is None:
        return None
    if spec.named("replicates"):
        replicates = [columns[name] for name in spec.named("replicates")]
        return _replicated(named["weights"], replicates, vars(spec)["replicate_multiplier"], rows)
    in_design = ~np.any([column.absent for column in named.values()], axis=0) & ~repeated_rows(spec, columns)
    strata = named["strata"].levels.codes if "strata" in named else np.zeros(in_design.size, dtype=np.int64)
    labels = named["psu"].levels.codes if "psu" in named else np.arange(in_design.size) if people is None else people
    units = np.zeros(in_design.size, dtype=np.int64)
    units[in_design] = combine(strata[in_design], labels[in_design])
    stratum_of_unit = np.zeros(units.max() + 1, dtype=np.int64)
    stratum_of_unit[units[in_design]] = number(strata[in_design])
    if np.bincount(stratum_of_unit).max() == 1:
        if "strata" not in named:
            raise DataError(f"{quoted(named['psu'].name)} has only one sampling unit. At least 2 are needed.", "psu")
        found = f"Every stratum in {quoted(named['strata'].name)} has only one sampling unit"
        raise DataError(f"{found}, so no variance can be estimated. Check `strata` and `psu`.", "strata")
    weights = _weights(named["weights"], rows) if "weights" in named else np.ones(rows.size)
    return SurveyDesign(weights=weights / weights.mean(), units=units[rows], stratum_of_unit=stratum_of_unit)


def survey_notes(design: SurveyDesign | None) -> list[Note]:
    if design is None:
        return []
    if design.deviations is not None:
        return [Note(_about_replicates(design), Topic.DATA)]
    strata = design.stratum_of_unit
    analysed = np.bincount(strata[design.units], minlength=strata.max() + 1) > 0
    lonely = int((np.bincount(strata)[analysed] == 1).sum())
    if not lonely:
        return []
    text = (
        f"There is only one sampling unit in {counted(lonely, 'stratum', 'strata')}. Such a unit was compared with the "
        "average of all units, which makes the standard errors slightly cautious."
    )
    return [Note(text, Topic.DATA)]


def _about_replicates(design: SurveyDesign) -> str:
    """Return the sentences that state the multiplier used, and what the weights imply if one was given."""
    own = design.implied_multipliers
    implied = " to ".join(dict.fromkeys(f"{end:.4g}" for end in (own[own > 0].min(), own.max())))
    opening = f"The variance is taken over {own.size:,} replicate weights, with a multiplier of"
    if design.multiplier:
        return f"{opening} {design.multiplier:.6g}, as given. The weights themselves imply {implied}."
    return (
        f"{opening} {implied}, which is what the weights imply. If they were recalibrated, that makes the standard "
        "errors too small: give the multiplier that their publisher states."
    )


def _replicated(full: Column, replicates: list[Column], multiplier: float | None, rows: Ints) -> SurveyDesign:
    """Return a design from replicate weights. People whose weights change alike in all of them make up one unit."""
    weights = _weights(full, rows)
    factors = np.empty((rows.size, len(replicates)), order="F")
    for index, column in enumerate(replicates):
        still_working()
        factors[:, index] = column.measure(rows) / weights
    which = f"The replicates, from {quoted(replicates[0].name)} to {quoted(replicates[-1].name)},"
    if np.median(np.abs(factors.mean(axis=1) - 1)) > MAX_REPLICATE_DRIFT:
        fix = "Give whole replicate weights: if these are factors, multiply them by it first."
        raise DataError(f"{which} do not average the weight {quoted(full.name)}. {fix}", "replicates")
    patterns = pd.DataFrame(factors.round(6, out=factors), copy=False)  # hashed, since rows are slow to sort
    hashes = pd.util.hash_pandas_object(patterns, index=False).to_numpy()
    _, first, units = np.unique(hashes, return_index=True, return_inverse=True)
    deviations = factors[first] - 1
    if np.allclose(deviations, 0, atol=1e-5):
        raise DataError(f"{which} are all the same as the weight {quoted(full.name)}.", "replicates")
    return SurveyDesign(
        weights=weights / weights.mean(),
        units=units,
        stratum_of_unit=np.zeros(len(deviations), dtype=np.int64),
        deviations=deviations,
        multiplier=multiplier,
    )


def _weights(column: Column, rows: Ints) -> Floats:
    weights = column.measure(rows)
    if weights.min() < 0:
        raise DataError(f"{quoted(column.name)} has a negative weight, {weights.min():g}.", "weights")
    return weights
