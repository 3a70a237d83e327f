"""The rows of a results database."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from ._library import Answer, described_fields

_BOOKKEEPING = ("machine_id", "run_id")


def read_rows(path: str) -> list[Answer]:
    """Each row has every column in which some row has a value."""
    truths = {field["name"] for field in described_fields(None) if field["type"] is bool}
    with closing(sqlite3.connect(Path(path).absolute())) as database:
        cursor = database.execute("SELECT * FROM results")
        names = [column[0] for column in cursor.description]
        rows = [
            {
                name: bool(value) if name in truths else value
                for name, value in zip(names, values, strict=True)
                if value is not None and name not in _BOOKKEEPING
            }
            for values in cursor
        ]
    used = {name for row in rows for name in row}
    blank: Answer = dict.fromkeys(name for name in names if name in used)
    return [blank | row for row in rows]
