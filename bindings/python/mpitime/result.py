"""Reads a result file. The types name its main keys; result.schema.json describes them all."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, Dict, List, Literal, Optional, TypedDict, cast

VERSION = 1

Figure = Optional[float]  # None if it was not measured


class ResultError(ValueError):
    """A file is no readable result. The message has the file, the place and the cause."""


class Spread(TypedDict):
    """One value a rank, over the ranks that entered a region."""

    min: float
    mean: float
    max: float
    stddev: float
    min_rank: int
    max_rank: int


class Efficiency(TypedDict):
    """Fractions; the first is the product of the others."""

    parallel: Figure
    load_balance: Figure
    communication: Figure


class Call(TypedDict):
    """The shortest and the longest call."""

    min: float
    max: float


class _Figures(TypedDict):
    kind: Literal["user", "mpi", "runtime", "lock"]
    ranks: int
    calls: int
    bytes: int
    time: Spread
    self: Spread
    thread_time: float
    call: Call


class _SomeRegions(TypedDict, total=False):
    efficiency: Efficiency
    counters: Dict[str, Optional[Dict[str, float]]]


class Region(_Figures, _SomeRegions):
    """One call path."""

    path: List[str]


class Total(_Figures):
    """A name that is on more than one path, over all of them."""

    name: str


class Job(TypedDict):
    """The facts of a job."""

    id: Optional[str]
    start: Optional[str]
    user: Optional[str]
    command: List[str]
    ranks: Optional[int]
    nodes: Optional[int]
    mpi: Optional[str]
    mpitime: Optional[str]
    parameters: Dict[str, str]
    labels: Dict[str, str]
    wall: Figure
    complete: bool
    predicted: bool
    phases: Dict[str, Figure]


class Timer(TypedDict):
    """What the regions were measured with."""

    name: Optional[str]
    unit: Literal["s", "instructions"]


class Rank(TypedDict):
    """One rank's seconds."""

    rank: int
    host: Optional[str]
    timer: Optional[str]
    wall: Figure
    compute: Figure
    mpi: Figure
    open: List[str]


class Result(TypedDict):
    """A whole result."""

    format: Literal["mpitime"]
    version: int
    job: Job
    timer: Timer
    efficiency: Efficiency
    regions: List[Region]
    totals: List[Total]
    ranks: List[Rank]
    threads: List[Dict[str, Any]]
    advice: List[Dict[str, Any]]
    warnings: List[str]


_NUMBER = (int, float)
_KINDS: dict[Any, str] = {dict: "an object", list: "an array", str: "a string", _NUMBER: "a number"}


def _expect(value: Any, place: str, kind: Any) -> Any:
    if not isinstance(value, kind):
        verb = "is missing; it should" if value is None else "should"
        raise ResultError(f"{place} {verb} be {_KINDS[kind]}")
    return value


def _check_region(region: Any, place: str) -> None:
    _expect(region, place, dict)
    for level, name in enumerate(_expect(region.get("path"), f"{place}.path", list)):
        _expect(name, f"{place}.path[{level}]", str)
    for key in ("ranks", "calls", "bytes"):
        _expect(region.get(key), f"{place}.{key}", _NUMBER)
    for key in ("time", "self"):
        spread = _expect(region.get(key), f"{place}.{key}", dict)
        for statistic in Spread.__annotations__:
            _expect(spread.get(statistic), f"{place}.{key}.{statistic}", _NUMBER)


def _parse(data: bytes) -> Result:
    try:
        result = json.loads(data)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "the file is cut short" if cut else "not valid JSON"
        raise ResultError(
            f"line {error.lineno}, column {error.colno}: {cause}: {error.msg}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise ResultError(f"not valid JSON: {error}") from None
    if not isinstance(result, dict) or result.get("format") != "mpitime":
        raise ResultError('not a result of mpitime: it lacks "format": "mpitime"')
    if _expect(result.get("version"), "version", _NUMBER) > VERSION:
        raise ResultError(
            f"the result has version {result['version']}, and this module reads up to version "
            f"{VERSION}. Use a newer one."
        )
    for key, kind in (("job", dict), ("timer", dict), ("ranks", list), ("regions", list)):
        _expect(result.get(key), key, kind)
    for index, region in enumerate(result["regions"]):
        _check_region(region, f"regions[{index}]")
    return cast("Result", result)


def load(path: str | os.PathLike[str]) -> Result:
    """Read the result that `mpitime -o run.json ...` wrote, as plain dicts and lists.

    Raises OSError if the file can't be read, and ResultError if it is damaged or something else.
    """
    try:
        return _parse(Path(path).read_bytes())
    except ResultError as error:
        raise ResultError(f"{os.fspath(path)}: {error}") from None
