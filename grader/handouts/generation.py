"""Generating handouts in memory: problems as JSON, papers with their keys, or a question bank."""

import json
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from exercises.catalogue import get_kind_by_name
from exercises.errors import InputError
from exercises.generation import generate, validate_problem_count
from exercises.text import Label, Text
from grader.common.errors import prefix_errors_with_path
from grader.common.files import OutputFile
from grader.common.process_pool import ProgressCallback
from grader.common.validators import validate_line
from grader.handouts.answers.table_template import build_template_rows, render_template_file
from grader.handouts.documents.builder import Page, Part
from grader.handouts.documents.export import PrintOptions, render_files
from grader.handouts.papers import generator
from grader.handouts.papers.file_names import build_file_stem
from grader.handouts.papers.generator import GenerationPlan, Recipient
from grader.handouts.papers.manifest import Manifest
from grader.handouts.papers.models import PaperBatch
from grader.handouts.question_banks.export import BankExercise, export_bank
from grader.problem_sets.assignment_policy import AssignmentPolicy, Mode
from grader.problem_sets.partitioning import build_partition
from grader.problem_sets.set_file import ExerciseEntry, ProblemSet

type OutputFormat = Literal["json", "pdf", "html", "moodle", "qti"]
type ProgressTracker = Callable[[Text, int], AbstractContextManager[ProgressCallback]]  # takes a label and a total

EXTENSIONS: dict[OutputFormat, str] = {"json": "json", "pdf": "pdf", "html": "html", "moodle": "xml", "qti": "zip"}
PAPER_FORMATS, BANK_FORMATS = ("pdf", "html"), ("moodle", "qti")
DEFAULT_BANK_VARIANTS = 30
_APPLICABLE_FORMATS = {
    **dict.fromkeys(("manifest", "course"), ("json", *PAPER_FORMATS)),
    **dict.fromkeys(("only_new", "file_each", "paper", "fonts"), PAPER_FORMATS),
    "solutions": (*PAPER_FORMATS, *BANK_FORMATS),
    "figures": BANK_FORMATS,
}


@dataclass
class GenerateOptions:
    """What to generate. An option that would have no effect raises InputError."""

    source: ProblemSet | ExerciseEntry  # a validated set, or one kind with its settings
    output_format: OutputFormat = "json"
    output_path: Path | None = None  # by default, named after the set
    recipients: Sequence[Recipient] | int | None = None  # a roster or a count; by default, those of `manifest`
    manifest: Manifest | None = None  # of a previous run, whose papers are retained
    seed: str | None = None
    only_new: bool | None = None
    allow_repeats: bool = False
    course: str | None = None
    title: str | None = None
    paper: Page | None = None
    file_each: bool | None = None
    fonts: Path | None = None
    solutions: bool | None = None
    figures: bool | None = None
    papers_only: bool = False  # with no key, manifest or answer table
    source_name: str = ""  # with `manifest_name`, the file names that errors cite
    manifest_name: str = ""

    def __post_init__(self) -> None:
        self.course = self.course and validate_line(self.course, "--course")
        self.title = self.title and validate_line(self.title, "--title")
        for name, formats in _APPLICABLE_FORMATS.items():
            if getattr(self, name) is not None and self.output_format not in formats:
                message = Text("this does not apply when the format is {format}", format=self.output_format)
                raise InputError(message, "--" + name.replace("_", "-"))
        if self.only_new and not self.manifest:
            raise InputError(Text("--only-new needs the earlier run's --manifest"))
        if self.seed is not None:
            validate_line(self.seed, "--seed", max_length=1000)
            if self.manifest and self.seed != self.manifest.seed:
                raise InputError(Text("it was made with another seed; leave out --seed"), self.manifest_name)
        if (self.file_each and self.has_one_paper_file) or (self.papers_only and (self.file_each or self.solutions)):
            raise InputError(Text("--file-each and --solutions write several files, so --out must be a directory"))

    @property
    def default_path(self) -> Path:
        set_id = self.source.id if isinstance(self.source, ProblemSet) else self.source.kind
        return Path(f"{set_id}.{self.extension}" if self.output_format not in PAPER_FORMATS else str(set_id))

    @property
    def path(self) -> Path:
        """The output file, or the output directory for papers: `output_path`, or else `default_path`."""
        return self.output_path or self.default_path

    @property
    def extension(self) -> str:
        return EXTENSIONS[self.output_format]

    @property
    def has_one_paper_file(self) -> bool:
        """Whether `output_path` has the format's extension, and so names one file for all papers, not a directory."""
        return bool(self.output_path and self.output_path.suffix.lower() == f".{self.output_format}")

    @property
    def student_path(self) -> Path:
        """The directory of the students' papers, or their one file."""
        return self.path if self.has_one_paper_file else self.path / "students"

    @property
    def staff_directory(self) -> Path:
        """The directory of the keys, which never holds a file for students."""
        return self.path.with_name(f"{self.path.stem}-staff") if self.has_one_paper_file else self.path / "staff"

    def get_part_path(self, number: int) -> Path:
        """Return the path of one file of a question bank that is too large for a single upload."""
        return self.path.with_name(f"{self.path.stem}-{number}{self.path.suffix or '.' + self.extension}")


class Handouts(NamedTuple):
    files: Iterable[OutputFile]  # papers are rendered during iteration, which can raise InputError
    notes: list[Label]
    manifest: Manifest | None = None  # if `files` includes it
    paper_count: int = 0


def generate_handouts(
    options: GenerateOptions,
    find_site_secret: Callable[[], str | None],
    track_progress: ProgressTracker = lambda *_: nullcontext(lambda _: None),
) -> Handouts:
    """Generate the files that `options` describe, and write none of them.

    If `find_site_secret` returns a secret, built-in quiz questions come from that site's partition for the set's mode.
    """
    plan, notes = _build_plan(options, find_site_secret)
    seed_notes = [] if options.seed or options.manifest else [Text("Seed: {seed}", seed=plan.seed)]
    if options.output_format in BANK_FORMATS:
        files, bank_notes = _generate_bank(options, plan, track_progress)
        return Handouts(files, [*notes, *bank_notes, *seed_notes])
    requested, complete = _generate_papers(options, plan, track_progress)
    if options.output_format == "json" and isinstance(options.source, ExerciseEntry):
        lines = (json.dumps(paper.questions[0].problem.as_json(), ensure_ascii=False) for paper in requested.papers)
        content = "".join(f"{line}\n" for line in lines).encode()
        return Handouts([OutputFile(options.path, content, is_private=False)], [*notes, *seed_notes])
    manifest = generator.build_manifest(plan, complete)
    if options.output_format == "json":
        return Handouts([OutputFile(options.path, manifest.as_bytes())], notes, manifest)
    papers = _render_papers(options, requested, manifest, track_progress)
    if options.papers_only:
        return Handouts(papers, [*notes, *seed_notes], None, len(requested.papers))
    return Handouts(papers, notes, manifest, len(requested.papers))


def _build_plan(
    options: GenerateOptions, find_site_secret: Callable[[], str | None]
) -> tuple[GenerationPlan, list[Label]]:
    """Return the plan for `options`, with its seed and quiz partition resolved, and notes for the instructor."""
    source, manifest = options.source, options.manifest
    if isinstance(source, ProblemSet):
        problem_set = source
        numbered_entries = enumerate(source.exercises, 1)
        sources = [generator.build_problem_source(entry, f"exercise[{number}]") for number, entry in numbered_entries]
    else:
        kind = get_kind_by_name(source.kind)
        generate(kind.name, "trial", source.settings, source.preset)
        title = manifest.title if manifest else str(kind.title)
        # The practice partition, so that the key reveals no graded question.
        problem_set = ProblemSet(kind.name, title, AssignmentPolicy(mode=Mode.PRACTICE), [source])
        sources = [generator.build_problem_source(source)]
    notes: list[Label] = []
    has_quiz = any(get_kind_by_name(item.kind).question_bank and not item.is_fixed for item in sources)
    if has_quiz and (secret := find_site_secret()):
        partition = build_partition(secret, problem_set.rules.mode)
        sources = [item._replace(partition=partition) for item in sources]
        note = Text(
            "Built-in quiz questions come from this site's partition for mode {mode}. "
            "To change it, set mode in a set file.",
            mode=partition.mode,
        )
        notes.append(note)
    seed = manifest.seed if manifest else options.seed or secrets.token_hex(16)
    problem_set = problem_set._replace(title=options.title or problem_set.title)
    return GenerationPlan(problem_set, sources, seed, options.allow_repeats), notes


def _list_recipients(options: GenerateOptions, default_count: int) -> Sequence[Recipient]:
    """Return the roster in `options`, or else anonymous recipients: the requested count, or `default_count`."""
    if isinstance(options.recipients, Sequence):
        return options.recipients
    count = default_count if options.recipients is None else options.recipients
    validate_problem_count(count)
    return list(map(Recipient, range(count)))


def _generate_papers(
    options: GenerateOptions, plan: GenerationPlan, track_progress: ProgressTracker
) -> tuple[PaperBatch, PaperBatch]:
    """Return the requested papers, and the complete batch, which retains those of the previous manifest."""
    with prefix_errors_with_path(options.manifest_name):
        previous = generator.load_previous_papers(options.manifest, plan.problem_set) if options.manifest else {}
    is_reprint = previous and options.recipients is None
    recipients = list(map(Recipient, previous)) if is_reprint else _list_recipients(options, 1)
    new_recipients = [recipient for recipient in recipients if recipient.key not in previous]
    if options.only_new and not new_recipients:
        raise InputError(Text("there is no new paper: the manifest has them all"))
    progress_bar = track_progress(Text("Drawing problems"), len(new_recipients))
    with prefix_errors_with_path(options.source_name), progress_bar as progress:
        papers = generator.generate_papers(plan, recipients, previous, progress)
    course = options.course or (options.manifest.course if options.manifest else "")
    complete = PaperBatch(plan.problem_set.id, plan.problem_set.title, course, list(papers.values()))
    requested = [papers[key] for key, _ in (new_recipients if options.only_new else recipients)]
    return complete._replace(papers=requested), complete


def _render_papers(
    options: GenerateOptions, batch: PaperBatch, manifest: Manifest, track_progress: ProgressTracker
) -> Iterator[OutputFile]:
    """Yield the papers of `batch` and, unless `papers_only`, the manifest, answer tables, key and any solutions."""
    directory = options.staff_directory
    parts: tuple[Part, ...] = ("papers",)
    if not options.papers_only:
        parts += ("key", "solutions") if options.solutions else ("key",)
        yield OutputFile(directory / "manifest.json", manifest.as_bytes())  # first, so that no paper exists without it
        rows = build_template_rows(manifest)
        for extension in ("csv", "xlsx"):
            with suppress(InputError):  # too many columns for a workbook
                yield OutputFile(directory / f"answers.{extension}", render_template_file(rows, extension))
    page_format: Literal["pdf", "html"] = "pdf" if options.output_format == "pdf" else "html"
    print_options = PrintOptions(page_format, options.paper or "a4", bool(options.file_each), options.fonts, parts)
    with track_progress(Text("Setting pages"), len(batch.papers) * len(parts)) as progress:
        for part, paper, content in render_files(batch, print_options, progress):
            name = f"{build_file_stem(paper) if paper else part}.{page_format}"
            if part == "papers":
                path = options.student_path if options.has_one_paper_file else options.student_path / name
                yield OutputFile(path, content, is_private=False)
            else:
                yield OutputFile(directory / (part if paper else "") / name, content)


def _generate_bank(
    options: GenerateOptions, plan: GenerationPlan, track_progress: ProgressTracker
) -> tuple[list[OutputFile], list[Label]]:
    """Return the files of the question bank for `plan`, and the warnings for the instructor."""
    problem_set, variant_count = plan.problem_set, len(_list_recipients(options, DEFAULT_BANK_VARIANTS))
    validate_problem_count(variant_count * len(plan.sources))
    pairs = zip(problem_set.exercises, plan.sources, strict=True)
    exercises = [BankExercise(entry.marks, source.generate_problem) for entry, source in pairs]
    progress_bar = track_progress(Text("Writing questions"), variant_count * len(exercises))
    with prefix_errors_with_path(options.source_name), progress_bar as progress:
        bank = export_bank(
            "moodle" if options.output_format == "moodle" else "qti",
            problem_set.id,
            problem_set.title,
            exercises,
            plan.seed,
            variant_count,
            figures=options.figures is not False,
            solutions=options.solutions is not False,
            report_progress=progress,
        )
    if len(bank.files) == 1:
        return [OutputFile(options.path, bank.files[0])], bank.warnings
    return [OutputFile(options.get_part_path(number), part) for number, part in enumerate(bank.files, 1)], bank.warnings
