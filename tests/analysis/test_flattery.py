"""Labels that are too few to correct a difference can still stop a pass."""

import random

import pytest

from samepoint.analysis.difference.flattery import shows_flattery


@pytest.mark.parametrize("flattered, labelled, stops", [(5, 9, True), (5, 6, True), (2, 9, False), (2, 2, False)])
def test_flattery_of_the_treatment_alone_stops_a_pass(flattered, labelled, stops):
    right, wrong = [0] * labelled, [-1] * flattered + [0] * (labelled - flattered)
    assert shows_flattery(right, wrong) == stops
    assert not shows_flattery(wrong, right)


@pytest.mark.parametrize("sizes", [(5, 5), (9, 9), (5, 30), (30, 9)])
@pytest.mark.parametrize("weights", [(5, 90, 5), (30, 70, 0), (50, 50, 0)])
def test_a_judge_that_errs_alike_on_both_rarely_stops_one(sizes, weights):
    rng = random.Random(0)
    weighed = [shows_flattery(*(rng.choices([-1, 0, 1], weights, k=size) for size in sizes)) for _ in range(400)]
    assert sum(weighed) < 0.04 * len(weighed)
