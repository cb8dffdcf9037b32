"""Preparing the multilevel workflow: clusters, covariates and the survey design."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import DataError, counted, listing, quoted
from ..stats.arrays import Blocks, Floats, Ints, combine, independent
from ..stats.survey import SurveyDesign
from .ability import Ability
from .covariates import screen, standardise, without_redundant
from .items import Item
from .sample import Note, Sample, draw_sample
from .specs import MultilevelDIF

FEW_CLUSTERS = 5
RESERVED = ("intercept", "ability", "group")


@dataclass(frozen=True)
class MultilevelStudy:
    """Rows are sorted by cluster."""

    spec: MultilevelDIF
    sample: Sample
    ability: Ability
    clusters: Blocks
    covariates: dict[str, Floats]
    cluster_covariates: dict[str, Floats]
    survey: SurveyDesign | None
    notes: tuple[Note, ...]

    @property
    def item(self) -> Item:
        return self.sample.items[0]

    @cached_property
    def cluster_names(self) -> list[str]:
        column = self.sample.columns[self.spec.cluster]
        values = [column.levels.values[code] for code in column.levels.codes[self.sample.rows[self.clusters.starts]]]
        names = [column.label(value) or str(value) for value in values]
        return names if len(set(names)) == len(names) else [str(value) for value in values]

    @cached_property
    def members(self) -> Ints:
        """People in each group (rows) and cluster."""
        groups = self.sample.groups
        return self.clusters.sum((groups.codes == np.arange(len(groups.names))[:, None]) * 1.0).astype(int)

    @property
    def comparing(self) -> np.ndarray:
        """For each focal group, the clusters that hold both its members and reference members."""
        return (self.members[1:] > 0) & (self.members[0] > 0)

    @property
    def within(self) -> bool:
        """Whether the groups can be compared within clusters."""
        return bool(self.comparing.sum(axis=1).min() >= 2)


def prepare(spec: MultilevelDIF, data: pd.DataFrame) -> MultilevelStudy:
    sample = draw_sample(spec, data)
    labels = sample.columns[spec.cluster].levels.codes[sample.rows]
    order = np.argsort(labels, kind="stable")
    sample, clusters = sample.take(order), Blocks(labels[order])
    _check_clusters(spec.cluster, clusters)
    ability, groups = Ability.of(sample, sample.items[0]), sample.groups.indicators

    known = np.vstack([ability.scaled, groups, groups * ability.scaled])
    own, covariates = without_redundant(screen(sample, spec.covariates), known)
    shared, traits = without_redundant(
        screen(sample, spec.cluster_covariates), np.vstack([known, *covariates.values()])
    )
    _check_traits(spec, traits, clusters, groups)
    notes = [*sample.notes, *ability.notes, *(covariate.note for covariate in own + shared if covariate.remark)]
    covariates, traits = (
        {f"{name} (covariate)" if name in RESERVED else name: term for name, term in terms.items()}
        for terms in (covariates, traits)
    )
    study = MultilevelStudy(spec, sample, ability, clusters, covariates, traits, _survey(spec, sample), ())
    if "group" in spec.random_slopes and not study.within:
        raise DataError(
            "The group effect cannot vary by cluster when the groups do not share clusters.", "random_slopes"
        )
    return replace(study, notes=(*notes, *_cluster_notes(study)))


def _check_clusters(name: str, clusters: Blocks) -> None:
    if clusters.count == 1:
        raise DataError(
            f"{quoted(name)} has one value, so there is only one cluster. At least 2 are needed.", "cluster"
        )
    if clusters.sizes.max() == 1:
        raise DataError(
            f"Every cluster in {quoted(name)} has one row, so it looks like an ID. Choose a column that people share, "
            "such as a school or a region.",
            "cluster",
        )


def _check_traits(spec: MultilevelDIF, traits: dict[str, Floats], clusters: Blocks, groups: Floats) -> None:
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


def _cluster_notes(study: MultilevelStudy) -> list[Note]:
    count, mixed = study.clusters.count, int(study.comparing.sum(axis=1).min())
    notes = []
    if not study.within:
        which = "Only one cluster holds" if mixed else "No cluster holds"
        text = (
            f"{which} both groups, so this is a comparison between clusters. Anything else that sets those "
            "clusters apart cannot be told from DIF."
        )
        notes.append(Note(text, "clusters", serious=True))
    if not study.survey and (usable := mixed if study.within else count) < FEW_CLUSTERS:
        text = (
            f"The comparison rests on only {counted(usable, 'cluster')}. That is too few to learn how clusters "
            "vary, so only very clear DIF can be detected."
        )
        notes.append(Note(text, "clusters", serious=True))
    return notes


def _survey(spec: MultilevelDIF, sample: Sample) -> SurveyDesign | None:
    if (spec.weights, spec.strata, spec.psu) == (None, None, None):
        return None
    size = len(sample.data)
    weights: Floats = np.ones(sample.rows.size)
    if spec.weights is not None:
        weights = sample.columns[spec.weights].measure(sample.rows)
        if weights.min() < 0:
            raise DataError(f"{quoted(spec.weights)} has a negative weight, {weights.min():g}.", "weights")
    named = [sample.columns[name] for name in (spec.weights, spec.strata, spec.psu) if name is not None]
    in_design = np.flatnonzero(~np.any([column.absent for column in named], axis=0))
    strata = np.zeros(size, dtype=np.int64) if spec.strata is None else sample.columns[spec.strata].levels.codes
    labels = np.arange(size) if spec.psu is None else sample.columns[spec.psu].levels.codes
    units = np.zeros(size, dtype=np.int64)
    units[in_design] = combine(strata[in_design], labels[in_design])
    stratum_of_unit = np.zeros(units.max() + 1, dtype=np.int64)
    present, stratum_of_unit[units[in_design]] = np.unique(strata[in_design], return_inverse=True)
    if (lonely := present[np.bincount(stratum_of_unit) == 1]).size:
        if spec.strata is None:
            raise DataError(f"{quoted(spec.psu)} has only one sampling unit. At least 2 are needed.", "psu")
        which = listing(quoted(sample.columns[spec.strata].levels.values[code]) for code in lonely)
        raise DataError(
            f"In {quoted(spec.strata)}, {which} has only one sampling unit, so its variance cannot be estimated. "
            "Merge it with a similar stratum.",
            "strata",
        )
    return SurveyDesign(weights / weights.mean(), units[sample.rows], stratum_of_unit)
