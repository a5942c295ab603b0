import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from simulate_location import JUDGES, coverage, false_wins

from samepoint.stats.agreement import agreement, grouped_kappa, grouped_rate, kappa
from samepoint.stats.assignment import largest_matching
from samepoint.stats.correction import Credit, correct
from samepoint.stats.paired import holm, mean_over_tasks, sign_flip_p, signs

eighths = st.lists(st.integers(-8, 8).map(lambda n: n / 8), min_size=2, max_size=9)


@pytest.mark.parametrize(
    "deltas, interval, p, counts",
    [
        ([0.25], (None, None), 1.0, (1, 0, 0)),
        ([0.25, 0.5], (-1.2133, 1.9633), 0.5, (2, 0, 0)),
        ([0] * 6, (0, 0), None, (0, 0, 6)),
        ([0.1, 0.2, 0.3, 0.4, 0.5, 0.6], (0.1537, 0.5463), 0.03125, (6, 0, 0)),
        ([0.25, 0.5, 0, 0.125, -0.25, 0.5, 0.375, 0.25], (0.0042, 0.4333), 0.078125, (6, 1, 1)),
    ],
)
def test_paired_figures_equal_dokimis(deltas, interval, p, counts):
    assert mean_over_tasks(deltas).interval() == pytest.approx(interval, abs=1e-4)
    assert (sign_flip_p(deltas), signs(deltas)) == (p, counts)


@given(eighths.filter(any))
def test_the_exact_p_is_the_share_of_all_sign_patterns(deltas):
    sums = [sum(map(float.__mul__, deltas, flips)) for flips in itertools.product((1.0, -1.0), repeat=len(deltas))]
    assert sign_flip_p(deltas) == sum(abs(total) >= abs(sum(deltas)) for total in sums) / len(sums)


def test_the_sampled_p_is_near_the_binomials_and_never_zero():
    assert sign_flip_p([1] * 20 + [-1] * 10) == pytest.approx(stats.binomtest(20, 30).pvalue, abs=0.01)
    assert 0 < sign_flip_p([1] * 60) < 1e-4


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.09, None, 0.04, 0.09])


@pytest.mark.parametrize(
    "person, judge, expected",
    [
        ("", "", None),
        ("ss", "ss", None),
        ("ss", "rr", 0),
        ("sss", "ssr", 0),
        ("sr", "rs", -1),
        ("sssssrrruu", "ssssrrruuu", 0.692),
    ],
)
def test_kappa_equals_dokimis(person, judge, expected):
    assert kappa(person, judge) == pytest.approx(expected, abs=1e-3)


@given(st.integers(0, 60), st.integers(1, 60))
def test_agreement_has_wilsons_interval(misses, hits):
    expected = stats.binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert agreement("s" * (hits + misses), "s" * hits + "u" * misses)[1:] == pytest.approx(tuple(expected))


def test_copies_within_a_group_do_not_narrow_an_interval():
    person, judge = [n % 2 == 0 for n in range(30)], [n % 2 == 0 and n % 5 > 0 for n in range(30)]
    groups = [n // 3 for n in range(30)]
    assert grouped_kappa(person * 5, judge * 5, groups * 5) == pytest.approx(grouped_kappa(person, judge, groups))
    events = [n < 9 for n in range(30)]
    assert grouped_rate(events * 5, groups * 5) == pytest.approx(grouped_rate(events, groups))
    assert grouped_rate([False] * 30, groups).hi > 0.2 and grouped_kappa(person, person, groups) == (1, None, None)


def example(labels=(1, None, 0, None, 1, None, 0, None)):
    judged = (1, 1, 1, 0, 1, 1, 0, 0)
    return correct([Credit(n // 2, 0.5, judged[n], labels[n]) for n in range(8)], 4)


def test_the_correction_equals_the_worked_example():
    estimate = example().estimate()
    assert example().by_task == [1, -0.5, 1, 0]
    assert (estimate.value, estimate.variance) == pytest.approx((0.375, 0.178125))
    assert estimate.share_interval() == pytest.approx((0.017, 0.954), abs=1e-3)


def test_no_label_gives_no_figure_and_one_label_no_interval():
    assert example([None] * 8) is None
    assert example([1] + [None] * 7).estimate().interval() == (None, None)


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans(), st.booleans()), min_size=3, max_size=7))
def test_the_correction_is_unbiased_over_all_samples(pairs):
    samples = list(itertools.combinations(range(len(pairs)), 2))
    estimates = [
        correct([Credit(t, 1 / (t + 8), j, y if n in sample else None) for n, (t, j, y) in enumerate(pairs)], 3)
        .estimate()
        .value
        for sample in samples
    ]
    assert sum(estimates) / len(samples) == pytest.approx(sum(y / (t + 8) for t, _, y in pairs) / 3)


@given(st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_the_matching_is_the_largest(edges):
    best = max(sum(edge in edges for edge in enumerate(order)) for order in itertools.permutations(range(4)))
    assert largest_matching(sorted(edges)) == best


@pytest.mark.parametrize("judge", JUDGES)
def test_corrected_intervals_cover_the_truth(judge):
    rates = coverage(JUDGES[judge], runs=400)
    assert rates["recall"] >= 0.93 and rates["difference"] >= 0.93


def test_a_judge_that_favours_one_arm_wins_it_no_corrected_gain():
    rates = false_wins(runs=400)
    assert rates["corrected"] <= 0.05 < rates["raw"]
