"""The multilevel workflow: the published series, its comparators and the calibrated test."""

from dataclasses import dataclass

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.options.kinds import Kind
from dif_widgets.progress import Progress, still_working, working_on
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.classical.strata import Strata, stratify
from dif_widgets.stats.inference import ChiSquare, likelihood_ratio
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import ETS_DELTA
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.models.mantel_haenszel import banding_note, mh_row
from dif_widgets.workflows.models.nested import SINGLE_LEVEL, Model, Series, intercept_names
from dif_widgets.workflows.models.terms import ModelFit, Term, design
from dif_widgets.workflows.series.calibration import ReferenceCurve
from dif_widgets.workflows.series.curves import Curves
from dif_widgets.workflows.series.disagreement import Published
from dif_widgets.workflows.series.findings import SeriesFinding, judge
from dif_widgets.workflows.series.outcome import Analysis

from .calibrated import QuestionTests
from .clusters import ClusterDetails
from .options import MultilevelSpec
from .outcome import PUBLISHED, MultilevelOutcome
from .partition import calibrate
from .prepare import MultilevelStudy, prepare
from .survey import survey_models, survey_notes


def fit(spec: MultilevelSpec, responses: Responses, progress: Progress) -> MultilevelOutcome:
    with working_on(progress, "Preparing the data"):
        study = prepare(spec, responses)
    return fit_study(study, progress)


@dataclass(frozen=True, kw_only=True)
class Verdicts:
    """The published series and the calibrated test, without the comparators and checks that only a report needs."""

    series: Series
    cluster_levels: Floats
    tested: QuestionTests
    rows: list[Row]
    findings: list[SeriesFinding]


def find_verdicts(study: MultilevelStudy, progress: Progress) -> Verdicts:
    spec, item, groups = study.spec, study.item, study.responses.groups
    with working_on(progress, "Fitting the model series"):
        series = _published(study)
        rows = series.rows(PUBLISHED, item, groups, spec.alpha)
        published = Published(series=series, rows=rows, ability=study.ability)

    with working_on(progress, "Running the calibrated test"):
        levels = _cluster_levels(study, series)
        curve = ReferenceCurve.of(series, study.ability.raw, levels) if item.categorical else None
        tested = calibrate(study, curve, series.fits[Model.UNIFORM] if series.converged(Hypothesis.UNIFORM) else None)
        rows, findings = judge(item, groups, spec.alpha, tested.calibrations, published, spec.measured)
    return Verdicts(
        series=series, cluster_levels=levels, tested=tested, rows=[*rows, *published.rows], findings=findings
    )


def fit_study(study: MultilevelStudy, progress: Progress) -> MultilevelOutcome:
    spec, item, groups = study.spec, study.item, study.responses.groups
    verdicts = find_verdicts(study, progress)
    series, tested = verdicts.series, verdicts.tested
    with working_on(progress, "Checking the models"):
        compared_models, compared_rows, compared_notes = _comparators(study, series)
        models = {model.value: series.summary(model) for model in Model} | compared_models
        still_working()
        clusters = ClusterDetails(study=study, series=series, gaps=tested.gaps)
        odds = (
            _proportional_odds(study, series) if item.kind == Kind.ORDINAL and models[Model.UNIFORM].converged else {}
        )
    curves = Curves(
        item=item,
        series=series,
        ability=study.ability.raw,
        groups=groups.codes,
        alpha=spec.alpha,
        cluster_levels=verdicts.cluster_levels,
    )
    analysis = Analysis(
        item=item,
        ability=study.ability,
        models=models,
        rows=[*verdicts.rows, *compared_rows],
        findings=verdicts.findings,
        curves=curves,
        notes=[*compared_notes, *tested.notes, *clusters.notes, *_model_notes(models, odds, spec.alpha)],
    )
    return MultilevelOutcome(
        spec=spec,
        responses=study.responses,
        analyses=[analysis],
        shared_notes=list(study.notes),
        clusters=clusters,
        proportional_odds=odds,
    )


def _published(study: MultilevelStudy) -> Series:
    terms = study.terms
    random = [Term.intercept(terms.size)]
    if "ability" in study.spec.random_slopes:
        random.append(terms.ability)
    if "group" in study.spec.random_slopes:
        random += terms.groups
    return Series.fit(study.cells.fit, terms, study.cells.sizes, intercept_names(study.item), random)


def _comparators(study: MultilevelStudy, series: Series) -> tuple[dict[str, ModelFit], list[Row], list[Note]]:
    item, groups, alpha = study.item, study.responses.groups, study.spec.alpha
    single = Series.fit(study.cells.fit, series.terms, series.sizes, series.intercept_names)
    models, notes = {SINGLE_LEVEL: single.summary(Model.NONUNIFORM)}, []
    rows = single.rows(SINGLE_LEVEL, item, groups, alpha)
    if item.kind == Kind.BINARY:
        strata, binned = stratify(study.ability.raw)
        table = Strata.of(item.values, groups.codes, strata, len(groups.names))
        count = len(groups.contrasts)
        for code, contrast in enumerate(groups.contrasts, start=1):
            rows.append(mh_row(table.pair(code), item, contrast, ETS_DELTA, alpha, count)[0])
        if binned:
            notes.append(banding_note(strata))
    if study.responses.survey:
        weighted, weighted_rows = survey_models(study)
        return models | weighted, weighted_rows + rows, notes + survey_notes(study)
    return models, rows, notes


def _cluster_levels(study: MultilevelStudy, series: Series) -> Floats:
    """Return the level of each person's cluster: its random effects, averaged over its members."""
    random, cells = series.fits[Model.NONUNIFORM].random, study.cells
    assert random
    terms = cells.blocks.mean(design(series.random_terms, series.terms.size), cells.sizes)
    return study.clusters.spread((terms * random.modes.T).sum(axis=0))


def _proportional_odds(study: MultilevelStudy, series: Series) -> dict[str, ChiSquare | None]:
    """Test whether ability, or the group, acts differently at different steps. A test is None if its fit fails."""
    terms, tests = series.terms, {}
    fixed = design(terms.nested[Model.UNIFORM], terms.size)
    random = design(series.random_terms, terms.size)
    for name, free in (("ability", [terms.ability]), ("group", terms.groups)):
        unequal = study.cells.fit_unequal_odds(fixed, design(free, terms.size), random)
        tests[name] = likelihood_ratio(series.fits[Model.UNIFORM], unequal) if unequal.converged else None
    return tests


def _model_notes(models: dict[str, ModelFit], odds: dict[str, ChiSquare | None], alpha: float) -> list[Note]:
    notes = []
    if (test := odds.get("group")) and test.p_value < alpha:
        text = (
            "The groups differ by more at some steps of the rating scale than at others (the odds are not "
            "proportional). The verdict averages over the steps; testing single answers as yes/no would show where."
        )
        notes.append(Note(text, Topic.MODELS, serious=True))
    if models[Model.UNIFORM].singular:
        text = "The fit is singular: a variance between clusters is estimated as zero, or a correlation as one."
        if len(models[Model.UNIFORM].random_names) == 1:
            text = "The fit is singular: no variance between clusters was found, so it equals the single-level fit."
        notes.append(Note(text, Topic.MODELS))
    return notes
