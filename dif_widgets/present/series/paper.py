"""The results of a model series, for a paper."""

from collections.abc import Iterator

from dif_widgets.present.wording import apa
from dif_widgets.verdict.vocabulary import Dif, Hypothesis, Magnitude
from dif_widgets.workflows.series.findings import SeriesFinding

from .verdict_prose import INCONCLUSIVE
from .wording import SeriesWording

ADDED = {Hypothesis.UNIFORM: "adding the group", Hypothesis.NONUNIFORM: "adding its interaction with {trait}"}


def _conclusion(words: SeriesWording, finding: SeriesFinding) -> str:
    """Return what the item showed, to follow its name."""
    if finding.dif == Dif.INCONCLUSIVE:
        why = INCONCLUSIVE[finding.doubt].format(trait=words.trait).removeprefix("Inconclusive: ").rstrip(".")
        return f"gave an inconclusive result, as {why}"
    if finding.flagged and finding.magnitude == Magnitude.UNDETERMINED:
        return f"showed {finding.dif} DIF that may be too small to matter"
    if finding.flagged:
        return f"showed {finding.magnitude} {finding.dif} DIF"
    if finding.undecided:
        return "showed no significant DIF, although a gap that matters could not be ruled out"
    return "showed no significant DIF, and a gap that matters was ruled out"


def _finding(words: SeriesWording, finding: SeriesFinding) -> Iterator[str]:
    opening = f"For {apa.compared(finding)}, {words.item}"
    if finding.dif == Dif.UNTESTABLE:
        yield f"{opening} could not be tested. {finding.reason}"
        return
    yield f"{opening} {_conclusion(words, finding)}: {apa.evidence(words.result, finding)}."
    if not finding.changes_with_ability:
        slope = apa.statistic_of(words.result, finding, Hypothesis.NONUNIFORM)
        yield f"The test of whether the gap changed with {words.trait} gave {slope}."


def _published(words: SeriesWording) -> str:
    tests = []
    for hypothesis, step in ADDED.items():
        row = words.analysis.row(words.published_method, hypothesis, words.overall)
        found = f"gave {apa.chi_square(row.statistic, row.df, row.p_value)}" if row and row.ok else "did not converge"
        tests.append(f"{step.format(trait=words.trait)} {found}")
    return f"In the nested models, {', and '.join(tests)}."


def results(words: SeriesWording) -> str:
    """Return the paragraph on one item."""
    findings = words.analysis.findings
    sentences = [sentence for finding in findings for sentence in _finding(words, finding)]
    if any(finding.gaps for finding in findings):
        sentences.append(f"A positive gap means that, at equal {words.trait}, the focal group {words.exceeds}.")
    if any(finding.by_reliability for finding in findings):
        sentences.append("The intervals span the range of reliabilities, and each test is the least clear within it.")
    sentences.append(_published(words))
    if any(finding.disagreement for finding in findings):
        sentences.append("Read alone, those models would lead to another conclusion than the test described above.")
    return " ".join(sentences)
