"""A pseudo-random order that depends on the rows' contents and a seed, never on their position."""

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Ints, Keys, number


def _scramble(state: np.ndarray) -> np.ndarray:
    """Apply the output function of SplitMix64."""
    state = (state ^ (state >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> 27)) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> 31)


def seeded_order(columns: list[Keys], seed: int) -> Ints:
    """Return the rows in a pseudo-random order. Ranks stand in for values, so a change of units leaves it alone."""
    state = _scramble(np.full(columns[0].size, seed % 2**64, dtype=np.uint64))
    for column in columns:
        still_working()
        state = _scramble(state + number(column).astype(np.uint64) + np.uint64(1))
    # Identical rows are numbered, or they would stay together and be matched or left out as one.
    order = np.argsort(state)
    twins = Blocks(state[order])
    repeat = (np.arange(order.size) - twins.spread(twins.starts)).astype(np.uint64)
    return order[np.argsort(_scramble(state[order] + repeat))]
