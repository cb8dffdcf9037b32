"""Running a screen twice: on the groups as they are, and with their background held equal.

Each focal group has its own full matching, whose propensity model uses any survey weights. Groups with the same
background that still differ in ability do not have the same background at equal ability. So background's part of a gap
is worked out after matching too. A flag that would not stand without that part, and of which it is at least a quarter,
becomes inconclusive.
"""

from collections.abc import Sequence
from dataclasses import fields, replace

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.errors import listing, quoted
from dif_widgets.options.drafts import applicable
from dif_widgets.progress import Progress, working_on
from dif_widgets.thresholds import WORTH_NAMING
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import CALIBRATED, Dif
from dif_widgets.workflows.propensity.options import MatchingMethod
from dif_widgets.workflows.propensity.prepare import prepare
from dif_widgets.workflows.screen import fit as screen
from dif_widgets.workflows.screen.calibrated import evidence
from dif_widgets.workflows.screen.calibrated.directions import Directions
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .changes import STILL_THERE, Change, Fate
from .outcome import MatchedOutcome
from .shares import BackgroundShares, background_shares
from .weights import Weighting

MAX_NAMED = 12
LEFT_OVER = (
    "The item depends on {}, in which the groups still differ after matching, among {}. That is enough to account "
    "for the flag."
)


def fit(
    spec: ScreenSpec, responses: Responses, progress: Progress, directions: Directions | None = None
) -> MatchedOutcome:
    with working_on(progress, "Matching the groups"):
        study = prepare(spec, responses)
        matching = Weighting.of(study, MatchingMethod.FULL)
        matched = matching.weighted()
        if directions is None:  # both screens must read the items the same way
            directions = screen.shared_directions(spec, study.responses)
    calibrated_only = type(spec)(**applicable(type(spec), spec.options() | {"methods": []}))
    before = screen.fit(calibrated_only, study.responses, lambda stage: progress(f"{stage}, unmatched"), directions)
    after = screen.fit(spec, matched, progress, directions)
    with working_on(progress, "Tracing the gaps to background"):
        doubted = {one.subject for one in (*before.findings, *after.findings) if one.flagged or one.held_by}
        shares = background_shares(before.measurements, study.covariates, doubted)
        shares |= _of_whole_parts(before, shares)
        after = _without_leftovers(after, matching)
    changes = [
        Change(before=old, after=new, shares=shares.get(new.subject), alpha=spec.alpha)
        for old, new in zip(before.findings, after.findings, strict=True)
    ]
    outcome = MatchedOutcome(
        **{part.name: getattr(after, part.name) for part in fields(after)},
        matching=matching,
        before=before,
        changes=changes,
    )
    notes = [*_notes(outcome), *study.notes, *matching.notes, *after.notes]
    return replace(outcome, notes=list(dict.fromkeys(notes)))


def _of_whole_parts(before: ScreenOutcome, shares: dict[str, BackgroundShares]) -> dict[str, BackgroundShares]:
    """Return, for each item that is held back with a part of the test, what background adds to that whole part."""
    held: dict[str, list[str]] = {}
    for finding in (one for one in before.findings if one.held_by and one.subject in shares):
        held.setdefault(finding.held_by, []).append(finding.subject)
    return {item: BackgroundShares.added([shares[one] for one in items]) for items in held.values() for item in items}


def _without_leftovers(after: ScreenOutcome, matching: Weighting) -> ScreenOutcome:
    """Judge the items again, with no verdict where the flag turns on background that matching left unequal.

    Matching balances background overall. If the groups still differ in ability, it is unbalanced at equal ability.
    """
    if not after.flagged_items():
        return after
    kept = matching.row_weights > 0
    covariates = [replace(one, terms=one.terms[:, kept]) for one in matching.study.covariates]
    left, spec = background_shares(after.measurements, covariates, after.flagged_items()), after.spec
    doubted = {
        (one.subject, one.contrast): LEFT_OVER.format(quoted(shares.causes[0]), spec.measured.peers)
        for one in after.findings
        if one.subject in left and _turns_on(one, shares := left[one.subject], spec.alpha)
    }
    if not doubted:
        return after
    judged = {one.subject: one for one in evidence.judge(spec, after.measurements, after.skipping.unsettled | doubted)}
    findings = [judged[one.subject] for one in after.findings]
    return replace(after, findings=findings, by_method={**after.by_method, CALIBRATED: findings})


def _turns_on(finding: Finding, shares: BackgroundShares, alpha: float) -> bool:
    """Say whether background makes up so much of a uniform gap that the rest would not be flagged."""
    share = shares.share_of_gap
    if finding.dif != Dif.UNIFORM or shares.total.p_value >= alpha or share < WORTH_NAMING:
        return False
    size, low, high = finding.size()
    return abs(size) * (1 - share) < max(finding.scale.bounds[0], (high - low) / 2)


def _named(changes: Sequence[Change]) -> str:
    return listing((quoted(change.item) for change in changes), MAX_NAMED)


def _notes(outcome: MatchedOutcome) -> list[Note]:
    """Return the cautions on the items that are flagged only before matching, which no list of flags would show."""
    texts, by_cause = [], dict[str, list[Change]]()
    for change in outcome.with_fate(Fate.EXPLAINED):
        by_cause.setdefault(listing(map(quoted, change.causes)), []).append(change)
    if by_cause:
        which = "; ".join(f"{_named(changes)}, with {causes}" for causes, changes in by_cause.items())
        texts.append(f"Some gaps go with background and not with the group itself: {which}. {STILL_THERE}")
    if unsettled := outcome.with_fate(Fate.UNSETTLED):
        texts.append(
            f"These are flagged before matching and not after it, but background has not been shown to explain them: "
            f"{_named(unsettled)}. Matching costs precision, so they still deserve a look."
        )
    return [Note(text, Topic.BACKGROUND, serious=True) for text in texts]
