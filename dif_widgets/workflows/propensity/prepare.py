"""Steps 1.1 and 1.2 of the propensity workflow: the covariate screen and the propensity model."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.special import expit

from dif_widgets.data.columns.levels import BLANK
from dif_widgets.data.covariates import Covariate, CovariateKind, blank_notes, screen, standardise, without_redundant
from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError, MatchError, counted, listing, quoted
from dif_widgets.names import fold
from dif_widgets.options.background import MatchingSpec
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Floats, Ints, Keys, combine
from dif_widgets.stats.matching.shuffle import seeded_order
from dif_widgets.stats.regression.logit import expand, fit_logit
from dif_widgets.thresholds import NO_OVERLAP, OVERLAP_MARGIN, POOR_OVERLAP
from dif_widgets.workflows.models.terms import INTERCEPT, ModelFit, Term, summarise

from .severity import Severity

# Logits beyond this mean only that a covariate level occurs in one group alone.
EXTREME_LOGIT = 9.0


@dataclass(frozen=True, kw_only=True)
class PropensityStudy:
    """The people with their propensity scores, in a seeded order that breaks ties in the matching."""

    spec: MatchingSpec
    responses: Responses
    covariates: list[Covariate]
    terms: Floats  # standardised
    weights: Floats  # the survey's, or else all 1
    model: ModelFit
    propensity: Floats
    logit: Floats
    notes: tuple[Note, ...]
    severity: Severity | None  # where the data have a row for each rating

    @property
    def focal(self) -> Bools:
        return self.responses.groups.focal

    @property
    def strata(self) -> Ints:
        """Return each person's stratum, by the raters' pools and the exact match, in which a blank is a value too."""
        columns = (self.responses.columns[name] for name in sorted(self.spec.exact, key=fold))
        keys = [np.where(column.absent, BLANK, column.levels.codes)[self.responses.rows] for column in columns]
        if self.severity:
            keys.append(self.severity.pools_of(self.responses))
        return combine(*keys) if keys else np.zeros(self.focal.size, dtype=np.int64)


def prepare(spec: MatchingSpec, responses: Responses) -> PropensityStudy:
    """Estimate the propensity scores. Under survey weights they are the population's (Ridgeway et al., 2015)."""
    if severity := Severity.of(responses) if spec.named("rater") else None:
        responses = severity.by_person()
    responses = responses.take(seeded_order(_contents(responses), spec.seed))
    focal, weights = responses.groups.focal, responses.weights

    covariates, values = without_redundant(
        screen(responses, spec.covariates, spec.min_share), np.empty((0, focal.size))
    )
    notes = [covariate.note for covariate in covariates if covariate.remark]
    if not values and not spec.named("sets"):
        field = "min_share" if any(covariate.used for covariate in screen(responses, spec.covariates)) else "covariates"
        raise DataError(f"No covariate is left to match on. {' '.join(note.text for note in notes)}", field)
    notes += blank_notes(responses, spec.covariates)
    notes += [note for covariate in covariates if covariate.used for note in _one_sided(covariate, responses)]

    still_working()
    terms = [Term.standardised(name, term) for name, term in values.items()]
    design = standardise(np.array(list(values.values())).reshape(-1, focal.size))
    fit = fit_logit(expand(np.array([~focal, focal]) * weights).with_terms(design))
    logit = fit.coef[:-1] @ design + fit.coef[-1]
    notes += _overlap(logit, responses)
    model = summarise(fit, terms, np.ones(focal.size), [INTERCEPT])
    clipped = np.clip(logit, -EXTREME_LOGIT, EXTREME_LOGIT)
    return PropensityStudy(
        spec=spec,
        responses=responses,
        covariates=covariates,
        terms=design,
        weights=weights,
        model=model,
        propensity=expit(logit),
        logit=clipped,
        notes=(*responses.notes, *(severity.notes if severity else ()), *notes),
        severity=severity,
    )


def _contents(responses: Responses) -> list[Keys]:
    """Return the used columns in the order of their names, so that the order of the user's lists breaks no tie."""
    values: dict[str, Keys] = {}
    for name, column in responses.columns.items():
        given = column.numbers if column.stored_as_numbers else column.levels.codes
        values[name] = np.where(column.absent, np.nan, given)[responses.rows]
    values |= {item.name: item.values for item in responses.items}
    identifiers = (*responses.spec.named("person"), *responses.spec.named("rater"))
    return [values[name] for name in sorted(values, key=fold) if name not in identifiers]


def _one_sided(covariate: Covariate, responses: Responses) -> list[Note]:
    """Refuse a covariate that gives the group away, and report values that only one group has."""
    focal, name = responses.groups.focal, quoted(covariate.name)
    inside, outside = covariate.terms[:, focal], covariate.terms[:, ~focal]
    if covariate.kind == CovariateKind.CATEGORICAL:
        lopsided = np.minimum(inside.sum(axis=1), outside.sum(axis=1)) == 0
        perfect = lopsided.all()
        values = list(compress(covariate.term_names, lopsided))
    else:
        perfect = inside.min() > outside.max() or inside.max() < outside.min()
        lone = covariate.kind == CovariateKind.BINARY and 0 in (np.ptp(inside), np.ptp(outside))
        values = [f"one value of {covariate.name}"] if lone else []
    if perfect:
        raise MatchError(
            f"{name} predicts the group perfectly, so nobody has a counterpart in the other group. "
            "Leave it out of the covariates.",
            "covariates",
        )
    text = f"Only one group has {listing(values, 4)}, so those people have no close match."
    return [Note(text, Topic.COVARIATES)] if values else []


def _overlap(logit: Floats, responses: Responses) -> list[Note]:
    focal = responses.groups.focal
    low = logit[~focal].min() - OVERLAP_MARGIN
    high = logit[~focal].max() + OVERLAP_MARGIN
    beyond = int(((logit[focal] < low) | (logit[focal] > high)).sum())
    share = beyond / focal.sum()
    if share > NO_OVERLAP:
        raise MatchError(
            "The groups do not overlap: together the covariates tell them apart almost perfectly, so nobody has a "
            "comparable counterpart. Leave out covariates that define the groups, or use fewer.",
            "covariates",
        )
    text = (
        f"The groups overlap poorly: {counted(beyond, 'member')} ({share:.0%}) of {quoted(responses.groups.names[1])} "
        "have a background unlike anyone in the other group. A caliper would leave them out."
    )
    return [Note(text, Topic.COVARIATES, serious=True)] if share > POOR_OVERLAP else []
