dnl MPITIME_OPTIONAL(name, what it gives, search, how to help the search)
dnl
dnl A dependency that is used if it is found, with --without-name and --with-name. The search sets
dnl $not_built to a reason if it fails, as --without-name does.

AC_DEFUN([MPITIME_OPTIONAL], [
not_built=
AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $2])])
AS_CASE([$with_$1],
        [no], [not_built="configure was told to leave it out"],
        ['' | yes], [$3],
        [AC_MSG_ERROR([--with-$1 takes no value. $4])])
AS_IF([test "$with_$1" = yes && test -n "$not_built"],
      [AC_MSG_ERROR([--with-$1 was given, but $not_built. $4])])
AS_IF([test -z "$not_built"], [mpitime_finding="yes, for $2"], [mpitime_finding="no: $not_built"])
mpitime_summary="$mpitime_summary
`printf '  %-10s %s' $1: "$mpitime_finding"`"
])
