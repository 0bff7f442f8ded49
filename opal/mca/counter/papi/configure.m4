MPITIME_OPTIONAL([papi], [hardware counters],
    [AS_IF([test "$cross_compiling" = yes && test "$with_papi" != yes],
           [not_built="a cross build has it only with --with-papi"],
           [MPITIME_LIBRARY([PAPI], [papi], [not_built="configure found no shared library of PAPI"])])],
    [Set PKG_CONFIG_PATH, or PAPI_CFLAGS and PAPI_LIBS.])
