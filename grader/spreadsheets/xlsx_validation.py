"""A streaming scan of an xlsx file's XML, for content that openpyxl would misread or that would exhaust it."""

import io
from contextlib import suppress
from typing import IO
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from exercises.errors import InputError
from exercises.text import Text

MAX_UNPACKED_BYTES = 30_000_000
MAX_ROWS = 100_000
MAX_CELLS = 1_000_000
MAX_TAGS = 100_000  # that openpyxl holds in memory: the tags of one row, or all tags of a part outside its rows
_CHUNK_BYTES = 2**20

UNPACKED_TOO_LARGE = Text("it unpacks to more than {size} MB", size=MAX_UNPACKED_BYTES // 10**6)
TOO_MANY_CELLS = Text("a workbook may have {rows} rows and {cells} cells", rows=MAX_ROWS, cells=MAX_CELLS)


def find_uncalculated_formulas(content: bytes) -> dict[str, str]:
    """Return each sheet's first formula cell without a result, by part path. Raise InputError above a size limit."""
    archive, scanner = ZipFile(io.BytesIO(content)), _Scanner()
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(UNPACKED_TOO_LARGE)
    for part in archive.infolist():
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # other methods decompress without a size limit
            raise BadZipFile
        with archive.open(part) as file, suppress(expat.ExpatError):  # a part that is not XML, such as an image
            scanner.scan_part(part.filename, file)
    # XlsxWriter, which pandas uses, stores 0 for every result and requests recalculation on load.
    return (scanner.zeros if scanner.recalculates_on_load else {}) | scanner.no_result


class _Scanner:
    """Counts the elements of a workbook's XML parts, and records the formula cells without a result."""

    def __init__(self) -> None:
        self.no_result: dict[str, str] = {}
        self.zeros: dict[str, str] = {}
        self.recalculates_on_load = False
        self._cells = self._rows = self._strings = 0
        self._cell: dict[str, str] = {}
        self._in_formula = False
        self._result: list[str] | None = None

    def scan_part(self, path: str, file: IO[bytes]) -> None:
        """Parse the XML `file` at archive `path`, enforcing the limits and recording formulas without a result."""
        self._path, self._tags, self._tags_outside = path, 0, 0
        self._parser = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._handle_start_tag, self._handle_end_tag
        parser.EntityDeclHandler = _reject_entity
        while chunk := file.read(_CHUNK_BYTES):
            parser.Parse(chunk)
            if len(chunk) == _CHUNK_BYTES and b"<" not in chunk:  # expat would rescan so long a tag repeatedly
                raise BadZipFile

    def _handle_start_tag(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag in ("row", "si"):
            self._rows += tag == "row"
            self._strings += tag == "si"
            self._tags_outside = self._tags
            if self._rows > MAX_ROWS or max(self._cells, self._strings) > MAX_CELLS:
                raise InputError(TOO_MANY_CELLS)
            return
        self._tags += 1
        if self._tags > MAX_TAGS:
            raise InputError(Text("it has more than {limit} styles or other items; save it as CSV", limit=MAX_TAGS))
        if tag == "c":
            self._cells += 1
            self._cell, self._in_formula, self._result = attributes, False, None
        elif tag == "f":
            self._in_formula = True
        elif self._in_formula and tag in ("v", "is"):
            self._result = []
            self._parser.CharacterDataHandler = self._result.append
        elif tag == "calcPr":
            self.recalculates_on_load = attributes.get("fullCalcOnLoad") in ("1", "true")

    def _handle_end_tag(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if tag in ("row", "si"):
            self._tags = self._tags_outside
        elif tag == "c" and self._in_formula:
            self._parser.CharacterDataHandler = None
            result, is_text = "".join(self._result or ()).strip(), self._cell.get("t") in ("str", "inlineStr")
            if self._result is None or not (result or is_text):  # empty text is a result
                self.no_result.setdefault(self._path, self._cell.get("r", ""))
            elif result == "0":
                self.zeros.setdefault(self._path, self._cell.get("r", ""))


def _reject_entity(*_: object) -> None:
    """Raise InputError for an XML entity declaration."""
    raise InputError(Text("it defines XML entities, which no spreadsheet needs; save it again as xlsx or as CSV"))
