"""Python's values as the texts that would be typed for them. The library does all the parsing."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from numbers import Real

Text = str | os.PathLike[str]
Whole = int | str  # or with its unit: "1GiB"
Number = float | str
Duration = timedelta | str
Range = Mapping[str, Number]  # {"from": 512, "to": 8192, "times": 2}


def is_missing(value: object) -> bool:
    """None, or one of pandas' ways to leave a cell empty."""
    is_nan = isinstance(value, Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def typed(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def typed_list(value: object) -> str:
    """Several values are joined by commas, and a mapping's as NAME=VALUE."""
    if isinstance(value, Mapping):
        return ",".join(f"{typed(name)}={typed(each)}" for name, each in value.items())
    if isinstance(value, Iterable) and is_many(value):
        return ",".join(map(typed, value))
    return typed(value)


def given(fields: Mapping[str, object]) -> dict[str, object]:
    """Without the missing values, and with pass_ as pass."""
    return {name.removesuffix("_"): v for name, v in fields.items() if not is_missing(v)}


def typed_fields(fields: Mapping[str, object]) -> dict[str, str]:
    return {name: typed(value) for name, value in given(fields).items()}


def typed_settings(settings: Mapping[str, object] | None) -> tuple[str, ...]:
    return tuple(f"{path}={typed_list(value)}" for path, value in (settings or {}).items())


def typed_tree(value: object) -> object:
    """As a sweep file would hold it."""
    if isinstance(value, Mapping):
        return {name: typed_tree(each) for name, each in given(value).items()}
    if isinstance(value, Iterable) and is_many(value):
        return [typed_tree(each) for each in value]
    return typed(value)
