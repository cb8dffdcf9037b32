"""What a calibrated test did, for each kind of reader."""

from collections.abc import Sequence
from dataclasses import dataclass

from dif_widgets.data.responses import Responses
from dif_widgets.errors import listing, quoted
from dif_widgets.workflows.series.calibration import Basis, CalibratedTest
from dif_widgets.workflows.series.correction import CorrectionMethod

INDEPENDENT_ERRORS = (
    "The correction for measurement error assumes that the {trait} scores' errors are unrelated to each other."
)


@dataclass(frozen=True, kw_only=True)
class Words:
    """Templates, in which {trait} and any reliabilities are filled in."""

    analyst: str
    stakeholder: str = ""
    paper: str
    limit: str = ""


BASES = {
    Basis.SETS: Words(
        analyst=(
            "It compares people only with members of their own matched set, lets the link with {trait} bend, and "
            "takes its uncertainty from how much the sets disagree."
        ),
        stakeholder=(
            "People in the two groups were first matched on their background, so that like was compared with like. "
            "Their scores were then compared at the same level of {trait}."
        ),
        paper="a comparison within matched sets with set-robust standard errors",
        limit="Matching accounts only for the covariates that were given. The result describes the matched people.",
    ),
    Basis.CLUSTERS: Words(
        analyst=(
            "It compares people only within their own cluster, lets the link with {trait} bend, lets the gap differ "
            "by cluster, and asks whether its average over clusters is zero."
        ),
        stakeholder="People were compared with others with the same level of {trait} in the same cluster, and the gaps "
        "in all the clusters were then averaged.",
        paper="a model with cluster means and a random slope for group, with degrees of freedom based on the clusters",
        limit="The verdict is about the average cluster, and treats these clusters as a sample of possible ones.",
    ),
    Basis.BETWEEN: Words(
        analyst=(
            "The groups do not share clusters, so it compares clusters with each other, and counts clusters and not "
            "people as its evidence."
        ),
        stakeholder=(
            "Where the groups belong to different clusters, the clusters were compared with each other, at the same "
            "level of {trait}."
        ),
        paper="a comparison between clusters, with degrees of freedom based on the clusters",
    ),
}
CORRECTIONS = {
    CorrectionMethod.INSTRUMENTS: Words(
        analyst="Measurement error in {trait} is removed by using each {trait} score to correct the others "
        "(their sum has a reliability of about {:.2f}).",
        paper="Measurement error in {trait} was corrected by instrumenting each {trait} score with the others.",
        limit=INDEPENDENT_ERRORS,
    ),
    CorrectionMethod.RATINGS: Words(
        analyst=(
            "{trait.title} is measured from the ratings by an item response model, which gives each person their own "
            "margin of error (the reliability is about {:.2f} overall)."
        ),
        paper=(
            "Measurement error in {trait} was corrected by a graded response model (Samejima, 1969) with a latent "
            "regression on the groups and their background."
        ),
        limit="The correction for measurement error assumes that the ratings share nothing but one trait.",
    ),
    CorrectionMethod.ESTIMATED: Words(
        analyst=(
            "Measurement error in {trait} is corrected with the reliability of the summed scores, estimated as {:.2f}."
        ),
        paper="Measurement error in {trait} was corrected by regression calibration, using coefficient alpha.",
        limit=INDEPENDENT_ERRORS,
    ),
    CorrectionMethod.GIVEN: Words(
        analyst="Measurement error in {trait} is corrected with the stated reliability of {:.2f}.",
        paper="Measurement error in {trait} was corrected by regression calibration, with a reliability of {:.2f}.",
        limit="The verdict depends on the stated reliability of {:.2f}. A wrong figure can create a gap or hide one.",
    ),
    CorrectionMethod.RANGE: Words(
        analyst=(
            "The reliability of the {trait} score is not known exactly, so the test is run with its measurement "
            "error corrected for a reliability of {:.2f} and of {:.2f}, and the verdict must hold for both."
        ),
        paper="Measurement error in {trait} was corrected by regression calibration, and conclusions had to hold for "
        "reliabilities from {:.2f} to {:.2f}.",
        limit=(
            "The verdict covers reliabilities of the {trait} score from {:.2f} to {:.2f}, and may not hold "
            "outside them."
        ),
    ),
}


def _survey(responses: Responses) -> Words:
    """Describe the design-based test, claiming only the parts of a design that were given."""
    spec = responses.spec
    sampled = "the survey's strata and sampling units" if spec.named("strata") else "the survey's sampling units"
    errors = (
        f"standard errors that follow {sampled}"
        if spec.named("psu") or spec.named("strata") or spec.named("replicates")
        else "design-based standard errors"
    )
    analyst = f"unweighted, with {errors}"
    stakeholder = "allowing for the way the survey drew its sample"
    if spec.named("weights"):
        analyst = f"weighted, with {errors}, so it describes the population that the survey represents"
        stakeholder = "with the survey's weights, so that the result speaks for the population"
    return Words(
        analyst=f"It is the design-based regression: {analyst}. Unlike the rows headed “Survey design”, which follow "
        "R's conventions, it spends no degrees of freedom on the clusters and lets the link with {trait} bend where "
        "that matters.",
        stakeholder=f"People were compared with others with the same level of {{trait}}, {stakeholder}.",
        paper="a design-based regression with linearised standard errors",
    )


def _scores(responses: Responses, calibration: CalibratedTest) -> str:
    """Return how the ability scores were checked, for a paper; it is empty if nothing came of that."""

    def titles(names: Sequence[str]) -> str:
        return listing(quoted(responses.columns[name].title) for name in names)

    scores, sentences = calibration.scores, []
    trait = responses.spec.measured
    if vars(responses.spec)["trust_ability"]:
        sentences.append(f"The {trait} scores were taken to be free of DIF, and were not tested for it.")
    if scores.aside:
        sentences.append(
            f"Tested against the other {trait} scores, {titles(scores.aside)} showed DIF and had to be set aside, so "
            f"that {trait} was measured by {titles(scores.ability.names)}."
        )
    if scores.rivals:
        sentences.append(
            f"{titles(scores.rivals[0].names)} showed DIF against the other {trait} scores, but shared variance with "
            "the item that they did not, so conclusions had to hold with it, without it and with it alone."
        )
    return " ".join(sentences)


@dataclass(frozen=True, kw_only=True)
class Description:
    test: str
    correction: str
    in_brief: str
    for_a_paper: str
    limits: list[str]


def described(responses: Responses, calibration: CalibratedTest) -> Description:
    basis = _survey(responses) if calibration.basis == Basis.SURVEY else BASES[calibration.basis]
    correction = CORRECTIONS[calibration.correction.method]

    def filled(template: str) -> str:
        return template.format(*calibration.correction.reliabilities, trait=responses.spec.measured)

    fitting = ", fitted by adaptive Gauss-Hermite quadrature" if calibration.by_quadrature else ""
    paper = (
        f"Conclusions rest on {basis.paper}{fitting}; the uniform and nonuniform tests shared a level of "
        f"{responses.spec.alpha:g} by Bonferroni's rule. {filled(correction.paper)} "
        f"{_scores(responses, calibration)}"
    ).rstrip()
    return Description(
        test=filled(basis.analyst),
        correction=filled(correction.analyst),
        in_brief=filled(basis.stakeholder),
        for_a_paper=paper,
        limits=[filled(limit) for limit in (correction.limit, basis.limit) if limit],
    )
