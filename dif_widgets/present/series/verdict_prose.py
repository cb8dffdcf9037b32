"""A finding in plain language."""

from dif_widgets.errors import quoted
from dif_widgets.present.blocks import Tone, Verdict
from dif_widgets.present.numbers import fixed, p_clause
from dif_widgets.verdict.vocabulary import Dif, Favours, Hypothesis, Magnitude, Where
from dif_widgets.workflows.series.disagreement import Cause
from dif_widgets.workflows.series.findings import SeriesFinding

from . import reliability
from .gaps import Gap
from .wording import Subject

Facts = list[tuple[str, str]]
CONCLUSIONS = {Dif.NONE: "no DIF", Dif.UNIFORM: "uniform DIF", Dif.NONUNIFORM: "nonuniform DIF"}
TONES: dict[Magnitude, Tone] = {Magnitude.NEGLIGIBLE: "clear", Magnitude.UNDETERMINED: "unsure"}
CAUSES = {
    Cause.BETWEEN_SETS: "The series mixes ability differences between matched sets into the gap.",
    Cause.BETWEEN_CLUSTERS: "The series mixes differences between clusters into the gap.",
    Cause.MEASUREMENT: (
        "The series takes the ability score as exact, so part of a real gap in ability leaks into its estimate."
    ),
    Cause.UNFAIR_SCORE: "The series uses an ability score that the verdict sets aside.",
    Cause.VARIES: (
        "The series assumes one gap for all clusters. Here it varies, so its average is less certain than that."
    ),
    Cause.FEW_CLUSTERS: (
        "The series treats every person as fresh evidence about all clusters, which overstates its certainty."
    ),
    Cause.NOISY: "The series understates the uncertainty of comparing people through an imperfect ability score.",
    Cause.SHAPE: (
        "The series assumes a straight-line link with an exactly measured ability, which can tilt the groups' lines."
    ),
    Cause.TWO_TESTS: (
        "The result is borderline: the series gives each kind of DIF the full error rate, and the verdict shares one."
    ),
    Cause.OMNIBUS: (
        "The verdict first asks whether the groups differ at all, taken together, and that test is not significant."
    ),
    Cause.SHARPER: "The verdict's model accounts for more of the noise, and so can see a smaller gap.",
    Cause.SURVEY: "The series ignores the survey's design.",
}


def headline(finding: SeriesFinding) -> str:
    if finding.dif == Dif.UNTESTABLE:
        return "These data cannot answer the question."
    if finding.dif == Dif.INCONCLUSIVE:
        return "Inconclusive: the answer turns on how reliable the ability score is."
    if finding.undecided:
        return "No DIF found, but some cannot be ruled out."
    if finding.dif == Dif.NONE and finding.detectable:
        return "A gap is detectable, but negligible, and may be measurement error."
    if finding.dif == Dif.NONE:
        return "No DIF found."
    if finding.magnitude == Magnitude.NEGLIGIBLE:
        return "DIF is detectable, but negligible."
    if finding.magnitude == Magnitude.UNDETERMINED:
        return "DIF is detectable, but it may be too small to matter."
    changing = ", and it changes with ability" if finding.dif == Dif.NONUNIFORM else ""
    return f"{finding.magnitude.capitalize()} DIF was found{changing}."


def verdict(subject: Subject, finding: SeriesFinding) -> Verdict:
    about = ""
    if len(subject.result.findings) > 1:
        about = f"{subject.item}: {quoted(subject.focal_name(finding.focal))} against {quoted(subject.groups[0])}"
    if finding.dif == Dif.UNTESTABLE:
        return Verdict(subject=about, headline=headline(finding), tone="unsure", facts=[("Why", finding.reason)])
    if finding.flagged:
        facts = _flagged(subject, finding)
    elif finding.dif == Dif.INCONCLUSIVE:
        facts = _inconclusive(subject, finding)
    else:
        facts = _clear(subject, finding)
    return Verdict(subject=about, headline=headline(finding), tone=TONES.get(finding.magnitude, "flag"), facts=facts)


def _flagged(subject: Subject, finding: SeriesFinding) -> Facts:
    curve = finding.by_reliability
    if finding.dif == Dif.UNIFORM:
        gap = Gap(subject, finding)
        size, likely = f"At equal ability, {gap.opening} {gap.sized}.", gap.likely()
        if curve and reliability.ends_differ(subject, finding, curve):
            size = reliability.at_both_ends(subject, finding, curve)
    else:
        low = Gap(subject, finding, Where.LOW)
        high = Gap(subject, finding, Where.HIGH)
        size = f"At low ability, {low.opening} {low.sized}; at high ability, {high.sized}."
        likely = f"{low.likely()} at low ability, and {high.likely()} at high ability"
    p_value = finding.rows[Hypothesis(finding.dif)].p_adjusted
    sure = f"The true gap is likely to be {likely} ({subject.level} confidence, {p_clause(p_value)})."
    if finding.magnitude in (Magnitude.NEGLIGIBLE, Magnitude.UNDETERMINED):
        size += f" Gaps below {subject.units.bound.format(finding.scale.bounds[0])} count as negligible."
    if finding.magnitude == Magnitude.UNDETERMINED:
        sure += " The far end of that range would matter."
    sure += reliability.holds_throughout(subject, finding)
    if finding.dif == Dif.UNIFORM and curve and curve.tipping:
        sure += f" Error alone would explain the gap only if that were {fixed(curve.tipping)} or less."
    return [("Who", _who(subject, finding)), ("How much", size), ("How sure", sure)]


def _inconclusive(subject: Subject, finding: SeriesFinding) -> Facts:
    curve = finding.by_reliability
    assert curve
    settle = (
        f"The reliability of {subject.ability_columns} among people like these, from its manual or an earlier study; "
        "or the answers to the items behind it, from which that can be worked out."
    )
    return [
        ("Why", reliability.what_turns(subject, finding, curve)),
        ("How much", reliability.at_both_ends(subject, finding, curve)),
        ("What would settle it", settle),
    ]


def _clear(subject: Subject, finding: SeriesFinding) -> Facts:
    gap, curve = Gap(subject, finding), finding.by_reliability
    size = f"At equal ability, {gap.opening} {gap.sized}, which is within chance."
    if curve and finding.detectable:
        size = reliability.at_both_ends(subject, finding, curve)
    meaning = "Only a gap outside that range can be ruled out, and it includes gaps large enough to matter."
    if finding.magnitude == Magnitude.NEGLIGIBLE:
        meaning = "Anything in that range is negligible, and a wider gap can be ruled out."
    sure = f"The true average gap is likely to lie between {gap.likely('and')} ({subject.level} confidence). {meaning}"
    return [("How much", size), ("How sure", sure + reliability.holds_throughout(subject, finding))]


def _who(subject: Subject, finding: SeriesFinding) -> str:
    focal = quoted(subject.focal_name(finding.focal))
    reference = quoted(subject.groups[0])
    does = subject.exceeds
    if finding.favours == Favours.MIXED:
        low, high = (focal, reference) if finding.gaps[Where.LOW].estimate > 0 else (reference, focal)
        if does:
            return f"At low ability the {low} group {does}; at high ability the {high} group does."
        return f"The item favours the {low} group at low ability, and the {high} group at high ability."
    favoured, other = (focal, reference) if finding.favours == Favours.FOCAL else (reference, focal)
    if does:
        return f"The {favoured} group {does} than equally able people in the {other} group."
    return f"The item favours the {favoured} group."


def disagreement(subject: Subject, finding: SeriesFinding) -> str | None:
    if not finding.disagreement:
        return None
    about = (
        f" for {subject.item}, {quoted(subject.focal_name(finding.focal))}" if len(subject.result.findings) > 1 else ""
    )
    ours = "is inconclusive" if finding.dif == Dif.INCONCLUSIVE else f"finds {CONCLUSIONS[finding.dif]}"
    theirs = CONCLUSIONS[finding.disagreement.published]
    found = f"The published model series, read on its own, points to {theirs}{about}; the verdict {ours}."
    return " ".join([found, *(CAUSES[cause] for cause in finding.disagreement.causes)])


def advice(finding: SeriesFinding) -> str:
    if finding.dif == Dif.UNTESTABLE:
        return "Draw no conclusion about this item until the obstacle is removed."
    if finding.dif == Dif.INCONCLUSIVE:
        return (
            "Neither clear the item nor change it yet. Repeat the analysis with the score's reliability, or with its "
            "items."
        )
    if finding.magnitude == Magnitude.UNDETERMINED:
        return (
            "Do not take this as a clean bill of health. If the decision matters, repeat the analysis with more data."
        )
    if finding.magnitude == Magnitude.NEGLIGIBLE:
        return "This analysis gives no reason to change the item."
    urgency = (
        "before it is used for decisions again" if finding.magnitude == Magnitude.LARGE else "at its next revision"
    )
    return f"Have subject experts review the item {urgency}, looking for anything that is not what it should measure."
