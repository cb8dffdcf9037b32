"""Preparing the multilevel workflow: its clusters and covariates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dif_widgets.data.covariates import CovariateKind, blank_notes, screen, standardise, without_redundant
from dif_widgets.data.disclosure import MIN_SHOWN, shown
from dif_widgets.data.notes import Note
from dif_widgets.data.people.ledger import Loss
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Bools, Floats, Ints
from dif_widgets.stats.mixed.cells import Cells, collapse
from dif_widgets.stats.regression.linear import independent
from dif_widgets.thresholds import SHARED_CLUSTERS
from dif_widgets.verdict.loss import loss_notes
from dif_widgets.workflows.models.nested import Terms, group_terms
from dif_widgets.workflows.models.terms import Term
from dif_widgets.workflows.series.ability import Ability
from dif_widgets.workflows.series.prepare import refuse_constant_items

from .options import MultilevelSpec

RESERVED = ("intercept", "ability", "group")


@dataclass(frozen=True, kw_only=True)
class MultilevelStudy:
    """The people, ability and covariates of a multilevel analysis, sorted by cluster."""

    spec: MultilevelSpec
    responses: Responses
    ability: Ability
    covariates: dict[str, Floats]
    cluster_covariates: dict[str, Floats]
    notes: Sequence[Note] = ()

    @property
    def item(self) -> Item:
        return self.responses.items[0]

    @cached_property
    def clusters(self) -> Blocks:
        assert self.responses.clusters is not None
        return Blocks(self.responses.clusters)

    @cached_property
    def cluster_names(self) -> list[str | None]:
        """Return each cluster's name, or None for one that is too small to be shown."""
        column = self.responses.columns[self.spec.cluster]
        names = column.names_of(column.levels.codes[self.responses.rows[self.clusters.starts]])
        return [name if alone else None for name, alone in zip(names, shown(self.clusters.sizes), strict=True)]

    @cached_property
    def members(self) -> Ints:
        """Return the number of people, as groups by clusters."""
        groups = self.responses.groups
        return self.clusters.sum((groups.codes == np.arange(len(groups.names))[:, None]) * 1.0).astype(int)

    @property
    def shared(self) -> Bools:
        """Return which clusters hold both focal and reference members, as focal groups by clusters."""
        return (self.members[1:] > 0) & (self.members[0] > 0)

    @cached_property
    def comparable_within(self) -> Bools:
        """Say of each focal group whether it shares enough clusters and people with the reference to compare within."""
        reference, focal = self.members[0], self.members[1:]
        inside = (reference * focal / np.maximum(reference + focal, 1)).sum(axis=1)
        information = inside * (1 / reference.sum() + 1 / focal.sum(axis=1))  # as a share of all there is
        enough = [(self.shared.sum(axis=1) >= count) & (information >= share) for count, share in SHARED_CLUSTERS]
        return np.any(enough, axis=0)

    @property
    def within(self) -> bool:
        return bool(self.comparable_within.all())

    @cached_property
    def cells(self) -> Cells:
        return self._collapse()

    @cached_property
    def weighted_cells(self) -> Cells:
        """Return the cells of people who are alike, weighted, and split so that each lies within one sampling unit."""
        survey = self.responses.survey
        return self._collapse(survey.units, weights=survey.weights) if survey else self.cells

    @property
    def _score_pattern(self) -> Floats:
        """Return a number that differs whenever any score does, as the calibrated test may not use their plain sum."""
        scores = self.ability.components
        return self.ability.raw if len(scores) == 1 else np.log(np.arange(len(scores)) + np.pi) @ scores

    def _collapse(self, *keys: Ints, weights: Floats | None = None) -> Cells:
        predictors = [self.responses.groups.codes, self._score_pattern, *self.covariates.values(), *keys]
        return collapse(self.item.values, self.item.categorical, self.clusters.codes, predictors, weights)

    @cached_property
    def terms(self) -> Terms:
        return self._terms(self.cells)

    @cached_property
    def weighted_terms(self) -> Terms:
        return self._terms(self.weighted_cells) if self.responses.survey else self.terms

    def _terms(self, cells: Cells) -> Terms:
        def scaled(variables: dict[str, Floats]) -> list[Term]:
            return [Term.standardised(name, values[cells.rows], cells.sizes) for name, values in variables.items()]

        groups = self.responses.groups
        return Terms(
            ability=scaled({"ability": self.ability.raw})[0],
            groups=group_terms(groups.contrasts, groups.take(cells.rows).indicators),
            covariates=scaled(self.covariates),
            cluster_covariates=scaled(self.cluster_covariates),
        )


def prepare(spec: MultilevelSpec, responses: Responses) -> MultilevelStudy:
    refuse_constant_items(responses)
    return study_of(spec, responses)


def study_of(spec: MultilevelSpec, responses: Responses) -> MultilevelStudy:
    still_working()
    responses = _without_foregone_answers(spec, responses)
    assert responses.clusters is not None
    responses = responses.take(np.argsort(responses.clusters, kind="stable"))
    ability = Ability.of(responses, responses.items[0])
    groups = responses.groups.indicators

    known = np.vstack([ability.scaled, groups, groups * ability.scaled])
    own, covariates = without_redundant(screen(responses, spec.covariates), known)
    shared, traits = without_redundant(
        screen(responses, spec.cluster_covariates), np.vstack([known, *covariates.values()])
    )
    remarks = [covariate.note for covariate in own + shared if covariate.remark]
    study = MultilevelStudy(
        spec=spec,
        responses=responses,
        ability=ability,
        covariates=_clear_of_reserved(covariates),
        cluster_covariates=_clear_of_reserved(traits),
        notes=[
            *responses.notes,
            *loss_notes(responses),
            *ability.notes,
            *remarks,
            *blank_notes(responses, spec.covariates),
        ],
    )
    _check_traits(spec, traits, study.clusters, groups)
    if "group" in spec.random_slopes and not study.comparable_within.any():
        problem = "The group effect cannot vary by cluster when the groups do not share clusters."
        raise DataError(problem, "random_slopes")
    return study


def _clear_of_reserved(terms: dict[str, Floats]) -> dict[str, Floats]:
    return {f"{name} (covariate)" if name in RESERVED else name: term for name, term in terms.items()}


def _without_foregone_answers(spec: MultilevelSpec, responses: Responses) -> Responses:
    """Drop any covariate level whose members all give the lowest or the highest answer: its effect is infinite."""
    item, groups = responses.items[0], responses.groups
    answers, top = item.values, len(item.categories) - 1
    for covariate in screen(responses, [*spec.covariates, *spec.cluster_covariates]) if item.categorical else ():
        if covariate.kind == CovariateKind.NUMERIC or not covariate.used:
            continue
        members = covariate.terms > covariate.terms.min()
        levels = members if covariate.kind == CovariateKind.CATEGORICAL else np.vstack([members, ~members])
        if foregone := [level for level in levels if answers[level].max() == 0 or answers[level].min() == top]:
            kept = np.flatnonzero(~np.any(foregone, axis=0))
            if groups.take(kept).sizes.min() < MIN_SHOWN:
                raise DataError(f"{quoted(covariate.name)} predicts the answers perfectly. Leave it out.", "covariates")
            reason = f"Share a value of {quoted(covariate.name)} at which everyone gave the same answer"
            return _without_foregone_answers(spec, responses.keep(kept, Loss.FOREGONE, reason))
    return responses


def _check_traits(spec: MultilevelSpec, traits: dict[str, Floats], clusters: Blocks, groups: Floats) -> None:
    for name, values in traits.items():
        if np.abs(clusters.centre(values)).max() > 1e-6 * values.std():
            raise DataError(
                f"{quoted(name)} varies within clusters of {quoted(spec.cluster)}, so it describes people and not "
                "clusters. Use it as a covariate of the respondents (`covariates`).",
                "cluster_covariates",
            )
    if traits:
        scaled = standardise(np.array(list(traits.values())))
        if not independent(np.vstack([groups, scaled, *(groups * trait for trait in scaled)])).all():
            which = listing(map(quoted, traits))
            raise DataError(f"{which} must vary within every group, to explain DIF.", "cluster_covariates")
