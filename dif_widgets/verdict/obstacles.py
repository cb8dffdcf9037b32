"""Reasons why an item cannot be tested that are plain before any model is fitted."""

from collections.abc import Mapping

import numpy as np

from dif_widgets.data.people.groups import Groups
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import counted, quoted
from dif_widgets.stats.arrays import Floats, Ints, Keys
from dif_widgets.thresholds import MIN_GROUP


def obstacle(item: Item, groups: Groups, focal: int, ability: Floats | None = None, counts: Ints | None = None) -> str:
    """Return why the focal group of this code cannot be compared with the reference, or "" if it can."""
    members = {groups.names[code]: np.flatnonzero((groups.codes == code) & item.answered) for code in (0, focal)}
    return obstacle_among(item, members, ability, counts)


def obstacle_among(
    item: Item, members: Mapping[str, Ints], ability: Floats | None = None, counts: Ints | None = None
) -> str:
    """Return why an item cannot be tested in these groups, or "".

    `members` selects those of each who answered it. `counts` says how many people each row stands for, if not one.
    """
    answers = {name: item.values[own] for name, own in members.items()}
    for name, own in members.items():
        if (size := own.size if counts is None else int(counts[own].sum())) < MIN_GROUP:
            some = f"Only {counted(size, 'member')}" if size else "No member"
            return f"{some} of {quoted(name)} answered it; at least {MIN_GROUP} are needed."
    alike = min(map(np.min, answers.values())) == max(map(np.max, answers.values()))
    if alike and (len(answers) > 1 or not item.varies):
        return "Everyone gave the same answer."
    if not item.categorical:
        return ""
    for name, given in answers.items():
        if given.min() == given.max():
            return (
                f"Separation: every member of {quoted(name)} gave the answer {quoted(item.categories[given[0]])}, so "
                "the size of the group difference cannot be estimated. Look at the item directly."
            )
        if ability is not None and any(_sorts(sign * ability[members[name]], given) for sign in (1, -1)):
            return (
                f"Separation: in {quoted(name)}, the score that is held equal predicts every answer perfectly, so no "
                "curve can be estimated. Check that the score is not made from this item alone."
            )
    return ""


def _sorts(scores: Floats, answers: Keys) -> bool:
    """Return whether no one has a higher score than anyone who gave a higher answer."""
    cuts = range(answers.min(), answers.max())
    return all(scores[answers <= cut].max() <= scores[answers > cut].min() for cut in cuts)
