! mpitime: annotate the regions of a Fortran program. Fortran 2003; it needs no MPI to compile.
!
! Each procedure does what its namesake in mpitime.h does. Blanks at the end of a string are ignored.
! `ierror` is optional, and is 0 on success and an errno value otherwise.
!
! A compiled module serves only the compiler that made it. With another, compile this file as a part
! of the program, and link as a C program does.
module mpitime
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_loc, c_null_char, &
                                           c_null_ptr, c_ptr, c_size_t
    implicit none
    private
    public :: mpitime_begin, mpitime_end, mpitime_phase, mpitime_phase_end
    public :: mpitime_wtime, mpitime_set, mpitime_query, mpitime_report

    ! Interoperable types with the same name and components are one type, so this is mpi_f08's.
    type, bind(c) :: MPI_Comm
        integer(c_int) :: MPI_VAL
    end type

    ! call mpitime_report(comm [, output] [, ierror]), with a communicator of any of MPI's modules.
    interface mpitime_report
        module procedure report_by_handle, report_by_type
    end interface

    interface
        function mpitime_wtime() bind(c, name="mpitime_wtime")
            import :: c_double
            real(c_double) :: mpitime_wtime
        end function

        subroutine mpitime_phase_end() bind(c, name="mpitime_binding_phase_end")
        end subroutine

        subroutine c_begin(text, length) bind(c, name="mpitime_binding_begin")
            import :: c_char, c_size_t
            character(kind=c_char), intent(in) :: text(*)
            integer(c_size_t), value :: length
        end subroutine

        subroutine c_end(text, length) bind(c, name="mpitime_binding_end")
            import :: c_char, c_size_t
            character(kind=c_char), intent(in) :: text(*)
            integer(c_size_t), value :: length
        end subroutine

        subroutine c_phase(text, length) bind(c, name="mpitime_binding_phase")
            import :: c_char, c_size_t
            character(kind=c_char), intent(in) :: text(*)
            integer(c_size_t), value :: length
        end subroutine

        integer(c_int) function c_set(name, setting) bind(c, name="mpitime_set")
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: name(*), setting(*)
        end function

        integer(c_int) function c_query(name, time, calls) bind(c, name="mpitime_query")
            import :: c_char, c_double, c_int, c_int64_t
            character(kind=c_char), intent(in) :: name(*)
            real(c_double), intent(out) :: time
            integer(c_int64_t), intent(out) :: calls
        end function

        integer(c_int) function c_report(handle, output) bind(c, name="mpitime_binding_report")
            import :: c_int, c_ptr
            integer(c_int), value :: handle
            type(c_ptr), value :: output
        end function
    end interface

contains

    ! All are recursive, so that no compiler gives them static variables, which threads would share.

    recursive subroutine mpitime_begin(name)
        character(len=*), intent(in) :: name
        call c_begin(name, len(name, c_size_t))
    end subroutine

    recursive subroutine mpitime_end(name)
        character(len=*), intent(in) :: name
        call c_end(name, len(name, c_size_t))
    end subroutine

    ! A region that ends at the next phase of its level, at mpitime_phase_end or with its parent.
    recursive subroutine mpitime_phase(name)
        character(len=*), intent(in) :: name
        call c_phase(name, len(name, c_size_t))
    end subroutine

    ! Sets a parameter. It must come before the first annotation, query or MPI_Init.
    recursive subroutine mpitime_set(parameter, value, ierror)
        character(len=*), intent(in) :: parameter, value
        integer, intent(out), optional :: ierror
        integer(c_int) :: status
        status = c_set(trim(parameter)//c_null_char, trim(value)//c_null_char)
        if (present(ierror)) ierror = status
    end subroutine

    ! The seconds and calls of a region or MPI call in this process so far; zeros if there are none.
    recursive subroutine mpitime_query(name, time, calls, ierror)
        character(len=*), intent(in) :: name
        real(c_double), intent(out), optional :: time
        integer(c_int64_t), intent(out), optional :: calls
        integer, intent(out), optional :: ierror
        real(c_double) :: own_time
        integer(c_int64_t) :: own_calls
        integer(c_int) :: status
        status = c_query(trim(name)//c_null_char, own_time, own_calls)
        if (present(time)) time = own_time
        if (present(calls)) calls = own_calls
        if (present(ierror)) ierror = status
    end subroutine

    ! Collective. Without `output`, or with a blank one, the text goes to standard error.
    recursive subroutine report_by_handle(comm, output, ierror)
        integer, intent(in) :: comm
        character(len=*), intent(in), optional :: output
        integer, intent(out), optional :: ierror
        character(kind=c_char), allocatable, target :: files(:)
        type(c_ptr) :: address
        integer(c_int) :: status
        integer :: length
        address = c_null_ptr
        length = 0
        if (present(output)) length = len_trim(output)
        if (length > 0) then
            allocate (files(length + 1))
            files(:) = transfer(output(:length)//c_null_char, c_null_char, length + 1)
            address = c_loc(files)
        end if
        status = c_report(int(comm, c_int), address)
        if (present(ierror)) ierror = status
    end subroutine

    recursive subroutine report_by_type(comm, output, ierror)
        type(MPI_Comm), intent(in) :: comm
        character(len=*), intent(in), optional :: output
        integer, intent(out), optional :: ierror
        call report_by_handle(int(comm%MPI_VAL), output, ierror)
    end subroutine
end module
