AC_ARG_WITH([papi], [AS_HELP_STRING([--without-papi], [leave out the counters of PAPI])])
AS_IF([test "$with_papi" = no], [not_built="configure was told to leave it out"],
      [test "$cross_compiling" = yes && test "$with_papi" != yes],
      [not_built="a cross build has it only with --with-papi"],
      [MPITIME_LIBRARY([PAPI], [papi], [not_built="configure found no shared library of PAPI"])])
AS_IF([test "$with_papi" = yes && test -n "$not_built"],
      [AC_MSG_ERROR([PAPI's shared library was not found. Set PKG_CONFIG_PATH, or PAPI_CFLAGS and PAPI_LIBS.])])
