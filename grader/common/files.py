"""Writing several files so that either all of them are written or none."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from exercises.errors import InputError
from exercises.text import Text

ALREADY_EXISTS = Text("it exists already; add --force to replace it")


class OutputFile(NamedTuple):
    path: Path
    content: bytes
    is_private: bool = True  # false if students may have it


def validate_file_path(path: Path, overwrite: bool) -> None:
    """Raise InputError if `path` exists, and either is not a regular file or `overwrite` is false."""
    if path.exists() and not path.is_file():
        raise InputError(Text("it is not a file; give the name of a file to write"), str(path))
    if path.exists() and not overwrite:
        raise InputError(ALREADY_EXISTS, str(path))


def write_files(files: Iterable[OutputFile], output_path: Path, overwrite: bool) -> list[Path]:
    """Write all of `files` or none, via a temporary directory on `output_path`'s file system. Return their paths."""
    parent = next(filter(Path.is_dir, (output_path.absolute(), *output_path.absolute().parents)))
    try:
        with TemporaryDirectory(prefix=".grader-", dir=parent) as temporary_directory:
            temporary_paths = {}
            for index, (path, content, is_private) in enumerate(files):
                validate_file_path(path, overwrite)
                temporary_paths[path] = temporary_path = Path(temporary_directory, str(index))
                temporary_path.touch(0o600 if is_private else 0o666)
                temporary_path.write_bytes(content)
            for directory in dict.fromkeys(path.parent for path in temporary_paths):
                directory.mkdir(parents=True, exist_ok=True)
            for path, temporary_path in temporary_paths.items():
                temporary_path.replace(path)
    except OSError as error:
        raise InputError(error.strerror or "", str(output_path)) from None
    return list(temporary_paths)
