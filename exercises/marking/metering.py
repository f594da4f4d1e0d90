"""Estimate the CPU time of marking from counts of calls, so that limits on it give the same marks on any machine.

One unit of cost is about 0.1 ms.
"""

import threading

STEP_COST = 0.8
CALL_COST = 0.25  # of one call of a step's method on rounded inputs
REUSED_STEP_COST = 0.15  # of building the tables of a step whose evaluation is reused
CELL_COST = 0.025
CELL_COST_PER_CALL = 0.001
POINTS_PER_DOUBLING = 80  # a call takes twice as long with this many more points
CALLS_PER_STRATEGY_BATCH = 3  # one call that evaluates every rounding strategy counts as this many


class _CallCounter(threading.local):
    total = 0


# Rounded versions are computed lazily, far from the sheet that pays for them. Only differences of `total` are used.
call_counter = _CallCounter()


def estimate_step_cost(call_count: int, cell_count: int, point_count: int) -> float:
    """Return the cost of evaluating a step with `call_count` method calls."""
    call_cost = (STEP_COST + CALL_COST * call_count) * (1 + point_count / POINTS_PER_DOUBLING)
    return call_cost + cell_count * (CELL_COST + CELL_COST_PER_CALL * call_count)


def estimate_reuse_cost(cell_count: int) -> float:
    """Return the cost of reusing a step's evaluation from another branch."""
    return REUSED_STEP_COST * (1 + cell_count * CELL_COST)
