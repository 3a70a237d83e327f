"""Predicts how long sharded matrix work takes on accelerators, from a GEMM to a training run.

Keyword arguments are the fields that `tilerank sim OP --help` and `fields(op)` list. A value is a
number, or a text as it would be typed: 2**30 or "1GiB". The field `pass` is `pass_`.
"""

from __future__ import annotations

import ctypes
import functools
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from ._database import read_rows
from ._library import (
    Answer,
    Error,
    ExploreRequest,
    Handle,
    Impossible,
    SweepRequest,
    answer_of,
    c,
    checked,
    described_fields,
    encoded,
    encoded_list,
    new_query,
    open_machine,
)
from ._predict import predict_rows
from ._values import (
    Number,
    Range,
    Text,
    Whole,
    typed,
    typed_fields,
    typed_list,
    typed_settings,
    typed_tree,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._fields import ExploreFields, SimFields, SweepFields

__all__ = ["Error", "Impossible", "best_rows", "explore", "fields", "predict", "sim", "sweep"]
__version__: str = c.tr_version().decode()

_built_in_machine = functools.lru_cache(maxsize=8)(open_machine)  # each keeps its memo


@runtime_checkable
class _DataFrame(Protocol):
    def to_dict(self, *arguments: Any, **options: Any) -> Any: ...


def _optional(value: object) -> str | None:
    return None if value is None else typed_list(value)


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


def _c_int(value: int) -> int:
    """ctypes would keep the low bits of a larger one, which the library should refuse."""
    return max(-(2**31), min(value, 2**31 - 1))


def sim(
    op: str,
    *,
    machine: Text,
    set: Mapping[str, Number] | None = None,
    verify: bool = False,
    **fields: Unpack[SimFields],
) -> Answer:
    """Answers one question with what `tilerank sim OP --json` prints.

    `set` changes the machine, as in {"fabric.0.bandwidth": "200 GB/s"}.
    """
    source = typed(machine)
    opener = open_machine if os.path.exists(source) else _built_in_machine  # a file may change
    opened, query = opener(source, typed_settings(set)), new_query(op, typed_fields(fields))
    return answer_of(lambda _: checked(c.tr_query_ask, query, opened, int(verify)))


def explore(
    *,
    machine: Text | Iterable[Text],
    ranks: Whole | Iterable[Whole],
    price: Number | Mapping[str, Number] | None = None,
    set: Mapping[str, Number | Iterable[Number]] | None = None,
    top: int = 5,
    exhaustive: bool = False,
    db: Text | None = None,
    threads: int | None = None,
    **fields: Unpack[ExploreFields],
) -> Answer:
    """Finds the best layouts of a training step, and gives what `tilerank explore --json` prints.

    With several machines, rank counts or values of a setting, that is a dict of "cases".
    """
    query = new_query("step", typed_fields(fields))
    lists = [encoded(_optional(value)) for value in (machine, ranks, price)]
    settings = encoded_list(typed_settings(set))
    request = ExploreRequest(*lists, settings, _c_int(top), exhaustive, encoded(_optional(db)))
    request.threads = _c_int(threads or 0)

    def call(stop: Handle) -> int:
        request.stop = stop.address
        return checked(c.tr_query_explore, query, ctypes.byref(request))

    return answer_of(call, finish=db is not None)


def best_rows(explored: Answer) -> list[Answer]:
    """The best layout of each case in which one fits, with its settings: rows for a DataFrame."""
    cases = explored.get("cases", [explored])
    return [case.get("set", {}) | case["best"][0] for case in cases if case["best"]]


def predict(
    rows: Iterable[Mapping[str, object]] | _DataFrame,
    *,
    machine: Text | None = None,
    set: Mapping[str, Number] | None = None,
) -> list[Answer]:
    """Gives each row with the columns that `tilerank predict` adds, such as predicted_us.

    A row names its `op`. One that cannot run gets a `reason`; keys that are no fields are kept,
    with a warning.
    """
    asked = rows.to_dict("records") if isinstance(rows, _DataFrame) else list(rows)
    if not all(isinstance(row, Mapping) for row in asked):
        raise Error("predict takes a list of dicts, as csv.DictReader gives, or a DataFrame")
    if not asked:
        return []
    answer = predict_rows(asked, _optional(machine), typed_settings(set))
    _warn(answer["notes"])
    return [{**row, **added} for row, added in zip(asked, answer["rows"], strict=True)]


def sweep(
    source: Text | None = None,
    *,
    db: Text | None = None,
    threads: int | None = None,
    cases: Iterable[Mapping[str, object]] | None = None,
    set: Mapping[str, Number | Iterable[Number] | Range] | None = None,
    **fields: Unpack[SweepFields],
) -> list[Answer]:
    """Runs a sweep file or a built-in study, or else the sweep that the keywords describe.

    It returns every row of `db`. Points that are there already are not worked out again, so after
    Ctrl-C the same call goes on. Without `db`, nothing is kept.
    """
    described = typed_tree({**fields, "cases": cases, "set": set})
    if (source is None) == (not described):
        raise Error("sweep takes either a file or a study, or fields such as op and machine")
    text = json.dumps(described, ensure_ascii=False) if described else None
    name = "sweep" if source is None else typed(source)
    count = _c_int((os.cpu_count() or 1) if threads is None else threads)
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "sweep.db") if db is None else typed(db)

        def call(stop: Handle) -> int:
            request = SweepRequest(encoded(name), encoded(text), encoded(path), count, stop.address)
            return checked(c.tr_request_sweep, ctypes.byref(request))

        _warn(answer_of(call, finish=True)["notes"])
        return read_rows(path)


def fields(op: str | None = None) -> list[Answer]:
    """The fields that an op takes; with no op, every field and every column of an answer."""
    if op is not None:
        new_query(op, {})  # which refuses an unknown one
    return list(described_fields(op))
