"""Every matching algorithm against brute force on tiny inputs, and against each other on larger ones."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dif_widgets.stats import batches
from dif_widgets.stats.matching import assignment, space
from dif_widgets.stats.matching.sets import UNMATCHED, MatchingRule, match, set_counts, smallest_cap, total_distance
from dif_widgets.stats.matching.shuffle import seeded_order
from dif_widgets.stats.matching.ties import pooled_sets


def people(seed, most):
    rng = np.random.default_rng(seed)
    focal = rng.permutation(np.repeat([True, False], rng.integers(1, most + 1, 2)))
    score = rng.random(focal.size)
    return (score.round(1) if seed % 2 else score), focal, rng


def best_by_brute_force(score, focal, focal_cap, reference_cap, caliper=np.inf):
    """Over every set of links: the most people matched, then the least distance."""
    distances = np.abs(score[focal, None] - score[~focal])
    links = np.array(list(product([False, True], repeat=distances.size))).reshape(-1, *distances.shape)
    by_focal, by_reference = links.sum(axis=2), links.sum(axis=1)
    valid = (by_focal <= focal_cap).all(axis=1) & (by_reference <= reference_cap).all(axis=1)
    valid &= ~(links & (distances > caliper)).any(axis=(1, 2))
    matched = (by_focal > 0).sum(axis=1) + (by_reference > 0).sum(axis=1)
    most = matched[valid].max()
    return most, (links * distances).sum(axis=(1, 2))[valid & (matched == most)].min()


def outcome(score, focal, rule):
    sets = match(score, focal, np.zeros(focal.size, dtype=int), rule)
    if sets.max() == UNMATCHED:
        return 0, 0.0
    counts = np.array(set_counts(sets, focal))
    assert (counts.min(axis=0) == 1).all()
    assert counts.max() <= rule.limit
    return (sets != UNMATCHED).sum(), total_distance(sets, focal, score[None])


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.parametrize("caliper", [np.inf, 0.25])
def test_matching_equals_brute_force(seed, caliper):
    score, focal, rng = people(seed, 4)
    cap = smallest_cap(focal.sum(), (~focal).sum()) + rng.integers(2)
    assert outcome(score, focal, MatchingRule(full=True, limit=cap, caliper=caliper)) == pytest.approx(
        best_by_brute_force(score, focal, cap, cap, caliper)
    )
    assert outcome(score, focal, MatchingRule(full=False, limit=1, caliper=caliper)) == pytest.approx(
        best_by_brute_force(score, focal, 1, 1, caliper)
    )


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("full", [True, False])
def test_line_and_matrix_algorithms_agree(seed, full):
    score, focal, rng = people(seed, 150)
    score = np.where(focal, np.sqrt(score), score)
    limit = int(rng.integers(1, 4)) + (smallest_cap(focal.sum(), (~focal).sum()) - 1) * full
    on_matrix = outcome(score, focal, MatchingRule(full=full, limit=limit, coordinates=score[None]))
    assert outcome(score, focal, MatchingRule(full=full, limit=limit)) == pytest.approx(on_matrix, abs=1e-4)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("full", [True, False])
def test_calipers_on_the_line_agree_with_the_matrix(seed, full):
    """The groups take turns along the line, so that each is crowded out somewhere."""
    rng = np.random.default_rng(seed)
    score = rng.random(120).round(2 if seed % 3 == 0 else 8)
    focal = rng.random(120) < 0.5 + 0.45 * np.sign(np.sin(score * rng.integers(5, 60)))
    limit, caliper = int(rng.choice([1, 2, 3, 8])), 10 ** rng.uniform(-2, -0.7)
    on_matrix = outcome(score, focal, MatchingRule(full=full, limit=limit, caliper=caliper, coordinates=score[None]))
    assert outcome(score, focal, MatchingRule(full=full, limit=limit, caliper=caliper)) == pytest.approx(
        on_matrix, abs=1e-4
    )


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("full", [True, False])
def test_working_in_batches_changes_no_set(seed, full, monkeypatch):
    rng = np.random.default_rng(seed)
    score = rng.random(600).round(2 if seed % 3 == 0 else 8)
    focal = rng.random(600) < 0.5 + 0.4 * np.sin(score * rng.integers(1, 30))
    rule = MatchingRule(full=full, limit=int(rng.choice([1, 2, 8])), caliper=[np.inf, 0.03][seed % 2])
    in_one_batch = match(score, focal, np.zeros(600, dtype=int), rule)
    monkeypatch.setattr(batches, "BATCH", 5)
    assert (match(score, focal, np.zeros(600, dtype=int), rule) == in_one_batch).all()


def test_only_equal_scores_are_ties():
    sets, focal, strata = np.array([0, 0, 1, 1]), np.array([True, False] * 2), np.zeros(4, dtype=int)
    assert pooled_sets(sets, 0.3 + 1e-12 * np.arange(4), focal, strata) is None
    assert pooled_sets(sets, np.array([0.3, 0.1 + 0.2] * 2), focal, strata).tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize("copies", [1, 20])
def test_a_caliper_can_turn_three_pairs_into_two_triples(copies):
    """The middle pair would be 0.22 apart."""
    score, focal = np.repeat([0, 0.04, 0.12, 0.18, 0.26, 0.3], copies), np.repeat([True, False], 3 * copies)
    found = outcome(score, focal, MatchingRule(full=True, limit=2, caliper=0.2))
    assert found == pytest.approx((6 * copies, copies * (0.18 + 0.14 + 0.14 + 0.18)))


def test_a_caliper_needs_no_distance_matrix():
    rng = np.random.default_rng(0)
    score = rng.beta(2, 4, 20_000)
    focal = rng.random(score.size) < score
    sets = match(score, focal, np.zeros(score.size, dtype=int), MatchingRule(full=False, limit=1, caliper=0.002))
    partners = [score[members][np.argsort(sets[members])] for members in ((sets >= 0) & focal, (sets >= 0) & ~focal)]
    assert 0.7 * focal.sum() < partners[0].size < focal.sum()
    assert np.abs(partners[0] - partners[1]).max() <= 0.002


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("full", [True, False])
def test_matching_kinds_of_people_equals_matching_people(seed, full, monkeypatch):
    rng = np.random.default_rng(seed)
    score, focal = rng.integers(0, 6, 60) / 6, rng.random(60) < 0.35
    rule = MatchingRule(
        full=full, limit=int(rng.integers(1, 4)), caliper=[np.inf, 0.2][seed % 2], coordinates=score[None]
    )
    by_kind = outcome(score, focal, rule)
    monkeypatch.setattr(
        space.Kinds, "of", lambda people, *_: space.Kinds(members=people, counts=np.ones(people.size, dtype=int))
    )
    assert by_kind == pytest.approx(outcome(score, focal, rule))


@pytest.mark.parametrize(
    ("rows", "columns", "ratio"), [(40, 40, 1), (30, 70, 2), (30, 50, 2), (50, 40, 1), (20, 45, 3)]
)
@pytest.mark.parametrize("caliper", [np.inf, 0.6, 0])
def test_prices_do_not_change_the_best_assignment(rows, columns, ratio, caliper, monkeypatch):
    rng = np.random.default_rng(rows + columns)
    distances = cdist(rng.normal(0.5, 1, (rows, 2)), rng.normal(0, 1, (columns, 2)))
    distances[distances > caliper] = np.inf
    plain = assignment.assign(distances, ratio)
    monkeypatch.setattr(assignment, "LARGE", 0)
    priced = assignment.assign(distances, ratio)
    assert sorted(priced.T.tolist()) == sorted(plain.T.tolist())


def test_tied_scores_give_small_sets():
    focal = np.random.default_rng(0).random(3000) < 0.4
    sets = match(np.full(3000, 0.5), focal, np.zeros(3000, dtype=int), MatchingRule(full=True, limit=8))
    assert sets.max() > 0.7 * focal.sum()


def test_identical_rows_are_scattered_by_the_seeded_order():
    values = np.repeat([0, 1], 500)
    assert 400 < (np.diff(values[seeded_order([values], seed=0)]) != 0).sum() < 600
