"""The multilevel verdict on a rare answer in households: `python -m tests.benchmarks.small_clusters [RUNS]`."""

import sys

import numpy as np

from tests import designs

DESIGNS = {
    "600 households of 3": {},
    "1,000 pairs": {"count": 1000, "size": 2},
    "200 households of 3": {"count": 200},
    "Households differ by an SD of 3 logits": {"spread": 3, "level": -5},
    "1,000 pairs that differ by an SD of 4": {"count": 1000, "size": 2, "spread": 4, "level": -5},
    "DIF varies over households, averaging zero": {"dif_spread": 1.5},
    "Gap of 1 SD": {"gap": 1, "level": -3},
    "Ordinal item": {"cuts": (0, 1)},
    "Groups in separate households": {"apart": True},
    "Uniform DIF of 0.8 logits": {"dif": 0.8},
    "The same, in 1,000 pairs": {"dif": 0.8, "count": 1000, "size": 2},
}


def run(rng, settings):
    spec, data = designs.households(rng, **settings)
    result = spec.fit(data)
    finding = result.outcome.findings[0]
    return any("quadrature" in note for note in result.notes), finding.flagged, finding.dif == "untestable"


if __name__ == "__main__":
    print("| Design | By quadrature | Verdict flags | Untestable |\n|---|--:|--:|--:|")
    for name, settings in DESIGNS.items():
        runs = np.random.default_rng(2027).spawn(int(sys.argv[1]) if sys.argv[1:] else 200)
        print(
            "| {} | {:.0%} | {:.1%} | {:.1%} |".format(name, *np.mean([run(rng, settings) for rng in runs], axis=0)),
            flush=True,
        )
