"""What every workflow's first page says."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from dif_widgets.data.columns.codebook import credit_of, is_simulated, source_of
from dif_widgets.errors import counted, listing, quoted
from dif_widgets.options.occasions import compares_occasions
from dif_widgets.present.document.blocks import Block, Heading, Notice, Points, Text, Verdict
from dif_widgets.present.wording.terms import Vocabulary, matched_on, several_groups, who_counts
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Standing
from dif_widgets.workflows.outcome import Outcome

DROPPED = "Dropped rows were left out entirely. If those people differ from the rest, the result may not hold for them."
FOR_A_PAPER = {
    Standing.CLEAR: "{} had at most a negligible gap",
    Standing.UNDECIDED: "for {}, a gap that matters was neither shown nor ruled out",
    Standing.INCONCLUSIVE: "for {}, the result was inconclusive",
    Standing.UNTESTED: "{} could not be tested in full",
}


def source_notice(result: Outcome) -> list[Block]:
    """Return the notice that an example's data are simulated, or else whose they are. Other data get none."""
    if credit := credit_of(source_of(result.responses.data)):
        return [Notice("These are real, public data.", [credit], "info")]
    simulated = is_simulated(result.responses.data)
    return [Notice("These data are simulated. They describe no real people.", [], "info")] if simulated else []


def question(result: Outcome, opening: str) -> Text:
    names = [quoted(name) for name in result.responses.groups.names]
    focal, people = listing(names[1:], last="or"), who_counts(result.responses)
    groups = result.responses.groups
    if groups.overall.is_a_trend:
        return Text(
            f"{opening} work differently along {quoted(result.responses.columns[groups.column].title)}, for "
            f"{result.spec.measured.peers}? Such a difference is called differential item functioning (DIF). This "
            f"analysis covers {people}."
        )
    if not result.responses.groups.has_reference:
        return Text(
            f"{opening} treat {result.spec.measured.peers} differently in one of {len(names)} groups than in the "
            f"others? Such a difference is called differential item functioning (DIF). This analysis compares {people}."
        )
    if compares_occasions(result.spec, result.responses.groups.column):
        return Text(
            f"{opening} work differently at {focal} than at {names[0]}, for {result.spec.measured.peers}? Such drift, "
            f"or response shift, is differential item functioning (DIF) over time. This analysis follows {people}."
            + matched_on(result)
        )
    return Text(
        f"{opening} treat {result.spec.measured.peers} differently, depending on whether they are in the {focal} "
        f"group or the {names[0]} group? Such a difference is called differential item functioning (DIF). This "
        f"analysis compares {people}.{matched_on(result)}"
    )


def count_standings(findings: Iterable[Finding]) -> Counter[Standing]:
    """Count the items or raters in each standing. Each counts once, by its worst over the focal groups."""
    worst: dict[str, Standing] = {}
    for finding in findings:
        worst[finding.subject] = max(finding.standing, worst.get(finding.subject, Standing.CLEAR))
    return Counter(worst.values())


def standings_in_words(result: Outcome, noun: str) -> str:
    """Return a paper's sentence on how many items or raters were flagged, and what became of the rest."""
    counts = count_standings(result.findings)
    rest = "; ".join(clause.format(f"{counts[one]:,}") for one, clause in FOR_A_PAPER.items() if counts[one])
    flagged = f"DIF was flagged in {counts[Standing.FLAGGED] or 'none'} of the {counted(counts.total(), noun)}"
    return f"{flagged}; {rest}." if rest else f"{flagged}."


def the_rest(result: Outcome, noun: str, clauses: Mapping[Standing, str]) -> list[tuple[str, str]]:
    """Return a fact about the items or raters that are not flagged, if any. Each clause has a {} for their count."""
    counts = count_standings(result.findings)
    untested = "{} could not be tested for every group" if several_groups(result) else "{} could not be tested"
    clauses = {**clauses, Standing.UNTESTED: untested}
    text = "; ".join(clause.format(counted(counts[one], noun)) for one, clause in clauses.items() if counts[one])
    label = "The rest" if counts[Standing.FLAGGED] else f"{noun.capitalize()}s"
    return [(label, f"{text[0].upper()}{text[1:]}.")] if text else []


def qualified(result: Outcome, verdict: Verdict) -> Verdict:
    """Return the verdict so that it points to any cautions, and is never shown as clear beside them."""
    if not result.cautions:
        return verdict
    tone = "unsure" if verdict.tone == "clear" else verdict.tone
    return replace(verdict, headline=f"{verdict.headline} Read the cautions below.", tone=tone)


def next_steps(steps: list[str], flagged: bool, terms: Vocabulary) -> list[Block]:
    caveat = terms.not_proof if flagged else terms.not_proof_of_fairness
    return [Heading("What to do next"), Points([*steps, caveat] if caveat else steps)]
