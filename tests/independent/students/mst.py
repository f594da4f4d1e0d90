from tests.independent.formulas import Problem, build_matrix, label_components
from tests.independent.worksheet import Worksheet


def solve_mst(work: Worksheet, problem: Problem) -> None:
    matrix = build_matrix(work, problem)
    tree_names = list(matrix)[:1]
    lengths: dict[frozenset[str], float] = {}
    for step in range(1, len(matrix)):
        candidates = {
            frozenset((inside, outside)): length
            for inside in tree_names
            for outside, length in matrix[inside].items()
            if outside not in tree_names
        }
        edge = work.write_minimum(f"tree.{step}.edge", candidates)
        lengths[edge] = work.write_number(f"tree.{step}.length", candidates[edge])
        tree_names.extend(edge.difference(tree_names))
    for cut in range(1, problem["k"]):
        del lengths[work.choose_minimum(f"cut {cut}", {edge: -length for edge, length in lengths.items()})]
    work.write_partition("cut", label_components(matrix, lengths))
