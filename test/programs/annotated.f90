! Uses each procedure of the module mpitime, and stops with a number where one answers wrongly.
program annotated
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use mpi_f08
    use mpitime
    implicit none
    character(len=300) :: name
    character(len=5000) :: long
    real(real64) :: start, inside, outside, seconds
    integer(int64) :: calls
    integer :: i, status
    logical :: on

    call get_command_argument(1, name)
    on = name == "on"
    call mpitime_set("no_such", "1", status)
    if (status == 0) stop 1
    call mpitime_set("label   ", "from=fortran   ", status)
    if (status /= 0) stop 2
    call MPI_Init()

    ! One variable holds names of which each starts as the one before does.
    do i = 1, 30
        name = "abc"
        name(2 + modulo(i, 3):) = ""
        call mpitime_begin(name)
        call mpitime_end(trim(name))
    end do
    do i = 1, 3
        call mpitime_begin("ab")
        call mpitime_begin("ab c  ")
        call mpitime_end("ab c")
        call mpitime_end("ab      ")
        call mpitime_begin("   ")
        call mpitime_end("")
    end do
    long = repeat("x", 4096)
    call mpitime_begin(long)
    call mpitime_end(long)

    !$omp parallel do num_threads(4) private(name)
    do i = 1, 4000
        write (name, "(a, i0)") "colour ", modulo(i, 2)
        call mpitime_begin(name)
        call mpitime_end(name)
    end do

    outside = MPI_Wtime()
    call mpitime_phase("first ")
    start = mpitime_wtime()
    do while (mpitime_wtime() - start < 0.02_real64)
    end do
    inside = mpitime_wtime() - start
    call mpitime_phase("second")
    outside = MPI_Wtime() - outside
    call MPI_Barrier(MPI_COMM_WORLD)
    call mpitime_phase_end()

    call mpitime_query("first  ", seconds, calls, status)
    if (on .and. (status /= 0 .or. calls /= 1)) stop 3
    if (on .and. (seconds < 0.99_real64*inside .or. seconds > 1.01_real64*outside)) stop 4
    if (.not. on .and. (status == 0 .or. calls /= 0)) stop 5
    call mpitime_query("ab", calls=calls)
    if (on .and. calls /= 13) stop 6

    name = "by_type.json"
    call mpitime_report(MPI_COMM_WORLD, name, status)
    if (status /= 0) stop 7
    call mpitime_report(MPI_COMM_WORLD%MPI_VAL, "by_handle.json")
    call mpitime_report(MPI_COMM_WORLD)
    call mpitime_report(MPI_COMM_NULL, ierror=status)
    if (on .eqv. status == 0) stop 8
    call MPI_Finalize()
    call mpitime_report(MPI_COMM_WORLD, ierror=status)
    if (on .eqv. status == 0) stop 9
end program
