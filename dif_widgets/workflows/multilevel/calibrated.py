"""The calibrated test of an item in clustered data."""

from dataclasses import dataclass, field, replace

import numpy as np

from dif_widgets.data.covariates import standardise
from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.responses import Responses
from dif_widgets.errors import counted, listing, quoted
from dif_widgets.stats.arrays import Blocks, Bools, Floats, Ints
from dif_widgets.stats.calibrated.effects import GroupEffects
from dif_widgets.stats.calibrated.measurement import ComparedPeople
from dif_widgets.stats.calibrated.within_clusters import (
    ClusterVariation,
    MixedComparison,
    Predictors,
    WithinClusters,
    compare_between,
    compare_within,
)
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.mixed.quadrature import in_doubt
from dif_widgets.thresholds import FEW_CLUSTERS, LARGE_CLUSTER, MAX_QUADRATURE_TERMS, MIN_GROUP
from dif_widgets.workflows.models.terms import design
from dif_widgets.workflows.series.ability import Ability
from dif_widgets.workflows.series.calibration import Basis, CalibratedTest, ReferenceCurve
from dif_widgets.workflows.series.correction import by_calibration, by_ratings
from dif_widgets.workflows.series.fair_scores import check_scores

from .prepare import MultilevelStudy
from .survey import compare_in_survey

NOT_ESTIMABLE = (
    "The model behind the verdict could not be estimated. There may be too few clusters for its terms, "
    "answers that some term predicts perfectly (separation), or hardly any disagreement within clusters."
)
BY_QUADRATURE = (
    "Many clusters are small and answer alike, so the verdict's model was fitted by adaptive quadrature. The published "
    "models keep the Laplace approximation, as R does. On such data it can greatly overstate how much clusters differ, "
    "so do not rely on their variances, intraclass correlation or curves."
)


@dataclass(frozen=True, kw_only=True)
class ClusterGaps:
    """One focal group's gap in the clusters that it shares with the reference group."""

    variation: ClusterVariation
    study: MultilevelStudy  # whose clusters the variation's arrays follow
    shared: Ints


@dataclass(frozen=True, kw_only=True)
class QuestionTests:
    calibrations: dict[Contrast, CalibratedTest | str]  # for each focal group, or why there is none
    gaps: dict[Contrast, ClusterGaps] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    unchecked: bool = False  # by quadrature, although the approximation is in doubt

    def add(self, other: "QuestionTests") -> None:
        self.calibrations.update(other.calibrations)
        self.gaps.update(other.gaps)
        self.notes.extend(other.notes)


def part_of(
    study: MultilevelStudy, curve: ReferenceCurve | None, responses: Responses, kept: Ints
) -> tuple[MultilevelStudy, ReferenceCurve | None]:
    """Return the study and its reference curve for only the people who are kept."""
    part = replace(
        study,
        responses=responses,
        ability=Ability.of(responses, responses.items[0]),
        covariates={name: values[kept] for name, values in study.covariates.items()},
        cluster_covariates={name: values[kept] for name, values in study.cluster_covariates.items()},
    )
    return part, replace(curve, eta=curve.eta[kept]) if curve else None


def _in_varied_clusters(study: MultilevelStudy) -> Bools:
    """Return whom to keep if the model fails: where clusters are large, only those in clusters whose answers vary.

    With few clusters, their means amount to a fixed effect for each. That runs away where all answer alike, and such a
    cluster says nothing about a gap within it.
    """
    if not (study.item.categorical and study.within) or study.responses.survey:
        return np.ones(study.responses.size, dtype=bool)
    means = study.clusters.mean(study.item.values)
    varied = (means > study.item.values.min()) & (means < study.item.values.max())
    large = study.clusters.sizes[varied].sum() >= LARGE_CLUSTER * varied.sum()
    return study.clusters.spread(varied | ~large)


def calibrate_together(
    study: MultilevelStudy, curve: ReferenceCurve | None, gated: bool, after: Fit | None = None
) -> QuestionTests:
    """Run the calibrated test in one model, for focal groups that can all be compared in the same way."""
    contrasts = study.responses.groups.contrasts
    comparison = comparison_of(study)
    df = comparison.df if study.within else max(study.clusters.count - len(contrasts) - 1, 1)
    scores = check_scores(study.responses, study.item, study.ability, comparison, df)

    def test(ability: Ability) -> tuple[CalibratedTest, WithinClusters | None] | None:
        correction = by_ratings(study.item, ability, comparison) or by_calibration(
            study.spec, study.item, ability, comparison
        )
        effects: list[GroupEffects] = []
        within: WithinClusters | None = None
        own_curve: ReferenceCurve | None = None
        for assumed in correction.assumptions:
            if (compared := _compare(study, assumed.ability, within or after)) is None:
                return None
            if isinstance(compared, WithinClusters):
                within = compared
            if isinstance(compared, MixedComparison):
                own_curve = _curve_by_quadrature(compared, assumed.ability) or own_curve
                compared = compared.effects
            effects.append(assumed.widened(compared))
        calibration = CalibratedTest(
            basis=_basis(study),
            contrasts=contrasts,
            ability=ability,
            scores=scores,
            comparison=comparison,
            correction=correction,
            effects=effects,
            curve=own_curve or curve,
            gated=gated,
            by_quadrature=own_curve is not None,
        )
        return calibration, within

    if not (tested := test(scores.ability)):
        kept = np.flatnonzero(varied := _in_varied_clusters(study))
        if not varied.all() and (responses := study.responses.take(kept)).groups.sizes.min() >= MIN_GROUP:
            return calibrate_together(*part_of(study, curve, responses, kept), gated)
        return QuestionTests(calibrations=dict.fromkeys(contrasts, NOT_ESTIMABLE), notes=_cluster_notes(study))
    calibration, within = tested
    variations = within.variation() if within else []
    calibration = replace(
        calibration,
        varies=any(variation.test.p_value < study.spec.alpha for variation in variations),
        rivals=[rival[0] for rival in map(test, scores.rivals) if rival],
    )
    notes = [*_cluster_notes(study), *scores.notes]
    if calibration.by_quadrature:
        notes.append(Note(BY_QUADRATURE, Topic.MODELS))
    gaps = {
        contrast: ClusterGaps(variation=variation, study=study, shared=np.flatnonzero(shared))
        for contrast, variation, shared in zip(contrasts, variations, study.shared, strict=False)
    }
    return QuestionTests(
        calibrations=dict.fromkeys(contrasts, calibration),
        gaps=gaps,
        notes=notes,
        unchecked=bool(
            study.item.categorical and within and len(within.slopes) > MAX_QUADRATURE_TERMS and in_doubt(within.uniform)
        ),
    )


def _curve_by_quadrature(compared: MixedComparison, ability: Floats) -> ReferenceCurve | None:
    """Return the calibrated model's curve if it needed quadrature, as the published one cannot then be trusted."""
    fit = compared.uniform
    if not (fit.random and fit.random.by_quadrature):
        return None
    intercepts = fit.coef[len(compared.effects.uniform.names) :]
    return ReferenceCurve(
        intercepts=intercepts, eta=compared.effects.slope * ability, spread=fit.random.cov[0, 0] ** 0.5
    )


def _basis(study: MultilevelStudy) -> Basis:
    if study.responses.survey:
        return Basis.SURVEY
    return Basis.CLUSTERS if study.within else Basis.BETWEEN


def comparison_of(study: MultilevelStudy) -> ComparedPeople:
    size = study.responses.size
    everyone = Blocks(np.zeros(size, dtype=np.int64))
    each_person = Blocks(np.arange(size))
    return ComparedPeople(
        groups=study.responses.groups.indicators,
        controls=standardise(np.array(list(study.covariates.values())).reshape(-1, size)),
        blocks=study.clusters if study.within else everyone,
        weights=study.responses.weights,
        units=each_person if study.within else study.clusters,
    )


def _compare(
    study: MultilevelStudy, ability: Floats, after: WithinClusters | Fit | None
) -> MixedComparison | GroupEffects | None:
    cells, terms = study.weighted_cells, study.weighted_terms
    given = Predictors(
        ability=ability[cells.rows],
        groups=design(terms.groups, terms.size),
        covariates=design(terms.covariates, terms.size),
        traits=design(terms.cluster_covariates, terms.size),
    )
    if study.responses.survey:
        return compare_in_survey(study, given)
    if not study.within:
        return compare_between(cells, given)
    shared = int(study.shared.sum(axis=1).min())
    return compare_within(cells, given, shared, "ability" in study.spec.random_slopes, after)


def _cluster_notes(study: MultilevelStudy) -> list[Note]:
    shared, notes = int(study.shared.sum(axis=1).min()), []
    if not study.within:
        reference, *focal = map(quoted, study.responses.groups.names)
        text = (
            f"{'The clusters hardly ever hold' if shared else 'No cluster holds'} both {listing(focal, last='or')} and "
            f"{reference}, so this is a comparison between clusters. Anything else that sets those clusters apart "
            "cannot be told from DIF."
        )
        notes.append(Note(text, Topic.CLUSTERS, serious=True))
    if not study.responses.survey and (usable := shared if study.within else study.clusters.count) < FEW_CLUSTERS:
        text = (
            f"The comparison rests on only {counted(usable, 'cluster')}. That is too few to learn how clusters "
            "vary, so only very clear DIF can be detected."
        )
        notes.append(Note(text, Topic.CLUSTERS, serious=True))
    return notes
