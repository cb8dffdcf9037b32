"""Verdicts on simulated ability scores that mislead: `python -m tests.benchmarks.ability_scores [RUNS]`."""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

import dif_widgets as dw

SHAPES = {
    "exponential": lambda rng, size: rng.exponential(size=size),
    "gamma": lambda rng, size: rng.gamma(2, size=size),
    "lognormal": lambda rng, size: rng.lognormal(0, 0.8, size),
}


def skewed_trait(rng, shape="exponential", kind="binary", dif=0.0, tilt=0.0, people=20_000):
    """Return a survey with one score, whose true reliability of 0.8 is stated. The groups are 0.6 SDs apart."""
    group, cluster = rng.binomial(1, 0.45, people), rng.integers(30, size=people)
    trait = SHAPES[shape](rng, people)
    trait = (trait - trait.mean()) / trait.std() - 0.6 * group
    level = 1.5 * trait + group * (dif + tilt * trait) + rng.normal(0, 0.3, 30)[cluster] + rng.uniform(-1, 1)
    answer = rng.binomial(1, expit(level)) if kind == "binary" else rng.normal(level)
    data = pd.DataFrame({"answer": answer, "group": group, "cluster": cluster})
    spec = dw.MultilevelDIF(item="answer", group="group", focal=1, ability="score", cluster="cluster", reliability=0.8)
    return spec, data.assign(score=rng.normal(trait, trait.std() / 2))


def reading_task(rng, lead=0.5, dif=0.0, shared=0.5, people=3000):
    """Return a reading task with one reading score and two in maths. The focal group leads in reading alone.

    With `shared=0` the task owes nothing to reading, and that score is simply unfair.
    """
    group, general = rng.binomial(1, 0.5, people), rng.normal(size=people)
    reading = rng.normal(lead * group)
    data = pd.DataFrame({"group": group, "town": rng.integers(2, size=people), "school": rng.integers(30, size=people)})
    data["task"] = rng.normal(general + shared * reading + dif * group, 0.5)
    data["reading"] = rng.normal(general + 0.5 * reading, 0.5)
    data[["algebra", "geometry"]] = rng.normal(general[:, None], 0.5, (people, 2))
    scores = ["reading", "algebra", "geometry"]
    return dw.PropensityDIF(item="task", group="group", focal=1, ability=scores, covariates=["town"]), data


def no_measure(rng, correlation=0.1, people=2000):
    """Return a fair item whose groups are 0.8 SDs apart, and a column that hardly goes with their ability."""
    group, cluster = rng.binomial(1, 0.4, people), rng.integers(30, size=people)
    own = rng.normal(size=people)
    data = pd.DataFrame({"group": group, "cluster": cluster, "number": rng.normal(correlation * own)})
    spec = dw.MultilevelDIF(item="answer", group="group", focal=1, ability="number", cluster="cluster")
    return spec, data.assign(answer=rng.binomial(1, expit(1.5 * (own - 0.8 * group))))


DESIGNS = {
    "Exponential trait, yes/no item": (skewed_trait, {}),
    "Exponential trait, continuous item": (skewed_trait, {"kind": "continuous"}),
    "Gamma trait, yes/no item": (skewed_trait, {"shape": "gamma"}),
    "Gamma trait, continuous item": (skewed_trait, {"shape": "gamma", "kind": "continuous"}),
    "Lognormal trait, yes/no item": (skewed_trait, {"shape": "lognormal"}),
    "Exponential trait, DIF of 0.4 logits": (skewed_trait, {"dif": -0.4}),
    "Exponential trait, slope a third lower": (skewed_trait, {"tilt": -0.5}),
    "The groups differ in reading, which the task needs": (reading_task, {}),
    "They do not differ in reading": (reading_task, {"lead": 0}),
    "They differ in reading, which the task does not need": (reading_task, {"shared": 0}),
    "They differ in reading, and the task has DIF of 0.6 points": (reading_task, {"dif": -0.6}),
    "Ability is noise": (no_measure, {"correlation": 0}),
    "Ability is noise, 200 people": (no_measure, {"correlation": 0, "people": 200}),
    "Ability correlates 0.2 with the trait": (no_measure, {"correlation": 0.2}),
    "Ability correlates 0.45 with the trait": (no_measure, {"correlation": 0.5}),
}


if __name__ == "__main__":
    print("| Design | Flagged | Inconclusive | Negligible |\n|---|--:|--:|--:|")
    for seed, (name, (design, settings)) in enumerate(DESIGNS.items()):
        studies = (design(rng, **settings) for rng in np.random.default_rng(seed).spawn(int([*sys.argv, 100][1])))
        verdicts = pd.concat(spec.fit(data).verdicts for spec, data in studies)
        found = (
            verdicts["dif"].isin(["uniform", "nonuniform"]),
            verdicts["dif"] == "inconclusive",
            verdicts["magnitude"] == "negligible",
        )
        print(f"| {name} | {' | '.join(f'{one.mean():.1%}' for one in found)} |", flush=True)
