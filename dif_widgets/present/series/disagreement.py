"""Why the published series says otherwise, in plain language."""

from dif_widgets.errors import quoted
from dif_widgets.verdict.vocabulary import Dif, Standing
from dif_widgets.workflows.series.disagreement import Cause
from dif_widgets.workflows.series.findings import SeriesFinding

from .wording import SeriesWording

CONCLUSIONS = {Dif.NONE: "no DIF", Dif.UNIFORM: "uniform DIF", Dif.NONUNIFORM: "nonuniform DIF"}
OPEN = {Standing.INCONCLUSIVE: "is inconclusive", Standing.UNDECIDED: "is undecided"}
CAUSES = {
    Cause.BETWEEN_SETS: "The series mixes differences in {trait} between matched sets into the gap.",
    Cause.BETWEEN_CLUSTERS: "The series mixes differences between clusters into the gap.",
    Cause.MEASUREMENT: (
        "The series takes the {trait} score as exact, so part of a real gap in {trait} leaks into its estimate."
    ),
    Cause.UNFAIR_SCORE: "The series uses a score of {trait} that the verdict sets aside.",
    Cause.VARIES: (
        "The series assumes one gap for all clusters. Here it varies, so its average is less certain than that."
    ),
    Cause.FEW_CLUSTERS: (
        "The series treats every person as fresh evidence about all clusters, which overstates its certainty."
    ),
    Cause.NOISY: "The series understates the uncertainty of comparing people through an imperfect {trait} score.",
    Cause.SHAPE: (
        "The series assumes a straight-line link with {trait}, measured exactly, which can tilt the groups' lines."
    ),
    Cause.TWO_TESTS: (
        "The result is borderline: the series gives each kind of DIF the full error rate, and the verdict shares one."
    ),
    Cause.OMNIBUS: (
        "The verdict first asks whether the groups differ at all, taken together, and that test is not significant."
    ),
    Cause.SHARPER: "The verdict's model accounts for more of the noise, and so can see a smaller gap.",
    Cause.SKEW: "The {trait} score is skewed, and its error could account for a gap of this size.",
    Cause.RANGE: "The series takes the {trait} score as exact, and the answer changes if it is not.",
    Cause.UNSETTLED: "The series takes it for granted that the score it is given is a fair measure for this item.",
    Cause.SURVEY: "The series ignores the survey's design.",
}
# The same causes, where the series is the one that does not see the DIF.
HIDING = {
    Cause.MEASUREMENT: (
        "The series takes the {trait} score as exact, so part of a real gap in {trait} stays in its estimate and "
        "offsets the DIF."
    ),
    Cause.SHAPE: (
        "The series assumes a straight-line link with {trait}, measured exactly, which can hide unequal slopes."
    ),
}


def disagreement(words: SeriesWording, finding: SeriesFinding) -> str | None:
    """Return both conclusions and the reason why they differ, if they do."""
    if not (differs := finding.disagreement):
        return None
    several = len(words.result.findings) > 1
    about = f" for {words.item}, {quoted(finding.contrast.name)}" if several else ""
    ours = OPEN.get(finding.standing) or f"finds {CONCLUSIONS[finding.dif]}"
    if differs.opposite:
        ours += " in the opposite direction"
    theirs = CONCLUSIONS[differs.published]
    causes = CAUSES | HIDING if differs.missed else CAUSES
    found = f"The published model series, read on its own, points to {theirs}{about}; the verdict {ours}."
    return " ".join([found, *(causes[cause].format(trait=words.trait) for cause in differs.causes)])
