"""Random quizzes, spread evenly over the topics and with much the same mix of questions for everyone."""

import hashlib
import json
from collections.abc import Iterator
from itertools import chain, islice, repeat
from random import Random
from typing import Annotated, Literal, NamedTuple, Self

from numpy.random import Generator
from pydantic import Field, model_validator

from exercises.errors import InputError
from exercises.fields import SPLIT_STRING, Integer
from exercises.kinds.concepts.bank import BANK, Topic
from exercises.kinds.concepts.problem import MAX_QUESTIONS, Concepts, Question, QuestionType
from exercises.kinds.concepts.question_builders import MAX_REPEATS, Pair, RandomTemplate, Template
from exercises.kinds.concepts.stored_text import format_english
from exercises.partition import Partition
from exercises.parts.sampling import build_problem
from exercises.problem import Conventions
from exercises.text import Text, join_with_commas

MIX = {"single": 4, "multiple": 2, "numeric": 2, "matching": 1, "ordering": 1}  # in ten questions
MAX_SAMPLE_ATTEMPTS = 10_000  # for one variant; reached only by a template that has too few


class ConceptsSettings(Conventions):
    n: Integer = Field(10, ge=1, le=MAX_QUESTIONS, description="Number of questions, your own among them.")
    topics: Annotated[list[Topic], SPLIT_STRING] | None = Field(
        None, min_length=1, description=f"The bank's topics to ask about, when not all: {join_with_commas(BANK)}."
    )
    types: Annotated[list[QuestionType], SPLIT_STRING] | None = Field(
        None,
        min_length=1,
        description=f"The types of question to take from the bank, when not all: {join_with_commas(MIX)}.",
    )
    drawn: Literal["none", "some", "all"] = Field(
        "some", description="How many of the bank's questions come with drawn data or a picture."
    )
    questions: list[Question] | None = Field(
        None, min_length=1, max_length=MAX_QUESTIONS, description="Your own questions, which are taken first."
    )
    bank: bool = Field(True, description="Whether the built-in questions fill the places that yours leave.")

    @property
    def count(self) -> int:
        """The number of questions. Without `n`, it includes all of the instructor's questions."""
        if self.questions and "n" not in self.model_fields_set:
            return max(len(self.questions), self.n if self.bank else 0)
        return self.n

    @model_validator(mode="after")
    def _validate_source(self) -> Self:
        """Raise InputError if `bank` is false and there are no custom `questions`."""
        if not (self.bank or self.questions):
            raise InputError(Text("is required when bank = false"), "questions")
        return self

    def allows_template(self, topic: Topic, template: Template) -> bool:
        """Return whether these settings may select the built-in `template` of `topic`."""
        return (
            self.bank
            and (self.topics is None or topic in self.topics)
            and (self.types is None or template.type in self.types)
            and self.drawn != ("none" if isinstance(template, RandomTemplate) else "all")
        )


def generate_quiz(settings: ConceptsSettings, rng: Generator) -> Concepts:
    """Generate a quiz from a random partition, so that any question can occur and a site's size limits apply."""
    return generate_from_partition(settings, rng, Partition("practice", rng.bytes(16).hex()))


def generate_from_partition(settings: ConceptsSettings, rng: Generator, partition: Partition) -> Concepts:
    """Generate a quiz from the instructor's questions and the built-in questions in `partition`."""
    random = Random(int(rng.integers(2**63)))
    custom_questions = settings.questions or []
    questions = random.sample(custom_questions, min(len(custom_questions), settings.count))
    bank_questions = _sample_questions(_plan_rounds(settings, partition), partition, random)
    questions += islice(bank_questions, settings.count - len(questions))
    random.shuffle(questions)
    return build_problem(Concepts, settings, questions=[_shuffle_options(question, random) for question in questions])


def list_question_ids(source: Concepts | ConceptsSettings, partition: Partition) -> frozenset[str]:
    """Return the ids of the questions in a quiz, or of the custom and paired questions that settings can select."""
    questions = list(source.questions or [])
    if isinstance(source, ConceptsSettings):
        questions += [
            template.sample(Random(0)) if isinstance(template, RandomTemplate) else template
            for _, template, is_paired in chain.from_iterable(_plan_rounds(source, partition))
            if is_paired
        ]
    return frozenset(map(_compute_question_id, questions))


class _Candidate(NamedTuple):
    topic: Topic
    template: Template
    is_paired: bool


def _plan_rounds(settings: ConceptsSettings, partition: Partition) -> list[list[_Candidate]]:
    """Return the rounds of candidates that fill the quiz. Each round is exhausted before the next one starts.

    Raises InputError if the bank is too small, which depends on `settings` alone.
    """
    rounds, question_count = [], len(settings.questions or [])
    for candidates in _iterate_rounds(settings, partition):
        if question_count >= settings.count:
            break
        rounds.append(candidates)
        question_count += len(candidates)
    if question_count < settings.count:
        counts = {"limit": question_count, "count": settings.count}
        message = Text("must be at most {limit}, the number of distinct questions, got {count}", **counts)
        raise InputError(message, "settings.n")
    return rounds


def _iterate_rounds(settings: ConceptsSettings, partition: Partition) -> Iterator[list[_Candidate]]:
    """Yield this mode's templates, then new data, then the other graded mode's reserve, then repeated pictures."""
    unpaired: list[_Candidate] = []
    primary: list[_Candidate] = []
    fallback: list[_Candidate] = []
    for topic, entries in BANK.items():
        for entry in entries:
            if isinstance(entry, Pair):
                candidates = primary if partition.mode in ("practice", entry.graded_mode) else fallback
                candidate = _Candidate(topic, entry.select_template(partition), is_paired=True)
            else:
                candidates, candidate = unpaired, _Candidate(topic, entry, is_paired=False)
            if settings.allows_template(topic, candidate.template):
                candidates.append(candidate)
    yield primary + unpaired
    yield from _iterate_repeats(unpaired)
    yield fallback
    yield from _iterate_repeats(primary + fallback)


def _iterate_repeats(candidates: list[_Candidate]) -> Iterator[list[_Candidate]]:
    """Yield one round for each repeat, with the `candidates` whose random template is below its `max_repeats`."""
    for repeat_count in range(1, MAX_REPEATS):
        yield [
            candidate
            for candidate in candidates
            if isinstance(candidate.template, RandomTemplate) and repeat_count < candidate.template.max_repeats
        ]


def _sample_questions(rounds: list[list[_Candidate]], partition: Partition, random: Random) -> Iterator[Question]:
    """Yield a distinct question for each candidate."""
    used_ids: set[str] = set()
    for _, template, is_paired in _interleave_candidates(rounds, random):
        if not isinstance(template, RandomTemplate):
            yield template
            continue
        question = next(
            variant
            for variant in map(template.sample, repeat(random, MAX_SAMPLE_ATTEMPTS))
            if (is_paired or partition.contains_content(_serialize_data(variant)))
            and _compute_question_id(variant) not in used_ids
        )
        used_ids.add(_compute_question_id(question))
        yield question


def _interleave_candidates(rounds: list[list[_Candidate]], random: Random) -> Iterator[_Candidate]:
    """Yield each round's candidates by least-used topic, then by the type that is furthest below its share of MIX."""
    topic_counts = dict.fromkeys(BANK, 0)
    type_shares = dict.fromkeys(MIX, 0.0)

    def compute_rank(candidate: _Candidate) -> tuple[int, float, int]:
        # The rarest types come first, while every topic that has them is still available.
        return topic_counts[candidate.topic], type_shares[candidate.template.type], MIX[candidate.template.type]

    for candidates in rounds:
        remaining = random.sample(candidates, len(candidates))
        while remaining:
            ranks = list(map(compute_rank, remaining))
            candidate = remaining.pop(ranks.index(min(ranks)))
            topic_counts[candidate.topic] += 1
            type_shares[candidate.template.type] += 1 / MIX[candidate.template.type]
            yield candidate


def _serialize_stem(question: Question) -> str:
    """Return the English text and the picture of `question` as JSON."""
    return json.dumps([format_english(question.text), question.picture and question.picture.model_dump_json()])


def _serialize_options(question: Question) -> str:
    """Return the sorted English option texts of `question` as JSON."""
    return json.dumps(sorted(format_english(option.text) for option in question.options))


def _serialize_data(question: Question) -> str:
    """Return what identifies a variant's data, so that variants that differ only in distractors share a partition."""
    has_data_in_stem = question.picture or (isinstance(question.text, Text) and question.text.values)
    return _serialize_stem(question) if has_data_in_stem else _serialize_options(question)


def _compute_question_id(question: Question) -> str:
    return hashlib.sha256((_serialize_stem(question) + _serialize_options(question)).encode()).hexdigest()


def _shuffle_options(question: Question, random: Random) -> Question:
    if not question.shuffle:
        return question
    return question.model_copy(update={"options": random.sample(question.options, len(question.options))})
