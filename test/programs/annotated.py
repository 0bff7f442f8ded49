"""Uses each function of the module mpitime. The arguments name a scenario, and "on" or "off"."""

import contextlib
import inspect
import sys
import threading
import time
import warnings
from pathlib import Path
from typing import Any, Callable, Iterator

import mpitime

on = sys.argv[2] == "on"


class Solver:
    @mpitime.timed
    def factorial(self, number: int) -> int:
        """Its own words."""
        return number * self.factorial(number - 1) if number > 1 else 1


@mpitime.region("named")
def fail() -> None:
    raise KeyError


def generate() -> Iterator[int]:
    yield 1


def error_of(function: Callable[..., object], argument: Any) -> str:
    try:
        function(argument)
    except TypeError as error:
        return str(error)
    return ""


def serial() -> None:
    assert mpitime.set("label", "from=python")
    assert Solver().factorial(number=3) == 6
    assert inspect.getdoc(Solver.factorial) == "Its own words."
    with contextlib.suppress(KeyError), mpitime.region("outer"):
        fail()
        sys.exit("the exception was lost")
    for name in ("größe ", "nul\0", "half \ud800"):
        mpitime.begin(name)
        mpitime.end(name)

    shared = mpitime.region("shared")

    def work() -> None:
        for _ in range(500):
            with shared:
                time.sleep(0)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    start = mpitime.wtime()
    with mpitime.region("sleep"):
        time.sleep(0.02)
    around = mpitime.wtime() - start
    seconds, calls = mpitime.query("sleep")
    assert around > 0.019
    assert (calls == 1 and 0.019 < seconds < 1.01 * around) if on else (seconds, calls) == (0, 0)

    assert "before its body runs" in error_of(mpitime.timed, generate)
    assert "use @mpitime.timed" in error_of(mpitime.region, fail)
    assert "use @mpitime.region" in error_of(mpitime.timed, "name")
    if on:
        with warnings.catch_warnings(record=True) as heard:
            assert not mpitime.set("timer", "posix")
        assert "too late" in str(heard[0].message)


def parallel() -> None:
    with mpitime.region("import"):
        from mpi4py import MPI
    world = MPI.COMM_WORLD
    with mpitime.region("exchange"):
        world.Barrier()
    pair = world.Split(world.rank // 2)
    assert mpitime.report(pair, Path(f"pair{world.rank // 2}.json"))
    with warnings.catch_warnings(record=True) as heard:
        assert mpitime.report(MPI.COMM_NULL) != on
    assert len(heard) == on


{"serial": serial, "parallel": parallel}[sys.argv[1]]()
