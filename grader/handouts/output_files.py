"""Writing handouts to disk, without losing a manifest or a filled-in answer table."""

from contextlib import suppress
from itertools import chain, count, takewhile
from pathlib import Path

from exercises.errors import InputError
from exercises.text import Label, Plural, Text, format_list
from grader.common.files import ALREADY_EXISTS, OutputFile, validate_file_path, write_files
from grader.handouts.answers.table_template import may_contain_answers
from grader.handouts.generation import BANK_FORMATS, PAPER_FORMATS, GenerateOptions, Handouts
from grader.handouts.papers.manifest import Manifest, read_manifest


def validate_destination(options: GenerateOptions, overwrite: bool) -> None:
    """Raise InputError if `write_handouts` would replace a file that it must not. Call it before generating."""
    if options.output_format not in PAPER_FORMATS:
        validate_file_path(options.path, overwrite)
        if options.output_format in BANK_FORMATS:
            validate_file_path(options.get_part_path(1), overwrite)
        return
    if not options.has_one_paper_file and options.path.exists() and not options.path.is_dir():
        raise InputError(Text("--out must be a directory for the papers, but this is a file"), str(options.path))
    for path in (options.student_path, options.staff_directory):
        if path.exists() and not overwrite:
            raise InputError(ALREADY_EXISTS, str(path))
    for table in options.staff_directory.glob("answers.*"):
        if table.suffix in (".csv", ".xlsx") and may_contain_answers(table.read_bytes()):
            raise InputError(Text("answers have been typed into it; move it, or give another --out"), str(table))


def write_handouts(options: GenerateOptions, handouts: Handouts, overwrite: bool) -> list[Label]:
    """Write the files of `handouts`, and return messages that say where they are and which older files remain."""
    backups = []
    if handouts.manifest and options.output_format in PAPER_FORMATS:
        backups = _copy_replaced_manifest(options.staff_directory / "manifest.json", handouts.manifest)
    paths = write_files(chain(backups, handouts.files), options.path, overwrite)[len(backups) :]
    if options.output_format in BANK_FORMATS:
        parts = takewhile(Path.exists, map(options.get_part_path, count(1)))
        summary = Text("Question bank, with answers: {files}", files=format_list(paths))
        return [summary, *_describe_stale_files([options.path, *parts], paths)]
    if options.output_format not in PAPER_FORMATS:
        return []
    student_path, directory, paper_count = options.student_path, options.staff_directory, handouts.paper_count
    return [
        Plural("{n} paper for students: {path}", "{n} papers for students: {path}", paper_count, path=student_path),
        Text("For staff only, the key, the manifest and a table for answers: {path}", path=directory),
        *_describe_stale_files([*student_path.rglob("*"), *directory.rglob("*")], paths),
    ]


def _copy_replaced_manifest(path: Path, new_manifest: Manifest) -> list[OutputFile]:
    """Return a copy of the manifest at `path` if it has papers that `new_manifest` lacks: only it can mark them."""
    if not path.is_file():
        return []
    content = path.read_bytes()
    with suppress(InputError):
        if {paper.code for paper in read_manifest(content).papers} <= {paper.code for paper in new_manifest.papers}:
            return []
    copy_paths = (path.with_stem(f"manifest-old-{number}") for number in count(1))
    return [OutputFile(next(copy_path for copy_path in copy_paths if not copy_path.exists()), content)]


def _describe_stale_files(candidates: list[Path], written_paths: list[Path]) -> list[Label]:
    """Return a list with one warning about the existing `candidates` not in `written_paths`, or an empty list."""
    stale_paths = sorted(set(filter(Path.is_file, candidates)) - set(written_paths))
    warning = Plural(
        "Warning: {n} file from before is still there, and may not match these papers: {files}",
        "Warning: {n} files from before are still there, and may not match these papers: {files}",
        len(stale_paths),
        files=format_list(stale_paths[:5]) + ("…" if len(stale_paths) > 5 else ""),
    )
    return [warning] if stale_paths else []
