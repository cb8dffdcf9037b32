import numpy as np
import pandas as pd

import dif_widgets as dw
from dif_widgets.thresholds import DELTA_BOUNDS, SD_BOUNDS


def review_of(items):
    rng = np.random.default_rng(0)
    group = np.arange(3000) % 2
    trait = rng.normal(size=group.size)
    data = pd.DataFrame({"group": group})
    for at in range(10):
        latent = trait + rng.logistic(size=group.size) - (at < 2) * group
        data[f"Q{at}"] = np.digitize(latent, [-1.5, 0, 1.5] if at == 1 else [0])
    result = dw.ItemScreen(items=items, group="group", focal=1).fit(data)
    return next(block for block in result.section("answer").blocks if getattr(block, "name", "") == "review")


def test_a_table_of_deltas_and_sds_also_gives_each_size_in_one_unit():
    mixed = review_of([f"Q{at}" for at in range(10)])
    assert set(mixed.frame["measure"]) == {"ets_delta", "sd_units"}
    smallest = mixed.frame["measure"].map({"ets_delta": DELTA_BOUNDS[0], "sd_units": SD_BOUNDS[0]})
    assert list(mixed.page["Gap"].str.extract(r"\((.*)×\)")[0]) == [f"{x:.1f}" for x in mixed.frame["size"] / smallest]
    assert "twice the smallest gap that matters" in mixed.note

    plain = review_of([f"Q{at}" for at in range(10) if at != 1])
    assert "×" not in plain.page.to_string() + plain.note
