"""`read_table`: choose a reader by the file's name."""

from pathlib import Path
from typing import Any

import pandas as pd

from lessons_lib._inputs.errors import DataError
from lessons_lib._inputs.limits import check_choice
from lessons_lib._inputs.suspects import warn_of_codes
from lessons_lib.files import labelled, text, workbooks

MAX_FILE_BYTES = 500_000_000


def read_table(
    path: str | Path,
    na_values: Any = None,
    *,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table with a row per case from text, Excel, SPSS, Stata or SAS.

    **Text and workbooks** (.xlsx, .xlsm) need a row of column names. Commas, semicolons, tabs,
    bars or spaces may separate the cells. Titles and empty rows are skipped, but a row of NA is a
    case. A first column with no name becomes the index, as do R's row names, above which the header
    is one cell short. A merged cell gives its value to every cell that it covers.

    A blank, a full stop, NA, N/A, n/a, #N/A, NaN, nan or NULL is a gap. Among numbers so are
    these in any letter case, and .a to .z. A column of TRUE and FALSE is boolean. A number is
    read without its percent or currency sign, so 12% is 12, but a workbook gives the number that
    it stores, which for a cell formatted as 12% is 0.12. Dates stay text.

    **SPSS, Stata and SAS** (.sav, .zsav, .dta, .sas7bdat, .xpt). Declared missing codes are gaps.
    A column whose values all have labels is categorical. SAS keeps its labels in a catalogue,
    which is read if it has the file's name and ends in .sas7bcat.

    A file that can be read in two ways gets a DataError that names the line: 3,250 with nothing
    to show the decimal mark, say, or a total in the last ten rows. A likely code such as -99, or
    text such as "<0.5" or "#DIV/0!" among numbers, is kept and gets a DataWarning. The limit is
    500 MB, for a workbook once unzipped.

    Parameters
    ----------
    path
        The file.
    na_values
        Further codes for a gap: one, a list such as ``[-99, "refused"]``, or a dictionary of
        them by column. An empty list there, as in ``{"region": []}``, leaves a column of text no
        gaps but blanks, so that NA can be North America.
    decimal
        "." or ",". Needed only if the file cannot show whether 1,234 is near one or a thousand.
    sheet
        The sheet to read, if more than one visible sheet has something on it.
    encoding
        Such as "cp1250" or "shift_jis". Text in UTF-8 or UTF-16 needs none. Other text is read
        as Windows-1252, and a DataWarning says so.

    Examples
    --------
    >>> from lessons_lib.datasets import pbc_file
    >>> read_table(pbc_file()).shape
    (418, 7)
    """
    if decimal is not None:
        check_choice(decimal, "decimal mark", [".", ","])
    path = Path(path).expanduser()
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    size = max(path.stat().st_size, workbooks.unzipped_size(path) if is_workbook else 0)
    if size > MAX_FILE_BYTES:
        raise DataError(
            f"{path.name} holds {size / 1e6:,.0f} MB, and the limit is "
            f"{MAX_FILE_BYTES / 1e6:,.0f} MB. Read it with pandas, and pass the DataFrame."
        )
    if path.suffix.lower() in labelled.READERS:
        table = labelled.read(path, na_values, encoding)
    elif is_workbook:
        table = text.read(workbooks.as_text(path, sheet, decimal or "."), "|", na_values, decimal)
    else:
        table = text.read(text.as_utf8(path, encoding), None, na_values, decimal)
    numeric = table.select_dtypes("number")
    warn_of_codes(numeric.to_numpy(float), list(numeric))
    return table
