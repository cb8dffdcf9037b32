"""How far each item's answers lie from its fitted curves, as the root mean square deviation (RMSD).

People are spread over the trait by their posteriors. At each level, the share who gave an answer is set against the
model's chance of it. The squared differences are averaged over the people who answered, and over the item's answers.
It needs no complete rows, so it suits booklets and blanks.
"""

import numpy as np

from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.latent.irt.form import Form
from dif_widgets.stats.latent.irt.parted_likelihood import likelihood_of

TINY = 1e-200


def rmsd(form: Form, parameters: Floats) -> Floats:
    """Return the RMSD of categorical items, as groups by items, with NaN where nobody answered."""
    answers, tables = form.answers, form.tables(parameters)
    counts = np.zeros_like(tables.log)
    for block, stored, posterior in likelihood_of(form).item_posteriors(tables):
        counts[block.group, block.features] += block.expansion @ (stored @ (posterior * block.weights).T)
    counts = np.maximum(counts[:, :-1], 0)
    people = np.add.reduceat(counts, answers.first_feature, axis=1)
    at_level = np.repeat(people, answers.widths, axis=1)
    squares = (at_level * (counts / (at_level + TINY) - np.exp(tables.log[:, :-1])) ** 2).sum(axis=2)
    answered = np.where(people.any(axis=2), people.sum(axis=2), np.nan)
    return np.sqrt(np.add.reduceat(squares, answers.first_feature, axis=1) / answers.widths / answered)
