"""Reading and writing CSV, ARFF and xlsx files as rows of text. The format is detected from the content."""

import codecs
import csv
import io
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from exercises.errors import InputError, quote_value
from exercises.text import Text, format_list
from grader.spreadsheets import xlsx_validation
from grader.spreadsheets.xlsx_validation import MAX_ROWS

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp874", "cp950", "cp1252")
MAX_CSV_CELLS = 4_000_000
_SAMPLE_LENGTH = 20_000
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_XLSX_SIGNATURE = b"PK\x03\x04"

# A spreadsheet program would run a cell that begins like this, unless an apostrophe comes first.
_FORMULA = r"(?=\s*[=+\-@])"

Row = tuple[int, list[str]]
Cell = str | float | None


class Spreadsheet(NamedTuple):
    """The rows of a text file, or of one sheet of a workbook."""

    rows: list[Row]  # each with its line number; empty ones are left out, and lengths may differ
    encoding: str | None = None  # only where the file was not Unicode
    title: str = ""  # of a workbook's sheet
    has_header: bool = False  # the format declares that the first row holds headings
    nominal_indices: frozenset[int] = frozenset()  # columns that the format declares not to be numeric


def format_line_number(number: int) -> str:
    """Return "line N" in the current language, as the field path of an InputError."""
    return str(Text("line {number}", number=number))


def read_sheet(content: bytes, encoding: str | None = None) -> Spreadsheet:
    """Return the only table in `content`, or raise InputError."""
    return get_only_sheet(read_sheets(content, encoding))


def read_sheets(content: bytes, encoding: str | None = None, *, allow_spaces: bool = False) -> list[Spreadsheet]:
    """Return a text file's table, or each visible, non-empty sheet of a workbook.

    With `allow_spaces`, spaces separate the cells of a text file that has no other separator.
    """
    if content.startswith(_XLS_SIGNATURE):
        raise InputError(Text("it is an old or password-protected Excel file; save it as plain xlsx or as CSV"))
    if content.startswith(_XLSX_SIGNATURE):
        sheets = _read_workbook(content)
    else:
        text, legacy_encoding = _decode_text(content, encoding)
        if allow_spaces and re.search(r"(?im)^@attribute\s", text):
            sheets = [_read_arff(text)]
        else:
            sheets = [Spreadsheet(_trim_rows(_read_delimited_rows(text, allow_spaces)), legacy_encoding)]
    if not (sheets := [sheet for sheet in sheets if sheet.rows]):
        raise InputError(Text("it is empty"))
    return sheets


def get_only_sheet(sheets: Sequence[Spreadsheet]) -> Spreadsheet:
    """Return the single element of `sheets`, or raise InputError if there are several."""
    if len(sheets) > 1:
        titles = format_list(quote_value(sheet.title) for sheet in sheets[:10])
        raise InputError(Text("it has several sheets ({titles}); save the one you mean by itself", titles=titles))
    return sheets[0]


def convert_to_text(content: bytes) -> str:
    """Return a text file decoded, or a workbook's sheet as tab-separated text."""
    if content.startswith((_XLS_SIGNATURE, _XLSX_SIGNATURE)):
        rows = [cells for _, cells in read_sheet(content).rows]
        width = max(map(len, rows))
        return format_tsv(cells + [""] * (width - len(cells)) for cells in rows)
    return _decode_text(content, None)[0]


def format_tsv(rows: Iterable[Sequence[object]]) -> str:
    """Return `rows` as tab-separated text."""
    file = io.StringIO()
    csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
    return file.getvalue()


def _decode_text(content: bytes, encoding: str | None) -> tuple[str, str | None]:
    """Return the text, and the name of its encoding unless that is Unicode."""
    if not encoding and content.isascii() and b"\0" not in content:
        encoding = "utf-8"
    if not encoding:
        import chardet  # here, since each process of the service would otherwise hold its tables

        detected = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1, compat_names=False)
        # chardet calls every Big5 by Hong Kong's name, which reads a few of Excel's characters differently.
        encoding = "cp950" if detected["encoding"] == "big5hkscs" else detected["encoding"]
    if encoding is None:
        raise InputError(Text("it is neither CSV nor xlsx"))
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(Text("it cannot be read as {encoding}; choose another encoding", encoding=encoding)) from None
    except LookupError, ValueError:
        message = Text("unknown encoding {name}; try utf-8, cp874 or cp950", name=quote_value(encoding))
        raise InputError(message) from None
    if "\0" in text:
        raise InputError(Text("it is neither CSV nor xlsx"))
    if (count := max(map(text.count, "\r\n"))) > MAX_ROWS:
        raise InputError(Text("a file may have at most {limit} lines, got {count}", limit=MAX_ROWS, count=count))
    name = codecs.lookup(encoding).name
    return text, None if name.startswith("utf") else name


def _read_arff(text: str) -> Spreadsheet:
    """Read Weka's format, in which `@attribute NAME TYPE` lines declare the columns."""
    attributes = re.findall(r"""(?im)^[ \t]*@attribute[ \t]+('[^'\n]*'|"[^"\n]*"|[^\s{]+)[ \t]*(\S*)""", text)
    data = re.sub(r"(?m)^[ \t]*[@%].*", "", text.replace("\r\n", "\n"))
    rows = _trim_rows(_parse_rows(data, "," if "," in data else "\t", '"' if '"' in data else "'"))
    numeric_types = ("numeric", "real", "integer")
    nominal = frozenset(i for i, (_, type_) in enumerate(attributes) if not type_.lower().startswith(numeric_types))
    return Spreadsheet([(1, [name.strip("'\"") for name, _ in attributes]), *rows], None, "", True, nominal)


def _read_delimited_rows(text: str, allow_spaces: bool) -> Iterator[Row]:
    """Detect the separator of `text`, and return its rows. With `allow_spaces`, it may be a space."""
    # The standard library's sniffer is misled by title rows, and by commas and apostrophes in names.
    # CleverCSV can take half a minute on one long cell, so long cells are replaced in the sample.
    sample = re.sub(r'[^,;\t\r\n"]{40,}', "text", re.sub(r"(?m)^[#%] .*\n", "", text[:_SAMPLE_LENGTH]) or text[:100])
    import clevercsv  # here, since it is slow to load and writing a table does not need it

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=[",", ";", "\t"])
    is_spaced = allow_spaces and not re.search(r"[,;\t]", sample) and re.search(r"\S +[-+.]?\d\S* *\s*$", text[-200:])
    if is_spaced:
        return _join_row_names(_trim_rows(_parse_rows(text, " ", '"')))
    return _parse_rows(text, (dialect and dialect.delimiter) or ",", '"')


def _join_row_names(rows: list[Row]) -> Iterator[Row]:
    """Rejoin unquoted names such as New York, where other rows have a one-word name and as many values."""
    shapes = []
    for _, cells in rows:
        word_count = next((i for i, cell in enumerate(cells) if re.match(r"[-+.]?\d", cell)), len(cells))
        shapes.append((word_count, sum(map(bool, cells[word_count:]))))
    [(value_count, _)] = Counter(count for _, count in shapes if count).most_common(1) or [(0, 0)]
    has_row_names = value_count > 0 and (1, value_count) in shapes
    for (line, cells), (word_count, count) in zip(rows, shapes, strict=True):
        is_split = has_row_names and word_count > 1 and count == value_count
        yield line, [" ".join(cells[:word_count]), *cells[word_count:]] if is_split else cells


def _parse_rows(text: str, separator: str, quote: str) -> Iterator[Row]:
    if (count := text.count(separator)) > MAX_CSV_CELLS:
        message = Text("a file may have at most {limit} cells, got about {count}", limit=MAX_CSV_CELLS, count=count)
        raise InputError(message)
    # Strict, or one stray quotation mark would swallow the rows after it.
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, [_unescape_cell(cell) if cell.startswith(("=", "'")) else cell for cell in cells]
            number = reader.line_num + 1
    except csv.Error:
        message = Text("a quotation mark is out of place, or a cell is far too long")
        raise InputError(message, format_line_number(number)) from None


def _unescape_cell(cell: str) -> str:
    """Remove the escapes that keep a cell as text: `="007"`, or an apostrophe before a formula."""
    return cell[2:-1] if re.fullmatch(r'="[^"]*"', cell) else re.sub(f"^'{_FORMULA}", "", cell)


def _read_workbook(content: bytes) -> list[Spreadsheet]:
    from openpyxl.reader.excel import ExcelReader  # slow to load, and most files are CSV

    try:
        uncalculated = xlsx_validation.find_uncalculated_formulas(content)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that it leaves out
            reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
            reader.read()
            visible = [sheet for sheet in reader.wb.worksheets if sheet.sheet_state == "visible"]
            for entry, relationship in reader.parser.find_sheets():
                if entry.state == "visible" and relationship.target in uncalculated:
                    raise _build_uncalculated_error(entry.name, uncalculated[relationship.target])
            usage: Counter[str] = Counter()
            return [Spreadsheet(_trim_rows(_iter_sheet_rows(sheet, usage)), title=sheet.title) for sheet in visible]
    except InputError:
        raise
    except Exception:  # openpyxl has no common exception class for a damaged file
        raise InputError(Text("it is damaged, or is not an xlsx file; save it again as xlsx or as CSV")) from None


def _build_uncalculated_error(sheet_title: str, cell: str) -> InputError:
    """Return the error for a formula without a result, which would otherwise be read as a blank answer."""
    message = Text(
        "cell {cell} of the sheet {title} has a formula with no result; "
        "open the file in a spreadsheet program, recalculate it and save it",
        cell=quote_value(cell),
        title=quote_value(sheet_title),
    )
    return InputError(message)


def _iter_sheet_rows(sheet: Any, usage: Counter[str]) -> Iterator[Row]:
    """Yield the rows of `sheet` as text, adding to the workbook's `usage` and enforcing its limits.

    A small file can still reference a distant cell, or repeat one long string.
    """
    sheet.reset_dimensions()  # some programs state the size wrongly
    for number, cells in enumerate(sheet.iter_rows(), 1):
        texts = ["" if cell.value is None else _format_workbook_cell(cell.value, cell.number_format) for cell in cells]
        usage["rows"] += 1
        usage["cells"] += len(texts)
        usage["characters"] += sum(map(len, texts))
        if usage["rows"] > MAX_ROWS or usage["cells"] > xlsx_validation.MAX_CELLS:
            raise InputError(xlsx_validation.TOO_MANY_CELLS)
        if usage["characters"] > xlsx_validation.MAX_UNPACKED_BYTES:
            raise InputError(xlsx_validation.UNPACKED_TOO_LARGE)
        yield number, texts


def _format_workbook_cell(value: object, number_format: str) -> str:
    """Return `value` as text, applying `number_format` only if it is a percentage or an id's zero padding."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    text = f"{value:.15g}"
    # An id stored as a number has its leading zeros and dashes only in a format, such as 000000000\-0.
    if text.isdigit() and re.fullmatch(r'(0|-|\\[^0]|"[^"0]*")+', number_format):
        first, *rest = re.sub(r'[\\"]', "", number_format).split("0")
        digits = text.zfill(len(rest))
        extra_digits = len(digits) - len(rest)
        groups = (digit + suffix for digit, suffix in zip(digits[extra_digits:], rest, strict=True))
        return first + digits[:extra_digits] + "".join(groups)
    return text


def _trim_rows(rows: Iterable[Row]) -> list[Row]:
    """Strip each cell of `rows`, and drop the empty rows."""
    # Most cells repeat others, and sharing them halves the memory of a large table.
    trimmed = ((number, [sys.intern(cell.strip()) for cell in cells]) for number, cells in rows)
    return [(number, cells) for number, cells in trimmed if any(cells)]


def as_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """Return `rows` as UTF-8 CSV. Unless it is ASCII it has a byte order mark, which Excel needs."""
    file = io.StringIO()
    csv.writer(file).writerows(map(_format_csv_cell, row) for row in rows)
    text = file.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _format_csv_cell(cell: Cell) -> str:
    """Return `cell` as text, with an apostrophe before a string that a spreadsheet would run as a formula."""
    if isinstance(cell, str):
        return re.sub(f"^{_FORMULA}", "'", cell)
    return "" if cell is None else f"{cell:.15g}"


def as_xlsx(rows: Iterable[Sequence[Cell]], title: str, *, for_data_entry: bool = False) -> bytes:
    """Return `rows` as a workbook with one sheet and a frozen header row.

    With `for_data_entry`, empty cells are formatted as text, so that input is not converted.
    """
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.utils import get_column_letter

    def build_text_cell(text: str) -> object:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    rows = list(rows)
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(re.sub(r"[\\/*?:\[\]'\x00-\x1f]", " ", title)[:31].strip() or None)
    sheet.freeze_panes = "C2" if for_data_entry else "A2"
    for number, column in enumerate(zip_longest(*rows), 1):
        longest = max(len(cell) if isinstance(cell, str) else 0 for cell in column)
        style = sheet.column_dimensions[get_column_letter(number)]
        style.width = min(max(longest, 8), 50) + 2
        if for_data_entry:
            style.number_format = "@"
    for row in rows:
        sheet.append([build_text_cell(cell) if isinstance(cell, str) else cell for cell in row])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
