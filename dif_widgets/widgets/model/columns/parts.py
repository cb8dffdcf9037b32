"""A test's scales and bundles: those that its names, labels and answers suggest, and edits that keep them sound.

Proposals come from names that start alike (R432Q01, gac_1, Q3a), from labels with one heading (“Algebra: …”), from the
answers, and from any further column of an uploaded file. A name counts once two items have it.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING, Any

from dif_widgets.names import fold
from dif_widgets.options.parts import FEWEST_MEMBERS

if TYPE_CHECKING:
    from dif_widgets.workflows.outcome import Outcome
    from dif_widgets.workflows.screen.item_sets import ItemSet
    from dif_widgets.workflows.screen.outcome import ScreenOutcome

Sets = dict[str, list[str]]  # the items, by the name of their scale or bundle
KINDS = {"scales": "Scale", "bundles": "Bundle"}

_UP_TO_FIRST_NUMBER = re.compile(r"(\D*\d+)\D")  # R432 of R432Q01, and Q3 of Q3a
_BEFORE_LAST_NUMBER = re.compile(r"(.*?)[\W_]*\d+\D*$")  # A of A1, and gac of gac_1
_HEADING = re.compile(r"(.+?)(?::| [-–—] )")  # Algebra of “Algebra: solve for x”


@dataclass(frozen=True)
class Proposal:
    source: str
    sets: Sets


def gathered(set_names: Mapping[str, object]) -> Sets:
    """Return the items by the name that each was given, however it was capitalised. A blank is no name."""
    spelling: dict[str, str] = {}
    sets: Sets = {}
    for item, given in set_names.items():
        if name := " ".join(str(given).split()):
            sets.setdefault(spelling.setdefault(fold(name), name), []).append(item)
    return sets


def large_enough(sets: Mapping[str, Sequence[str]]) -> Sets:
    return {name: list(items) for name, items in sets.items() if len(items) >= FEWEST_MEMBERS}


def membership(sets: Mapping[str, Sequence[str]], items: Sequence[str]) -> dict[str, str]:
    """Return the name of each item's set, which is empty if it has none."""
    names = {fold(item): name for name, members in sets.items() for item in members}
    return {item: names.get(fold(item), "") for item in items}


def _keeping(sets: Mapping[str, Sequence[str]], kept: Callable[[str], bool]) -> Sets:
    return large_enough({name: list(filter(kept, members)) for name, members in sets.items()})


def within(choices: Mapping[str, Any], items: Collection[str]) -> dict[str, Sets | None]:
    """Return the changes that take every other column out of the scales and bundles."""
    known = set(map(fold, items))
    return {kind: _keeping(choices.get(kind, {}), lambda item: fold(item) in known) or None for kind in KINDS}


def _by_stem(texts: Mapping[str, str], pattern: re.Pattern[str]) -> Sets:
    """Return the items by the stem of their text. A stem with which every text starts divides nothing."""
    stems = {item: found[1] for item, text in texts.items() if (found := pattern.match(text))}
    sets = large_enough(gathered(stems))
    return {stem: own for stem, own in sets.items() if not all(text.startswith(stem) for text in texts.values())}


def from_words(labels: Mapping[str, str]) -> Iterator[Proposal]:
    """Yield the sets of items whose names, and then whose labels, start alike. `labels` has every item."""
    names = {item: item for item in labels}
    ways = [_by_stem(names, pattern) for pattern in (_UP_TO_FIRST_NUMBER, _BEFORE_LAST_NUMBER)]
    yield Proposal("From the names", max(ways, key=lambda sets: sum(map(len, sets.values()))))
    yield Proposal("From the labels", _by_stem(labels, _HEADING))


def screens_in(outcome: "Outcome") -> list["ScreenOutcome"]:
    """Return the outcome's screens, of which an audit has one for each grouping."""
    from dif_widgets.workflows.screen.outcome import ScreenOutcome

    return [part for part in outcome.parts.values() if isinstance(part, ScreenOutcome)]


def _numbered(found: Iterable["ItemSet"], word: str, taken: Collection[str] = ()) -> Sets:
    """Name these sets by number. Each group's model finds its own, so one that overlaps an earlier one is skipped."""
    names = (name for number in count(1) if fold(name := f"{word} {number}") not in map(fold, taken))
    sets: Sets = {}
    for one in found:
        if all(set(one.items).isdisjoint(earlier) for earlier in sets.values()):
            sets[next(names)] = list(one.items)
    return large_enough(sets)


def from_answers(screen: "ScreenOutcome") -> Iterator[Proposal]:
    """Yield the scales, and then the parts within them, that the screen found by itself."""
    yield Proposal("Scales found in the answers", _numbered((one for one in screen.scales if one.found), "Scale"))
    parts = (one.bundle for one in screen.bundles if one.bundle.found)
    yield Proposal("Parts found in the answers", _numbered(parts, "Part", [*screen.spec.scales, *screen.spec.bundles]))


def as_a_scale(screen: "ScreenOutcome", part: "ItemSet") -> dict[str, Sets | None]:
    """Return the changes that make a part or a bundle a scale. The other scales stay, even those that were found."""
    spec, members = screen.spec, set(map(fold, part.items))
    scales = spec.scales or _numbered((one for one in screen.scales if one.found), "Scale")
    scales, bundles = (_keeping(sets, lambda item: fold(item) not in members) for sets in (scales, spec.bundles))
    unnamed = part.found or fold(part.name) in map(fold, scales)
    new = _numbered([part], "Scale", scales) if unnamed else {part.name: list(part.items)}
    return {"scales": scales | new, "bundles": bundles or None}
