! An unmodified Fortran program, by each of MPI's three interfaces.
program fortran
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if !defined(F08) && !defined(MODULE)
  include 'mpif.h'
#endif
#if defined(F08)
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer :: ierr, i, rank, total(2), received(2)

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  do i = 1, 5
    call MPI_Barrier(MPI_COMM_WORLD, ierr)
  end do
  total = 1
  call MPI_Allreduce(MPI_IN_PLACE, total, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr)
  call MPI_Irecv(received, 2, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), ierr)
  call MPI_Isend(total, 2, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), ierr)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr)
  call MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierr)
  call MPI_Send(total, 2, MPI_INTEGER, 99, 0, MPI_COMM_WORLD, ierr)
  call MPI_Error_class(ierr, i, ierr)
  if (rank == 0) print *, total(1), i == MPI_ERR_RANK
  call MPI_Finalize(ierr)
end program
