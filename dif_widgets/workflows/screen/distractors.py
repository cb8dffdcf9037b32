"""Which options each group chooses at equal ability. Only aggregates leave this module.

This is the standardization of Dorans, Schmitt and Bleistein (1992), with the model's ability in place of a total:
each person is shared out over the abilities by their posterior, and the reference group's choices at each ability are
averaged over the focal group's abilities.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dif_widgets.data.columns.levels import BLANK
from dif_widgets.data.disclosure import MIN_SHOWN, shown
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.keys import chosen
from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.latent.irt.parted_likelihood import likelihood_of

from .calibrated.fitted import FittedModel

COLUMNS = [
    "item",
    "focal",
    "option",
    "role",
    "focal_share",
    "reference_share",
    "reference_matched",
    "gap",
    "stands_out",
]
RIGHT, WRONG, NO_ANSWER, POOLED = "key", "wrong", "blank", "pooled"
MAX_OPTIONS = 10  # an item that is answered in writing has hundreds


@dataclass(frozen=True, kw_only=True)
class _Choices:
    """An item's responses, with the rare ones pooled. The key comes first."""

    codes: Ints  # BLANK for those who do not count on this item
    names: list[str]
    roles: list[str]

    @classmethod
    def of(cls, responses: Responses, item_index: int) -> "_Choices | None":
        """Return an item's choices, or None if even the split into right and wrong would describe too few people."""
        item = responses.items[item_index]
        codes, names = chosen(responses.keys[item.name], responses.rows)
        codes = np.where(item.answered & (codes == BLANK), len(names), codes)
        names, roles = [*names, "No answer"], [RIGHT, *[WRONG] * (len(names) - 1), NO_ANSWER]
        counts = np.array(
            [
                np.bincount(codes[item.answered & (responses.groups.codes == group)], minlength=len(names))
                for group in (0, 1)
            ]
        )
        if min(counts[:, 0].min(), counts[:, 1:].sum(axis=1).min()) < MIN_SHOWN:
            return None
        alone = np.r_[True, _standing_alone(counts[:, 1:])]
        pooled = np.where(alone, np.cumsum(alone) - 1, alone.sum())
        kept = np.flatnonzero(alone).tolist()
        names, roles = [names[at] for at in kept], [roles[at] for at in kept]
        if counts[:, ~alone].any():
            names, roles = [*names, "Any other"], [*roles, POOLED]
        return cls(codes=np.where(codes == BLANK, BLANK, pooled[codes]), names=names, roles=roles)


def _standing_alone(counts: Ints) -> Bools:
    """Say which wrong answers are shown on their own, from their counts as groups by answers.

    The rarest are pooled until the pool, too, holds none or enough of each group.
    """
    alone = shown(counts[0]) & shown(counts[1])
    order = np.argsort(counts.sum(axis=0), kind="stable")
    alone[order[:-MAX_OPTIONS]] = False
    for rarest in order:
        pool = counts[:, ~alone].sum(axis=1)
        if not ((pool > 0) & (pool < MIN_SHOWN)).any():
            break
        alone[rarest] = False
    return alone


def _option_counts(model: FittedModel, choices: dict[int, _Choices]) -> dict[int, Floats]:
    """Return each item's weighted count of people as groups by options by abilities, by model index."""
    joint, sides = model.measured.joint, model.measured.responses.groups.codes
    fit = joint.stage.fit if joint else model.comparison.fit
    nodes = fit.form.trait.nodes.size
    counts: dict[int, Floats] = {
        model_index: np.zeros((2, len(own.names), nodes)) for model_index, own in choices.items()
    }
    for block, _, posterior in likelihood_of(fit.form).item_posteriors(fit.form.tables(fit.parameters)):
        weighted = (posterior * block.weights).T
        for model_index in choices.keys() & set(block.items.tolist()):
            chose = choices[model_index].codes[block.people] == np.arange(len(choices[model_index].names))[:, None]
            counts[model_index][sides[block.people[0]]] += chose @ weighted
    return counts


def _stands_out(focal: Floats, matched: Floats, wrong: Floats, alpha: float) -> Bools:
    """Say whether each option's part of the wrong answers differs between the groups. `wrong` counts each group's.

    An item that is merely harder for one group raises all its wrong options in proportion. The test compares two
    proportions, with Bonferroni's adjustment for the number of options.
    """
    parts = np.array([matched / matched.sum(), focal / focal.sum()])
    pooled = wrong @ parts / wrong.sum()
    errors = np.sqrt(np.maximum(pooled * (1 - pooled), 1e-12) * (1 / wrong).sum())
    # The option must move the same way as the wrong answers do together.
    return (parts[1] - parts[0]) * np.sign(focal.sum() - matched.sum()) / errors > -ndtri(alpha / 2 / focal.size)


def _rows(model: FittedModel, alpha: float) -> Iterator[pd.DataFrame]:
    measured, responses = model.measured, model.measured.responses
    choices = {
        measured.model_indices[item_index]: own
        for item_index, item in enumerate(responses.items)
        if item.keyed and not measured.obstacles[item_index] and item_index in measured.model_indices
        if (own := _Choices.of(responses, item_index))
    }
    for model_index, counts in _option_counts(model, choices).items():
        people = counts.sum(axis=1)
        reference, focal = counts.sum(axis=2) / people.sum(axis=1, keepdims=True)
        matched = (counts[0] / people[0]) @ (people[1] / people[1].sum())
        standing = _stands_out(focal[1:], matched[1:], counts[:, 1:].sum(axis=(1, 2)), alpha)
        yield pd.DataFrame(
            {
                "item": responses.items[measured.item_indices[model_index]].name,
                "focal": measured.contrast.level,
                "option": choices[model_index].names,
                "role": choices[model_index].roles,
                "focal_share": focal,
                "reference_share": reference,
                "reference_matched": matched,
                "gap": focal - matched,
                "stands_out": np.r_[False, standing],
            }
        )


def option_table(models: list[FittedModel], alpha: float) -> pd.DataFrame:
    """Return a row for each focal group, keyed item and option."""
    frames = [frame for model in models for frame in _rows(model, alpha)]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=COLUMNS)
