dnl Finds a compiler for the Fortran module. Without one, only the module's source is installed.
dnl
dnl The MPI's own wrapper comes first, since a program can use only the modules of one compiler.

AC_DEFUN([MPITIME_FORTRAN], [
AC_ARG_VAR([FC], [the Fortran compiler for the module `mpitime'])
AC_ARG_VAR([FCFLAGS], [its flags; -O2 -fPIC by default])
: "${FCFLAGS=-O2 -fPIC}"
MPITIME_OPTIONAL([fortran], [the compiled Fortran module], [MPITIME_FIND_FORTRAN], [Name a compiler in FC.])
AC_DEFINE_UNQUOTED([MPITIME_WHY_NO_FORTRAN], ["$not_built"], [Empty if the module is compiled.])
AM_CONDITIONAL([WITH_FORTRAN], [test -z "$not_built"])
])

AC_DEFUN([MPITIME_FIND_FORTRAN], [
AS_IF([test -n "$FC"], [set -- "$FC"],
      [test "$cross_compiling" = yes], [set -- no],
      [set -- "`echo "$mpitime_mpicc" | sed -n 's|mpicc\([[^/]]*\)$|mpifort\1|p'`" gfortran no])

AC_MSG_CHECKING([for a compiler of the Fortran module])
mpitime_source=`cd "$srcdir" && pwd`/bindings/fortran/mpitime.f90
mpitime_fc=no
mkdir -p conftest.fortran
for candidate; do
    AS_IF([test -n "$candidate" && test "$candidate" != no &&
           (cd conftest.fortran && $candidate $FCFLAGS -c "$mpitime_source" && test -f mpitime.mod) \
               >&AS_MESSAGE_LOG_FD 2>&1],
          [mpitime_fc=$candidate
           break])
done
rm -rf conftest.fortran
AC_MSG_RESULT([$mpitime_fc])
AS_IF([test "${FC:-no}" != "$mpitime_fc" && test -n "$FC"],
      [AC_MSG_FAILURE([FC=$FC can't compile $mpitime_source. Use --without-fortran to do without.])])
FC=$mpitime_fc
AS_IF([test "$FC" = no], [not_built="configure found no Fortran compiler that works"])
])
