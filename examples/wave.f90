! An annotated Fortran program: a wave runs round a ring that is cut into arcs, one a rank.
!
!     mpifort -O2 wave.f90 -o wave $(pkg-config --cflags --libs mpitime-fortran)
!     mpitime mpirun -n 4 ./wave
program wave
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use mpi_f08
    use mpitime
    implicit none
    integer, parameter :: points = 100000, steps = 2000
    real(real64), allocatable :: height(:)
    real(real64) :: edge, water, seconds
    integer(int64) :: calls
    integer :: rank, ranks, step, i

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)

    call mpitime_phase("set up")
    allocate (height(0:points))
    height(:) = [(1 + sin(8*atan(1.0_real64)*i/points), i=0, points)]

    call mpitime_phase("solve")
    do step = 1, steps
        ! Point 0 is a copy of the last point of the arc before.
        call MPI_Sendrecv(height(points), 1, MPI_DOUBLE_PRECISION, modulo(rank + 1, ranks), 0, &
                          edge, 1, MPI_DOUBLE_PRECISION, modulo(rank - 1, ranks), 0, &
                          MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        height(0) = edge
        call mpitime_begin("advect")
        do i = points, 1, -1
            height(i) = (height(i) + height(i - 1))/2
        end do
        call mpitime_end("advect")
    end do
    call mpitime_phase_end()

    call MPI_Reduce(sum(height(1:))/points/ranks, water, 1, MPI_DOUBLE_PRECISION, MPI_SUM, 0, &
                    MPI_COMM_WORLD)
    call mpitime_query("advect", seconds, calls)
    if (rank == 0) print "(a, f6.4)", "mean height: ", water
    if (rank == 0 .and. calls > 0) print "(a, f0.1, a)", "a step took ", 1e6*seconds/calls, " us"
    call MPI_Finalize()
end program
