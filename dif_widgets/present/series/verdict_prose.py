"""A finding in plain language."""

from dif_widgets.errors import quoted
from dif_widgets.options.trait import ABILITY
from dif_widgets.present.document.blocks import Tone, Verdict
from dif_widgets.present.document.numbers import fixed, p_clause
from dif_widgets.verdict.vocabulary import ENDS, Dif, Favours, Hypothesis, Magnitude, Where
from dif_widgets.workflows.series.doubts import Doubt
from dif_widgets.workflows.series.findings import SeriesFinding, at_reliability

from . import reliability
from .gaps import Gap
from .wording import SeriesWording

Facts = list[tuple[str, str]]
TONES: dict[Magnitude, Tone] = {Magnitude.NEGLIGIBLE: "clear", Magnitude.UNDETERMINED: "unsure"}
INCONCLUSIVE = {
    Doubt.RELIABILITY: "Inconclusive: the answer turns on how reliable the {trait} score is.",
    Doubt.NO_MEASURE: "Inconclusive: the {trait} score hardly predicts this item.",
    Doubt.NO_AGREEMENT: "Inconclusive: the {trait} scores hardly agree with each other.",
    Doubt.TRUST: "Inconclusive: the answer turns on which {trait} scores are trusted.",
}
MAY_CHANGE = "Anything in that range is negligible, but the gap may change with {trait}, and matter at one end."
FAR_END = "The far end of that range would matter."
REPEAT_WITH = {
    Doubt.RELIABILITY: "the score's reliability, or with its items",
    Doubt.NO_MEASURE: "a score of what the item is meant to measure",
    Doubt.NO_AGREEMENT: "scores that measure the same thing",
    Doubt.TRUST: "the scores that subject experts hold to be the right ones for it",
}


def headline(finding: SeriesFinding, trait: str = ABILITY) -> str:
    if finding.dif == Dif.UNTESTABLE:
        return "These data cannot answer the question."
    if finding.dif == Dif.INCONCLUSIVE:
        return INCONCLUSIVE[finding.doubt].format(trait=trait)
    if finding.undecided:
        return "Undecided: a gap that matters is neither shown nor ruled out."
    if finding.dif == Dif.NONE and finding.detectable:
        return "A gap is detectable, but negligible, and may be measurement error."
    if finding.dif == Dif.NONE:
        return "No DIF found."
    if finding.magnitude == Magnitude.NEGLIGIBLE:
        return "DIF is detectable, but negligible."
    if finding.magnitude == Magnitude.UNDETERMINED:
        return "DIF is detectable, but it may be too small to matter."
    changing = f", and it changes with {trait}" if finding.dif == Dif.NONUNIFORM else ""
    return f"{finding.magnitude.capitalize()} DIF was found{changing}."


def verdict(words: SeriesWording, finding: SeriesFinding) -> Verdict:
    about = ""
    if len(words.result.findings) > 1:
        about = f"{words.item}: {finding.contrast}"
    if finding.dif == Dif.UNTESTABLE:
        return Verdict(
            subject=about, headline=headline(finding, words.trait.name), tone="unsure", facts=[("Why", finding.reason)]
        )
    if finding.flagged:
        facts = _flagged(words, finding)
    elif finding.dif == Dif.INCONCLUSIVE:
        facts = _inconclusive(words, finding)
    else:
        facts = _clear(words, finding)
    if finding.rivals and not finding.unsettled:
        holds = f"The groups differ on one {words.trait} score, but the answer holds. {_by_trust(words, finding)}"
        facts.append(("Which scores", holds))
    return Verdict(
        subject=about,
        headline=headline(finding, words.trait.name),
        tone=TONES.get(finding.magnitude, "flag"),
        facts=facts,
    )


def _size(words: SeriesWording, finding: SeriesFinding) -> str:
    """Return the average gap in words, or for nonuniform DIF the gaps at low and at high ability."""
    if finding.dif != Dif.NONUNIFORM:
        gap = Gap(words, finding)
        return f"At equal {words.trait}, {gap.opening} {gap.sized}."
    low, high = (Gap(words, finding, end) for end in ENDS)
    return f"At low {words.trait}, {low.opening} {low.sized}; at high {words.trait}, {high.sized}."


def _flagged(words: SeriesWording, finding: SeriesFinding) -> Facts:
    curve, size = finding.by_reliability, _size(words, finding)
    if finding.dif == Dif.UNIFORM:
        likely = Gap(words, finding).likely()
        if curve and reliability.ends_differ(words, finding, curve):
            size = reliability.at_both_ends(words, finding, curve)
    else:
        low, high = (Gap(words, finding, end) for end in ENDS)
        likely = f"{low.likely()} at low {words.trait}, and {high.likely()} at high {words.trait}"
    p_value = finding.rows[Hypothesis(finding.dif)].p_adjusted
    sure = f"The true gap is likely to be {likely} ({words.confidence} confidence, {p_clause(p_value)})."
    if finding.magnitude in (Magnitude.NEGLIGIBLE, Magnitude.UNDETERMINED):
        size += f" Gaps below {words.units.bound.format(finding.scale.bounds[0])} count as negligible."
    if finding.magnitude == Magnitude.UNDETERMINED:
        sure += f" {MAY_CHANGE.format(trait=words.trait) if finding.doubtful_shape else FAR_END}"
    sure += reliability.holds_throughout(words, finding)
    if finding.dif == Dif.UNIFORM and curve and curve.tipping:
        sure += f" Error alone would explain the gap only if that were {fixed(curve.tipping)} or less."
    return [("Who", _who(words, finding)), ("How much", size), ("How sure", sure)]


def _by_trust(words: SeriesWording, finding: SeriesFinding) -> str:
    """Return the gap as each side of the ability scores measures it."""
    return " ".join(
        f"Among people who are equal on {words.measured_by(rival)}, {Gap(words, rival).opening} "
        f"{Gap(words, rival).sized}."
        for rival in finding.rivals
    )


def _inconclusive(words: SeriesWording, finding: SeriesFinding) -> Facts:
    if unsettled := finding.unsettled:
        sizes = [("How much", _by_trust(words, finding))] if unsettled.doubt == Doubt.TRUST else []
        return [("Why", unsettled.why), *sizes, ("What would settle it", unsettled.remedy)]
    curve = finding.by_reliability
    assert curve
    settle = (
        f"The reliability of {words.ability_columns} among people like these, from its manual or an earlier study; "
        "or the answers to the items behind it, from which that can be worked out."
    )
    return [
        ("Why", reliability.what_turns(words, finding, curve)),
        ("How much", reliability.at_both_ends(words, finding, curve)),
        ("What would settle it", settle),
    ]


def _clear(words: SeriesWording, finding: SeriesFinding) -> Facts:
    gap, curve = Gap(words, finding), finding.by_reliability
    size = f"At equal {words.trait}, {gap.opening} {gap.sized}, which is within chance."
    if curve and finding.detectable:
        size = reliability.at_both_ends(words, finding, curve)
    meaning = "Only a gap outside that range can be ruled out, and it includes gaps large enough to matter."
    if finding.magnitude == Magnitude.NEGLIGIBLE:
        meaning = "Anything in that range is negligible, and a wider gap can be ruled out."
    elif finding.doubtful_shape:
        meaning = MAY_CHANGE.format(trait=words.trait)
    likely = f"{gap.likely('and')} ({words.confidence} confidence)"
    sure = f"The true average gap is likely to lie between {likely}. {meaning}"
    return [("How much", size), ("How sure", sure + reliability.holds_throughout(words, finding))]


def _who(words: SeriesWording, finding: SeriesFinding) -> str:
    focal, reference, does = quoted(finding.contrast.name), quoted(finding.contrast.reference), words.exceeds
    if finding.favours == Favours.MIXED:
        low, high = (focal, reference) if finding.gaps[Where.LOW].estimate > 0 else (reference, focal)
        return f"At low {words.trait} the {low} group {does}; at high {words.trait} the {high} group does."
    higher, other = (focal, reference) if finding.favours == Favours.FOCAL else (reference, focal)
    return f"The {higher} group {does} than {words.trait.peers} in the {other} group."


def if_reliability(words: SeriesWording, finding: SeriesFinding, reliability: float, step: float) -> str:
    """Return the verdict to expect at this reliability, for the wizard's slider, which moves by `step`."""
    assert finding.by_reliability
    analysis, curve = words.analysis, finding.by_reliability

    def found_at(value: float) -> SeriesFinding:
        every = at_reliability(
            analysis.item, analysis.findings, words.result.spec.alpha, min(max(value, curve.low), curve.high)
        )
        return next(one for one in every if one.contrast == finding.contrast)

    found = found_at(reliability)
    sentences = [
        f"If the reliability is {fixed(reliability)}: {headline(found, words.trait.name)}",
        _size(words, found),
    ]
    # The fits are interpolated, so a refit may fall on the other side of a boundary that is this near.
    if any(headline(found_at(reliability + move)) != headline(found) for move in (-step, step)):
        sentences.append("The verdict changes close to this value.")
    return " ".join(sentences)


def advice(words: SeriesWording, finding: SeriesFinding) -> str:
    if finding.dif == Dif.UNTESTABLE:
        return "Draw no conclusion about this item until the obstacle is removed."
    if finding.dif == Dif.INCONCLUSIVE:
        return f"Neither clear the item nor change it yet. Repeat the analysis with {REPEAT_WITH[finding.doubt]}."
    if finding.magnitude == Magnitude.UNDETERMINED:
        more = "the score's reliability, or with more data" if finding.by_reliability else "more data"
        if finding.calibration and finding.calibration.limited_by_skew(finding.contrast):
            more = f"the items behind the {words.trait} score, since its skew widens the range, or with more data"
        return f"Do not take this as a clean bill of health. If the decision matters, repeat the analysis with {more}."
    if finding.magnitude == Magnitude.NEGLIGIBLE:
        return "This analysis gives no reason to change the item."
    urgency = (
        "before it is used for decisions again" if finding.magnitude == Magnitude.LARGE else "at its next revision"
    )
    return f"Have subject experts review the item {urgency}, looking for anything that is not what it should measure."
