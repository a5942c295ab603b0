"""Small cases whose values come from the formulas in the docs, or from scipy."""

import numpy as np
import pytest
from scipy import stats

from samepoint.stats.audit import Unit, by_audit
from samepoint.stats.correction import Stratum
from samepoint.stats.paired import Estimate, Shift, mean_of_errors, pooled_shift
from samepoint.stats.ranking import Ratios


@pytest.fixture
def fit():
    """Eight findings of two reps, of which four are audited. The errors are 1/4 thrice and -3/4: their squares, 3/4."""
    return by_audit([Unit(0, 0.5, 0, audited) for audited in (1, 1, 1, 0, None, None, None, None)], 1, weight=0)


def test_a_pooled_shift_has_the_statistic_of_students_test():
    before, after = [0, 1, 1, 2, 4], [-1, 0, 0, 1, -2, -1, 1]
    shift = pooled_shift(before, after)
    assert shift.value / shift.variance**0.5 == pytest.approx(stats.ttest_ind(after, before).statistic)


def test_a_mean_of_errors_has_the_variance_of_two_more():
    assert mean_of_errors([1, 0, 0, -1]).variance == pytest.approx((2 + 2) / 5 / 4)


def test_a_shift_that_no_person_checked_stays_as_it_is_at_any_depth():
    shift = Shift(Estimate(0.1, 0.01, 20), baseline=0.5, differing_tasks=8, at_stake=0.3)
    assert shift.checked_to(50) == shift


def test_an_audit_of_half_the_findings_has_its_worked_variance(fit):
    assert fit.from_sampling() == pytest.approx(8**2 * (1 - 4 / 8) / 4 * 0.5**2 * (3 / 4 + 1) / 5)


def test_more_ratings_are_projected_with_errors_as_common_as_they_are(fit):
    assert fit.projected(6) == pytest.approx(8**2 * (1 - 6 / 8) / 6 * 0.5**2 * (3 / 4 * 6 / 4 + 1) / 7)


def test_no_projection_takes_ratings_away(fit):
    assert fit.projected(2) == fit.from_sampling()


def test_more_labels_than_there_are_pairs_leave_no_variance():
    assert Stratum(population=10, size=8, plain_spread=0.1, padded_spread=0.2).projected(16) == 0


@pytest.mark.parametrize("differing, separated", [(5, False), (6, True)])
def test_two_rows_are_separated_only_if_six_tasks_differ(differing, separated):
    """By t alone, five tasks of eight would do: p is 0.011."""
    parts = np.array([[1.0] * differing + [0.0] * (8 - differing), [0.0] * 8])
    (contrast,) = Ratios(parts, np.ones(parts.shape), np.zeros(2)).contrasts
    assert contrast.separated == separated
