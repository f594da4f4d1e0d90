"""A statement requests only the asked steps, and keeps the rules that they depend on."""

import pytest

from exercises import generate
from exercises.catalogue import build_layout, get_kind, get_kind_by_name, list_kind_names
from exercises.presentation.sheet_layout import serialize_sheet
from exercises.presentation.statement import list_step_rules
from exercises.step_rules import StepRule

COMPUTATIONAL_KINDS = [name for name in list_kind_names() if name != "concepts"]


def format_statement(problem, ask):
    sheet = serialize_sheet(problem.model_copy(update={"ask": ask}))
    return " ".join([sheet["task"], *sheet["rules"]])


@pytest.mark.parametrize(
    ("kind_name", "ask", "expected_phrases", "unexpected_phrases"),
    [
        ("entropy", ["entropy", "purity"], ["“Total entropy”, “Total purity”", "−Σ p log p"], ["of each cluster"]),
        ("entropy", ["purity"], ["share of its largest class", "weighted by its number"], ["log", "entropy"]),
        (
            "kmeans",
            ["distances1"],
            ["“Distances” (Round 1)", "the centroids c1", "Use "],
            ["Work ", "moves to", "joins"],
        ),
        ("kmeans", ["distances2"], ["joins its nearest", "moves to the mean"], ["Work "]),
        ("dbscan", ["types"], ["Eps = ", "MinPts = ", "Its count is"], ["Write neighbours", "Number the"]),
        ("agglomerative", ["cut"], ["Merge the two", "Then cut"], ["give the new cluster's value"]),
        ("mst", ["edges"], ["shortest edge", "Write an edge"], ["cut the longest", "Number the"]),
        ("silhouette", ["mean"], ["A point's a", "For b", "max(a, b)"], ["of each point"]),
        ("pair-counting", ["rand"], ["m(m − 1)/2", "Rand index is"], ["Jaccard"]),
        ("compare", ["better"], ["lower total SSE", "centroid is the mean"], ["Find the"]),
    ],
)
def test_statement_matches_asked_steps(kind_name, ask, expected_phrases, unexpected_phrases):
    text = format_statement(generate(kind_name, seed=1), ask)
    assert [phrase for phrase in expected_phrases if phrase not in text] == []
    assert [phrase for phrase in unexpected_phrases if phrase in text] == []


@pytest.mark.parametrize("preset", ["standard", "hard"])
@pytest.mark.parametrize("kind_name", COMPUTATIONAL_KINDS)
def test_every_step_has_a_rule_and_its_own_task(kind_name, preset):
    kind, problem = get_kind_by_name(kind_name), generate(kind_name, seed=1, preset=preset)
    full_statement = kind.statement(problem)
    step_names = list(dict.fromkeys(step.name for step in build_layout(problem).steps if step.cells))
    assert all(rule.step_names <= kind.steps.keys() for rule in full_statement.rules if isinstance(rule, StepRule))
    assert format_statement(problem, step_names) == format_statement(problem, None)
    for step_name in step_names if len(step_names) > 1 else []:
        text = format_statement(problem, [step_name])
        rules = list_step_rules(get_kind(problem).statement(problem), step_name)
        assert str(full_statement.task) not in text and f"only these steps: “{kind.steps[step_name].title}”." in text
        assert rules or step_name == "converged"  # its row's label is its rule
        assert all(str(rule) in text for rule in rules)
