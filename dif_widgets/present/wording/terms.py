"""How a report speaks of the trait, the people and their groups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import counted, listing, quoted
from dif_widgets.options.trait import TraitWord
from dif_widgets.workflows.outcome import Outcome


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """How a workflow speaks of what it holds equal. An audit borrows its workflow's."""

    trait: str  # as in “at low ability”
    treat_differently: str  # what the things examined would do, if they had DIF
    peers: str  # whom a group's scores are set against, as in “lower than ... in the other group”
    why: str  # a plain difference between the groups is not the question
    review: str  # what to do about a flag; {} is the plural of the things examined
    not_proof: str  # of bias, where something is flagged
    not_proof_of_fairness: str = ""  # where nothing is


def about_people(trait: TraitWord) -> Vocabulary:
    """Return the terms of a workflow that compares people who are equal in the trait."""
    return Vocabulary(
        trait=trait.name,
        treat_differently=f"treat {trait.peers} differently",
        peers=trait.peers,
        why=(
            f"Groups can really differ in {trait}, and a fair item will show that. So a plain difference in results is "
            f"not the question. The question is whether a difference remains between people who are {trait.alike}."
        ),
        review="Have subject experts review the listed {}, from the top.",
        not_proof=(
            f"DIF is not proof of bias. It shows that something besides the measured {trait} affects the answers; "
            "whether that something is unfair is a question for people who know the subject."
        ),
        not_proof_of_fairness=(
            f"DIF is not proof of bias, and its absence is not proof of fairness: a bias that the measure of {trait} "
            "shares would not show here."
        ),
    )


def several_groups(result: Outcome) -> bool:
    return len(result.responses.groups.focal_levels) > 1


def who_counts(responses: Responses) -> str:
    """Return the number of people in words, with how many of them were seen more than once."""
    people = counted(responses.headcount, "person", "people")
    if responses.people is None or not responses.spec.named("occasion"):
        return people
    again = int((np.bincount(responses.people) > 1).sum())
    return f"{people}, {'all' if again == responses.headcount else f'{again:,}'} of whom answered more than once"


def background_of(result: Outcome) -> str:
    """Return the titles of the covariates, in quotes."""
    return listing((quoted(result.responses.columns[name].title) for name in result.spec.named("covariates")), 8)


def matched_on(result: Outcome) -> str:
    """Return the sentence, with a space before it, that says what a screen's groups were matched on, if anything."""
    matched = result.spec.named("items") and result.spec.named("covariates")
    return f" The groups were first matched on {background_of(result)}." if matched else ""


def name_and_title(item: Item) -> str:
    return item.name if item.title == item.name else f"{item.name} ({item.title})"


def group_sizes(names: Sequence[str], sizes: Iterable[int]) -> str:
    return listing(f"{size:,} in {quoted(name)}" for name, size in zip(names, sizes, strict=True))


def by_reason(reasons_and_names: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Return the names that share each reason, quoted."""
    names: dict[str, list[str]] = {}
    for reason, name in reasons_and_names:
        names.setdefault(reason, []).append(quoted(name))
    return names
