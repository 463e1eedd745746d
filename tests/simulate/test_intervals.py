import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supafone_sidecar.simulate.intervals import clustered_rate, paired_change, rate


def change(pairs, scripts=None):
    before, after = zip(*pairs, strict=True)
    return paired_change(before, after, scripts or [str(at) for at in range(len(pairs))])


def test_a_rate_has_wilsons_interval():
    assert rate(81, 263)[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert rate(0, 20)[1:] == pytest.approx((0, 0.1611), abs=1e-4)


def test_no_difference_still_leaves_doubt():
    reach = 1.96**2 / (60 + 1.96**2)
    assert change([(False, False)] * 60) == pytest.approx((0, -reach, reach), abs=1e-4)


@pytest.mark.parametrize(("lost", "gained"), [(12, 2), (9, 2), (8, 2), (4, 0), (3, 0)])
def test_the_interval_leaves_out_zero_just_when_mcnemars_test_does(lost, gained):
    pairs = [(True, False)] * lost + [(False, True)] * gained + [(True, True)] * 30
    assert (change(pairs).high < 0) == ((lost - gained) ** 2 / (lost + gained) > 3.8415)


def test_the_interval_holds_the_true_change_about_19_times_in_20():
    draw = random.Random(1)
    outcomes, weights = [(1, 0), (0, 1), (1, 1), (0, 0)], [0.2, 0.05, 0.1, 0.65]
    intervals = [change(draw.choices(outcomes, weights, k=60)) for _ in range(1000)]
    assert 930 <= sum(each.low <= -0.15 <= each.high for each in intervals) <= 975


def test_replaying_the_same_scripts_with_the_same_result_adds_no_certainty():
    pairs, scripts = [(True, False)] * 3 + [(False, False)] * 7, list("abcdefghij")
    assert change(pairs * 20, scripts * 20) == pytest.approx(change(pairs, scripts))
    hits = [before for before, _ in pairs]
    assert clustered_rate(hits * 20, scripts * 20) == pytest.approx(rate(3, 10))


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=30))
def test_swapping_the_arms_mirrors_the_interval(pairs):
    value, low, high = change(pairs)
    assert -1 <= low <= value <= high <= 1
    assert change([pair[::-1] for pair in pairs]) == pytest.approx((-value, -high, -low), abs=1e-5)
