"""Doubts about the answer key. It is never changed, since only the test's authors know the right answers."""

from itertools import compress

import numpy as np

from dif_widgets.data.columns.levels import BLANK
from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.keys import Key, chosen
from dif_widgets.errors import listing, quoted
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.classical.item_analysis import correlation, effective_size
from dif_widgets.thresholds import FEWEST_TO_DOUBT_A_KEY, MISKEY_Z

from .item_analysis import item_scores

MAX_NAMED = 8


def key_cautions(responses: Responses) -> list[Note]:
    if not responses.keys:
        return []
    if text := _whole_key(responses):
        return [Note(text, Topic.SCORING, serious=True)]
    scores, doubts = item_scores(responses), {}
    for index, item in enumerate(responses.items):
        if item.keyed and (doubt := _doubt(responses, responses.keys[item.name], *scores.rest(index))):
            doubts[item.name] = doubt
    if not doubts:
        return []
    each = [f"{quoted(name)} is possibly miskeyed: {doubt}." for name, doubt in doubts.items()]
    if len(each) > MAX_NAMED:
        each[MAX_NAMED:] = [f"The same goes for {listing(map(quoted, list(doubts)[MAX_NAMED:]), 30)}."]
    text = f"{' '.join(each)} The key was used as given, so check it before relying on the result."
    return [Note(text, Topic.SCORING, serious=True)]


def _whole_key(responses: Responses) -> str:
    """Return a caution if most of the key seems wrong.

    The other items then do not show who is able, and no single item stands out.
    """
    keys = [key for key in responses.keys.values() if key.options.counts.any()]
    popular = sum(np.bincount(chosen(key, responses.rows)[0] - BLANK, minlength=2)[1:].argmax() == 0 for key in keys)
    if len(keys) < FEWEST_TO_DOUBT_A_KEY or 2 * popular >= len(keys):
        return ""
    return (
        f"The test is possibly miskeyed: the key is the commonest answer on only {popular} of {len(keys)} items. "
        "Unless the test is very hard, the key may be out of step with the items, or belong to another form."
    )


def _doubt(responses: Responses, key: Key, rest: Floats, weights: Floats) -> str:
    """Return any doubt about a key, from each option's correlation with the rest among those who chose one."""
    codes, names = chosen(key, responses.rows)
    weights = weights * (codes != BLANK)
    counts = np.bincount(codes[weights > 0], minlength=len(names))
    if counts.sum() < MIN_SHOWN:
        return ""
    rivals = list(compress(range(1, len(names)), counts[1:] >= MIN_SHOWN))
    root = np.sqrt(effective_size(weights))
    z = {code: np.nan_to_num(correlation(codes == code, rest, weights)) * root for code in (0, *rivals)}
    best = max(rivals, key=z.__getitem__, default=0)
    # The difference of two z's has an SD of at most 2.
    outdone = z[best] > MISKEY_Z and (z[best] - z[0]) / 2 > MISKEY_Z
    if counts[0] and not (outdone or z[0] < -MISKEY_Z):
        return ""
    own = f"its key is {quoted(key.name)}, " + ("but" if counts[0] else "which nobody chose, and")
    if best and z[best] > 0:
        return f"{own} people who did well on the rest tended to choose {quoted(names[best])}"
    return f"{own} it runs against the rest" if counts[0] else f"nobody chose its key, {quoted(key.name)}"
