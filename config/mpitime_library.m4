dnl MPITIME_LIBRARY(NAME, pkg-config module, if missing)
dnl
dnl Finds a library that is loaded at run time instead of linked: sets NAME_CFLAGS, and defines
dnl MPITIME_NAME_SONAME and MPITIME_NAME_LIBDIR.

AC_DEFUN([MPITIME_LIBRARY], [
mpitime_soname=
PKG_CHECK_MODULES([$1], [$2], [
    mpitime_libdir=`$PKG_CONFIG --variable=libdir "$2" 2>/dev/null`
    mpitime_saved_LIBS=$LIBS
    LIBS="-Wl,--no-as-needed $$1_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([], [])],
        [mpitime_soname=`$OBJDUMP -p conftest$EXEEXT | sed -n 's/^ *NEEDED *//p' | grep -i '^lib$1\.'`])
    LIBS=$mpitime_saved_LIBS], [:])
AS_IF([test -z "$mpitime_soname"], [$3])
AC_DEFINE_UNQUOTED([MPITIME_$1_SONAME], ["$mpitime_soname"], [The shared library of $1.])
AC_DEFINE_UNQUOTED([MPITIME_$1_LIBDIR], ["$mpitime_libdir"], [Where configure found it.])
])
