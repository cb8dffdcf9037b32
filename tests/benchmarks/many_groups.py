"""Rates and times with many groups: `python -m tests.benchmarks.many_groups [verdicts|means|pooled|speed] [RUNS]`."""

import sys
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

import dif_widgets as dw


@dataclass(frozen=True)
class Design:
    """Each group has its own `biased` items, all for it or all against it. With `one_sided`, the first has none."""

    sizes: tuple = (1000,) * 12
    items: int = 20
    biased: int = 2
    dif: float = 1.0
    tilt: float = 1.0
    steps: int = 1
    guessing: float = 0.0
    scatter: float = 0.0  # the SD of a further gap on every item
    schools: float = 0.0  # the SD of each school's ability, and of its gap on each item
    booklets: int = 1
    one_sided: bool = False

    def draw(self, rng):
        """Return the data, which cells are biased (groups by items), and the groups' means."""
        count, group = len(self.sizes), np.repeat(range(len(self.sizes)), self.sizes)
        bad = rng.permuted(np.tile(np.arange(self.items) < self.biased, (count, 1)), axis=1)
        bad[0] &= not self.one_sided
        gaps = self.dif * bad * rng.choice([-1, 1], (count, 1)) + rng.normal(0, self.scatter, bad.shape)
        school, means = 30 * group + rng.integers(30, size=group.size), rng.normal(0, 0.4, count)
        by_school = rng.normal(0, self.schools, (30 * count, 1 + self.items))[school]
        trait = means[group] + by_school[:, 0] + rng.normal(0, np.sqrt(1 - self.schools**2), group.size)
        slopes = rng.uniform(1, 1.9, self.items) * np.where(bad, self.tilt, 1)[group]
        level = slopes * (trait[:, None] - rng.normal(0, 0.7, self.items)) + gaps[group] + by_school[:, 1:]
        chances = expit(level[..., None] + 3 * np.linspace(-1, 1, self.steps + 2)[1:-1])
        answers = (rng.random((*level.shape, 1)) < self.guessing + (1 - self.guessing) * chances).sum(axis=2) * 1.0
        answers[(np.arange(self.items) - rng.integers(self.booklets, size=(group.size, 1))) % self.booklets > 1] = (
            np.nan
        )
        data = pd.DataFrame(answers).add_prefix("q")
        return data.assign(group=[f"g{code:02}" for code in group], school=school), bad, means

    def fit(self, data, **options):
        cluster = "school" if self.schools else None
        items = list(data.columns[: self.items])
        return dw.ItemScreen(items=items, group=["group"], cluster=cluster, **options).fit(data).grouping("group")


def cells(findings, bad):
    rows = [(bad[int(one.contrast.level[1:]), int(one.subject[1:])], one.standing.name) for one in findings]
    return pd.DataFrame(rows, columns=["biased", "standing"])


def share(frame, biased, standing):
    own = frame[frame["biased"] == biased]
    return f"{(own['standing'] == standing).mean():.1%}" if len(own) and set(own["standing"]) != {"UNTESTED"} else ""


SMALL = (2000,) * 4 + (150,) * 8
VERDICTS = {
    "No DIF": Design(biased=0),
    "2 items biased in each group": Design(),
    "The same by 0.6 logits": Design(dif=0.6),
    "3 groups": Design((1000,) * 3),
    "4 groups of 2,000 and 8 of 150": Design(SMALL),
    "Slopes halved": Design(dif=0, tilt=0.5),
    "Guessing": Design(guessing=0.2),
    "10 ratings, 1 biased": Design(items=10, biased=1, steps=4),
    "40 items in 5 booklets, 4 biased, groups of 2,500": Design((2500,) * 12, 40, 4, booklets=5),
    "30 schools a group, with `cluster`": Design(schools=0.4),
    "6 items biased in each group, by 0.8": Design(biased=6, dif=0.8),
    "The same in 4 groups": Design((1000,) * 4, biased=6, dif=0.8),
}
PAIR = {"sizes": (900, 600), "one_sided": True}
MEANS = {
    "2 groups, no DIF": Design(biased=0, **PAIR),
    "2 groups, 4 of 20 items biased by 0.8": Design(biased=4, dif=0.8, **PAIR),
    "2 groups, 4 of 12 items biased by 0.5": Design(items=12, biased=4, dif=0.5, **PAIR),
    "2 groups of 3,000, every gap scattered by 0.5": Design((3000,) * 2, biased=0, scatter=0.5),
    "2 groups, 30 schools each, with `cluster`": Design(biased=0, schools=0.4, **PAIR),
    "12 groups, 2 items biased in each": Design(),
    "12 groups, 6 items biased in each by 0.8": Design(biased=6, dif=0.8),
    "Not assumed: 2 groups, 11 of 20 items biased by 0.8": Design(biased=11, dif=0.8, **PAIR),
}


def verdicts(runs):
    print("| Design | Fair flagged | Biased flagged | Biased cleared | Undecided | MH: fair | MH: biased |")
    for seed, (name, design) in enumerate(VERDICTS.items()):
        together, apart, classical = [], [], []
        for data, bad, _ in map(design.draw, np.random.default_rng(seed).spawn(runs)):
            together.append(cells(design.fit(data, compare="all").outcome.findings, bad))
            against_one = design.fit(data, methods=["mh"]).outcome
            apart.append(cells(against_one.findings, bad))
            classical.append(cells(against_one.by_method["mh"], bad))
        ours, pairs, theirs = map(pd.concat, (together, apart, classical))
        undecided = f"{(ours['standing'] == 'UNDECIDED').mean():.0%} ({(pairs['standing'] == 'UNDECIDED').mean():.0%})"
        own = [share(ours, False, "FLAGGED"), share(ours, True, "FLAGGED"), share(ours, True, "CLEAR"), undecided]
        print("|", " | ".join([name, *own, share(theirs, False, "FLAGGED"), share(theirs, True, "FLAGGED")]), "|")


def means(runs):
    print("| Design | Coverage | Width | Error | Error ignoring DIF |")
    for seed, (name, design) in enumerate(MEANS.items()):
        parts, pair = [], len(design.sizes) == 2
        for data, _, truth in map(design.draw, np.random.default_rng(seed).spawn(runs * (6 if pair else 1))):
            table = design.fit(data, **({"methods": []} if pair else {"compare": "all"})).table("group_means")
            parts.append(table.assign(truth=truth - (truth[0] if pair else truth.mean()))[int(pair) :])
        rows = pd.concat(parts)
        covered = rows["truth"].between(rows["ci_low"], rows["ci_high"]).mean()
        errors = [np.sqrt(((rows[own] - rows["truth"]) ** 2).mean()) for own in ("mean", "mean_ignoring_dif")]
        width = (rows["ci_high"] - rows["ci_low"]).median()
        print(f"| {name} | {covered:.0%} | {width:.2f} | {errors[0]:.3f} | {errors[1]:.3f} |")


def pooled(runs):
    """The small groups' errors, and what clearing every gap with under a 5% chance of mattering would do."""
    for name, design in {
        "2 biased in each": Design(SMALL, dif=-0.7),
        "1 of 60 biased": Design(SMALL, 60, 1, -0.6),
    }.items():
        parts = []
        for data, bad, _ in map(design.draw, np.random.default_rng(0).spawn(runs)):
            table = design.fit(data, compare="all").table("pooled")
            group, item = (table[own].str[1:].astype(int) for own in ("focal", "item"))
            parts.append(table.assign(biased=bad[group, item])[group >= 4])
        rows = pd.concat(parts)
        truth = 2.35 * abs(design.dif) * rows["biased"] * np.sign(rows["estimate"])
        errors = [np.sqrt(((rows[own] - truth) ** 2).mean()) for own in ("estimate", "pooled")]
        cleared = (rows["chance_matters"][rows["biased"]] < 0.05).mean()
        print(
            f"{name}: error {errors[0]:.2f} delta, pooled {errors[1]:.2f}; {rows['chance_matters'].mean():.1%} said to "
            f"matter, {rows['biased'].mean():.1%} do; pooling would clear {cleared:.0%} of those"
        )


def speed(runs):
    for count in (15, 30, 60):
        design = Design((1000,) * count, 30, 3)
        data, times = design.draw(np.random.default_rng(0))[0], []
        for options in ({"compare": "all"}, {}):
            own = []
            for _ in range(min(runs, 3)):
                start = time.process_time()
                design.fit(data, **options)
                own.append(time.process_time() - start)
            times.append(min(own))
        print(f"{count} groups: {times[0]:.2f} s together, {times[1]:.2f} s pair by pair")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (verdicts, means, pooled, speed)}
    for name in sys.argv[1:2] or parts:
        parts[name](int(sys.argv[2]) if sys.argv[2:] else 30)
