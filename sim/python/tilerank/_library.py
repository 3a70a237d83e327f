"""libtilerank through ctypes: its handles, its errors, and calls that Ctrl-C can stop."""

from __future__ import annotations

import ctypes
import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from ctypes import POINTER, Structure, c_bool, c_char, c_char_p, c_int, c_uint, c_void_p
from pathlib import Path
from typing import Any

Answer = dict[str, Any]


class Error(Exception):
    """Bad input, or a failure such as a full disk. The message names the cause."""


class Impossible(Error):
    """A question that is well formed but cannot run, such as tp 3 with 64 heads."""


class _Error(Structure):
    _fields_ = (("status", c_int), ("message", c_char * 1024))


class _FieldInfo(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("help", c_char_p),
        ("kind", c_int),
        ("unit", c_char_p),
        ("choices", POINTER(c_char_p)),
        ("preset", c_char_p),
        ("is_required", c_bool),
        ("is_answer", c_bool),
    )


class ExploreRequest(Structure):
    _fields_ = (
        ("machines", c_char_p),
        ("ranks", c_char_p),
        ("prices", c_char_p),
        ("settings", POINTER(c_char_p)),
        ("top", c_int),
        ("exhaustive", c_bool),
        ("database", c_char_p),
        ("stop", c_void_p),
        ("threads", c_int),
    )


class SweepRequest(Structure):
    _fields_ = (
        ("source", c_char_p),
        ("text", c_char_p),
        ("database", c_char_p),
        ("threads", c_int),
        ("stop", c_void_p),
    )


_IMPOSSIBLE = 2  # of tr_status
_KINDS = (int, float, bool, str)  # by tr_value_kind
_TEXTS, _ERROR = POINTER(c_char_p), POINTER(_Error)

# Each function's result, then its arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "tr_version": (c_char_p,),
    "tr_describe_field": (c_bool, c_char_p, c_int, POINTER(_FieldInfo)),
    "tr_open_machine": (c_void_p, c_char_p, _TEXTS, _ERROR),
    "tr_close_machine": (None, c_void_p),
    "tr_query_new": (c_void_p, c_char_p, _ERROR),
    "tr_query_set": (c_bool, c_void_p, c_char_p, c_char_p, _ERROR),
    "tr_query_free": (None, c_void_p),
    "tr_query_ask": (c_void_p, c_void_p, c_void_p, c_uint, _ERROR),
    "tr_query_explore": (c_void_p, c_void_p, POINTER(ExploreRequest), _ERROR),
    "tr_predict_file": (c_void_p, c_char_p, c_char_p, _TEXTS, c_void_p, _ERROR),
    "tr_request_sweep": (c_void_p, POINTER(SweepRequest), _ERROR),
    "tr_result_json": (c_char_p, c_void_p),
    "tr_result_free": (None, c_void_p),
    "tr_stop_new": (c_void_p,),
    "tr_stop_request": (None, c_void_p),
    "tr_stop_free": (None, c_void_p),
}


def _load() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).with_name("libtilerank.so")))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


c = _load()


def encoded(text: str | None) -> bytes | None:
    if text is not None and "\0" in text:  # at which C would silently cut it short
        raise Error(f"{text!r} holds a NUL character")
    return None if text is None else os.fsencode(text)


def encoded_list(texts: Sequence[str]) -> ctypes.Array[c_char_p]:
    return (c_char_p * (len(texts) + 1))(*map(encoded, texts), None)


def checked(function: Callable[..., int | None], *arguments: object) -> int:
    """Calls a function whose last argument is a tr_error, and raises that if it fails."""
    error = _Error()
    result = function(*arguments, ctypes.byref(error))
    if not result:
        kind = Impossible if error.status == _IMPOSSIBLE else Error
        raise kind(error.message.decode(errors="replace"))
    return result


class Handle:
    """Is freed with its last reference, so it outlasts a thread that is still using it."""

    def __init__(self, address: int, free: Callable[[int], None]) -> None:
        self.address, self._free = address, free
        self._as_parameter_ = c_void_p(address)

    def __del__(self) -> None:
        self._free(self.address)


def open_machine(source: str, settings: tuple[str, ...]) -> Handle:
    address = checked(c.tr_open_machine, encoded(source), encoded_list(settings))
    return Handle(address, c.tr_close_machine)


def new_query(op: str, fields: Mapping[str, str]) -> Handle:
    query = Handle(checked(c.tr_query_new, encoded(op)), c.tr_query_free)
    for name, value in fields.items():
        checked(c.tr_query_set, query, encoded(name), encoded(value))
    return query


def answer_of(call: Callable[[Handle], int], *, finish: bool = False) -> Answer:
    """Gives the JSON of the tr_result that `call` returns when it is given a tr_stop.

    Python handles a signal only between its own instructions, so the call has a thread of its own
    while this one waits. After Ctrl-C it is asked to stop, and is awaited only with `finish`.
    """
    stop = Handle(c.tr_stop_new(), c.tr_stop_free)
    outcome: Future[bytes] = Future()

    def work() -> None:
        try:
            result = Handle(call(stop), c.tr_result_free)
            outcome.set_result(c.tr_result_json(result))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="tilerank", daemon=True).start()
    try:
        answer: Answer = json.loads(outcome.result())
    except KeyboardInterrupt:
        c.tr_stop_request(stop)
        if finish:
            outcome.exception()
        raise
    return answer


def _decoded(text: bytes | None) -> str | None:
    return None if text is None else text.decode()


def described_fields(op: str | None) -> Iterator[Answer]:
    info, index = _FieldInfo(), 0
    while c.tr_describe_field(encoded(op), index, ctypes.byref(info)):
        choices: list[str] = []
        while info.choices and info.choices[len(choices)]:
            choices.append(info.choices[len(choices)].decode())
        yield {
            "name": info.name.decode(),
            "help": info.help.decode(),
            "type": _KINDS[info.kind],
            "unit": _decoded(info.unit),
            "choices": choices or None,
            "default": _decoded(info.preset),
            "required": info.is_required,
            "answer": info.is_answer,
        }
        index += 1
