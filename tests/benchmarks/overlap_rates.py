"""How often an audit blames the wrong one of two related groupings: `python -m tests.benchmarks.overlap_rates`.

The first item is a logit harder for learners of the language. Sex has no DIF of its own, but goes with the language.
"""

import numpy as np
import pandas as pd

import dif_widgets as dw

RUNS, ITEMS = 300, 15
DESIGNS = {  # people, the share of learners among girls and among boys, and how much weaker learners are
    "Strongly related": (4000, 0.75, 0.15, 0.0),
    "Strongly related, with a gap of 1 SD": (4000, 0.75, 0.15, 1.0),
    "Nearly the same groups, with that gap": (2000, 0.93, 0.05, 1.0),
}


def overlap(rng, people, girls, boys, gap):
    girl = rng.random(people) < 0.45
    learner = rng.random(people) < np.where(girl, girls, boys)
    ability = rng.normal(size=people) - gap * learner
    logits = rng.uniform(0.9, 1.8, ITEMS) * (ability[:, None] - rng.normal(-0.3, 0.7, ITEMS))
    logits[:, 0] -= learner
    answers = pd.DataFrame((logits + rng.logistic(size=logits.shape) > 0) * 1).add_prefix("Q")
    spec = dw.ItemScreen(items=list(answers), group=["girl", "learner"], methods=[])
    result = spec.fit(answers.assign(girl=girl * 1, learner=learner * 1))
    return {one.group: one.remains for one in result.outcome.overlaps if one.item == "Q0"}


if __name__ == "__main__":
    print("| Design | Both flagged | Of those: the true gap remains | The false one remains |\n|---|--:|--:|--:|")
    for name, settings in DESIGNS.items():
        runs = pd.DataFrame([overlap(rng, *settings) for rng in np.random.default_rng(2027).spawn(RUNS)]).dropna()
        print(f"| {name} | {len(runs)} of {RUNS} | {runs['learner'].mean():.1%} | {runs['girl'].mean():.1%} |")
