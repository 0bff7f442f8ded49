! Prints how long rank 0 waited for rank 1's sleep, by MPI's clock and by Fortran's.
program virtual_fortran
  use mpi
  implicit none
  integer :: ierr, rank
  integer(8) :: before, after, rate
  double precision :: start

  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  start = MPI_Wtime()
  call system_clock(before, rate)
  if (rank == 1) call sleep(3000)
  call MPI_Barrier(MPI_COMM_WORLD, ierr)
  call system_clock(after)
  if (rank == 0) print '(i0, 1x, i0)', nint((MPI_Wtime() - start) / 1000), nint(real(after - before) / rate / 1000)
  call MPI_Finalize(ierr)
end program
