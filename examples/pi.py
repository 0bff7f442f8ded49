"""An annotated mpi4py program: the ranks integrate 4 / (1 + x * x), which gives pi.

export PYTHONPATH=$(pkg-config --variable=libdir mpitime)/mpitime/python
mpitime -o run.json mpirun -n 4 python3 pi.py [ROUNDS]
"""

import sys

from mpi4py import MPI

import mpitime

STRIPS = 200_000


@mpitime.timed
def integrate(first: int, stride: int) -> float:
    middles = ((strip + 0.5) / STRIPS for strip in range(first, STRIPS, stride))
    return sum(4 / (1 + x * x) for x in middles) / STRIPS


def main() -> None:
    world = MPI.COMM_WORLD
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    pi = 0.0
    with mpitime.region("solve"):
        for _ in range(rounds):
            part = integrate(world.rank, world.size)
            with mpitime.region("sum"):
                pi = world.allreduce(part)
    if world.rank == 0:
        print(f"pi is {pi:.8f}")
        seconds, calls = mpitime.query("integrate")
        if calls > 0:
            print(f"a round took {seconds / calls * 1e3:.1f} ms on rank 0")


if __name__ == "__main__":
    main()
