"""How much the raters differ, by the crossed models, and how each marks beside the others."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.ratings import Marks, means
from dif_widgets.stats.arrays import Floats, Keys, dummies
from dif_widgets.stats.inference import ChiSquare, variance_test
from dif_widgets.thresholds import MIN_GROUP
from dif_widgets.workflows.models.crossed import Crossed, CrossedModel, CrossedModelFit
from dif_widgets.workflows.models.nested import group_terms
from dif_widgets.workflows.models.terms import Term

from .prepare import RaterStudy
from .tasks import centred


@dataclass(frozen=True, kw_only=True)
class RaterVariation:
    models: dict[str, CrossedModelFit]  # of the marks as given
    # Linear, of each rater's mean mark for each person. A rater's marks of one person are not separate evidence.
    in_marks: dict[str, CrossedModelFit]
    gaps_vary: ChiSquare | None  # None if a model did not converge, or was past its limit
    severity: Floats  # how many marks below the pool's average rater
    severity_sds: Floats


def _both(study: RaterStudy, marks: Marks, categorical: bool) -> dict[str, CrossedModel]:
    contrasts = study.responses.groups.contrasts
    groups = group_terms(contrasts, dummies(marks.groups, len(contrasts)))
    tasks = dummies(marks.tasks, int(marks.tasks.max()))
    terms = [*groups, *(Term.plain(f"task[{name}]", own) for name, own in zip(study.tasks[1:], tasks, strict=False))]
    crossed = Crossed(
        people=marks.people, units=marks.raters, points=marks.points, categorical=categorical, role="rater"
    )
    severity = crossed.fit(terms)
    return {"severity": severity} | ({} if study.past_limit else {"varying": crossed.fit(terms, groups, severity)})


def fit_variation(study: RaterStudy) -> RaterVariation:
    categorical = all(item.categorical for item in study.responses.items)
    one_task = len(study.tasks) == 1
    models = in_marks = _both(study, study.marks, categorical)
    if categorical or not one_task:
        in_marks = _both(study, centred(study.compared).averaged(), False)
    fits = [model.crossed.fit for model in (models if one_task else in_marks).values()]
    testable = not study.past_limit and all(fit.converged for fit in fits)
    leniency, sds = in_marks["severity"].crossed.centred_intercepts(study.pools)
    alone = np.bincount(study.pools)[study.pools] == 1
    return RaterVariation(
        models={name: model.summary for name, model in models.items()},
        in_marks={name: model.summary for name, model in in_marks.items()},
        gaps_vary=variance_test(*fits) if testable else None,
        severity=np.where(alone, np.nan, -leniency),
        severity_sds=sds,
    )


def _agreement(study: RaterStudy, severity: Floats) -> dict[str, Keys]:
    """Return each rater's correlation with the mean of the same scripts' other raters, and mean distance from it."""
    count = len(study.raters)
    marks = centred(study.compared).take(study.compared.shared)

    def mean(values: Floats) -> Floats:
        found = means(values, marks.raters)
        return np.pad(found, (0, count - found.size), constant_values=np.nan)

    def others(values: Floats) -> Floats:
        sums, counts = np.bincount(marks.scripts, values), np.bincount(marks.scripts)
        return (sums[marks.scripts] - values) / (counts[marks.scripts] - 1)

    own, theirs = marks.points, others(marks.points + severity[marks.raters])
    own = own - mean(own)[marks.raters]
    theirs = theirs - mean(theirs)[marks.raters]
    shared = np.bincount(marks.raters, minlength=count)
    spread = np.sqrt(mean(own**2) * mean(theirs**2))
    return {
        "shared": shared,
        "agreement": mean(own * theirs) / np.where((spread > 1e-12) & (shared >= MIN_GROUP), spread, np.nan),
        "distance": np.where(shared >= MIN_GROUP, mean(np.abs(marks.points - others(marks.points))), np.nan),
    }


def profiles(study: RaterStudy, variation: RaterVariation, scale_use: Floats) -> pd.DataFrame:
    """Return a row for each rater, without any figure that would describe only a few people's marks."""
    margin = ndtri(1 - study.spec.alpha / 2) * variation.severity_sds
    agreement = _agreement(study, variation.severity)
    table = pd.DataFrame(
        {
            "rater": study.raters,
            "pool": study.pools + 1,
            "marks": np.bincount(study.marks.raters),
            "shared": agreement.pop("shared"),
            "severity": variation.severity,
            "ci_low": variation.severity - margin,
            "ci_high": variation.severity + margin,
            "scale_use": scale_use,
            **agreement,
        }
    )
    table.loc[np.bincount(study.marks.averaged().raters) < MIN_SHOWN, "severity":] = np.nan
    return table
