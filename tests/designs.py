"""Simulated studies with a known truth, for measuring false alarms and power."""

import numpy as np
import pandas as pd
from scipy.special import expit

import dif_widgets as dw


def _measures(rng, ability, reliabilities):
    """Noisy scores of one ability, whose variance is about one."""
    return {
        f"score{k}": ability + rng.normal(0, np.sqrt((1 - r) / r), ability.size) for k, r in enumerate(reliabilities)
    }


def _respond(rng, kind, level):
    if kind == "continuous":
        return level + rng.normal(size=level.size)
    cuts = [0] if kind == "binary" else [-1.5, -0.3, 0.6, 1.8]
    return np.searchsorted(cuts, level + rng.logistic(size=level.size))


def exam(
    rng,
    people=1450,
    gap=0.0,
    dif=0.0,
    tilt=0.0,
    reliabilities=(0.7, 0.7, 0.7, 0.7),
    focal_spread=1.0,
    focal_noise=1.0,
    shape="normal",
    background_effect=0.0,
    **options,
):
    """A task scored 0 to 12. `gap` is a true ability difference beyond what the background explains."""
    background = rng.normal(size=(5, people))
    advantage = background.sum(axis=0) / np.sqrt(5)
    focal = rng.random(people) < expit(-0.8 - advantage)
    own = rng.gamma(2, np.sqrt(0.5), people) - np.sqrt(2) if shape == "skewed" else rng.normal(size=people)
    ability = 0.5 * advantage + 0.87 * own * np.where(focal, focal_spread, 1) - gap * focal
    noise = rng.gamma(2, 0.65, people) - 1.3 if shape == "skewed" else rng.normal(0, 0.9, people)
    level = 1.5 * ability + focal * (dif + tilt * ability) + background_effect * advantage
    task = 6.5 + level + noise * np.where(focal, focal_noise, 1)
    if shape == "ceiling":
        task = np.clip(np.round(2 * task + 6) / 2, 0, 12)
    if shape == "binary":
        task = _respond(rng, "binary", level)
    scores = _measures(rng, ability, reliabilities)
    covariates = {f"background{k}": values for k, values in enumerate(background)}
    ability_columns = list(scores) if len(scores) > 1 else "score0"
    spec = dw.PropensityDIF(
        item="task", group="group", focal=1, ability=ability_columns, covariates=list(covariates), **options
    )
    return spec, pd.DataFrame({"task": task, "group": focal * 1, **scores, **covariates})


def survey(
    rng,
    clusters=30,
    size=200,
    kind="binary",
    dif=0.0,
    tilt=0.0,
    dif_spread=0.0,
    tilt_spread=0.0,
    sorting=0.0,
    gap=0.0,
    focal_spread=1.0,
    reliabilities=(1.0,),
    guessing=0.0,
    uneven=False,
    between=False,
    focal_groups=1,
    weighted=False,
    **options,
):
    """A question asked in clusters. `sorting` puts more focal members in clusters that say yes more often."""
    sizes = np.maximum(rng.lognormal(np.log(size) - 0.72, 1.2, clusters), 5).astype(int) if uneven else size
    cluster = np.repeat(np.arange(clusters), sizes)
    level, own_dif, own_tilt = rng.normal(size=(3, clusters))[:, cluster]
    focal = cluster % 2 == 1 if between else rng.random(cluster.size) < expit(sorting * level + np.log(focal_groups))
    ability = rng.normal(size=cluster.size) * np.where(focal, focal_spread, 1) - gap * focal
    if reliabilities == (1.0,):
        ability = np.round(ability * 3) / 3
    effect = dif + dif_spread * own_dif + (tilt + tilt_spread * own_tilt) * ability
    unit = cluster % 15 * 4 + rng.integers(4, size=cluster.size)
    if weighted:
        effect = effect + rng.normal(0, 0.3, unit.max() + 1)[unit]
    answer = _respond(rng, kind, 0.5 * level + ability + focal * effect)
    if guessing:
        answer = np.where(rng.random(cluster.size) < guessing, 1, answer)
    scores = _measures(rng, ability, reliabilities)
    group = focal * rng.integers(1, focal_groups + 1, cluster.size)
    data = pd.DataFrame({"answer": answer, "group": group, "cluster": cluster, **scores})
    if weighted:
        data = data.assign(weight=rng.lognormal(0, 0.6, cluster.size), unit=unit, stratum=cluster % 15)
        options |= {"weights": "weight", "psu": "unit", "strata": "stratum"}
    ability_columns = list(scores) if len(scores) > 1 else "score0"
    levels = list(range(1, focal_groups + 1))
    spec = dw.MultilevelDIF(
        item="answer", group="group", focal=levels, ability=ability_columns, cluster="cluster", **options
    )
    return spec, data


def rates(design, runs, seed, **settings):
    """The share of runs that the verdict flags, that the published series flags, and that are untestable."""
    outcomes = []
    for rng in np.random.default_rng(seed).spawn(runs):
        spec, data = design(rng, **settings)
        result = spec.fit(data)
        verdicts, tests = result.verdicts["dif"], result.tests
        series = tests[tests["method"].isin(["published", "multilevel"]) & (tests["effect"] != "joint")]
        flagged = verdicts.isin(["uniform", "nonuniform"]).any()
        outcomes.append((flagged, (series["p_adjusted"] < spec.alpha).any(), (verdicts == "untestable").any()))
    return dict(zip(("verdict", "published", "untestable"), np.mean(outcomes, axis=0), strict=True))


def quiz(rng, people=5000, items=20, gap=1.0, dif=(), guessing=0.0, cluster_spread=0.0, ratings=False, **options):
    """A test with varied items. `dif` shifts the first few; `cluster_spread` makes each easier in some schools."""
    school = rng.integers(40, size=people)
    focal = rng.random(people) < (0.1 + 0.02 * school if cluster_spread else 0.4)
    ability = (rng.normal(size=people) - gap * focal)[:, None]
    level = rng.uniform(0.8, 2.2, items) * (ability - rng.uniform(-1.8, 1.2, items))
    level += focal[:, None] * np.pad(dif, (0, items - len(dif))) + rng.normal(0, cluster_spread, (40, items))[school]
    answers = _respond(rng, "ordinal" if ratings else "binary", level.ravel()).reshape(level.shape)
    data = pd.DataFrame(
        np.maximum(answers, rng.random(level.shape) < guessing), columns=[f"Q{n + 1}" for n in range(items)]
    )
    return dw.ItemScreen(items=data.columns, group="group", focal=1, **options), data.assign(
        group=focal * 1, school=school
    )


def share_flagged(runs, seed, **settings):
    """Of the items without DIF, and of those with it."""
    planted = len(settings.get("dif", ()))
    screens = (quiz(rng, **settings) for rng in np.random.default_rng(seed).spawn(runs))
    flagged = np.array([spec.fit(data).verdicts["dif"].isin(["uniform", "nonuniform"]) for spec, data in screens])
    return flagged[:, planted:].mean(), flagged[:, :planted].mean() if planted else np.nan
