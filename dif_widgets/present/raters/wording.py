"""The words for raters, their marks and their verdicts."""

from math import inf

from dif_widgets.errors import quoted
from dif_widgets.options.trait import ABILITY
from dif_widgets.present.document.numbers import fixed, precise
from dif_widgets.present.wording.terms import Vocabulary, several_groups
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif, Favours, Standing, Where
from dif_widgets.workflows.raters.outcome import RaterOutcome

VERDICTS = {
    Standing.CLEAR: "No gap",
    Standing.UNTESTED: "Not tested",
    Standing.UNDECIDED: "Undetermined",
    Standing.INCONCLUSIVE: "Inconclusive",
    Standing.FLAGGED: "Review",
}


def shared_bias(result: RaterOutcome) -> str:
    trait = result.spec.measured
    return (
        "Raters are compared with each other, so a bias that all or most of them share cannot be seen here, and nor "
        "can one in the task itself. To look for that, compare the marks with other measures of "
        f"{trait if trait.named else ABILITY} in the propensity workflow, which takes these same rows."
    )


def equal_work(result: RaterOutcome) -> str:
    """Name what a fair rater would mark alike."""
    trait = result.spec.measured
    return trait.peers if trait.named else "equally good work"


def terms(result: RaterOutcome) -> Vocabulary:
    trait = result.spec.measured
    differ_in = trait.name if trait.named else "the quality of their work"
    return Vocabulary(
        trait=trait.name,
        treat_differently=f"mark {equal_work(result)} differently",
        peers=trait.peers if trait.named else "people with equally good work",
        why=f"Groups can really differ in {differ_in}, and raters differ in how harsh they are. Neither is bias.",
        review="Have a sample of the listed {}' scripts marked again, from both groups and unseen.",
        not_proof=(
            "A flag is not proof of prejudice. It shows a pattern in the marks, and only the scripts can say why."
        ),
    )


def unit(result: RaterOutcome) -> str:
    return f"share given {answer}" if (answer := result.study.answer) else "marks"


def amount(result: RaterOutcome, size: float) -> str:
    """Return a size in words, without its sign."""
    return f"{fixed(100 * abs(size), 0)} percentage points" if result.study.answer else f"{precise(abs(size))} marks"


def direction(result: RaterOutcome, positive: bool) -> str:
    """Return which way a gap points, in terms of the marks that were given. A high one need not be good."""
    if answer := result.study.answer:
        return f"{'more' if positive else 'less'} likely to get {answer}"
    if order := result.spec.order:
        return f"{'nearer to' if positive else 'further from'} {quoted(str(order[-1]))}"
    return "higher" if positive else "lower"


def treated(result: RaterOutcome, positive: bool) -> str:
    """Return the same direction as what happens to a script, as in “marked higher”."""
    if answer := result.study.answer:
        return f"given {answer} {'more' if positive else 'less'} often"
    return f"marked {direction(result, positive)}"


def label(result: RaterOutcome, finding: Finding) -> str:
    return f"{finding.subject}, {finding.contrast.name}" if several_groups(result) else finding.subject


def worst_first(result: RaterOutcome) -> list[Finding]:
    """Return the findings of flagged raters by their gap, and then the others by how clear theirs is."""

    def concern(finding: Finding) -> tuple[bool, float]:
        clearest = min((row.p_value for row in finding.rows.values() if row.ok), default=inf)
        return finding.flagged, finding.width if finding.flagged else -clearest

    return sorted(result.findings, key=concern, reverse=True)


def what_was_found(result: RaterOutcome, finding: Finding) -> str:
    def gap(where: Where) -> str:
        size = finding.gaps[where].estimate
        return f"{amount(result, size)} {direction(result, size > 0)}"

    group = quoted(finding.contrast.name)
    if finding.dif == Dif.NONUNIFORM:
        both = "but" if finding.favours == Favours.MIXED else "and"
        low, high = (f"on scripts that are generally {treated(result, end)}" for end in (False, True))
        return f"{group}: {gap(Where.LOW)} {low}, {both} {gap(Where.HIGH)} {high}"
    return f"{group}: {gap(Where.AVERAGE)}"
