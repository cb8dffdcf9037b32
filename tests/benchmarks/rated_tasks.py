"""A task's verdict from several raters' marks: `python -m tests.benchmarks.rated_tasks [RUNS]`."""

import sys

import numpy as np

from tests import designs

UNEVEN = {"sorting": 2, "narrowest": 0.4}
DESIGNS = {
    "Raters differ only in severity, and are drawn at random": {},
    "Harsh raters use less of the scale, and see more of the focal group": UNEVEN,
    "The same, with a gap of 1 SD": UNEVEN | {"gap": 1},
    "The same, with 200 raters": UNEVEN | {"raters": 200},
    "The same, with 600 raters": UNEVEN | {"raters": 600},
    "The same, with 1,500 raters": UNEVEN | {"raters": 1500},
    "The same, and the groups hardly share raters": UNEVEN | {"sorting": 12},
    "The same, with a fifth of the marks at a ceiling": UNEVEN | {"top": 0.7},
    "The same, with uniform DIF": UNEVEN | {"dif": -0.4},
    "The same, with nonuniform DIF": UNEVEN | {"tilt": -0.3},
}


def flagged(rng, settings):
    spec, data = designs.marked_exam(rng, **settings)
    outcome = spec.fit(data).outcome
    return outcome.uncorrected[spec.item].flagged, outcome.findings[0].flagged


if __name__ == "__main__":
    print("| Design | Flagged, marks as given | Flagged by the verdict |\n|---|--:|--:|")
    for name, settings in DESIGNS.items():
        runs = np.random.default_rng(2027).spawn(int(sys.argv[1]) if sys.argv[1:] else 300)
        given, corrected = np.mean([flagged(rng, settings) for rng in runs], axis=0)
        print(f"| {name} | {given:.1%} | {corrected:.1%} |", flush=True)
