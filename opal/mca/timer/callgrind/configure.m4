AC_ARG_WITH([valgrind], [AS_HELP_STRING([--without-valgrind], [leave out the callgrind timer])])
AS_IF([test "$with_valgrind" = no], [not_built="configure was told to leave it out"],
      [AC_CHECK_HEADER([valgrind/callgrind.h], [], [not_built="valgrind's headers were not found"])])
AS_IF([test "$with_valgrind" = yes && test -n "$not_built"],
      [AC_MSG_ERROR([valgrind/callgrind.h was not found. Name its folder in CPPFLAGS.])])
