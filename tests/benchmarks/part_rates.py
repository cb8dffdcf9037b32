"""Verdicts on simulated tests that have parts: `python -m tests.benchmarks.part_rates [RUNS] [PART OF A NAME]`."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

import dif_widgets as dw

STEPS = np.array([1.8, 0.6, -0.6, -1.8])


@dataclass(frozen=True)
class Parted:
    """The last part's own trait is lower by `shift` in the focal group. The `biased` items are chosen at random."""

    people: int = 3000
    sizes: Sequence[int] = (20, 10)
    spreads: Sequence[float] = (0.55, 0.55)  # the SD of each part's own trait, beside a general one's 1
    shift: float = 0.5
    gap: float = 0
    biased: int = 2
    dif: float = -0.8
    scatter: float = 0  # the SD of a further gap in every item, in logits
    ratings: bool = False
    guessing: float = 0
    booklets: int = 1
    agreeing: tuple[float, float] = (0, 0)  # the focal group's extra tendency to agree, and everyone's SD in it
    given: str = ""

    @property
    def part(self):
        return np.repeat(range(len(self.sizes)), self.sizes)

    def draw(self, rng):
        """Return the answers, the biased items, and what all gaps truly add to a focal member's total."""
        count, focal = self.part.size, rng.random((self.people, 1)) < 0.45
        traits = (
            rng.normal(-self.gap * focal)
            + (rng.normal(size=(self.people, len(self.sizes))) * self.spreads)[:, self.part]
        )
        slopes, biased = rng.uniform(1, 1.9, count), np.isin(range(count), rng.choice(count, self.biased, False))
        wording = np.where((np.arange(count) % 3 == 0) & any(self.agreeing), -1, 1)
        fair = slopes * (traits - rng.normal(-0.4 * self.gap, 0.7, count))
        fair += wording * rng.normal(0, self.agreeing[1], (self.people, 1))
        gaps = self.dif * biased + rng.normal(0, self.scatter, count) + self.agreeing[0] * wording
        gaps -= self.shift * slopes * (self.part == self.part[-1])
        without, chances = (
            self.guessing + (1 - self.guessing) * expit(own[..., None] + (STEPS if self.ratings else 0))
            for own in (fair, fair + focal * gaps)
        )
        answers = (rng.random((self.people, count, 1)) < chances).sum(axis=2)
        asked = (np.arange(count) - rng.integers(self.booklets, size=(self.people, 1))) % self.booklets <= 2
        data = pd.DataFrame(np.where(wording < 0, STEPS.size - answers, answers)).where(asked).add_prefix("q")
        effect = ((chances - without).sum(axis=2) * asked)[focal[:, 0]].sum(axis=1).mean()
        return data.assign(group=focal[:, 0] * 1), biased, effect

    def spec(self, **options):
        names = np.array([f"q{place}" for place in range(self.part.size)])
        if self.given:
            named = {f"part {at}": names[self.part == at] for at, spread in enumerate(self.spreads) if spread}
            options = {self.given: named} | options
        return dw.ItemScreen(**{"items": names, "group": "group", "focal": 1, "methods": ["mh"]} | options)

    def rates(self, runs, seed):
        rows = []
        for rng in np.random.default_rng(seed).spawn(runs):
            data, biased, effect = self.draw(rng)
            outcome = self.spec().fit(data).outcome
            own, classical = (
                np.array([one.flagged for one in outcome.by_method[name]]) for name in ("calibrated", "mh")
            )
            low, high = outcome.impact.loc[0, ["net_low", "net_high"]]
            # Agreeing moves every item, and a scale's own trait is no DIF, so neither has one true effect.
            known = np.isfinite(low) and self.given != "scales" and not any(self.agreeing)
            shares = [
                own[~biased],
                own[biased],
                *([classical[~biased], classical[biased]] if self.booklets == 1 else [[], []]),
            ]
            shares += [[bool(outcome.flagged_bundles)], [low <= effect <= high] if known else []]
            rows.append([np.mean(share) if len(share) else np.nan for share in shares])
        return [f"{share:.1%}" if np.isfinite(share) else "" for share in pd.DataFrame(rows).mean()]


PASSAGES = {"people": 6000, "sizes": (12, 6, 6, 6), "spreads": (0, 1.3, 1.3, 1.3), "gap": 1, "biased": 3}
PLAIN = {"sizes": (30,), "spreads": (0,), "shift": 0, "gap": 1}
STATEMENTS = {"sizes": (12,), "spreads": (0,), "shift": 0, "ratings": True, "biased": 1, "dif": -1}
DESIGNS = {
    "One trait, 3 items biased": Parted(2000, biased=3, **PLAIN),
    "One trait, 12 biased": Parted(2000, biased=12, **PLAIN),
    "One trait, 600 people": Parted(600, biased=3, **PLAIN),
    "One trait, and every item has a further gap with an SD of 0.2": Parted(biased=3, scatter=0.2, **PLAIN),
    "Strands correlated 0.77": Parted(),
    "The same, as `scales`": Parted(given="scales"),
    "Strands correlated 0.85": Parted(spreads=(0.42, 0.42)),
    "Strands correlated 0.77, 1,000 people": Parted(1000),
    "Strands correlated 0.92": Parted(spreads=(0.3, 0.3)),
    "Strands correlated 0.77, with guessing, 5,000 people": Parted(5000, guessing=0.2, dif=-1.2),
    "Strands correlated 0.77, in 5 booklets, 8,000 people": Parted(8000, booklets=5),
    "Three facets of 8 ratings": Parted(sizes=(8, 8, 8), spreads=(0.8,) * 3, ratings=True, dif=-1),
    "Three passages, none lower, 6,000 people": Parted(shift=0, **PASSAGES),
    "The same, as `bundles`": Parted(shift=0, given="bundles", **PASSAGES),
    "The same, with one bundle lower": Parted(given="bundles", **PASSAGES),
    "12 ratings, 4 reversed, and a group that agrees more": Parted(agreeing=(0.4, 0.5), **STATEMENTS),
    "The same, but its members do not differ in that": Parted(agreeing=(0.4, 0), **STATEMENTS),
    "Strands correlated 0.77, neither lower, groups 1 SD apart": Parted(shift=0, gap=1),
    "Strands correlated 0.77, groups 1 SD apart": Parted(gap=1),
}

if __name__ == "__main__":
    runs, wanted = int(sys.argv[1]) if sys.argv[1:] else 100, "".join(sys.argv[2:3])
    print("| Design | Fair flagged | Biased flagged | MH: fair | MH: biased | A part flagged | Effect covered |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for seed, (name, design) in enumerate(DESIGNS.items()):
        if wanted in name:
            print(f"| {name} | {' | '.join(design.rates(runs, seed))} |", flush=True)
