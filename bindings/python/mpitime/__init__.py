"""Annotate a Python program for mpitime, and read its results.

    with mpitime.region("solve"):
        ...

    @mpitime.timed
    def assemble(): ...

Nothing is recorded unless mpitime is turned on, as by `mpitime mpirun -n 4 python app.py`. Whether
it is on, or even installed, never decides whether a call here raises an exception.
"""

from __future__ import annotations

import ctypes
import errno
import functools
import inspect
import os
import warnings
from time import perf_counter
from typing import Any, Callable, NamedTuple, Protocol, TypeVar, cast

from . import _library
from .result import Result, ResultError, load

# `set` is left out, so that `import *` doesn't hide Python's own.
__all__ = [
    "Communicator",
    "Figures",
    "Result",
    "ResultError",
    "begin",
    "end",
    "load",
    "query",
    "region",
    "report",
    "timed",
    "wtime",
]

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Communicator(Protocol):
    """What is needed of mpi4py's MPI.Comm."""

    def py2f(self) -> int:
        """Return the Fortran handle."""


class Figures(NamedTuple):
    """What query() gives."""

    time: float
    calls: int


def _encode(name: object) -> bytes:
    if not isinstance(name, str):
        message = f"a name must be a str, not {type(name).__name__}"
        if callable(name):
            message += "; to name a region after its function, use @mpitime.timed"
        raise TypeError(message)
    return name.replace("\0", r"\x00").encode("utf-8", "backslashreplace")


class region:  # noqa: N801 (it is used as a function is, like contextlib's classes)
    """A region, as a context manager or as a decorator. It also ends by an exception.

    One object may be entered again and again, recursively, and by several threads.
    """

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        self._name = _encode(name)

    def __enter__(self) -> None:
        _library.begin(self._name)

    def __exit__(self, *exception: object) -> None:
        _library.end(self._name)

    def __call__(self, function: _Function) -> _Function:
        """Make each call of `function` this region."""
        if (
            inspect.isgeneratorfunction(function)
            or inspect.iscoroutinefunction(function)
            or inspect.isasyncgenfunction(function)
        ):
            raise TypeError(
                f"can't time {function!r}: a call of it returns before its body runs. "
                "Put `with mpitime.region(...)` around the work between its yields or awaits."
            )
        name = self._name

        @functools.wraps(function)
        def timed_function(*arguments: Any, **keywords: Any) -> Any:
            _library.begin(name)
            try:
                return function(*arguments, **keywords)
            finally:
                _library.end(name)

        return cast("_Function", timed_function)


def timed(function: _Function) -> _Function:
    """Make each call of `function` a region with its qualified name."""
    if not callable(function):
        raise TypeError('timed takes a function; to give a name, use @mpitime.region("name")')
    return region(getattr(function, "__qualname__", type(function).__name__))(function)


def begin(name: str) -> None:
    """Begin a region that no one block holds."""
    _library.begin(_encode(name))


def end(name: str) -> None:
    """End it, on the same thread."""
    _library.end(_encode(name))


def wtime() -> float:
    """Return seconds that never run backwards, also when mpitime is off."""
    return float(_library.wtime()) if _library.found else perf_counter()


def query(name: str) -> Figures:
    """Return the time and calls of a region or MPI call in this process so far, or zeros."""
    time, calls = ctypes.c_double(), ctypes.c_uint64()
    _library.query(_encode(name), ctypes.byref(time), ctypes.byref(calls))
    return Figures(time.value, calls.value)


def _succeeded(status: int, action: str, causes: dict[int, str]) -> bool:
    if status != 0:
        cause = causes.get(status) or os.strerror(status)
        warnings.warn(f"mpitime can't {action}: {cause}", RuntimeWarning, stacklevel=3)
    return status == 0


def set(parameter: str, value: str | float | os.PathLike[str]) -> bool:
    """Set a parameter, before the first region and before importing mpi4py.MPI.

    The environment and the command's flags are stronger. A failure gives a warning and False.
    """
    text = os.fspath(value) if isinstance(value, os.PathLike) else value
    text = str(int(text) if isinstance(text, bool) else text)
    return _succeeded(
        _library.set_parameter(_encode(parameter), os.fsencode(text)),
        f"set {parameter} to {text!r}",
        {
            errno.EBUSY: "it is too late after the first region, query or import of mpi4py.MPI",
            errno.ENOENT: "there is no such parameter; see `mpitime info`",
            errno.EINVAL: "the value is bad; see `mpitime info`",
        },
    )


def report(comm: Communicator, output: str | os.PathLike[str] | None = None) -> bool:
    """Report all that the ranks of `comm` have recorded so far. Collective.

    Its rank 0 writes `output`, a comma-separated list of .txt and .json files, or else prints the
    text on standard error. A failure gives a warning and False, on every rank.
    """
    return _succeeded(
        _library.report(comm.py2f(), os.fsencode(output) if output else None),
        "report",
        {
            errno.ENOTSUP: "it doesn't time this MPI; start the job with the mpitime command",
            errno.ENOTCONN: "it is off on some ranks",
            errno.EINVAL: "it takes an intracommunicator of a running MPI, and .txt or .json files",
        },
    )
