! The cases of calls.c that annotate through the Fortran module.
subroutine fortran_literal(turns) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use mpitime
    implicit none
    integer(c_int), value :: turns
    integer :: i
    do i = 1, turns
        call mpitime_begin("fortran region")
        call mpitime_end("fortran region")
    end do
end subroutine

subroutine fortran_padded(turns) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use mpitime
    implicit none
    integer(c_int), value :: turns
    character(len=64), save :: names(0:7) = "fortran level "//["0", "1", "2", "3", "4", "5", "6", "7"]
    integer :: i
    do i = 1, turns
        call mpitime_begin(names(modulo(i, 8)))
        call mpitime_end(names(modulo(i, 8)))
    end do
end subroutine
