"""Checking a simulation's settings, and crossing the ones that vary."""

from dataclasses import fields, replace
from itertools import product
from math import prod
from typing import Any

import numpy as np

from dif_widgets.errors import SpecError, did_you_mean
from dif_widgets.options.base import Spec

from .design import Design

MAX_CONDITIONS = 500
MAX_ROWS = 2_000_000


def conditions(design: Design, settings: dict[str, Any]) -> tuple[list[dict[str, Any]], list[str]]:
    """Return every combination of settings, and the names of those that vary. A list varies; a tuple is one value."""
    checks = {part.name: part.metadata["check"] for part in fields(design) if part.metadata}
    levels = {}
    for name, given in settings.items():
        if name not in (known := [*checks, *design.analysis_options]):
            raise SpecError(f"This design has no setting `{name}`.{did_you_mean(name, known)}", name)
        values = list(given) if isinstance(given, list | range | np.ndarray) else [given]
        if not values:
            raise SpecError(f"`{name}` is an empty list.", name)
        levels[name] = [checks[name](name, value) for value in values] if name in checks else values
    if (count := prod(map(len, levels.values()))) > MAX_CONDITIONS:
        raise SpecError(f"These settings make {count:,} conditions, and the limit is {MAX_CONDITIONS}.")
    crossed = [dict(zip(levels, values, strict=True)) for values in product(*levels.values())]
    return crossed, [name for name, values in levels.items() if len(values) > 1]


def set_up(design: Design, settings: dict[str, Any]) -> tuple[Design, Spec]:
    """Return the design with the settings that are its own, and its analysis with the rest."""
    own = {part.name for part in fields(design)}
    design = replace(design, **{name: value for name, value in settings.items() if name in own})
    if design.rows > MAX_ROWS:
        raise SpecError(f"This design has {design.rows:,} rows, and the limit is {MAX_ROWS:,}.")
    return design, design.spec(**{name: value for name, value in settings.items() if name not in own})
