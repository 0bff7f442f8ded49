dnl Decides which components are built, and writes each framework's table into config.h.

dnl MPITIME_COMPONENT(framework, name, has inline.h, its configure.m4)
AC_DEFUN([MPITIME_COMPONENT], [
not_built=
$4
AC_MSG_CHECKING([whether to build $1 $2])
AS_IF([test -z "$not_built"],
      [AC_MSG_RESULT([yes])
       mpitime_built_$1="$mpitime_built_$1 X($2)"
       AS_IF([test $3 = yes && test -z "$mpitime_inlined_$1"], [mpitime_inlined_$1=$2])],
      [AC_MSG_RESULT([no: $not_built])
       mpitime_not_built_$1="$mpitime_not_built_$1 X($2, \"$not_built\")"])
AM_CONDITIONAL([BUILD_$1_$2], [test -z "$not_built"])
])

dnl MPITIME_FRAMEWORK(framework), after its components
AC_DEFUN([MPITIME_FRAMEWORK], [
AC_DEFINE_UNQUOTED([MPITIME_BUILT_$1(X)], [$mpitime_built_$1], [The $1 components that are built.])
AC_DEFINE_UNQUOTED([MPITIME_NOT_BUILT_$1(X)], [$mpitime_not_built_$1], [The others, and why.])
AS_IF([test -n "$mpitime_inlined_$1"],
      [AC_DEFINE_UNQUOTED([MPITIME_INLINED_$1], [mpitime_$1_$mpitime_inlined_$1],
                          [The $1 component that is compiled into the hot path.])
       AC_DEFINE_UNQUOTED([MPITIME_INLINE_HEADER_$1], ["opal/mca/$1/$mpitime_inlined_$1/inline.h"],
                          [Its header.])])
])
