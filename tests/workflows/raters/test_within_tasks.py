import pytest

from tests.benchmarks.raters import criteria, rates


@pytest.mark.slow
def test_a_rater_who_is_only_harsher_on_the_task_that_one_group_chose_is_not_flagged():
    found = rates(40, criteria, focal_choice=0.75)
    assert found["any"] < 0.15
    assert found["found"] > 0.05
