MPITIME_OPTIONAL([valgrind], [the callgrind timer],
    [AC_CHECK_HEADER([valgrind/callgrind.h], [], [not_built="valgrind's headers were not found"])],
    [Name the folder that holds valgrind/callgrind.h in CPPFLAGS.])
