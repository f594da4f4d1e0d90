"""Clustering exercises: generate, solve and mark them, with no server or database.

>>> problem = generate("kmeans", seed=1)
>>> grade(problem, solve(problem).answers).score
1.0
"""

from exercises.catalogue import all_kinds, read_problem, solve
from exercises.errors import InputError
from exercises.generation import generate, generate_many
from exercises.marking.grading import grade

__all__ = ["InputError", "all_kinds", "generate", "generate_many", "grade", "read_problem", "solve"]
