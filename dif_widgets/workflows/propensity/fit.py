"""The two-stage propensity workflow: match on background, then test each task on the matched sets."""

from dataclasses import replace

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import DataError, MatchError, counted, listing, quoted
from dif_widgets.progress import Progress, working_on
from dif_widgets.stats.arrays import Blocks, Floats
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.mixed.cells import Cells, collapse
from dif_widgets.stats.regression.conditional_logit import fit_conditional_logit
from dif_widgets.stats.regression.linear import independent
from dif_widgets.verdict.evidence import Evidence
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.loss import loss_notes
from dif_widgets.verdict.rule import Rule
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.workflows.models.nested import SINGLE_LEVEL, Model, Series, Terms, group_terms
from dif_widgets.workflows.models.terms import INTERCEPT, Term
from dif_widgets.workflows.series.ability import Ability
from dif_widgets.workflows.series.curves import Curves
from dif_widgets.workflows.series.disagreement import Published
from dif_widgets.workflows.series.findings import judge
from dif_widgets.workflows.series.outcome import Analysis
from dif_widgets.workflows.series.prepare import refuse_constant_items

from .calibrated import Compared, calibrate
from .matched_sets import Matching, refuse_too_few
from .options import PropensitySpec
from .outcome import PUBLISHED, PropensityOutcome
from .prepare import PropensityStudy, prepare
from .sensitivity import Sensitivity, hidden_bias

FEWEST_SETS = 3


def fit(spec: PropensitySpec, responses: Responses, progress: Progress) -> PropensityOutcome:
    with working_on(progress, "Estimating propensity scores"):
        study = begin(spec, responses)
    return fit_study(study, progress)


def begin(spec: PropensitySpec, responses: Responses) -> PropensityStudy:
    refuse_constant_items(responses)
    return prepare(spec, responses)


def _spec_of(study: PropensityStudy) -> PropensitySpec:
    assert isinstance(study.spec, PropensitySpec)
    return study.spec


def fit_study(study: PropensityStudy, progress: Progress) -> PropensityOutcome:
    spec = _spec_of(study)
    with working_on(progress, "Matching the groups"):
        matching = Matching.of(study)
        matched = Compared.of(study, matching.sets)
        if (count := matched.comparison.blocks.count) < FEWEST_SETS:
            found = f"Matching gave {counted(count, 'set')}, and the models need at least {FEWEST_SETS}."
            raise MatchError(found, "covariates")
        refuse_too_few(matched.responses)
        compared = matched if matching.pooled is None else Compared.of(study, matching.pooled, pooled=True)
    analyses, sensitivities = [], {}
    for task, name in enumerate(spec.examined):
        with working_on(progress, f"Fitting the models for {name}"):
            analysis, sensitivities[name] = _analyse(matching, matched, compared, task)
        analyses.append(analysis)
    return PropensityOutcome(
        spec=spec,
        responses=compared.responses,
        analyses=analyses,
        shared_notes=[*study.notes, *loss_notes(compared.responses), *matching.notes, *_tie_notes(matched, compared)],
        matching=matching,
        sensitivities=sensitivities,
        uncorrected=_uncorrected(study, compared, analyses),
    )


def _uncorrected(study: PropensityStudy, compared: Compared, analyses: list[Analysis]) -> dict[str, Finding]:
    """Return what the same test finds on each task with the raters' severity left in."""
    if study.severity is None:
        return {}
    responses = study.severity.uncorrected(compared.responses)
    findings: dict[str, Finding] = {}
    for task, item in enumerate(responses.items):
        if item.categorical:
            findings[item.name] = analyses[task].findings[0]
            continue
        contrast = responses.groups.contrasts[0]
        test = calibrate(
            _spec_of(study), replace(compared, responses=responses), task, analyses[task].curves
        ).calibration
        if isinstance(test, str):
            evidence = Evidence(subject=item.name, contrast=contrast, scale=EffectScale.of(item), obstacle=test)
        else:
            evidence = test.evidence(item, contrast)
        findings[item.name] = Rule(alpha=study.spec.alpha).judge([evidence])[0]
    return findings


def _tie_notes(matched: Compared, compared: Compared) -> list[Note]:
    if compared is matched:
        return []
    text = "People with the same propensity score are equally good partners, so the verdict compares them all."
    if extra := compared.responses.size - matched.responses.size:
        text += (
            f" That includes {counted(extra, 'person', 'people')} whom the matched sets and the published models "
            "leave out."
        )
    return [Note(text, Topic.COMPARATORS)]


def _analyse(matching: Matching, matched: Compared, compared: Compared, task: int) -> tuple[Analysis, Sensitivity]:
    """Analyse one task. The published series uses the `matched` sets, and the calibrated test the `compared` ones."""
    spec, everyone = _spec_of(matching.study), matching.study.responses
    item = matched.responses.items[task]
    groups = matched.responses.groups
    sets = matched.comparison.blocks
    unmatched = _without_matching(everyone, everyone.items[task])
    ability = matched.abilities[task]
    centred = sets.centre(ability.raw)
    series = _published(matched.responses, sets, item, ability, centred)
    published = Published(series=series, rows=series.rows(PUBLISHED, item, groups, spec.alpha), ability=ability)

    severity = matching.study.severity
    added = severity.added_variances(compared.responses, compared.comparison, item.name) if severity else (0.0, 0.0)
    tested = calibrate(spec, compared, task, unmatched, added)
    rows, findings = judge(
        item, groups, spec.alpha, {groups.contrasts[0]: tested.calibration}, published, spec.measured
    )
    if tested.adjusted is None:
        sensitivity = Sensitivity.lacking("There is no result whose sensitivity could be examined.")
    else:
        sensitivity = hidden_bias(spec, item.values * 1.0, tested.adjusted[matched.study_rows], groups.focal, sets)
    # A conditional logit has no intercept, and so no curve of its own.
    curves = (
        unmatched
        if item.categorical
        else replace(unmatched, item=item, series=series, ability=centred, groups=groups.codes)
    )
    analysis = Analysis(
        item=item,
        ability=ability,
        models={model.value: series.summary(model) for model in Model}
        | {SINGLE_LEVEL: unmatched.series.summary(Model.NONUNIFORM)},
        rows=[*rows, *published.rows, *unmatched.series.rows(SINGLE_LEVEL, item, groups, spec.alpha)],
        findings=findings,
        curves=curves,
        notes=[*ability.notes, *tested.notes],
    )
    return analysis, sensitivity


def _without_matching(responses: Responses, item: Item) -> Curves:
    """Fit the comparator, which takes everyone in one regression on ability, and return its curves."""
    ability, groups = Ability.of(responses, item).raw, responses.groups
    cells = collapse(item.values, item.categorical, np.zeros(ability.size, dtype=np.int64), [groups.codes, ability])
    terms = Terms(
        ability=Term.standardised("ability", ability[cells.rows], cells.sizes),
        groups=group_terms(groups.contrasts, groups.indicators[:, cells.rows]),
    )
    series = Series.fit(cells.fit, terms, cells.sizes, [INTERCEPT])
    return Curves(item=item, series=series, ability=ability, groups=groups.codes, alpha=responses.spec.alpha)


def _published(responses: Responses, sets: Blocks, item: Item, ability: Ability, centred: Floats) -> Series:
    groups, people = responses.groups, np.ones(responses.size)
    terms = Terms(
        ability=Term.standardised("ability", centred), groups=group_terms(groups.contrasts, groups.indicators)
    )
    if (
        centred.std() < 1e-9 * ability.spread
        or not independent([term.values for term in terms.nested[Model.NONUNIFORM]]).all()
    ):
        which = f"The measure of {ability.trait} ({listing(map(quoted, ability.names))})"
        raise DataError(f"{which} does not vary within the matched sets, apart from the group.", "ability")
    if item.categorical:

        def conditional(fixed: Floats, random: Floats | None, after: Fit | None) -> Fit:
            return fit_conditional_logit(fixed, item.values, sets)

        return Series.fit(conditional, terms, people, [])
    if not np.ptp(sets.centre(item.values)) > 1e-12 * np.abs(item.values).max():
        raise DataError(f"{quoted(item.name)} does not vary within the matched sets.", "item")
    cells = Cells(rows=np.arange(people.size), clusters=sets.codes, sizes=people, response=item.values)
    return Series.fit(cells.fit, terms, people, [INTERCEPT], [Term.intercept(people.size)])
