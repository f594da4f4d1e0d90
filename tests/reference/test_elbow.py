import math

import numpy as np
import pytest

from reference.elbow import compute_bends, find_elbows


def test_the_two_rules_can_disagree():
    curve = np.array([100.0, 55, 25, 20, 18, 17])
    assert compute_bends(curve, "second-difference").tolist() == [15, 25, 3, 1]
    assert find_elbows(curve, "second-difference") == find_elbows(curve, "chord") == [2]
    curve[1] = 48
    assert (find_elbows(curve, "second-difference"), find_elbows(curve, "chord")) == ([1], [2])


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("stretch", [0.01, 1, 100])
def test_the_chord_rule_finds_the_farthest_point_at_any_scale(seed, stretch):
    curve = np.sort(np.random.default_rng(seed).exponential(size=7)).cumsum()[::-1]
    points = [(index * stretch, value) for index, value in enumerate(curve)]

    def compute_chord_distance(point):
        """Return the height of the triangle on the chord, by Heron's formula."""
        a, b, base = math.dist(points[0], point), math.dist(point, points[-1]), math.dist(points[0], points[-1])
        s = (a + b + base) / 2
        return 2 * math.sqrt(s * (s - a) * (s - b) * (s - base)) / base

    assert find_elbows(curve, "chord") == [points.index(max(points[1:-1], key=compute_chord_distance))]


@pytest.mark.parametrize("rule", ["second-difference", "chord"])
def test_a_straight_line_ties_everywhere_but_at_its_ends(rule):
    assert find_elbows(np.array([0.4, 0.3, 0.2, 0.1]), rule) == [1, 2]
