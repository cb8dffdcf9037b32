"""Cautions for when so many people were dropped that the verdict may not speak for their group."""

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.people.ledger import Loss, causes
from dif_widgets.data.responses import Responses
from dif_widgets.errors import listing, quoted
from dif_widgets.thresholds import HEAVY_LOSS, LOPSIDED_LOSS


def loss_notes(responses: Responses) -> list[Note]:
    """Return cautions about a heavy or uneven loss of people.

    People in a group that the user chose to leave out are no loss, and nor are a person's further rows.
    """
    drops = [drop for drop in responses.losses if drop.cause != Loss.NO_GROUP]
    groups = responses.groups
    lost = np.array([drop.by_group for drop in drops]).reshape(-1, len(groups.names)).sum(axis=0)
    shares, notes = lost / (lost + groups.sizes), []
    lopsided = np.abs(shares - shares[0]).max() > LOPSIDED_LOSS
    if lopsided or shares.max() > HEAVY_LOSS:
        each = listing(f"{share:.0%} of {quoted(name)}" for name, share in zip(groups.names, shares, strict=True))
        text = (
            f"{each} were left out, because they {causes([drop for drop in drops if any(drop.by_group)])}. "
            "The result describes only the people who remain."
        )
        if lopsided:
            text += " An uneven loss can itself create a gap or hide one."
        notes.append(Note(text, Topic.DATA, serious=True))
    ungrouped = sum(drop.rows for drop in drops if drop.column == groups.column)
    if (share := ungrouped / (ungrouped + lost.sum() + responses.size)) > HEAVY_LOSS:
        text = (
            f"{share:.0%} of the people were left out, because {quoted(groups.column)} does not say which group they "
            "are in."
        )
        notes.append(Note(text, Topic.DATA, serious=True))
    return notes
