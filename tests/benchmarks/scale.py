"""Every kind of fit, at one size and with ten times the people: `python -m tests.benchmarks.scale [TEXT]`."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np

import dif_widgets as dw
from tests.designs import audit, bundled_quiz, exam, households, marked_exam, panel, quiz, survey

PATIENCE = 20  # seconds, after which a fit is not timed again


def tied_exam(rng, people, **settings):
    spec, data = exam(rng, people, distance="mahalanobis", **settings)
    return spec, data.assign(**{name: (values > 0) * 1 for name, values in data.filter(like="background").items()})


def clustered(rng, people, size=200, **settings):
    return survey(rng, people // size, size, dif_spread=0.2, **settings)


def screen(rng, people, items=30, **settings):
    return quiz(rng, people, items, dif=[-0.7, 0.7], **settings)


def sampled_screen(rng, people, replicates=0):
    spec, data = screen(rng, people)
    data["weight"], data["unit"] = rng.lognormal(0, 0.4, people), rng.integers(0, 200, people)
    if not replicates:
        return replace(spec, weights="weight", psu="unit"), data
    halves = rng.choice([0.5, 1.5], (replicates, 200))
    columns = {f"replicate{number}": data["weight"] * half[data["unit"]] for number, half in enumerate(halves)}
    return replace(spec, weights="weight", replicates=list(columns)), data.assign(**columns)


def keyed_screen(rng, people):
    spec, data = screen(rng, people)
    letters = {name: np.where(data[name] == 1, "A", rng.choice(list("BCD"), people)) for name in spec.items}
    return replace(spec, key=dict.fromkeys(spec.items, "A")), data.assign(**letters)


def long_screen(rng, people):
    spec, data = screen(rng, people)
    answers = data[["group", *spec.items]].reset_index(names="person").melt(["person", "group"])
    return replace(spec, person="person", long={"item": "variable", "response": "value"}), answers


def school_screen(rng, people):
    spec, data = screen(rng, people)
    return replace(spec, cluster="school", methods=["multilevel"]), data.assign(school=rng.integers(0, 50, people))


def matched_screen(rng, people):
    spec, data = screen(rng, people)
    background = {name: rng.normal(0.3 * data["group"]) for name in ("income", "schooling")}
    return replace(spec, covariates=list(background)), data.assign(**background)


def screen_along_age(rng, people):
    spec, data = screen(rng, people)
    return dw.ItemScreen(items=spec.items, group=["age"], trends=["age"]), data.assign(age=rng.integers(18, 80, people))


def marked(rng, people, **settings):
    return panel(rng, people=people, **settings)


CASES = {
    "Propensity, full matching": (100_000, exam),
    "Propensity, pass/fail task": (10_000, partial(exam, shape="binary")),
    "Propensity, two marks each": (10_000, marked_exam),
    "Caliper, full matching": (8000, partial(exam, caliper=0.05)),
    "Caliper, pairs": (8000, partial(exam, method="pair", caliper=0.05)),
    "Caliper, 1:2": (8000, partial(exam, method="pair", ratio=2, caliper=0.05)),
    "Mahalanobis full, yes/no covariates": (8000, tied_exam),
    "Mahalanobis pairs, yes/no covariates": (8000, partial(tied_exam, method="pair")),
    "Mahalanobis full, no ties": (700, partial(exam, distance="mahalanobis")),
    "Mahalanobis pairs, no ties": (700, partial(exam, distance="mahalanobis", method="pair")),
    "Mahalanobis 1:2, no ties": (700, partial(exam, distance="mahalanobis", method="pair", ratio=2)),
    "Multilevel, yes/no item": (100_000, clustered),
    "Multilevel, continuous ability": (100_000, partial(clustered, reliabilities=(0.9,))),
    "Multilevel, ordinal item": (20_000, partial(clustered, kind="ordinal", reliabilities=(0.9,))),
    "Multilevel, continuous item": (100_000, partial(clustered, kind="continuous")),
    "Multilevel, survey design": (100_000, partial(clustered, weighted=True)),
    "Multilevel, rare answer in households": (6000, lambda rng, people: households(rng, people // 3)),
    "Screen, 30 items": (10_000, screen),
    "Screen, 30 items with guessing": (10_000, partial(screen, guessing=0.2)),
    "Screen, 30 ratings": (10_000, partial(screen, ratings=True)),
    "Screen, 30 items with three bundles": (10_000, bundled_quiz),
    "Screen, 30 items with three parts to find": (10_000, partial(screen, parts=3, part_spread=0.8)),
    "Screen, 30 items, matched on background": (10_000, matched_screen),
    "Screen, 30 items, along age": (10_000, screen_along_age),
    "Screen, 300 items in booklets": (10_000, partial(screen, items=300, booklets=15)),
    "Screen, from letters and a key": (10_000, keyed_screen),
    "Screen, from a long table": (10_000, long_screen),
    "Screen, survey design": (10_000, sampled_screen),
    "Screen, 80 replicate weights": (10_000, partial(sampled_screen, replicates=80)),
    "Screen, purified": (10_000, partial(screen, purify=True)),
    "Screen with SIBTEST and standardization": (10_000, partial(screen, methods=["sibtest", "standardization"])),
    "Screen with Lord's and Raju's tests": (10_000, partial(screen, methods=["lord", "raju"])),
    "Screen with IRT likelihood ratios": (10_000, partial(screen, methods=["irt_lr"])),
    "Screen with IRT likelihood ratios, 3PL": (
        2000,
        partial(screen, methods=["irt_lr"], irt_model="3PL", guessing=0.2),
    ),
    "Screen with multilevel models": (10_000, school_screen),
    "Screen with random items": (2000, partial(screen, methods=["crossed"])),
    "Raters, 20": (5000, marked),
    "Raters, 20, five grades": (5000, partial(marked, shape="ordinal")),
    "Raters, 300": (5000, partial(marked, raters=300)),
    "Audit, 60 items and 4 groupings": (50_000, audit),
}


def timed(spec, data):
    """CPU seconds of the fit, and the most between two reports of progress."""
    times = [time.process_time()]
    spec.fit(data, lambda stage: times.append(time.process_time()))
    times.append(time.process_time())
    return times[-1] - times[0], np.diff(times).max()


def best(spec, data):
    runs = [timed(spec, data)]
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < PATIENCE:
        runs.append(timed(spec, data))
    return min(runs)


def row(name):
    people, make = CASES[name]
    (small, _), (large, silence) = (best(*make(np.random.default_rng(2027), size)) for size in (people, 10 * people))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return f"| {name} | {people:,} | {small:.2f} | {large:.2f} | {large / small:.1f} | {silence:.1f} | {peak:,.0f} |"


if __name__ == "__main__":
    print("| Work | People | Seconds | Ten times as many (s) | Ratio | Longest silence (s) | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:  # so that each peak is its own
        for line in fresh.map(row, [name for name in CASES if "".join(sys.argv[1:2]) in name]):
            print(line, flush=True)
