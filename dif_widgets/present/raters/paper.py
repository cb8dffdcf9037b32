"""The results on raters, for a paper. It names no rater."""

from collections.abc import Iterator

from dif_widgets.errors import counted
from dif_widgets.present.document.numbers import fixed
from dif_widgets.present.sections.first_page import standings_in_words
from dif_widgets.present.wording import apa
from dif_widgets.workflows.raters.outcome import RaterOutcome

from . import wording as words

MAX_DESCRIBED = 6


def _sentences(result: RaterOutcome) -> Iterator[str]:
    yield f"The data held {counted(result.study.marks.size, 'mark')}. {standings_in_words(result, 'rater')}"
    flagged = [finding for finding in words.worst_first(result) if finding.flagged]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(one.subject for one in flagged), start=1)}
    for finding in flagged[:MAX_DESCRIBED]:
        rater = f"flagged rater {numbers[finding.subject]}" if len(numbers) > 1 else "the flagged rater"
        kind = f"{finding.magnitude} {finding.dif} DIF"
        yield f"For {apa.compared(finding)}, {rater} showed {kind}: {apa.evidence(result, finding)}."
    if rest := flagged[MAX_DESCRIBED:]:
        widest = fixed(max(abs(finding.widest.estimate) for finding in rest))
        yield f"The {counted(len(rest), 'other flagged gap')} reached at most {widest} {apa.SD}."
    if flagged:
        yield f"A positive gap means that the focal group was {words.treated(result, True)} than by the other raters."
    if test := result.variation.gaps_vary:
        verb = "varied" if test.p_value < result.spec.alpha else "did not vary"
        found = f"χ² = {fixed(test.statistic)}, {apa.p(test.p_value)}"
        yield f"In the crossed model, the gap between the groups {verb} significantly over the raters, {found}."


def results(result: RaterOutcome) -> str:
    return " ".join(_sentences(result))
