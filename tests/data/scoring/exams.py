"""A simulated multiple-choice exam."""

import numpy as np
import pandas as pd

import dif_widgets as dw
from dif_widgets.data.checks.stage import checked_responses

KEY = {f"Q{at}": answer for at, answer in enumerate("BCADCBDABCCB", start=1)}
ITEMS = list(KEY)


def exam(people=1200, lure=0.0, dif=0.0, gap=0.7, difficulty=0.0, seed=1):
    """On Q3, `dif` makes every wrong option likelier for women, and `lure` only option C."""
    rng = np.random.default_rng(seed)
    focal = np.arange(people) % 5 < 2
    trait, data = rng.normal(-gap * focal), {"id": np.arange(people) + 1000, "sex": np.where(focal, "F", "M")}
    for at, (item, answer) in enumerate(KEY.items()):
        utility = rng.gumbel(size=(people, 4))
        utility[:, "ABCD".index(answer)] += 1.4 * trait + 2.2 - at / 8 - difficulty - dif * focal * (item == "Q3")
        utility[:, 2] += lure * focal * (item == "Q3")
        data[item] = np.array(list("ABCD"))[utility.argmax(axis=1)]
    return pd.DataFrame(data)


def numbered(data):
    return data.assign(**{item: data[item].map("_ABCD".index) for item in ITEMS})


def by_hand(data):
    return data.assign(**{item: 1 * (data[item] == answer) for item, answer in KEY.items()})


def screen(**changes):
    return dw.ItemScreen(**{"items": ITEMS, "group": "sex", "focal": "F", "key": KEY} | changes)


def scores(data, **changes):
    """People by items, with NaN for what is missing."""
    responses = checked_responses(screen(**changes), data)
    columns = {item.name: np.where(item.answered, item.points, np.nan) for item in responses.items}
    return pd.DataFrame(columns, index=responses.rows)
