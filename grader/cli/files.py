"""Files named on the command line. `-` is standard input or output."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from exercises.catalogue import read_problem
from exercises.errors import InputError
from exercises.limits import MAX_INPUT_BYTES
from exercises.problem import Problem
from exercises.text import Text
from exercises.validation import parse_json, parse_toml
from grader.common.errors import prefix_errors_with_path
from grader.common.files import OutputFile, write_files
from grader.handouts.papers import manifest
from grader.handouts.papers.manifest import Manifest
from grader.problem_sets.set_file import FileReader, ProblemSet, parse_set, read_standalone_set

# Any other extension, such as .txt or .2027, implies no format.
FORMAT_EXTENSIONS = frozenset(
    {"csv", "tsv", "xlsx", "xls", "xlsm", "ods", "json", "toml", "yaml", "yml", "xml", "zip", "gz"}
    | {"pdf", "html", "htm", "doc", "docx", "odt", "rtf", "md", "tex", "png", "jpg", "jpeg", "svg"}
)


def _read_prefix(path: str, limit: int = MAX_INPUT_BYTES) -> bytes:
    """Read at most `limit` + 1 bytes, which is enough to detect a file that is too large."""
    with click.open_file(path, "rb") as file:
        return bytes(file.read(limit + 1))


def read_bytes(path: str, limit: int = MAX_INPUT_BYTES) -> bytes:
    """Return the content of `path`, or raise InputError if it exceeds `limit` bytes."""
    content = _read_prefix(path, limit)
    if len(content) > limit:
        with prefix_errors_with_path(path):
            raise InputError(Text("too large: the limit is {size} MB", size=limit // 10**6))
    return content


def build_relative_reader(path: str) -> Callable[[str], bytes]:
    """Return a FileReader for names relative to the directory of the set file at `path`."""

    def read_file(name: str) -> bytes:
        file = Path(path).absolute().parent / name.replace("\\", "/")
        if file.is_file():
            return read_bytes(str(file))
        if close_matches := get_close_matches(file.name, [sibling.name for sibling in file.parent.glob("*.*")], n=1):
            raise InputError(Text("there is no such file; did you mean {name}?", name=repr(close_matches[0])))
        raise InputError(Text("there is no such file; the path is relative to the set file's directory"))

    return read_file


def print_report(lines: Iterable[object]) -> None:
    """Print `lines` on standard error, replacing the control characters that a file's cells may hold."""
    for line in lines:
        click.echo(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(line)), err=True)


def is_file_argument(argument: str) -> bool:
    """Return whether a KIND|SET.toml `argument` names a file."""
    return argument == "-" or bool(Path(argument).suffix)


def load_set_file(path: str, validate: Callable[[Any, FileReader], ProblemSet] = read_standalone_set) -> ProblemSet:
    """Read the set file at `path`, and print how its data files were read."""
    source = read_bytes(path)
    with prefix_errors_with_path(path):
        problem_set = validate(parse_set(source, path), build_relative_reader(path))
    print_report(problem_set.data_report)
    return problem_set


def load_manifest_or_problem(path: str) -> Manifest | Problem:
    """Read a manifest or a single problem from `path`, telling them apart by content."""
    with click.open_file(path, "rb") as file, prefix_errors_with_path(path):
        source = file.read(MAX_INPUT_BYTES + 1)
        if manifest.is_manifest(source):
            return manifest.read_manifest(source + file.read(manifest.MAX_BYTES))
        return read_problem(parse_data(source, path))


def parse_data(source: bytes, path: str) -> Any:
    """Parse `source` as TOML if `path` ends in .toml, and otherwise as JSON."""
    return parse_toml(source) if path.lower().endswith(".toml") else parse_json(source)


@contextmanager
def open_data_file(path: str) -> Iterator[Any]:
    """Yield the parsed JSON or TOML of `path`. An InputError raised in the block names the file."""
    source = _read_prefix(path)  # the parsers reject a large file, and also state the limit on points
    with prefix_errors_with_path(path):
        yield parse_data(source, path)


def write_private_file(content: bytes, path: str, overwrite: bool) -> None:
    """Write `content` to standard output, or atomically to a file that only its owner can read."""
    if path == "-":
        click.echo(content, nl=False)
    else:
        write_files([OutputFile(Path(path), content)], Path(path), overwrite)


def get_extension(path: str | None) -> str:
    """Return the extension of `path` in lower case, without the dot."""
    return Path(path or "").suffix[1:].lower()


def is_directory_path(path: str) -> bool:
    """Return whether `path` is an existing directory, or ends in a path separator."""
    return path.endswith(("/", "\\")) or Path(path).is_dir()


def validate_output_extension(output_path: str, expected_extension: str) -> None:
    """Raise InputError if `output_path` names a file whose extension belongs to another format."""
    extension = get_extension(output_path)
    if extension != expected_extension and extension in FORMAT_EXTENSIONS and not is_directory_path(output_path):
        message = Text(
            "{path} has the extension .{extension}, but the output's format requires .{expected_extension}",
            path=output_path,
            extension=extension,
            expected_extension=expected_extension,
        )
        raise InputError(message, "--out")
