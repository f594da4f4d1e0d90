"""Generating the papers of a problem set.

A problem depends only on the set, the seed and the recipient, unless it duplicates another paper's.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, count, zip_longest
from typing import NamedTuple

from exercises.catalogue import get_kind_by_name, load_stored_problem
from exercises.errors import InputError, prefix_errors, quote_value
from exercises.generation import (
    Deduplicator,
    Seed,
    TooFewProblemsError,
    build_settings,
    sample_problem,
    validate_problem_count,
)
from exercises.languages import ENGLISH, use_locale
from exercises.partition import Partition
from exercises.problem import Conventions, Problem
from exercises.text import Text
from grader.common.process_pool import ProgressCallback, map_chunks
from grader.handouts.papers.manifest import Manifest, ManifestExercise, ManifestPaper
from grader.handouts.papers.models import Paper, PaperBatch, Question
from grader.handouts.papers.variant_codes import derive_code
from grader.problem_sets.set_file import ExerciseEntry, ProblemSet

PROBLEMS_PER_CHUNK = 200
INITIAL_PAPER_COUNT = 10  # generated before any worker starts, to fail fast if there is too little variety


class Recipient(NamedTuple):
    """The student for whom a paper is generated, or an anonymous position."""

    key: Seed  # a student id, or the index of an anonymous paper
    name: str = ""

    @property
    def student_id(self) -> str:
        """The student id in `key`, or "" for an anonymous paper."""
        return self.key if isinstance(self.key, str) else ""


class ProblemSource(NamedTuple):
    """The settings from which an exercise's problems are generated, or its fixed problem."""

    kind: str
    settings_or_problem: Conventions
    field_path: str = ""  # in the set file; empty for a single kind, whose problems match `generate_many`
    partition: Partition | None = None

    @property
    def is_fixed(self) -> bool:
        """Whether the source is one given problem, which every paper shares."""
        return isinstance(self.settings_or_problem, Problem)

    def generate_problem(self, *seed: Seed) -> Problem:
        """Return the fixed problem, or generate one from `seed`."""
        if isinstance(self.settings_or_problem, Problem):
            return self.settings_or_problem
        return sample_problem(self.kind, self.settings_or_problem, *seed, partition=self.partition)


class GenerationPlan(NamedTuple):
    """A problem set, with the source of each exercise and the seed of the run."""

    problem_set: ProblemSet
    sources: list[ProblemSource]
    seed: str
    allow_repeats: bool = False

    def generate_problem(self, source: ProblemSource, key: Seed, repeat: int) -> Problem:
        """Generate the problem of `source` for the recipient `key`. Each `repeat` gives another sample."""
        seed = json.dumps([self.seed, self.problem_set.id, source.field_path]) if source.field_path else self.seed
        return source.generate_problem(seed, key, repeat)


def build_problem_source(entry: ExerciseEntry, field_path: str = "") -> ProblemSource:
    """Validate the settings or the fixed problem of `entry`, and return its source."""
    kind = get_kind_by_name(entry.kind)
    if entry.problem:
        return ProblemSource(kind.name, load_stored_problem(entry.problem), field_path)
    return ProblemSource(kind.name, build_settings(kind, entry.preset, entry.settings), field_path)


def load_previous_papers(manifest: Manifest, problem_set: ProblemSet) -> dict[Seed, Paper]:
    """Return the papers of `manifest` by recipient key.

    Raises InputError if the exercises of `problem_set` have changed. Its title and marks may change.
    """
    if manifest.id != problem_set.id:
        message = Text("it is the manifest of {other}, not of {id}", other=quote_value(manifest.id), id=problem_set.id)
        raise InputError(message)
    for number, (stored, entry) in enumerate(zip_longest(manifest.exercises, problem_set.exercises), 1):
        if stored is None or entry is None or stored.settings_hash != _compute_settings_hash(entry):
            raise InputError(Text("exercise {number} has changed since this manifest was made", number=number))
    indices = count()
    return {paper.student_id or next(indices): manifest.load_paper(paper) for paper in manifest.papers}


def generate_papers(
    plan: GenerationPlan, recipients: Sequence[Recipient], previous: dict[Seed, Paper], progress: ProgressCallback
) -> dict[Seed, Paper]:
    """Return the `previous` papers, and a new one for each recipient who has none.

    `progress` counts the new papers.
    """
    papers, new_keys = dict(previous), [recipient.key for recipient in recipients if recipient.key not in previous]
    validate_problem_count((len(papers) + len(new_keys)) * len(plan.sources))
    deduplicators = {
        index: Deduplicator(len(papers) + len(new_keys), (paper.questions[index].problem for paper in papers.values()))
        for index, source in enumerate(plan.sources)
        if not source.is_fixed
    }
    codes, marks = {paper.code for paper in papers.values()}, [entry.marks for entry in plan.problem_set.exercises]
    for key, problems in zip(new_keys, _iter_first_samples(plan, new_keys, progress), strict=True):
        for index in list(deduplicators):
            source = plan.sources[index]
            resamples = map(partial(plan.generate_problem, source, key), count(1))
            try:
                problems[index] = deduplicators[index].select_new_problem(chain([problems[index]], resamples))
            except TooFewProblemsError as error:
                if not plan.allow_repeats:
                    message = Text("{cause}; let them vary more, or add --allow-repeats", cause=error.message)
                    raise InputError(message, source.field_path) from None
                del deduplicators[index]
            except InputError as error:
                raise error.prefix_path(source.field_path) from None
        codes.add(code := _generate_unique_code(key, problems, codes))
        papers[key] = Paper(code, Recipient(key).student_id, "", list(map(Question, problems, marks, strict=False)))
    for key, name in recipients:
        papers[key] = papers[key]._replace(name=name or papers[key].name)
    for key, paper in papers.items():  # a previous paper takes the set's current marks
        problems = [question.problem for question in paper.questions]
        papers[key] = paper._replace(questions=list(map(Question, problems, marks, strict=False)))
    return papers


def _iter_first_samples(plan: GenerationPlan, keys: list[Seed], progress: ProgressCallback) -> Iterator[list[Problem]]:
    """Yield, for each recipient in `keys`, the first sample of every exercise, before duplicates are resampled."""
    generate_chunk, size = partial(_generate_chunk, plan), max(1, PROBLEMS_PER_CHUNK // len(plan.sources))
    for part, part_size in ((keys[:INITIAL_PAPER_COUNT], INITIAL_PAPER_COUNT), (keys[INITIAL_PAPER_COUNT:], size)):
        yield from chain.from_iterable(map_chunks(generate_chunk, part, part_size, progress, use_spawn=False))


def _generate_chunk(plan: GenerationPlan, keys: Sequence[Seed]) -> list[list[Problem]]:
    """Return, for each recipient in `keys`, the first sample of every exercise of `plan`."""
    papers: list[list[Problem]] = [[] for _ in keys]
    for source in plan.sources:
        with prefix_errors(source.field_path):
            for problems, key in zip(papers, keys, strict=True):
                problems.append(plan.generate_problem(source, key, 0))
    return papers


def _generate_unique_code(key: Seed, problems: list[Problem], used_codes: set[str]) -> str:
    """Derive a variant code that is not in `used_codes` from the paper's visible content.

    The code therefore reveals nothing about the seed, and differs between runs.
    """
    with use_locale(ENGLISH):  # a quiz's JSON has translated text, but the code must not depend on the language
        public_json = json.dumps([key, [problem.as_public_json() for problem in problems]])
    return next(code for attempt in count() if (code := derive_code(f"{public_json}{attempt}")) not in used_codes)


def _compute_settings_hash(entry: ExerciseEntry) -> str:
    """Hash the settings that the instructor wrote, omitting defaults, which a later version may extend."""
    problem = entry.problem and load_stored_problem(entry.problem).model_dump(mode="json", exclude_defaults=True)
    # Attribute names follow a data file's headings, and change no problem.
    settings = {name: value for name, value in (entry.settings or {}).items() if name != "attribute_names"}
    serialized = json.dumps([entry.kind, entry.preset, settings, problem], sort_keys=True, default=str)
    return hashlib.sha256(serialized.encode()).hexdigest()[:16]


def build_manifest(plan: GenerationPlan, batch: PaperBatch) -> Manifest:
    """Return the manifest that records the papers of `batch`."""
    return Manifest(
        id=batch.id,
        title=batch.title,
        course=batch.course,
        seed=plan.seed,
        follow_through=plan.problem_set.rules.follow_through,
        exercises=[
            ManifestExercise(kind=str(entry.kind), marks=entry.marks, settings_hash=_compute_settings_hash(entry))
            for entry in plan.problem_set.exercises
        ],
        papers=[
            ManifestPaper(code=code, student_id=student, name=name, problems=[q.problem.as_json() for q in questions])
            for code, student, name, questions in batch.papers
        ],
    )
