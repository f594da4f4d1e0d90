"""The manifest: a record of generated papers. It contains the problems, so any later version can grade them."""

import json
import re
from collections import Counter
from importlib.metadata import version
from typing import Any, Self

from pydantic import Field, model_validator

from exercises.catalogue import load_stored_problem
from exercises.errors import InputError, build_unknown_name_error, prefix_errors, quote_value
from exercises.fields import FiniteFloat
from exercises.limits import MAX_VARIANTS
from exercises.problem import Problem
from exercises.text import Text
from exercises.validation import TOO_DEEP, Model, validate_depth, validate_model
from grader.handouts.papers.models import Paper, Question
from grader.handouts.papers.variant_codes import normalize_code

FORMAT = 1
MAX_BYTES = 200_000_000


class ManifestExercise(Model):
    kind: str
    marks: FiniteFloat = Field(ge=0)
    settings_hash: str = ""  # shows whether a set has changed since


class ManifestPaper(Model):
    code: str
    student_id: str = ""
    name: str = ""
    problems: list[Any]  # as JSON, and read only when needed


class Manifest(Model):
    format: int = FORMAT
    made_by: str = ""
    id: str
    title: str
    course: str = ""
    seed: str
    follow_through: FiniteFloat = Field(1, ge=0, le=1)
    exercises: list[ManifestExercise] = Field(min_length=1)
    papers: list[ManifestPaper] = Field(min_length=1, max_length=MAX_VARIANTS)

    @model_validator(mode="after")
    def _validate_papers(self) -> Self:
        for field in ("code", "student_id"):
            occurrences = Counter(filter(None, (getattr(paper, field) for paper in self.papers)))
            if repeated := [name for name in occurrences if occurrences[name] > 1]:
                raise InputError(Text("{name} is given twice", name=quote_value(repeated[0])), "papers")
        for number, paper in enumerate(self.papers, 1):
            if len(paper.problems) != len(self.exercises):
                counts = {"expected": len(self.exercises), "count": len(paper.problems)}
                raise InputError(Text("length must be {expected}, got {count}", **counts), f"papers[{number}].problems")
        return self

    @property
    def out_of(self) -> float:
        return round(sum(exercise.marks for exercise in self.exercises), 6)

    def get_paper_by_name(self, name: str) -> ManifestPaper:
        """Return the paper whose variant code or student id is `name`, or raise InputError."""
        code = normalize_code(name)
        matches = [paper for paper in self.papers if paper.code == code]
        matches += [paper for paper in self.papers if name and paper.student_id == name]
        if not matches:
            raise build_unknown_name_error(Text("variant code"), code, (paper.code for paper in self.papers))
        return matches[0]

    def load_paper(self, paper: ManifestPaper) -> Paper:
        """Return `paper` with its problems parsed and their marks attached."""
        marks = (exercise.marks for exercise in self.exercises)
        questions = list(map(Question, load_problems(paper), marks, strict=False))
        return Paper(paper.code, paper.student_id, paper.name, questions)

    def as_bytes(self) -> bytes:
        """Serialize the manifest as JSON with one paper on each line."""
        header = self.model_dump(mode="json", exclude={"papers"})
        header["made_by"] = f"cluster-grader {version('cluster-grader')}"
        papers = ",\n".join(json.dumps(dict(paper), ensure_ascii=False) for paper in self.papers)
        content = f'{json.dumps(header, ensure_ascii=False)[:-1]}, "papers": [\n{papers}\n]}}\n'.encode()
        if len(content) > MAX_BYTES:
            sizes = {"size": f"{len(content) / 1e6:.1f}", "limit": MAX_BYTES // 10**6}
            raise InputError(Text("the manifest would be {size} MB, over {limit} MB; generate fewer papers", **sizes))
        return content


def format_cell_heading(exercise_number: int, cell_id: str, exercise_count: int) -> str:
    """Return the column heading of a cell: `2:round1.A1.d1`, or just the id if there is one exercise."""
    return f"{exercise_number}:{cell_id}" if exercise_count > 1 else cell_id


def load_problems(paper: ManifestPaper) -> list[Problem]:
    """Parse the problems of `paper`, or raise InputError with their path in the manifest."""
    problems = []
    for number, data in enumerate(paper.problems, 1):
        with prefix_errors(f"papers.{paper.code}.problems[{number}]"):
            validate_depth(data)
            problems.append(load_stored_problem(data))
    return problems


def is_manifest(source: bytes) -> bool:
    """Return whether `source` looks like a manifest, without parsing it, since only a manifest may be large."""
    text = source.decode(json.detect_encoding(source), errors="ignore")
    return bool(re.match(r'\s*\{\s*"format"', text) or re.search(r'"papers"\s*:\s*\[\s*\{', text))


def read_manifest(source: bytes) -> Manifest:
    """Parse and validate a manifest, or raise InputError."""
    if len(source) > MAX_BYTES:
        raise InputError(Text("too large: the limit is {size} MB", size=MAX_BYTES // 10**6))
    try:
        data = json.loads(source)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except ValueError as error:
        raise InputError(Text("not valid JSON ({detail})", detail=error)) from None
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise InputError(Text("this is not a manifest; `grader generate` writes one with the papers"))
    if data["format"] > FORMAT:
        message = Text(
            "this manifest has format {found}, and this version reads up to {known}; install a newer cluster-grader",
            found=data["format"],
            known=FORMAT,
        )
        raise InputError(message)
    return validate_model(Manifest, data)
