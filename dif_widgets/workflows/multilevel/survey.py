"""Design-based regression for a complex survey, with the clusters as fixed effects."""

from dataclasses import replace

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.stats.calibrated.effects import (
    Design,
    GroupEffects,
    identifies,
    nested_designs,
    numbered,
    shift_term,
    spline_terms,
    without_redundant,
)
from dif_widgets.stats.calibrated.survey import fit_survey
from dif_widgets.stats.calibrated.within_clusters import Predictors, cluster_means
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.inference import Estimates
from dif_widgets.thresholds import MIN_FIXED_EFFECT_SIZE, SPLINE_MATTERS
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import KINDS_OF_DIF, Hypothesis, Status
from dif_widgets.workflows.models.nested import Model
from dif_widgets.workflows.models.terms import ModelFit, summarise

from .prepare import MultilevelStudy

SURVEY = "survey"  # these rows in `result.tests`
SMALL_CLUSTERS = (
    "With clusters this small, a fixed effect for each inflates the survey regression's estimates. "
    "The verdict uses the clusters' means in their place."
)


def _fit(study: MultilevelStudy, design: Design, absorb: bool, clustered: bool = False) -> Estimates | None:
    """Fit the design-based regression without its redundant terms, or return None if it cannot be fitted."""
    survey, cells = study.responses.survey, study.weighted_cells
    assert survey
    design = without_redundant(design, cells.blocks if absorb else None)
    return fit_survey(cells, design, survey, absorb, clustered) if survey.df >= 1 and design else None


def _small_clusters(study: MultilevelStudy) -> bool:
    return study.item.categorical and float(study.clusters.sizes.mean()) < MIN_FIXED_EFFECT_SIZE


def survey_notes(study: MultilevelStudy) -> list[Note]:
    return [Note(SMALL_CLUSTERS, Topic.COMPARATORS)] if study.within and _small_clusters(study) else []


def compare_in_survey(study: MultilevelStudy, given: Predictors) -> GroupEffects | None:
    """Estimate the groups' gaps by the design. Clusters without fixed effects enter by their means and spread."""
    cells = study.weighted_cells
    count = len(given.groups)
    absorb = study.within and not _small_clusters(study)
    controls = given.moderators | given.controls
    if study.within and not absorb:
        controls |= numbered("mean", cluster_means(cells, np.vstack([given.groups, given.ability])))
    designs = [
        nested_designs(given.groups, given.ability, controls)[0],
        *nested_designs(
            given.groups, given.ability, controls | numbered("spline", spline_terms(given.ability, cells.sizes))
        ),
    ]
    straight, bent, tilted = (_fit(study, design, absorb, clustered=not absorb) for design in designs)
    if not (straight and bent and tilted and identifies(tilted.names, count)):
        return None
    shifts = [(straight.effect(name), bent[name]) for name in map(shift_term, range(count))]
    misled = any(abs(plain.estimate - freer) > SPLINE_MATTERS * plain.se for plain, freer in shifts)
    return GroupEffects(uniform=bent if misled else straight, nonuniform=tilted, groups=count)


def survey_models(study: MultilevelStudy) -> tuple[dict[str, ModelFit], list[Row]]:
    """Return the uniform and nonuniform models and their rows, as R's survey package fits them."""
    item, contrasts, alpha, cells = study.item, study.responses.groups.contrasts, study.spec.alpha, study.weighted_cells
    terms, models, rows = study.weighted_terms, {}, []
    for kind in KINDS_OF_DIF:
        named = {term.name: term for term in terms.nested[Model(kind)]}
        needed = [terms.ability, *terms.groups, *(terms.tilts if kind == Hypothesis.NONUNIFORM else ())]
        estimates = _fit(study, {name: term.values for name, term in named.items()}, absorb=study.within)
        blank = [Row(subject=item.name, contrast=contrast, method=SURVEY, effect=kind) for contrast in contrasts]
        if estimates is None or not all(term.name in estimates.names for term in needed):
            rows += [replace(row, status=Status.NOT_CONVERGED) for row in blank]
            continue
        # Every coefficient costs a degree of freedom, as long as that leaves any.
        spent = estimates.coef.size + (study.clusters.count if study.within else 0) - 1
        estimates = replace(estimates, df=estimates.df - spent) if estimates.df > spent else estimates
        fit = Fit(
            coef=estimates.coef, cov=estimates.covs[0], llf=np.nan, n_params=spent + 1, converged=True, scale=np.nan
        )
        model = summarise(fit, [named[name] for name in estimates.names], cells.sizes, [])
        models[f"{SURVEY}_{kind}"] = replace(model, df=estimates.df)
        for group, row in enumerate(blank):
            effect = terms.effect(estimates, kind, group)
            rows.append(
                row.tested(effect, len(contrasts)).compared(effect, alpha, EffectScale.of(item), len(contrasts))
            )
    return models, rows
