"""Rates with background, amounts and occasions: `python -m tests.benchmarks.people_rates [RUNS] [DESIGN]`."""

import sys

import dif_widgets as dw

CONDITIONS = {
    "background": {
        "Fair items that depend on background": {"people": 6000},
        "The same, 1,000 people": {"people": 1000},
        "The same, ratings": {"ratings": True},
        "The same, groups that hardly overlap": {"people": 6000, "sorting": 2.5},
        "The same, 1.5 SD apart at equal background": {"people": 6000, "gap": 1.5},
        "Fair items that depend on background that is not given": {
            "people": 6000,
            "background_effect": 0,
            "hidden_effect": -1.3,
        },
        "Biased by 0.8 logits": {"people": 6000, "background_effect": 0, "dif": -0.8},
        "The same, 1,000 people ": {"people": 1000, "background_effect": 0, "dif": -0.8},
    },
    "amounts": {
        "Fair items": {"studied": 20},
        "Fair items, skewed ages and 2 SD in ability": {"studied": 20, "skewed": True, "gap": 2},
        "Fair ratings": {"items": 8, "studied": 8, "ratings": True},
        "Fair items, 400 people": {"studied": 20, "people": 400},
        "A line of 0.8 logits": {"dif": -0.8},
        "The same, 8 of 20 items": {"dif": -0.8, "studied": 8},
        "The same, 400 people": {"dif": -0.8, "people": 400},
        "A bend of 0.8": {"dif": -0.8, "course": "bend"},
        "A step of 0.8 at the median": {"dif": -0.8, "course": "step"},
        "A wave of 0.8, with three turns": {"dif": -0.8, "course": "wave"},
    },
    "occasions": {
        "No drift": {"studied": 20},
        "No drift, growth of 1.5 SD": {"studied": 20, "growth": 1.5},
        "Drift of 0.8 logits": {"dif": 0.8},
        "The same, 300 people": {"dif": 0.8, "people": 300},
        "Fair items, by a group, 300 people on 6 occasions": {
            "studied": 20,
            "by": "group",
            "people": 300,
            "occasions": 6,
            "knack": 1.5,
        },
        "Biased by 0.8, by a group, 1,000 people": {"by": "group", "people": 1000, "dif": -0.8},
    },
}

if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 100
    for design in sys.argv[2:] or CONDITIONS:
        for seed, (name, settings) in enumerate(CONDITIONS[design].items()):
            summary = dw.simulate(design, runs=runs, seed=seed, n_jobs=1, **settings).summary
            if not seed:
                print(f"\n| {design} | {' | '.join(summary['method'])} | inconclusive | coverage |")
            own = summary.iloc[0]
            cells = [f"{rate:.1%}" for rate in (*summary["flagged"], own["inconclusive"], own["coverage"])]
            print(f"| {name.strip()} | {' | '.join(cells).replace('nan%', '')} |", flush=True)
