"""The invariants of the bank's partitions, for any secret."""

import json
from collections import Counter
from difflib import SequenceMatcher
from itertools import combinations
from random import Random

import pytest

from exercises import generate, generate_many
from exercises.errors import InputError
from exercises.kinds.concepts.bank import BANK
from exercises.kinds.concepts.generator import MIX
from exercises.kinds.concepts.question_builders import MAX_REPEATS, Pair, RandomTemplate
from exercises.partition import MODES, Partition
from grader.progress.problem_generation import list_question_ids
from tests.exercises.kinds.test_concepts import CUSTOM_QUESTIONS
from tests.support.api_calls import on_sqlite

ENTRIES = [entry for entries in BANK.values() for entry in entries]
PAIRS = [entry for entry in ENTRIES if isinstance(entry, Pair)]
# The first release's templates, as (fixed, drawn) counts for each type in the order of MIX.
RELEASED_COUNTS = {
    "basics": [(2, 2), (2, 0), (0, 1), (2, 0), (0, 0)],
    "cluster-types": [(2, 2), (1, 0), (0, 0), (2, 0), (0, 0)],
    "kmeans": [(3, 1), (1, 0), (0, 3), (0, 0), (1, 0)],
    "kmeans-limits": [(2, 2), (2, 0), (0, 3), (1, 0), (0, 0)],
    "kmeans-variants": [(3, 0), (2, 0), (0, 2), (0, 0), (1, 1)],
    "dendrograms": [(1, 2), (1, 1), (0, 2), (0, 0), (0, 1)],
    "linkages": [(1, 3), (1, 0), (0, 1), (2, 1), (0, 0)],
    "hierarchical": [(5, 0), (1, 0), (0, 3), (0, 0), (1, 1)],
    "dbscan": [(2, 2), (3, 0), (0, 1), (1, 1), (0, 0)],
    "validity": [(2, 2), (1, 0), (0, 2), (1, 0), (0, 1)],
}


def sample_question(template, seed=0):
    return template.sample(Random(seed)) if isinstance(template, RandomTemplate) else template


def serialize_question(question):
    public = question.as_public_json()
    return json.dumps(public | {"options": sorted(public.get("options", ()))})


def collect_questions(partition, settings, seed=0):
    return set(map(serialize_question, generate("concepts", seed, settings, partition=partition).questions))


def test_members_of_a_pair_match_the_same_settings():
    for pair in PAIRS:
        first, second = ((type(item), item.type, getattr(item, "max_repeats", 1)) for item in (pair.first, pair.second))
        assert first == second, pair.id
    assert len({(pair.id, pair.graded_mode) for pair in PAIRS}) == len({pair.id for pair in PAIRS})


def test_paired_templates_have_a_variant_for_each_repeat():
    for template in (
        member for pair in PAIRS for member in (pair.first, pair.second) if isinstance(member, RandomTemplate)
    ):
        variants = {serialize_question(sample_question(template, seed)) for seed in range(200)}
        assert len(variants) >= template.max_repeats, template.sample


def test_unpaired_templates_have_many_variants_and_no_fixed_answer():
    for template in (entry for entry in ENTRIES if not isinstance(entry, Pair)):
        assert isinstance(template, RandomTemplate), template.text
        variants = [sample_question(template, seed) for seed in range(400)]
        assert len(set(map(serialize_question, variants))) > 250, template.sample
        answers = Counter(
            (
                variant.answer,
                *(str((item.text, item.match)) for item in variant.options if item.right or item.match or item.place),
            )
            for variant in variants
        )
        assert max(answers.values()) < 0.6 * len(variants), template.sample


def test_near_paraphrases_cannot_be_in_different_partitions():
    def list_statements(question):
        return [str(question.text), *(str(item.text) for item in question.options if item.right)]

    statements = [
        ((pair.id, index), statement.lower().split())
        for pair in PAIRS
        for index, template in enumerate((pair.first, pair.second))
        if not isinstance(template, RandomTemplate)
        for statement in list_statements(template)
        if len(statement) > 40 and not statement.startswith(("Which statements", "Put the steps"))
    ]
    assert not [
        (tokens, other_tokens)
        for (group, tokens), (other_group, other_tokens) in combinations(statements, 2)
        if group != other_group and SequenceMatcher(None, tokens, other_tokens).ratio() > 0.7
    ]


@pytest.mark.parametrize("topic", RELEASED_COUNTS)
def test_every_released_quiz_size_generates_in_every_mode(topic):
    for question_type, (fixed_count, random_count) in zip(MIX, RELEASED_COUNTS[topic], strict=True):
        max_random_count = random_count * MAX_REPEATS
        if (topic, question_type) == ("kmeans-limits", "numeric"):
            max_random_count = MAX_REPEATS + 3 + 8  # two of its templates had only 3 and 8 variants
        for setting, question_count in (("none", fixed_count), ("all", max_random_count)):
            settings = {"topics": [topic], "types": [question_type], "drawn": setting, "n": question_count}
            for mode in MODES if question_count else ():
                partition = Partition(mode, f"{topic} {question_type} {mode}")
                assert len(collect_questions(partition, settings)) == question_count


@pytest.mark.parametrize("mode", MODES)
def test_size_limit_is_the_same_as_without_a_site(mode):
    settings = {"n": 200, "topics": ["linkages"], "types": ["single", "multiple"]}
    for partition in (None, *(Partition(mode, str(secret)) for secret in range(5))):
        with pytest.raises(InputError, match="at most 122,"):
            generate("concepts", 0, settings, partition=partition)


@pytest.mark.parametrize("secret", "abc")
@pytest.mark.parametrize("settings", [{"n": 50, "drawn": "none"}, {"n": 200}])
def test_practice_and_graded_quizzes_are_disjoint_at_any_size(secret, settings):
    practice, homework, exam = (collect_questions(Partition(mode, secret), settings) for mode in MODES)
    assert not practice & (homework | exam)


def test_secret_selects_the_reserve():
    first, second = (collect_questions(Partition("exam", secret), {"n": 50, "drawn": "none"}) for secret in "ab")
    assert 10 < len(first & second) < 40


def test_adding_a_pair_moves_no_other_question(monkeypatch):
    partition = Partition("exam", "secret")
    previous = collect_questions(partition, {"n": 50, "drawn": "none"})
    first, second, *_ = generate("concepts", 0, {"questions": CUSTOM_QUESTIONS, "bank": False}).questions
    monkeypatch.setitem(BANK, "basics", (Pair("new", "exam", first, second), *BANK["basics"]))
    assert previous < collect_questions(partition, {"n": 51, "drawn": "none"})


@pytest.mark.parametrize("mode", MODES)
def test_every_partition_has_the_standard_mix(mode):
    for quiz in generate_many("concepts", "mix", 100, partition=Partition(mode, "secret")):
        assert Counter(question.type for question in quiz.questions) == MIX


@on_sqlite
def test_question_ids_intersect_only_if_exercises_can_share_a_question(site):
    def list_ids(mode, settings=None, preset="standard", problem=None):
        return list_question_ids(site, "concepts", settings, preset, mode=mode, problem=problem)

    for preset in ("easy", "standard", "hard"):
        for mode, other_mode in combinations(MODES, 2):
            assert not list_ids(mode, preset=preset) & list_ids(other_mode, preset=preset)
    assert list_ids("exam") & list_ids("exam", preset="easy")
    assert not list_ids("exam", {"topics": ["dbscan"]}) & list_ids("exam", {"topics": ["kmeans"]})
    assert list_ids("homework", {"n": 6, "topics": ["dbscan"], "drawn": "none"}) & list_ids("exam")
    custom_ids = list_ids("practice", {"questions": CUSTOM_QUESTIONS}) & list_ids(
        "exam", {"questions": CUSTOM_QUESTIONS[:2]}
    )
    assert len(custom_ids) == 2
    assert custom_ids < list_ids("exam", problem=generate("concepts", 0, {"questions": CUSTOM_QUESTIONS}).as_json())
    assert not list_question_ids(site, "kmeans", None, "easy", mode="exam")
