import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

from dif_widgets.stats.threads import one_thread
from tests import designs


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_a_fit_uses_one_thread_and_gives_the_users_setting_back():
    spec, data = designs.quiz(np.random.default_rng(0), 300, 5)
    during = []
    with threadpool_limits(2):
        before = threads()
        spec.fit(data, lambda stage: during.append(threads()))
        assert (set().union(*during), threads()) == ({1}, before)


def test_fits_that_overlap_may_end_in_any_order():
    first, second = one_thread(), one_thread()
    with threadpool_limits(2):
        before = threads()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before
