"""Design-based regression for a complex survey, with the clusters as fixed effects."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ..stats.arrays import Floats, independent
from ..stats.calibrated import GroupEffects, nested_terms
from ..stats.cells import Cells
from ..stats.fit import Fit
from ..stats.inference import Estimates
from ..stats.survey import fit_survey
from ..stats.within_clusters import InClusters, Predictors
from .models import ModelFit, design, summarise
from .multilevel_study import MultilevelStudy
from .series import Terms, group_effect
from .significance import EFFECTS, Row
from .sizes import Ruler


def _fit(study: MultilevelStudy, cells: Cells, terms: Floats, needed: int) -> tuple[Estimates | None, np.ndarray]:
    """Terms that the cluster effects absorb are left out; the first `needed` must not be among them."""
    assert study.survey
    kept = independent(cells.blocks.centre(terms) if study.within else terms)
    if not kept[:needed].all() or study.survey.df < 1:
        return None, kept
    return fit_survey(cells, terms[kept], study.survey, cluster_effects=study.within), kept


def compare_in_survey(study: MultilevelStudy, cells: Cells, given: Predictors) -> InClusters | None:
    count = len(given.groups)
    designs = nested_terms(given.groups, given.ability, given.moderation, given.covariates, given.cluster_covariates)
    uniform, nonuniform = (_fit(study, cells, terms, count * step + 1)[0] for step, terms in enumerate(designs, 1))
    return InClusters(GroupEffects(uniform, nonuniform, count), None) if uniform and nonuniform else None


def survey_models(study: MultilevelStudy, cells: Cells, terms: Terms) -> tuple[dict[str, ModelFit], list[Row]]:
    item, levels, alpha = study.item, study.sample.groups.focal_levels, study.spec.alpha
    models, rows, ruler = {}, [], Ruler.of(item)
    for step, effect in enumerate(EFFECTS, 1):
        estimates, kept = _fit(study, cells, design(terms.nested[effect], terms.size), len(levels) * step + 1)
        if estimates is None:
            rows += [Row(item.name, level, "survey", effect, status="not converged") for level in levels]
            continue
        # As in R's survey package, every coefficient costs a degree of freedom, as long as that leaves any.
        spent = estimates.coef.size + (study.clusters.count if study.within else 0) - 1
        estimates = replace(estimates, df=estimates.df - spent * (estimates.df > spent))
        fit = Fit(estimates.coef, estimates.covs[0], np.nan, spent + 1, converged=True, scale=np.nan)
        named = [term for term, keep in zip(terms.nested[effect], kept, strict=True) if keep]
        model = summarise(fit, named, cells.sizes, [])
        p_values = pd.Series(2 * stdtr(estimates.df, -(model.params / model.bse).abs()), model.params.index)
        models[f"survey_{effect}"] = replace(model, pvalues=p_values)
        for group, level in enumerate(levels):
            estimate = group_effect(estimates, terms, effect, group)
            row = Row(item.name, level, "survey", effect).tested(estimate, len(levels))
            row = row.estimated(estimate, alpha / len(levels), ruler)
            rows.append(row.graded(estimate, alpha, ruler) if effect == "uniform" else row)
    return models, rows
