"""A method and a results section to paste into a paper, in APA style."""

import re
from collections.abc import Iterator, Sequence

from dif_widgets.data.columns.codebook import is_simulated
from dif_widgets.data.people.ledger import causes
from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present.document.blocks import Block, Heading, Prose, cautions, italic
from dif_widgets.version import __version__
from dif_widgets.workflows.outcome import Outcome

from .references import REFERENCES

MAX_NAMED = 8  # items; a paper lists more in a table
# By option: a sentence about its columns.
ROLES = {
    "ability": "{trait.title} was measured by {columns}.",
    "covariates": "As covariates, we specified {columns}.",
    "exact": "People were matched exactly on {columns}.",
    "cluster": "People were clustered by {columns}.",
    "cluster_covariates": "The clusters were described by {columns}.",
    "weights": "The survey weights were {columns}.",
}
# What the APA sets in italics: a journal with its volume, the book that holds a chapter, or else the work's own title.
_SOURCE = re.compile(r"(?<=\. )[^.]+, \d+(?=, \d+–\d+\.$)|(?<=\(Eds\.\), )[^(]+(?= \()")
_TITLE = re.compile(r"(?<=\d{4}\)\. ).+?(?=\. | \((?:\d|Research))")


def _reference(text: str) -> Prose:
    found = _SOURCE.search(text) or _TITLE.search(text)
    return Prose.of(text[: found.start()] + italic(found[0]) + text[found.end() :] if found else text)


def _titles(result: Outcome, names: Sequence[str]) -> str:
    columns = next(iter(result.parts.values())).responses.columns
    return listing((quoted(columns[name].title if name in columns else name) for name in names), len(names))


def _groups(part: Outcome) -> str:
    responses = part.responses
    groups = [
        f"{quoted(name)} ({italic('n')} = {size:,})"
        for name, size in zip(responses.groups.names, part.headcounts, strict=True)
    ]
    grouping = quoted(responses.columns[responses.groups.column].title)
    if responses.groups.overall.is_a_trend:
        return f"Along {grouping} ({italic('n')} = {responses.headcount:,}), no groups were formed."
    if not responses.groups.has_reference:
        return f"By {grouping}, {listing(groups, len(groups))} were each compared with the other groups."
    reference, *focal = groups
    verb = "were each" if len(focal) > 1 else "was"
    return f"By {grouping}, {listing(focal, len(focal))} {verb} compared with the reference group, {reference}."


def _design(result: Outcome, noun: str) -> Iterator[str]:
    """Yield the sentences that say what was examined, in whom, and given what."""
    spec, responses = result.spec, result.responses
    subjects = {finding.subject for finding in result.findings}  # one of several tasks, or else raters
    examined = [name for name in spec.examined if name in subjects] or spec.examined
    what = _titles(result, examined) if len(examined) <= MAX_NAMED else counted(len(examined), noun)
    yield (
        f"Differential item functioning (DIF) in {what} was examined in {responses.headcount:,} respondents with "
        f"dif-widgets {__version__}."
    )
    if is_simulated(responses.data):
        yield "The data were simulated."
    if drops := responses.losses:
        rows, dropped = counted(len(responses.data), "row"), sum(drop.rows for drop in drops)
        yield f"Of {rows} in the data, we left out {dropped:,} for people who {causes(drops)}."
    yield from map(_groups, result.parts.values())
    for option, sentence in ROLES.items():
        if names := spec.named(option):
            yield sentence.format(trait=spec.measured, columns=_titles(result, names))


def for_a_paper(result: Outcome, noun: str, methods: str, results: Sequence[str]) -> list[Block]:
    cited: list[Block] = [_reference(text) for key, text in REFERENCES.items() if f"({key})" in methods]
    return [
        *cautions("Cautions that the paper should also report", result.cautions),
        Heading("Method"),
        Prose.of(" ".join(_design(result, noun))),
        Prose.of(methods),
        Heading("Results"),
        *map(Prose.of, filter(None, results)),
        *([Heading("References"), *cited] if cited else []),
    ]
