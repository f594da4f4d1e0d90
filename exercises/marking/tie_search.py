"""Search for the options that the student took at ties whose cells are blank or not asked for."""

import heapq
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count, islice

from exercises.catalogue import get_kind
from exercises.marking.answer_parser import ParsedCells, validate_cell_ids
from exercises.marking.marker import MarkingSheet, StopMarkingError, Tie
from exercises.marking.result import compute_score
from exercises.problem import Problem
from exercises.tie_branches import compute_branch_limit, is_internal_choice

# Budgets include the first marking. They are in the units of MarkingSheet.cost, about 0.1 ms of CPU each,
# so that marks do not depend on a clock.
DEFAULT_BUDGET = 200
EXTENDED_BUDGET = 3000  # for a sheet that may be entirely correct, and the upper limit for any other
MAX_TOTAL_COST = 6000
MAX_PRESET_CELLS = 250
MAX_WALKS = 10  # the budget, in first markings, of a sheet that has `ask` set or is larger than any preset
BRANCHES_PER_ERROR = 6  # in the default budget, and proportionally more in a larger one


def mark_best_branch(problem: Problem, answers: Mapping[str, str], follow_through: float) -> MarkingSheet:
    """Return the marked sheet of the tie options that fit `answers` best."""
    search = _TieSearch(problem, answers)
    sheet = search.mark_branch({})
    validate_cell_ids(sheet, answers)
    if not (sheet.open_ties and sheet.errors):
        return sheet
    weights = get_kind(problem).get_step_weights(problem)

    def select_better(current: MarkingSheet, branch: MarkingSheet) -> MarkingSheet:
        """Finish marking `branch`, and return it unless `current` scores more."""
        candidates = (search.mark_branch(branch.sides, branch), current)
        return max(candidates, key=lambda marked: compute_score(marked.steps, marked.marks, weights, follow_through))

    # The branch in progress and the final marking can each exceed the budget by one walk, so large sheets get less.
    max_budget = min(EXTENDED_BUDGET, MAX_TOTAL_COST - 2 * int(sheet.cost))
    budget = DEFAULT_BUDGET
    if problem.ask is not None or len(sheet.marks) > MAX_PRESET_CELLS:
        budget = min(max(budget, MAX_WALKS * int(sheet.cost)), max_budget)
    # A correct sheet has a branch with no error, so the first search abandons each branch at its first error.
    if _has_blank_tie(sheet):
        branch = search.find_best_branch(sheet, None, budget / 2)
    else:
        branch = search.find_best_branch(sheet, None, max_budget, min_branches=_count_guaranteed_branches(sheet))
    if not branch.errors:
        return branch
    if _count_errors(branch, min(sheet.errors)) < _count_errors(sheet, min(sheet.errors)):
        sheet = select_better(sheet, branch)
    # What remains is either a slip, or the result of a tie that comes after a slip.
    step_index = min(sheet.errors, default=math.inf)
    while search.cost < budget and (later_errors := [index for index in sheet.errors if index > step_index]):
        step_index = later_errors[0]
        branch = search.find_best_branch(sheet, step_index, budget, BRANCHES_PER_ERROR * budget // DEFAULT_BUDGET)
        if _count_errors(branch, step_index) < _count_errors(sheet, step_index):
            sheet = select_better(sheet, branch)
    return sheet


class _TieSearch:
    def __init__(self, problem: Problem, answers: Mapping[str, str]) -> None:
        self._problem, self._answers = problem, answers
        self._entries: dict[int, ParsedCells] = {}
        self.cost = 0.0

    def mark_branch(
        self, sides: Mapping[Tie, int], parent: MarkingSheet | None = None, last_step: float | None = math.inf
    ) -> MarkingSheet:
        """Mark the sheet with the options in `sides`, reusing the steps of `parent` before the first difference."""
        sheet = MarkingSheet(self._problem, self._answers, sides, self._entries, parent, last_step)
        with suppress(StopMarkingError):
            get_kind(self._problem).walk(self._problem, sheet)
        if parent or (sheet.open_ties and sheet.errors):  # otherwise no search follows
            self.cost += sheet.cost
        return sheet

    def find_best_branch(
        self,
        start: MarkingSheet,
        last_step: int | None,
        budget: float,
        max_branches: int | None = None,
        min_branches: int = 1,
    ) -> MarkingSheet:
        """Return the branch that fits best up to `last_step`, or with None the one whose first error is latest.

        `budget` does not stop the search until it has tried `min_branches`, including `start`.
        """
        best, best_rank = start, _rank_branch(start, last_step)
        for rank, branch in islice(self._iterate_branches(start, last_step, budget, min_branches), max_branches):
            if rank < best_rank:
                best, best_rank = branch, rank
                if not rank[1]:
                    break
        return best

    def _iterate_branches(
        self, start: MarkingSheet, last_step: int | None, budget: float, min_branches: int
    ) -> Iterator[tuple[tuple[float, float], MarkingSheet]]:
        """Yield each branch with its rank, changing one tie at a time in the best branch so far."""
        order = count(1)
        queue = [(_rank_branch(start, last_step), 0, start, _list_adjacent_sides(start, last_step))]
        visited = {frozenset(start.sides.items())}
        while queue and (self.cost < budget or len(visited) < min_branches):
            _, _, parent, adjacent_sides = queue[0]
            if (sides := next(adjacent_sides, None)) is None:
                heapq.heappop(queue)
            elif (key := frozenset(sides.items())) not in visited:
                visited.add(key)
                branch = self.mark_branch(sides, parent, last_step)
                rank = _rank_branch(branch, last_step)
                heapq.heappush(queue, (rank, next(order), branch, _list_adjacent_sides(branch, last_step)))
                yield rank, branch


def _has_blank_tie(sheet: MarkingSheet) -> bool:
    """Return whether a required cell with tied options is blank before the first error."""
    first_error_index = min(sheet.errors)
    tied_steps = (sheet.steps[index] for index, _, _ in sheet.open_ties if index < first_error_index)
    return any(step.is_required and not step.is_optional for step in tied_steps)


def _count_guaranteed_branches(sheet: MarkingSheet) -> int:
    """Return an upper bound on the error-free branches of any problem that `validate_tie_branches` accepts."""
    internal_counts = (total for tie, total in sheet.open_ties.items() if is_internal_choice(sheet.steps[tie[0]]))
    return max([compute_branch_limit(sheet), *internal_counts])


def _count_errors(sheet: MarkingSheet, last_step: int) -> int:
    """Count the incorrect cells in the steps up to and including the index `last_step`."""
    return sum(error.cell_count for index, error in sheet.errors.items() if index <= last_step)


def _rank_branch(sheet: MarkingSheet, last_step: int | None) -> tuple[float, float]:
    """Return the sort key of the branch `sheet`, which is lower for a better fit up to `last_step`.

    The error's size guides the search where several ties each move the same centroid.
    """
    if last_step is None:
        return next(((-index, error.size) for index, error in sheet.errors.items()), (-math.inf, 0))
    size = sheet.errors[last_step].size if last_step in sheet.errors else 0
    return _count_errors(sheet, last_step - 1), size


def _list_adjacent_sides(sheet: MarkingSheet, last_step: int | None) -> Iterator[dict[Tie, int]]:
    """Yield `sheet.sides` with one tie changed, starting from the tie nearest to the error.

    With `last_step` None, the ties of later steps are reset. Each result is then a different branch, so a search of
    `min_branches` results is exhaustive on a problem with no more branches than that.
    """
    end = min(sheet.errors, default=0) if last_step is None else last_step
    for tie, option_count in reversed(sheet.open_ties.items()):
        for side in range(option_count) if tie[0] < end else ():
            if side != sheet.sides.get(tie, 0):
                last_kept = tie[0] if last_step is None else math.inf
                yield {key: value for key, value in {**sheet.sides, tie: side}.items() if value and key[0] <= last_kept}
