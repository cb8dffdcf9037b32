"""Which sections a result has, and their order."""

from collections.abc import Callable, Iterator

from ..analysis.result import Result
from .blocks import Block, Heading, Section
from .sections import answer, clusters, comparison, data, matching, method, models, sensitivity
from .wording import Subject, subjects

Builder = Callable[[Result], list[Block]]


def _each_item(build: Callable[[Subject], list[Block]]) -> Builder:
    def blocks(result: Result) -> list[Block]:
        parts = subjects(result)
        return [
            block for part in parts for block in [*[Heading(part.analysis.item.title)] * bool(parts[1:]), *build(part)]
        ]

    return blocks


def builders(result: Result) -> dict[str, tuple[str, Builder]]:
    """By name: each section's title, and what makes its blocks."""
    stage_one: dict[str, tuple[str, Builder]] = {}
    last = {"clusters": ("Differences between clusters", _each_item(clusters.clusters))}
    if matched := result.matching:
        stage_one = {
            "covariates": ("Covariates", lambda result: matching.covariates(matched.study)),
            "matching": ("Matching", lambda result: matching.matchings(matched)),
        }
        last = {"sensitivity": ("Sensitivity to hidden bias", _each_item(sensitivity.sensitivity))}
    return {
        "answer": ("The answer", answer.answer),
        "data": ("Data", data.data),
        "method": ("Method", method.method),
        **stage_one,
        "models": ("The published model series", _each_item(models.models)),
        "tests": ("The test behind the verdict", _each_item(comparison.comparison)),
        **last,
        "limits": ("Limits", method.limits),
        "reproduce": ("Repeating this analysis", method.reproduce),
    }


def outline(result: Result) -> Iterator[Section]:
    return (Section(name, title, build(result)) for name, (title, build) in builders(result).items())


def title_of(result: Result) -> str:
    parts = subjects(result)
    items = f"{len(parts)} tasks" if parts[1:] else parts[0].analysis.item.title
    return f"DIF report: {items}, by {result.analysed.columns[result.spec.group].title}"
