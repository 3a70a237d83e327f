"""Rows go to the library as the CSV file that `tilerank predict` takes, so the same rules hold."""

from __future__ import annotations

import csv
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from ._library import Answer, Error, answer_of, c, checked, encoded, encoded_list
from ._values import given, typed


def _write(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """One line for each row. The op leads, so that no line can look like a comment."""
    cells = [given({str(name): value for name, value in row.items()}) for row in rows]
    for index, row in enumerate(cells):
        if not typed(row.get("op", "")).strip().replace("-", "_").isidentifier():
            raise Error(f"rows[{index}] needs an op, such as gemm")
    names = dict.fromkeys(["op", *(name for row in cells for name in row)])
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(names)
        for row in cells:
            writer.writerow(re.sub(r"[\r\n]", " ", typed(row.get(name, ""))) for name in names)


def _by_index(message: str, path: Path) -> str:
    """Names rows[0] where the library names the file's second line."""

    def place(match: re.Match[str]) -> str:
        line = int(match[1] or 1)
        return f"rows[{line - 2}]" if line > 1 else "rows"

    return re.sub(re.escape(str(path)) + r"(?::(\d+))?", place, message)


def predict_rows(
    rows: Sequence[Mapping[str, object]], machine: str | None, settings: Sequence[str]
) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        _write(path, rows)
        arguments = encoded(str(path)), encoded(machine), encoded_list(settings)
        try:
            answer = answer_of(lambda stop: checked(c.tr_predict_file, *arguments, stop))
        except Error as error:
            raise Error(_by_index(str(error), path)) from None
    return {**answer, "notes": [_by_index(note, path) for note in answer["notes"]]}
